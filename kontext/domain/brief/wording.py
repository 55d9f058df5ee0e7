"""The brief's text: its sections, their order, and what gives way first."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from kontext.domain.brief.budget import Block, Form, cut, fit
from kontext.domain.knowledge.listing import ListedEntry, headline, marked, with_summary
from kontext.domain.text import counted, one_line, quarter_tokens

_SHORTEST_LINE = 7  # "- kx:a" and a newline


class _Need(IntEnum):
    NOTICE = 1
    GOVERNING_REF = 2
    GOVERNING_TITLE = 3
    CONTEXT = 4
    GOVERNING_SUMMARY = 5
    OTHER_TITLE = 6
    OTHER_SUMMARY = 7


class Part(NamedTuple):
    """One checkout's share of a brief."""

    label: str  # empty for the checkout that the first line names
    listing: str  # the call that lists what governs the focus there
    governing: Sequence[ListedEntry] = ()
    rules: Sequence[str] = ()
    modules: Sequence[str] = ()
    others: Sequence[ListedEntry] = ()


class Contents(NamedTuple):
    source: str  # the first line
    root: str
    notices: Sequence[str]
    parts: Sequence[Part]
    submodules: Sequence[str]
    inbox: Sequence[str]
    state: Sequence[str]


def write_brief(contents: Contents, budget_tokens: int) -> str:
    """Never longer than the budget, and never silent about a governing entry."""
    quarters = budget_tokens * 4
    room = quarters - quarter_tokens(contents.source) - 1
    parts = contents.parts
    blocks = [
        Block("", [[(_Need.NOTICE, one_line(notice))] for notice in contents.notices]),
        *(_governing(part, room) for part in parts),
        *(_context(_heading("Rules files", part), part.rules) for part in parts),
        *(_context(_heading("Module", part), part.modules) for part in parts),
        *(Block(_heading("Other entries", p), list(map(_other, p.others))) for p in parts),
        _context("## Submodules with knowledge", contents.submodules),
        _context("## Inbox (not reviewed)", contents.inbox),
        _context("## State", [*contents.state, f"Checkout: {contents.root}"]),
    ]
    body = fit(blocks, room)
    if body is not None:
        return f"{contents.source}\n{body}" if body else contents.source
    total = sum(len(part.governing) for part in parts)
    if not total:
        return cut(contents.source, quarters)
    count = cut(f"{counted(total, 'entry governs', 'entries govern')}: log --path", quarters)
    source = cut(contents.source, quarters - len(count) - 1)
    return f"{source}\n{count}" if source else count


def _heading(title: str, part: Part) -> str:
    return one_line(f"## {title}: {part.label}" if part.label else f"## {title}")


def _governing(part: Part, room: int) -> Block:
    offered = part.governing[: max(room, 0) // _SHORTEST_LINE]
    lines = [
        [
            (_Need.GOVERNING_REF, f"- {marked(entry.ref, entry.marks)}"),
            (_Need.GOVERNING_TITLE, f"- {headline(entry)}"),
            (_Need.GOVERNING_SUMMARY, f"- {with_summary(entry)}"),
        ]
        for entry in offered
    ]
    remainder = f"- {{}} more: {one_line(part.listing)}"
    return Block(
        _heading("Governs the focus", part), lines, remainder, len(part.governing) - len(lines)
    )


def _other(entry: ListedEntry) -> list[Form]:
    return [
        (_Need.OTHER_TITLE, f"- {headline(entry)}"),
        (_Need.OTHER_SUMMARY, f"- {with_summary(entry)}"),
    ]


def _context(heading: str, lines: Sequence[str]) -> Block:
    return Block(heading, [[(_Need.CONTEXT, f"- {one_line(line)}")] for line in lines])
