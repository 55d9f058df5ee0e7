"""The files that kontext knows by name: agents' rules, manifests, READMEs and ADR pointers.

They are picked out of the tracked files once, so that no call searches a large checkout for them.
A rules file that kontext exported is told from the team's own by a mark at its top.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from kontext.domain.knowledge import layout
from kontext.domain.records.format_registry import RECORD_SUFFIXES
from kontext.domain.records.globs import Focus, any_overlaps
from kontext.domain.routing import paths

RULES_FILES = (
    *("AGENTS.override.md", "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md"),
    *(".github/copilot-instructions.md", ".cursorrules", ".windsurfrules", ".clinerules"),
)
RULES_FOLDERS = (
    *(".claude/rules", ".cursor/rules", ".github/instructions"),
    *(".kiro/steering", ".windsurf/rules", ".clinerules"),
)
NOT_RULES = ("/.clinerules/workflows/", "/.clinerules/hooks/")  # run only when asked for
RULES_SUFFIXES = (".md", ".mdc")
MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "composer.json", "pom.xml")
READMES = ("README.md", "Readme.md", "readme.md", "README.rst", "README.txt", "README")

_MOST_FOLDERS = 64
_MOST_MODULES = 6
_NAMES = frozenset({*map(paths.basename, RULES_FILES), *MANIFESTS, *READMES, *layout.ADR_POINTERS})
_KNOWLEDGE_ENDINGS = (*RECORD_SUFFIXES, *RULES_SUFFIXES, "kontext.toml", "confirmations.log")
_IN_RULES_FOLDER = tuple(f"{folder}/" for folder in RULES_FOLDERS)

_MARKED = re.compile(r"(?:--- *\n(?:(?!---).*\n)*+---)?\s*+<!-- Written by `kontext export (\w+)`")


class WellKnownFiles(NamedTuple):
    files: frozenset[str]
    adr_folders: tuple[layout.EntryFolder, ...]


def find_well_known(tracked: Sequence[str]) -> WellKnownFiles:
    files = frozenset(
        file
        for file in tracked
        if file.rpartition("/")[2] in _NAMES
        or (file.endswith(RULES_SUFFIXES) and any(each in file for each in _IN_RULES_FOLDER))
    )
    return WellKnownFiles(files, tuple(layout.guess_adr_folders(tracked)))


def list_adr_pointers(well_known: WellKnownFiles) -> list[str]:
    """The files that may say where ADRs are."""
    nested = (
        file
        for file in well_known.files
        if file.endswith(layout.ADR_POINTERS)
        and not layout.explain_foreign_folder(layout.EntryFolder(paths.RepoPath(file), "decision"))
    )
    return sorted({*layout.ADR_POINTERS, *nested})


def list_folders_around(focus_paths: Iterable[str]) -> list[str]:
    """The folders whose rules or manifests reach these paths, innermost first."""
    around = {"": None}
    for path in focus_paths:
        around.update(dict.fromkeys(paths.list_parent_folders(f"{path}/") if path != "." else ()))
    return sorted(around, key=lambda folder: (-len(folder), folder))


def list_rule_folders(focus_paths: Iterable[str], submodules: Collection[str]) -> list[str]:
    """The folders whose rules would apply, the nearest first. A submodule names its own."""
    return [
        folder
        for folder in list_folders_around(focus_paths)[-_MOST_FOLDERS:]
        if not any(paths.is_within(folder, submodule) for submodule in submodules)
    ]


def rule_applies(patterns: Sequence[str] | None, package: str, foci: Sequence[Focus]) -> bool:
    """A package's rule holds inside it. People write its globs from there, or from the root."""
    if patterns is None:
        return True
    if not package:
        return any_overlaps(patterns, foci)
    inside = [focus for focus in foci if paths.is_within(focus.path, package)]
    is_from_root = any(p.lstrip("!/").startswith(f"{package}/") for p in patterns)
    return any_overlaps(patterns, inside if is_from_root else [f.seen_in(package) for f in inside])


def holds_knowledge(file: str) -> bool:
    """Whether a file may be an entry, a rule or a setting, going by its name."""
    name = paths.basename(file)
    return name in _NAMES or name in layout.SIDECARS or name.lower().endswith(_KNOWLEDGE_ENDINGS)


class Module(NamedTuple):
    manifest: str | None
    readme: str | None


def find_modules(well_known: WellKnownFiles, focus_paths: Sequence[str]) -> list[Module]:
    """The nearest module around each path, or with no paths the top ones."""

    def first_of(folder: str, names: Sequence[str]) -> str | None:
        files = (paths.join(folder, name) for name in names)
        return next((file for file in files if file in well_known.files), None)

    def module(folder: str) -> Module:
        return Module(first_of(folder, MANIFESTS), first_of(folder, READMES))

    if focus_paths:
        around = (map(module, list_folders_around([path])) for path in focus_paths)
        found = [next(filter(any, modules), Module(None, None)) for modules in around]
        # What the root says of the whole repository is no news about a file.
        found = [each for each in found if each != module("") or "." in focus_paths]
    else:
        built = {f.rpartition("/")[0] for f in well_known.files if paths.basename(f) in MANIFESTS}
        found = list(map(module, sorted({"", *built}, key=lambda f: (f.count("/"), f))))
    return list(filter(any, dict.fromkeys(found)))[:_MOST_MODULES]


def render_export_mark(host: str) -> str:
    return f"<!-- Written by `kontext export {host}`. Edit the entries, not this file. -->"


def find_export_host(text: str) -> str | None:
    """The host that a file was exported for. The mark counts only at the top of the body."""
    found = _MARKED.match(text)
    return found[1] if found else None
