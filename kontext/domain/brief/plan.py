"""What a brief says: which checkouts contribute, in what order and share, and its State lines."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from pyrsistent import pmap

from kontext.domain.brief.focus import Source, Subject, select_other_entries
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.snapshot import View, ViewMode
from kontext.domain.links.ranking import (
    Link,
    choose_links_for_brief,
    choose_links_for_hook,
    list_linked_entries,
)
from kontext.domain.records.entry import Entry
from kontext.domain.routing import paths
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import fit_line, format_count

_OTHERS_OF_A_CHECKOUT = 8  # listed when the focus is the whole checkout
_LARGE_STORE = 20  # with more active entries, the newest are seldom what a task needs
_SHARE_IN_A_LARGE_STORE = 5
_TOKENS_PER_OTHER = 24
_TOKENS_PER_TITLE = 10  # the least that one takes
_MOST_POINTERS = 12  # a focused brief looks at no more of the submodules that it does not touch


class BriefScope(NamedTuple):
    """The checkouts that a brief may draw on."""

    relations: Relations
    checkout: Checkout
    subject: Subject
    is_of_a_revision: bool
    lead: Source  # the checkout that the first line names
    sources: Sequence[Source]
    submodules: Sequence[Checkout] = ()  # the other ones that have knowledge
    submodule_sources: Sequence[Source] = ()  # theirs, where `reads_submodules` asks for it

    @property
    def is_focused(self) -> bool:
        return bool(self.subject.owned)

    @property
    def is_open(self) -> bool:
        """Whether the brief is about neither a path nor a topic."""
        return not self.subject.owned and not self.subject.topics

    @property
    def leads_with_changes(self) -> bool:
        is_large = len(self.lead.knowledge.catalog.active) > _LARGE_STORE
        return self.is_open and is_large and self.lead.view.commit is None

    @property
    def indexed(self) -> list[Source]:
        """The inherited sources, whose titles an open brief lists."""
        return [each for each in self.sources if each.is_inherited] if self.is_open else []

    def spans(self, root: str) -> bool:
        """Whether the brief is about the whole of a checkout."""
        return self.is_open or any(paths.is_within(root, f.place) for f in self.subject.owned)

    @property
    def has_no_knowledge(self) -> bool:
        """Whether the checkout has nothing to say itself, so that its submodules get its budget."""
        has_entries = self.lead.knowledge.catalog.entries or self.inherited
        return not self.checkout.has_store and not has_entries

    @property
    def inherited(self) -> list[Catalog]:
        inheritance = self.lead.inheritance
        return [each.catalog for each in inheritance.sources] if inheritance else []

    @property
    def lists_submodules(self) -> bool:
        count = len(self.relations.declared_submodules(self.checkout))
        return not self.is_of_a_revision and not (self.is_focused and count > _MOST_POINTERS)

    @property
    def reads_submodules(self) -> bool:
        return self.has_no_knowledge or (bool(self.subject.topics) and not self.is_focused)


class BriefCandidates(NamedTuple):
    """What search, links and git found, by view."""

    on_topic: Mapping[View, Sequence[Entry]]
    links: Mapping[View, Sequence[Link]]
    changed: Mapping[View, Sequence[Link]] = pmap()  # for the files that the lead's branch changed
    governing_changed: Sequence[Entry] = ()
    files: Sequence[str] = ()  # those changed files
    nearest: Mapping[View, Sequence[str]] = pmap()  # each source's entries to list, by file


class SectionPlan(NamedTuple):
    """One checkout's share of a brief."""

    source: Source
    label: str
    governing: Sequence[Entry]
    related: Sequence[Link]
    everywhere: Sequence[Entry]
    on_branch: Sequence[Entry]
    on_topic: Sequence[Entry]
    others: Sequence[Entry]
    shows_rules: bool
    shows_modules: bool
    shows_inbox: bool
    titles: Sequence[Entry] = ()  # the index of another repository, nearest first
    unlisted: int = 0  # the titles that the index has no room for
    has_texts: bool = True


class BriefPlan(NamedTuple):
    heading: str
    sections: Sequence[SectionPlan]
    submodules: Sequence[str]
    state: Sequence[str]
    is_narrow: bool  # it spans no checkout, so it may well have nothing to say


def plan_brief(
    scope: BriefScope,
    budget: int,
    leads: BriefCandidates,
    unsettled: Mapping[View, Collection[str]] | None = None,
) -> BriefPlan:
    """Choose the entries of each section.

    A hook passes `unsettled`, the files of the entries that it may not show, and gets no inbox.
    It gets only titles for the checkout's own entries, which are told when a file needs them.
    """
    sources = [*scope.sources, *scope.submodule_sources]
    # A submodule may come twice: for its own files, and as a source that is inherited.
    passed = {each.view: set((unsettled or {}).get(each.view, ())) for each in sources}
    sections = [
        _plan_section(
            scope, source, _limit_other_entries(scope, source, budget), leads, passed[source.view]
        )
        for source in sources
    ]
    most = budget // (_TOKENS_PER_TITLE * (len(leads.nearest) or 1)) + 1
    sections = [_add_index(each, leads, passed[each.source.view], most) for each in sections]
    if unsettled is not None:
        sections = [
            each._replace(shows_inbox=False, has_texts=not _is_at_hand(each.source))
            for each in sections
        ]
    roots = [*(each.governed_root for each in sources), *(each.root for each in scope.submodules)]
    origin = scope.lead.view.origin
    return BriefPlan(
        f"# {scope.relations.repo(scope.checkout)}" + (f", {origin}" if origin else ""),
        sections,
        list(_describe_submodules(scope)),
        list(_describe_state(scope, sections)),
        not any(map(scope.spans, roots)),
    )


def _is_at_hand(source: Source) -> bool:
    """Whether the entries are files beneath the agent's checkout, where it can find them itself."""
    return not source.is_added and not source.inner and source.view.commit is None


def _add_index(
    section: SectionPlan, leads: BriefCandidates, passed: set[str], most: int
) -> SectionPlan:
    source = section.source
    nearest = leads.nearest.get(source.view, ()) if source.is_inherited else ()
    if not nearest:
        return section
    active = {str(entry.file): entry for entry in source.knowledge.catalog.active}
    entries = [active[file] for file in nearest if file in active and file not in passed]
    passed.update(nearest)
    return section._replace(titles=entries[:most], unlisted=len(entries[most:]))


def _limit_other_entries(scope: BriefScope, source: Source, budget: int) -> int:
    """Entries that are not about the focus are listed only for a checkout as a whole."""
    if scope.is_open and source.is_inherited:
        return 0
    if _is_unasked_submodule(scope, source):
        is_listed = scope.has_no_knowledge
    else:
        is_listed = source is scope.lead or bool(source.own) or not source.inner
    if not is_listed or not scope.spans(source.governed_root):
        return 0
    if scope.is_focused:
        return _OTHERS_OF_A_CHECKOUT
    is_large = len(source.knowledge.catalog.active) > _LARGE_STORE
    return budget // (_TOKENS_PER_OTHER * (_SHARE_IN_A_LARGE_STORE if is_large else 1)) + 1


def _is_unasked_submodule(scope: BriefScope, source: Source) -> bool:
    return any(source is each for each in scope.submodule_sources)


def _plan_section(
    scope: BriefScope,
    source: Source,
    most_others: int,
    leads: BriefCandidates,
    passed: set[str],
) -> SectionPlan:
    """Plan one checkout's share.

    `passed` holds the files to leave out, and gains those that are shown here.
    """
    catalog, foci = source.knowledge.catalog, source.foci
    is_fallback = source.view.mode is ViewMode.FALLBACK_BRANCH
    # ADR folders are on both branches, and the fallback adds only what this one lacks.
    passed.update(scope.lead.knowledge.catalog.records if is_fallback else ())
    has_files = not is_fallback and not source.is_added

    def take_unshown(entries: Iterable[Entry]) -> list[Entry]:
        new = {e.file: e for e in entries if e.file not in passed and catalog.is_active(e)}
        passed.update(new)
        return list(new.values())

    governing = take_unshown(source.governing())
    applies = bool(foci or most_others) or not _is_unasked_submodule(scope, source)
    conventions = catalog.everywhere if applies else []
    related = choose_links_for_brief(
        leads.links.get(source.view, ()), passed, {e.file for e in conventions}
    )
    passed.update(link.entry for link in related)
    everywhere = take_unshown(conventions)
    on_branch = take_unshown(leads.governing_changed if source is scope.lead else ())
    if leads.files and source.is_added and source.governed_root == scope.lead.view.root:
        on_branch += take_unshown(catalog.governing_files(leads.files))
    changed = choose_links_for_hook(leads.changed.get(source.view, ()))
    on_branch += take_unshown(list_linked_entries(changed, catalog))
    on_topic = take_unshown(leads.on_topic.get(source.view, ()))
    others = select_other_entries(catalog, passed, 0 if is_fallback else most_others)
    is_described = any(entry.kind == "architecture" for entry in (governing if foci else others))
    is_asked = bool(source.own) or (most_others > 0 and not scope.is_focused)
    return SectionPlan(
        source,
        "" if source is scope.lead else _label_source(scope.relations, source),
        governing,
        related,
        everywhere,
        on_branch,
        on_topic,
        others,
        shows_rules=has_files and bool(foci or most_others or source is scope.lead),
        shows_modules=has_files and is_asked and not is_described,
        shows_inbox=not source.is_added and (bool(foci) or not scope.is_focused),
    )


def _label_source(relations: Relations, source: Source) -> str:
    view, label = source.view, source.knowledge.ties.label
    if view.mode is ViewMode.DEFAULT_BRANCH:
        return fit_line(", ".join(filter(None, (view.relative_path, label))))
    if label:
        return fit_line(f"{label} from {view.relative_path or paths.basename(view.root)}")
    if view.checkout:
        return str(relations.repo(view.checkout))
    return fit_line(f"{view.relative_path or paths.basename(view.root)}, {view.origin}")


def _describe_submodules(scope: BriefScope) -> Iterator[str]:
    if not scope.has_no_knowledge:
        yield from (str(scope.relations.repo(submodule)) for submodule in scope.submodules)
    if not scope.lists_submodules and not scope.is_of_a_revision:
        declared = scope.relations.declared_submodules(scope.checkout).values()
        if unseen := {each.root for each in declared} - {s.view.root for s in scope.sources}:
            yield f"{format_count(len(unseen), 'more submodule')}: see `status`"


def _describe_state(scope: BriefScope, sections: Sequence[SectionPlan]) -> Iterator[str]:
    relations, lead = scope.relations, scope.lead
    if scope.is_focused and not any(section.governing for section in sections):
        yield "No entry governs the focus."
    elif scope.subject.topics and not any(each.governing or each.on_topic for each in sections):
        yield "No entry is on the topic."
    if unreadable := sum(len(source.knowledge.catalog.unreadable) for source in scope.sources):
        yield f"{format_count(unreadable, 'unreadable file')}; `status` says why."
    has_fallback = any(source.view.mode is ViewMode.FALLBACK_BRANCH for source in scope.sources)
    active = len(lead.knowledge.catalog.active)
    inherited = sum(len(catalog.active) for catalog in scope.inherited)
    if active or inherited:
        more = f" and {inherited} inherited" if inherited else ""
        count = format_count(active, "active entry", "active entries")
        catalogs = (lead.knowledge.catalog, *scope.inherited)
        has_others = any(entry.kind != "decision" for each in catalogs for entry in each.active)
        yield f"{count}{more}; see `search` and `{'log --kind all' if has_others else 'log'}`."
    elif lead.view.checkout and not scope.checkout.has_store and not has_fallback:
        yield "No store here; `kontext init` starts one."
    declared = relations.declared_submodules(scope.checkout).values()
    absent = [s for s in declared if not relations.checkout_of(s)] if scope.lists_submodules else []
    shown = {source.view.root for source in scope.sources if source.is_added}
    absent = [submodule for submodule in absent if submodule.root not in shown]
    if dirs := [relations.dir_value(submodule.root) for submodule in absent[:_MOST_POINTERS]]:
        yield f"Not checked out, but read at their pins with dir: {', '.join(dirs)}"
        if lead.view.dirs.is_linked:
            yield "`kontext worktree init` checks them out, with no network."
