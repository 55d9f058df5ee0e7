"""What a checkout asks to inherit: by a setting, or by keeping its records in a submodule."""

from collections.abc import Iterator, Mapping, Sequence
from shlex import quote
from typing import NamedTuple

from kontext.domain.knowledge import layout
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.settings import Inherit
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.paths import RepoPath
from kontext.domain.sharing import reasons


class Edge(NamedTuple):
    """One checkout's request to inherit another's entries."""

    setting: Inherit
    target: str = ""  # the source's root
    problem: Refusal | None = None
    folders: Sequence[str] = ()  # of the source; if there are any, no others are inherited

    @property
    def is_record_folder(self) -> bool:
        return not self.setting.line

    @property
    def is_narrowed(self) -> bool:
        return bool(self.setting.tags or self.folders)

    def admits(self, entry: Entry) -> bool:
        if self.folders and not any(paths.is_within(entry.file, f) for f in self.folders):
            return False
        tags = self.setting.tags
        return not tags or any(tag.casefold() in tags for tag in entry.tags)


def edges_of(knowledge: CheckoutKnowledge, submodules: Mapping[str, str]) -> Iterator[Edge]:
    """List what a checkout asks to inherit.

    `submodules` maps the paths of its valid submodules to their names, and only those can be
    sources.
    """
    root, stated = knowledge.view.root, set()
    by_name = {name: path for path, name in submodules.items()}
    for setting in knowledge.settings.inherit:
        written = paths.parse_repo_path(setting.source)
        if found := written if written in submodules else by_name.get(setting.source):
            stated.add(found)
            yield Edge(setting, paths.join(root, found))
        else:
            yield Edge(setting, problem=_why_no_source(setting.source, root))
    for path in (path for path in submodules if path not in stated):
        if held := _record_folders_at(knowledge, path):
            inner = [paths.beneath(path, f.path) for f in held if not paths.is_within(path, f.path)]
            edge = Edge(Inherit(path, file=".gitmodules"), paths.join(root, path))
            yield edge._replace(folders=inner) if len(inner) == len(held) else edge


def _why_no_source(name: str, root: str) -> Refusal:
    parts = set(name.split("/"))
    if ".." in parts or name.startswith(("/", "~")) or ":" in name:
        return reasons.OUTSIDE(name=name, quoted=quote(name))
    if parts <= {"", "."}:
        return reasons.CIRCULAR(name=name, heir=paths.name_of(root))
    return reasons.MISSING(name=name, quoted=quote(name))


def _record_folders_at(outer: CheckoutKnowledge, submodule: str) -> list[EntryFolder]:
    """Find the folders of entries that hold a submodule or lie in it.

    A submodule that is not checked out counts if it is named like an ADR folder.
    """
    if layout.is_excluded(outer.settings, submodule):
        return []
    found = [
        folder
        for folder in outer.entry_folders
        if paths.is_within(folder.path, submodule)
        or (paths.is_within(submodule, folder.path) and not folder.is_mixed)
    ]
    by_name = EntryFolder(RepoPath(submodule), "decision", holds_adrs=True, is_guess=True)
    is_named = layout.is_adr_folder_name(paths.name_of(submodule))
    return found or ([by_name] if is_named and not layout.why_not_its_own(by_name) else [])


def folders_in_submodule(outer: CheckoutKnowledge, submodule: str) -> list[EntryFolder]:
    """The superproject's folders of entries, as a submodule with no store spells them."""
    return [
        folder._replace(path=RepoPath(folder.path[len(submodule) + 1 :]))
        for folder in _record_folders_at(outer, submodule)
    ]
