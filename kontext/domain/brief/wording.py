"""The brief's text: its sections, their order, and what gives way first."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from kontext.domain.brief.budget import Block, cut, fit
from kontext.domain.knowledge.listing import ListedEntry, headline, marked, with_summary
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.listing import RelatedEntry, with_reasons
from kontext.domain.routing.references import defused
from kontext.domain.text import one_line, quarter_tokens

_LONGEST_PATHS = 80
_ROOM_FOR_COUNTS = 1000  # with less, only what governs is counted when it is left out
_SHORTEST_LINE = 7  # "- kx:a" and a newline


class _Need(IntEnum):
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

    @property
    def says_nothing(self) -> bool:
        """Whether it has only rules files, which even the shortest brief has room to name."""
        return not any(self._replace(rules=())[1:])


class Contents(NamedTuple):
    source: str  # the first line
    root: str
    listing: str  # the call that lists what governs the focus
    notices: Sequence[str]
    parts: Sequence[Part]
    submodules: Sequence[str]
    state: Sequence[str]
    is_narrow: bool = False
    knowledge: Sequence[CheckoutKnowledge] = ()  # behind each part


def write_brief(contents: Contents, budget_tokens: int) -> str:
    """Write the text. It never exceeds the budget, and it lists or counts every governing entry."""
    quarters = budget_tokens * 4
    room = quarters - quarter_tokens(contents.source) - 1
    parts, remainder = contents.parts, f"- {{}} more: {one_line(contents.listing)}"
    governing = [entry for part in parts for entry in part.governing]
    notices = Block("", [[(_Need.NOTICE, one_line(notice))] for notice in contents.notices])
    if contents.is_narrow and all(part.says_nothing for part in parts):
        fitted = fit([notices, _nothing_to_say(contents)], room)
        return _beneath_source(contents, fitted.text) if fitted else cut(contents.source, quarters)
    counts = room >= _ROOM_FOR_COUNTS
    rest = [
        *(_related(part, counts) for part in parts),
        *(_everywhere(part, counts) for part in parts),
        *(_others(_heading("Concerns this branch's changes", p), p.on_branch) for p in parts),
        *(_context(_heading("Documents that name it", part), part.documents) for part in parts),
        *(_context(_heading("Rules files", part), part.rules) for part in parts),
        *(_context(_heading("Module", part), part.modules) for part in parts),
        *(_others(_heading("On the topic", p), p.on_topic) for p in parts),
        *(_others(_heading("Other entries", p), p.others, _Need.OTHER_TITLE) for p in parts),
        _context("## Submodules with knowledge", contents.submodules),
        _context("## Inbox (not reviewed)", [line for part in parts for line in part.inbox]),
        _context("## State", [*contents.state, f"Checkout: {contents.root}"]),
    ]
    sectioned = [(_heading("Governs the focus", part), part.governing) for part in parts]
    # Headings are dropped before any reference is, and a count stands in only for those dropped.
    for count in (None, remainder):
        for sections in (sectioned, [("", governing)]):
            blocks = [_governing(heading, entries, count, room) for heading, entries in sections]
            if (fitted := fit([notices, *blocks, *rest], room)) is None:
                continue
            shown = fitted.shown[1 : 1 + len(blocks)]
            has_each_a_line = all(
                n or not held for n, (_, held) in zip(shown, sections, strict=True)
            )
            if sum(shown) == len(governing) or (
                count and (has_each_a_line or sections is not sectioned)
            ):
                return _beneath_source(contents, fitted.text)
    return _bare_count(contents, len(governing), quarters)


def _beneath_source(contents: Contents, text: str) -> str:
    return f"{contents.source}\n{text}" if text else contents.source


def _nothing_to_say(contents: Contents) -> Block:
    rules = ", ".join(rule for part in contents.parts for rule in part.rules)
    state, checkout = " ".join(contents.state), f"Checkout: {contents.root}"
    lines = [f"{state} {checkout}", f"Rules files: {rules}"] if rules else [state, checkout]
    return Block("", [[(_Need.CONTEXT, one_line(line))] for line in lines if line])


def _bare_count(contents: Contents, total: int, quarters: int) -> str:
    if not total:
        return cut(contents.source, quarters)
    count = cut(f"{total} govern: {one_line(contents.listing)}", quarters)
    source = cut(contents.source, quarters - quarter_tokens(count) - 1)
    return f"{source}\n{count}" if source else count


def said_in_full(contents: Contents, text: str) -> Iterator[tuple[CheckoutKnowledge, ListedEntry]]:
    """Yield the entries that a written brief shows as fully as a hook would."""
    lines = set(text.split("\n"))
    for knowledge, part in zip(contents.knowledge, contents.parts, strict=True):
        yield from ((knowledge, e) for e in part.governing if f"- {with_summary(e)}" in lines)
        others = (*part.everywhere, *part.on_branch, *part.others)
        yield from ((knowledge, entry) for entry in others if _with_paths(entry) in lines)


def _heading(title: str, part: Part) -> str:
    return one_line(f"## {title}: {part.label}" if part.label else f"## {title}")


def _governing(
    heading: str, entries: Sequence[ListedEntry], remainder: str | None, room: int
) -> Block:
    lines = [
        [
            (_Need.GOVERNING_REF, f"- {marked(entry.ref, entry.marks)}"),
            (_Need.GOVERNING_TITLE, f"- {headline(entry)}"),
            (_Need.GOVERNING_SUMMARY, f"- {with_summary(entry)}"),
        ]
        for entry in entries[: max(room, 0) // _SHORTEST_LINE]
    ]
    return Block(heading, lines, remainder, len(entries) - len(lines))


def _related(part: Part, counts: bool) -> Block:
    lines = [
        [
            (_Need.RELATED_TITLE, f"- {with_reasons(entry, summary=False)}"),
            (_Need.RELATED_SUMMARY, f"- {with_reasons(entry)}"),
        ]
        for entry in part.related
    ]
    return Block(
        _heading("Related", part), lines, "- {} more: `why` lists them" if counts else None
    )


def _everywhere(part: Part, counts: bool) -> Block:
    block = _others(_heading("Holds everywhere", part), part.everywhere, _Need.EVERYWHERE_TITLE)
    return block._replace(remainder="- {} more: log --kind convention" if counts else None)


def _others(heading: str, entries: Sequence[ListedEntry], priority: _Need = _Need.CONTEXT) -> Block:
    in_full = max(priority + 1, _Need.OTHER_SUMMARY)
    return Block(
        heading, [[(priority, f"- {headline(e)}"), (in_full, _with_paths(e))] for e in entries]
    )


def _with_paths(entry: ListedEntry) -> str:
    governed = defused(one_line(", ".join(entry.paths), _LONGEST_PATHS))
    return f"- {with_summary(entry)}" + (f" (governs {governed})" if governed else "")


def _context(heading: str, lines: Sequence[str]) -> Block:
    return Block(heading, [[(_Need.CONTEXT, f"- {one_line(line)}")] for line in lines])
