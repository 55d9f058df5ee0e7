"""What a hook tells an agent about the files that it touches, within the session's budget.

Functions are given `known`, what the session has been told so far, and return what to add to it.
It maps each entry's key to the version that was told. The tokens spent, and the last event that was
answered, are kept there too, under keys that no file can have.
"""

import zlib
from bisect import bisect_right
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import replace
from enum import Enum
from itertools import accumulate, count, filterfalse
from shlex import quote
from typing import NamedTuple

from pyrsistent import pvector

from kontext.domain.brief.focus import Source
from kontext.domain.hosts.allotment import MOST_FOR_A_FILE, Claim, choose_texts, measure_depth
from kontext.domain.knowledge.listing import list_entry, render_with_summary
from kontext.domain.knowledge.settings import Settings
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, Freshness
from kontext.domain.links.packages import link_packages
from kontext.domain.links.ranking import Link, choose_links_for_hook, list_linked_entries
from kontext.domain.links.scores import LinkReason, format_link_reasons
from kontext.domain.records.entry import Entry
from kontext.domain.routing import paths
from kontext.domain.routing.references import escape_references
from kontext.domain.text import count_quarter_tokens, fit_line

_LAST_ANSWERED, _OWED = "//last answered", "//brief owed"
_STARTED, _BRIEF, _REPLIES = "//started", "//brief", "//replies"
_CLAUSE, _TITLE = "//clause ", "//title"
OWED_FILE = "//file owed "  # before the path of a file that a hook had no time to answer in full
KEEPER = "//keeper"  # the root of the checkout that remembers for the session as a whole
_SEARCHED = "//searched"  # how far the transcript has been searched for a compaction, and its path
# Searching so many bytes again costs less than recording that it is done.
_SEARCH_STEP = 256 * 1024
NEVER_FORGOTTEN = (_LAST_ANSWERED, _OWED, KEEPER, _SEARCHED)
_COPY_SECONDS = 30  # a hook's time limit, so no copy of an event comes later


MOST_TOKENS = 2000
"""Within Claude's 10,000 characters and Codex's 2,500 tokens, however either counts."""

_LONGEST_PLACE = 200
_LONGEST_LINE = 1000  # so that one line always fits with the heading
_NAMED_FILES = 3
_MOST_OF_A_PACKAGE = 5  # Of more records, a few titles would be an arbitrary choice.
_LONGEST_TEXT = 280
_AROUND_A_TITLE = 8  # the bullet, `kx:` and the spaces
_WAITING = "- {} more will follow; `kontext log --kind all --path FILE` lists them all."
_WITHHELD = "- {} more are past this session's budget; ctx_brief or `kontext brief` has them."
_ROOM_FOR_COUNTS = len(_WAITING + _WITHHELD) + 16


class Allowance(NamedTuple):
    """A session's budget and what it has spent, in quarters of a token."""

    budget: int
    spent: int = 0

    def spend(self, size: int) -> "Allowance":
        return self._replace(spent=self.spent + size)

    @property
    def left(self) -> int:
        return self.budget - self.spent

    @property
    def left_for_entries(self) -> int:
        """The last sixth is kept for counting what is left out."""
        return self.left - self.budget // 6

    @property
    def is_half_gone(self) -> bool:
        return self.spent * 2 > self.budget


class Bearing(Enum):
    """How an entry bears on the files, in the order of telling."""

    GOVERNS = "These govern it:"
    EVERYWHERE = "These hold everywhere:"
    RULES = "Read these rules files of its checkout, which your host may not have loaded:"
    RELATED = "These are related to it, and not stated as rules for it:"
    PACKAGE = "Its package has these records:"
    DOCUMENTS = "It names these documents:"
    SUBJECT = "These seem to be on the prompt's subject:"

    @property
    def is_inferred(self) -> bool:
        return self in (Bearing.RELATED, Bearing.PACKAGE, Bearing.DOCUMENTS, Bearing.SUBJECT)


class Concern(NamedTuple):
    entry: Entry
    bearing: Bearing
    because: Sequence[LinkReason] = ()
    clause: str = ""  # the part of the entry that concerns the files, told in place of its summary
    is_linked: bool = False  # The files cite it, or it governs them and is linked to them too.
    has_text: bool = True  # Otherwise only its title is told.


class HookLine(NamedTuple):
    key: str  # the same for an entry in every worktree of a clone
    version: str
    line: str
    bearing: Bearing = Bearing.GOVERNS
    is_rule: bool = False  # A change to the files can break it.
    has_text: bool = True
    place: str = ""  # of the entry, if the line says no more than its title and summary


class HookContext(NamedTuple):
    """The reply of a hook, as far as it has been written."""

    lines: tuple[str, ...]
    waiting: int = 0  # the items that did not fit, and stay new
    withheld: int = 0  # those that the session's budget has no room for
    beside: int = 0  # the size of what else the reply holds
    files: int = 1  # how many it is about

    def __str__(self) -> str:
        rest = [_WAITING.format(self.waiting)] if self.waiting else []
        rest += [_WITHHELD.format(self.withheld)] if self.withheld else []
        return "\n".join([*self.lines, *rest]) if len(self.lines) > 1 or self.withheld else ""


def format_heading(files: Sequence[str], home: str | None) -> str:
    """Without files, it heads the entries on a prompt's subject."""
    shown = ", ".join(
        escape_references(fit_line(file, _LONGEST_PLACE)) for file in files[:_NAMED_FILES]
    )
    more = f" and {len(files) - _NAMED_FILES} more" if len(files) > _NAMED_FILES else ""
    where = f" in {fit_line(quote(home), _LONGEST_PLACE)}" if home else ""
    return (
        f"Team knowledge for {shown or 'this prompt'}{more}. "
        f"Open a reference with ctx_read or `kontext read`{where}."
    )


def identify_entry(knowledge: CheckoutKnowledge, outermost: str, file: str) -> tuple[str, str]:
    """The key and version by which a clone, whose root is `outermost`, remembers an entry."""
    key = paths.join(paths.relative_path(outermost, knowledge.view.root), file)
    # An entry that the default branch has since retired is news again.
    return key, "".join(
        [*knowledge.catalog.records[file].blobs[:1], *knowledge.ties.marks.get(file, ())]
    )


def _identify_concern(
    knowledge: CheckoutKnowledge, outermost: str, concern: Concern
) -> tuple[str, str]:
    """Each clause is remembered apart, and so is a bare title. The next file is told its own."""
    key, version = identify_entry(knowledge, outermost, concern.entry.file)
    if not concern.has_text:
        return f"{key}{_TITLE}", version
    checksum = zlib.crc32(concern.clause.encode(errors="replace"))
    return f"{key}{_CLAUSE}{checksum}" if concern.clause else key, version


def list_concerns(source: Source, links: Sequence[Link]) -> list[Concern]:
    """The entries that bear on the files, whether or not the session has been told them.

    Dropping the told ones first would let ever weaker related entries take their place.
    """
    catalog = source.knowledge.catalog
    found = {entry.file: Concern(entry, Bearing.GOVERNS) for entry in source.governing()}
    found |= {entry.file: Concern(entry, Bearing.EVERYWHERE) for entry in catalog.everywhere}
    links = [link for link in links if link.firm or source.is_inherited]
    linked = list_linked_entries(links, catalog)
    tellable = {e.file for e in linked if catalog.status(e) in ("accepted", "proposed")}
    related = choose_links_for_hook(
        [link for link in links if link.entry in tellable - found.keys()]
    )
    pairs = zip(list_linked_entries(related, catalog), related, strict=True)
    strong = {link.entry for link in links if link.strong}
    stated = [each._replace(is_linked=file in strong) for file, each in found.items()]
    return [
        *stated,
        *(Concern(e, Bearing.RELATED, it.because, is_linked=it.cited) for e, it in pairs),
        *_list_package_titles(source, {*found, *(link.entry for link in related)}),
    ]


def _list_package_titles(source: Source, taken: Container[str]) -> list[Concern]:
    """Where a record lies does not show that it concerns the file, so it earns only its title."""
    catalog = source.knowledge.catalog
    own = list_linked_entries(link_packages(source.knowledge, source.linkable), catalog)
    return [
        Concern(entry, Bearing.PACKAGE, has_text=False)
        for entry in (own if len(own) <= _MOST_OF_A_PACKAGE else ())
        if entry.file not in taken and catalog.status(entry) == "accepted"
    ]


def shorten_concerns(
    found: Sequence[tuple[Source, Sequence[Concern]]],
    files: int,
    score_subjects: Callable[[Sequence[Entry]], Mapping[int, float]],
) -> list[tuple[Source, list[Concern]]]:
    """Leave only their titles to the entries whose text the files have no room for."""
    claims = [_make_claim(source, each) for source, concerns in found for each in concerns]
    chosen, position = set(choose_texts(claims, files, score_subjects)), count()
    return [
        (source, [c._replace(has_text=next(position) in chosen and c.has_text) for c in concerns])
        for source, concerns in found
    ]


def _make_claim(source: Source, concern: Concern) -> Claim:
    entry = concern.entry
    text = fit_line(concern.clause or entry.summary, _LONGEST_TEXT)
    return Claim(
        entry,
        title=measure_text(entry.id + entry.title) + _AROUND_A_TITLE,
        text=measure_text(f" - {text}{format_link_reasons(concern.because)}") * concern.has_text,
        depth=measure_depth(entry, source.foci),
        is_linked=concern.is_linked,
        is_stated=not concern.bearing.is_inferred,
    )


def select_untold(
    knowledge: CheckoutKnowledge,
    outermost: str,
    concerns: Sequence[Concern],
    known: Mapping[str, str],
) -> list[Concern]:
    """An entry that was told as related is told again where it governs, but not the reverse."""

    def is_told(concern: Concern) -> bool:
        key, version = _identify_concern(knowledge, outermost, concern)
        keys = {key, key.removesuffix(_TITLE)}  # Whoever has had the text has had the title.
        return any(
            version in (known.get(k), known.get(_make_key(concern.bearing, k))) for k in keys
        )

    return list(filterfalse(is_told, concerns))


def format_lines(
    freshness: Freshness, outermost: str, concerns: Sequence[Concern]
) -> list[HookLine]:
    """Only settled entries whose code is still there are told unasked.

    One that is read from a revision names it.
    """
    knowledge = freshness.knowledge
    origin = pvector(filter(None, ["" if knowledge.ties.label else knowledge.view.origin]))

    def line(concern: Concern) -> HookLine:
        entry, bearing, has_text = concern.entry, concern.bearing, concern.has_text
        key, version = _identify_concern(knowledge, outermost, concern)
        listed = list_entry(freshness, entry)
        summary = (concern.clause or listed.summary) if has_text else ""
        text = render_with_summary(replace(listed, marks=origin + listed.marks, summary=summary))
        why = f" ({format_link_reasons(concern.because)})" if concern.because and has_text else ""
        is_rule = entry.has_rules and not bearing.is_inferred
        key = _make_key(bearing, key)
        says_more = (concern.clause and has_text) or set(listed.marks) - {knowledge.ties.label}
        place = "" if says_more else paths.join(knowledge.view.root, entry.file)
        return HookLine(key, version, f"- {text}{why}", bearing, is_rule, has_text, place)

    return [
        line(each)
        for each in concerns
        if freshness.is_settled(each.entry)
        and (each.bearing is Bearing.GOVERNS or each.entry.file not in freshness.code_gone)
    ]


def join_lines(first: Sequence[HookLine], inferred: Sequence[HookLine]) -> list[HookLine]:
    """An entry that is in both lists is told as the first has it, unless that is a bare title."""
    told = (line.key.partition(_CLAUSE)[0] for line in first)
    keys = {key for each in told for key in (each, _make_key(Bearing.RELATED, each))}
    new = [line for line in inferred if line.key not in keys]
    worded = {line.key for line in new}

    def is_replaced(line: HookLine) -> bool:
        key = line.key.partition(_TITLE)[0]
        return not (line.has_text or line.is_rule) and _make_key(Bearing.RELATED, key) in worded

    return [*filterfalse(is_replaced, first), *new]


def _make_key(bearing: Bearing, key: str) -> str:
    return f"{key}/related" if bearing.is_inferred else key


def tell_entries(
    so_far: HookContext, items: Sequence[HookLine], allowance: Allowance, known: Mapping[str, str]
) -> tuple[HookContext, dict[str, str]]:
    """Add as many of the new items as fit. Also gives what to remember, by key.

    Only the size of one reply holds back a rule that can be broken.
    """
    allowance, before = allowance.spend(count_spent(known)), measure_text(str(so_far))
    new = _select_new_items(items, known, with_related=not allowance.is_half_gone)
    lines = _format_under_headings(new)
    around = measure_text("\n".join(so_far.lines)) + _ROOM_FOR_COUNTS
    rules, not_titles = sum(e.is_rule for e in new), sum(e.is_rule or e.has_text for e in new)
    for_files = max(not_titles, _count_fitting(lines, max(so_far.files, 1) * MOST_FOR_A_FILE))
    in_reply = min(for_files, _count_fitting(lines, MOST_TOKENS * 4 - around - so_far.beside))
    in_session = _count_fitting(lines, allowance.left_for_entries + before - around)
    told = min(in_reply, max(in_session, rules))
    by_bearing = [item for bearing in Bearing for item in new[:told] if item.bearing is bearing]
    telling = so_far._replace(lines=(*so_far.lines, *_format_under_headings(by_bearing)))
    versions = {item.key: item.version for item in new[:told]}
    counted = {f"{item.key}/counted": item.version for item in new[told:]}
    if told == in_reply:
        telling = telling._replace(waiting=so_far.waiting + len(counted))
    elif told or not counted.items() <= known.items():
        telling = telling._replace(withheld=so_far.withheld + len(counted))
        versions |= counted
    added = measure_text(str(telling)) - before
    if not added or (added > allowance.left and not rules):
        return so_far, {}
    return telling, versions | _record_reply(known, added)


def _select_new_items(
    items: Sequence[HookLine], known: Mapping[str, str], *, with_related: bool
) -> list[HookLine]:
    """In the order of their claim to room: rules, then texts, and bare titles last."""
    bearings = [each for each in Bearing if with_related or not each.is_inferred]
    new = [e for e in items if e.bearing in bearings and known.get(e.key) != e.version]
    return sorted(new, key=lambda e: (not e.is_rule, not e.has_text, bearings.index(e.bearing)))


def _format_under_headings(items: Sequence[HookLine]) -> list[str]:
    """The first line of each bearing carries its heading."""
    first = {item.bearing: n for n, item in reversed(list(enumerate(items)))}
    return [
        f"{item.bearing.value}\n" * (first[item.bearing] == n) + fit_line(item.line, _LONGEST_LINE)
        for n, item in enumerate(items)
    ]


def choose_brief_budget(settings: Settings, allowance: Allowance, most: int) -> int:
    """The brief's budget in tokens, which is at most half of the session's."""
    return min(settings.budget_tokens, most, max(allowance.budget // 8, 1))


def cut_to_limit(text: str, most: int = MOST_TOKENS) -> str:
    """Cut at the end of a line. A brief can be too long, as some scripts take many bytes."""
    lines = text.split("\n")
    return "\n".join(lines[: _count_fitting(lines, most * 4 + 1)])  # no final newline


def _count_fitting(lines: Sequence[str], room: int) -> int:
    return bisect_right(list(accumulate(measure_text(line) + 1 for line in lines)), room)


def measure_text(text: str) -> int:
    """In quarters of a token, or in bytes where those are more."""
    return max(count_quarter_tokens(text), len(text.encode(errors="replace")))


def count_spent(known: Mapping[str, str]) -> int:
    return int(known.get(_BRIEF, 0)) + int(known.get(_REPLIES, 0))


def record_brief(size: int) -> dict[str, str]:
    """A resumed session gets the brief again, and pays for it once."""
    return {_BRIEF: str(size), _OWED: ""}


def record_brief_owed(was_missed: bool, known: Mapping[str, str]) -> tuple[None, dict[str, str]]:
    """A session is owed the brief that there was no time for, or that it had before compaction."""
    return None, {_OWED: "yes"} if was_missed or _OWED in known else {}


def count_searched(transcript: str, known: Mapping[str, str]) -> int:
    offset, _, searched = known.get(_SEARCHED, "").partition(" ")
    return int(offset) if searched == transcript else 0


def record_search(
    transcript: str, offset: int, rest: bytes, mark: bytes
) -> tuple[bool, dict[str, str]]:
    """Whether the rest of a transcript shows a compaction, and what to remember of the search."""
    if not (is_compacted := mark in rest) and len(rest) < _SEARCH_STEP:
        return False, {}
    # The end may be the beginning of a mark that is being written.
    return is_compacted, {_SEARCHED: f"{offset + len(rest) - len(mark) + 1} {transcript}"}


def is_owed_the_brief(at_first: bool, known: Mapping[str, str]) -> bool:
    """`at_first` is the answer for a session that has never had it."""
    return bool(known.get(_OWED, at_first))


def take_on_the_brief(at_first: bool, known: Mapping[str, str]) -> tuple[bool, dict[str, str]]:
    """Whether this hook is to give the brief. Of several that run at once, only one is."""
    return is_owed_the_brief(at_first, known), {_OWED: ""}


def _record_reply(known: Mapping[str, str], size: int) -> dict[str, str]:
    return {_REPLIES: str(int(known.get(_REPLIES, 0)) + size)}


def claim_first_copy(
    occasion: str | None, now: float, known: Mapping[str, str]
) -> tuple[bool, dict[str, str]]:
    """Whether this is the event's first copy, and the record of it.

    A host sends a copy for each file that asks: its own, another host's, a plugin's.
    """
    # A start has a key of its own, since the first prompt may come between its copies.
    key = _STARTED if (occasion or "").startswith("start") else _LAST_ANSWERED
    then, _, last = known.get(key, "").partition(" ")
    if occasion == last and abs(now - float(then)) < _COPY_SECONDS:
        return False, {}
    return True, {key: f"{now} {occasion or ''}"}
