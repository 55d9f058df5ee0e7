"""What a snapshot saw of the folders and links that it was asked about."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Protocol, Self

from pyrsistent import pmap, pset
from pyrsistent.typing import PMap, PSet

_NODES = ("files", "folders", "links", "absent")

Node = Literal["file", "folder", "link", "absent", "respelt", "unknown"]


class Listing(Protocol):
    def node(self, name: str) -> Node: ...
    def nodes(self, names: Sequence[str]) -> list[Node]: ...
    def spelling(self, name: str) -> str: ...


class Folder(NamedTuple):
    """The names that were looked up in one folder.

    They are frozensets because a PSet is ten times slower.
    """

    files: frozenset[str] = frozenset()
    folders: frozenset[str] = frozenset()
    links: frozenset[str] = frozenset()
    absent: frozenset[str] = frozenset()
    spellings: PMap[str, str] = pmap()  # the disk's own, where it ignores case or Unicode form

    def node(self, name: str) -> Node:
        if name in self.files:
            return "file"
        if name in self.absent:
            return "absent"
        if name in self.folders:
            return "folder"
        if name in self.links:
            return "link"
        return "respelt" if name in self.spellings else "unknown"

    def spelling(self, name: str) -> str:
        return self.spellings[name]

    def nodes(self, names: Sequence[str]) -> list[Node]:
        absent = self.absent
        return ["absent" if name in absent else self.node(name) for name in names]


class ProbedPaths(NamedTuple):
    """What a snapshot saw of the paths that it was asked about, by absolute real path."""

    folders: PMap[str, Folder] = pmap()
    link_targets: PMap[str, str] = pmap()
    deleted: PSet[str] = pset()  # gone from the working tree, yet in the index or HEAD

    def to_form(self) -> dict[str, object]:
        """Its fields in a topology's JSON."""
        folders = self.folders.items()
        spellings = {place: dict(folder.spellings) for place, folder in folders if folder.spellings}
        return {
            "folders": {
                place: {node: sorted(names) for node in _NODES if (names := getattr(folder, node))}
                for place, folder in folders
            },
            "link_targets": dict(self.link_targets),
            "deleted": sorted(self.deleted),
            **({"spellings": spellings} if spellings else {}),
        }

    @classmethod
    def from_form(cls, form: dict[str, Any]) -> Self:
        def folder(place: str, names: dict[str, Any]) -> Folder:
            spellings = _texts(form.get("spellings", {}).get(place, {}))
            return Folder._make([*(frozenset(names.get(node, ())) for node in _NODES), spellings])

        folders = {place: folder(place, names) for place, names in form.get("folders", {}).items()}
        targets = _texts(form.get("link_targets", {}))
        return cls(pmap(folders), targets, pset(form.get("deleted", ())))


def _texts(by_name: dict[str, Any]) -> PMap[str, str]:
    return pmap({name: str(text) for name, text in by_name.items()})
