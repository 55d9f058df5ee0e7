"""What leads read from git: every commit with its files, and files as commits had them."""

import os
from collections.abc import Iterable

from kontext.adapters.git.objects import read_objects
from kontext.adapters.git.program import Git
from kontext.domain import limits
from kontext.domain.learning.history import PastCommit
from kontext.domain.text import decode

_NO_DATE = "1970-01-01"  # git accepts any number as a commit's time


def past_commits(git: Git, head: str) -> list[PastCommit]:
    """Newest first. Neither merges nor first commits, as a shallow clone's oldest seems to be."""
    output = git.run(
        *("log", "-z", "--no-notes", "--no-decorate", "--format=%x00%H %as %at %an%n%B"),
        *("--name-only", "--no-renames", "--ignore-submodules=all", "--min-parents=1"),
        *("--max-parents=1", f"--max-count={limits.HISTORY_COMMITS}", head, "--"),
        extra={"GIT_FLUSH": "0"},  # or each commit crosses the pipe by itself
    )
    found = []
    for record in output[1:-1].split(b"\0\0") if output else ():
        text, _, files = record.partition(b"\0\n")
        heading, _, message = text.decode(errors="replace").partition("\n")
        id, date, seconds, author = heading.split(" ", 3)
        names = os.fsdecode(files).split("\0") if files else []
        day, moment = date if len(date) == 10 else _NO_DATE, int(seconds or 0)
        found.append(PastCommit(id, day, moment, author, message, names))
    return found


def texts_at(git: Git, names: Iterable[str]) -> dict[str, str]:
    """By `REVISION:PATH`. What is absent, large, not text or not in a partial clone is left out."""
    asked = [name for name in dict.fromkeys(names) if name.isprintable()]
    stdin = "".join(f"{name}\n" for name in asked).encode()
    rows = git.run("cat-file", "--batch-check", stdin=stdin, ok=(0, 128)) if asked else b""
    ids = {
        name: row[0].decode()
        for name, row in zip(asked, map(bytes.split, rows.splitlines()), strict=False)
        if row[1:2] == [b"blob"] and row[-1].isdigit() and int(row[-1]) <= limits.DOCUMENT_BYTES
    }
    texts = {id: decode(data) for id, data in read_objects(git, [*{*ids.values()}]).items()}
    return {name: text for name, id in ids.items() if (text := texts.get(id)) is not None}
