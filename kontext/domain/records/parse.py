"""An entry from the bytes of its file, by way of the outline that its format's reader gives."""

import re
from collections.abc import Iterator
from itertools import chain
from math import inf
from typing import Any, NamedTuple

from pyrsistent import pvector
from returns.result import Failure, Result, Success

from kontext.domain.records.dates import find_date_in_name, parse_dates
from kontext.domain.records.entry import (
    FIELDS,
    GLOB_FIELDS,
    INACTIVE_STATUSES,
    LIST_FIELDS,
    PARTLY,
    PATTERN_FIELDS,
    RELATIONS,
    STATUSES,
    Entry,
    parse_kind,
)
from kontext.domain.records.fields import Field, parse_list, parse_text, parse_word
from kontext.domain.records.findings import Finding, make_error, quote_value
from kontext.domain.records.formats.protocol import read_outline
from kontext.domain.records.globs import find_broken_limit, normalize_slashes
from kontext.domain.records.header.informal_status import find_later_status
from kontext.domain.records.names import get_record_stem, parse_record_number
from kontext.domain.records.outline import Outline
from kontext.domain.records.patterns import explain_invalid_pattern, parse_patterns
from kontext.domain.records.rule_keys import (
    report_misspelt_fields,
    report_near_misses,
    report_unapplied_rule,
)
from kontext.domain.records.status.statements import normalize_status
from kontext.domain.records.status.supersession import (
    find_relations,
    find_targets,
    insert_missing_by,
    is_narrowed,
    names_a_successor,
    parse_target,
)
from kontext.domain.records.summaries import summarize_record
from kontext.domain.records.titles import find_status_in_title, parse_title, strip_record_number
from kontext.domain.routing.paths import RepoPath
from kontext.domain.text import fit_line

_LONGEST_ID = 200
# As a status, `recommended` may mean that nobody has decided yet.
_STAGES_AFTER_ACCEPTANCE = ("recommended", "ready-for-release", "ready for release")
_READ_APART = {*LIST_FIELDS, "id", "kind", "title", "status"}
_PLAIN_FIELDS = [name for name in FIELDS if name not in _READ_APART]


class ParsedEntry(NamedTuple):
    entry: Entry
    body: str  # without the fields above it, and without blank lines at either end
    warnings: tuple[Finding, ...]


def parse_entry(
    file: RepoPath, data: bytes, kind: str, *, adr: bool
) -> Result[ParsedEntry, Finding]:
    """Read one file. `kind` is its folder's, and `adr` says that the folder holds ADRs."""
    return build_entry(read_outline(file, data, adr=adr), file, kind, adr=adr)


def build_entry(
    outline: Outline, file: RepoPath, kind: str, *, adr: bool
) -> Result[ParsedEntry, Finding]:
    if outline.error:
        return Failure(outline.error)
    fields, warnings = _pick_first_values(file, outline)
    title = fit_line(
        _choose_title(file, outline, fields.get("title"), adr)
    ).strip() or get_record_stem(file)
    raw_status = fit_line(parse_word(fields["status"].raw)) if "status" in fields else ""
    raw_status = raw_status or fit_line(outline.banner)
    if not raw_status and not outline.metadata_only:
        raw_status = find_status_in_title(title)
    relations = [_direct_relation(line, file, raw_status) for line in outline.relation_lines]
    lists = _collect_lists(outline, raw_status, relations)
    for name in GLOB_FIELDS:
        if cause := find_broken_limit(lists.get(name, ())):
            return Failure(make_error(file, fields[name].line + 1, cause))
    if not lists.keys().isdisjoint(PATTERN_FIELDS):
        warnings += _report_invalid_patterns(file, outline)
    warnings += report_near_misses(file, outline, adr=adr)
    stated = [*lists, "status"] if raw_status else lists
    warnings += report_misspelt_fields(file, outline, stated, adr=adr)
    values: dict[str, Any] = {name: pvector(items) for name, items in lists.items()}
    for name in _PLAIN_FIELDS:
        # An ADR may be older than the team's use of kontext, so an odd date is not reported.
        reported = [] if adr and name == "date" else warnings
        if name in fields and (value := _parse_value(file, fields[name], reported)):
            values[name] = value
    if "summary" not in values:
        values["summary"] = summarize_record(outline.sections(), title)
    if "date" not in values:
        values["date"] = find_date_in_name(file) or _infer_date(outline, raw_status)
    status = normalize_status(raw_status)
    if status.lower() in _STAGES_AFTER_ACCEPTANCE and any(
        f.name == "stage" for f in outline.metadata
    ):
        status = "accepted"
    if adr and status == "accepted":
        status = find_later_status(outline.metadata) or status
    if "superseded_by" in lists and status not in INACTIVE_STATUSES:
        is_replaced = not raw_status or _states_its_successor(outline, raw_status, relations)
        status = "superseded" if is_replaced else status
    entry = Entry(
        file=file,
        id=get_record_stem(file) if adr else _parse_id(file, fields.get("id"), warnings),
        kind=_parse_stated_kind(file, fields.get("kind"), [] if adr else warnings) or kind,
        title=title,
        status=status,
        raw_status=raw_status,
        style=outline.style,
        **values,
    )
    return Success(ParsedEntry(entry, outline.body, (*warnings, *outline.warnings)))


def _parse_value(file: str, field: Field, warnings: list[Finding]) -> str | None:
    """The value of a field that is not a list, read as its shape in `Entry` says."""
    shape, raw = FIELDS[field.name].shape, field.raw
    if shape == "date":
        return _parse_date(file, field, warnings)
    if shape == "command":
        # In the text, backticks mark code. In front matter they are the shell's.
        code = re.fullmatch(r"`([^`]++)`", raw) if field.style != "frontmatter" else None
        return code[1] if code else parse_text(raw)
    if shape == "names":
        is_list = raw.lstrip().startswith(("[", "- "))
        return fit_line(", ".join(parse_list(raw)) if is_list else parse_text(raw))
    return fit_line(parse_word(raw) if shape == "word" else parse_text(raw)).strip()


def _pick_first_values(file: str, outline: Outline) -> tuple[dict[str, Field], list[Finding]]:
    """Each field where it is first given a value, and a warning for each that is contradicted."""
    fields: dict[str, Field] = {}
    warnings: dict[str, Finding] = {}
    for field in outline.metadata:
        if field.name not in FIELDS or not field.raw.strip():
            continue
        first = fields.setdefault(field.name, field)
        if first is not field and field.name not in LIST_FIELDS and first.raw != field.raw:
            cause = f"`{field.name}` is given twice, and line {first.line + 1} decides"
            warnings.setdefault(field.name, make_error(file, field.line + 1, cause))
    for field in outline.fields:
        fields.setdefault(field.name, field)
    return fields, list(warnings.values())


def _direct_relation(line: str, file: str, raw_status: str) -> str:
    """`Superseded ADR-3`, with no `by`, names a successor if it is the status or ADR-3 is later."""
    completed = insert_missing_by(line)
    if completed == line or normalize_status(raw_status) == "superseded":
        return completed
    numbers = (parse_record_number(f"{target}.md") or 0 for _, target in find_relations(completed))
    return completed if max(numbers, default=0) > (parse_record_number(file) or inf) else ""


def _states_its_successor(outline: Outline, raw_status: str, relations: list[str]) -> bool:
    """Whether an ADR that still says `Accepted` also says that all of it was replaced."""
    if outline.style == "frontmatter" or re.search(rf"(?i)\b{PARTLY}\b", raw_status):
        return False  # in a store, the successor's own status decides
    fields = (each for each in (*outline.metadata, *outline.fields) if each.name == "superseded_by")
    labelled = [f"superseded by {' '.join(parse_list(field.raw))}" for field in fields]
    after_status = re.sub(
        r"^[\W_]*+\w++[*_]*+(?: on)?[\W\d_]*+(?:(?:now|then|later) )?", "", raw_status
    )
    return any(map(names_a_successor, [*relations, *labelled, after_status]))


def _collect_lists(
    outline: Outline, raw_status: str, relations: list[str]
) -> dict[str, dict[str, None]]:
    """The items of each list, once each and in order."""
    lists: dict[str, dict[str, None]] = {}
    stated = (each for line in relations for each in find_relations(line))
    for name, item in chain(_find_list_items(outline, raw_status), stated):
        if item := fit_line(normalize_slashes(item) if FIELDS[name].shape == "globs" else item):
            lists.setdefault(name, {})[item] = None
    return lists


def _find_list_items(outline: Outline, raw_status: str) -> Iterator[tuple[str, str]]:
    for field in outline.metadata:
        if field.name in LIST_FIELDS:
            yield from ((field.name, item) for item in _parse_items(field))
    if raw_status not in STATUSES and raw_status:
        yield from find_relations(insert_missing_by(raw_status))
    for field in outline.fields:
        is_prose = not field.raw.startswith(('["', "- ", "* ")) and "\n" not in field.raw
        if field.name in RELATIONS and is_prose:
            yield from ((field.name, target) for target in find_targets(field.raw, field.name))
        elif field.name == "tags" and is_prose and not re.search("[,`]", field.raw):
            yield from (("tags", tag) for tag in field.raw.split())
        elif field.name in LIST_FIELDS:
            yield from ((field.name, item) for item in _parse_items(field))


def _report_invalid_patterns(file: str, outline: Outline) -> Iterator[Finding]:
    for field in (*outline.metadata, *outline.fields):
        for line, pattern in parse_patterns(field) if field.name in PATTERN_FIELDS else ():
            if cause := explain_invalid_pattern(field.name, pattern):
                yield report_unapplied_rule(file, line + 1, f"in `{field.name}`, {cause}")


def _parse_items(field: Field) -> list[str]:
    if field.name in PATTERN_FIELDS:
        return [pattern for _, pattern in parse_patterns(field)]
    items = parse_list(field.raw)
    if field.name == "supersedes":
        items = [item for item in items if not is_narrowed(item)]
    return list(map(parse_target, items)) if field.name in RELATIONS else items


def _choose_title(file: str, outline: Outline, field: Field | None, adr: bool) -> str:
    numbered = outline.style != "frontmatter"
    heading = outline.title
    # A `Title:` line in the text yields to a heading, unless that is a section's beneath it.
    is_section = field and heading and heading.level > 1 and heading.line > field.line
    if field and (heading is None or is_section or field.style == "frontmatter"):
        title = parse_text(field.raw)
        is_only_its_name = adr and heading and title.strip() == get_record_stem(file)
        if title.strip() and not is_only_its_name:
            return strip_record_number(title, file) if adr and numbered else title
    if outline.title:
        return parse_title(outline.title.text, file, numbered=numbered)
    words = re.sub(r"^(?:\d{4}-\d\d-\d\d|(?i:adr|rfc)?[-_]?\d++)[-_ ]++", "", get_record_stem(file))
    words = words.replace("-", " ").replace("_", " ")
    return words[:1].upper() + words[1:]


def _parse_id(file: str, field: Field | None, warnings: list[Finding]) -> str:
    stated = parse_word(field.raw) if field else ""
    if field is None or not stated:
        return get_record_stem(file)
    if stated.isprintable() and {"/", " "}.isdisjoint(stated) and len(stated) <= _LONGEST_ID:
        return stated
    shown = _quote_value(stated)
    cause = f"the id {shown} is not one short word without `/`, so the file's name is used"
    warnings.append(make_error(file, field.line + 1, cause))
    return get_record_stem(file)


def _parse_stated_kind(file: str, field: Field | None, warnings: list[Finding]) -> str | None:
    stated = parse_word(field.raw) if field else ""
    kind = parse_kind(stated)
    if field and stated and kind is None:
        cause = f"the kind {_quote_value(stated)} is unknown, so the folder's is used"
        warnings.append(make_error(file, field.line + 1, cause))
    return kind


def _parse_date(file: str, field: Field, warnings: list[Finding]) -> str | None:
    stated = parse_word(field.raw)
    readings = parse_dates(stated)
    if len(readings) == 1:
        return readings[0]
    if stated:
        problem = f"can be {' or '.join(readings)}" if readings else "is not a date"
        cause = f"`{field.name}` {_quote_value(stated)} {problem}: write it as YYYY-MM-DD"
        warnings.append(make_error(file, field.line + 1, cause))
    return None


def _infer_date(outline: Outline, raw_status: str) -> str | None:
    """The date in `Accepted on 2021-03-04`, or the first in a changelog."""
    if outline.metadata_only:
        return None
    updates = [field.raw for field in outline.fields if field.name == "updated"]
    decided = raw_status.rpartition("(was: ")[2].partition("[")[0].partition(" by ")[0]
    for text in [decided, *updates[:1]]:
        if re.search(r"\d", text) and len(readings := parse_dates(text)) == 1:
            return readings[0]
    return None


def _quote_value(value: str) -> str:
    return f"`{quote_value(value)}`"
