"""A review passes, finds a violation, or says what it could not check."""

import json
import os
import subprocess

import pytest

import kontext
from tests.integration.operations.test_rules import BAD, FILE, on_a_branch, places, review, rule
from tests.integration.program import kontext as run
from tests.repos import add_submodule, commit, entry, git, new_repo, save

INHERIT = {".ai/kontext.toml": '[[inherit]]\nfrom = "org"\n'}
PICTURE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))
ADR = "# 1. No pickles\n\n- Status: Accepted\n- Paths: `src/**`\n{}\n\n## Decision\n\nNone.\n"
MISPLACED = "---\ntitle: No pickles\npaths: [src]\nforbid: [pickle]\n---\n"


@pytest.fixture
def app(tmp_path):
    return on_a_branch(tmp_path / "app", rule() | {"src/old.py": f"a = 1\n{BAD}b = 2\nc = 3\n"})


@pytest.fixture
def heir(tmp_path):
    root = new_repo(tmp_path / "heir", INHERIT)
    add_submodule(root, new_repo(tmp_path / "org", rule()), "org")
    git(root, "checkout", "-qb", "change")
    return root


def unchecked(root, **arguments):
    report = review(root, **arguments)
    assert report.passed == (not report.unchecked and not report.violations)
    return [each.what for each in report.unchecked]


def clone(origin, *options):
    git(origin.parent, "clone", "-q", *options, origin.as_uri(), "clone")
    return origin.with_name("clone")


def test_the_answer_counts_rules_and_binaries(app, tmp_path):
    save(app, {"src/logo.png": PICTURE, "docs/logo.png": PICTURE})
    report = review(app)
    assert (report.passed, report.rules, report.binaries) == (True, 1, 1)
    assert "no rules" in str(review(new_repo(tmp_path / "plain")))


def test_every_format_and_the_hook_show_a_source_that_is_not_fetched(heir):
    root = clone(heir)
    save(root, {"src/a.py": BAD})
    git(root, "add", "--all")
    assert unchecked(root, staged=True) == ["org"]
    assert str(review(root, staged=True)).count("submodule update") == 1
    assert str(review(root, staged=True, format="github")).startswith("::error title=Could not")
    [log] = json.loads(str(review(root, staged=True, format="sarif")))["runs"]
    assert not log["invocations"][0]["executionSuccessful"]
    hook = run(root, "hook", "pre-commit")
    assert (hook.returncode, "`org`" in hook.stderr) == (0, True)


def test_an_unfetched_pin_keeps_the_old_rules_and_removes_none(heir):
    commit(heir, "Harm", {"src/a.py": BAD})
    git(heir, "update-index", "--cacheinfo", f"160000,{'1' * 40},org")
    git(heir, "commit", "-m", "Move the pin")
    for staged in (False, True):
        report = review(heir, base="main", staged=staged)
        assert (len(report.violations), len(report.unchecked), report.knowledge) == (1, 1, [])


def test_what_may_hide_a_rule_is_unchecked_until_it_is_mended(app):
    other, settings = ".ai/decisions/other.md", ".ai/kontext.toml"
    flaws = [
        entry("other", "Other", "src/**", forbid="['a(']"),
        entry("other", "Other", "src/**", forbids="[a]"),
        entry("other", "Other", "src/**", requires="[a]"),
        entry("other", "Other", "src/**", rules="\n  forbid: [a]"),
        entry("other", "Other", "src/**", forbid="\n  - pattern: a\n    message: No"),
        entry("other", "Other", "src/**", forbid="[{text: a}]"),
        entry("other", "Other", "src/**", orbid="[a]"),
        {other: "---\ntitle: Never closed\n"},
        {".ai/rules/x.md": MISPLACED},
        {settings: '[[inherits]]\nfrom = "org"\n'},
        {settings: "[store]\ndir = 3\n"},
        {"docs/adr/0001-x.md": ADR.format("- Forbids: `pickle`")},
    ]
    for files in flaws:
        commit(app, "Flaw", files | {"src/a.py": ""})
        assert unchecked(app) == list(files)
        git(app, "rm", "-q", *files)
        assert unchecked(app, base="HEAD") == []


def test_a_rule_in_no_folder_of_entries_fails_check_unless_it_is_left_out(app):
    save(app, {".ai/x.md": MISPLACED, ".ai/notes/plain.md": "# Notes\n\nWe forbid nothing.\n"})
    assert unchecked(app) == [".ai/x.md"]
    commit(app, "Misplace", {".ai/x.md": MISPLACED})
    assert [each.file for each in kontext.open(app).unwrap().check().unwrap().problems] == [
        ".ai/x.md"
    ]
    save(app, {"docs/a.md": ""})
    assert unchecked(app, base="HEAD") == []
    save(app, {".ai/kontext.toml": '[store]\nrecords = ["!.ai/x.md"]\n', "src/a.py": ""})
    assert unchecked(app) == []


def test_a_flaw_that_hides_no_rule_of_these_files_passes(app):
    files = entry("other", "Other", "docs/**", forbid="['a(']")
    files |= {".ai/kontext.toml": "[brief]\nbudget_tokens = 'many'\n", "src/a.py": ""}
    save(app, files | {"docs/adr/0002-x.md": "---\nstatus: final\nrequires: 1\n---\n# X\n"})
    git(app, "add", "--all")
    git(app, "commit", "-m", "Flaws")
    save(app, {"src/a.py": "a\n"})
    assert unchecked(app, base="HEAD") == []


def test_text_that_git_takes_for_binary_is_checked(app):
    files = {
        "src/nul.py": "a = '\0\1'\n" + BAD,
        "src/wide.py": f"# Загрузка данных\n{BAD}".encode("utf-16-be"),
        "src/forced.py": f"\n{BAD}".encode("utf-16"),
        "src/large.lock": "n = 1\n" * 200_000 + BAD,
    }
    save(app, files | {".gitattributes": "*.lock -diff\nforced.py diff\n"})
    expected = [("src/forced.py", 2), ("src/large.lock", 200_001), ("src/nul.py", 2)]
    assert places(app) == [*expected, ("src/wide.py", 2)]
    commit(app, "Harm")
    assert len(places(app)) == 4


def test_old_lines_may_move_but_not_multiply(app):
    save(app, {"src/old.py": f"a = 1\nb = 2\nc = 3\n\t{BAD}"})
    assert places(app) == []
    os.remove(app / "src/old.py")
    save(app, {"src/new.py": BAD})
    assert places(app) == []
    save(app, {"src/new.py": BAD * 2})
    assert places(app) == [("src/new.py", 2)]


def test_a_comment_waives_the_next_line_but_code_waives_only_itself(app):
    waiver = "# kontext: allow no-pickle\n"
    commit(app, "Waive", {"src/a.py": f"{waiver}x = 1\n"})
    save(app, {"src/a.py": f"{waiver}{BAD}{BAD.strip()}  {waiver}{BAD}"})
    assert places(app, base="HEAD") == [("src/a.py", 4)]


def test_a_waiver_names_one_of_two_namesakes(heir):
    names = ("org/no-pickle", "no-pickle", "other/no-pickle")
    save(
        heir,
        rule() | {"src/a.py": "".join(f"pickle.load(f) # kontext: allow {n}\n" for n in names)},
    )
    assert [(it.ref, it.line) for it in review(heir).waived] == [
        ("kx:org/no-pickle", 1),
        ("kx:no-pickle", 2),
    ]


def test_a_file_behind_a_filter_is_judged_once_it_is_staged(app):
    git(app, "config", "filter.coded.clean", "tr a-z n-za-m")
    commit(app, "Code", {".gitattributes": "coded.py filter=coded\n", "src/coded.py": BAD})
    os.utime(app / "src/coded.py", (1e9, 1e9))
    assert (places(app, base="HEAD"), unchecked(app, base="HEAD")) == ([], ["src/coded.py"])
    git(app, "add", "--all")
    assert review(app, base="HEAD").passed


def test_text_that_a_filter_hides_is_read_from_the_working_copy(app):
    def commit_coded(text):
        save(app, {".gitattributes": "coded.py filter=coded\n", "src/coded.py": text})
        os.utime(app / "src/coded.py", (1e9, 1e9))
        commit(app, "Code")

    git(app, "config", "filter.coded.clean", "tr a-z n-za-m")
    commit_coded(BAD)
    assert places(app) == [("src/coded.py", 1)]
    commit_coded("first = 1\n" + BAD)
    assert (places(app, base="HEAD~"), unchecked(app, base="HEAD~")) == ([], ["src/coded.py"])
    commit_coded("first = 1\n")
    assert review(app, base="HEAD~").passed
    git(app, "config", "filter.coded.clean", "grep -v pickle")
    commit_coded("second = 2\n" + BAD)
    assert review(app, base="HEAD~").passed


def test_a_pointer_to_text_is_unchecked_and_one_to_a_picture_is_counted(app):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 9\n"
    files = dict.fromkeys(["src/big.json", "src/logo.png", "docs/big.json"], pointer)
    commit(app, "Add", files | {".gitattributes": "*.json filter=lfs\n*.png filter=lfs\n"})
    assert (unchecked(app), review(app).binaries) == (["src/big.json"], 1)


def test_an_old_line_that_loses_its_waiver_is_new(app):
    waiver, rest = "# kontext: allow no-pickle\n", "a = 1\nb = 2\nc = 3\n"
    beside = f"pickle.load(g)  {waiver}"
    commit(app, "Waive", {"src/a.py": BAD + rest + waiver + BAD + beside})
    edits = {
        BAD + rest + BAD + beside: [5],
        BAD + rest + "# kontext: allow other\n" + BAD + beside: [6],
        BAD + rest + waiver + BAD + "pickle.load(g)\n": [7],
        BAD + rest + waiver + "pickle.load(h)\n" + BAD + beside: [7],
        BAD + rest + waiver + "d = 4\n" + BAD + beside: [7],
        waiver + BAD + rest + BAD + beside: [],
        BAD + rest + beside: [],
    }
    for text, lines in edits.items():
        save(app, {"src/a.py": text})
        assert places(app, base="HEAD") == [("src/a.py", line) for line in lines], text
    for left in ("", waiver):
        save(app, {"src/a.py": BAD + rest + left + beside, "src/b.py": BAD})
        assert places(app, base="HEAD") == [("src/b.py", 1)]


@pytest.mark.parametrize("rest", ["a = '\r'\n", "a = 1\n" * 200_000], ids=["lone CR", "large"])
def test_waivers_and_moves_are_seen_in_any_file(app, rest):
    waivers = "# kontext: allow no-pickle\n# kontext: allow other\n"
    commit(
        app, "Waive", {"src/a.py": rest + waivers + BAD, "src/b.py": f"\0{rest}pickle.load(b)\n"}
    )
    os.remove(app / "src/b.py")
    save(app, {"src/a.py": rest + waivers + "pickle.load(g)\n", "src/c.py": "pickle.load(b)\n"})
    assert places(app, base="HEAD") == []
    save(app, {"src/a.py": rest + BAD})
    git(app, "add", "--all")
    expected = [("src/a.py", rest.count("\n") + 1)]
    assert places(app, base="HEAD") == places(app, staged=True) == expected


def test_a_commit_answers_to_the_rules_that_main_has_today(app):
    git(app, "checkout", "-q", "main")
    commit(app, "Decide", rule(status="deprecated") | entry("quiet", "Quiet", forbid="[print]"))
    git(app, "checkout", "-q", "change")
    save(app, {"src/a.py": f"{BAD}print()\n"})
    git(app, "add", "--all")
    assert places(app, staged=True) == [("src/a.py", 2)]
    hook = run(app, "hook", "pre-commit")
    assert hook.returncode == 1 and "kx:quiet" in hook.stderr and "pickle" not in hook.stderr


def test_settings_that_are_not_staged_hide_no_rule(heir):
    settings = ".ai/kontext.toml"
    save(heir, {"src/a.py": BAD})
    git(heir, "add", "--all")
    save(heir, {settings: '[store]\ndir = "elsewhere"\n'})
    assert places(heir, staged=True) == [("src/a.py", 1)]
    git(heir, "add", "--all")
    assert (places(heir, staged=True), unchecked(heir, staged=True)) == ([("src/a.py", 1)], [])
    save(heir, {settings: ""})
    assert unchecked(heir, staged=True) == [settings]


def test_a_base_that_the_clone_lacks_is_unchecked_and_a_mistyped_one_is_refused(app):
    save(app, {"src/a.py": BAD})
    for base in ("12345678" * 5, "origin/main"):
        report = review(app, base=base)
        assert len(report.violations) == 1 and "git fetch origin" in report.unchecked[0].reason
    assert kontext.open(app).unwrap().review(base="mian").failure().code == "unknown_revision"


def test_an_exclusion_follows_its_folder_but_not_a_file_that_leaves_it(tmp_path):
    root = on_a_branch(tmp_path, rule("src/**, '!src/legacy/**'") | {"src/legacy/a.py": "a\n"})
    git(root, "mv", "src/legacy", "src/old")
    commit(root, "Rename")
    save(root, {"src/old/a.py": "a\n" + BAD})
    assert places(root) == []
    git(root, "mv", "src/old/a.py", "src/a.py")
    assert places(root) == [("src/a.py", 2)]


def test_what_main_has_adopted_through_a_pin_or_a_new_folder_binds(heir):
    git(heir, "worktree", "add", "-qb", "older", older := heir.with_name("older"))
    commit(older, "Harm", {"src/a.py": "print()\nexit()\n"})
    git(heir, "checkout", "-q", "main")
    commit(heir / "org", "Decide", entry("quiet", "Quiet", "src/**", forbid="[print]"))
    commit(heir, "Adopt", {"docs/adr/0001-x.md": ADR.format("- Forbid: `exit`")})
    assert [it.ref for it in review(older).violations] == ["kx:org/quiet", "kx:0001-x"]


def test_a_partial_clone_that_lacks_a_rule_of_main(app):
    git(app, "config", "uploadpack.allowFilter", "true")
    git(app, "checkout", "-q", "main")
    commit(app, "Decide", rule(forbid="[print]"))
    root = clone(app, "--filter=blob:none", "--branch=change")
    save(root, {"src/a.py": "print()\n"})
    assert unchecked(root) == [FILE]


def test_a_clone_of_one_branch_does_not_know_where_that_began(app):
    commit(app, "Harm", {"src/a.py": BAD})
    commit(app, "Harmless", {"src/b.py": ""})
    git(app, "checkout", "-q", "main")
    assert unchecked(clone(app, "--single-branch", "--branch=change")) == [
        "the commits before the last"
    ]


def test_a_superprojects_rules_reach_into_a_submodule(tmp_path):
    rules = rule("lib/src/**") | entry("told", "Told", "lib/**", changes_with="[NEWS, lib/NEWS]")
    root = new_repo(tmp_path / "app", rules)
    add_submodule(root, new_repo(tmp_path / "lib"), "lib")
    save(root, {"lib/src/a.py": BAD + "pickle.load(g)  # kontext: allow ../no-pickle\n"})
    found = [(it.file, it.line, it.pattern) for it in review(root / "lib").violations]
    assert found == [("src/a.py", 1, "pickle\\.loads?\\("), ("src/a.py", 1, "/NEWS")]
    git(root, "update-index", "--cacheinfo", f"160000,{'1' * 40},lib")
    assert unchecked(root, staged=True) == ["lib"]


def test_a_note_beside_a_record_is_not_taken_for_a_removed_one(tmp_path):
    files = {"docs/adr/0001-x.md": ADR.format(""), "docs/adr/0001-x-review.md": "# Review\n"}
    assert review(new_repo(tmp_path, files), base="HEAD").knowledge == []


def test_an_amend_counts_the_commit_that_it_replaces(tmp_path):
    root = new_repo(tmp_path, entry("told", "Told", "api.py", changes_with="[NEWS]"))
    commit(root, "Both", {"api.py": "a\n", "NEWS": "a\n"})
    kontext.open(root).unwrap().hooks_install().unwrap()
    save(root, {"api.py": "b\n"})

    def commits(*options):
        return subprocess.run(["git", "commit", "-a", *options], cwd=root).returncode == 0

    assert not commits("-m", "--amend") and commits("--amend", "--no-edit")


def test_pre_commit_run_reviews_commits_only_when_it_is_asked_about_them(app):
    harm = commit(app, "Harm", {"src/a.py": BAD})
    save(app, {"src/b.py": ""})
    git(app, "add", "--all")

    def fails(*files, **names):
        environment = os.environ | {"PRE_COMMIT": "1"} | names
        return run(app, "hook", "pre-commit", *files, env=environment).returncode

    assert (fails("src/b.py"), fails("src/a.py", "src/b.py")) == (0, 1)
    git(app, "checkout", "-q", "main")
    assert fails(PRE_COMMIT_FROM_REF="main", PRE_COMMIT_TO_REF=harm) == 1
