"""`why` of a file, some of its lines, a folder or a glob."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pyrsistent import pvector
from returns.result import Failure, Result

from kontext.app.brief.sources import sources_for
from kontext.app.call import Call
from kontext.app.knowledge.freshness import listed
from kontext.app.knowledge.served_files import served_text
from kontext.app.links.related import linked_entries
from kontext.app.notes import Notes
from kontext.app.why.answer import MOST_SHOWN, Why, answer_of, list_commit
from kontext.app.why.history import history_of, lines_asked
from kontext.domain import reasons
from kontext.domain.brief.focus import focus_of
from kontext.domain.brief.sources import Source
from kontext.domain.knowledge.file_gate import why_off_limits
from kontext.domain.knowledge.globs import Focus
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.knowledge.view import View
from kontext.domain.links.history import entries_behind
from kontext.domain.refusals import Note, Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.path_arguments import Lines
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout


def of_path(
    call: Call, found: Location, *earlier: Note | Refusal, section: str = "", at: str | None = None
) -> Result[Why, Refusal]:
    notes = Notes(*earlier, found.refusal)

    def explain(checkout: Checkout, sources: Sequence[Source]) -> Result[Why, Refusal]:
        view = sources[0].view
        path = paths.beneath(view.root, found.place)
        if path != "." and (cause := why_off_limits(path)):
            return Failure(reasons.FILE_WITHHELD(path=found.argument, cause=cause))
        is_file = call.reader(view).tree.is_file(path)  # a name with wildcards may be a real one
        focus = Focus(path) if is_file else focus_of(found._replace(path=path))
        governing = [
            e for s in sources for e in notes.take(listed(call, s.knowledge, s.governing()))
        ]
        owner = sources[0]
        related = [e for s in sources for e in notes.take(linked_entries(call, s, s.governing()))]
        return (
            (
                _find_section_lines(call, view, path, found, section)
                if section
                else lines_asked(call, view, path, found)
            )
            .map(lambda lines: with_history(checkout, owner.knowledge, focus, lines, governing))
            .map(lambda why: replace(why, related=pvector(related)))
        )

    def with_history(
        checkout: Checkout,
        knowledge: CheckoutKnowledge,
        focus: Focus,
        lines: Lines | None,
        governing: list[ListedEntry],
    ) -> Why:
        blamed, telling, more = history_of(call, knowledge, focus, lines, MOST_SHOWN)
        notes.add(*more)
        shown = {c.id: c.message for c, _ in [*blamed, *telling]}
        named = notes.take(listed(call, knowledge, entries_behind(knowledge, shown)))
        blame = [list_commit(knowledge.view, commit, ranges) for commit, ranges in blamed]
        explaining = [list_commit(knowledge.view, commit, (), how) for commit, how in telling]
        why = answer_of(call.repo(checkout), [*governing, *named], blame, explaining, notes)
        return replace(why, _is_of_whole_path=lines is None)

    if found.basis == "link" and found.refusal:
        return Failure(found.refusal)
    return Result.do(
        why
        for checkout in call.target_at(found)
        for sources in sources_for(call, [found], None, at)
        for why in explain(checkout, notes.take(sources))
    )


def _find_section_lines(
    call: Call, view: View, path: str, found: Location, section: str
) -> Result[Lines | None, Refusal]:
    from kontext.domain.documents.excerpts import section_lines

    return served_text(call, view, path, found).bind(lambda it: section_lines(path, it, section))
