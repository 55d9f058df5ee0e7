"""`review`, through the library."""

import json
import os

import pytest

import kontext
from tests.integration.program import kontext as run
from tests.repos import add_submodule, commit, entry, git, new_repo, save

FILE = ".ai/decisions/no-pickle.md"
JAR = "import json\n\n\ndef load(text):\n    return json.loads(text)\n"
BAD = "pickle.load(f)\n"


def rule(paths="src/**", forbid="['pickle\\.loads?\\(']", **fields):
    return entry(
        "no-pickle", "Never load pickles", paths, "They run code.", forbid=forbid, **fields
    )


def on_a_branch(root, files):
    git(new_repo(root, files), "checkout", "-qb", "change")
    return root


@pytest.fixture
def app(tmp_path):
    old = {"src/old.py": BAD + "a = 1\nb = 2\n", "tools/x.py": "# A tool.\n" + BAD}
    return on_a_branch(tmp_path / "app", rule() | old | {"src/jar.py": JAR})


def review(root, **arguments):
    return kontext.open(root).unwrap().review(**arguments).unwrap()


def places(root, **arguments):
    return [(each.file, each.line) for each in review(root, **arguments).violations]


def changes(root, **arguments):
    return [(each.ref, each.change) for each in review(root, **arguments).knowledge]


def test_committed_staged_and_untracked_lines_count_and_old_ones_do_not(app):
    commit(app, "One", {"src/jar.py": JAR + BAD, "tools/y.py": BAD})
    save(app, {"src/staged.py": BAD, ".gitignore": "ignored.py\n"})
    git(app, "add", "--all")
    save(app, {"src/staged.py": "", "src/new file.py": "\n" + BAD, "src/ignored.py": BAD})
    os.rename(app / "src/old.py", app / "src/older.py")
    os.symlink("pickle.load(", app / "src/link")
    index = (app / ".git/index").read_bytes()
    assert places(app) == [("src/jar.py", 6), ("src/new file.py", 2)]
    assert places(app, staged=True) == [("src/staged.py", 1)]
    assert places(app, staged=True, base="main") == [("src/jar.py", 6), ("src/staged.py", 1)]
    assert (app / ".git/index").read_bytes() == index


def test_a_file_moved_under_a_rule_is_new_to_it_and_a_rule_follows_its_folder(app):
    git(app, "mv", "tools/x.py", "src/x.py")
    assert places(app) == places(app, staged=True) == [("src/x.py", 2)]
    git(app, "reset", "--hard")
    git(app, "mv", "src", "lib")
    commit(app, "Move", {"lib/jar.py": JAR + BAD})
    assert places(app) == [("lib/jar.py", 6)]
    [broken] = review(app).broken
    assert (broken.field, "lib/jar.py" in broken.cause) == ("paths", True)


@pytest.mark.parametrize(
    "files",
    [
        rule(forbid="[other]"),
        rule(paths="docs/**"),
        rule(status="proposed"),
        {FILE: "---\ntitle: Never closed\n"},
        {".kontext.toml": "[store]\ndir = 'elsewhere'\n"},
        {".gitattributes": "*.py -diff\n"},
    ],
)
def test_a_change_cannot_switch_off_the_rule_that_it_breaks(app, files):
    commit(app, "Harm", files | {"src/jar.py": JAR + BAD})
    assert places(app) == [("src/jar.py", 6)]
    assert len(changes(app)) == (".gitattributes" not in files)


@pytest.mark.parametrize(
    "files", [rule(status="deprecated"), entry("box", "Sandbox", supersedes="[no-pickle]")]
)
def test_retiring_an_entry_lifts_its_rule_and_leads_the_report(app, files):
    save(app, {"src/jar.py": JAR + BAD})
    git(app, "add", "--all")
    save(app, files)
    assert places(app, staged=True) == [("src/jar.py", 6)]
    commit(app, "Rethink")
    report = review(app, fail=True)
    assert not report.violations and not report._has_failed()
    assert str(report).split("\n")[3].startswith("- kx:no-pickle **retired** by Tester")
    assert "lifts 1 violation" in report.knowledge[0].how
    lifting = "1 rule lifted, letting 1 violation through"
    assert str(report).startswith(f"## kontext review: {lifting}, in 2 files")
    annotations = str(review(app, format="github"))
    assert annotations.startswith(f"::warning title={lifting.replace(',', '%2C')}::")
    assert "no rules" not in annotations


def test_a_waiver_may_give_the_reference_and_its_line_is_quoted_as_it_is(app):
    line = f"{BAD.strip()}  # kontext: allow kx:no-pickle"
    save(app, {"src/a.py": f"{line}\n"})
    report = review(app)
    assert report.passed and f"`{line}`" in str(report)


def test_what_the_target_branch_has_decided_since_counts(app):
    git(app, "checkout", "main")
    news = rule(status="deprecated") | entry("quiet", "No prints", "src/**", forbid="[print]")
    commit(app, "Meanwhile", news | {"src/theirs.py": "print()\n"})
    git(app, "checkout", "change")
    commit(app, "Ours", {"src/a.py": BAD + "print()\n"})
    assert places(app) == places(app, base="main") == [("src/a.py", 2)] and changes(app) == []


def test_a_confirmation_is_listed_and_clears_nothing(app):
    save(app, {"src/jar.py": BAD})
    kontext.open(app).unwrap().confirm(["no-pickle"], reason="ok").unwrap()
    report = review(app, fail=True)
    [confirmed] = report.knowledge
    assert (confirmed.change, confirmed.by, confirmed.how) == ("confirmed", "Tester", "read")
    assert report._has_failed() and report.violations[0].reason == "They run code."


def test_a_waiver_must_name_the_entry(app):
    names = [
        "no-pickle",
        "other, kx:no-pickle -->",
        "no-pickle: old data",
        "no-pick",
        "no-pickle-2",
    ]
    save(app, {"src/a.py": "".join(f"pickle.load(f)  # kontext: allow {n}\n" for n in names)})
    report = review(app)
    assert [[each.line for each in part] for part in (report.waived, report.violations)] == [
        [1, 2, 3],
        [4, 5],
    ]


def test_require_and_changes_with(tmp_path):
    rules = entry("licence", "Licensed", '"*.py"', require="['^# SPDX']")
    rules |= entry("api", "Documented", "api.py", changes_with="[api.md]")
    app = on_a_branch(tmp_path, rules | {"api.py": "a\n", "api.md": ""})
    save(app, {"api.py": "a\nb\n", "new.py": "x\n", "fine.py": "#!/bin/python\n# SPDX\n"})
    found = [(each.rule, each.file, each.line) for each in review(app).violations]
    assert found == [("changes_with", "api.py", 2), ("require", "new.py", 1)]
    commit(app, "Mend", {"api.md": "b\n", "new.py": "x\n# kontext: allow licence\n"})
    save(app, {"api.py": "a\nB\n"})
    git(app, "add", "--all")
    assert places(app) == places(app, staged=True) == []


def test_text_in_any_encoding_is_checked_and_binary_files_are_not(app):
    commit(app, "Windows", {"src/wide.py": BAD.encode("utf-16")} | rule(forbid="['^pickle.*\\)$']"))
    save(
        app,
        {
            "src/wide.py": (BAD + "\n" + BAD).encode("utf-16"),
            "src/b.bin": bytes(range(32)) + BAD.encode(),
        },
    )
    save(app, {"src/dos.py": "\ufeffpickle.load(f)\r\n", "src/old.py": "pickle.load(f)\r\n"})
    assert places(app, base="HEAD") == [("src/dos.py", 1), ("src/wide.py", 3)]


def test_a_merge_is_not_blamed_for_the_other_side(app):
    commit(app, "Ours", {"a": "a"})
    git(app, "checkout", "main")
    commit(app, "Theirs", {"src/theirs.py": BAD})
    git(app, "checkout", "change")
    git(app, "merge", "--no-commit", "main")
    save(app, {"src/theirs.py": BAD + "pickle.loads(b)\n"})
    git(app, "add", "--all")
    assert places(app) == places(app, staged=True) == [("src/theirs.py", 2)]


def test_gitlinks_are_followed(tmp_path):
    origin = new_repo(tmp_path / "origin", rule() | {"src/old.py": BAD})
    app = new_repo(tmp_path / "app", entry("quiet", "No prints", "lib/src/**", forbid="[print]"))
    add_submodule(app, origin, "lib")
    git(app, "checkout", "-qb", "change")
    save(
        app,
        {"lib/src/a.py": BAD + "print()\n"} | {f"lib/{f}": t for f, t in entry("b", "B").items()},
    )
    expected = [("kx:quiet", "lib/src/a.py", 2), ("kx:lib/no-pickle", "lib/src/a.py", 1)]

    def found(**arguments):
        report = review(app, **arguments)
        assert [(each.ref.split("@")[0], each.change) for each in report.knowledge] == [
            ("kx:lib/b", "added")
        ]
        return [(each.ref.split("@")[0], each.file, each.line) for each in report.violations]

    assert found() == expected
    commit(app / "lib", "Harm")
    git(app, "add", "lib")
    assert found(staged=True) == expected
    commit(app, "Bump")
    git(app, "submodule", "deinit", "lib")
    assert found() == expected


def test_governing_and_cited_entries(app):
    commit(app, "Decide", entry("tools-are-scripts", "Tools are scripts", "bin/**"))
    save(app, {"src/jar.py": JAR + "# See kx:tools-are-scripts.\n"})
    report = review(app, base="HEAD")
    assert [[e.id for e in part] for part in (report.governing, report.cited)] == [
        ["no-pickle"],
        ["tools-are-scripts"],
    ]


def test_only_trusted_commands_run_and_nothing_is_recorded(app):
    commands = entry("fails", "Fails", "src/**", verify="echo ::error::x; false")
    commit(app, "Decide", commands | entry("new", "New", "src/**", verify="touch ran"))
    kontext.open(app).unwrap().trust(["fails"], yes=True).unwrap()
    assert not review(app, fail=True)._has_failed()
    report = review(app, verify=True, fail=True)
    assert {each.ref: each.outcome for each in report.verified} == {
        "kx:fails": "failed",
        "kx:new": "untrusted",
    }
    assert report._has_failed() and git(app, "status", "--porcelain") == ""
    assert not any(line.strip().startswith("::") for line in str(report).split("\n"))


def test_an_invalid_pattern_disables_only_itself(app):
    commit(app, "Harm", rule(forbid="\n  - 'a('\n  - eval") | {"src/a.py": "eval\n"})
    report, checked = review(app), kontext.open(app).unwrap().check().unwrap()
    assert [(each.file, each.line) for each in report.problems] == [(FILE, 5)]
    assert places(app) == [("src/a.py", 1)] and not checked.passed


def test_no_text_forges_an_annotation_or_leaks_a_secret(app):
    name, token = "src/a,line=9::\n::error::%0A.py", "ghp_" + "a1B2c3D4e5F6" * 3
    title = '"T\\n::add-mask::x ##[error] <details>"'
    save(app, {name: f"pickle.load('{token}') \r::stop-commands::x ##[error]x\n"})
    save(app, entry("t", title, "src/**", forbid="[pickle]"))
    commands = str(review(app, format="github")).split("\n")
    assert len(commands) == 2
    for command in commands:
        assert command.startswith(
            "::error file=src/a%2Cline=9%3A%3A %3A%3Aerror%3A%3A%250A.py,line=1,"
        )
    text = str(review(app))
    assert not any(line.strip().startswith("::") for line in text.splitlines())
    assert "##[" not in text + "".join(commands) and " <details" not in text and token not in text


def test_a_shallow_clone_says_how_to_fetch_the_base(app, tmp_path):
    commit(app, "Harm", {"src/a.py": BAD})
    git(tmp_path, "clone", "-q", "--depth=1", f"file://{app}", "shallow")
    workspace = kontext.open(tmp_path / "shallow").unwrap()
    report = workspace.review().unwrap()
    assert (report.passed, [note.code for note in report.notes]) == (False, ["shallow"])
    [lost] = workspace.review(base="origin/main").unwrap().unchecked
    git(tmp_path / "shallow", *lost.reason.split("Run `git ")[1].split("`")[0].split())
    assert places(tmp_path / "shallow", base="origin/main") == [("src/a.py", 1)]


def test_before_the_first_commit(tmp_path):
    git(tmp_path, "init", "-q")
    save(tmp_path, rule("'**'", "[pickle]") | {"a.py": BAD})
    assert places(tmp_path) == [("a.py", 1)] and changes(tmp_path) == [("kx:no-pickle", "added")]


def test_a_rule_is_replayed_before_and_at_its_promotion(app):
    harm = commit(app, "Print", {"src/jar.py": JAR + "print(1)\n"})
    commit(app, "Elsewhere", {"tools/y.py": "print(1)\n", "src/old.py": ""})
    workspace = kontext.open(app).unwrap()
    assert workspace.capture("convention", "T", forbid=["a("]).failure().code == "bad_pattern"
    note = workspace.capture(
        "convention", "No prints", paths=["src"], forbid=[r"\bprint\("]
    ).unwrap()
    replay = review(app, replay=note.ref).replay
    assert (replay.examined, [each.commit for each in replay.commits]) == (3, [harm])
    promoted = workspace.promote([note.id]).unwrap()
    assert "stopped 1 of the last 3 commits" in str(promoted)
    assert "src/jar.py:6" in str(review(app, replay=promoted.entries[0].ref))


def test_the_command_fails_only_when_asked(app):
    save(app, {"src/a b.py": BAD + "pickle.load(f)  # kontext: allow no-pickle\n"})
    assert run(app, "review").returncode == 0
    finished = run(app, "review", "--fail", "--format", "sarif")
    broken, waived = json.loads(finished.stdout)["runs"][0]["results"]
    assert finished.returncode == 1 and "suppressions" in waived
    assert broken["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "src/a%20b.py"


def test_a_superprojects_rule_reads_a_submodules_wide_and_moved_files(tmp_path):
    origin = new_repo(tmp_path / "origin", {"tools/x.py": "# A tool.\n" + BAD, "src/a.py": ""})
    app = new_repo(tmp_path / "app", rule("lib/src/**"))
    add_submodule(app, origin, "lib")
    git(app, "checkout", "-qb", "change")
    git(app / "lib", "mv", "tools/x.py", "src/x.py")
    save(app, {"lib/src/wide.py": BAD.encode("utf-16")})
    expected = [("lib/src/wide.py", 1), ("lib/src/x.py", 2)]
    assert places(app) == expected

    commit(app / "lib", "Move")
    git(app, "add", "lib")
    save(app, {"lib/src/wide.py": ""})
    assert places(app, staged=True) == expected
