"""Commits, from the git program: it walks history many times faster than libgit2."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from kontext.adapters import clock
from kontext.adapters.errors import MachineError
from kontext.adapters.git.program import Git
from kontext.adapters.git.repository import Repository
from kontext.adapters.sqlite.cache import decoding, transaction
from kontext.domain import limits
from kontext.domain.knowledge.freshness import CommitChange
from kontext.domain.routing.path_arguments import Lines

Progress = Callable[[str, int, int], None]
"""What is being done, how much of it is, and how much there is."""

BATCH = 2500

_TABLE = "CREATE TABLE IF NOT EXISTS changes (id TEXT PRIMARY KEY, change TEXT)"
_FIELDS = ("%H", "%P", "%at", "%ct", "%an", "%B")
_FORMAT = "--format=" + "".join(f"%x00{field}" for field in _FIELDS)
_PLAIN = ("-z", "--no-notes", "--no-decorate", "--no-ext-diff", "--no-textconv", _FORMAT)
WITH_FILES = ("--name-only", "--no-renames", "--ignore-submodules=none")


class Commit(NamedTuple):
    id: str
    parents: list[str]
    time: str  # when it was written
    landed: int  # when it was committed, in seconds
    author: str
    message: str
    files: list[str]

    @property
    def subject(self) -> str:
        return " ".join(self.message.strip().partition("\n\n")[0].split())


def log(
    git: Git, *arguments: str, stdin: bytes = b"", extra: Mapping[str, str] | None = None
) -> list[Commit]:
    return list(_parse(git.run("log", *_PLAIN, *arguments, stdin=stdin, extra=extra)))


def commits(git: Git, ids: Sequence[str], *options: str) -> list[Commit]:
    """These commits, in this order."""
    asked = "".join(f"{commit}\n" for commit in ids).encode()
    return log(git, *options, "--no-walk=unsorted", "--stdin", stdin=asked) if ids else []


def of_path(git: Git, head: str, path: str, most: int, follow: bool) -> list[Commit]:
    """The newest commits that changed a path."""
    asked = (f"--max-count={most}", "--no-patch", head, "--", path)
    if follow:
        # Finding a rename needs contents, which a partial clone may lack.
        with suppress(MachineError):
            return log(git, "--follow", *asked)
    return log(git, *asked)


def of_lines(git: Git, head: str, path: str, lines: Lines, most: int) -> list[Commit]:
    """The newest commits that changed some lines, which are numbered as in `head`."""
    span = f"-L{lines[0]},{lines[1]}:{path}"
    return log(git, f"--max-count={most}", "--no-patch", "--no-merges", span, head)


def of_patterns(git: Git, head: str, patterns: Sequence[str], most: int) -> list[Commit]:
    """The newest commits that changed what a pattern matches, or anything beneath that."""
    usable = [each for each in patterns if each and ".." not in each.split("/")]  # or git fails
    if not (pathspecs := [f":(glob){each}{inside}" for each in usable for inside in ("", "/**")]):
        return []
    asked = (f"--max-count={most}", "--no-patch", head, "--", *pathspecs)
    return log(git, *asked, extra={"GIT_LITERAL_PATHSPECS": "0"})


def ancestry(git: Git, head: str, *stop_at: str) -> dict[str, list[str]]:
    """The parents of each commit, with every commit before its parents."""
    asked = ("--topo-order", "--parents", f"--max-count={limits.HISTORY_COMMITS}")
    listed = git.run("rev-list", *asked, head, *(f"^{commit}" for commit in stop_at), "--")
    return {row[0]: row[1:] for row in map(str.split, listed.decode().splitlines())}


def changes(
    repository: Repository, parents: dict[str, list[str]], progress: Progress
) -> list[CommitChange]:
    """The files that each commit changed. Only commits new to the cache are asked of git."""

    def recall(db: sqlite3.Connection) -> dict[str, CommitChange]:
        db.execute(_TABLE)
        rows = (text for commit, text in db.execute("SELECT * FROM changes") if commit in parents)
        with decoding():
            found = [CommitChange(*form) for form in json.loads(f"[{','.join(rows)}]")]
        # The oldest commit of a shallow clone gains parents, and loses files, when it is deepened.
        return {c.commit: c for c in found if c.parents == parents.get(c.commit)}

    known = repository.cache.use(recall)
    new = [commit for commit in parents if commit not in known]
    for done in range(0, len(new), BATCH):
        progress("Reading history", done, len(new))
        read = commits(repository.git, new[done : done + BATCH], *WITH_FILES)
        batch = {c.id: CommitChange(c.id, c.parents, c.time, c.files) for c in read}
        repository.cache.use(lambda db: _store(db, batch))  # noqa: B023 (called at once)
        known |= batch
    return [known[commit] for commit in parents if commit in known]


def _store(db: sqlite3.Connection, batch: dict[str, CommitChange]) -> None:
    with transaction(db):
        db.execute(_TABLE)
        rows = [(commit, json.dumps(change)) for commit, change in batch.items()]
        db.executemany("REPLACE INTO changes VALUES (?, ?)", rows)


def _parse(output: bytes) -> Iterator[Commit]:
    """Each record is an empty item, the fields, then file names, which are never empty."""
    items = output.split(b"\0")
    at = 1
    while at + len(_FIELDS) <= len(items):
        fields = items[at : at + len(_FIELDS)]
        commit, parents, *moments, author, message = (f.decode(errors="replace") for f in fields)
        end = items.index(b"", at + len(_FIELDS))
        files = [os.fsdecode(name) for name in items[at + len(_FIELDS) : end]]
        files[:1] = [name.removeprefix("\n") for name in files[:1]]
        written, landed = (int(seconds) if seconds.isdecimal() else 0 for seconds in moments)
        yield Commit(commit, parents.split(), clock.utc(written), landed, author, message, files)
        at = end + 1
