"""A folder of clones, plain or a meta-repository, as the place where an agent starts."""

import os
import re
import shlex
import shutil
from pathlib import Path
from uuid import uuid4

import pytest

import kontext
from kontext.app.hooks.agent import compose_context
from kontext.app.session import open_session
from kontext.domain.hosts.events import parse_event
from tests.repos import add_submodule, commit, entry, git, new_repo, save

RULE = entry("no-pickle", "Never load pickles", "src/**", "They run code.", forbid="['pickle']")
BAD = {"src/jar.py": "pickle.load(f)\n"}


def at(folder):
    return kontext.open(folder).unwrap()


def names(folder):
    return [Path(clone.root).name for clone in at(folder).status().unwrap().clones]


class Agent:
    def __init__(self):
        self.session = uuid4().hex

    def send(self, cwd, name, **fields):
        sent = {"hook_event_name": name, "session_id": self.session, "cwd": str(cwd)} | fields
        return compose_context(open_session(cwd, os.environ).unwrap(), parse_event("claude", sent))

    def read(self, cwd, file):
        fields = {"tool_input": {"file_path": str(file)}, "tool_use_id": uuid4().hex}
        return self.send(cwd, "PreToolUse", tool_name="Read", **fields)


@pytest.fixture
def top(tmp_path):
    new_repo(tmp_path / "top/billing", RULE | {"src/a.py": "", "AGENTS.md": "Be exact.\n"})
    new_repo(tmp_path / "top/web/portal", {"src/a.py": ""})
    return tmp_path / "top"


def test_clones_count_down_to_two_levels_and_once_through_links(top, tmp_path):
    for hidden in ("a/b/deep", ".nvm", "node_modules/pad", "billing/stray", "../far"):
        git(tmp_path, "init", top / hidden)
    for link, target in {"again": "billing", "linked": "../far", "loop": ".", "gone": "x"}.items():
        (top / link).symlink_to(target)
    assert names(top) == ["billing", "far", "portal"]
    assert "billing, linked, web/portal" in at(top).log().failure().hint


@pytest.mark.parametrize(
    ("manifest", "text"),
    [
        ("ws.repos", "\ufeffrepositories:\r\n  portal:\r\n    type: git\r\n#  billing:\r\n"),
        ("west.yml", "manifest:\n  projects:\n    - {name: site, path: web/portal}\n"),
        ("default.xml", '<manifest><project name="a/portal"/><!-- billing --></manifest>'),
        (".meta", '{"projects": {"web/portal": "git@example.com:a/site.git"}}'),
    ],
)
def test_a_repository_with_code_has_only_the_clones_that_a_manifest_lists(top, manifest, text):
    new_repo(top, {".gitignore": "/billing/\n/web/\n", "setup.sh": ""})
    assert names(top) == ["billing", "portal"]
    commit(top, "Add code", {"main.py": ""})
    assert names(top) == []
    commit(top, "List one", {manifest: text})
    assert names(top) == ["portal"]


def test_a_committed_link_leads_to_no_clone(top, tmp_path):
    root = new_repo(tmp_path / "meta", {"ws.repos": "repositories:\n  billing: {}\n"})
    (root / "billing").symlink_to(top / "billing")
    assert names(root) == ["billing"]
    hint = at(root).init(dir="billing").failure().hint
    assert shlex.split(re.search("`kontext (.*?)`", hint)[1]) == ["-C", str(top / "billing")]
    commit(root, "Link")
    assert names(root) == []


def test_review_joins_the_clones_and_passes_none_that_it_could_not_read(top):
    assert at(top).review(base="HEAD").unwrap().passed
    shutil.rmtree(top / "web/portal/.git/objects")
    review = at(top).review(base="HEAD").unwrap()
    assert not review.passed and [each.what for each in review.unchecked] == ["web/portal"]
    assert [each.what for each in at(top).review(base="no").unwrap().unchecked] == [
        "billing",
        "web/portal",
    ]
    save(top / "billing", BAD)
    [found] = at(top).review(base="HEAD").unwrap().violations
    assert found.file == "billing/src/jar.py" and "They run code" in str(at(top).read(found.ref))


def test_review_runs_no_command_of_a_meta_repositorys_clone(top):
    new_repo(top, {".gitignore": "/billing\n/web\n"})
    commit(top / "billing", "Verify", entry("ran", "Ran", "src/**", verify="touch ran"))
    at(top / "billing").trust(["kx:ran"], yes=True).unwrap()
    save(top / "billing", BAD)
    review = at(top).review(base="HEAD", verify=True).unwrap()
    assert review.violations and not (top / "billing/ran").exists()
    assert f"-C {top}/billing" in review.unchecked[0].reason


def test_the_brief_names_each_clone_within_its_budget(top):
    text = at(top).brief().unwrap().text
    assert "- billing (main): 1 active entry" in text and "- web/portal (main): no entries" in text
    assert "Never load pickles" in at(top).brief(["pickles"]).unwrap().text
    assert "Never load pickles" not in at(top).brief(["colours"]).unwrap().text
    assert all(len(at(top).brief(budget_tokens=n).unwrap().text) <= 4 * n for n in (5, 40, 60))


def test_a_session_stays_one_when_the_agent_moves_into_a_clone(top):
    agent, file = Agent(), top / "billing/src/a.py"
    assert "Never load pickles" in agent.send(top, "SessionStart", source="startup")
    said = agent.read(top / "billing", file)
    assert "They run code" in said and "file:AGENTS.md" in said
    assert agent.read(top, file) == ""
    agent.send(top / "web/portal", "PreCompact")
    agent.send(top, "PreCompact")
    said = agent.read(top, file)
    assert "web/portal" in said and "They run code" in said


def test_only_rules_that_the_host_lacks_are_named(top, tmp_path):
    home, agent = top / "billing", Agent()
    git(home, "worktree", "add", "-b", "same", tmp_path / "same")
    assert "AGENTS.md" not in agent.read(home, tmp_path / "same/src/a.py")
    scoped = {".cursor/rules/ui.mdc": "---\nglobs: ui/**\n---\nLabel it.\n"}
    commit(portal := top / "web/portal", "Rules", scoped | {"CLAUDE.md": "Hi.\n", "ui/a.py": ""})
    save(portal, {"AGENTS.md": "Private.\n"})
    named = [
        re.findall(r"file:\S+/(\S+)", agent.read(home, portal / f)) for f in ("src/a.py", "ui/a.py")
    ]
    assert named == [["CLAUDE.md"], ["ui.mdc"]]


def test_a_claude_folder_may_be_a_submodule(top, tmp_path):
    root = top / "billing"
    add_submodule(root, new_repo(tmp_path / "rules", {"rules/typed.md": "Type it.\n"}), ".claude")
    brief = at(root).brief(["src/a.py"]).unwrap()
    assert "file:.claude/rules/typed.md" in brief.text and not brief.notes
    assert not at(root).export("claude", write=True).unwrap().notes
    assert at(root).connect("claude", write=True, hooks=True).unwrap().written


def test_connect_writes_in_a_folder_but_not_in_the_home_directory(top, monkeypatch):
    at(top).connect("claude", write=True, hooks=True).unwrap()
    assert "Agents: claude (with hooks)" in str(at(top).status().unwrap())
    monkeypatch.setenv("HOME", str(top))
    assert at(top).connect("cursor", write=True).failure().code == "no_owner"
