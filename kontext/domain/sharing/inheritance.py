"""What a checkout inherits, and what overrides what.

Checkouts form a graph, with an edge for each `[[inherit]]` and for each submodule that holds a
folder of records; `nearby` adds those to clones next door. The heir sees a copy of each source that
it reaches, so no snapshot changes.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from shlex import quote
from typing import Literal, NamedTuple

from pyrsistent import pmap

from kontext.domain.knowledge import layout
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.settings import Inherit
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, CrossCheckoutMarks
from kontext.domain.records.entry import Entry
from kontext.domain.records.findings import Finding
from kontext.domain.records.names import get_source_file
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.paths import RepoPath
from kontext.domain.routing.remotes import get_repository_name, remove_credentials
from kontext.domain.sharing import reasons
from kontext.domain.text import fit_line

LABEL = "inherited"

How = Literal["submodule", "settings", "remote", "discovered"]


class Edge(NamedTuple):
    """One checkout's request to inherit another's entries."""

    setting: Inherit
    target: str = ""  # the source's root
    problem: Refusal | None = None
    folders: Sequence[str] = ()  # of the source; if there are any, no others are inherited

    @property
    def is_record_folder(self) -> bool:
        return not (self.setting.line or self.setting.is_remote)

    @property
    def how(self) -> How:
        if self.setting.is_remote:
            return "remote" if self.setting.line else "discovered"
        return "settings" if self.setting.under else "submodule"

    @property
    def is_narrowed(self) -> bool:
        return bool(self.setting.tags or self.folders)

    def admits(self, entry: Entry) -> bool:
        if self.folders and not any(
            paths.is_within(get_source_file(entry.file), f) for f in self.folders
        ):
            return False
        tags = self.setting.tags
        return not tags or any(tag.casefold() in tags for tag in entry.tags)


def list_edges(knowledge: CheckoutKnowledge, submodules: Mapping[str, str]) -> Iterator[Edge]:
    """List what a checkout asks to inherit.

    `submodules` maps the paths of its valid submodules to their names, and only those can be
    sources.
    """
    root, stated = knowledge.view.root, set()
    by_name = {name: path for path, name in submodules.items()}
    for setting in (each for each in knowledge.settings.inherit if not each.is_remote):
        written = paths.parse_repo_path(setting.source)
        if found := written if written in submodules else by_name.get(setting.source):
            stated.add(found)
            yield Edge(setting, paths.join(root, found))
        else:
            yield Edge(
                setting, problem=_explain_bad_source(remove_credentials(setting.source), root)
            )
    for path in (path for path in submodules if path not in stated):
        if held := _find_record_folders(knowledge, path):
            inner = [
                paths.strip_folder(path, f.path) for f in held if not paths.is_within(path, f.path)
            ]
            edge = Edge(Inherit(path, file=".gitmodules"), paths.join(root, path))
            yield edge._replace(folders=inner) if len(inner) == len(held) else edge


def _explain_bad_source(name: str, root: str) -> Refusal:
    parts = set(name.split("/"))
    if ".." in parts or name.startswith(("/", "~")) or ":" in name:
        return reasons.OUTSIDE(name=name, quoted=quote(name))
    if parts <= {"", "."}:
        return reasons.CIRCULAR(name=name, heir=paths.basename(root))
    return reasons.MISSING(name=name, quoted=quote(name))


def _find_record_folders(outer: CheckoutKnowledge, submodule: str) -> list[EntryFolder]:
    """Find the folders of entries that hold a submodule or lie in it.

    A submodule that is not checked out counts if it is named like an ADR folder.
    """
    if layout.is_excluded(outer.settings, submodule):
        return []
    found = [
        folder
        for folder in outer.entry_folders
        if paths.is_within(folder.path, submodule)
        or (paths.is_within(submodule, folder.path) and not folder.is_mixed)
    ]
    by_name = EntryFolder(RepoPath(submodule), "decision", holds_adrs=True, is_guess=True)
    is_named = layout.is_adr_folder_name(paths.basename(submodule))
    return found or ([by_name] if is_named and not layout.explain_foreign_folder(by_name) else [])


def list_folders_in_submodule(outer: CheckoutKnowledge, submodule: str) -> list[EntryFolder]:
    """The superproject's folders of entries, as a submodule with no store spells them."""
    return [
        folder._replace(path=RepoPath(folder.path[len(submodule) + 1 :]))
        for folder in _find_record_folders(outer, submodule)
    ]


class Node(NamedTuple):
    knowledge: CheckoutKnowledge
    edges: Sequence[Edge] = ()


Graph = Mapping[str, Node]
"""By root. It has the target of every edge that has no problem."""


class SourcedEntry(NamedTuple):
    root: str
    entry: Entry


def _list_sources(graph: Graph, start: str, passes: Callable[[Edge], bool] = bool) -> list[str]:
    """The other checkouts that `start` inherits from: nearest first, then by root."""
    found, level = {start: None}, [start]
    while level:
        edges = (edge for root in level for edge in graph[root].edges if not edge.problem)
        level = sorted({edge.target for edge in edges if passes(edge)} - found.keys())
        found |= dict.fromkeys(level)
    return list(found)[1:]


def _select_admitted_entries(graph: Graph, heir: str, source: str) -> list[Entry] | None:
    """The source's entries that pass the filters on some path to it, or None if all of them do."""
    if source in _list_sources(graph, heir, lambda edge: not edge.is_narrowed):
        return None
    verdicts: dict[tuple[str, ...], bool] = {}

    def is_admitted(entry: Entry) -> bool:
        alike = (entry.file.rpartition("/")[0], *entry.tags)
        if alike not in verdicts:
            verdicts[alike] = source in _list_sources(graph, heir, lambda edge: edge.admits(entry))
        return verdicts[alike]

    return list(filter(is_admitted, graph[source].knowledge.catalog.entries))


def list_problems(graph: Graph, heir: str) -> Iterator[tuple[str, Edge]]:
    """Yield each faulty edge with the root that states it. A cycle is reported where it closes."""
    order = [heir, *_list_sources(graph, heir)]
    for position, root in enumerate(order):
        for edge in graph[root].edges:
            if edge.problem:
                yield root, edge
            elif edge.setting.is_remote:  # Two repositories may well name each other.
                continue
            elif edge.target in order[: position + 1] and (
                edge.target == root or root in _list_sources(graph, edge.target)
            ):
                circle = reasons.CIRCULAR(
                    name=edge.setting.source, heir=paths.basename(edge.target)
                )
                yield root, edge._replace(problem=circle)


def find_referent(graph: Graph, root: str, name: str) -> SourcedEntry | None:
    """The inherited entry that a checkout means by `org/utc`, or by a record folder's bare id."""
    way, _, label = name.removeprefix("kx:").rpartition("/")
    found = [
        SourcedEntry(source, entry)
        for source in _find_sources_named(graph, root, way, label)
        for entry in graph[source].knowledge.catalog.namesakes(label)
    ]
    return found[0] if len(found) == 1 else None


def _find_sources_named(graph: Graph, root: str, way: str, label: str) -> set[str]:
    edges = [edge for edge in graph[root].edges if not edge.problem and edge.target != root]
    if not way:
        is_own = graph[root].knowledge.catalog.namesakes(label)
        return {edge.target for edge in edges if edge.is_record_folder and not is_own}
    by_path = {
        each for each in _list_sources(graph, root) if paths.relative_path(root, each) == way
    }
    # The way to a person's clone differs between worktrees, so its folder's name will do.
    personal = (edge.target for edge in edges if edge.setting.under)
    by_folder = {target for target in personal if paths.basename(target) == way}
    unpinned = _name_unpinned_sources(graph, root).items()
    by_remote = {
        target
        for target, name in unpinned
        if way.lower() == name.lower() or way == paths.basename(target)
    }
    return by_path or by_folder or by_remote


def _list_edges_from(graph: Graph, start: str) -> list[Edge]:
    """The edges that lead to `start`'s sources, nearest first."""
    roots = (start, *_list_sources(graph, start))
    return [edge for root in roots for edge in graph[root].edges if not edge.problem]


def _name_unpinned_sources(graph: Graph, start: str) -> dict[str, str]:
    """Their repositories' names by root. Unlike their folders', those are the same for all."""
    edges = (edge for edge in reversed(_list_edges_from(graph, start)) if edge.setting.is_remote)
    return {edge.target: get_repository_name(edge.setting.source) for edge in edges}


class Override(NamedTuple):
    old: SourcedEntry
    new: SourcedEntry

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
    def problems(self) -> list[Refusal]:
        return [e.problem for _, e in list_problems(self.graph, self.heir.view.root) if e.problem]

    @property
    def refusals(self) -> list[Refusal]:
        """The problems that any answer notes."""
        return [each for each in self.problems if each.code not in reasons.ONLY_FOR_STATUS]

    def explain_source(self, source: CheckoutKnowledge) -> How:
        """How it came to be a source. What comes through an unpinned source is unpinned too."""
        heir, root = self.heir.view.root, source.view.root
        edges = _list_edges_from(self.graph, heir)
        is_binding = root in _list_sources(
            self.graph, heir, lambda edge: not edge.setting.is_remote
        )
        edges = [edge for edge in edges if edge.setting.is_remote != is_binding]
        direct = [edge for edge in edges if edge.target == root]
        above = (edge for edge in edges if root in _list_sources(self.graph, edge.target))
        return (direct[0] if direct else next(above)).how

    def findings(self) -> Iterator[Finding]:
        """The problems as `check` reports them.

        Only a mistake in the heir's own settings is an error.
        """
        heir = self.heir.view.root
        for root, (setting, _, problem, _) in list_problems(self.graph, heir):
            assert problem is not None
            is_ours = root == heir and not setting.under and problem.code == "bad_source"
            way = "" if setting.under else paths.relative_path(heir, root)
            file, message = paths.join(way, setting.file), f"{problem.message} {problem.hint}"
            yield Finding("error" if is_ours else "warning", file, setting.line or 1, message)

    def may_name(self, name: str) -> bool:
        """Whether a name is an inherited entry's, or could be if its source were fetched."""
        root, way = self.heir.view.root, name.removeprefix("kx:").rpartition("/")[0]
        return find_referent(self.graph, root, name) is not None or any(
            paths.is_within(paths.join(root, way), edge.target)
            or (edge.is_record_folder and not way)
            for _, edge in list_problems(self.graph, root)
            if edge.target and edge.target not in self.graph
        )

    def may_name_unpinned(self, name: str, has_remotes: bool) -> bool:
        """Whether a name could be that of an entry in a clone next door, on some machine.

        A gate never looks for such clones, so that it decides the same everywhere.
        """
        way, settings = name.removeprefix("kx:").rpartition("/")[0], self.heir.settings
        pinned = {paths.relative_path(self.heir.view.root, root) for root in self.graph}
        may_have_one = any(each.is_remote for each in settings.inherit) or (
            has_remotes and settings.discover
        )
        return may_have_one and way not in ("", *pinned) and "/" not in way.removeprefix("../")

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
        way = paths.strip_folder(root, source.view.root) if is_inside else None
        way = _name_unpinned_sources(self.graph, root).get(source.view.root, way)
        return f"{way or paths.basename(source.view.root)}/{label}"


def resolve_inheritance(
    graph: Graph, heir: str, left_out: Mapping[str, Collection[str]] = pmap()
) -> Inheritance:
    """`left_out` has, by source, the files of the records that are for other repositories."""
    own, order = graph[heir].knowledge, _list_sources(graph, heir)
    if not order:
        return Inheritance(own, (), graph)
    shown = {root: _select_admitted_entries(graph, heir, root) for root in order}
    overrides = [
        each
        for root in (heir, *order)
        for each in _find_overrides(graph, root, shown.get(root))
        if each.old.root != heir  # in a circle, a source still has no say over the heir's own
    ]
    replaced = {(o.old.root, str(o.old.entry.file)) for o in overrides if o.is_binding}
    if len(order) > 1:
        shown, replaced = _drop_copies(graph, shown, replaced)

    def see(root: str) -> CheckoutKnowledge:
        overridden = {file for place, file in replaced if place == root}
        seen, others = (
            graph[root].knowledge.as_seen(shown[root], overridden),
            left_out.get(root, ()),
        )
        marks = dict.fromkeys(others, ("for other repositories",))
        ties = _mark_overrides(graph, root, overrides)._replace(label=LABEL, marks=marks)
        return seen._replace(catalog=seen.catalog.as_seen(None, (), others), ties=ties)

    sources = list(map(see, order))
    ties = _mark_overrides(graph, heir, overrides)._replace(
        marks=_mark_retired_foundations(graph, heir, sources)
    )
    return Inheritance(own._replace(ties=ties), sources, graph, overrides)


def _find_overrides(graph: Graph, root: str, shown: Sequence[Entry] | None) -> Iterator[Override]:
    knowledge, edges = graph[root]
    for entry in () if not edges else knowledge.catalog.entries if shown is None else shown:
        if entry.supersedes:
            named = (find_referent(graph, root, name) for name in entry.supersedes)
            yield from (Override(old, SourcedEntry(root, entry)) for old in named if old)


def _drop_copies(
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


def _mark_overrides(graph: Graph, root: str, overrides: Iterable[Override]) -> CrossCheckoutMarks:
    older: dict[str, list[str]] = {}
    newer: dict[str, list[str]] = {}
    for old, new in overrides:
        for refs, own, other in ((older, new, old), (newer, old, new)):
            if own.root == root:
                ref = graph[other.root].knowledge.ref(other.entry)
                refs.setdefault(own.entry.file, []).append(ref)
    return CrossCheckoutMarks(supersedes=older, superseded_by=newer)


def _mark_retired_foundations(
    graph: Graph, heir: str, sources: Sequence[CheckoutKnowledge]
) -> dict[str, list[str]]:
    """Marks for the heir's entries that extend or link an inherited one which is retired."""
    catalog, marks = graph[heir].knowledge.catalog, {}
    seen = {source.view.root: source.catalog for source in sources}
    for file, record in catalog.records.items():
        entry = record.entry
        if entry and (record.links or entry.extends) and catalog.is_active(entry):
            replaced = [find_referent(graph, heir, name) for name in entry.supersedes]
            named = {
                name: find_referent(graph, heir, name) for name in (*entry.extends, *record.links)
            }
            marks[file] = [
                fit_line(f"rests on {seen[it.root].status(it.entry)} {name}")
                for name, it in named.items()
                if it and it not in replaced and seen[it.root].is_retired(it.entry)
            ]
    return marks
