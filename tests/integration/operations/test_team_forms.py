"""Knowledge in the forms that teams keep it: logs, other tools' notes and packages' folders."""

import json

import kontext
from tests.integration.program import kontext as program
from tests.repos import commit, git, new_repo, save


def test_replaced_commits_change_no_answer(tmp_path):
    root = new_repo(tmp_path, {"a.py": ""})
    for verb in ("Poll", "Lock", "Empty"):
        commit(root, f"{verb} the mailbox\n\nBecause it overflowed.", {"a.py": verb})
    warm = str(kontext.open(root).unwrap().search("mailbox").unwrap())
    git(root, "replace", "--graft", "HEAD~1")
    (root / ".git/kontext/cache.sqlite3").unlink()
    assert (
        "Poll the mailbox" in warm
        and str(kontext.open(root).unwrap().search("mailbox").unwrap()) == warm
    )
    assert kontext.open(root).unwrap().why(" ").failure().code == "bad_argument"


LOG = """# Decisions

## How to read this

Each has a status.

## D-023: Carts live in cookies

- Status: superseded by D-024
- Decision: The browser holds the cart.

## D-024: Carts live on the server

- Status: accepted
- Decision: The database holds the cart.

## D-025: Carts hold no floats

- Paths: `src/**`
- Forbid: `float\\(`
- Decision: Sums are cents.
"""


def open_log(tmp_path):
    files = {"DECISIONS.md": LOG, ".ai/kontext.toml": "", "src/cart.py": "# See D-023.\n"}
    root = new_repo(tmp_path, files)
    return root, kontext.open(root).unwrap()


def list_marks(workspace):
    return {entry.id: list(entry.marks) for entry in workspace.log(all=True).unwrap().entries}


def test_a_section_is_listed_read_found_and_cited_by_itself(tmp_path):
    root, workspace = open_log(tmp_path)
    assert list_marks(workspace) == {"D-023": ["superseded"], "D-024": [], "D-025": []}
    text = str(workspace.read("kx:D-024").unwrap())
    assert "The database holds" in text and "browser" not in text
    assert [hit.ref for hit in workspace.search("database").unwrap().hits] == ["kx:D-024"]
    why = workspace.why("kx:D-024").unwrap()
    assert [each.id for each in why.entries] == ["D-024"] and why.blame
    [related] = workspace.brief(focus=["src/cart.py"]).unwrap().related
    assert (related.id, related.file) == ("D-024", "DECISIONS.md")
    save(root, {"DECISIONS.md": LOG.replace("are cents", "are whole cents")})
    assert list_marks(workspace) == {"D-023": ["superseded"], "D-024": [], "D-025": ["uncommitted"]}


def test_a_log_is_never_edited(tmp_path):
    root, workspace = open_log(tmp_path)
    refusal = workspace.prepare_commit(retire=["D-024"]).failure()
    assert "does not edit a log" in refusal.message
    assert workspace.link(write=True).unwrap()
    new = workspace.capture(
        kind="decision", title="Carts live in Redis", supersedes=["D-024"], promote=True
    ).unwrap()
    assert new.entries[0].file.startswith(".ai/decisions/")
    assert list_marks(workspace)["D-024"] == ["superseded"]
    assert (root / "DECISIONS.md").read_text() == LOG


def test_review_and_check_name_the_section_that_changed(tmp_path):
    root, workspace = open_log(tmp_path)
    base = git(root, "rev-parse", "HEAD").strip()
    edited = LOG.replace("Status: accepted", "Status: wobbly")
    save(root, {"DECISIONS.md": edited, "src/cart.py": "total = float(x)\n"})
    git(root, "add", ".")
    for staged in (True, False):
        [finding] = workspace.check(staged=staged).unwrap().problems
        assert (finding.file, finding.line, finding.severity) == ("DECISIONS.md", 14, "warning")
    commit(root, "Change it")
    review = workspace.review(base=base).unwrap()
    assert [each.ref for each in review.violations] == ["kx:D-025"]
    changes = {(each.ref, each.change, each.file) for each in review.knowledge}
    assert changes == {("kx:D-024", "edited", "DECISIONS.md")}


def test_other_tools_notes_are_read_and_never_joined(tmp_path):
    files = {
        "docs/solutions/db/stalls.md": "---\ntitle: Stalls\nstatus: resolved\n---\n\nStream.\n",
        ".serena/memories/style.md": "# Style\n\nUse tabs.\n",
        ".serena/memories/empty.md": "",
        "openspec/specs/cart/spec.md": "# Cart\n\nIt SHALL add up.\n",
        "openspec/specs/mail/spec.md": "# Mail\n\nIt SHALL arrive.\n",
        "docs/guides/tabs.md": "# Tabs\n",
        "DECISIONS.txt": "We chose.\n",
        "src/a.py": "# Why: openspec/specs/mail/spec.md and ../docs/guides/tabs.md\n",
        ".ai/kontext.toml": '[store]\nrecords = ["nowhere"]\n',
    }
    workspace = kontext.open(new_repo(tmp_path, files)).unwrap()
    found = {e.id: (e.kind, e.status) for e in workspace.log(kind="all").unwrap().entries}
    assert found == dict.fromkeys(["stalls", "style"], ("learning", "accepted")) | dict.fromkeys(
        ["cart", "mail"], ("architecture", "accepted")
    )
    assert not workspace.check().unwrap().problems
    brief = workspace.brief(focus=["src/a.py"]).unwrap()
    assert brief.related[0].id == "mail" and "file:docs/guides/tabs.md" in brief.text
    passed = {each.path for each in workspace.status().unwrap().passed_over}
    assert passed == {".serena/memories/empty.md", "DECISIONS.txt", "nowhere"}
    new = workspace.capture(kind="learning", title="Ports clash", promote=True).unwrap()
    assert new.entries[0].file == ".ai/learnings/ports-clash.md"


def test_the_hook_names_a_files_documents_and_its_packages_records_once(tmp_path):
    record = "# 1. Campaigns are out of scope\n\n## Decision\n\nNothing is scheduled.\n"
    files = {
        "mail/docs/adr/0001-scope.md": record,
        ".tool/adrs/0001-locks.md": "# 1. One lockfile\n\n## Decision\n\nThe root has it.\n",
        "docs/stalls.md": "# Stalls\n",
        "docs/api.md": "# API\n",
    }
    root = new_repo(tmp_path, files)
    code = '# Why: docs/stalls.md#large\nout = open("docs/api.md", "w")\n'
    commit(root, "Add code", {"mail/a.py": code, "mail/b.py": code, "cart/c.py": "size = 1\n"})
    commit(root, "Add more", {".tool/lint.py": "size = 1\n", "tests/test_docs.py": code})

    def tell(file):
        event = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(root)}
        event |= {"tool_name": "Read", "tool_input": {"file_path": str(root / file)}}
        reply = program(root, "hook", "--host", "claude", stdin=json.dumps(event)).stdout
        return reply and json.loads(reply)["hookSpecificOutput"]["additionalContext"]

    assert not any(map(tell, ["cart/c.py", ".tool/lint.py", "tests/test_docs.py"]))
    assert tell("mail/a.py").splitlines()[1:] == [
        "Its package has these records:",
        "- kx:0001-scope Campaigns are out of scope",
        "It names these documents:",
        "- file:docs/stalls.md#large",
    ]
    assert not tell("mail/b.py")
