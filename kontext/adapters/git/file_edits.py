"""Which worktrees may have changed one file, found without running git in each of them."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise

from kontext.adapters.git.objects import GITLINK
from kontext.adapters.git.repository import Repository
from kontext.adapters.git.standings import Standing
from kontext.domain.routing.paths import strip_folder

_ABSENT, _UNKNOWN = "", "?"


def select_suspects(
    lineage: Sequence[Repository], path: str, others: Sequence[tuple[Standing, str]]
) -> list[Standing]:
    """Those whose file is not what it was at the commit given with each. Some may be unchanged.

    `lineage` leads from the asking worktree down to the submodule that spells the file as `path`.
    """
    top, owner = lineage[0], lineage[-1]
    folder = strip_folder(top.dirs.root, owner.dirs.root)
    is_empty = {it.root: not os.path.exists(f"{it.root}/{folder}/.git") for it, _ in others}
    # A worktree that has not checked the submodule out can only have moved its pin.
    heads = [it.head for it, _ in others if is_empty[it.root] and it.head]
    pins = _follow_pins(lineage, {*heads, *(base for _, base in others)})
    blobs = _read_blob_ids(owner, path, {pins[base] for _, base in others})
    suspects = [
        (standing, blobs[pins[base]])
        for standing, base in others
        if (
            pins[standing.head or base] not in (pins[base], _ABSENT)
            if is_empty[standing.root]
            else blobs[pins[base]] not in _hash_file(f"{standing.root}/{folder}/{path}", len(base))
        )
    ]
    if any(blob == _ABSENT for _, blob in suspects) and owner.is_ignored(path):
        return [standing for standing, blob in suspects if blob != _ABSENT]
    return [standing for standing, _ in suspects]


def _follow_pins(lineage: Sequence[Repository], commits: set[str]) -> dict[str, str]:
    """The commit of the innermost submodule that each of the outermost's commits leads to."""
    pins = {commit: commit for commit in commits}
    for outer, inner in pairwise(lineage):
        step = _read_pins(outer, strip_folder(outer.dirs.root, inner.dirs.root), set(pins.values()))
        pins = {commit: step[pin] for commit, pin in pins.items()}
    return pins


def _read_pins(repository: Repository, path: str, commits: set[str]) -> dict[str, str]:
    def read_pin(commit: str) -> str:
        if commit in (_ABSENT, _UNKNOWN):
            return commit
        if repository.objects.commit(commit) is None:
            return _UNKNOWN
        item = repository.objects.items(commit, [path]).get(path)
        return item.id if item and item.mode == GITLINK else _ABSENT

    return repository.cache.remember_each(
        f"pins:{path!a}", {c: c for c in commits}, partial(map, read_pin)
    )


def _read_blob_ids(repository: Repository, path: str, commits: set[str]) -> dict[str, str]:
    found = {_ABSENT: _ABSENT, _UNKNOWN: _UNKNOWN}
    asked = sorted(commits - found.keys())
    if not asked or "\n" in path:
        return dict.fromkeys(asked, _UNKNOWN) | found
    names = os.fsencode("".join(f"{commit}\n{commit}:{path}\n" for commit in asked))
    rows = repository.git.run("cat-file", "--batch-check=%(objectname)", stdin=names).split(b"\n")
    for commit, first, second in zip(asked, rows[::2], rows[1::2], strict=False):
        blob = second.decode() if second.isalnum() else _ABSENT
        found[commit] = blob if first.isalnum() else _UNKNOWN
    return found


def _hash_file(place: str, id_length: int) -> Iterator[str]:
    """The ids that git may have for a file, which it may have checked out with other line ends."""
    if not os.path.lexists(place):
        yield _ABSENT
    elif os.path.isfile(place) and not os.path.islink(place):
        with suppress(OSError), open(place, "rb") as file:
            data = file.read(8 * 1024 * 1024)  # a larger one is left to git, which need not read it
            for content in (data, data.replace(b"\r\n", b"\n")):
                blob = b"blob %d\0%b" % (len(content), content)
                yield hashlib.new("sha1" if id_length == 40 else "sha256", blob).hexdigest()
