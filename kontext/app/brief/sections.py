"""The files that the work on a branch has touched so far."""

from collections.abc import Mapping, Sequence

from kontext.adapters.files import WorkingTree
from kontext.adapters.git import index
from kontext.adapters.git.default_branch import list_files_changed_on_branch
from kontext.app.brief.sources import sources_in
from kontext.app.call import Call
from kontext.app.knowledge.freshness import freshness_of
from kontext.app.knowledge.served_files import why_not_served
from kontext.app.knowledge.snapshot import knowledge_of
from kontext.app.knowledge.state import readable_state
from kontext.app.links.evidence import links_for, sections_naming
from kontext.app.links.related import links_of
from kontext.app.links.renames import governing_files
from kontext.app.notes import Notes
from kontext.domain.brief.focus import Subject
from kontext.domain.brief.plan import BriefScope, Leads, SectionPlan
from kontext.domain.brief.sources import Source
from kontext.domain.brief.wording import Part
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.entry import KINDS, Entry
from kontext.domain.knowledge.globs import Focus
from kontext.domain.knowledge.listing import list_entry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.knowledge.view import View
from kontext.domain.knowledge.well_known_files import (
    Module,
    folders_with_rules,
    modules_for,
    rule_applies,
)
from kontext.domain.links.documents import section_lines
from kontext.domain.links.listing import with_links
from kontext.domain.links.ranking import Link, entries_of, join_links
from kontext.domain.refusals import Noted
from kontext.domain.routing import paths
from kontext.domain.routing.references import defused
from kontext.domain.routing.topology import Checkout


def files_changed_on_branch(call: Call, knowledge: CheckoutKnowledge) -> list[str]:
    """List the uncommitted files, then those committed since the branch left the default one."""
    repository = call.repository(knowledge.view)

    def gather() -> list[str]:
        earlier = list_files_changed_on_branch(repository)
        return list(dict.fromkeys([*index.changed(repository.git), *earlier]))

    return Notes().attempt(gather, [])


# MERGED: The rules files and modules around a focus.


def rules_files(
    call: Call, knowledge: CheckoutKnowledge, foci: Sequence[Focus]
) -> Noted[list[str]]:
    """References to the rules files that apply, the nearest first."""
    view, reader, notes = knowledge.view, call.reader(knowledge.view), Notes()
    submodules = call.relations().declared_submodules(view.checkout) if view.checkout else {}
    packages = folders_with_rules([focus.path for focus in foci], submodules)
    rules = [(p, *rule) for p in packages for rule in reader.rule_scopes(p).items()]
    if any(globs for *_, globs in rules) and any(f.is_folder or f.is_glob for f in foci):
        foci = [focus.with_contents(notes.attempt(reader.tracked, ())) for focus in foci]
    found = {file: None for package, file, globs in rules if rule_applies(globs, package, foci)}
    served = [file for file in found if not notes.take(why_not_served(call, knowledge, file))]
    return notes.on(list(map(view.file_ref, served)))


def module_lines(call: Call, knowledge: CheckoutKnowledge, foci: Sequence[Focus]) -> list[str]:
    """What manifests and READMEs say of the module around each focus, or of the top ones."""
    reader = call.reader(knowledge.view)

    def describe(module: Module) -> str:
        from kontext.domain.knowledge.modules import describe_module

        texts = (reader.text(file) if file else "" for file in module)
        said = describe_module(paths.name_of(module.manifest or ""), *texts)
        ref = knowledge.view.file_ref(module.readme or module.manifest or "")
        return f"{ref} {defused(said)}" if said else ref

    return list(map(describe, modules_for(knowledge.well_known, [focus.path for focus in foci])))


# MERGED: What a brief draws on: first its scope, then the details of what its plan chose.


_MOST_ON_TOPIC = 12


def brief_scope(
    call: Call, checkout: Checkout, subject: Subject, sources: Sequence[Source], at: str | None
) -> Noted[BriefScope]:
    notes = Notes()
    if not subject.owned:  # the checkout as a whole is no focus, except to its superprojects
        sources = [source._replace(own=()) for source in sources]
    lead = next((source for source in sources if source.view.root == checkout.root), None)
    if lead is None and at is None:  # the paths lie in several other checkouts
        lead, *fallback = notes.take(sources_in(call, call.view(checkout)))
        sources = [*sources, lead, *fallback]
    lead = lead or Source(knowledge_of(call, checkout))
    scope = BriefScope(call.relations(), checkout, subject, at is not None, lead, sources)
    if not scope.lists_submodules:
        return notes.on(scope)
    shown = {source.view.root for source in sources}
    inner = call.submodule_checkouts(checkout)
    others = [each for each in inner if each.root not in shown and _shows_knowledge(each)]
    read = [Source(knowledge_of(call, each)) for each in others if scope.reads_submodules]
    return notes.on(
        scope._replace(relations=call.relations(), submodules=others, submodule_sources=read)
    )


def _shows_knowledge(checkout: Checkout) -> bool:
    """A look at the usual places, which is much cheaper than reading the store."""
    tree = WorkingTree(checkout.root)
    names = (name for parent in layout.USUAL_ADR_PARENTS for name in tree.names(parent))
    return checkout.has_store or any(map(layout.suggests_adrs, names))


def leads_for(call: Call, scope: BriefScope) -> Noted[Leads]:
    on_topic, notes = _entries_on_topic(call, scope)
    links: dict[View, list[Link]] = {}
    for source in scope.sources:
        links[source.view] = join_links(links.get(source.view, ()), links_of(call, source))
    if not scope.leads_with_changes:
        return Noted(Leads(on_topic, links), notes)

    knowledge = scope.lead.knowledge
    files = files_changed_on_branch(call, knowledge)
    changed = links_for(call, knowledge, list(map(Focus, files)))
    governing = governing_files(call, knowledge, files)
    return Noted(Leads(on_topic, links, changed, governing, files), notes)


def _entries_on_topic(call: Call, scope: BriefScope) -> Noted[Mapping[View, Sequence[Entry]]]:
    sources = (*scope.sources, *scope.submodule_sources)
    stocked = [source.knowledge for source in sources if source.knowledge.catalog.entries]
    if not scope.subject.topics or not stocked:
        return Noted({})
    from kontext.app.search.matches import search

    matches, notes = search(call, stocked, " ".join(scope.subject.topics), KINDS, _MOST_ON_TOPIC)
    found: dict[View, list[Entry]] = {}
    for match in matches:
        found.setdefault(match.knowledge.view, []).extend([match.entry] if match.entry else [])
    return Noted(found, notes)


def unsettled_files(call: Call, scope: BriefScope) -> dict[View, set[str]]:
    every = (
        freshness_of(call, s.knowledge, ()) for s in (*scope.sources, *scope.submodule_sources)
    )
    return {
        each.knowledge.view: {
            e.file for e in each.knowledge.catalog.entries if not each.is_settled(e)
        }
        for each in every
    }


def brief_part(call: Call, scope: BriefScope, plan: SectionPlan) -> Noted[Part]:
    source, knowledge, notes = plan.source, plan.source.knowledge, Notes()
    part, related = Part(plan.label), entries_of(plan.related, knowledge.catalog)
    chosen = (plan.governing, related, plan.everywhere, plan.on_branch, plan.on_topic, plan.others)
    if any(chosen):
        freshness = freshness_of(call, knowledge, [entry for each in chosen for entry in each])
        notes.add(*freshness.notes)
        governing, linked, everywhere, on_branch, on_topic, others = (
            [list_entry(freshness, entry) for entry in each] for each in chosen
        )
        part = Part(plan.label, governing, with_links(linked, plan.related), everywhere, on_branch)
        part = part._replace(on_topic=on_topic, others=others)
    if plan.shows_rules:
        part = part._replace(rules=notes.take(rules_files(call, knowledge, source.foci)))
    if sections := sections_naming(call, knowledge, source.linkable):
        part = part._replace(documents=section_lines(source.view, sections, part.rules))
    if plan.shows_modules:
        part = part._replace(modules=module_lines(call, knowledge, source.own))
    if plan.shows_inbox and readable_state(call, source.view):
        from kontext.app.reading.candidates import open_candidates
        from kontext.domain.inbox.listing import brief_lines

        inbox = open_candidates(call, source.view)
        notes.add(*inbox.notes)
        lines = brief_lines(call.relations(), inbox.entries, source.foci, scope.subject.topics)
        part = part._replace(inbox=list(lines))
    return notes.on(part)
