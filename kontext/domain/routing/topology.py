"""The snapshot that routing decides from: what was seen, with no judgement passed on it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from pyrsistent import pmap, pset, pvector
from pyrsistent.typing import PMap, PSet, PVector

if TYPE_CHECKING:
    from returns.result import Result

    from kontext.domain.refusals import Refusal

Node = Literal["file", "folder", "link", "absent", "unknown"]


@dataclass(frozen=True, slots=True)
class Declaration:
    """One `[submodule]` section of `.gitmodules`, valid or not."""

    name: str
    path: str
    is_gitlink: bool = True
    crosses_link: bool = False  # a component of the path is a symlink


@dataclass(frozen=True, slots=True, init=False)
class Checkout:
    """One working tree. `root` and `common_dir` are absolute real paths."""

    root: str
    common_dir: str
    branch: str | None
    has_store: bool
    declarations: PVector[Declaration]

    def __init__(
        self,
        root: str,
        common_dir: str,
        branch: str | None = None,
        has_store: bool = False,
        declarations: Iterable[Declaration] = (),
    ) -> None:
        _assign(self, root=root, common_dir=common_dir, branch=branch, has_store=has_store)
        _assign(self, declarations=pvector(declarations))


class Listing(Protocol):
    def node(self, name: str) -> Node: ...
    def nodes(self, names: Sequence[str]) -> list[Node]: ...


class Folder(NamedTuple):
    """The names that were looked up in one folder. Frozensets: a PSet is ten times slower."""

    files: frozenset[str] = frozenset()
    folders: frozenset[str] = frozenset()
    links: frozenset[str] = frozenset()
    absent: frozenset[str] = frozenset()

    def node(self, name: str) -> Node:
        if name in self.files:
            return "file"
        if name in self.absent:
            return "absent"
        if name in self.folders:
            return "folder"
        return "link" if name in self.links else "unknown"

    def nodes(self, names: Sequence[str]) -> list[Node]:
        absent = self.absent
        return ["absent" if name in absent else self.node(name) for name in names]


class Facts(Protocol):
    """The questions that routing asks of a topology."""

    @property
    def start(self) -> str: ...
    @property
    def user_home(self) -> str | None: ...
    @property
    def allowed(self) -> PVector[str]: ...
    def _listing(self, folder: str) -> Listing: ...
    def _link_target(self, place: str) -> str: ...
    def _checkout_at(self, root: str) -> Checkout | None: ...
    def _still_tracks(self, root: str, path: str) -> bool: ...


class Sightings(NamedTuple):
    """What a snapshot saw of the paths that it was asked about, by absolute real path."""

    folders: PMap[str, Folder] = pmap()
    link_targets: PMap[str, str] = pmap()
    deleted: PSet[str] = pset()  # gone from the working tree, yet in the index or HEAD


@dataclass(frozen=True, slots=True, init=False)
class Topology:
    """Checkouts and path facts at one moment: immutable, hashable and picklable.

    One built by hand has looked at no path, so it routes by containment alone.
    """

    start: str
    checkouts: PMap[str, Checkout]
    user_home: str | None
    allowed: PVector[str]
    _seen: Sightings

    def __init__(
        self,
        start: str,
        checkouts: Iterable[Checkout] = (),
        *,
        user_home: str | None = None,
        allowed: Iterable[str] = (),
        _seen: Sightings = Sightings(),  # noqa: B008 (immutable)
    ) -> None:
        by_root = pmap({checkout.root: checkout for checkout in checkouts})
        _assign(self, start=start, checkouts=by_root, user_home=user_home)
        _assign(self, allowed=pvector(allowed), _seen=_seen)

    def to_json(self) -> str:
        """The versioned JSON form, the same for equal topologies."""
        from kontext.domain.routing.topology_json import dump

        return dump(self)

    @staticmethod
    def from_json(text: str) -> Result[Topology, Refusal]:
        """Read what `to_json` wrote, in this or any earlier release."""
        from kontext.domain.routing.topology_json import load

        return load(text)

    def _listing(self, folder: str) -> Listing:
        return self._seen.folders.get(folder) or Folder()

    def _link_target(self, place: str) -> str:
        return self._seen.link_targets[place]

    def _checkout_at(self, root: str) -> Checkout | None:
        return self.checkouts.get(root)

    def _still_tracks(self, root: str, path: str) -> bool:
        return f"{root}/{path}" in self._seen.deleted


def _assign(value: object, **fields: object) -> None:
    """Fill a frozen value whose constructor takes plain iterables."""
    for name, field in fields.items():
        object.__setattr__(value, name, field)
