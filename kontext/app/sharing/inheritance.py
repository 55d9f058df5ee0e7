"""The checkouts that one inherits from, each read at its pin, and their entries by reference."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from shlex import quote
from typing import NamedTuple

from pyrsistent import pmap

from kontext.adapters.errors import OutOfTime
from kontext.adapters.git.config import has_remotes
from kontext.adapters.user_sources import read_personal_sources, resolve_user_path
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.notes import attempt_quietly
from kontext.domain import limits
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, View, ViewMode
from kontext.domain.records.entry import Entry
from kontext.domain.records.findings import Finding
from kontext.domain.routing import paths
from kontext.domain.routing.git_dirs import explain_defect
from kontext.domain.routing.references import parse_reference
from kontext.domain.routing.topology import Checkout
from kontext.domain.sharing import reasons
from kontext.domain.sharing.inheritance import (
    Edge,
    Graph,
    Inheritance,
    Node,
    find_referent,
    list_edges,
    resolve_inheritance,
)


def read_inheritance(
    call: Call,
    heir: CheckoutKnowledge,
    *,
    only_committed: bool = False,
    with_personal: bool = True,
    with_unpinned: bool = True,
    pins: Mapping[str, str] = pmap(),
) -> Inheritance:
    """Read what a checkout inherits.

    A submodule's working tree is read if it is at its pin, and `pins` replaces the pins of some
    roots. Clones next door differ between machines, so a gate asks for none: `with_unpinned`
    leaves them out, and so does `only_committed`.
    """
    walk = _Walk(call, only_committed, with_personal, pins, {})
    walk.visit(heir, ())
    if with_unpinned and not only_committed:
        walk.add_unpinned(heir.view)
    return resolve_inheritance(walk.graph, heir.view.root, _find_left_out(call, heir, walk.graph))


def _find_left_out(call: Call, heir: CheckoutKnowledge, graph: Graph) -> dict[str, set[str]]:
    """By source, the records that are for other repositories."""
    catalogs = {root: it.knowledge.catalog for root, it in graph.items() if root != heir.view.root}
    if not any(catalog.audiences for catalog in catalogs.values()):
        return {}
    from kontext.app.knowledge.audience import read_repository_names
    from kontext.domain.knowledge.audience import find_left_out

    names = read_repository_names(call, heir.view)
    return {root: find_left_out(catalog, names) for root, catalog in catalogs.items()}


def read_name_test(call: Call, heir: CheckoutKnowledge) -> Callable[[str], bool]:
    """Whether a name may be an inherited entry's, whichever clones this machine has."""
    inheritance = read_inheritance(call, heir, with_unpinned=False)
    is_shared = has_remotes(heir.view.dirs.common_dir)
    return lambda name: inheritance.may_name(name) or inheritance.may_name_unpinned(name, is_shared)


class _Walk(NamedTuple):
    # As two closures, these would form a cycle that keeps every call's entries until a collection.
    call: Call
    only_committed: bool
    with_personal: bool
    pins: Mapping[str, str]
    graph: dict[str, Node]

    def visit(self, knowledge: CheckoutKnowledge, above: Sequence[View]) -> None:
        view, edges = knowledge.view, []
        self.graph[view.root] = Node(knowledge)
        for edge in read_edges(
            self.call, knowledge, with_personal=self.with_personal and not above
        ):
            if not edge.problem and edge.target not in self.graph:
                try:
                    edge = self._follow(edge, [*above, view])
                except OutOfTime:
                    edge = edge._replace(problem=reasons.STILL_READING(name=edge.setting.source))
            edges.append(edge)
        self.graph[view.root] = Node(knowledge, edges)

    def add_unpinned(self, view: View) -> None:
        call, graph = self.call, self.graph
        is_named = any(s.is_remote for it in graph.values() for s in it.knowledge.settings.inherit)
        if not (is_named or has_remotes(view.dirs.common_dir)):
            return
        checkout = call.relations().owner(view.root)
        is_own = view.mode in (ViewMode.WORKING_TREE, ViewMode.REVISION)
        if not (is_own and checkout and checkout.root == view.root):
            return
        from kontext.app.sharing.nearby import read_nearby_sources

        def read_graph(outer: Checkout) -> Graph:
            return read_inheritance(call, read_knowledge(call, outer), with_unpinned=False).graph

        try:
            edges, sources = read_nearby_sources(call, checkout, graph, read_graph)
        except OutOfTime:
            call.notes.add(reasons.STILL_READING(name="a clone next door"))
            return
        for source in sources:
            self.visit(source, [view])
        for root, more in edges.items():
            graph[root] = graph[root]._replace(edges=[*graph[root].edges, *more])

    def _follow(self, edge: Edge, chain: Sequence[View]) -> Edge:
        call, outer, name = self.call, chain[-1], edge.setting.source
        if len(chain) > limits.SUBMODULE_DEPTH:
            return edge._replace(problem=reasons.TOO_DEEP(name=name, limit=limits.SUBMODULE_DEPTH))
        if edge.setting.under:
            checkout = call.relations().owner(edge.target)
            assert checkout is not None
            self.visit(read_knowledge(call, checkout), chain)
            return edge
        path = paths.strip_folder(outer.root, edge.target)
        pin = self.pins.get(edge.target) or _read_pin(call, outer, path)
        source = attempt_quietly(
            lambda: _read_at_pin(call, outer, path, pin, self.only_committed), None
        )
        if source is None:
            facts = {"commit": pin[:12], "root": quote(outer.root), "quoted": quote(path)}
            return edge._replace(problem=reasons.NOT_FETCHED(name=name, **facts))
        if (len(chain) > 1 or source.settings.inherit) and (
            same := _find_commit_holder(call, chain, pin)
        ):
            return edge._replace(target=same.root)
        self.visit(source, chain)
        return edge


def read_edges(
    call: Call, knowledge: CheckoutKnowledge, *, with_personal: bool = True
) -> list[Edge]:
    view = knowledge.view
    if view.mode is ViewMode.FALLBACK_BRANCH:  # its submodules are not this checkout's
        return []
    own = list_edges(knowledge, attempt_quietly(lambda: _list_submodules(call, view), {}))
    personal = list(_list_personal_edges(call, view)) if with_personal else []
    if defect := view.dirs.defect:  # which is why it has no submodules
        refusal = explain_defect(view.root, defect)
        return [*(edge._replace(problem=refusal) for edge in own), *personal]
    return [*own, *personal]


def _read_pin(call: Call, outer: View, path: str) -> str:
    return attempt_quietly(lambda: call.reader(outer).gitlinks([path]).get(path), None) or ""


def _list_submodules(call: Call, view: View) -> dict[str, str]:
    if view.checkout:
        declared = call.relations().declared_submodules(view.checkout)
        return {path: submodule.name for path, submodule in declared.items()}
    names = call.reader(view).submodule_names()
    gitlinks = call.reader(view).gitlinks(list(names))
    return {path: name for path, name in names.items() if gitlinks[path]}


def _read_at_pin(
    call: Call, outer: View, path: str, pin: str, only_committed: bool
) -> CheckoutKnowledge | None:
    if outer.checkout and not only_committed:
        declared = call.relations().declared_submodules(outer.checkout)[path]
        checkout = call.decide(lambda relations: relations.checkout_of(declared))
        if checkout and call.repository(checkout).head().commit == pin:
            return read_knowledge(call, checkout)
    from kontext.app.knowledge.revisions import open_pin

    view = open_pin(call, outer, path, pin) if pin else None
    return read_knowledge(call, view) if view else None


def _find_commit_holder(call: Call, chain: Sequence[View], commit: str) -> View | None:
    """Find the checkout in `chain` that has a commit, and so is a clone of the source."""

    def holds(view: View) -> bool:
        repository = call.repository(view)
        return repository.cache.remember(
            f"holds:{commit[:2]}", commit, lambda: repository.objects.commit(commit) is not None
        )

    return attempt_quietly(lambda: next(filter(holds, chain), None), None)


def _list_personal_edges(call: Call, view: View) -> Iterator[Edge]:
    """List the sources in the user's own settings that apply to a view.

    A submodule gets them through its superproject, and a source does not inherit itself.
    """
    environment = call.session.environment
    for setting in read_personal_sources(environment, call.repository(view).cache).inherit:
        under = resolve_user_path(setting.under, environment)
        if not under or not paths.is_within(view.root, under) or _is_inner(call, view, under):
            continue
        root = resolve_user_path(setting.source, environment)
        clone = root and call.decide(lambda relations: relations.owner(root))  # noqa: B023
        if not clone or clone.root != root or clone._defect:
            yield Edge(setting, problem=reasons.NO_CLONE(name=setting.source))
        elif clone.common_dir != view.dirs.common_dir:
            yield Edge(setting, clone.root)


def _is_inner(call: Call, view: View, under: str) -> bool:
    if view.checkout is None:
        return view.mode is not ViewMode.REVISION
    submodule = call.relations().as_submodule(view.checkout)
    return submodule is not None and paths.is_within(submodule.parent.root, under)


def check_personal_settings(call: Call, view: View) -> Sequence[Finding]:
    """What is wrong with the sources in the user's own settings."""
    return read_personal_sources(call.session.environment, call.repository(view).cache).findings


class InheritedEntry(NamedTuple):
    source: CheckoutKnowledge  # as the heir sees it
    entry: Entry
    name: str  # what the heir's entries call it


def find_inherited_entry(call: Call, heir: Checkout, text: str) -> InheritedEntry | None:
    """Find an inherited entry by its printed reference, or by the heir's name for it."""
    ref = parse_reference(text, "kx")
    if ref.scheme != "kx" or ref.revision:
        return None
    inheritance = read_inheritance(call, read_knowledge(call, heir))
    by_root = {source.view.root: source for source in inheritance.sources}
    printed = (
        root for root, each in by_root.items() if each.view.relative_path == ref.relative_path
    )
    way = next((paths.relative_path(heir.root, root) for root in printed), ref.relative_path)
    found = find_referent(inheritance.graph, heir.root, paths.join(way, ref.name))
    if found is None or not (source := by_root[found.root]).catalog.shows(found.entry):
        return None
    return InheritedEntry(source, found.entry, inheritance.name_of(source, found.entry))


def find_source_checkout(call: Call, heir: Checkout, source: CheckoutKnowledge) -> Checkout | None:
    """Where it is checked out: here, or else in another worktree of the heir's clone."""
    way = paths.relative_path(heir.root, source.view.root)
    elsewhere = (paths.join(each.root, way) for each in call.probe.worktrees(heir))
    for root in (source.view.root, *elsewhere):
        checkout = call.decide(lambda relations: relations.owner(root))  # noqa: B023
        if checkout and checkout.root == root:
            return checkout
    return None
