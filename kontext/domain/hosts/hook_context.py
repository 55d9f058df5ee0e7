"""What a hook tells an agent about the files that it touches."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import Enum
from itertools import accumulate, filterfalse
from shlex import quote
from typing import NamedTuple

from pyrsistent import pvector

from kontext.domain.brief.sources import Source
from kontext.domain.hosts import session_budget
from kontext.domain.hosts.session_budget import Allowance
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.listing import list_entry, with_summary
from kontext.domain.knowledge.settings import Settings
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, Freshness
from kontext.domain.links.evidence import Because, spoken_reasons
from kontext.domain.links.ranking import Link, entries_of, for_hook
from kontext.domain.routing import paths
from kontext.domain.routing.references import defused
from kontext.domain.text import one_line, quarter_tokens

MOST_TOKENS = 2000
"""Within Claude's 10,000 characters and Codex's 2,500 tokens, however either counts."""

_LONGEST_PLACE = 200
_LONGEST_LINE = 1000  # so that one line always fits with the heading
_NAMED_FILES = 3
_WAITING = "- {} more will follow; `kontext log --kind all --path FILE` lists them all."
_WITHHELD = "- {} more are past this session's budget; ctx_brief or `kontext brief` has them."
_ROOM_FOR_COUNTS = len(_WAITING + _WITHHELD) + 16


class Bearing(Enum):
    """How an entry bears on the files, in the order of telling."""

    GOVERNS = "These govern it:"
    EVERYWHERE = "These hold everywhere:"
    RELATED = "These are related to it, and not stated as rules for it:"


class Concern(NamedTuple):
    entry: Entry
    bearing: Bearing
    because: Sequence[Because] = ()


class HookLine(NamedTuple):
    key: str  # the same for an entry in every worktree of a clone
    version: str
    line: str
    bearing: Bearing = Bearing.GOVERNS


class HookContext(NamedTuple):
    """The reply of a hook, as far as it has been written."""

    lines: tuple[str, ...]
    waiting: int = 0  # the items that did not fit, and stay new
    withheld: int = 0  # those that the session's budget has no room for
    beside: int = 0  # the size of what else the reply holds

    def __str__(self) -> str:
        rest = [_WAITING.format(self.waiting)] if self.waiting else []
        rest += [_WITHHELD.format(self.withheld)] if self.withheld else []
        return "\n".join([*self.lines, *rest]) if len(self.lines) > 1 or self.withheld else ""


def heading(files: Sequence[str], home: str | None) -> str:
    shown = ", ".join(defused(one_line(file, _LONGEST_PLACE)) for file in files[:_NAMED_FILES])
    more = f" and {len(files) - _NAMED_FILES} more" if len(files) > _NAMED_FILES else ""
    where = f" in {one_line(quote(home), _LONGEST_PLACE)}" if home else ""
    return (
        f"Team knowledge for {shown}{more}. "
        f"Open a reference with ctx_read or `kontext read`{where}."
    )


def identity(knowledge: CheckoutKnowledge, outermost: str, file: str) -> tuple[str, str]:
    """The key and version by which a clone, whose root is `outermost`, remembers an entry."""
    key = paths.join(paths.relative_path(outermost, knowledge.view.root), file)
    # An entry that the default branch has since retired is news again.
    return key, "".join(
        [*knowledge.catalog.records[file].blobs[:1], *knowledge.ties.marks.get(file, ())]
    )


def concerns_of(source: Source, links: Sequence[Link]) -> list[Concern]:
    """The entries that bear on the files, whether or not the session has been told them.

    Dropping the told ones first would let ever weaker related entries take their place.
    """
    catalog = source.knowledge.catalog
    found = {entry.file: Concern(entry, Bearing.GOVERNS) for entry in source.governing()}
    found |= {entry.file: Concern(entry, Bearing.EVERYWHERE) for entry in catalog.everywhere}
    accepted = {e.file for e in entries_of(links, catalog) if catalog.status(e) == "accepted"}
    related = for_hook([link for link in links if link.entry in accepted - found.keys()])
    pairs = zip(entries_of(related, catalog), related, strict=True)
    return [*found.values(), *(Concern(e, Bearing.RELATED, link.because) for e, link in pairs)]


def untold(
    knowledge: CheckoutKnowledge,
    outermost: str,
    concerns: Sequence[Concern],
    known: Mapping[str, str],
) -> list[Concern]:
    """An entry that was told as related is told again where it governs, but not the reverse."""

    def is_told(concern: Concern) -> bool:
        key, version = identity(knowledge, outermost, concern.entry.file)
        return version in (known.get(key), known.get(_make_key(concern.bearing, key)))

    return list(filterfalse(is_told, concerns))


def lines_for(freshness: Freshness, outermost: str, concerns: Sequence[Concern]) -> list[HookLine]:
    """Only settled entries are told unasked. One that is read from a revision names it."""
    knowledge = freshness.knowledge
    origin = pvector(filter(None, ["" if knowledge.ties.label else knowledge.view.origin]))

    def line(entry: Entry, bearing: Bearing, because: Sequence[Because]) -> HookLine:
        key, version = identity(knowledge, outermost, entry.file)
        listed = list_entry(freshness, entry)
        text = with_summary(replace(listed, marks=origin + listed.marks))
        why = f" ({spoken_reasons(because)})" if because else ""
        return HookLine(_make_key(bearing, key), version, f"- {text}{why}", bearing)

    return [line(*concern) for concern in concerns if freshness.is_settled(concern.entry)]


def _make_key(bearing: Bearing, key: str) -> str:
    return f"{key}/related" if bearing is Bearing.RELATED else key


def tell(
    so_far: HookContext, items: Sequence[HookLine], allowance: Allowance, known: Mapping[str, str]
) -> tuple[HookContext, dict[str, str]]:
    """Add as many of the new items as fit, rules first. Also gives what to remember, by key."""
    allowance, before = allowance.spend(session_budget.spent(known)), size_of(str(so_far))
    new, lines = _format_new_lines(items, known, with_related=not allowance.is_half_gone)
    around = size_of("\n".join(so_far.lines)) + _ROOM_FOR_COUNTS
    in_reply = _count_fitting(lines, MOST_TOKENS * 4 - around - so_far.beside)
    count = min(in_reply, _count_fitting(lines, allowance.left_for_entries + before - around))
    telling = so_far._replace(lines=(*so_far.lines, *lines[:count]))
    versions = {item.key: item.version for item in new[:count]}
    counted = {f"{item.key}/counted": item.version for item in new[count:]}
    if count == in_reply:
        telling = telling._replace(waiting=so_far.waiting + len(counted))
    elif count or not counted.items() <= known.items():
        telling = telling._replace(withheld=so_far.withheld + len(counted))
        versions |= counted
    added = size_of(str(telling)) - before
    if not added or added > allowance.left:
        return so_far, {}
    return telling, versions | session_budget.with_reply(known, added)


def _format_new_lines(
    items: Sequence[HookLine], known: Mapping[str, str], *, with_related: bool
) -> tuple[list[HookLine], list[str]]:
    fresh = [item for item in items if known.get(item.key) != item.version]
    new, lines = [], []
    for bearing in (each for each in Bearing if with_related or each is not Bearing.RELATED):
        for n, item in enumerate(item for item in fresh if item.bearing is bearing):
            new.append(item)
            lines.append(f"{bearing.value}\n" * (n == 0) + one_line(item.line, _LONGEST_LINE))
    return new, lines


def brief_tokens(settings: Settings, allowance: Allowance, most: int) -> int:
    """The brief's budget in tokens, which is at most half of the session's."""
    return min(settings.budget_tokens, most, max(allowance.budget // 8, 1))


def within_limit(text: str, most: int = MOST_TOKENS) -> str:
    """Cut at the end of a line. A brief can be too long, as some scripts take many bytes."""
    lines = text.split("\n")
    return "\n".join(lines[: _count_fitting(lines, most * 4 + 1)])  # no final newline


def _count_fitting(lines: Sequence[str], room: int) -> int:
    return bisect_right(list(accumulate(size_of(line) + 1 for line in lines)), room)


def size_of(text: str) -> int:
    """In quarters of a token, or in bytes where those are more."""
    return max(quarter_tokens(text), len(text.encode(errors="replace")))
