"""brief: what an agent should know before it touches some paths.

It gathers in stages: the scope, the candidates from search and links, and then the details of only
what the plan chose.
"""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from shlex import quote

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.disk.files import WorkingTree
from kontext.adapters.git import index
from kontext.adapters.git.default_branch import list_files_changed_on_branch
from kontext.app.answers import Answer
from kontext.app.brief.sources import gather_sources, gather_subject, gather_view_sources
from kontext.app.call import Call
from kontext.app.knowledge.freshness import find_code_gone, list_entries, read_freshness
from kontext.app.knowledge.rules_files import find_rules_files
from kontext.app.knowledge.served_files import explain_not_served
from kontext.app.knowledge.snapshot import locate_at, read_knowledge
from kontext.app.knowledge.state import find_readable_state
from kontext.app.links.clauses import find_clauses
from kontext.app.links.documents import find_document_sections
from kontext.app.links.gathering import find_links
from kontext.app.links.renames import find_governing_entries
from kontext.app.notes import attempt_quietly
from kontext.app.requests import Request, argument, declare_at_argument
from kontext.domain import reasons
from kontext.domain.brief.focus import Source, Subject, choose_answering_checkout
from kontext.domain.brief.plan import BriefCandidates, BriefScope, SectionPlan, plan_brief
from kontext.domain.brief.text import Contents, Part, write_brief
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.listing import ListedEntry, list_entry
from kontext.domain.knowledge.settings import Settings
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, View
from kontext.domain.knowledge.well_known_files import (
    Module,
    find_modules,
)
from kontext.domain.links.documents import format_section_lines
from kontext.domain.links.listing import RelatedEntry, attach_link_reasons
from kontext.domain.links.ranking import Link, join_links, list_linked_entries
from kontext.domain.records.entry import KINDS, Entry
from kontext.domain.records.globs import Focus
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing import paths
from kontext.domain.routing.references import escape_references
from kontext.domain.routing.relations import Repo, describe_folder_of_clones
from kontext.domain.routing.router import Location, locate_root
from kontext.domain.routing.topology import Checkout

_LONGEST_ECHO = 120

_MOST_ON_TOPIC = 12


@dataclass(frozen=True)
class Brief(Answer):
    """The text for an agent, and the entries in it that concern the focus."""

    repo: Repo
    text: str
    governing: PVector[ListedEntry]
    related: PVector[RelatedEntry] = pvector()

    def __str__(self) -> str:
        return self.text  # which names its source and holds the notes, within the budget


class BriefRequest(Request[Brief]):
    """Call before editing: the team's decisions, conventions and pitfalls for the focus."""

    focus: Sequence[str] = argument(
        "A path or topic words.", default=(), tool_help="paths or topic words"
    )
    _: KW_ONLY
    budget_tokens: int | None = argument(
        "The most tokens to use; by default the store's setting, or 1400.",
        default=None,
        flag="--budget",
        bounds=(1, 1_000_000),
    )
    at: str | None = declare_at_argument()

    def run(self, call: Call) -> Result[Brief, Refusal]:
        return self.compose(call).map(lambda composed: composed[0])

    def compose(
        self, call: Call, *, only_settled: bool = False, known: Container[str] = ()
    ) -> Result[tuple[Brief, Contents], Refusal]:
        """A hook asks for `only_settled`: accepted, committed entries, and no inbox.

        It also leaves out the entries at the places that are `known` to its agent.
        """
        subject = gather_subject(call, locate_at(call, self.focus, call.dir, self.at))
        if (checkout := choose_answering_checkout(call.base, subject.owned)) is None:
            return self._compose_for_folder(call, subject, only_settled)
        call.notes.add(*(_explain_focus(call, it) for it in (*subject.owned, *subject.unowned)))
        whole = call.dir if call.dir and call.dir.uninitialized else locate_root(checkout)
        sources = gather_sources(call, subject.owned or [whole], call.base, self.at)
        if not is_successful(sources):
            return Failure(sources.failure())
        scope = _gather_scope(call, checkout, subject, sources.unwrap(), self.at)
        leads = _gather_candidates(call, scope)
        with call.notes.apart():
            unsettled = _list_withheld_files(call, scope, known) if only_settled else None

        budget = self.budget_tokens or scope.lead.knowledge.settings.budget_tokens
        plan = plan_brief(scope, budget, leads, unsettled)
        parts = [_gather_part(call, scope, section) for section in plan.sections]
        notices = [note.message for note in call.notes.all()]
        contents = Contents(
            plan.heading,
            checkout.root,
            self._format_log_command(),
            notices,
            parts,
            plan.submodules,
            plan.state,
            plan.is_narrow,
            [section.source.knowledge for section in plan.sections],
        )
        if not (scope.is_focused or self.at):
            from kontext.app.brief.clones import summarize_clones

            clones = summarize_clones(call, subject.topics, budget, only_settled=only_settled)
            contents = contents._replace(clones=clones)
        governing = pvector(entry for part in parts for entry in part.governing)
        related = pvector(entry for part in parts for entry in part.related)
        text = write_brief(contents, budget)
        return Success((Brief(call.repo(checkout), text, governing, related), contents))

    def _compose_for_folder(
        self, call: Call, subject: Subject, only_settled: bool
    ) -> Result[tuple[Brief, Contents], Refusal]:
        """The brief of a folder of clones that is in no checkout."""
        from kontext.app.brief.clones import summarize_clones

        budget, start = self.budget_tokens or Settings().budget_tokens, call.probe.start
        clones = summarize_clones(call, subject.topics, budget, only_settled=only_settled)
        if self.at or not clones or not all(found.exists for found in subject.unowned):
            return Failure(reasons.NO_HOME(start=start))
        repo, notices = describe_folder_of_clones(start), [n.message for n in call.notes.all()]
        contents = Contents(f"# {repo}", "", "", notices, (), (), (), clones=clones)
        return Success((Brief(repo, write_brief(contents, budget), pvector()), contents))

    def _format_log_command(self) -> str:
        """The call that lists what governs the focus."""
        shown = self.focus if sum(map(len, self.focus)) < _LONGEST_ECHO else ["EACH_FOCUS"]
        flags = [("--path", focus) for focus in shown or ["."]]
        flags += [(f"--{n}", v) for n, v in (("dir", self.dir), ("at", self.at)) if v is not None]
        return " ".join(["log", *(f"{flag} {quote(value)}" for flag, value in flags)])


def _explain_focus(call: Call, found: Location) -> Refusal | None:
    """In a linked worktree, kontext can fill an empty submodule with no network."""
    if found.uninitialized:
        top = call.relations().outermost(found.uninitialized.parent).root
        if call.probe.dirs[top].is_linked:
            return reasons.UNINITIALIZED_IN_WORKTREE(path=found.uninitialized.path, root=quote(top))
    return found.refusal


def _list_branch_files(call: Call, knowledge: CheckoutKnowledge) -> list[str]:
    """List the uncommitted files, then those committed since the branch left the default one."""
    repository = call.repository(knowledge.view)

    def gather() -> list[str]:
        earlier = list_files_changed_on_branch(repository)
        return list(dict.fromkeys([*index.list_changed_files(repository.git), *earlier]))

    return attempt_quietly(gather, [])


def _list_rules_references(
    call: Call, knowledge: CheckoutKnowledge, foci: Sequence[Focus]
) -> list[str]:
    """References to the rules files that apply, the nearest first."""
    view, found = knowledge.view, find_rules_files(call, knowledge.view, foci)
    served = [file for file in found if not explain_not_served(call, knowledge, file)]
    return list(map(view.file_ref, served))


def _describe_modules(call: Call, knowledge: CheckoutKnowledge, foci: Sequence[Focus]) -> list[str]:
    """What manifests and READMEs say of the module around each focus, or of the top ones."""
    reader = call.reader(knowledge.view)

    def describe(module: Module) -> str:
        from kontext.domain.knowledge.manifests import describe_module

        texts = (reader.text(file) if file else "" for file in module)
        said = describe_module(paths.basename(module.manifest or ""), *texts)
        ref = knowledge.view.file_ref(module.readme or module.manifest or "")
        return f"{ref} {escape_references(said)}" if said else ref

    return list(map(describe, find_modules(knowledge.well_known, [focus.path for focus in foci])))


def _gather_scope(
    call: Call, checkout: Checkout, subject: Subject, sources: Sequence[Source], at: str | None
) -> BriefScope:
    if not subject.owned:  # the checkout as a whole is no focus, except to its superprojects
        sources = [source._replace(own=()) for source in sources]
    lead = next((source for source in sources if source.view.root == checkout.root), None)
    if lead is None and at is None:  # the paths lie in several other checkouts
        lead, *fallback = gather_view_sources(call, call.view(checkout))
        sources = [*sources, lead, *fallback]
    lead = lead or Source(read_knowledge(call, checkout))
    scope = BriefScope(call.relations(), checkout, subject, at is not None, lead, sources)
    if not scope.lists_submodules:
        return scope
    shown = {source.view.root for source in sources}
    inner = call.submodule_checkouts(checkout)
    others = [each for each in inner if each.root not in shown and _seems_to_have_entries(each)]
    read = [Source(read_knowledge(call, each)) for each in others if scope.reads_submodules]
    return scope._replace(relations=call.relations(), submodules=others, submodule_sources=read)


def _seems_to_have_entries(checkout: Checkout) -> bool:
    """A look at the usual places, which is much cheaper than reading the store."""
    tree = WorkingTree(checkout.root)
    names = (name for parent in layout.USUAL_ADR_PARENTS for name in tree.names(parent))
    return checkout.has_store or any(map(layout.suggests_adrs, names))


def _gather_candidates(call: Call, scope: BriefScope) -> BriefCandidates:
    on_topic = _search_topic(call, scope)
    links: dict[View, list[Link]] = {}
    for source in scope.sources:
        links[source.view] = join_links(links.get(source.view, ()), find_links(call, source))
    found = BriefCandidates(on_topic, links, nearest=_rank_inherited(call, scope))
    if not scope.leads_with_changes:
        return found

    knowledge = scope.lead.knowledge
    files = _list_branch_files(call, knowledge)
    foci = list(map(Focus, files))
    changed = {
        source.view: find_links(call, source._replace(own=foci))
        for source in scope.sources
        if source is scope.lead
        or (source.is_inherited and source.governed_root == knowledge.view.root)
    }
    governing = find_governing_entries(call, knowledge, files)
    return found._replace(changed=changed, governing_changed=governing, files=files)


def _rank_inherited(call: Call, scope: BriefScope) -> dict[View, list[str]]:
    if not scope.indexed:
        return {}
    from kontext.app.links.subjects import list_nearest_first

    return {
        source.view: list_nearest_first(call, source.inheritance.heir, source.knowledge)
        for source in scope.indexed
        if source.inheritance and source.knowledge.catalog.entries
    }


def _search_topic(call: Call, scope: BriefScope) -> Mapping[View, Sequence[Entry]]:
    sources = (*scope.sources, *scope.submodule_sources)
    stocked = [source.knowledge for source in sources if source.knowledge.catalog.entries]
    if not scope.subject.topics or not stocked:
        return {}
    from kontext.app.search.matches import search

    matches = search(call, stocked, " ".join(scope.subject.topics), KINDS, _MOST_ON_TOPIC)
    found: dict[View, list[Entry]] = {}
    for match in matches:
        found.setdefault(match.knowledge.view, []).extend([match.entry] if match.entry else [])
    return found


def _list_withheld_files(
    call: Call, scope: BriefScope, known: Container[str]
) -> dict[View, set[str]]:
    every = (
        read_freshness(call, s.knowledge, ()) for s in (*scope.sources, *scope.submodule_sources)
    )
    return {
        each.knowledge.view: {
            e.file
            for e in each.knowledge.catalog.entries
            if not each.is_settled(e) or paths.join(each.knowledge.view.root, e.file) in known
        }
        | find_code_gone(call, each, each.knowledge.catalog.active)
        for each in every
    }


def _gather_part(call: Call, scope: BriefScope, plan: SectionPlan) -> Part:
    source, knowledge = plan.source, plan.source.knowledge
    part, related = Part(plan.label), list_linked_entries(plan.related, knowledge.catalog)
    chosen = (plan.governing, related, plan.everywhere, plan.on_branch, plan.on_topic, plan.others)
    if any(chosen):
        freshness = read_freshness(call, knowledge, [entry for each in chosen for entry in each])
        clauses = find_clauses(call, source, [*plan.governing, *related, *plan.everywhere])

        def show(entry: Entry) -> ListedEntry:
            listed = list_entry(freshness, entry)
            if not plan.has_texts:
                return replace(listed, summary="", paths=pvector())
            return replace(listed, summary=clauses[entry.file]) if entry.file in clauses else listed

        governing, linked, everywhere, on_branch, on_topic, others = (
            list(map(show, each)) for each in chosen
        )
        part = Part(
            plan.label, governing, attach_link_reasons(linked, plan.related), everywhere, on_branch
        )
        part = part._replace(on_topic=on_topic, others=others)
    if plan.titles:
        part = part._replace(
            titles=list_entries(call, knowledge, plan.titles), unlisted=plan.unlisted
        )
    if plan.shows_rules:
        part = part._replace(rules=_list_rules_references(call, knowledge, source.foci))
    if sections := find_document_sections(call, knowledge, source.linkable):
        part = part._replace(documents=format_section_lines(source.view, sections, part.rules))
    if plan.shows_modules:
        part = part._replace(modules=_describe_modules(call, knowledge, source.own))
    if plan.shows_inbox and find_readable_state(call, source.view):
        from kontext.app.reading.candidates import read_open_candidates
        from kontext.domain.inbox.listing import list_for_brief

        inbox = read_open_candidates(call, source.view)

        lines = list_for_brief(call.relations(), inbox, source.foci, scope.subject.topics)
        part = part._replace(inbox=list(lines))
    return part
