"""The rules that bind a change from outside it.

They are those of the branch that it left, of inherited sources, and of superprojects. Sources are
read as committed, so that editing one cannot switch off its rules. Whatever cannot be read becomes
one of the change's `gaps`.
"""

from collections.abc import Mapping, Sequence

from kontext.adapters.git import diffs
from kontext.adapters.git.default_branch import find_divergence
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.review.before_after import read_knowledge_at_base
from kontext.app.sharing.inheritance import read_edges, read_inheritance
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, View, ViewMode
from kontext.domain.records.findings import Finding
from kontext.domain.review import reasons
from kontext.domain.review.base import merge_catalogs
from kontext.domain.review.change import (
    ChangedFile,
    CheckoutChange,
    InheritedSides,
    changes_sources,
)
from kontext.domain.review.unchecked import (
    find_gaps,
    find_other_gaps,
    report_misplaced_rules,
    select_unread_in_store,
)
from kontext.domain.routing import paths
from kontext.domain.sharing.inheritance import Inheritance

_BASE, _TARGET = "the base", "the branch that this one left"


def add_rule_sources(
    call: Call, change: CheckoutChange, target: str | None, fork: str | None
) -> CheckoutChange:
    """`target` is the tip of the base's branch, and `fork` is where the base left that."""
    own = [file for file in change.files if not file.is_in_submodule]
    new_pins = {
        paths.join(change.after.view.root, file.path): file.new_id
        for file in own
        if file.content == "gitlink" and file.new_id
    }
    after = read_inheritance(call, change.after, only_committed=True, pins=new_pins)
    before = _read_inheritance_at(call, change.before, change.base, own)
    call.notes.add(*after.refusals)
    gaps = find_other_gaps(before, before, _BASE)
    change = change._replace(after=after.heir, inherited=_pair_sources(before, after))
    if target and change.base:
        theirs, their_sources = _read_other_commit(call, change, target)
        catalog, shared_sources = theirs.catalog, before
        if fork and fork != change.base:
            shared, shared_sources = _read_other_commit(call, change, fork)
            catalog = merge_catalogs(shared.catalog, change.before.catalog, catalog)
        adopted = _pair_sources(shared_sources, their_sources)
        change = change._replace(target=catalog, inherited_by_target=adopted)
        gaps |= find_other_gaps(their_sources, before, _TARGET)
    for each in find_misplaced_rules(call, change.after, [file.path for file in change.files]):
        gaps[paths.join(change.after.view.root, each.file)] = reasons.RULE_MISPLACED(
            cause=each.message
        )
    return change._replace(gaps=gaps | find_gaps(after))


def find_misplaced_rules(
    call: Call, known: CheckoutKnowledge, changed: Sequence[str] | None = None
) -> list[Finding]:
    """Rules in the store that no folder of entries holds, as in `.ai/rules/`."""
    reader, store = call.reader(known.view), known.settings.store_dir
    folder, tree = EntryFolder(store, "convention"), reader.tree
    # Most stores hold nothing else, and then the tracked files need not be listed.
    beside = select_unread_in_store(known, (f"{store}/{name}" for name in tree.names(store)))
    if not any(folder.takes(each) or not tree.is_file(each) for each in beside):
        return []
    from kontext.domain.knowledge.record_reader import read_record

    files = select_unread_in_store(known, [*reader.tracked(), *(changed or ())])
    read = (read_record(f, tree.read(f).value_or(b""), folder) for f in files if folder.takes(f))
    return report_misplaced_rules(read, store, changed)


def _read_other_commit(
    call: Call, change: CheckoutChange, commit: str
) -> tuple[CheckoutKnowledge, Inheritance]:
    assert change.base is not None
    repository = call.repository(change.after.view)
    files = diffs.list_changes_between(repository, change.base, commit)
    known = read_knowledge_at_base(call, change.before, commit, files)
    return known, _read_inheritance_at(call, known, commit, files)


def _read_inheritance_at(
    call: Call, known: CheckoutKnowledge, commit: str | None, files: Sequence[ChangedFile]
) -> Inheritance:
    """`known` has that commit's entries under today's view, and `files` differ between the two."""
    view, pins = known.view, {}
    roots = [e.target for e in read_edges(call, known, with_personal=False) if e.target]
    if commit and changes_sources(files, has_sources=bool(roots or known.settings.inherit)):
        known = read_knowledge(call, view.at(ViewMode.REVISION, commit))
    elif commit and roots and commit != call.repository(view).head().commit:
        ways = [paths.strip_folder(view.root, root) for root in roots]
        links = call.repository(view).objects.items(commit, ways)
        pins = {paths.join(view.root, way): item.id for way, item in links.items()}
    return read_inheritance(call, known, only_committed=True, pins=pins)


def _pair_sources(before: Inheritance, after: Inheritance) -> list[InheritedSides]:
    """A source whose new pin is not fetched is taken as unchanged, so that its old rules hold."""
    then, now = ({each.view.root: each for each in side.sources} for side in (before, after))
    unread = [e.target for node in after.graph.values() for e in node.edges if e.problem]
    now = {
        r: it for r, it in then.items() if any(u and paths.is_within(r, u) for u in unread)
    } | now

    def get_side(sources: Mapping[str, CheckoutKnowledge], root: str) -> CheckoutKnowledge:
        return sources.get(root) or (then | now)[root]._replace(catalog=Catalog(()))

    return [
        InheritedSides(
            get_side(then, root),
            get_side(now, root),
            paths.relative_path(after.heir.view.root, root),
        )
        for root in now | then
    ]


def add_superprojects(call: Call, change: CheckoutChange) -> CheckoutChange:
    """A superproject's rules count as its HEAD, its working tree and its default branch say."""
    checkout, found, gaps = change.after.view.checkout, [], dict(change.gaps)
    for submodule in call.relations().lineage(checkout) if checkout else ():
        known = read_knowledge(call, submodule.parent)
        if submodule.parent.has_store or known.catalog.entries or read_edges(call, known):
            committed = read_knowledge_at_base(call, known, known.head)
            outer = CheckoutChange(committed, known, known.head, ())
            found.append(add_rule_sources(call, outer, *find_default_target(call, known.view)))
            gaps |= found[-1].gaps
    return change._replace(superprojects=found, gaps=gaps)


def find_default_target(call: Call, view: View) -> tuple[str | None, str | None]:
    """The default branch's tip and where HEAD left it, if it has gone on since."""
    repository = call.repository(view)
    branch, head = repository.head()
    ahead = find_divergence(repository, branch, head) if head else None
    return (ahead.tip, ahead.fork) if ahead else (None, None)
