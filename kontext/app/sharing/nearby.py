"""The clones near a checkout, and those that are its sources, each at its default branch."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from kontext.adapters import clock
from kontext.adapters.disk.approvals import read_approvals
from kontext.adapters.disk.files import read_stamp
from kontext.adapters.errors import MachineError, OutOfTime
from kontext.adapters.git import directories
from kontext.adapters.git.config import is_partial
from kontext.adapters.git.default_branch import find_default_branch, find_newest_tip
from kontext.adapters.git.nearby import FoundClone, find_clones, measure_clone, recall_remotes
from kontext.adapters.git.repository import Repository
from kontext.adapters.user_sources import read_personal_sources, resolve_user_path
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.notes import attempt_quietly
from kontext.domain.history.default_branch import choose_default_branch
from kontext.domain.knowledge.settings import Inherit
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, View, ViewMode
from kontext.domain.routing import paths
from kontext.domain.routing.remotes import have_same_owner
from kontext.domain.routing.topology import Checkout
from kontext.domain.sharing import reasons
from kontext.domain.sharing.inheritance import Edge, Graph
from kontext.domain.sharing.nearby import Clone, Neighbourhood, choose_sources

_LEVELS_BENEATH_CLONES = 3  # as in ~/src/github.com/acme/handbook
_LEAST_SECONDS = 4.0


def read_nearby_sources(
    call: Call, checkout: Checkout, graph: Graph, read_graph: Callable[[Checkout], Graph]
) -> tuple[Mapping[str, Sequence[Edge]], Iterable[CheckoutKnowledge]]:
    """The edges to a checkout's unpinned sources, and what each of those knows.

    `graph` has its other sources, and `read_graph` gives the same for a superproject.
    """
    around = _gather_neighbourhood(call, checkout, graph, read_graph)
    opened: dict[str, CheckoutKnowledge] = {}
    while True:  # Only a chosen clone is read, and what it names or lacks may change the choice.
        edges = choose_sources(around)
        chosen = {edge.target for each in edges.values() for edge in each if not edge.problem}
        if (root := min(chosen - opened.keys(), default=None)) is None:
            return edges, [opened[root] for root in sorted(chosen)]
        try:
            opened[root] = _read_source(call, checkout, root)
            around = around._replace(named={**around.named, root: _list_named(opened[root])})
        except (MachineError, OutOfTime) as error:
            problem = (
                error.refusal if isinstance(error, MachineError) else reasons.BEING_READ(root=root)
            )
            clones = [c._replace(problem=problem) if c.root == root else c for c in around.clones]
            around = around._replace(clones=clones)


def _gather_neighbourhood(
    call: Call, checkout: Checkout, graph: Graph, read_graph: Callable[[Checkout], Graph]
) -> Neighbourhood:
    asker = call.repository(checkout)
    superprojects = [each.parent for each in call.relations().lineage(checkout)]
    answering = [
        node for each in (graph, *map(read_graph, superprojects)) for node in each.values()
    ]
    common_dirs = {node.knowledge.view.dirs.common_dir for node in answering}
    personal = read_personal_sources(call.session.environment, asker.cache)
    settings = [read_knowledge(call, each).settings for each in superprojects]
    settings.append(graph[checkout.root].knowledge.settings)
    beside = list_folders_beside(call, checkout)
    around = Neighbourhood(
        heir=checkout.root,
        folder=beside[-1],
        own_remotes=list_trusted_remotes(call, checkout),
        approved=read_approvals(checkout.common_dir),
        present={identity for each in common_dirs for identity in recall_remotes(asker, each)},
        discovers=personal.discover and all(each.discover for each in settings),
        clones=(),
        starts=set(graph),
        named={root: _list_named(node.knowledge) for root, node in graph.items()},
    )
    may_discover = around.discovers and any(not each.startswith("/") for each in around.own_remotes)
    if not may_discover and not any(around.named.values()):
        return around
    found = [c for c in find_nearby_clones(call, checkout) if c.common_dir not in common_dirs]
    own = [each for each in found if may_discover and any(map(around.is_own, each.remotes))]
    records = select_records_repositories(call, checkout, own)
    return around._replace(
        clones=[
            Clone(c.root, c.remotes, c.root in records, None, paths.parent(c.root) in beside)
            for c in found
        ]
    )


def _list_named(knowledge: CheckoutKnowledge) -> list[Inherit]:
    return [setting for setting in knowledge.settings.inherit if setting.is_remote]


def list_trusted_remotes(call: Call, checkout: Checkout) -> list[str]:
    """A checkout's remotes, but for those that the authors of another repository chose.

    A superproject sets its submodules' URLs. Unless a person started in the submodule, its owner
    therefore counts only if the outermost superproject has that owner too.
    """
    asker, relations = call.repository(checkout), call.relations()
    remotes = recall_remotes(asker, checkout.common_dir)
    chain = [checkout, *(each.parent for each in relations.lineage(checkout))]
    chosen = call.home if call.home in chain else chain[-1]
    if chosen is None or chosen == checkout:
        return list(remotes)
    outer = recall_remotes(asker, chosen.common_dir)
    return [each for each in remotes if any(have_same_owner(each, other) for other in outer)]


def list_folders_beside(call: Call, checkout: Checkout) -> list[str]:
    """The folders that hold a checkout, its outermost superproject, and their main checkouts."""
    roots = []
    for each in dict.fromkeys((checkout, call.relations().outermost(checkout))):
        roots.append(each.root)
        if (dirs := call.probe.dirs[each.root]).is_linked:
            main = directories.find_checkout_using(dirs.common_dir)
            is_hidden = paths.basename(dirs.common_dir).startswith(".")  # as in `project/.bare`
            bare = paths.parent(dirs.common_dir) if is_hidden else dirs.common_dir
            roots.append(main.root if main else bare)
    return list(dict.fromkeys(map(paths.parent, roots)))


def find_nearby_clones(call: Call, checkout: Checkout) -> list[FoundClone]:
    """The other clones beside a checkout, and beneath the folders in the person's `clones`."""
    if checkout.root not in call.nearby_clones:
        asker, environment = call.repository(checkout), call.session.environment
        written = read_personal_sources(environment, asker.cache).clones
        folders = filter(None, (resolve_user_path(each, environment) for each in written))
        places = [(folder, 1) for folder in list_folders_beside(call, checkout)]
        places += [(folder, _LEVELS_BENEATH_CLONES) for folder in folders]
        found = find_clones(asker, places)
        call.nearby_clones[checkout.root] = [
            each for each in found if each.common_dir != checkout.common_dir
        ]
    return call.nearby_clones[checkout.root]


def select_records_repositories(
    call: Call, checkout: Checkout, clones: Sequence[FoundClone], *, by_names: bool = False
) -> set[str]:
    """The roots of those that are. The verdicts are cached with the asking checkout.

    A hook judges as many as half of its time allows, and the next one goes on from there.
    `by_names` reads no record, and so gives all that may be one.
    """
    if not clones:
        return set()
    cache, name = call.repository(checkout).cache, f"records-repositories:{by_names}"
    known: dict[str, list[Any]] = cache.recall(name, 0) or {}  # stamps and a verdict, by root
    verdicts = {clone.root: [None, False] for clone in clones} | known
    changed = [clone for clone in clones if verdicts[clone.root][0] != clone.stamps]
    limit = call.session.indexing_seconds
    for clone in sorted(changed, key=measure_clone):  # Records repositories are mostly small.
        with suppress(OutOfTime):
            verdict = attempt_quietly(
                partial(_judge_clone, call, checkout, clone.root, by_names), False
            )
            verdicts[clone.root] = [clone.stamps, verdict]
        if limit and clock.read_ticks() > call.began + max(limit, _LEAST_SECONDS) / 2:
            call.is_cut_short = True
            break
    if verdicts != known:
        cache.keep(name, 0, verdicts)
    return {clone.root for clone in clones if verdicts[clone.root][1]}


def _judge_clone(call: Call, checkout: Checkout, root: str, by_names: bool) -> bool:
    """One that looks like a records repository and cannot be read counts, so `status` names it."""
    from kontext.domain.sharing import records_repository

    files = list_clone_files(call, root)
    if not (may_be := records_repository.may_be_records_repository(files)) or by_names:
        return may_be
    try:
        source = _read_source(call, checkout, root)
    except MachineError as error:
        from kontext.domain.knowledge.layout import guess_adr_folders

        has_store = any(file.startswith(".ai/") for file in files)
        is_empty = error.refusal.code == reasons.NO_ENTRIES.code
        return not is_empty and (has_store or bool(guess_adr_folders(files)))
    records = [entry.file for entry in source.catalog.entries]
    return records_repository.is_records_repository(call.reader(source.view).tracked(), records)


def list_clone_files(call: Call, root: str) -> list[str]:
    """The default branch's files, or else the index's. This leaves no cache in the clone."""
    from kontext.adapters.git.libgit2 import read_index

    repository = _open_clone(call, root)

    def list_committed() -> list[str]:
        default = choose_default_branch(repository.objects.list_branches())
        return list(repository.objects.files(default.tips[0].commit)) if default else []

    committed = attempt_quietly(list_committed, None)
    return committed or list(read_index(repository.git.index_file) or ())


def _open_clone(call: Call, root: str) -> Repository:
    if (dirs := directories.find_checkout_at(root)) is None:
        raise MachineError(reasons.UNREADABLE(root=root, cause="it is no longer a clone"))
    return call.repositories.get(dirs)


def _read_source(call: Call, checkout: Checkout, root: str) -> CheckoutKnowledge:
    """What a clone's default branch knows. Raises `MachineError` if it cannot be a source."""
    repository = _open_clone(call, root)
    dirs = repository.dirs

    def find_tip() -> list[str]:
        repository.check()  # Git refuses another user's clone, whose cache is not to be trusted.
        default = find_default_branch(repository)
        tip = default and find_newest_tip(repository, default.tips)
        if tip and repository.objects.commit(tip.commit) is None:
            raise MachineError(reasons.COMMIT_LOST(branch=tip.name))
        return [tip.commit, tip.name] if tip else []

    stamps = (read_stamp(f"{dirs.common_dir}/{name}") for name in ("config", "objects"))
    key = [*directories.stamp_refs(dirs), *stamps]
    source = None
    try:
        if tip := call.repository(checkout).cache.remember(f"source:{root}", key, find_tip):
            way = call.relations().relative_path(root)
            view = View(root, way, dirs, in_workspace=False).at(ViewMode.UNPINNED, *tip)
            source = read_knowledge(call, view)
    except MachineError as error:
        raise MachineError(reasons.UNREADABLE(root=root, cause=error.refusal.message)) from None
    if source is None:
        raise MachineError(reasons.NO_DEFAULT_BRANCH(root=root))
    if not (source.catalog.entries or source.settings.inherit):
        if unread := source.catalog.unreadable:
            raise MachineError(reasons.UNREADABLE(root=root, cause=unread[0]))
        reason = reasons.NOT_DOWNLOADED if is_partial(dirs) else reasons.NO_ENTRIES
        raise MachineError(reason(root=root, branch=source.view.revision))
    return source
