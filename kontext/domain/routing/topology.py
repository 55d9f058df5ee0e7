"""The snapshot that routing decides from: the checkouts, folders and links that were seen."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple, Protocol, Self

from pyrsistent import pmap, pset, pvector
from pyrsistent.typing import PMap, PSet, PVector
from returns.result import Failure, Result, Success

from kontext.domain import reasons
from kontext.domain.refusals import Refusal
from kontext.domain.routing.git_dirs import Defect, parse_defect

_NODES = ("files", "folders", "links", "absent")

Node = Literal["file", "folder", "link", "absent", "respelt", "unknown"]

_JSON_VERSION = 1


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
            spellings = _parse_text_map(form.get("spellings", {}).get(place, {}))
            return Folder._make([*(frozenset(names.get(node, ())) for node in _NODES), spellings])

        folders = {place: folder(place, names) for place, names in form.get("folders", {}).items()}
        targets = _parse_text_map(form.get("link_targets", {}))
        return cls(pmap(folders), targets, pset(form.get("deleted", ())))


def _parse_text_map(by_name: dict[str, Any]) -> PMap[str, str]:
    return pmap({name: str(text) for name, text in by_name.items()})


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
    _defect: Defect | None  # why git cannot use it; it is then a clone of its own

    def __init__(
        self,
        root: str,
        common_dir: str,
        branch: str | None = None,
        has_store: bool = False,
        declarations: Iterable[Declaration] = (),
        *,
        _defect: Defect | None = None,
    ) -> None:
        _assign(self, root=root, common_dir=common_dir, branch=branch, has_store=has_store)
        _assign(self, declarations=pvector(declarations), _defect=_defect)


class Facts(Protocol):
    """The questions that routing asks of a topology."""

    @property
    def start(self) -> str: ...
    @property
    def user_home(self) -> str | None: ...
    @property
    def allowed(self) -> PVector[str]: ...
    def _listing(self, folder: str) -> Listing: ...
    def _link_target(self, place: str) -> str | None: ...
    def _checkout_at(self, root: str) -> Checkout | None: ...
    def _still_tracks(self, root: str, path: str) -> bool: ...


@dataclass(frozen=True, slots=True, init=False)
class Topology:
    """Checkouts and path facts at one moment: immutable, hashable and picklable.

    One built by hand has looked at no path, so it routes by containment alone.
    """

    start: str
    checkouts: PMap[str, Checkout]
    user_home: str | None
    allowed: PVector[str]
    _seen: ProbedPaths

    def __init__(
        self,
        start: str,
        checkouts: Iterable[Checkout] = (),
        *,
        user_home: str | None = None,
        allowed: Iterable[str] = (),
        _seen: ProbedPaths = ProbedPaths(),  # noqa: B008 (immutable)
    ) -> None:
        by_root = pmap({checkout.root: checkout for checkout in checkouts})
        _assign(self, start=start, checkouts=by_root, user_home=user_home)
        _assign(self, allowed=pvector(allowed), _seen=_seen)

    def to_json(self) -> str:
        """The versioned JSON form, the same for equal topologies."""
        form = {
            "version": _JSON_VERSION,
            "start": self.start,
            "user_home": self.user_home,
            "allowed": list(self.allowed),
            "checkouts": [_dump_checkout(each) for _, each in sorted(self.checkouts.items())],
        }
        return json.dumps(form | self._seen.to_form(), sort_keys=True)

    @staticmethod
    def from_json(text: str) -> Result[Topology, Refusal]:
        """Read what `to_json` wrote, in this or any earlier release."""
        try:
            form = json.loads(text)
            if form["version"] > _JSON_VERSION:
                return Failure(reasons.NEWER_TOPOLOGY(found=form["version"], known=_JSON_VERSION))
            return Success(_load_topology(form))
        except KeyError as missing:
            return Failure(reasons.BAD_TOPOLOGY(cause=f"{missing} is missing"))
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            return Failure(reasons.BAD_TOPOLOGY(cause=error))

    def _listing(self, folder: str) -> Listing:
        return self._seen.folders.get(folder) or Folder()

    def _link_target(self, place: str) -> str | None:
        return self._seen.link_targets.get(place)

    def _checkout_at(self, root: str) -> Checkout | None:
        return self.checkouts.get(root)

    def _still_tracks(self, root: str, path: str) -> bool:
        return f"{root}/{path}" in self._seen.deleted


def _dump_checkout(checkout: Checkout) -> dict[str, object]:
    return {
        "root": checkout.root,
        "common_dir": checkout.common_dir,
        "branch": checkout.branch,
        "has_store": checkout.has_store,
        "declarations": [asdict(declared) for declared in checkout.declarations],
        **({"defect": checkout._defect._asdict()} if checkout._defect else {}),
    }


def _load_topology(form: dict[str, Any]) -> Topology:
    checkouts = [
        Checkout(
            _require_absolute(checkout["root"]),
            _require_absolute(checkout["common_dir"]),
            checkout.get("branch"),
            bool(checkout.get("has_store")),
            [Declaration(**declared) for declared in checkout.get("declarations", ())],
            _defect=parse_defect(**checkout["defect"]) if "defect" in checkout else None,
        )
        for checkout in form["checkouts"]
    ]
    return Topology(
        _require_absolute(form["start"]),
        checkouts,
        user_home=form.get("user_home"),
        allowed=map(_require_absolute, form.get("allowed", ())),
        _seen=ProbedPaths.from_form(form),
    )


def _require_absolute(place: str) -> str:
    if not place.startswith("/"):
        raise ValueError(f"{place} is not an absolute path")
    return place


def _assign(value: object, **values: object) -> None:
    """Fill a frozen value whose constructor takes plain iterables."""
    for name, field in values.items():
        object.__setattr__(value, name, field)
