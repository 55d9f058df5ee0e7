"""A review as Markdown, as GitHub's workflow commands, and as SARIF 2.1.0.

In Markdown, whatever a user wrote goes through `escape_text` or into code, each piece by itself.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeVar
from urllib.parse import quote

from kontext.domain.knowledge.listing import ListedEntry, quote_title, render_marked_ref
from kontext.domain.links.citing_files import CitingFile
from kontext.domain.markup import escape_for_ci, escape_text, format_code_block
from kontext.domain.records.findings import Finding
from kontext.domain.review.entry_changes import DependentEntry, EntryChange
from kontext.domain.review.report import BrokenEntry, Replay, Verdict, Violation
from kontext.domain.review.unchecked import Unchecked
from kontext.domain.review.warnings import (
    LONGEST_CODE,
    describe_breach,
    describe_broken_rule,
    explain_waiver,
    quote_code,
)
from kontext.domain.routing.references import escape_references
from kontext.domain.text import fit_line, format_count, split_lines

T = TypeVar("T")

DEPENDENTS = "Local entries to read again"
MOST_LISTED = 20
MOST_GOVERNING = 10
_UNCHECKED = "Could not check"
_MOST_PLACES = 10  # for one entry

_IN_A_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_A_PROPERTY = {**_IN_A_MESSAGE, ord(":"): "%3A", ord(","): "%2C"}
_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def format_section(
    heading: str, items: Sequence[T], line: Callable[[T], str], most: int = MOST_LISTED
) -> Iterator[str]:
    if items:
        yield f"\n### {heading}"
        yield from format_items(items, line, most)


def format_items(
    items: Sequence[T], line: Callable[[T], str], most: int = MOST_LISTED
) -> Iterator[str]:
    yield from (f"- {line(item)}" for item in items[:most])
    yield from _count_omitted(len(items) - most, "")


def format_violations(heading: str, violations: Sequence[Violation]) -> Iterator[str]:
    """Each entry with its reason once, and beneath it the places."""
    groups: dict[str, list[Violation]] = {}
    for each in violations:
        groups.setdefault(each.ref, []).append(each)

    def lines(group: Sequence[Violation]) -> str:
        first = group[0]
        reason = f" - {_escape_prose(first.reason)}" if first.reason != first.title else ""
        places = [f"  - {_format_place(each)}" for each in group[:_MOST_PLACES]]
        more = _count_omitted(len(group) - _MOST_PLACES, "  ")
        return "\n".join([_format_title(first.ref, first.title) + reason, *places, *more])

    return format_section(heading, list(groups.values()), lines)


def _format_place(violation: Violation) -> str:
    where = describe_breach(violation.file, violation.line, violation.rule, violation.pattern)
    quoted = f": {quote_code(violation.text)}" if violation.text else ""
    return where + quoted


def advise_on_violations(violations: Sequence[Violation]) -> list[str]:
    names = {each._waiver_name for each in violations}
    return [f"\n{explain_waiver(names)}"] if names else []


def format_unchecked(unchecked: Sequence[Unchecked], heading: str = _UNCHECKED) -> Iterator[str]:
    return format_section(
        heading, unchecked, lambda it: f"{quote_code(it.what)} - {_escape_prose(it.reason)}"
    )


def format_entry(each: ListedEntry) -> str:
    return _format_title(render_marked_ref(each.ref, each.marks), each.title)


def format_entry_change(each: EntryChange) -> str:
    by = f" by {_escape_prose(each.by, 80)}" if each.by else ""
    how = ": ".join(filter(None, (escape_text(each.how), _escape_prose(each.reason, LONGEST_CODE))))
    done = f"**{each.change}**{by}" + (f" ({how})" if how else "")
    return f"{escape_text(each.ref)} {done}: {escape_text(quote_title(each.title))}"


def format_dependent_entry(each: DependentEntry) -> str:
    return f"{_format_title(each.ref, each.title)} - {escape_text(describe_dependence(each))}"


def format_citing_file(each: CitingFile) -> str:
    return f"{quote_code(each.place)} cites {_format_title(each.ref, each.title)}"


def describe_dependence(each: DependentEntry) -> str:
    return f"it {each.relation} {each.upstream}, which is {each.change}"


def format_broken_entry(each: BrokenEntry) -> str:
    return f"{_format_title(each.ref, each.title)} - {_escape_prose(each.cause)}"


def format_verdict(each: Verdict) -> str:
    detail = f": {escape_text(each.detail)}" if each.detail else ""
    # A runner trims a line before it looks for `::`, so indenting would not be enough.
    output = (f"  > {line}" for line in format_code_block(split_lines(each.output)))
    return "\n".join([f"{escape_text(each.ref)} {each.outcome}{detail}", *output])


def format_replay(replay: Replay) -> Iterator[str]:
    stopped, examined = len(replay.commits), format_count(replay.examined, "commit")
    yield f"## kontext review: {escape_text(replay.ref)} would have stopped {stopped} of {examined}"
    for commit in replay.commits[:MOST_LISTED]:
        yield f"- {_format_title(commit.ref, commit.subject)} ({commit.date})"
        others = len(commit.violations) - 1
        yield f"  - {_format_place(commit.violations[0])}" + (
            f", and {others} more" if others else ""
        )
    yield from _count_omitted(stopped - MOST_LISTED, "")


def _format_title(ref: str, title: str) -> str:
    return f"{escape_text(ref)} {escape_text(quote_title(title))}"


def _escape_prose(text: str, longest: int | None = None) -> str:
    return escape_text(escape_references(fit_line(text, longest)))


def _count_omitted(count: int, indent: str) -> list[str]:
    return [f"{indent}- {count} more: `review --json` lists all"] if count > 0 else []


class Annotation(NamedTuple):
    level: Literal["error", "warning", "notice"]
    title: str
    message: str
    file: str = ""
    line: int = 1


def annotate_violation(each: Violation, *, is_waived: bool = False) -> Annotation:
    title = f"{each.ref}{' (waived)' if is_waived else ''} {each.title}"
    return Annotation(
        "notice" if is_waived else "error", title, _describe_violation(each), each.file, each.line
    )


def annotate_unchecked(each: Unchecked) -> Annotation:
    return Annotation("error", f"{_UNCHECKED} {each.what}", each.reason)


def annotate_entries(
    changes: Iterable[EntryChange], broken: Iterable[BrokenEntry], problems: Iterable[Finding]
) -> Iterator[Annotation]:
    for each in changes:
        if each.lifts_rules or each.change == "removed":
            yield Annotation("warning", f"{each.ref} is {each.change}", each.how, each.file)
    yield from (Annotation("warning", f"{b.ref} {b.title}", b.cause, b.file) for b in broken)
    yield from (Annotation("warning", "kontext", p.message, p.file, p.line) for p in problems)


def format_workflow_command(each: Annotation) -> str:
    """Write one GitHub command, escaped so that no user's text can end a property or the line."""
    stated = {"file": each.file, "line": str(each.line)} if each.file else {}
    properties = ",".join(
        f"{name}={fit_line(value).translate(_IN_A_PROPERTY)}"
        for name, value in {**stated, "title": fit_line(each.title, 200)}.items()
    )
    command = f"::{each.level} {properties}::{fit_line(each.message).translate(_IN_A_MESSAGE)}"
    return escape_for_ci(command)


def format_sarif(
    violations: Sequence[Violation],
    waived: Sequence[Violation],
    unchecked: Sequence[Unchecked],
    version: str,
) -> Any:
    """Write a SARIF log, in which a waived line is a result that is suppressed in its source.

    What was not checked makes the run unsuccessful, which tells a reader that results are missing.
    """
    rules = {
        each.ref: {
            "id": each.ref,
            "shortDescription": {"text": each.title},
            "fullDescription": {"text": each.reason},
            "help": {"text": f"{each.reason} `kontext read {each.ref}` has the entry."},
        }
        for each in (*violations, *waived)
    }
    suppressed = {"suppressions": [{"kind": "inSource"}]}
    results = [
        *map(_format_sarif_result, violations),
        *(_format_sarif_result(each) | suppressed for each in waived),
    ]
    driver = {"name": "kontext", "version": version, "rules": list(rules.values())}
    errors = [
        {"level": "error", "message": {"text": f"{_UNCHECKED} {each.what}: {each.reason}"}}
        for each in unchecked
    ]
    invocation = {"executionSuccessful": not errors, "toolExecutionNotifications": errors}
    run = {"tool": {"driver": driver}, "invocations": [invocation], "results": results}
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _format_sarif_result(each: Violation) -> dict[str, Any]:
    uri = quote(each.file, errors="surrogateescape")
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": each.line}}
    return {
        "ruleId": each.ref,
        "level": "error",
        "message": {"text": f"{each.title}: {_describe_violation(each)}"},
        "locations": [{"physicalLocation": place}],
    }


def _describe_violation(each: Violation) -> str:
    subject = "line" if each.rule == "forbid" else "file"
    return f"This {subject} {describe_broken_rule(each.rule, each.pattern)}. {each.reason}"
