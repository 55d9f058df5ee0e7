"""A decision's clauses, and the code that it names.

A clause is an item, a paragraph or a subsection of the Decision section. Only a hook or a brief
that is about to tell a record needs this, so it is no part of an entry.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kontext.domain.records.decision_parts import find_decision_sections
from kontext.domain.records.entry import Entry
from kontext.domain.records.outline import ProseSection
from kontext.domain.records.prose import (
    join_while_fitting,
    list_subsections,
    shorten_text,
    split_sentences,
    strip_markup,
    take_paragraphs,
)
from kontext.domain.records.ruled_out import is_about_alternatives
from kontext.domain.records.summaries import summarize_record

_FEWEST, _MOST = 3, 60
_LONGEST = 320
_NUMBERED = r"(?:D-?|Decision |§ ?)?(\d++)[\s.:)—–-]++(?=\D)"
_NAME = (
    r"`([\w@./*-]{3,120})(?:\(\)|:\d[\d-]*+|::\w++)?`|(?<![\w`/:.])((?:[\w.-]++/)++[\w.-]*\.\w++)"
)


class Clause(NamedTuple):
    text: str
    number: str  # as code would cite it, such as the 3 of `ADR-7 D3`; empty if it has none
    names: Sequence[str]  # the paths, globs and symbols in it


def list_clauses(
    entry: Entry, sections: Sequence[ProseSection], allowed_secrets: Sequence[str] = ()
) -> list[Clause]:
    """The clauses that some file could be told. There are none unless the record has many."""
    sections = [each._replace(lines=list(each.lines)) for each in sections]
    deciding = [sections[n] for n in find_decision_sections(sections)] or sections[:1]
    if not deciding:
        return []
    paragraphs = list(take_paragraphs(deciding[0].lines, _MOST))
    ends = (n for n, each in enumerate(paragraphs) if is_about_alternatives(each.text))
    paragraphs = paragraphs[: next(ends, None)]
    lead = "" if not paragraphs or paragraphs[0].is_item else split_sentences(paragraphs[0].text)[0]
    if list_names(lead) and len(deciding) == 1 and not any(each.is_item for each in paragraphs):
        lead = ""  # It is the first of several paragraphs, each about its own code.
    listed = (each.text for each in paragraphs[bool(lead) :] if not each.text.endswith(":"))
    found = [*(_make_clause("", [text]) for text in listed), *_list_headed_clauses(deciding)]
    if len(found) < _FEWEST:
        return []
    # What stands above the clauses holds for each of them, and so does a summary that is stated.
    if entry.summary != summarize_record(sections, entry.title):
        lead = entry.summary
    from kontext.domain.secrets.redaction import redact

    clauses = (_put_under(lead, each) for each in found[:_MOST] if each.names or each.number)
    return [each._replace(text=redact(each.text, allowed_secrets)[0]) for each in clauses]


def list_names(text: str) -> list[str]:
    names = (quoted or bare for quoted, bare in re.findall(_NAME, text))
    return list(dict.fromkeys(name.removeprefix("./") for name in names))


def _list_headed_clauses(deciding: Sequence[ProseSection]) -> Iterator[Clause]:
    for number, part in enumerate(deciding[1:], 1):
        if part.level == deciding[1].level:
            whole = [part, *list_subsections(deciding, number)]
            texts = [each.text for one in whole for each in take_paragraphs(one.lines)]
            yield _make_clause(strip_markup(part.title), texts)


def _make_clause(heading: str, paragraphs: Sequence[str]) -> Clause:
    """Its text is its heading and first sentences."""
    numbered = re.match(_NUMBERED, heading)
    opening = [each for each in split_sentences("".join(paragraphs[:1])) if not each.endswith(":")]
    label = [heading.rstrip(".:") + (":" if opening else ".")] if heading else []
    text = join_while_fitting([" ".join([*label, *opening[:1]]), *opening[1:]], " ", _LONGEST)
    names = list_names(" ".join([heading, *paragraphs]))
    return Clause(shorten_text(text, _LONGEST), numbered[1] if numbered else "", names)


def _put_under(lead: str, clause: Clause) -> Clause:
    text = f"{shorten_text(lead, _LONGEST // 2)} {clause.text}".strip()
    return clause._replace(text=shorten_text(text, _LONGEST))
