"""From an argument, through folders and symlinks, to the checkout that owns it."""

from typing import Literal, NamedTuple

from returns.result import Failure, Result, Success

from kontext.domain import limits, reasons
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.path_arguments import Interpretation, Lines, list_interpretations
from kontext.domain.routing.relations import Relations, Submodule
from kontext.domain.routing.topology import Checkout

_MOST_LINKS = 40  # where Linux gives up too

Basis = Literal[
    "contained",
    "inferred",
    "ambiguous",
    "missing",
    "link",
    "uninitialized",
    "unusable",
    "outside",
    "unprobed",
]


class Place(NamedTuple):
    """Where a walk ended. `exit` is at or under a link that leads out of the workspace."""

    path: str
    node: Literal["file", "folder", "absent", "unknown", "exit", "loop"]
    overshoot: int = 0  # how many trailing components lie past what could be seen

    @property
    def exists(self) -> bool:
        return self.node in ("file", "folder")


class Walker:
    def __init__(self, relations: Relations) -> None:
        self._relations = relations
        self._walked: dict[tuple[str, str], Place] = {}
        self._links_left = _MOST_LINKS

    def walk(self, folder: str, path: str) -> Place:
        """Where `path` leads from a real folder."""
        if (folder, path) not in self._walked:
            self._links_left = _MOST_LINKS
            self._walked[folder, path] = self._follow(folder, path)
        return self._walked[folder, path]

    def owner(self, place: Place) -> Checkout | None:
        """The innermost checkout around a place. Nothing is asked of what lies past a link."""
        folder = place.path
        if place.node == "file":
            folder = paths.parent(folder)
        elif place.node != "unknown":
            for _ in range(place.overshoot):
                folder = paths.parent(folder)
        return self._relations.owner(folder)

    def _follow(self, folder: str, path: str) -> Place:
        place = Place("/" if path.startswith("/") else folder, "folder")
        for name in path.split("/"):
            if name == "..":
                place = _step_up(place)
            elif name not in ("", "."):
                place = self._step_down(place, name)
            if place.node == "loop":
                break
        return place

    def _step_down(self, place: Place, name: str) -> Place:
        path = paths.join(place.path, name)
        if place.node == "file":
            return Place(path, "absent", 2)
        if place.node != "folder":
            return Place(path, place.node, place.overshoot + 1)
        listing = self._relations.facts._listing(place.path)
        if (node := listing.node(name)) == "respelt":
            name = listing.spelling(name)
            path, node = paths.join(place.path, name), listing.node(name)
        if node == "respelt":  # only a damaged topology respells a name twice
            return Place(path, "unknown", 1)
        if node == "link":
            return self._follow_link(place.path, path)
        return Place(path, node, 0 if node in ("file", "folder") else 1)

    def _follow_link(self, folder: str, link: str) -> Place:
        self._links_left -= 1
        if self._links_left < 0:
            return Place(link, "loop", 1)
        relations = self._relations
        if (written := relations.facts._link_target(link)) is None:
            return Place(link, "unknown", 1)
        target = self._follow(folder, written)
        if target.node == "loop" or not relations.in_workspace(relations.owner(folder)):
            return target
        return target if relations.in_workspace(self.owner(target)) else Place(link, "exit", 1)


def _step_up(place: Place) -> Place:
    if place.overshoot > 1:
        return Place(paths.parent(place.path), place.node, place.overshoot - 1)
    return Place(paths.parent(place.path), "folder")


class Location(NamedTuple):
    """Everything that routing found out about one argument."""

    argument: str
    basis: Basis
    checkout: Checkout | None = None
    path: str = "."  # as the owner spells it
    exists: bool | None = False  # for a glob, whether its fixed part does
    is_folder: bool = False
    is_glob: bool = False
    lines: Lines | None = None
    candidates: tuple[str, ...] = ()
    uninitialized: Submodule | None = None
    refusal: Refusal | None = None

    @property
    def place(self) -> str:
        """The absolute path, if there is an owner."""
        return paths.join(self.checkout.root, self.path) if self.checkout else self.argument


def locate_root(checkout: Checkout) -> Location:
    return Location(checkout.root, "contained", checkout, exists=True, is_folder=True)


class Router:
    """Routes arguments from home, or from the location that `dir` named."""

    def __init__(
        self,
        relations: Relations,
        *,
        exact: bool = False,
        infers: bool = True,
        dir: Location | None = None,
    ) -> None:
        self.relations = relations
        self.exact = exact
        self._infers = infers and not exact
        self._uninitialized = dir.uninitialized if dir else None
        self.walker = Walker(relations)
        self.base = dir.checkout if dir else relations.home
        first = relations.facts.start
        if dir and dir.checkout:
            first = dir.place if dir.is_folder else paths.parent(dir.place)
            first = first if dir.basis == "contained" and not dir.is_glob else dir.checkout.root
        self._anchors = list(dict.fromkeys([first, self.base.root] if self.base else [first]))
        self._submodule_checkouts: list[Checkout] | None = None

    def locate(self, argument: str) -> Location:
        """Find the checkout that owns an argument. A bad one gets a location with a refusal."""
        if (defect := _explain_bad_path(argument)) is not None:
            return Location(argument, "outside", refusal=reasons.NOT_A_PATH(cause=defect))
        user_home = self.relations.facts.user_home
        found = Location(argument, "outside", refusal=reasons.NOT_A_PATH(cause="it is blank"))
        for interpretation in (
            [Interpretation(argument)] if self.exact else list_interpretations(argument, user_home)
        ):
            if "\0" in interpretation.path:
                return self.locate(interpretation.path)._replace(argument=argument)
            read = self._locate_reading(argument, interpretation)
            if read.exists or read.basis == "ambiguous":
                return read
            found = read if self.exact or interpretation.path.strip() else found
        return found

    def anchored(self, path: str) -> list[Place]:
        """Where a path leads from each place that it may be spelt from, best first."""
        if path.startswith("/"):
            return [self.walker.walk("/", path)]
        home, base = self.relations.home, self.base
        if submodule := self._uninitialized:
            # Nothing exists in it, so a path spelt from home wins if it leads into the submodule.
            from_home = self.walker.walk((home or submodule.parent).root, path)
            if paths.is_within(from_home.path, submodule.root):
                return [from_home]
            return [self.walker.walk(submodule.parent.root, f"{submodule.path}/{path}")]
        places = [self.walker.walk(anchor, path) for anchor in self._anchors]
        if home and base and home.root != base.root:
            from_home = self.walker.walk(home.root, path)
            owner = self.walker.owner(from_home)
            lineage = (
                self.relations.lineage(owner)
                if owner and base not in self.relations.enclosing(home)
                else ()
            )
            if base in (owner, *(submodule.parent for submodule in lineage)):
                places.append(from_home)
        return places

    def in_submodules(self, path: str) -> list[Place]:
        """Where a bare relative path leads in each submodule, whose own files may spell it so."""
        if not self._infers or self.base is None or path.startswith("/") or ".." in path.split("/"):
            return []
        if self._submodule_checkouts is None:
            self._submodule_checkouts = self.relations.submodule_checkouts(self.base)
        return [self.walker.walk(submodule.root, path) for submodule in self._submodule_checkouts]

    def _locate_reading(self, argument: str, interpretation: Interpretation) -> Location:
        places = self.anchored(interpretation.path)
        for place in places:
            if place.node != "absent":
                return self._make_location(argument, interpretation, place)
        # The path does not exist, so take the anchor from which most of its components do.
        nearest = self._make_location(
            argument, interpretation, min(places, key=lambda place: place.overshoot)
        )
        if nearest.basis != "missing":
            return nearest
        elsewhere = self.in_submodules(interpretation.path)
        holders = {place.path: place for place in elsewhere if place.exists}
        if any(place.node == "unknown" for place in elsewhere):
            return nearest._replace(basis="unprobed", exists=None, refusal=None)
        if not holders or self._was_just_deleted(places):
            return nearest
        if len(holders) == 1:
            found = self._make_location(argument, interpretation, *holders.values())
            return found._replace(basis="inferred") if found.basis == "contained" else found
        spellings = sorted(
            paths.join(self.relations.relative_path(path), interpretation.carried)
            for path in holders
        )
        refusal = reasons.AMBIGUOUS_PATH(path=argument, candidates=", ".join(spellings))
        return Location(
            argument,
            "ambiguous",
            lines=interpretation.lines,
            candidates=tuple(spellings),
            refusal=refusal,
        )

    def _was_just_deleted(self, places: list[Place]) -> bool:
        return any(
            self.relations.facts._still_tracks(
                owner.root, paths.strip_folder(owner.root, place.path)
            )
            for place in places
            if (owner := self.walker.owner(place))
        )

    def _make_location(
        self, argument: str, interpretation: Interpretation, place: Place
    ) -> Location:
        if place.node == "loop":
            return Location(argument, "outside", refusal=reasons.LINK_LOOP(path=argument))
        owner = self.walker.owner(place)
        exists = None if place.node == "unknown" else place.exists
        found = Location(argument, "unprobed", exists=exists, lines=interpretation.lines)
        if owner is None and exists is None:
            return found
        if owner is None:
            return found._replace(basis="outside", refusal=reasons.NO_OWNER(path=argument))
        fixed = paths.strip_folder(owner.root, place.path)
        found = found._replace(
            checkout=owner,
            path=paths.join(fixed, interpretation.carried),
            is_folder=place.node == "folder",
            is_glob=bool(interpretation.carried),
        )
        if place.node == "exit":
            return found._replace(basis="link", refusal=reasons.LINK_NOT_FOLLOWED(path=argument))
        if uninitialized := self.relations.submodule_covering(owner, fixed):
            return found._replace(
                basis="uninitialized",
                uninitialized=uninitialized,
                refusal=_explain_uninitialized(uninitialized),
            )
        if exists is None:
            return found
        is_base = self.base is not None and owner.root == self.base.root
        if exists or interpretation.path.startswith("/") or not is_base:
            return found._replace(basis="contained")
        return found._replace(basis="missing")


def _explain_uninitialized(submodule: Submodule) -> Refusal:
    """The refusal for a submodule that is not checked out."""
    from shlex import quote

    root, path = quote(submodule.parent.root), quote(submodule.path)
    return reasons.UNINITIALIZED(path=submodule.path, root=root, quoted=path)


def locate_dir(relations: Relations, dir: str) -> Result[Location, Refusal]:
    """The place that `dir` names, which must exist in a checkout."""
    if defect := _explain_bad_path(dir):
        return Failure(reasons.DIR_UNUSABLE(cause=defect))
    found = Router(relations).locate(dir)
    if found.basis in ("link", "uninitialized"):
        return Success(found)
    if found.exists and found.basis != "inferred" and not found.is_glob:
        return Success(found) if found.checkout else Failure(reasons.DIR_OUTSIDE(dir=dir))
    if "${" in dir:
        return Failure(reasons.DIR_UNEXPANDED(dir=dir))
    return Failure(reasons.DIR_MISSING(dir=dir))


def _explain_bad_path(argument: str) -> str | None:
    if not argument:
        return "it is empty"
    if "\0" in argument:
        return "it holds a NUL byte"
    if len(argument.encode(errors="replace")) > limits.PATH_BYTES:
        return "it is longer than the limit of 4 KiB"
    return None
