"""Routes as callers see them, for one path or a hundred thousand, and their order of commits."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import repeat

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.domain import limits
from kontext.domain.refusals import make_note
from kontext.domain.routing import paths
from kontext.domain.routing.git_dirs import explain_defect
from kontext.domain.routing.path_arguments import Lines, is_plain
from kontext.domain.routing.relations import Relation, Relations
from kontext.domain.routing.router import Basis, Location, Router
from kontext.domain.routing.topology import Listing, Node

_SURELY_WITHIN_LIMIT = limits.PATH_BYTES // 8  # for a folder and a name, at 4 bytes a character


@dataclass(frozen=True, slots=True)
class Route:
    """Which checkout owns an argument, and why."""

    input: str
    owner: str | None
    relation: Relation | None
    path: str | None
    lines: Lines | None
    exists: bool | None
    basis: Basis
    has_store: bool
    in_workspace: bool
    candidates: PVector[str]
    note: str | None


def _describe_route(router: Router, found: Location) -> Route:
    owner = found.checkout
    if owner and owner._defect:  # its files can be read, but nothing can be committed from there
        refusal = explain_defect(owner.root, owner._defect)
        owner, found = None, found._replace(basis="unusable", refusal=refusal)
    return Route(
        input=found.argument,
        owner=owner.root if owner else None,
        relation=router.relations.relation(owner) if owner else None,
        path=found.path if owner else None,
        lines=found.lines,
        exists=found.exists,
        basis=found.basis,
        has_store=owner is not None and owner.has_store,
        in_workspace=router.relations.in_workspace(owner),
        candidates=pvector(found.candidates),
        note=make_note(found.refusal).message if found.refusal else None,
    )


def route_all(router: Router, arguments: Sequence[str]) -> PVector[Route]:
    """One route for each argument, in order."""
    routed: dict[str, Route] = {}
    for like, folder, names in route_by_folder(router, arguments):
        routed[like.input] = like
        there = (like.path or "").removesuffix(like.input[len(folder) :])
        shared = (like.exists, like.basis, like.has_store, like.in_workspace, like.candidates, None)
        for name in names:
            argument = folder + name
            routed[argument] = Route(
                argument, like.owner, like.relation, there + name, None, *shared
            )
    return pvector(map(routed.__getitem__, arguments))


def route_by_folder(
    router: Router, arguments: Iterable[str]
) -> Iterator[tuple[Route, str, Sequence[str]]]:
    """Route the arguments, yielding each route with its folder and the other names that it fits.

    Plain files of one folder differ only in their names, so one of them is routed for all.
    """
    by_folder: defaultdict[str, list[str]] = defaultdict(list)
    for argument in arguments:
        cut = argument.rfind("/") + 1
        by_folder[argument[:cut]].append(argument[cut:])
    for folder, names in by_folder.items():
        typical, odd = _group_by_presence(router, folder, names) if len(names) > 1 else ({}, names)
        for nodes, (first, *rest) in typical.items():
            route = _describe_route(router, router.locate(folder + first))
            # If only a submodule has a name, it matters whether home has just deleted that name.
            fits = route.basis == "contained" or (route.basis == "missing" and "file" not in nodes)
            yield route, folder, rest if fits else ()
            odd += [] if fits else rest
        yield from (
            (_describe_route(router, router.locate(folder + name)), folder, ()) for name in odd
        )


def _group_by_presence(
    router: Router, folder: str, names: list[str]
) -> tuple[dict[tuple[Node, ...], list[str]], list[str]]:
    """Group plain file names by the folders that have them, and set the other names apart."""
    if not _is_simple(folder, longest=len(folder)):
        return {}, names
    listings, special = _list_possible_folders(router, folder)
    odd = special.intersection(names)
    if not _is_simple("".join(names), longest=max(map(len, names))):
        odd.update(name for name in names if not _is_simple(name, longest=len(name)))
    plain = [name for name in names if name not in odd] if odd else names
    groups: defaultdict[tuple[Node, ...], list[str]] = defaultdict(list)
    probed = zip(*(each.nodes(plain) for each in listings), strict=True) if listings else repeat(())
    for name, nodes in zip(plain, probed, strict=False):
        groups[nodes].append(name)
    for nodes in [nodes for nodes in groups if not {"file", "absent"}.issuperset(nodes)]:
        odd.update(groups.pop(nodes))
    return groups, sorted(odd)


def _is_simple(text: str, longest: int) -> bool:
    return longest < _SURELY_WITHIN_LIMIT and "\0" not in text and is_plain(text)


def _list_possible_folders(router: Router, folder: str) -> tuple[list[Listing], set[str]]:
    """List the folders that `folder` may mean, and the names in it that must be routed singly."""
    anchored = router.anchored(folder)
    owners = [owner for place in anchored if (owner := router.walker.owner(place))]
    submodules = (path for owner in owners for path in router.relations.declared_submodules(owner))
    special = {
        "",
        ".",
        "..",
        *map(paths.basename, [*submodules, router.base.root if router.base else ""]),
    }
    places = [*anchored, *(router.in_submodules(folder) if router.base in owners else ())]
    facts = router.relations.facts
    listings = [facts._listing(p.path) for p in places if p.node in ("folder", "unknown")]
    return listings, special


@dataclass(frozen=True, slots=True)
class Group:
    """One commit: an owner's paths, and the gitlinks that earlier groups will have moved."""

    owner: str
    paths: PVector[str]
    gitlinks: PVector[str]
    notes: PVector[str] = pvector()  # its routes', such as that a submodule is not checked out


def plan_routes(relations: Relations, routes: Iterable[Route]) -> PVector[Group]:
    """Group each owner's paths, once each. A path with no owner is in no group."""
    owned: dict[str, dict[str, None]] = {}
    notes: dict[str, dict[str, None]] = {}
    for route in routes:
        if route.owner is not None and route.path is not None:
            owned.setdefault(route.owner, {})[route.path] = None
            if route.note:
                notes.setdefault(route.owner, {})[route.note] = None
    groups = plan_commit_order(relations, owned)
    return pvector(replace(it, notes=pvector(notes.get(it.owner, ()))) for it in groups)


def plan_commit_order(relations: Relations, owned: Mapping[str, Iterable[str]]) -> PVector[Group]:
    """Order the owners so that submodules come before the checkouts that declare them."""
    gitlinks: dict[str, set[str]] = {}
    depths: dict[str, int] = {}
    for root in owned:
        checkout = relations.owner(root)
        lineage = relations.lineage(checkout) if checkout else []
        depths[root] = len(lineage)
        for height, submodule in enumerate(lineage, 1):
            gitlinks.setdefault(submodule.parent.root, set()).add(submodule.path)
            depths[submodule.parent.root] = len(lineage) - height
    return pvector(
        Group(root, pvector(owned.get(root, ())), pvector(sorted(gitlinks.get(root, ()))))
        for root in sorted(depths, key=lambda root: (-depths[root], root))
    )
