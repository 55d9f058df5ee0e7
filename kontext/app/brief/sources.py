"""The knowledge that may apply to some paths: their owners', superprojects', pins', fallbacks'."""

from collections.abc import Sequence

from returns.result import Result, Success

from kontext.app.call import Call
from kontext.app.knowledge.snapshot import fallback_view, knowledge_of
from kontext.app.links.renames import moved_patterns_of
from kontext.app.notes import Notes
from kontext.app.sharing.inheritance import inheritance_of
from kontext.app.sharing.news import news_for
from kontext.domain.brief.focus import Subject, focus_of, sort_out, unclear_words
from kontext.domain.brief.sources import Placement, Source, group_by_view, needs_contents
from kontext.domain.knowledge.globs import Focus
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.knowledge.view import View
from kontext.domain.refusals import Noted, Refusal
from kontext.domain.results import collect
from kontext.domain.routing import paths
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout


def subject_of(call: Call, located: Sequence[Location]) -> Subject:
    governed = {
        found.argument
        for found in unclear_words(located)
        if found.checkout and knowledge_of(call, found.checkout).catalog.names(found.path)
    }
    return sort_out(located, governed)


def sources_for(
    call: Call, located: Sequence[Location], base: Checkout | None = None, at: str | None = None
) -> Result[Noted[list[Source]], Refusal]:
    """Gather the knowledge that may apply to some owned paths, innermost first."""
    notes = Notes()

    def gather(placements: Sequence[Placement]) -> Noted[list[Source]]:
        groups = group_by_view(placements)
        found = [notes.take(sources_in(call, view, asked)) for view, asked in groups]
        return notes.on([source for sources in found for source in sources])

    placed = collect(_place(call, found, base, at).map(notes.take) for found in located)
    return placed.map(gather)


def sources_in(call: Call, view: View, asked: Sequence[Placement] = ()) -> Noted[list[Source]]:
    """A view's own source, that of its fallback or default branch, and those that it inherits."""
    inheritance = inheritance_of(call, knowledge_of(call, view))
    notes = Notes(*inheritance.refusals)
    fallback = notes.take(fallback_view(call, view))

    def source(knowledge: CheckoutKnowledge, asked: Sequence[Placement]) -> Source:
        own, inner = [], []
        for focus, (holder, *_) in asked:
            is_own = holder.root == view.root
            if needs_contents(focus, knowledge.catalog) and not (is_own and focus.path == "."):
                is_of_fallback = is_own and knowledge.view == fallback
                reader = call.reader(knowledge.view if is_of_fallback else holder)
                focus = focus.with_contents(notes.attempt(reader.tracked, ()))
            if is_own:
                own.append(focus)
            else:
                inner.append(focus.seen_from(paths.beneath(view.root, holder.root)))
        is_followed = own and knowledge.view == view
        moved = moved_patterns_of(call, knowledge) if is_followed else {}
        return Source(knowledge, own, inner, moved, inheritance)

    branches = (
        (inheritance.heir, knowledge_of(call, fallback))
        if fallback
        else notes.take(news_for(call, inheritance))
    )
    found = [source(each, asked) for each in branches if each]
    for each in inheritance.sources:  # a source is not asked twice about its own files
        outside = [it for it in asked if all(v.root != each.view.root for v in it.views)]
        found += [source(each, outside)] if outside or not asked else []
    return notes.on(found)


def _place(
    call: Call, found: Location, base: Checkout | None, at: str | None
) -> Result[Noted[Placement], Refusal]:
    assert found.checkout is not None
    superprojects = [call.view(each.parent) for each in call.relations().lineage(found.checkout)]
    if at is None and found.uninitialized is None:
        return Success(
            Noted(Placement(focus_of(found), [call.view(found.checkout), *superprojects]))
        )
    from kontext.app.knowledge import revisions

    def outward(inward: list[View]) -> Placement:
        holder, above = inward[-1], [v for v in superprojects if len(v.root) < len(inward[0].root)]
        if at:  # a revision says nothing of its superprojects, so they answer from HEAD
            committed = (revisions.at_revision(call, view, "HEAD").value_or(None) for view in above)
            above = list(filter(None, committed))
        focus = focus_of(found._replace(path=paths.beneath(holder.root, found.place)))
        if holder.commit and not focus.is_glob:  # the disk cannot tell whether it was a folder
            tree = call.reader(holder).tree
            was_there = bool(tree.stamp(focus.path) or tree.names(focus.path))
            focus = Focus(focus.path, was_there and not tree.is_file(focus.path))
        return Placement(focus, [*reversed(inward), *above])

    held = revisions.views_holding(call, found, base, at)
    return held.map(lambda views: Noted(outward(views.value), views.notes))
