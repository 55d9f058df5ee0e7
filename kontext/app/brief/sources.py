"""The knowledge that may apply to some paths: their owners', superprojects', pins', fallbacks'."""

from collections.abc import Sequence

from returns.result import Result, Success

from kontext.app.call import Call
from kontext.app.knowledge.snapshot import find_fallback_view, read_knowledge
from kontext.app.links.renames import gather_moved_patterns
from kontext.app.sharing.inheritance import read_inheritance
from kontext.app.sharing.news import read_news
from kontext.domain.brief.focus import (
    Placement,
    Source,
    Subject,
    classify_arguments,
    drop_repeated_sources,
    group_by_view,
    make_focus,
    needs_contents,
    select_unclear_words,
)
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, View
from kontext.domain.records.globs import Focus
from kontext.domain.refusals import Refusal, collect
from kontext.domain.routing import paths
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout


def gather_subject(call: Call, located: Sequence[Location]) -> Subject:
    governed = {
        found.argument
        for found in select_unclear_words(located)
        if found.checkout and read_knowledge(call, found.checkout).catalog.names(found.path)
    }
    return classify_arguments(located, governed)


def gather_sources(
    call: Call, located: Sequence[Location], base: Checkout | None = None, at: str | None = None
) -> Result[list[Source], Refusal]:
    """Gather the knowledge that may apply to some owned paths, innermost first."""

    def gather(placements: Sequence[Placement]) -> list[Source]:
        groups = group_by_view(placements)
        found = [gather_view_sources(call, view, asked) for view, asked in groups]
        return drop_repeated_sources(source for sources in found for source in sources)

    placed = collect(_place_focus(call, found, base, at) for found in located)
    return placed.map(gather)


def gather_view_sources(call: Call, view: View, asked: Sequence[Placement] = ()) -> list[Source]:
    """A view's own source, that of its fallback or default branch, and those that it inherits."""
    inheritance = read_inheritance(call, read_knowledge(call, view))
    call.notes.add(*inheritance.refusals)
    fallback = find_fallback_view(call, view)

    def source(knowledge: CheckoutKnowledge, asked: Sequence[Placement]) -> Source:
        own, inner = [], []
        for focus, (holder, *_) in asked:
            is_own = holder.root == view.root
            if needs_contents(focus, knowledge.catalog) and not (is_own and focus.path == "."):
                is_of_fallback = is_own and knowledge.view == fallback
                reader = call.reader(knowledge.view if is_of_fallback else holder)
                focus = focus.with_contents(call.notes.attempt(reader.tracked, ()))
            if is_own:
                own.append(focus)
            else:
                inner.append(focus.seen_from(paths.strip_folder(view.root, holder.root)))
        is_followed = own and knowledge.view == view
        moved = gather_moved_patterns(call, knowledge) if is_followed else {}
        return Source(knowledge, own, inner, moved, inheritance)

    branches = (
        (inheritance.heir, read_knowledge(call, fallback))
        if fallback
        else read_news(call, inheritance)
    )
    found = [source(each, asked) for each in branches if each]
    for each in inheritance.sources:  # a source is not asked twice about its own files
        outside = [it for it in asked if all(v.root != each.view.root for v in it.views)]
        found += [source(each, outside)] if outside or not asked else []
    return found


def _place_focus(
    call: Call, found: Location, base: Checkout | None, at: str | None
) -> Result[Placement, Refusal]:
    assert found.checkout is not None
    superprojects = [call.view(each.parent) for each in call.relations().lineage(found.checkout)]
    if at is None and found.uninitialized is None:
        return Success(Placement(make_focus(found), [call.view(found.checkout), *superprojects]))
    from kontext.app.knowledge import revisions

    def outward(inward: list[View]) -> Placement:
        holder, above = inward[-1], [v for v in superprojects if len(v.root) < len(inward[0].root)]
        if at:  # a revision says nothing of its superprojects, so they answer from HEAD
            committed = (
                revisions.open_revision(call, view, "HEAD").value_or(None) for view in above
            )
            above = list(filter(None, committed))
        focus = make_focus(found._replace(path=paths.strip_folder(holder.root, found.place)))
        if holder.commit and not focus.is_glob:  # the disk cannot tell whether it was a folder
            tree = call.reader(holder).tree
            was_there = bool(tree.stamp(focus.path) or tree.names(focus.path))
            focus = Focus(focus.path, was_there and not tree.is_file(focus.path))
        return Placement(focus, [*reversed(inward), *above])

    held = revisions.find_views_holding(call, found, base, at)
    return held.map(outward)
