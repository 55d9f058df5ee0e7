"""Which of the clones nearby are a checkout's sources, and why.

A source is named by its remote, or is discovered: a records repository of the checkout's own owner.
Whoever names it, it is the asking checkout's remotes and approvals that let it in. A repository
therefore gains nothing by naming a private clone through another source.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from shlex import join
from typing import NamedTuple

from kontext.domain.knowledge.settings import Inherit
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.remotes import get_repository_name, have_same_owner, identify_remote
from kontext.domain.sharing import reasons
from kontext.domain.sharing.inheritance import Edge

_LIKENESS = 0.75


class Clone(NamedTuple):
    root: str
    remotes: Mapping[str, str]  # each URL by its identity
    is_records: bool = False
    problem: Refusal | None = None  # why it cannot be read
    is_beside: bool = True  # and not only in one of a person's `clones` folders


class Neighbourhood(NamedTuple):
    """All that decides a checkout's unpinned sources."""

    heir: str
    folder: str  # where a missing source should be cloned
    own_remotes: Collection[str]  # identities whose owners need no approval
    approved: Collection[str]
    present: Collection[str]  # identities of the heir, and of all that answers for it already
    discovers: bool
    clones: Sequence[Clone]
    starts: Collection[str]  # roots of the heir and of its other sources
    named: Mapping[str, Sequence[Inherit]]  # the remotes that each root's settings name

    def is_own(self, identity: str) -> bool:
        return any(have_same_owner(identity, own) for own in self.own_remotes)


def choose_sources(around: Neighbourhood) -> dict[str, list[Edge]]:
    """The edges to unpinned sources, by the root that each leaves. Some have a problem."""
    edges: dict[str, list[Edge]] = {}
    pending = sorted(around.starts)
    # A named source keeps its tags, so discovery comes after the names, and passes over those.
    for is_discovering in (False, True):
        found = list(_discover(around, edges)) if is_discovering and around.discovers else []
        pending += (edge.target for edge in found if not edge.problem)
        edges.get(around.heir, []).extend(found)
        for root in pending:  # The list grows as sources name others.
            if root not in edges:
                stated = around.named.get(root, ())
                edges[root] = [edge for each in stated for edge in _follow_name(around, each)]
                pending += (edge.target for edge in edges[root] if not edge.problem)
    return edges


def _follow_name(around: Neighbourhood, setting: Inherit) -> Iterator[Edge]:
    url, identity = setting.source, identify_remote(setting.source) or ""
    copies = _list_copies(around, {identity})
    if identity in around.present or any(_is_present(around, each) for each in copies):
        return
    is_admitted = around.is_own(identity) or identity in around.approved
    approve = join(["kontext", "inherit", "--remote", url])
    if not copies:
        clone = join(["git", "clone", url, _choose_clone_folder(around, url)])
        yield Edge(setting, problem=reasons.NOT_CLONED(url=url, command=clone))
    if not is_admitted:
        yield Edge(setting, problem=reasons.NOT_APPROVED(url=url, command=approve))
    elif copies:
        yield from _choose_copy(setting, copies)


def find_similar_remote(identity: str, remotes: Mapping[str, str]) -> str | None:
    """The URL that a mistyped one may stand for. One owner's URLs differ only in their names."""
    from difflib import get_close_matches

    names = [paths.basename(each) for each in remotes]
    alike = get_close_matches(paths.basename(identity), names, cutoff=_LIKENESS)
    named = [each for each in remotes if paths.basename(each) in alike]
    return next((remotes[each] for each in get_close_matches(identity, named, 1, _LIKENESS)), None)


def _choose_clone_folder(around: Neighbourhood, url: str) -> str:
    """Another repository of the same name may be there already, and git would refuse its folder."""
    # A name such as `.claude` would put a stranger's files where other programs obey them.
    place = paths.join(around.folder, get_repository_name(url).lstrip(".") or "records")
    taken = {around.heir, *(clone.root for clone in around.clones)}
    choices = (place, *(f"{place}-{number}" for number in range(2, len(taken) + 2)))
    return next(each for each in choices if each not in taken)


def _discover(around: Neighbourhood, edges: Mapping[str, Sequence[Edge]]) -> Iterator[Edge]:
    reached = {edge.target for each in edges.values() for edge in each}
    seen = {each for clone in around.clones if clone.root in reached for each in clone.remotes}
    for clone in sorted((each for each in around.clones if each.is_records), key=_rank_copy):
        own = [url for identity, url in clone.remotes.items() if around.is_own(identity)]
        if own and seen.isdisjoint(clone.remotes) and not _is_present(around, clone):
            copies = [clone, *(c for c in _list_copies(around, clone.remotes) if c != clone)]
            seen.update(identity for each in copies for identity in each.remotes)
            yield from _choose_copy(Inherit(own[0], is_remote=True), copies)


def _is_present(around: Neighbourhood, clone: Clone) -> bool:
    return clone.root in around.starts or any(each in around.present for each in clone.remotes)


def _list_copies(around: Neighbourhood, identities: Collection[str]) -> list[Clone]:
    copies = (c for c in around.clones if any(each in c.remotes for each in identities))
    return sorted(copies, key=_rank_copy)


def _rank_copy(clone: Clone) -> tuple[bool, bool, bool, str]:
    """Prefer one that can be read, then one next door, then one with the repository's name."""
    is_renamed = paths.basename(clone.root) not in map(get_repository_name, clone.remotes.values())
    return clone.problem is not None, not clone.is_beside, is_renamed, clone.root


def _choose_copy(setting: Inherit, copies: Sequence[Clone]) -> Iterator[Edge]:
    first, *others = copies
    yield Edge(setting, first.root, first.problem)
    for other in others:
        twice = reasons.CLONED_TWICE(url=setting.source, used=first.root, other=other.root)
        yield Edge(setting, other.root, twice)
