import json
import os
from contextlib import suppress
from itertools import count

import pytest

import kontext
from kontext.adapters import clock
from kontext.adapters.errors import OutOfTime
from kontext.app.hooks.agent import compose_context
from kontext.app.hooks.events import answer_event
from kontext.app.session import open_session
from tests.integration.hooks.test_agent_hook import Agent, refs
from tests.integration.operations.test_inherited_links import RECORDS, make_heir
from tests.repos import commit, entry, git, new_repo, save


def test_rules_come_first_and_a_related_entry_is_told_again_only_where_it_governs(tmp_path):
    entries = (
        entry("tidy", "Be tidy", folder="conventions")
        | entry("cents", "Use cents", "pay/**")
        | entry("hold", "Hold briefly", body="`stock/hold.py` takes the lock.")
        | entry("maybe", "Perhaps", status="proposed")
    )
    root = new_repo(tmp_path, entries)
    commit(root, "Add", {"stock/hold.py": "# kx:cents, kx:maybe\n", "pay/sum.py": ""})
    agent = Agent(root)
    said = agent.edit("stock/hold.py")
    assert refs(said) == ["kx:tidy", "kx:cents", "kx:maybe", "kx:hold"]
    assert "govern" not in said and "(cited at line 1)" in said
    save(root, {"other.py": "# kx:cents\n"})
    assert agent.edit("other.py") == ""
    assert refs(agent.edit("pay/sum.py")) == ["kx:cents"]


def test_a_proposal_is_told_with_its_mark_only_as_the_default_branch_has_it(tmp_path):
    def propose(name, title):
        return entry(name, title, "a.py", status="proposed")

    root = new_repo(tmp_path, propose("merged", "Merged") | propose("edited", "Merged once"))
    git(root, "checkout", "-b", "idea")
    commit(root, "Propose", propose("idea", "Unmerged") | propose("edited", "Unmerged edit"))
    for said in (Agent(root).send("SessionStart", source="startup"), Agent(root).edit("a.py")):
        assert refs(said) == ["kx:merged"] and "kx:merged [proposed]" in said
    git(root, "branch", "--force", "main")
    assert refs(Agent(root).edit("a.py")) == ["kx:edited", "kx:idea", "kx:merged"]


WEBHOOK = {"send.py": "check(webhook, payload, hmac, signature)\n", "other.py": "size = 1\n"}


def send_slowly(monkeypatch, agent, seconds, name, **fields):
    """Answer an event on a machine where so long passes between two looks at the clock."""

    def compose(folder, event):
        return compose_context(open_session(folder, os.environ).unwrap(), event)

    event = json.dumps({"hook_event_name": name} | agent.fields | fields).encode()
    with monkeypatch.context() as patch, suppress(OutOfTime):
        patch.setattr(clock, "read_ticks", count(step=seconds).__next__)
        return answer_event("claude", event, "/", compose)
    return ""


@pytest.mark.parametrize(("seconds", "is_in_time"), [(0.01, True), (60, False)])
def test_a_first_hook_builds_the_index_or_else_another_files_hook_makes_up_for_it(
    tmp_path, monkeypatch, seconds, is_in_time
):
    root = make_heir(tmp_path, "next door", RECORDS)
    commit(root, "Add", WEBHOOK)
    agent, edit = Agent(root), {"file_path": "send.py"}
    first = send_slowly(monkeypatch, agent, seconds, "PreToolUse", tool_input=edit)
    second = agent.edit("other.py")
    told, silent = (first, second) if is_in_time else (second, first)
    assert "Team knowledge for send.py" in told and "pep-0105" in told
    assert silent == agent.edit("other.py") == ""


def test_a_store_too_large_for_a_hook_is_told_by_a_later_one(tmp_path, monkeypatch):
    records = {f"adr/{n:04}-rule.md": "# Rule\n\nStatus: Accepted\n" for n in range(1, 451)}
    agent = Agent(new_repo(tmp_path, records | WEBHOOK | entry("sign", "Sign it", "send.py")))
    assert not send_slowly(monkeypatch, agent, 60, "SessionStart", source="startup")
    assert not send_slowly(monkeypatch, agent, 60, "PreToolUse", tool_input={"path": "send.py"})
    kontext.open(agent.fields["cwd"]).unwrap().brief(["send.py"])  # No later hook needs to hurry.
    brief, _, rest = agent.edit("other.py").partition("Team knowledge for send.py")
    assert refs(brief) and refs(rest) == ["kx:sign"]


def test_a_hook_with_no_time_for_history_does_not_guess_what_a_number_meant(tmp_path, monkeypatch):
    def record(name):
        return {f"adr/{name}.md": f"# {name[5:]}\n\nStatus: Accepted\n"}

    root = new_repo(tmp_path, record("0007-retries") | {"old.py": "# ADR-7\n", "new.py": ""})
    git(root, "mv", "adr/0007-retries.md", "adr/0009-retries.md")
    commit(root, "Renumber")
    commit(root, "Add", record("0007-cents"))
    agent = Agent(root)
    assert not send_slowly(monkeypatch, agent, 60, "PreToolUse", tool_input={"path": "old.py"})
    assert refs(agent.edit("new.py")) == ["kx:0009-retries"]
