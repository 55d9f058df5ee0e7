"""A review as remarks on lines: GitHub's workflow commands, and SARIF 2.1.0."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from kontext.domain.knowledge.findings import Finding
from kontext.domain.markup import defuse_log_commands
from kontext.domain.review.entry_changes import EntryChange
from kontext.domain.review.places import what_is_wrong
from kontext.domain.review.report import BrokenEntry, Violation
from kontext.domain.text import one_line

_IN_A_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_A_PROPERTY = {**_IN_A_MESSAGE, ord(":"): "%3A", ord(","): "%2C"}
_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


class Annotation(NamedTuple):
    level: Literal["error", "warning", "notice"]
    title: str
    message: str
    file: str = ""
    line: int = 1


def of_violation(each: Violation, *, is_waived: bool = False) -> Annotation:
    title = f"{each.ref}{' (waived)' if is_waived else ''} {each.title}"
    return Annotation("notice" if is_waived else "error", title, _said(each), each.file, each.line)


def of_entries(
    changes: Iterable[EntryChange], broken: Iterable[BrokenEntry], problems: Iterable[Finding]
) -> Iterator[Annotation]:
    for each in changes:
        if each.lifts_rules or each.change == "removed":
            yield Annotation("warning", f"{each.ref} is {each.change}", each.how, each.file)
    yield from (Annotation("warning", f"{b.ref} {b.title}", b.cause, b.file) for b in broken)
    yield from (Annotation("warning", "kontext", p.message, p.file, p.line) for p in problems)


def workflow_command(each: Annotation) -> str:
    """Write one GitHub command, escaped so that no user's text can end a property or the line."""
    stated = {"file": each.file, "line": str(each.line)} if each.file else {}
    properties = ",".join(
        f"{name}={one_line(value).translate(_IN_A_PROPERTY)}"
        for name, value in {**stated, "title": one_line(each.title, 200)}.items()
    )
    command = f"::{each.level} {properties}::{one_line(each.message).translate(_IN_A_MESSAGE)}"
    return defuse_log_commands(command)


def sarif(violations: Sequence[Violation], waived: Sequence[Violation], version: str) -> Any:
    """Write a SARIF log, in which a waived line is a result that is suppressed in its source."""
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
    results = [*map(_result, violations), *(_result(each) | suppressed for each in waived)]
    driver = {"name": "kontext", "version": version, "rules": list(rules.values())}
    run = {"tool": {"driver": driver}, "results": results}
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(each: Violation) -> dict[str, Any]:
    uri = quote(each.file, errors="surrogateescape")
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": each.line}}
    return {
        "ruleId": each.ref,
        "level": "error",
        "message": {"text": f"{each.title}: {_said(each)}"},
        "locations": [{"physicalLocation": place}],
    }


def _said(each: Violation) -> str:
    subject = "line" if each.rule == "forbid" else "file"
    return f"This {subject} {what_is_wrong(each.rule, each.pattern)}. {each.reason}"
