"""Asking git for files: those that hold a text, were changed or renamed, or are untracked."""

import os
import time
from collections.abc import Iterable, Sequence
from itertools import islice

from kontext.adapters.disk import files
from kontext.adapters.errors import MachineError
from kontext.adapters.git.program import Git, parse_name_status, split_paths
from kontext.adapters.git.repository import Repository
from kontext.domain.links.renames import Rename
from kontext.domain.records.format_registry import DOCUMENT_SUFFIXES
from kontext.domain.routing.paths import list_parent_folders

_PLAIN = ("-z", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all")
_MOST_EMPTY_FOLDERS = 2000
_OTHERS = ("ls-files", "-z", "--others", "--exclude-standard")


def list_staged_renames(git: Git) -> list[Rename]:
    asked = ("--cached", "--name-status", "-M", "--diff-filter=R")
    return list(parse_name_status(split_paths(git.run("diff", *_PLAIN, *asked, "--"))))


def list_files_changed(git: Git, old: str, new: str) -> list[str] | None:
    """The files that differ between two commits, or None if the older commit is gone."""
    try:
        return split_paths(
            git.run("diff-tree", "-r", *_PLAIN, "--name-only", "--no-renames", old, new)
        )
    except MachineError:
        return None


def find_matching_lines(
    git: Git, commit: str | None, pattern: str, files: Sequence[str]
) -> dict[str, str]:
    """Each file's lines that match a pattern. A file that a partial clone lacks is left out.

    With no commit, the tracked files are read as they are saved.
    """
    return _grep_lines(git, commit, ["-i", "-E", "-e", pattern], files)


def find_lines_with_words(git: Git, commit: str | None, words: Iterable[str]) -> dict[str, str]:
    """Like `find_matching_lines`, and much faster for many words than a pattern would be."""
    return _grep_lines(git, commit, ["-F", *(f"-e{word}" for word in sorted(words))], [])


def _grep_lines(
    git: Git, commit: str | None, sought: Sequence[str], files: Sequence[str]
) -> dict[str, str]:
    settings = ["grep.lineNumber=false", "grep.column=false"]
    where, prefix = ([commit], len(commit) + 1) if commit else ([], 0)
    asked = ("-z", "-I", "--no-textconv", *sought, *where, "--", *files)
    found: dict[str, list[bytes]] = {}
    output, at = git.run("grep", *asked, settings=settings, ok=(0, 1, 128)), 0
    while (cut := output.find(b"\0", at)) >= 0 and (end := output.find(b"\n", cut)) >= 0:
        file = os.fsdecode(output[at + prefix : cut])
        found.setdefault(file, []).append(output[cut + 1 : end])
        at = end + 1
    return {file: b"\n".join(lines).decode(errors="replace") for file, lines in found.items()}


def find_files_with(git: Git, text: str, commit: str | None, submodule: str = "") -> list[str]:
    """The files that have some line of `text`: in a submodule, a commit or the working tree."""
    where = (
        ("--recurse-submodules", "--", submodule) if submodule else (commit or "--untracked", "--")
    )
    asked = ("grep", "-z", "-l", "-I", "-F", "--no-textconv", "-f", "-", *where)
    found = git.run(*asked, stdin=text.encode(errors="replace"), ok=(0, 1))
    return [file.removeprefix(f"{commit}:") for file in split_paths(found)]


def list_untracked_documents(repository: Repository) -> list[str]:
    """Those that are not ignored. They can be cached, as a new file changes its folder's stamp."""
    root, key = repository.dirs.root, repository.index_stamp()
    before = repository.cache.recall("untracked", key)
    if before is not None and _stamp_all(root, before["watched"]) == before["stamps"]:
        return list(before["documents"])
    began = time.time_ns()
    others = split_paths(repository.git.run(*_OTHERS))
    watched = _list_watched(repository, others)
    documents = [file for file in others if file.lower().endswith(DOCUMENT_SUFFIXES)]
    found = {"watched": watched, "stamps": _stamp_all(root, watched, began), "documents": documents}
    repository.cache.keep("untracked", key, found)
    return documents


def _list_watched(repository: Repository, others: list[str]) -> list[str]:
    """Every folder that is not ignored, and the files that say what is."""
    root = repository.dirs.root
    every = [*repository.tracked(), *(file for file in others if not file.endswith("/"))]
    innermost = {file.rpartition("/")[0] for file in every}
    folders = {"", *(above for folder in innermost for above in list_parent_folders(f"{folder}/"))}
    for top in split_paths(repository.git.run(*_OTHERS, "--directory")):
        if top.endswith("/") and top not in others:  # one that is in `others` is a nested clone
            walked = islice(os.walk(f"{root}/{top}"), _MOST_EMPTY_FOLDERS)
            folders.update(os.path.relpath(folder, root) for folder, _, _ in walked)
    ignores = [file for file in every if file.endswith(".gitignore")]
    exclude = os.path.relpath(f"{repository.dirs.common_dir}/info/exclude", root)
    return [*sorted(folders), *ignores, exclude]


def _stamp_all(root: str, watched: list[str], since: int | None = None) -> list[int]:
    return [files.read_stamp(f"{root}/{path}", since) for path in watched]
