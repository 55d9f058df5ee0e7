"""The lines that a change adds, against `git diff`; forbidden lines, against a naive search."""

import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from kontext.adapters.git import diffs
from kontext.adapters.git.directories import find_checkout_at
from kontext.adapters.git.program import Git
from kontext.domain.records.patterns import compile_pattern, compile_prefilter
from tests.repos import isolated_environment

NAMES = ["a", "b c", 'é"\t\\', "d/e"]
LINES = [
    b"x",
    b"",
    b"++ y",
    b"-- z",
    b"@@ -1 +1 @@",
    b"diff --git a a",
    b"\\ No",
    b"a\rb\f",
    b"\xc3\xa9",
]
texts = st.builds(
    lambda lines, end, is_open: end.join([*lines, b"last" if is_open else b""]),
    st.lists(st.sampled_from(LINES), max_size=8),
    st.sampled_from([b"\n", b"\r\n"]),
    st.booleans(),
)
names = st.sampled_from(NAMES)
steps = st.lists(
    st.tuples(st.sampled_from(["write", "append"]), names, texts | st.just(b"\0x\n"))
    | st.tuples(st.just("rename"), names, names)
    | st.tuples(st.just("delete"), names, st.none()),
    min_size=1,
    max_size=4,
)


def apply(root, some):
    for action, name, other in some:
        file = root / name
        if action in ("write", "append"):
            kept = file.read_bytes() if action == "append" and file.exists() else b""
            file.write_bytes(kept + other)
        elif file.exists():
            file.rename(root / other) if action == "rename" else file.unlink()


def as_git_shows(git, base):
    """Read from a diff with context, by counting lines, and with the names from `-z` output."""
    asked = ("diff", "--cached", "--find-renames", "--ignore-cr-at-eol", base)
    rows, found = git(*asked, "--name-status", "-z").split(b"\0")[:-1], {}
    while rows:
        paths = [rows.pop(0) for _ in range(1 + rows.pop(0).startswith(b"R"))]
        number, path = None, os.fsdecode(paths[-1])
        for line in git(*asked, "--unified=0", "--", *paths).split(b"\n"):
            if hunk := re.match(rb"@@ -\S+ \+(\d+)", line):
                number = int(hunk[1])
            elif number is not None and line[:1] in (b"+", b" "):
                if line[:1] == b"+":
                    found[path, number] = line[1:].removesuffix(b"\r").decode()
                number += 1
    return found


def added(files):
    return {(file.path, number): line for file in files for number, line in file.added_lines()}


@settings(max_examples=15, deadline=None)
@given(steps, steps, steps, steps)
def test_added_lines_are_those_of_git_diff(first, ours, theirs, uncommitted):
    with TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        environment = isolated_environment(root) | {"GIT_LITERAL_PATHSPECS": "1"}

        def git(*arguments):
            options = {"cwd": root, "env": environment, "capture_output": True}
            return subprocess.run(["git", *arguments], **options).stdout

        def commit(some):
            (root / "d").mkdir(exist_ok=True)
            apply(root, some)
            git("add", "--all")
            git("commit", "--allow-empty", "--message", "Next")
            return git("rev-parse", "HEAD").decode().strip()

        git("init", "--template=")
        base = commit(first)
        other = commit(theirs)
        git("reset", "--hard", base)
        commit(ours)
        git("merge", "--no-commit", "--no-ff", other)
        merged, adapter = commit([]), Git(find_checkout_at(str(root)), environment)
        assert added(diffs.diff_commits(adapter, base, merged)) == as_git_shows(git, base)
        apply(root, uncommitted)
        unstaged = added(diffs.diff_working_tree(adapter, base))
        git("add", "--all")
        assert unstaged == added(diffs.diff_index(adapter, base)) == as_git_shows(git, base)


PIECES = ["a", "b", "^", "$", r"\A", r"\z", r"\b", r"\s", ".*", "[^a]", "|", "(", "(?i)A", " "]


@given(
    st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join), max_size=4),
    st.lists(st.text("ab é", max_size=4), max_size=4),
)
def test_the_shortlist_has_every_pattern_that_matches_a_line(patterns, lines):
    matching = {p for p in patterns if compile_pattern(p) and any(map(compile_pattern(p), lines))}
    assert matching <= set(compile_prefilter(patterns)("".join(f"{line}\n" for line in lines)))
