"""Which planned pieces of work could touch one file, judged from their paths alone.

Each path becomes a pattern from the root of its outermost superproject, so a file has one spelling
in every worktree. Two patterns overlap if any name at all could match both.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import takewhile
from typing import NamedTuple

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.domain.records.globs import compile_glob, is_exclusion
from kontext.domain.routing import paths
from kontext.domain.routing.path_arguments import has_wildcard, list_interpretations
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.router import Location, Router
from kontext.domain.routing.topology import Checkout

_TOKEN = re.compile(r"\[[!^]?+\]?+[^\]]*\]|\\.|.", re.DOTALL)
_HAS_EXTENSION = re.compile(r"[^/]\.[^/*]+\Z")


@dataclass(frozen=True, slots=True)
class ClaimOverlap:
    claims: PVector[str]  # two names, sorted
    paths: PVector[str]  # a path of each, as it was given


class _Pattern(NamedTuple):
    claim: str
    argument: str
    fixed: tuple[str, ...]  # the clone, then the components before the first wildcard
    wild: tuple[str, ...]
    is_file: bool  # otherwise it also covers whatever lies beneath


def find_claim_overlaps(
    relations: Relations, known: Sequence[Checkout], claims: Mapping[str, Sequence[str]]
) -> PVector[ClaimOverlap]:
    """One overlap for each pair of claims. `known` are the topology's checkouts."""
    router = Router(relations)
    submodules = {each.common_dir: each for each in known if relations.as_submodule(each)}
    by_fixed: dict[tuple[str, ...], list[_Pattern]] = {}
    for claim, arguments in claims.items():
        for argument in (each for each in arguments if not is_exclusion(each)):
            found = router.locate(argument)
            for place in [router.locate(each) for each in found.candidates] or [found]:
                for shape in _list_shapes(router, submodules, place):
                    by_fixed.setdefault(shape[0], []).append(_Pattern(claim, argument, *shape))
    met: dict[tuple[str, str], tuple[str, str]] = {}
    for fixed, patterns in sorted(by_fixed.items()):
        above = [each for n in range(len(fixed)) for each in by_fixed.get(fixed[: n + 1], ())]
        for inner in patterns:
            for outer in above:
                first, second = sorted([outer, inner])
                pair = first.claim, second.claim
                if first.claim != second.claim and pair not in met and _can_meet(outer, inner):
                    met[pair] = first.argument, second.argument
    return pvector(ClaimOverlap(pvector(pair), pvector(met[pair])) for pair in sorted(met))


def _list_shapes(
    router: Router, submodules: Mapping[str, Checkout], found: Location
) -> Iterator[tuple[tuple[str, ...], tuple[str, ...], bool]]:
    """The last three fields of each pattern that a location stands for."""
    if found.refusal and found.refusal.code == "bad_path":
        return
    relations = router.relations
    written = list_interpretations(found.argument, relations.facts.user_home)[-1]
    carried = written.carried if found.is_glob or found.checkout is None else ""
    if found.checkout is None:
        clone, place = "", router.anchored(written.path)[0].path
    else:
        checkout = submodules.get(found.checkout.common_dir, found.checkout)
        top = relations.outermost(checkout)
        within = found.path.removesuffix(carried).rstrip("/")
        clone, place = (
            top.common_dir,
            paths.join(paths.strip_folder(top.root, checkout.root), within),
        )
    fixed = (clone, *(part for part in place.split("/") if part not in ("", ".")))
    if not carried:
        is_named_like_a_file = bool(_HAS_EXTENSION.search(place))
        yield fixed, (), not found.is_folder if found.exists else is_named_like_a_file
        return
    if "[" in carried and not has_wildcard(carried.replace("[", "")):  # as in `app/[id]/page.tsx`
        yield (*fixed, *carried.split("/")), (), bool(_HAS_EXTENSION.search(carried))
    # As in an entry's `paths`, a glob with no slash matches at any depth.
    for spelling in compile_glob(f"/{carried}" if "/" in found.argument else carried).spellings():
        parts = spelling.split("/")
        plain = list(takewhile(lambda part: not has_wildcard(part), parts))
        yield (*fixed, *plain), tuple(parts[len(plain) :]), bool(_HAS_EXTENSION.search(spelling))


def _can_meet(outer: _Pattern, inner: _Pattern) -> bool:
    """`outer`'s fixed part begins `inner`'s."""
    if not outer.wild:
        return True
    between = (re.sub(r"[*?[\\]", r"\\\g<0>", part) for part in inner.fixed[len(outer.fixed) :])
    ours = [*outer.wild, *([] if outer.is_file else ["**"])]
    theirs = [*between, *inner.wild, *([] if inner.is_file else ["**"])]
    return _intersect(ours, theirs, "**", _can_name_the_same)


def _can_name_the_same(ours: str, theirs: str) -> bool:
    return _intersect(_TOKEN.findall(ours), _TOKEN.findall(theirs), "*", _share_a_character)


def _share_a_character(ours: str, theirs: str) -> bool:
    """Two sets of ranges that meet do so at the end of a range, or next to one."""
    near = {chr(ord(each) + step) for each in ours + theirs for step in (-1, 0, 1)} - {"/"}
    return any(_matches(ours, each) and _matches(theirs, each) for each in near)


def _matches(token: str, character: str) -> bool:
    if token.startswith("\\"):
        return token[-1] == character
    return fnmatchcase(character, token.replace("[^", "[!", 1))


def _intersect(
    ours: Sequence[str], theirs: Sequence[str], star: str, meet: Callable[[str, str], bool]
) -> bool:
    """Whether one sequence matches both patterns, in which `star` stands for any run of items."""
    reached = {(0, 0)}
    for i, mine in enumerate([*ours, None]):
        for j, other in enumerate([*theirs, None]):
            if (i, j) not in reached:
                continue
            if star in (mine, other):  # a star ends here, or takes the other's item
                reached |= {(i + 1, j), (i, j + 1)}
            elif mine is not None and other is not None and meet(mine, other):
                reached.add((i + 1, j + 1))
    return (len(ours), len(theirs)) in reached
