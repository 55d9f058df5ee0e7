"""The snapshot that routing decides from: what was seen, with no judgement passed on it."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from pyrsistent import pmap, pvector
from pyrsistent.typing import PMap, PVector
from returns.result import Failure, Result, Success

from kontext.domain import reasons
from kontext.domain.refusals import Refusal
from kontext.domain.routing.defects import Defect, parse_defect
from kontext.domain.routing.probed_paths import Folder, Listing, ProbedPaths

_JSON_VERSION = 1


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
            "checkouts": [_checkout_form(each) for _, each in sorted(self.checkouts.items())],
        }
        return json.dumps(form | self._seen.to_form(), sort_keys=True)

    @staticmethod
    def from_json(text: str) -> Result[Topology, Refusal]:
        """Read what `to_json` wrote, in this or any earlier release."""
        try:
            form = json.loads(text)
            if form["version"] > _JSON_VERSION:
                return Failure(reasons.NEWER_TOPOLOGY(found=form["version"], known=_JSON_VERSION))
            return Success(_from_form(form))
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


def _checkout_form(checkout: Checkout) -> dict[str, object]:
    return {
        "root": checkout.root,
        "common_dir": checkout.common_dir,
        "branch": checkout.branch,
        "has_store": checkout.has_store,
        "declarations": [asdict(declared) for declared in checkout.declarations],
        **({"defect": checkout._defect._asdict()} if checkout._defect else {}),
    }


def _from_form(form: dict[str, Any]) -> Topology:
    checkouts = [
        Checkout(
            _absolute(checkout["root"]),
            _absolute(checkout["common_dir"]),
            checkout.get("branch"),
            bool(checkout.get("has_store")),
            [Declaration(**declared) for declared in checkout.get("declarations", ())],
            _defect=parse_defect(**checkout["defect"]) if "defect" in checkout else None,
        )
        for checkout in form["checkouts"]
    ]
    return Topology(
        _absolute(form["start"]),
        checkouts,
        user_home=form.get("user_home"),
        allowed=map(_absolute, form.get("allowed", ())),
        _seen=ProbedPaths.from_form(form),
    )


def _absolute(place: str) -> str:
    if not place.startswith("/"):
        raise ValueError(f"{place} is not an absolute path")
    return place


def _assign(value: object, **values: object) -> None:
    """Fill a frozen value whose constructor takes plain iterables."""
    for name, field in values.items():
        object.__setattr__(value, name, field)
