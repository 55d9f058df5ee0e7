"""Checkouts that inherit from one another: what each reaches, and by which names."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.routing import paths
from kontext.domain.sharing import reasons
from kontext.domain.sharing.edges import Edge


class Node(NamedTuple):
    knowledge: CheckoutKnowledge
    edges: Sequence[Edge] = ()


Graph = Mapping[str, Node]
"""By root. It has the target of every edge that has no problem."""


class Placed(NamedTuple):
    root: str
    entry: Entry


def reached(graph: Graph, start: str, passes: Callable[[Edge], bool] = bool) -> list[str]:
    """The other checkouts that `start` inherits from: nearest first, then by root."""
    found, level = {start: None}, [start]
    while level:
        edges = (edge for root in level for edge in graph[root].edges if not edge.problem)
        level = sorted({edge.target for edge in edges if passes(edge)} - found.keys())
        found |= dict.fromkeys(level)
    return list(found)[1:]


def admitted(graph: Graph, heir: str, source: str) -> list[Entry] | None:
    """The source's entries that pass the filters on some path to it, or None if all of them do."""
    if source in reached(graph, heir, lambda edge: not edge.is_narrowed):
        return None
    verdicts: dict[tuple[str, ...], bool] = {}

    def is_admitted(entry: Entry) -> bool:
        alike = (entry.file.rpartition("/")[0], *entry.tags)
        if alike not in verdicts:
            verdicts[alike] = source in reached(graph, heir, lambda edge: edge.admits(entry))
        return verdicts[alike]

    return list(filter(is_admitted, graph[source].knowledge.catalog.entries))


def problems(graph: Graph, heir: str) -> Iterator[tuple[str, Edge]]:
    """Yield each faulty edge with the root that states it. A cycle is reported where it closes."""
    order = [heir, *reached(graph, heir)]
    for position, root in enumerate(order):
        for edge in graph[root].edges:
            if edge.problem:
                yield root, edge
            elif edge.target in order[: position + 1] and (
                edge.target == root or root in reached(graph, edge.target)
            ):
                circle = reasons.CIRCULAR(name=edge.setting.source, heir=paths.name_of(edge.target))
                yield root, edge._replace(problem=circle)


def referent(graph: Graph, root: str, name: str) -> Placed | None:
    """The inherited entry that a checkout means by `org/utc`, or by a record folder's bare id."""
    way, _, label = name.removeprefix("kx:").rpartition("/")
    found = [
        Placed(source, entry)
        for source in _sources_named(graph, root, way, label)
        for entry in graph[source].knowledge.catalog.namesakes(label)
    ]
    return found[0] if len(found) == 1 else None


def _sources_named(graph: Graph, root: str, way: str, label: str) -> set[str]:
    edges = [edge for edge in graph[root].edges if not edge.problem and edge.target != root]
    if not way:
        is_own = graph[root].knowledge.catalog.namesakes(label)
        return {edge.target for edge in edges if edge.is_record_folder and not is_own}
    by_path = {each for each in reached(graph, root) if paths.relative_path(root, each) == way}
    # The way to a person's clone differs between worktrees, so its folder's name will do.
    personal = (edge.target for edge in edges if edge.setting.under)
    return by_path or {target for target in personal if paths.name_of(target) == way}
