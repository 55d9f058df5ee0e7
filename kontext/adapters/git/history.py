"""Reading commits and blame with the git program.

It walks history many times faster than libgit2, whose blame is also wrong in a partial clone.
"""

import json
import os
import re
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from kontext.adapters import clock
from kontext.adapters.cache.file import detect_damage, transaction
from kontext.adapters.errors import MachineError
from kontext.adapters.git import directories
from kontext.adapters.git.program import Git, parse_name_status
from kontext.adapters.git.repository import Repository
from kontext.domain import limits
from kontext.domain.history.commit import Commit
from kontext.domain.history.edited_lines import UnchangedRun
from kontext.domain.routing.path_arguments import Lines

Progress = Callable[[str, int, int], None]
"""Called with what is being done, the amount that is done, and the amount in all."""

BATCH = 2500

_TABLE = "CREATE TABLE IF NOT EXISTS changes (id TEXT PRIMARY KEY, change TEXT)"
_FORMAT = "--format=%x00%H %at %ct %as %P%n%an%n%B"
_PLAIN = ("-z", "--no-notes", "--no-decorate", "--no-ext-diff", "--no-textconv", _FORMAT)
_WITH_FILES = ("--name-only", "--no-renames", "--ignore-submodules=none")
# A shallow clone's oldest commit looks like a first commit, and seems to add every file.
_ONE_PARENT = ("--min-parents=1", "--max-parents=1")
_NO_DATE = "1970-01-01"  # git accepts any number as a commit's time
_MOST_ADDING_COMMITS = 200
_HUNK = re.compile(rb"^([0-9a-f]{40,64}) (\d+) (\d+) (\d+)$", re.MULTILINE)


def read_commits(
    git: Git, ids: Sequence[str], *, with_files: bool = False, skip_missing: bool = False
) -> list[Commit]:
    """These commits, in this order."""
    missing = ["--ignore-missing"] if skip_missing else []
    return _log_each(git, ids, *missing, *(_WITH_FILES if with_files else ()))


def read_with_renames(git: Git, ids: Sequence[str]) -> list[Commit]:
    """These commits with their files and renames, as far as a partial clone can tell them."""
    for similarity in ("-M", "-M100%"):  # only exact renames can be found without contents
        try:
            return _log_each(git, ids, "--ignore-submodules=all", similarity, "--name-status")
        except MachineError as error:
            if error.refusal.code != "git_failed":
                raise
    return _log_each(git, ids)


def read_range(git: Git, span: str, most: int, *, with_files: bool = True) -> list[Commit]:
    """The newest commits of `A..B`, `A...B` or all before `B`, without merges."""
    files = _WITH_FILES if with_files else ()
    return _log(git, "--no-merges", f"--max-count={most}", *files, span, "--")


def read_changes_to(git: Git, span: str, places: Sequence[str]) -> list[Commit]:
    """The commits of a range that changed some paths, each with its files among those."""
    return _log(git, *_WITH_FILES, span, "--", *places)


def list_ordinary_ids(git: Git, head: str, most: int) -> list[str]:
    """The newest commits that are neither merges nor first commits."""
    asked = ("--topo-order", *_ONE_PARENT, f"--max-count={most}")
    return git.run("rev-list", *asked, head, "--").decode().split()


def read_ordinary_commits(git: Git, head: str) -> list[Commit]:
    """Every commit that is neither a merge nor a first commit, newest first, with its files."""
    files = ("--name-only", "--no-renames", "--ignore-submodules=all")
    return _log(git, *files, *_ONE_PARENT, f"--max-count={limits.HISTORY_COMMITS}", head, "--")


def list_added_files(git: Git, folders: Sequence[str]) -> list[Sequence[str]]:
    """For each recent commit that added files to some folders, those files. Newest first."""
    asked = (f"--max-count={_MOST_ADDING_COMMITS}", *_WITH_FILES, "--diff-filter=A")
    return [commit.files for commit in _log(git, *asked, "--", *folders)]


def read_appended_lines(repository: Repository, head: str, file: str) -> Mapping[str, str]:
    """The text that each commit added to an append-only file, oldest commit first."""

    def ask() -> dict[str, str]:
        from kontext.adapters.git import diffs

        git = repository.git
        found = _log(git, "--no-merges", "--full-history", "--reverse", head, "--", file)
        patches = diffs.diff_each_commit(git, [commit.id for commit in found], [file])
        return {id: "".join(each.added_text for each in files) for id, files in patches.items()}

    key = [head, file, directories.stamp_depth(repository.dirs)]
    return repository.cache.remember("log-lines", key, ask)


def read_path_history(git: Git, head: str, path: str, most: int, follow: bool) -> list[Commit]:
    """The newest commits that changed a path."""
    asked = (f"--max-count={most}", "--no-patch", head, "--", path)
    if follow:
        # Finding a rename needs contents, which a partial clone may lack.
        with suppress(MachineError):
            return _log(git, "--follow", *asked)
    return _log(git, *asked)


def find_adding_commit(git: Git, revision: str, path: str) -> str:
    """The last commit up to a revision that put a file at this path. It is empty if none did."""
    asked = ("--max-count=1", "--diff-filter=A", "--no-renames", "--no-patch", revision, "--", path)
    return "".join(commit.id for commit in _log(git, *asked))


def list_first_parents(git: Git, head: str, most: int) -> list[tuple[str, int]]:
    """The commits at which a branch has stood, and since when, newest first."""
    asked = ("--first-parent", "--timestamp", f"--max-count={most}", head, "--")
    rows = map(str.split, git.run("rev-list", *asked).decode().splitlines())
    return [(id, int(landed)) for landed, id in rows]


def read_line_history(git: Git, head: str, path: str, lines: Lines, most: int) -> list[Commit]:
    """The newest commits that changed some lines, which are numbered as in `head`."""
    span = f"-L{lines[0]},{lines[1]}:{path}"
    return _log(git, f"--max-count={most}", "--no-patch", "--no-merges", span, head)


def read_glob_history(git: Git, head: str, patterns: Sequence[str], most: int) -> list[Commit]:
    """The newest commits that changed what a pattern matches, or anything beneath that."""
    usable = [each for each in patterns if each and ".." not in each.split("/")]  # or git fails
    if not (pathspecs := [f":(glob){each}{inside}" for each in usable for inside in ("", "/**")]):
        return []
    asked = (f"--max-count={most}", "--no-patch", head, "--", *pathspecs)
    return _log(git, *asked, extra={"GIT_LITERAL_PATHSPECS": "0"})


def read_ancestry(git: Git, head: str, *stop_at: str) -> dict[str, list[str]]:
    """The parents of each commit, with every commit before its parents."""
    asked = ("--topo-order", "--parents", f"--max-count={limits.HISTORY_COMMITS}")
    listed = git.run("rev-list", *asked, head, *(f"^{commit}" for commit in stop_at), "--")
    return {row[0]: row[1:] for row in map(str.split, listed.decode().splitlines())}


def read_cached_commits(
    repository: Repository, parents: dict[str, list[str]], progress: Progress
) -> list[Commit]:
    """These commits with their parents, times and files. Git is asked only for those not cached."""

    def recall(db: sqlite3.Connection) -> dict[str, Commit]:
        db.execute(_TABLE)
        rows = (text for commit, text in db.execute("SELECT * FROM changes") if commit in parents)
        with detect_damage():
            # When a shallow clone is deepened, its oldest commit gains parents and loses files.
            return {
                id: Commit(id, parents=then, time=time, files=files)
                for id, then, time, files in json.loads(f"[{','.join(rows)}]")
                if then == parents.get(id)
            }

    known = repository.cache.use(recall)
    new = [commit for commit in parents if commit not in known]
    for done in range(0, len(new), BATCH):
        progress("Reading history", done, len(new))
        batch = read_commits(repository.git, new[done : done + BATCH], with_files=True)
        repository.cache.use(partial(_store, batch))
        known |= {commit.id: commit for commit in batch}
    return [known[commit] for commit in parents if commit in known]


def _store(batch: Sequence[Commit], db: sqlite3.Connection) -> None:
    with transaction(db):
        db.execute(_TABLE)
        rows = [(c.id, json.dumps([c.id, c.parents, c.time, c.files])) for c in batch]
        db.executemany("REPLACE INTO changes VALUES (?, ?)", rows)


def _log_each(git: Git, ids: Sequence[str], *options: str) -> list[Commit]:
    asked = "".join(f"{commit}\n" for commit in ids).encode()
    options += ("--no-walk=unsorted", "--stdin", "--")
    return _log(git, *options, stdin=asked) if ids else []


def _log(
    git: Git, *arguments: str, stdin: bytes = b"", extra: Mapping[str, str] | None = None
) -> list[Commit]:
    buffered = {"GIT_FLUSH": "0", **(extra or {})}  # or each commit crosses the pipe by itself
    output = git.run("log", *_PLAIN, *arguments, stdin=stdin, extra=buffered)
    # Each record begins and ends with a NUL, and no item within it is empty.
    records = output[1:-1].split(b"\0\0") if output else ()
    has_statuses = "--name-status" in arguments
    return [_parse_commit(record, has_statuses) for record in records]


def _parse_commit(record: bytes, has_statuses: bool) -> Commit:
    text, _, names = record.partition(b"\0\n")
    heading, author, message = text.decode(errors="replace").split("\n", 2)
    id, written_at, landed_at, date, parents = heading.split(" ", 4)
    written = int(written_at) if written_at.isdecimal() else 0
    landed = int(landed_at) if landed_at.isdecimal() else 0
    files = os.fsdecode(names).split("\0") if names else []
    renames: Sequence[tuple[str, str]] = ()
    deleted: Sequence[str] = ()
    if has_statuses:
        pairs = list(parse_name_status(files))
        deleted = [name for status, name in pairwise(files) if status == "D"]
        files, renames = [new for _, new in pairs], [pair for pair in pairs if pair[0]]
    time, date = clock.format_utc(written), date if len(date) == len(_NO_DATE) else _NO_DATE
    return Commit(
        id, message, author, landed, parents.split(), time, written, date, files, renames, deleted
    )


def blame_lines(
    git: Git,
    path: str,
    lines: Lines | None,
    commit: str | None,
    ignored: Sequence[str],
    *,
    obey_settings: bool,
) -> dict[str | None, list[Lines]]:
    """The line ranges that each commit last changed. Uncommitted lines are under the key None."""
    options = ["--incremental", "--no-textconv"]
    options += [] if obey_settings else ["--no-ignore-revs-file"]
    # They are passed as a file, since `--ignore-rev` fails on a commit that the clone lacks.
    options += ["--ignore-revs-file=/dev/stdin"] if ignored else []
    options += ["-L", f"{lines[0]},{lines[1]}"] if lines else []
    options += [*([commit] if commit else []), "--", path]
    try:
        output = git.run_on_files("blame", *options, stdin="\n".join(ignored).encode())
    except MachineError as error:
        if obey_settings and "object name" in str(error):  # `blame.ignoreRevsFile` is unreadable
            return blame_lines(git, path, lines, commit, ignored, obey_settings=False)
        raise
    hunks = sorted(
        (int(first), int(n), found.decode()) for found, _, first, n in _HUNK.findall(output)
    )
    ranges: dict[str | None, list[Lines]] = {}
    for first, count, found in hunks:
        held = ranges.setdefault(found if found.strip("0") else None, [])
        start = held.pop()[0] if held and held[-1][1] == first - 1 else first
        held.append((start, first + count - 1))
    return ranges


class LineOrigin(NamedTuple):
    """Where a line was last changed. The parent is empty if that commit added the file."""

    commit: str
    file: str
    line: int
    parent: str
    parents_file: str


def find_line_origins(
    git: Git, commit: str, path: str, lines: Collection[int]
) -> Iterator[tuple[int, LineOrigin]]:
    """Blame some lines, counted from 0, past changes of spacing and moves between files."""
    if not lines:
        return
    options = ["--line-porcelain", "--no-textconv", "--no-ignore-revs-file", "-w", "-M10", "-C10"]
    options += [f"-L{line + 1},+1" for line in lines]
    output = git.run("blame", *options, commit, "--", path, settings=["core.quotePath=false"])
    for record in re.split(r"(?m)^\t[^\n]*\n", os.fsdecode(output))[:-1]:
        first, *rest = record.split("\n")
        id, then, now, *_ = first.split(" ")
        fields = dict(each.partition(" ")[::2] for each in rest)
        parent, _, old = fields.get("previous", "").partition(" ")
        yield int(now) - 1, LineOrigin(id, fields["filename"], int(then) - 1, parent, old)


def find_unchanged_runs(git: Git, head: str, path: str) -> list[UnchangedRun]:
    """The lines of a working file that `head` has too, under that name or before a rename."""
    options = ("--incremental", "--no-textconv", "--no-ignore-revs-file", f"^{head}")
    hunks = _HUNK.findall(git.run_on_files("blame", *options, "--", path))
    return [UnchangedRun(*map(int, numbers)) for found, *numbers in hunks if found.strip(b"0")]
