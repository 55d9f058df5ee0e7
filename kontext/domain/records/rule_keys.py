"""What an entry means to state and is not applied, such as `forbids:` or `pahts:`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from kontext.domain.records.entry import FIELDS
from kontext.domain.records.fields import Field, normalize_field_name, parse_list, parse_word
from kontext.domain.records.findings import Finding, make_error
from kontext.domain.records.patterns import find_misquoted_pattern
from kontext.domain.records.status.statements import recognize_status

if TYPE_CHECKING:
    from kontext.domain.records.outline import Outline

_KEYS = ("forbid", "require", "changes_with")
_NOT_APPLIED = ", so it is not checked"
# What follows if one of these keys is misspelt.
_EFFECTS = {
    "paths": "names no paths",
    "status": "counts as accepted",
    "supersedes": "replaces nothing",
    "superseded_by": "names no successor",
}
_LIKENESS = 0.75
_NESTED_KEY = r"(?:\n|\{)[ \t-]*+(forbid|require|changes[-_]with)[ \t]*+:"
_MAPPING = r"(?m)^[ \t\[-]*+(?:\{ *+\w++|patterns?|regexp?|match|globs?) *+:\s"
# In a record's text, only a value in backticks sets a mistyped rule apart from prose.
_LABELLED_CODE = r"(?m)^(?:[-*+|] ++)?[*_]*+(\w[\w -]{3,15}?)[*_]*+ ?[:|][*_ ]*+`"
_RULE_IN_TEXT = (
    r"(?mi)^(?:[-*+] ++)?[*_]*+(forbid|require|changes[-_ ]with)[*_]*+:[*_ ]*+"
    r"(?:`[^`\n]++`(?:, *+`[^`\n]++`)*+|\[['\"].*\]) *+$"
)
_WORDS_FOR_FORBID = r"forbid|(?:deny|ban|banned|(?:disallow|prohibit)(?:ed)?)(?:_patterns?)?$"


def report_unapplied_rule(file: str, line: int, cause: str) -> Finding:
    return make_error(file, line, cause + _NOT_APPLIED)


def is_unapplied_rule(finding: Finding) -> bool:
    return finding.message.endswith(_NOT_APPLIED)


def report_near_misses(file: str, outline: Outline, *, adr: bool) -> Iterator[Finding]:
    """Many proposals say which others they `require`, so there it takes `paths` to suspect that."""
    fields = [*outline.metadata, *outline.fields]
    place = next((field for field in fields if field.name == "paths"), None)
    keys = _KEYS if place or not adr else [key for key in _KEYS if key != "require"]
    unknown = [field for field in outline.metadata if field.name not in FIELDS]
    if place and place.style != "frontmatter":
        labels = map(normalize_field_name, re.findall(_LABELLED_CODE, outline.body))
        unknown += [
            Field(each, "`", place.line, place.end) for each in labels if each not in FIELDS
        ]
    for field in outline.metadata:
        if field.name in keys and re.search(_MAPPING, field.raw):
            cause = f"`{field.name}` takes a list of quoted texts and is given a mapping"
            yield report_unapplied_rule(file, field.line + 1, cause)
        elif field.name in keys and (item := find_misquoted_pattern(field)):
            cause = f"in `{field.name}`, `{item}` lacks a closing quote or a comma"
            yield report_unapplied_rule(file, field.line + 1, cause)
    for field in (*unknown, *(each for each in outline.metadata if each.name in ("paths", "tags"))):
        if (key := _guess_key(field.name)) in keys and field.raw.strip():
            cause = f"`{field.name}` is no field: write `{key}`. It is no rule as it stands"
            yield report_unapplied_rule(file, field.line + 1, cause)
        elif (nested := re.search(_NESTED_KEY, field.raw)) and (place or not adr):
            cause = f"`{nested[1]}` stands inside `{field.name}` and not beside it"
            yield report_unapplied_rule(file, field.line + 1, cause)
    if place and place.style == "frontmatter":
        for name in sorted(_find_rules_in_text(outline.body) - {field.name for field in fields}):
            cause = f"`{name}` stands in the text and not beside `paths`"
            yield report_unapplied_rule(file, place.line + 1, cause)


def report_misspelt_fields(
    file: str, outline: Outline, stated: Collection[str], *, adr: bool
) -> Iterator[Finding]:
    """Keys that would change what binds. A team's ADRs have keys of their own, and only warn."""
    for field in (each for each in outline.metadata if each.name not in FIELDS):
        for key, effect in _EFFECTS.items():
            if key not in stated and _is_meant_as(field, key):
                cause = (
                    f"`{field.name}` is no field: write `{key}`. As it stands, the entry {effect}"
                )
                yield Finding("warning" if adr else "error", file, field.line + 1, cause)


def _is_meant_as(field: Field, key: str) -> bool:
    """`stats: 3` and `superseded: 2024` are a team's own keys, though each is one letter off."""
    name = "status" if field.name == "state" else field.name.replace("superc", "supers")
    if name == "superseded" or not _is_one_slip_from(name, key):
        return False
    if key == "status":
        return recognize_status(parse_word(field.raw)) not in (None, "accepted")
    return bool(parse_list(field.raw))


def _is_one_slip_from(name: str, key: str) -> bool:
    """Whether at most one letter is added, dropped or changed, or two neighbours are swapped."""
    typed, meant = name, key
    while typed and typed[0] == meant[:1]:
        typed, meant = typed[1:], meant[1:]
    is_swapped = typed[:2][::-1] + typed[2:] == meant
    return is_swapped or typed[1:] in (meant, meant[1:]) or typed == meant[1:]


def _find_rules_in_text(body: str) -> set[str]:
    """An example in a code fence is no rule."""
    if not re.search(_RULE_IN_TEXT, body):
        return set()
    from kontext.domain.records.markdown_blocks import blank_code_and_comments

    prose = "\n".join(blank_code_and_comments(body.split("\n")))
    return set(map(normalize_field_name, re.findall(_RULE_IN_TEXT, prose)))


def _guess_key(name: str) -> str | None:
    if re.match(_WORDS_FOR_FORBID, name):
        return "forbid"
    if name[:1] not in "frcoeh" or re.match("request|requirement|retire|review", name):
        return None
    from difflib import get_close_matches

    return next(iter(get_close_matches(name, _KEYS, 1, _LIKENESS)), None)
