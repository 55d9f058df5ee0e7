"""Two kinds of path, both slash-separated and normal: absolute places and repository paths."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NewType

RepoPath = NewType("RepoPath", str)
"""Relative to a checkout's root, with no `.`, `..` or empty component."""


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


def ancestors(place: str) -> Iterator[str]:
    """An absolute path and each folder above it, innermost first."""
    yield place
    while place != "/":
        place = parent(place)
        yield place


def folders_above(path: str) -> list[str]:
    """The folders that hold a repository path, innermost first, ending in `""` for the root."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in reversed(range(len(parts)))]


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies beneath it."""
    return path == folder or path.startswith(folder if folder == "/" else f"{folder}/")


def files_within(sorted_files: Sequence[str], path: str) -> Sequence[str]:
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


def names_within(sorted_files: Sequence[str], folder: str) -> list[str]:
    """The files and folders directly in a folder. What lies deeper is jumped over."""
    prefix, names = "" if folder in ("", ".") else f"{folder}/", []
    at = bisect_left(sorted_files, prefix)
    while at < len(sorted_files) and sorted_files[at].startswith(prefix):
        name, is_folder, _ = sorted_files[at][len(prefix) :].partition("/")
        names.append(name)
        at = bisect_left(sorted_files, f"{prefix}{name}0", at) if is_folder else at + 1
    return names


def beneath(folder: str, path: str) -> str:
    """Spell a path that is within `folder` relative to it. The folder itself is `.`."""
    return path[len(folder) :].lstrip("/") or "."


def relative_path(origin: str, destination: str) -> str:
    """The relative path from one absolute path to another, with `..` where needed."""
    shared = next(folder for folder in ancestors(origin) if is_within(destination, folder))
    climbs = [".."] * (len(list(ancestors(origin))) - len(list(ancestors(shared))))
    return join("/".join(climbs), beneath(shared, destination)) or "."


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def folder_above(path: str) -> str:
    """The folder of a repository path; empty at the root."""
    return path.rpartition("/")[0]


def stem_of(path: str) -> str:
    name = name_of(path)
    return name.rpartition(".")[0] or name
