"""The brief's text, and fitting it to a budget.

Each line has several forms, from short to full, each with a priority. Forms are granted in order of
priority for as long as they fit.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from kontext.domain import reasons
from kontext.domain.brief.clones import CloneSummary, describe_clone
from kontext.domain.knowledge.listing import (
    ListedEntry,
    render_headline,
    render_marked_ref,
    render_with_summary,
)
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.listing import RelatedEntry, format_related_entry
from kontext.domain.refusals import Refusal
from kontext.domain.routing.references import escape_references
from kontext.domain.text import count_quarter_tokens, fit_line

Form = tuple[int, str]
"""A priority (lower is needed more) and one way to write a line."""

_LONGEST_PATHS = 80
_ROOM_FOR_COUNTS = 1000  # with less, only what governs is counted when it is left out
_NEAREST = 5  # of each source's titles, which come before the further ones of any
_SHORTEST_LINE = 7  # "- kx:a" and a newline


class Block(NamedTuple):
    heading: str
    lines: Sequence[Sequence[Form]]
    # What stands for the lines left out, with `{}` for their number. It makes the block essential.
    remainder: str | None = None
    unlisted: int = 0  # lines that were never offered, since no budget could hold them


class FittedText(NamedTuple):
    text: str
    shown: list[int]  # how many lines of each block


def _fit_blocks(blocks: Sequence[Block], quarters: int) -> FittedText | None:
    """The fullest text within the budget, or None if not even the essential counts fit."""
    shown: list[dict[int, str]] = [{} for _ in blocks]
    left = (
        quarters + 1 - sum(_measure_lines(_frame_block(block, 0)) for block in blocks)
    )  # no final newline
    if left < 0:
        return None
    forms_by_priority = sorted(
        (priority, b, n, text)
        for b, block in enumerate(blocks)
        for n, forms in enumerate(block.lines)
        for priority, text in forms
    )
    stalled = set()
    for priority, b, n, text in forms_by_priority:
        block, lines = blocks[b], shown[b]
        if (priority, b) in stalled:
            continue
        if n in lines:
            cost = _measure_lines([text]) - _measure_lines([lines[n]])
        else:
            cost = _measure_lines([text, *_frame_block(block, len(lines) + 1)]) - _measure_lines(
                _frame_block(block, len(lines))
            )
        if cost <= left:
            left, lines[n] = left - cost, text
        elif block.heading or block.remainder:
            stalled.add((priority, b))  # a later, shorter line must not overtake this one
    written = []
    for block, lines in zip(blocks, shown, strict=True):
        frame = _frame_block(block, len(lines))
        opening = 1 if frame and block.heading else 0
        written += [*frame[:opening], *(lines[n] for n in sorted(lines)), *frame[opening:]]
    return FittedText("\n".join(written), list(map(len, shown)))


def _cut_to_budget(text: str, quarters: int) -> str:
    """As much of the text's start as the budget holds."""
    text = text[: max(quarters, 0)]
    while count_quarter_tokens(text) > max(quarters, 0):
        text = text[:-1]
    return text


def _frame_block(block: Block, shown: int) -> list[str]:
    """The heading and the count that go with this many of a block's lines."""
    hidden = len(block.lines) + block.unlisted - shown
    count = [block.remainder.replace("{}", str(hidden), 1)] if block.remainder and hidden else []
    return [block.heading, *count] if block.heading and (shown or count) else count


def _measure_lines(lines: Sequence[str]) -> int:
    return sum(count_quarter_tokens(line) + 1 for line in lines)


def explain_page(total: int, offset: int, asked: int, shown: int) -> Refusal | None:
    """Say how to see more of a list, of which `asked` items were wanted and `shown` fitted."""
    end = offset + shown
    if shown < asked:
        return reasons.MORE_LISTED(count=total - end, offset=end)
    if end < total:
        return reasons.MORE_MATCH(count=total - end)
    return reasons.PAST_THE_END(count=total) if total and not shown else None


class _Priority(IntEnum):
    NOTICE = 1
    GOVERNING_REF = 2
    GOVERNING_TITLE = 3
    RELATED_TITLE = 4
    EVERYWHERE_TITLE = 5
    CONTEXT = 6
    GOVERNING_SUMMARY = 7
    RELATED_SUMMARY = 8
    OTHER_SUMMARY = 9
    OTHER_TITLE = 10


class Part(NamedTuple):
    """One checkout's share of a brief."""

    label: str  # empty for the checkout that the first line names
    governing: Sequence[ListedEntry] = ()
    related: Sequence[RelatedEntry] = ()
    everywhere: Sequence[ListedEntry] = ()
    on_branch: Sequence[ListedEntry] = ()
    documents: Sequence[str] = ()
    rules: Sequence[str] = ()
    modules: Sequence[str] = ()
    on_topic: Sequence[ListedEntry] = ()
    others: Sequence[ListedEntry] = ()
    inbox: Sequence[str] = ()
    titles: Sequence[ListedEntry] = ()
    unlisted: int = 0

    @property
    def says_nothing(self) -> bool:
        """Whether it has only rules files, which even the shortest brief has room to name."""
        return not any(self._replace(rules=())[1:])


class Contents(NamedTuple):
    source: str  # the first line
    root: str  # empty for a plain folder of clones
    listing: str  # the call that lists what governs the focus
    notices: Sequence[str]
    parts: Sequence[Part]
    submodules: Sequence[str]
    state: Sequence[str]
    is_narrow: bool = False
    knowledge: Sequence[CheckoutKnowledge] = ()  # behind each part
    clones: Sequence[CloneSummary] = ()


def write_brief(contents: Contents, budget_tokens: int) -> str:
    """Write the text. It never exceeds the budget, and it lists or counts every governing entry."""
    quarters = budget_tokens * 4
    room = quarters - count_quarter_tokens(contents.source) - 1
    parts, remainder = contents.parts, f"- {{}} more: {fit_line(contents.listing)}"
    governing = [entry for part in parts for entry in part.governing]
    notices = Block("", [[(_Priority.NOTICE, fit_line(notice))] for notice in contents.notices])
    if contents.is_narrow and not contents.clones and all(part.says_nothing for part in parts):
        fitted = _fit_blocks([notices, _make_empty_block(contents)], room)
        return (
            _prepend_source(contents, fitted.text)
            if fitted
            else _cut_to_budget(contents.source, quarters)
        )
    checkout = [f"Checkout: {contents.root}"] if contents.root else []
    counts = room >= _ROOM_FOR_COUNTS
    rest = [
        *(_make_related_block(part, counts) for part in parts),
        *(_make_everywhere_block(part, counts) for part in parts),
        *(
            _make_entries_block(_make_heading("Concerns this branch's changes", p), p.on_branch)
            for p in parts
        ),
        *(
            _make_context_block(_make_heading("Documents about it", part), part.documents)
            for part in parts
        ),
        *(_make_context_block(_make_heading("Rules files", part), part.rules) for part in parts),
        *(_make_context_block(_make_heading("Module", part), part.modules) for part in parts),
        *(_make_entries_block(_make_heading("On the topic", p), p.on_topic) for p in parts),
        *(
            _make_entries_block(_make_heading("Other entries", p), p.others, _Priority.OTHER_TITLE)
            for p in parts
        ),
        *(_make_index_block(part, counts) for part in parts),
        *_make_clone_blocks(contents.clones),
        _make_context_block("## Submodules with knowledge", contents.submodules),
        _make_context_block(
            "## Inbox (not reviewed)", [line for part in parts for line in part.inbox]
        ),
        _make_context_block("## State", [*contents.state, *checkout]),
    ]
    sectioned = [(_make_heading("Governs the focus", part), part.governing) for part in parts]
    # Headings are dropped before any reference is, and a count stands in only for those dropped.
    for count in (None, remainder):
        for sections in (sectioned, [("", governing)]):
            blocks = [
                _make_governing_block(heading, entries, count, room)
                for heading, entries in sections
            ]
            if (fitted := _fit_blocks([notices, *blocks, *rest], room)) is None:
                continue
            shown = fitted.shown[1 : 1 + len(blocks)]
            has_each_a_line = all(
                n or not held for n, (_, held) in zip(shown, sections, strict=True)
            )
            if sum(shown) == len(governing) or (
                count and (has_each_a_line or sections is not sectioned)
            ):
                return _prepend_source(contents, fitted.text)
    return _write_count_only(contents, len(governing), quarters)


def _prepend_source(contents: Contents, text: str) -> str:
    return f"{contents.source}\n{text}" if text else contents.source


def _make_empty_block(contents: Contents) -> Block:
    rules = ", ".join(rule for part in contents.parts for rule in part.rules)
    state, checkout = " ".join(contents.state), f"Checkout: {contents.root}"
    lines = [f"{state} {checkout}", f"Rules files: {rules}"] if rules else [state, checkout]
    return Block("", [[(_Priority.CONTEXT, fit_line(line))] for line in lines if line])


def _write_count_only(contents: Contents, total: int, quarters: int) -> str:
    if not total:
        return _cut_to_budget(contents.source, quarters)
    count = _cut_to_budget(f"{total} govern: {fit_line(contents.listing)}", quarters)
    source = _cut_to_budget(contents.source, quarters - count_quarter_tokens(count) - 1)
    return f"{source}\n{count}" if source else count


def list_fully_shown(
    contents: Contents, text: str
) -> Iterator[tuple[CheckoutKnowledge, ListedEntry]]:
    """Yield the entries that a written brief shows as fully as a hook would."""
    lines = set(text.split("\n"))
    for knowledge, part in zip(contents.knowledge, contents.parts, strict=True):
        yield from (
            (knowledge, e) for e in part.governing if f"- {render_with_summary(e)}" in lines
        )
        others = (*part.everywhere, *part.on_branch, *part.others)
        yield from ((knowledge, entry) for entry in others if _describe_with_paths(entry) in lines)


def _make_heading(title: str, part: Part) -> str:
    return fit_line(f"## {title}: {part.label}" if part.label else f"## {title}")


def _make_governing_block(
    heading: str, entries: Sequence[ListedEntry], remainder: str | None, room: int
) -> Block:
    lines = [
        [
            (_Priority.GOVERNING_REF, f"- {render_marked_ref(entry.ref, entry.marks)}"),
            (_Priority.GOVERNING_TITLE, f"- {render_headline(entry)}"),
            (_Priority.GOVERNING_SUMMARY, f"- {render_with_summary(entry)}"),
        ]
        for entry in entries[: max(room, 0) // _SHORTEST_LINE]
    ]
    return Block(heading, lines, remainder, len(entries) - len(lines))


def _make_related_block(part: Part, counts: bool) -> Block:
    lines = [
        [
            (_Priority.RELATED_TITLE, f"- {format_related_entry(entry, summary=False)}"),
            (_Priority.RELATED_SUMMARY, f"- {format_related_entry(entry)}"),
        ]
        for entry in part.related
    ]
    return Block(
        _make_heading("Related", part), lines, "- {} more: `why` lists them" if counts else None
    )


def _make_everywhere_block(part: Part, counts: bool) -> Block:
    block = _make_entries_block(
        _make_heading("Holds everywhere", part), part.everywhere, _Priority.EVERYWHERE_TITLE
    )
    return block._replace(remainder="- {} more: log --kind convention" if counts else None)


def _make_entries_block(
    heading: str, entries: Sequence[ListedEntry], priority: _Priority = _Priority.CONTEXT
) -> Block:
    in_full = max(priority + 1, _Priority.OTHER_SUMMARY)
    return Block(
        heading,
        [
            [(priority, f"- {render_headline(e)}"), (in_full, _describe_with_paths(e))]
            for e in entries
        ],
    )


def _make_index_block(part: Part, counts: bool) -> Block:
    """It has only titles, so a hook still tells each entry where that is needed."""
    lines = [
        [
            (
                _Priority.OTHER_SUMMARY if n < _NEAREST else _Priority.OTHER_TITLE,
                f"- {render_headline(entry)}",
            )
        ]
        for n, entry in enumerate(part.titles)
    ]
    remainder = "- {} more: `search` finds them" if counts else None
    return Block(_make_heading("Index, nearest first", part), lines, remainder, part.unlisted)


def _make_clone_blocks(clones: Sequence[CloneSummary]) -> Iterator[Block]:
    """The clones that know something come first, in case there is no room for all."""
    ordered = sorted(clones, key=lambda clone: not clone.has_knowledge)
    yield Block(
        "## Clones (give one as `dir`, or a path in it as the focus)",
        [
            [(_Priority.CONTEXT if it.has_knowledge else _Priority.OTHER_TITLE, describe_clone(it))]
            for it in ordered
        ],
        "- {} more: `status` lists them",
    )
    for clone in ordered:
        titles = [[(_Priority.OTHER_TITLE, f"- {render_headline(e)}")] for e in clone.shown]
        yield Block(f"## Entries of {clone.name}", titles)


def _describe_with_paths(entry: ListedEntry) -> str:
    governed = escape_references(fit_line(", ".join(entry.paths), _LONGEST_PATHS))
    return f"- {render_with_summary(entry)}" + (f" (governs {governed})" if governed else "")


def _make_context_block(heading: str, lines: Sequence[str]) -> Block:
    return Block(heading, [[(_Priority.CONTEXT, f"- {fit_line(line)}")] for line in lines])
