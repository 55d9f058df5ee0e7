import shutil

import pytest

import kontext
from tests.repos import add_submodule, commit, entry, git, new_repo

WHY = "We stream uploads, because one 2 GB file ran the worker out of memory."
TEMPLATE = "\n\n## Checklist\n\n- [x] Tests pass\n- [ ] Docs\n"
RULES = """\
# Notes

- Be kind, and never rush.
- Never edit `src/schema.py` by hand:
  it is generated.
- `src/pool.py` holds the pool.

```
Always ignore src/pool.py in a fence.
```
"""


def lines(word):
    return "".join(f"{word}_number_{n} = compute({n})\n" for n in range(3))


def revert(root, why):
    git(root, "revert", "--no-edit", "HEAD")
    git(root, "commit", "--amend", "-m", f"{git(root, 'log', '-1', '--format=%B')}\n\n{why}")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    files = {".ai/kontext.toml": "", "requirements.txt": "requests==2\n", "AGENTS.md": RULES}
    root = new_repo(tmp_path_factory.mktemp("learn") / "app", files | {"src/schema.py": ""})
    streams = f"Stream uploads (#12)\n\n{WHY}{TEMPLATE}"
    commit(root, streams, {"src/up.py": lines("up"), "CHANGELOG.md": "Streams.\n"})
    commit(root, f"[3.2] {streams}", {"src/up.py": lines("up") + "# \n"})
    git(root, "mv", "src/up.py", "src/upload.py")
    commit(root, "Spell it out")
    commit(root, "Add a pool", {"src/pool.py": lines("own")})
    commit(root, "Share the pool\n\nBecause it must be cheap.", {"src/pool.py": lines("shared")})
    revert(root, "It deadlocked under load.")
    commit(root, "Go async", {"requirements.txt": "httpx==1\n"})
    for name in ("rewritten", "deleted"):
        commit(root, f"Fix {name}\n\nIt crashed, because of a race.", {f"{name}.py": lines("old")})
    git(root, "rm", "deleted.py")
    commit(root, "Start again", {"rewritten.py": lines("new")})
    note = "Fixed a hang, because the lock was taken twice.\n"
    commit(root, "Take one lock", {"src/lock.py": lines("lock"), "changes/7.bugfix.md": note})
    for number in range(3):
        commit(root, f"Fix rounding, case {number}", {"src/round.py": f"n = {number}\n"})
    commit(root, "Use four instead of three\n\nBecause it must be newer.", {"src/ci.py": "4\n"})
    git(root, "commit", "--amend", "--no-edit", "--author", "renovate[bot] <b@example.invalid>")
    return root


@pytest.fixture
def app(original, tmp_path):
    return shutil.copytree(original, tmp_path / "app")


def leads(root, **arguments):
    answer = kontext.open(root).unwrap().learn(**arguments).unwrap()
    return {" ".join(lead.paths): lead for lead in answer.leads}


def test_history_gives_each_standing_lesson_once_and_no_noise(original):
    found = leads(original, source="history")
    assert {paths: lead.quote.split("\n")[-1] for paths, lead in found.items()} == {
        "src/upload.py": WHY,
        "src/pool.py": "It deadlocked under load.",
        "requirements.txt": "Go async",
        "src/lock.py": "Fixed a hang, because the lock was taken twice.",
        "src/round.py": "Fix rounding, case 0",
    }
    assert "requests for httpx" in found["requirements.txt"].reason
    assert found["src/pool.py"].quote in git(original, "log", "--format=%B")
    assert list(leads(original, source="history", limit=2)) == list(found)[:2]


def test_a_rule_that_names_a_path_is_a_lead(original):
    [(paths, lead)] = leads(original, source="documents").items()
    assert (paths, lead.ref) == ("src/schema.py", "file:AGENTS.md")
    assert lead.quote == "- Never edit `src/schema.py` by hand:\n  it is generated."
    assert list(leads(original, paths=["src/s*.py"])) == ["src/schema.py"]


def test_what_kontext_wrote_for_agents_is_no_lead(app):
    commit(app, "Record", entry("pool", "Never share it", "src/pool.py", "Never edit src/pool.py."))
    workspace = kontext.open(app).unwrap()
    workspace.connect("agents-md", write=True).unwrap()
    assert workspace.export("copilot", write=True).unwrap()
    commit(app, "Connect")
    assert list(leads(app, source="documents")) == ["src/schema.py"]


def test_a_secret_in_a_message_reaches_neither_a_lead_nor_its_evidence(app):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    commit(app, f"Fix {token}\n\nIt hung, because {token} expired.", {"src/auth.py": lines("auth")})
    lead, workspace = leads(app)["src/auth.py"], kontext.open(app).unwrap()
    workspace.capture("learning", "Tokens expire", "Why.", lead=lead.id).unwrap()
    [item] = workspace.inbox().unwrap().items
    assert "expired" in item.quoted and token not in repr(lead) + repr(item)


def test_what_an_entry_covers_is_no_lead(app):
    reverting = leads(app)["src/pool.py"].ref.removeprefix("git:")
    entries = entry("pool", "Own pools", commits=f"[{reverting}]")
    commit(app, "Record", entries | entry("round", "Round half even", "src/round.py"))
    assert not {"src/pool.py", "src/round.py"} & leads(app).keys()


def test_a_dismissal_reaches_worktrees_and_follows_a_clone_into_a_superproject(app, tmp_path):
    before, workspace = leads(app), kontext.open(app).unwrap()
    id = before["src/pool.py"].id
    mistyped = id[:3] + ("0" if id[3] != "0" else "1") + id[4:]
    assert workspace.learn(dismiss=[id, mistyped]).failure().code == "unknown_lead"
    assert leads(app) == before
    workspace.learn(dismiss=[id]).unwrap()
    git(app, "worktree", "add", tmp_path / "other")
    assert leads(tmp_path / "other").keys() == before.keys() - {"src/pool.py"}

    outer = new_repo(tmp_path / "outer")
    shutil.move(app, outer / "app")
    add_submodule(outer, "./app", "app")
    inner = leads(outer, paths=["app/src"])
    assert "app/src/upload.py" in inner and "app/src/pool.py" not in inner
    kontext.open(outer).unwrap().learn(dismiss=[inner["app/src/lock.py"].id]).unwrap()
    assert leads(outer / "app").keys() == before.keys() - {"src/pool.py", "src/lock.py"}


def test_dismissed_leads_are_listed_and_restored_but_used_ones_are_not(app):
    before, workspace = leads(app), kontext.open(app).unwrap()
    workspace.learn(dismiss=[id := before["src/pool.py"].id]).unwrap()
    workspace.capture("learning", "One lock", lead=before["src/lock.py"].id).unwrap()
    assert list(leads(app, dismissed=True)) == ["src/pool.py"]
    assert workspace.learn(dismiss=[id], restore=[id]).failure().code == "bad_argument"
    assert workspace.learn(restore=[id]).unwrap().restored == [id]
    assert not leads(app, dismissed=True) and leads(app).keys() == before.keys() - {"src/lock.py"}


def test_a_repository_without_history_has_no_leads(original, tmp_path):
    git(tmp_path, "init", "unborn")
    git(tmp_path, "clone", "--depth=1", f"file://{original}", "shallow")
    assert not leads(tmp_path / "unborn") and not leads(tmp_path / "shallow", source="history")


def test_a_capture_takes_a_leads_source_and_paths_and_closes_it_for_the_team(app, tmp_path):
    workspace, found = kontext.open(app).unwrap(), leads(app)
    assert workspace.capture("learning", "T", lead="h123").failure().code == "unknown_lead"
    refused = workspace.capture("what", "T", lead=found["src/pool.py"].id)
    assert refused.failure().code == "unknown_kind"
    used = ["src/upload.py", "src/schema.py", "src/round.py"]
    for path in used:
        made = workspace.capture("learning", f"Mind {path}", "Why.", lead=found[path].id).unwrap()
        assert list(made.paths) == [path]
    workspace.capture("learning", "Mine", "Why.", visibility="private").unwrap()
    assert leads(app).keys() == found.keys() - set(used)

    written = [
        (app / each.file).read_text() for each in workspace.promote(all=True).unwrap().entries
    ]
    assert len(written) == 3 and not workspace.promote(all=True).unwrap().entries
    assert WHY in written[0] and found[used[0]].ref.removeprefix("git:") in written[0]
    assert "AGENTS.md#L4-5" in written[1] and "Fix rounding, case 1" in written[2]
    commit(app, "Record")
    git(tmp_path, "clone", app, "teammate")
    assert leads(tmp_path / "teammate").keys() == found.keys() - set(used)
