"""A record's title from its heading, without markup or the record's number."""

import re

from kontext.domain.records.entry import STATUSES
from kontext.domain.records.languages import map_meanings
from kontext.domain.records.names import parse_record_number
from kontext.domain.records.outline import strip_links
from kontext.domain.text import fold_text

# Shown as written: none of them says whether the decision holds.
_UNFINISHED = ("planned", "partial", "in progress", "tbd")
_LABEL = r"(?:(?:[A-Z]{2,8}[-_])?(?i:m?adr|architectur(?:e|al) decision record|decision record))"
_NUMBER = r"(?:\d{4}-\d\d-\d\d|\d{1,8}+(?:\.\d{1,3}+)?[a-z]?)"
_SEPARATOR = r"(?:\s*+[-–—:：|]++\s*+|[.)_]\s*+|\s++)"
_LABELLED = (
    rf"\[?(?:{_LABEL}|Decision|DR|AD|Nr\.)(?:-[A-Z][A-Za-z]{{0,11}}(?=-))?[-_ #:]{{0,3}}"
    rf"{_NUMBER}\]?{_SEPARATOR}|\[?{_LABEL}(?:\]|:| [-–—] )\s*+"
)
_IN_A_SERIES = rf"\[?(?:(?:[A-Za-z]{{1,20}}-){{1,4}}|[A-Z]{{2,8}} ?)(\d{{1,6}}+)\]?{_SEPARATOR}"


def parse_title(heading: str, file: str, *, numbered: bool) -> str:
    """A heading's words without markup and, in a `numbered` record, without its number."""
    parts = re.split(r"(\\.|`[^`]*+`)", heading.strip())
    if "`" in heading and not re.search(r"\[`[^`]*+`\]\(", heading):
        text = "".join(part if part.startswith("`") else strip_links(part) for part in parts)
    else:
        text = strip_links(heading.strip())
    text = re.sub(r"\{#[\w-]++\}$|</?a\b[^<>\\]*+>", "", text).strip()
    text = text.replace("<code>", "`").replace("</code>", "`") if "`" not in text else text
    if emphasised := re.fullmatch(r"\*\*([^*]++)\*\*", text):
        text = emphasised[1]
    return _unescape(strip_record_number(text, file) if numbered else text)


def is_placeholder(heading: str) -> bool:
    """Whether a record's first heading came with its template, and so is not its title."""
    endings = (
        "title of the decision record",
        "decision record template",
        " - architecture decision record",
    )
    return heading.lower().endswith(endings) or heading.lower().rstrip(":") in (
        "context",
        "summary",
        "abstract",
        "problem",
        "rfc template",
        "adr template",
    )


def find_status_in_title(title: str) -> str:
    """The mark in `[superseded] Use fetch` or `Use fetch (deprecated)`; empty if none."""
    if title.endswith("]") and _is_a_status_tag(tag := title[:-1].rpartition(" [")[2]):
        return tag
    words = r"superseded(?: by [^\[\]()]{1,80})?|deprecated|rejected|draft|proposed"
    marked = re.search(rf"(?i)(?<!\S)[\[(]({words})[\])](?!\S)", title)
    return marked[1] if marked else ""


def _is_a_status_tag(tag: str) -> bool:
    """`[ACCEPTED]` and `[Superseded by ADR-3]`, but neither `[Active Directory]` nor `[API]`."""
    opening = re.split(r"(?i) [-–—(]|[,:]| by ", tag)[0]
    return fold_text(opening) in map_meanings(*STATUSES) or opening.lower() in _UNFINISHED


def strip_record_number(title: str, file: str) -> str:
    """Drop `7. ` and `ADR-0007: `, but not the number in `3 replicas per zone`."""
    if title[:1] > "\u2100" and not title[0].isalnum():  # an emoji before the number
        labelled = re.match(rf"\W++(?:{_LABELLED})", title)
        return (title[labelled.end() :].strip() if labelled else "") or title
    prefix = re.match(_LABELLED, title) or re.match(r"\d{1,4}\.\s++", title)
    if prefix is None and (bare := re.match(rf"[\[#]?(\d{{1,8}}+)\]?{_SEPARATOR}", title)):
        is_padded = bare[1].startswith("00")
        runs_on = title[bare.end() :][:1].isdigit() or bare[0] == f"{bare[1]}-"
        if is_padded or (int(bare[1]) == parse_record_number(file) and not runs_on):
            prefix = bare
    # The label of any other series, such as `[RFC-0007]`, if the number is this record's.
    if prefix is None and (own := re.match(_IN_A_SERIES, title)):
        prefix = own if int(own[1]) == parse_record_number(file) else None
    return (title[prefix.end() :].strip() if prefix else "") or title


def _unescape(text: str) -> str:
    def decode(escape: re.Match[str]) -> str:
        return escape[1] or (chr(int(escape[2])) if escape[2] else escape[0])

    return re.sub(r"\\([!-/:-@\[-`{-~])|&#([0-9]{2,6});|`[^`]*+`", decode, text)
