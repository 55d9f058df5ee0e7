"""Entries that govern one checkout from another."""

import json
import shutil

import pytest

import kontext
from tests.integration.program import kontext as program
from tests.repos import add_submodule, commit, entry, git, new_repo, save

INHERIT = '[[inherit]]\nfrom = "org"\n'
ADR = "# 1. Push mail\n\nPaths: `src/**`\n\n## Status\n\nAccepted\n\n## Decision\n\nWe push.\n"


def at(root):
    return kontext.open(root).unwrap()


def governing(root, path="src/a.py", **options):
    return {e.ref: list(e.marks) for e in at(root).brief([path], **options).unwrap().governing}


def told(root, path="src/a.py"):
    event = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(root)}
    event |= {"tool_name": "Edit", "tool_input": {"file_path": str(root / path)}}
    return program(root, "hook", "--host", "claude", stdin=json.dumps(event)).stdout


@pytest.fixture(scope="module")
def template(tmp_path_factory, private_environment):
    base = tmp_path_factory.mktemp("organisation")
    shared = (
        entry("typed", "Python is typed", '"*.py"', tags="[Python]")
        | entry("utc", "Times are UTC", '"*.py"', forbid="['localtime']")
        | entry("queues", "Work goes through a queue")
    )
    root = new_repo(base / "service", {"src/a.py": "pass\n", ".ai/kontext.toml": INHERIT})
    add_submodule(root, new_repo(base / "conventions", shared), "org")
    return base


@pytest.fixture
def service(template, tmp_path):
    return shutil.copytree(template, tmp_path / "all", symlinks=True) / "service"


def test_inherited_entries_govern_with_a_label_and_are_told(service):
    assert governing(service) == {"kx:org/typed": ["inherited"], "kx:org/utc": ["inherited"]}
    assert "kx:org/utc [inherited] Times are UTC" in told(service)
    assert governing(service, "org/tool.py") == {"kx:org/typed": [], "kx:org/utc": []}
    assert governing(service, "README") == {}


def test_tags_narrow_what_is_inherited(service):
    save(service, {".ai/kontext.toml": f'{INHERIT}tags = ["python"]\n'})
    assert list(governing(service)) == ["kx:org/typed"]
    assert [e.ref for e in at(service).log(all=True).unwrap().entries] == ["kx:org/typed"]


def test_the_pin_governs_wherever_the_submodule_is(service):
    commit(service / "org", "Decide", entry("later", "Not reviewed here", '"*.py"'))
    git(service / "org", "rm", ".ai/decisions/utc.md")
    git(service, "worktree", "add", "-b", "fresh", service.parent / "fresh")
    for root in (service, service.parent / "fresh"):
        assert list(governing(root)) == ["kx:org/typed", "kx:org/utc"]
        assert "Times are UTC" in at(root).read("kx:org/utc").unwrap().text
    assert "Times are UTC" in told(service.parent / "fresh")


def test_a_captured_override_holds_here_only(service):
    asked = {"kind": "decision", "title": "Times are local", "body": "Clocks on walls."}
    at(service).capture(**asked, paths=["src/**"], supersedes=["kx:org/utc"], promote=True).unwrap()
    commit(service, "Differ", {"src/a.py": "# See kx:org/utc\n", "tool": "# kx:org/utc\n"})
    own, inherited = at(service).brief(["src/a.py"]).unwrap().governing
    assert (list(own.supersedes), inherited.ref) == (["kx:org/utc"], "kx:org/typed")
    assert [e.ref for e in at(service).brief(["tool"]).unwrap().related] == [own.ref]
    assert "kx:utc" in governing(service / "org", "x.py")
    assert at(service).check().unwrap().passed and not git(service / "org", "status", "--short")


def test_a_cited_entry_is_linked_unless_the_name_is_a_local_ones(service):
    files = {"web/a.js": "// kx:org/queues\n", "web/b.js": "// kx:queues\n"}
    commit(service, "Decide", entry("queues", "Ours", "lib/**"))
    commit(service, "Cite", files)
    related = {f: at(service).brief([f]).unwrap().related for f in files}
    cited = {f: [e.ref for e in related[f] if e.because[0].kind == "cited"] for f in files}
    assert cited == {"web/a.js": ["kx:org/queues"], "web/b.js": ["kx:queues"]}


def test_a_challenge_goes_to_the_sources_inbox_from_any_worktree(service):
    git(service, "worktree", "add", "-b", "fresh", service.parent / "fresh")
    at(service.parent / "fresh").challenge("kx:org/utc", "Leap seconds.").unwrap()
    assert len(at(service / "org").inbox().unwrap().items) == 1
    assert governing(service)["kx:org/utc"] == ["inherited", "challenged"]


@pytest.mark.parametrize(
    ("path", "files", "ref"),
    [
        ("docs/adr", {"1-push-mail.md": ADR}, "kx:docs/adr/1-push-mail"),
        (
            ".ai/conventions",
            {"mail.md": "---\npaths: [src]\n---\n# Mail\n"},
            "kx:.ai/conventions/mail",
        ),
        (".ai/decisions/org", entry("mail", "Mail", "src/**"), "kx:.ai/decisions/org/mail"),
        (".ai", {"decisions/mail.md": "---\npaths: [src]\n---\n# Mail\n"}, "kx:.ai/mail"),
    ],
)
def test_a_record_folder_that_is_a_submodule_needs_no_setting(tmp_path, path, files, ref):
    root = new_repo(tmp_path / "app", {"src/a.py": "pass\n"})
    add_submodule(root, new_repo(tmp_path / "records", files | {"README.md": "# Ours\n"}), path)
    git(root, "worktree", "add", "-b", "fresh", tmp_path / "fresh")
    for each in (root, tmp_path / "fresh"):
        assert governing(each) == {ref: ["inherited"]}
        assert at(each).read(ref.rpartition("/")[2]).unwrap().ref == ref
    assert all(each.path.endswith("README.md") for each in at(root).status().unwrap().passed_over)


def test_a_person_may_inherit_any_clone_under_a_folder(service, monkeypatch):
    base = service.parent
    settings = f'[[inherit]]\nfrom = "{base}/conventions"\nunder = "{base}/work"\n'
    save(base, {"kontext/settings.toml": settings})
    monkeypatch.setenv("XDG_CONFIG_HOME", str(base))
    inside = new_repo(base / "work/a", entry("own", "Own", "lib", supersedes="[conventions/utc]"))
    assert list(governing(inside)) == ["kx:../../conventions/typed"]
    assert at(inside).read("kx:../../conventions/typed").unwrap()
    assert governing(new_repo(base / "elsewhere")) == {}


def test_a_bad_source_is_named_with_its_mend_and_the_rest_is_served(service):
    places = ["../conventions", "/etc", "gone", "src", "."]
    settings = INHERIT + "".join(f'[[inherit]]\nfrom = "{place}"\n' for place in places)
    commit(service, "Reach", {".ai/kontext.toml": settings} | entry("own", "Own", "src/**"))
    assert list(governing(service)) == ["kx:own", "kx:org/typed", "kx:org/utc"]
    problems = at(service).check().unwrap().problems
    assert [(p.severity, p.line) for p in problems] == [("error", n) for n in (4, 6, 8, 10, 12)]
    assert "git submodule add URL gone" in problems[2].message and "circular" in problems[4].message


def test_a_source_that_is_not_fetched_does_not_fail_its_overrides(service):
    commit(service, "Differ", entry("own", "Own", "src/**", supersedes="[org/utc]"))
    git(service.parent, "clone", "service", "plain")
    checked = at(service.parent / "plain").check().unwrap()
    assert checked.passed and "submodule update --init" in checked.problems[0].message
    assert list(governing(service.parent / "plain")) == ["kx:own"]


def test_a_circle_of_submodules_ends_and_is_named(service):
    add_submodule(service / "org", service, "back")
    commit(service / "org", "Inherit back", {".ai/kontext.toml": '[[inherit]]\nfrom = "back"\n'})
    commit(service, "Bump")
    assert list(governing(service)) == ["kx:org/typed", "kx:org/utc"]
    [problem] = at(service).check().unwrap().problems
    assert problem.file == "org/.ai/kontext.toml" and "circular" in problem.message


def test_status_says_how_far_a_pin_is_behind_what_was_fetched(service):
    git(service / "org", "remote", "set-url", "origin", service.parent / "conventions")
    commit(service.parent / "conventions", "Decide", entry("later", "Later"))
    assert at(service).status().unwrap().inherited[0].behind == 0
    git(service / "org", "pull")
    status = at(service).status().unwrap()
    assert "1 commit behind origin/main as last fetched): 3 entries" in str(status)
    assert [problem.code for problem in status.problems] == ["off_pin"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_inherit_adds_the_setting_once_and_keeps_the_rest(service, encoding):
    before = "[brief]\r\nbudget_tokens = 900"
    save(service, {".ai/kontext.toml": before.encode(encoding)})
    assert at(service).inherit("org/", tags=["python"]).unwrap().entries == 1
    assert at(service / "src").inherit("../org").unwrap().file is None
    assert at(service).inherit("org", tags=["go"]).failure().code == "bad_source"
    added = '\r\n\r\n[[inherit]]\r\nfrom = "org"\r\ntags = ["python"]\r\n'
    assert (service / ".ai/kontext.toml").read_bytes().decode(encoding) == before + added


def test_inherit_only_prints_the_line_for_what_is_no_submodule(service):
    lines = {
        "../conventions": f"{service.parent}/conventions conventions",
        "https://me:secret@example.invalid/rules.git": "https://example.invalid/rules.git rules",
        "vendor/our rules": "URL 'vendor/our rules'",
    }
    for given, line in lines.items():
        assert at(service).inherit(given).unwrap().commands[0] == f"git submodule add {line}"
    assert not git(service, "status", "--short")


def test_a_folder_of_clones_answers_as_one(service):
    folder = service.parent
    shutil.copytree(service, folder / "twin")
    commit(folder / "twin/org", "Decide", entry("zones", "Times carry a zone"))
    git(service, "worktree", "add", "-b", "trial", folder / "a-trial")
    commit(folder / "a-trial", "Try", entry("trial", "Times are a trial"))
    hits = at(folder).search("times", kinds=["decision"]).unwrap().hits
    refs = [f"kx:{folder}/conventions/utc", f"kx:{folder}/twin/org/zones"]
    assert sorted(hit.ref for hit in hits) == refs
    assert all(hit.title in at(folder).read(hit.ref).unwrap().text for hit in hits)
    status = at(folder).status().unwrap()
    assert [clone.entries for clone in status.clones] == [1, 3, 0, 0]
    assert [each.path for each in status.inherited] == ["a-trial/org", "service/org", "twin/org"]
    assert at(folder).log().failure().code == "no_owner"


def test_a_branch_is_told_that_main_has_moved_a_pin(service):
    git(service, "worktree", "add", "-b", "fresh", service.parent / "fresh")
    commit(service / "org", "Decide", entry("later", "Later", '"*.py"'))
    commit(service, "Bump")
    text = at(service.parent / "fresh").brief(["src/a.py"]).unwrap().text
    assert "main has moved the pin of `org`" in text and "Later" not in text


def test_an_export_has_the_inherited_entries_or_is_refused(service):
    exported = "".join(each.text for each in at(service).export("claude").unwrap().changes)
    assert "(org/.ai/decisions/utc.md)" in exported
    git(service.parent, "clone", "service", "plain")
    assert at(service.parent / "plain").export("claude").failure().code == "source_not_fetched"
