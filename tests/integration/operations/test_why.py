import random
import re

import pytest

import kontext
from tests.integration.program import answer, error
from tests.repos import commit, entry, git, new_repo, save


def why(root, target):
    return kontext.open(root).unwrap().why(target).unwrap()


def grow_history(root, dice):
    """Edits, renames and merges; the file's last name."""
    name, lines = "f0.txt", [f"first {n}\n" for n in range(30)]
    new_repo(root, {name: "".join(lines)})

    def edit(step, span):
        current = (root / name).read_text().splitlines(keepends=True)
        at = dice.choice(span)
        current[at : at + dice.randint(0, 2)] = [f"edit {step} {n}\n" for n in range(2)]
        commit(root, f"Edit {step}", {name: "".join(current)})

    for step in range(8):
        action = dice.choice(["edit", "rename", "merge"])
        if action == "rename":
            git(root, "mv", name, name := f"f{step + 1}.txt")
            commit(root, f"Rename {step}")
        elif action == "merge":
            git(root, "switch", "-c", f"side{step}")
            edit(step, range(5))
            git(root, "switch", "main")
            edit(-step, range(20, 25))
            git(root, "merge", "--no-edit", f"side{step}")
        else:
            edit(step, range(25))
    return name


@pytest.mark.parametrize("seed", range(4))
def test_blame_agrees_with_git_across_renames_and_merges(tmp_path, seed):
    name = grow_history(tmp_path, random.Random(seed))
    expected = re.findall(
        r"^([0-9a-f]{40}) \d+ (\d+)", git(tmp_path, "blame", "--porcelain", "-L3,27", name), re.M
    )
    found = why(tmp_path, f"{name}:3-27")
    by_line = {
        n: each.commit
        for each in found.blame
        for first, last in each.lines
        for n in range(first, last + 1)
    }
    assert by_line == {int(line): sha for sha, line in expected}


def test_entries_come_from_paths_and_from_trailers(tmp_path):
    root = new_repo(
        tmp_path,
        entry("scoped", "Scoped", "*.py") | entry("cited", "Cited") | entry("idle", "Idle"),
    )
    sha = commit(root, "Cache it\n\nThe lookup was slow.\n\nDecision: cited", {"a.py": "x\n"})
    for target in ("a.py:1", "a.py", sha[:8], f"git:{sha}", "HEAD"):
        found = why(root, target)
        assert ({e.id for e in found.entries}, found.commits[0].commit) == (
            {"scoped", "cited"},
            sha,
        )
    for topic in (why(root, "slow lookups"), why(root, "were lookups slow?")):
        assert ([e.id for e in topic.entries], subjects(topic.commits)) == (["cited"], ["Cache it"])


def test_an_entry_that_mentions_a_topic_in_passing_does_not_explain_it(tmp_path):
    passing = "Free each handle. " * 80 + "A library may not mismatch them."
    files = entry("passing", "Freeing objects", body=passing)
    files |= entry("old", "Stop at a library checksum mismatch", status="superseded")
    root = new_repo(tmp_path, files | entry("new", "Only warn", supersedes="old"))
    commit(root, "Fix a checksum mismatch of the library")
    assert [each.id for each in why(root, "library checksum mismatch").entries] == ["new", "old"]
    assert "passing" in [each.id for each in why(root, "mismatch").entries]


def test_a_submodules_commit_is_found_by_its_id_alone(shared_estate):
    sha = git(shared_estate.ledger, "rev-parse", "HEAD")
    assert why(shared_estate.app, sha[:12]).repo.root == str(shared_estate.ledger)


def test_what_is_not_committed_is_said_to_be_so(tmp_path):
    root = new_repo(tmp_path, {"a.py": "one\ntwo\n", "moved.py": "kept\n" * 5})
    save(root, {"a.py": "one\nnew\ntwo\n", "b.py": "fresh\n"})
    git(root, "mv", "moved.py", "here.py")
    edited = why(root, "a.py:1-3")
    assert (
        edited.blame[0].lines == [(1, 1), (3, 3)] and "line 2 of `a.py`" in edited.notes[0].message
    )
    assert (why(root, "b.py:1").blame, why(root, "b.py:1").notes[0].code) == ([], "uncommitted")
    assert [each.subject for each in why(root, "here.py:2").blame] == ["Begin"]
    assert [each.subject for each in why(root, "./moved.py").commits] == ["Begin"]


@pytest.mark.parametrize(
    ("option", "code"), [("--depth=1", "shallow"), ("--filter=blob:none", "partial_clone")]
)
def test_a_clone_that_lacks_history_says_what_cannot_be_known(tmp_path, option, code):
    origin = new_repo(tmp_path / "origin", {"a.py": "one\n"})
    commit(origin, "Second", {"a.py": "one\ntwo\n"})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", option, origin.as_uri(), "clone")
    assert [note.code for note in why(tmp_path / "clone", "a.py:1").notes] == [code]
    assert "Elsewhere" not in str(why(tmp_path / "clone", "a.py:1"))


def test_bad_targets_are_refused_by_name(shared_estate):
    app = shared_estate.app
    assert "has 3 lines, so there is no line 9" in error(app, "why", "lib/invoice.py:9")["message"]
    assert "billing/NOTES.md, theme/NOTES.md" in error(app, "why", "NOTES.md")["hint"]
    assert "0123456789" in error(app, "why", "0123456789")["message"]
    assert error(app, "why", ".env:1")["code"] == "file_refused"
    assert answer(app, "why", "cafe")["entries"] == []


def test_an_ambiguous_commit_id_lists_its_candidates(tmp_path):
    root = new_repo(tmp_path)
    stream = "".join(
        f"commit refs/heads/many\ncommitter T <t@example.invalid> {n} +0000\ndata 0\n"
        for n in range(1200)
    )
    git(root, "fast-import", "--quiet", stdin=stream)
    ids = sorted(git(root, "rev-list", "many").split())
    first, second = next(pair for pair in zip(ids, ids[1:]) if pair[0][:4] == pair[1][:4])  # noqa: B905, RUF007
    refused = error(root, "read", f"git:{first[:4]}")
    assert (
        refused["code"] == "ambiguous_id" and first in refused["hint"] and second in refused["hint"]
    )


def test_a_branch_or_tag_is_a_commit_and_a_word_that_looks_like_an_id_is_a_topic(tmp_path):
    root = new_repo(tmp_path, entry("keys", "Keys are ed25519") | {"guide.md": "# Guide\n"})
    git(root, "tag", "v1.0")
    git(root, "branch", "feature/x")
    for target in ("v1.0", "feature/x", "git:feature/x", "file:guide.md#guide"):
        assert [each.subject for each in why(root, target).commits] == ["Begin"]
    assert [each.id for each in why(root, "ed25519").entries] == ["keys"]


def subjects(commits):
    return [each.subject for each in commits]


def test_history_has_each_change_once_the_telling_first_and_no_routine(tmp_path):
    root = new_repo(tmp_path, {"a.py": "0\n"})
    git(root, "switch", "-c", "next")
    original = commit(root, "Stop at NUL (#7)", {"a.py": "next\n"})
    git(root, "switch", "main")
    messages = [
        "Fix the hang\n\nThe reader waited for a body that never came.",
        'Revert "Cache it"',
        f"[PR #7/{original[:8]} backport][1.x] Stop at NUL (#8)",
        "[1.x] Stop at NUL (#7) (#9)",
        f"Allow tabs\n\n(cherry picked from commit {'f' * 40})",
        "Apply black",
        "Tweak\n\n## What does this do?\n<!-- Please give a short brief. -->\n- [x] Tests pass",
    ]
    for n, message in enumerate(messages, 1):
        commit(root, message, {"a.py": f"{n}\n"})
    commit(root, "Adopt the new code style", {f"{name}.py": "x\n" for name in "abcdefghij"})
    bump = "commit refs/heads/main\ncommitter renovate[bot] <b@b> 1 +0000\ndata 4\nBump\n{}"
    bump += "M 644 inline a.py\ndata 3\n{:03}\n"
    bumps = (bump.format("" if n else "from main^0\n", n) for n in range(110))
    git(root, "fast-import", "--quiet", stdin="".join(bumps))
    git(root, "reset", "--hard")
    found = why(root, "a.py")
    expected = ['Revert "Cache it"', "Fix the hang", "Allow tabs", "Stop at NUL (#7)", "Begin"]
    assert subjects(found.commits) == expected and found.commits[3].commit == original
    assert "line" not in str(found) and "line 1" in str(why(root, "a.py:1"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_blame_passes_over_ignored_revisions_however_the_list_is_saved(tmp_path, encoding):
    root = new_repo(tmp_path, {"a.py": "wait = 'long'\n"})
    sweep = commit(root, "Quote", {"a.py": 'wait = "long"\n'})
    listed = f"{sweep} # quotes\r\nnonsense\r\n{'1' * 40}\r\n"
    save(root, {".git-blame-ignore-revs": listed.encode(encoding)})
    git(root, "config", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
    found = why(root, "a.py:1")
    assert subjects(found.blame) == subjects(found.commits) == ["Begin"]


def sections(answer):
    parts = (part.splitlines() for part in str(answer).split("## ")[1:])
    return {title: re.findall(r"git:\w+ (.*) \(Tester", "\n".join(rows)) for title, *rows in parts}


@pytest.mark.parametrize("unsaved", [0, 15])
def test_the_history_of_lines_is_told_from_that_of_their_file(tmp_path, unsaved):
    lines = [f"line {n}\n" for n in range(1, 31)]
    root = new_repo(tmp_path, {"old.py": "".join(lines)})
    for number, message in [(5, "Wait longer"), (20, "Fix the cache"), (5, "Wait less")]:
        lines[number - 1] = f"{message}\n"
        commit(root, message, {"old.py": "".join(lines)})
    git(root, "mv", "old.py", "a:b.py")
    commit(root, "Apply black")
    save(root, {"a:b.py": "new\n" * unsaved + "".join(lines)})
    found = why(root, f"./a:b.py:{5 + unsaved}")
    assert sections(found) == {
        "Last changed by": ["Wait less"],
        "History": ["Wait longer", "Begin"],
    }
    assert subjects(found.commits) == ["Wait less", "Wait longer", "Begin", "Fix the cache"]
    assert (list(sections(why(root, "./a:b.py:1"))) == ["Elsewhere in the file"]) == bool(unsaved)


def test_lines_keep_their_history_while_they_are_edited_and_their_file_is_moved(tmp_path):
    text = "".join(f"line {n}\n" for n in range(1, 31))
    root = new_repo(tmp_path, {"a.py": text})
    commit(root, "Wait longer", {"a.py": text.replace("line 30", "wait")})
    commit(root, "Fix the top", {"a.py": (text := text.replace("line 30", "wait")[1:])})
    git(root, "mv", "a.py", "b.py")
    save(root, {"b.py": text.replace("wait", "wait\tless")})
    assert sections(why(root, "b.py:30")) == {"History": ["Wait longer", "Begin"]}
    assert subjects(why(root, "b.py").commits) == ["Fix the top", "Wait longer", "Begin"]


def test_blame_leaves_room_for_a_revert_of_the_lines(tmp_path):
    lines = ["first\n"] * 12
    root = new_repo(tmp_path, {"a.py": "".join(lines)})
    commit(root, "Revert the cache", {"a.py": "plain\n" + "".join(lines[1:])})
    for n in range(12):
        lines[n] = f"typed {n}\n"
        commit(root, f"Annotate {n}", {"a.py": "".join(lines)})
    assert sections(why(root, "a.py:1-10"))["History"][0] == "Revert the cache"


def test_a_second_attempt_comes_before_the_revert_of_the_first(tmp_path):
    root = new_repo(tmp_path, {"a.py": "0\n"})
    messages = ["Cache it (#1)", 'Revert "Cache it [SHOP-7]"', "Cache it (#3)", "Tweak"]
    for n, message in enumerate(messages, 1):
        commit(root, message, {"a.py": f"{n}\n"})
    assert subjects(why(root, "a.py").commits)[:3] == [messages[2], messages[1], "Tweak"]


@pytest.mark.parametrize("subject", ["Fix clippy lints", "Fix flake8-bugbear warnings"])
def test_pleasing_a_linter_does_not_rank_as_a_fix(tmp_path, subject):
    root = new_repo(tmp_path, {"a.py": "0\n"})
    commit(root, "Fix the hang", {"a.py": "1\n"})
    commit(root, f"{subject}\n\nThe new release finds more of them.", {"a.py": "2\n"})
    assert subjects(why(root, "a.py").commits) == ["Fix the hang", subject, "Begin"]


def test_a_blamed_backport_is_not_followed_by_its_original(tmp_path):
    root = new_repo(tmp_path, {"a.py": "0\n"})
    git(root, "switch", "-c", "next")
    original = commit(root, "Stop at NUL", {"a.py": "1\n"})
    git(root, "switch", "main")
    commit(root, f"[1.x] Stop at NUL\n\n(cherry picked from commit {original})", {"a.py": "1\n"})
    expected = {"Last changed by": ["[1.x] Stop at NUL"], "History": ["Begin"]}
    assert sections(why(root, "a.py:1")) == expected


def test_a_range_is_explained_and_a_path_with_dots_is_none(tmp_path):
    root = new_repo(tmp_path, entry("rule", "Rule", "b.py") | {"x..y": "", "src/c.py": ""})
    git(root, "switch", "-c", "feature/x")
    commit(root, "Add b", {"b.py": "b\n"})
    for target in ("main..feature/x", "main..", "git:HEAD~1..HEAD", "feature/x...main"):
        found = why(root, target)
        assert (subjects(found.commits), [e.id for e in found.entries]) == (["Add b"], ["rule"])
    assert why(root, "..main").commits == [] == why(root, "wait...").commits
    assert subjects(why(root, "x..y").commits) == ["Begin"]
    assert subjects(why(root / "src", "../b.py").commits) == ["Add b"]
    assert kontext.open(root).unwrap().why("main..nowhere").failure().code == "unknown_revision"


def test_a_range_with_no_commits_says_so(tmp_path):
    root = new_repo(tmp_path)
    commit(root, "Add b", {"b.py": "b\n"})
    assert [note.code for note in why(root, "HEAD..HEAD~1").notes] == ["empty_range"]
    assert why(root, "HEAD~1..HEAD").notes == []


@pytest.mark.parametrize(
    ("pattern", "changed"),
    [
        ("src/*.swift", ["src/a.swift"]),
        ("**/*.swift", ["src/a.swift", "src/deep/c.swift"]),
        ("src/*.{kt,swift}", ["src/a.swift", "src/b.kt"]),
        ("src/d*", ["src/deep/c.swift"]),
        ("src/*", ["src/a.swift", "src/b.kt", "src/deep/c.swift"]),
        ("src/*.rs", []),
        ("{..,src}/*.kt", ["src/b.kt"]),
        ("{..,../..}/*", []),
        ("app/[id]/*.tsx", ["app/[id]/page.tsx"]),
    ],
)
def test_a_glob_has_the_history_of_the_files_that_it_matches(tmp_path, pattern, changed):
    root = new_repo(tmp_path)
    for file in ("app/[id]/page.tsx", "src/a.swift", "src/b.kt", "src/deep/c.swift"):
        commit(root, file, {file: "x\n"})
    found = why(root, pattern)
    assert (sorted(subjects(found.commits)), found.notes) == (changed, [])


def test_words_with_code_in_them_are_no_glob(tmp_path):
    root = new_repo(tmp_path)
    commit(root, "Stop copying items[0] and *args")
    commit(root, "Add a", {"a.py": "a\n"})
    assert (
        subjects(why(root, "[ab].py").commits) == subjects(why(root, "?.py").commits) == ["Add a"]
    )
    for words in (
        "copying items[0]",
        "copying *args",
        "#[copying]",
        "*args",
        "items?",
        "[items] in/out x",
    ):
        assert subjects(why(root, words).commits) == ["Stop copying items[0] and *args"]


def test_braces_in_a_revision_are_no_glob(tmp_path):
    root = new_repo(tmp_path)
    commit(root, "Add b", {"b.py": "b\n"})
    for target in ("HEAD@{1}", "main@{0}~1", "HEAD~1^{commit}"):
        assert subjects(why(root, target).commits) == ["Begin"]
    assert error(root, "why", "HEAD@{99}")["code"] == "unknown_revision"


def test_a_merge_is_explained_by_what_it_brought_in(tmp_path):
    root = new_repo(tmp_path, entry("rule", "Rule", "b.py") | entry("other", "Other", "c.py"))
    git(root, "switch", "-c", "feature")
    commit(root, "Add b", {"b.py": "b\n"})
    git(root, "switch", "main")
    commit(root, "Add c", {"c.py": "c\n"})
    git(root, "merge", "feature", "-mMerge the feature")
    found = why(root, "HEAD")
    assert subjects(found.commits) == ["Merge the feature", "Add b"]
    assert [each.id for each in found.entries] == ["rule"]


def test_a_name_that_ends_like_a_commit_id_is_still_a_name(tmp_path):
    files = {"log": "Plain.", "log@20240101": "Dated."} | entry("a@deadbeef", "Odd")
    workspace = kontext.open(new_repo(tmp_path, files)).unwrap()
    assert workspace.read("file:log@20240101").unwrap().text.endswith("Dated.")
    assert workspace.read("kx:a@deadbeef").unwrap().ref == "kx:a@deadbeef"
    assert workspace.read("file:log@20240102").failure().code == "unknown_revision"


def test_a_file_that_is_there_takes_any_revision(tmp_path):
    files = {"@ui/a.md": "# One\n\nOld.\n", "logo/x": "", "logo@2x.png": ""}
    root = new_repo(tmp_path, files)
    git(root, "branch", "release/1")
    git(root, "rm", "logo@2x.png")
    commit(root, "Reword", {"@ui/a.md": "# One\n\nNew.\n"})
    workspace = kontext.open(root).unwrap()
    for ending in ("@HEAD~1", "@release/1", "#one@HEAD^", "@main@{1}", "@HEAD~1^{}"):
        assert workspace.read(f"file:@ui/a.md{ending}").unwrap().text.strip().endswith("Old.")
        assert subjects(why(root, f"file:@ui/a.md{ending}").commits) == ["Begin"]
    assert workspace.why("file:@ui/a.md@nowhere").failure().code == "unknown_revision"
    assert subjects(why(root, "file:logo@2x.png").commits) == ["Reword", "Begin"]


@pytest.mark.parametrize("digits", [7, 12, 40])
def test_a_file_reference_means_what_read_opens(tmp_path, digits):
    text = "---\na: b\n---\n# One\n\nFirst.\n\n# Two\n\n{}\n"
    root = new_repo(tmp_path, entry("old", "Old", "a.md") | {"a.md": text.format("Second.")})
    then = commit(root, "Reword", {"a.md": text.format("Other.")})[:digits]
    git(root, "rm", "-r", "a.md", ".ai")
    commit(root, "Remove")
    found = why(root, f"file:a.md#two@{then}")
    assert [(c.subject, c.lines) for c in found.blame] == [
        ("Begin", [(8, 9)]),
        ("Reword", [(10, 10)]),
    ]
    assert [e.id for e in found.entries] == ["old"]
    assert subjects(why(root, f"file:a.md@{then}").commits) == ["Reword", "Begin"]
    assert subjects(why(root, f"kx:old@{then}").commits) == ["Begin"]
    workspace = kontext.open(root).unwrap()
    for ref in (
        "file:never.md",
        f"file:never.md@{then}",
        f"file:a.md#three@{then}",
        f"file:a.md@{'0' * 12}",
    ):
        assert workspace.why(ref).failure().code == workspace.read(ref).failure().code


def test_an_entry_that_only_a_commit_brings_says_which_commit(tmp_path):
    root = new_repo(tmp_path, entry("cents", "Use cents", "pay/**") | entry("all", "Tidy", "*.py"))
    commit(root, "Sum as kx:cents and kx:all say", {"sum.py": "size = 1\n"})
    id = git(root, "rev-parse", "HEAD").strip()
    for target in ("sum.py", "sum.py:1", id):
        found = why(root, target)
        entries, _, related = str(found).partition("## Related")
        assert "kx:all" in entries and "kx:cents" not in entries and "kx:cents" in related
        [reason] = found.related[0].because
        assert reason.detail in related and len(found.entries) == 2
    assert reason.detail == f"cited by commit {id[:12]}"
