"""The few files of a large checkout that knowledge depends on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kontext.domain.knowledge import layout
from kontext.domain.routing import paths

RULES_FILES = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")
RULES_FOLDERS = (".claude/rules", ".cursor/rules", ".github/instructions")
MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "composer.json", "pom.xml")
READMES = ("README.md", "Readme.md", "readme.md", "README.rst", "README.txt", "README")

_NAMES = frozenset({*RULES_FILES, *MANIFESTS, *READMES, *layout.ADR_POINTERS})
_IN_RULES_FOLDER = tuple(f"{folder}/" for folder in RULES_FOLDERS)


class Landmarks(NamedTuple):
    files: frozenset[str]
    adr_folders: tuple[layout.Shelf, ...]


def find_landmarks(tracked: Sequence[str]) -> Landmarks:
    files = frozenset(
        file
        for file in tracked
        if file.rpartition("/")[2] in _NAMES or file.startswith(_IN_RULES_FOLDER)
    )
    return Landmarks(files, tuple(layout.guess_adr_folders(tracked)))


def adr_pointers(landmarks: Landmarks) -> list[str]:
    """The files that may say where ADRs are."""
    nested = (
        file
        for file in landmarks.files
        if file.endswith(layout.ADR_POINTERS) and not layout.is_foreign(file)
    )
    return sorted({*layout.ADR_POINTERS, *nested})


def folders_around(focus_paths: Iterable[str]) -> list[str]:
    """The folders whose rules or manifests reach these paths, innermost first."""
    around = {"": None}
    for path in focus_paths:
        around.update(dict.fromkeys(paths.folders_above(f"{path}/") if path != "." else ()))
    return sorted(around, key=lambda folder: (-len(folder), folder))
