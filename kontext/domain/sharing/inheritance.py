"""What a checkout inherits, and what overrides what. No source's own snapshot is changed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.findings import Finding
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, Ties
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.sharing.graph import Graph, Placed, admitted, problems, reached, referent
from kontext.domain.text import one_line

LABEL = "inherited"


class Override(NamedTuple):
    old: Placed
    new: Placed

    @property
    def is_binding(self) -> bool:
        """Whether it takes effect. Superseding the successor does not bring the old entry back."""
        return self.new.entry.status in ("accepted", "superseded")


class Inheritance(NamedTuple):
    """A checkout that inherits, called the heir, with its sources and the overrides among them."""

    heir: CheckoutKnowledge
    sources: Sequence[CheckoutKnowledge]  # as the heir sees them, nearest first
    graph: Graph
    overrides: Sequence[Override] = ()

    @property
    def refusals(self) -> list[Refusal]:
        return [e.problem for _, e in problems(self.graph, self.heir.view.root) if e.problem]

    def findings(self) -> Iterator[Finding]:
        """The problems as `check` reports them.

        Only a mistake in the heir's own settings is an error.
        """
        heir = self.heir.view.root
        for root, (setting, _, problem, _) in problems(self.graph, heir):
            assert problem is not None
            is_ours = root == heir and not setting.under and problem.code == "bad_source"
            way = "" if setting.under else paths.relative_path(heir, root)
            file, message = paths.join(way, setting.file), f"{problem.message} {problem.hint}"
            yield Finding("error" if is_ours else "warning", file, setting.line or 1, message)

    def may_name(self, name: str) -> bool:
        """Whether a name is an inherited entry's, or could be if its source were fetched."""
        root, way = self.heir.view.root, name.removeprefix("kx:").rpartition("/")[0]
        return referent(self.graph, root, name) is not None or any(
            paths.is_within(paths.join(root, way), edge.target)
            or (edge.is_record_folder and not way)
            for _, edge in problems(self.graph, root)
            if edge.target and edge.target not in self.graph
        )

    def governing_files(self, source: CheckoutKnowledge, files: Iterable[str]) -> list[Entry]:
        """The source's entries that govern these files of the heir, but for files inside the
        source.
        """
        way = paths.relative_path(self.heir.view.root, source.view.root)
        return source.catalog.governing_files(f for f in files if not paths.is_within(f, way))

    def name_of(self, source: CheckoutKnowledge, entry: Entry) -> str:
        """What the heir's entries call an inherited one."""
        root, label = self.heir.view.root, source.catalog.label(entry)
        is_inside = paths.is_within(source.view.root, root)
        way = paths.beneath(root, source.view.root) if is_inside else None
        return f"{way or paths.name_of(source.view.root)}/{label}"


def inherit(graph: Graph, heir: str) -> Inheritance:
    own, order = graph[heir].knowledge, reached(graph, heir)
    if not order:
        return Inheritance(own, (), graph)
    shown = {root: admitted(graph, heir, root) for root in order}
    overrides = [
        each
        for root in (heir, *order)
        for each in _overrides_in(graph, root, shown.get(root))
        if each.old.root != heir  # in a circle, a source still has no say over the heir's own
    ]
    replaced = {(o.old.root, str(o.old.entry.file)) for o in overrides if o.is_binding}
    if len(order) > 1:
        shown, replaced = _without_copies(graph, shown, replaced)
    sources = [
        graph[root]
        .knowledge.as_seen(shown[root], {file for place, file in replaced if place == root})
        ._replace(ties=_ties(graph, root, overrides)._replace(label=LABEL))
        for root in order
    ]
    ties = _ties(graph, heir, overrides)._replace(marks=_lost_foundations(graph, heir, sources))
    return Inheritance(own._replace(ties=ties), sources, graph, overrides)


def _overrides_in(graph: Graph, root: str, shown: Sequence[Entry] | None) -> Iterator[Override]:
    knowledge, edges = graph[root]
    for entry in () if not edges else knowledge.catalog.entries if shown is None else shown:
        if entry.supersedes:
            named = (referent(graph, root, name) for name in entry.supersedes)
            yield from (Override(old, Placed(root, entry)) for old in named if old)


def _without_copies(
    graph: Graph, shown: Mapping[str, list[Entry] | None], replaced: set[tuple[str, str]]
) -> tuple[dict[str, list[Entry] | None], set[tuple[str, str]]]:
    """Count an entry once where two sources both bring it, and as overridden if either copy is."""

    def identity(root: str, file: str) -> tuple[str, Sequence[str]]:
        return file, graph[root].knowledge.catalog.records[file].blobs[:1] or (root,)

    first: dict[tuple[str, Sequence[str]], str] = {}
    kept = dict(shown)
    for root, some in shown.items():
        entries = graph[root].knowledge.catalog.entries if some is None else some
        new = [e for e in entries if first.setdefault(identity(root, e.file), root) == root]
        kept[root] = some if len(new) == len(entries) else new
    return kept, replaced | {(first.get(identity(r, file), r), file) for r, file in replaced}


def _ties(graph: Graph, root: str, overrides: Iterable[Override]) -> Ties:
    older: dict[str, list[str]] = {}
    newer: dict[str, list[str]] = {}
    for old, new in overrides:
        for refs, own, other in ((older, new, old), (newer, old, new)):
            if own.root == root:
                ref = graph[other.root].knowledge.ref(other.entry)
                refs.setdefault(own.entry.file, []).append(ref)
    return Ties(supersedes=older, superseded_by=newer)


def _lost_foundations(
    graph: Graph, heir: str, sources: Sequence[CheckoutKnowledge]
) -> dict[str, list[str]]:
    """Marks for the heir's entries that extend or link an inherited one which is retired."""
    catalog, marks = graph[heir].knowledge.catalog, {}
    seen = {source.view.root: source.catalog for source in sources}
    for file, record in catalog.records.items():
        entry = record.entry
        if entry and (record.links or entry.extends) and catalog.is_active(entry):
            replaced = [referent(graph, heir, name) for name in entry.supersedes]
            named = {name: referent(graph, heir, name) for name in (*entry.extends, *record.links)}
            marks[file] = [
                one_line(f"rests on {seen[it.root].status(it.entry)} {name}")
                for name, it in named.items()
                if it and it not in replaced and seen[it.root].is_retired(it.entry)
            ]
    return marks
