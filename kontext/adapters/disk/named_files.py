"""Which of the words in a command or a prompt are files on this disk. It opens none of them."""

import os
import stat
from collections.abc import Iterable, Iterator
from itertools import islice

from kontext.domain import limits
from kontext.domain.hosts.named_files import NamedFile, PathKind, is_file, may_be_partial_path


def find_files(named: Iterable[NamedFile], folder: str) -> tuple[NamedFile, ...]:
    expanded = (each for word in named for each in _expand_word(word, folder))
    found = (
        each
        for each in expanded
        if is_file(each, _read_kind(folder, each.path), _read_kind(folder, each.parent))
    )
    return tuple(islice(found, limits.PATHS_PER_TOOL_CALL))


def find_partial_paths(named: Iterable[NamedFile], folder: str) -> tuple[str, ...]:
    """The words that name nothing from `folder`, but may end the path of a file elsewhere."""
    candidates = (each.path for each in named if may_be_partial_path(each.path))
    return tuple(path for path in candidates if _read_kind(folder, path) == "absent")


def _expand_word(word: NamedFile, folder: str) -> Iterator[NamedFile]:
    path = os.path.expanduser(word.path) if word.path.startswith("~/") else word.path
    matches: Iterable[str] = [path]
    if word.is_pattern and _read_kind(folder, path) == "absent":
        from glob import iglob

        matches = sorted(islice(iglob(path, root_dir=folder), limits.PATHS_PER_TOOL_CALL))
    return (word._replace(path=match) for match in matches)


def _read_kind(folder: str, path: str) -> PathKind:
    try:
        mode = os.stat(os.path.join(folder, path)).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return "absent"
    except (OSError, ValueError):
        return "other"
    return "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else "other"
