"""Searching files for a text, and finding which of them changed or were renamed."""

import os
from collections.abc import Sequence

from kontext.adapters.errors import MachineError
from kontext.adapters.git.program import Git, parse_name_status, split_paths
from kontext.domain.links.renames import Rename

_PLAIN = ("-z", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all")


def staged_renames(git: Git) -> list[Rename]:
    asked = ("--cached", "--name-status", "-M", "--diff-filter=R")
    return list(parse_name_status(split_paths(git.run("diff", *_PLAIN, *asked, "--"))))


def files_changed(git: Git, old: str, new: str) -> list[str] | None:
    """The files that differ between two commits, or None if the older commit is gone."""
    try:
        return split_paths(
            git.run("diff-tree", "-r", *_PLAIN, "--name-only", "--no-renames", old, new)
        )
    except MachineError:
        return None


def matching_lines(git: Git, commit: str, pattern: str, files: Sequence[str]) -> dict[str, str]:
    """Each file's lines that match a pattern. A file that a partial clone lacks is left out."""
    settings = ["grep.lineNumber=false", "grep.column=false"]
    asked = ("-z", "-I", "-i", "-E", "--no-textconv", "-e", pattern, commit, "--", *files)
    found: dict[str, list[bytes]] = {}
    output, at = git.run("grep", *asked, settings=settings, ok=(0, 1, 128)), 0
    while (cut := output.find(b"\0", at)) >= 0 and (end := output.find(b"\n", cut)) >= 0:
        file = os.fsdecode(output[at + len(commit) + 1 : cut])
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
