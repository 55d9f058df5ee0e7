"""Words that may name files, and which of them do."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

PathKind = Literal["file", "folder", "other", "absent"]

_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"


class NamedFile(NamedTuple):
    path: str  # absolute, from `~`, or from the event's directory
    is_certain: bool = False  # it is meant as a file, whether or not there is one yet
    is_edited: bool = False
    is_pattern: bool = False

    @property
    def parent(self) -> str:
        return self.path.rpartition("/")[0]


def is_file(named: NamedFile, kind: PathKind, parent_kind: PathKind) -> bool:
    """A word counts if there is such a file, or if it reads like a new one in a real folder."""
    if kind != "absent":
        return kind == "file"
    is_in_a_folder = bool(named.parent) and parent_kind == "folder"
    return named.is_certain or (is_in_a_folder and _has_suffix(named.path.rpartition("/")[2]))


def may_be_partial_path(word: str) -> bool:
    """Whether a word could be the end of a file's path, as `round.ts` or `src/round.ts` could."""
    is_name = _has_suffix(word.rpartition("/")[2]) and word.lower() not in ("e.g", "i.e")
    return is_name and not word.startswith(("/", "~/", "./", "../"))


def _has_suffix(name: str) -> bool:
    return re.fullmatch(r"[\w-][\w.-]*\.[A-Za-z][A-Za-z0-9]*", name) is not None


def within(folder: str, path: str) -> str:
    is_anchored = path.startswith(("/", "~/")) or path == "~"
    return path if is_anchored or not folder else f"{folder.removesuffix('/')}/{path}"


def patched_files(patch: str) -> Iterator[NamedFile]:
    """The files of a patch in the format of `apply_patch`."""
    found: Iterable[str] = re.findall(_PATCHED_FILE, patch) if "*** " in patch else ()
    return (NamedFile(path, True, True) for path in map(str.strip, found) if path)
