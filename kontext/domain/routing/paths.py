"""Two kinds of path, both slash-separated and normal: absolute places and repository paths.

Some disks take names that differ only in case or Unicode form for one. The last functions here
compare such names.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NewType, TypeVar
from unicodedata import normalize

RepoPath = NewType("RepoPath", str)
"""Relative to a checkout's root, with no `.`, `..` or empty component."""

T = TypeVar("T")


def parse_repo_path(text: str) -> RepoPath | None:
    """The normal form of a path that stays strictly inside a checkout, or None."""
    parts = [part for part in text.split("/") if part not in ("", ".")]
    if not parts or text.startswith("/") or ".." in parts or "\0" in text:
        return None
    return RepoPath("/".join(parts))


def join(folder: str, rest: str) -> str:
    """`rest` beneath `folder`; either may be empty or `.`."""
    if rest in ("", "."):
        return folder
    if folder in ("", "."):
        return rest
    return f"/{rest}" if folder == "/" else f"{folder}/{rest}"


def parent(place: str) -> str:
    """The folder that holds an absolute path; `/` is its own."""
    return place.rpartition("/")[0] or "/"


def list_ancestors(place: str) -> Iterator[str]:
    """An absolute path and each folder above it, innermost first."""
    yield place
    while place != "/":
        place = parent(place)
        yield place


def list_parent_folders(path: str) -> list[str]:
    """The folders that hold a repository path, innermost first, ending in `""` for the root."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in reversed(range(len(parts)))]


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies beneath it."""
    return path == folder or path.startswith(folder if folder == "/" else f"{folder}/")


def select_files_within(sorted_files: Sequence[str], path: str) -> Sequence[str]:
    """The repository paths that are `path` or lie beneath it."""
    if path == ".":
        return sorted_files
    at = bisect_left(sorted_files, path)
    if path in sorted_files[at : at + 1]:
        return [path]
    # "0" is the character after "/".
    return sorted_files[
        bisect_left(sorted_files, f"{path}/") : bisect_left(sorted_files, f"{path}0")
    ]


def list_folder(sorted_files: Sequence[str], folder: str) -> list[str]:
    """The files and folders directly in a folder. What lies deeper is jumped over."""
    prefix, names = "" if folder in ("", ".") else f"{folder}/", []
    at = bisect_left(sorted_files, prefix)
    while at < len(sorted_files) and sorted_files[at].startswith(prefix):
        name, is_folder, _ = sorted_files[at][len(prefix) :].partition("/")
        names.append(name)
        at = bisect_left(sorted_files, f"{prefix}{name}0", at) if is_folder else at + 1
    return names


def strip_folder(folder: str, path: str) -> str:
    """Spell a path that is within `folder` relative to it. The folder itself is `.`."""
    return path[len(folder) :].lstrip("/") or "."


def relative_path(origin: str, destination: str) -> str:
    """The relative path from one absolute path to another, with `..` where needed."""
    shared = next(folder for folder in list_ancestors(origin) if is_within(destination, folder))
    climbs = [".."] * (len(list(list_ancestors(origin))) - len(list(list_ancestors(shared))))
    return join("/".join(climbs), strip_folder(shared, destination)) or "."


def basename(path: str) -> str:
    return path.rpartition("/")[2]


def dirname(path: str) -> str:
    """The folder of a repository path; empty at the root."""
    return path.rpartition("/")[0]


def strip_extension(path: str) -> str:
    name = basename(path)
    return name.rpartition(".")[0] or name


def fold_name(name: str) -> str:
    """Give one key to all the spellings that a disk which ignores case takes for one name."""
    return name.lower() if name.isascii() else normalize("NFD", normalize("NFD", name).casefold())


def compose_name(name: str) -> str:
    return normalize("NFC", name)


def find_listed_spelling(name: str, listed: Iterable[str]) -> str:
    """How a folder's listing spells a name that the disk has found in it."""
    key = fold_name(name)
    alike = sorted(each for each in listed if fold_name(each) == key)
    if name in alike:
        return name
    # A disk may ignore form and still tell cases apart.
    same_case = (each for each in alike if compose_name(each) == compose_name(name))
    return next(same_case, alike[0] if alike else name)


def add_disk_spellings(by_file: Mapping[str, T], files: Collection[str]) -> Mapping[str, T]:
    """Add the disk's spelling of each file to a mapping that is keyed by git's spelling."""
    unknown = sorted(frozenset(files).difference(by_file))
    if not unknown:
        return by_file
    unseen = {fold_name(file): value for file, value in by_file.items() if file not in files}
    return {**by_file, **{f: unseen[fold_name(f)] for f in unknown if fold_name(f) in unseen}}
