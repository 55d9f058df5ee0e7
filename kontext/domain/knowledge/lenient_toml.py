"""A forgiving TOML reader: a bad line is reported and skipped, and the others are still read."""

import re
import tomllib
from collections.abc import Iterator
from typing import NamedTuple

from kontext.domain.records.fields import parse_list, parse_word
from kontext.domain.records.findings import Finding, make_error, quote_value
from kontext.domain.text import decode

_LARGEST = 64 * 1024
_DEEPEST_KEY = 8
_TABLE = re.compile(r"\s*+\[\[?([\w. \t\"'-]++)\]\]?\s*+(?:[#;].*)?")
_ASSIGNMENT = re.compile(r"\s*+([\w\"'][\w. \t\"'-]*+)[=:](.*)", re.DOTALL)
_STRAIGHTENED = str.maketrans("“”„‘’\xa0", '"""\'\' ')


class Setting(NamedTuple):
    value: object
    line: int


def read_toml(file: str, data: bytes) -> tuple[dict[str, Setting], list[Finding]]:
    """Every value under its dotted, lower-case key, and the lines that could not be read."""
    if len(data) > _LARGEST:
        return {}, [make_error(file, 1, "the file is larger than the limit of 64 KiB")]
    text = decode(data)
    if text is None:
        return {}, [make_error(file, 1, "the file is not text: save it as UTF-8")]
    settings: dict[str, Setting] = {}
    findings = []
    table = ""
    for line, statement in _split_statements(text):
        if header := _TABLE.fullmatch(statement):
            table = f"{_normalize_key(header[1])}."
            table += f"{line}." * (table == "inherit.")  # the one table that may be repeated
            continue
        assignment = _ASSIGNMENT.fullmatch(statement)
        value = _parse_value(assignment[2].strip()) if assignment else None
        if assignment is None or value is None:
            cause = f"`{quote_value(statement)}` is neither `name = value` nor `[table]`"
            findings.append(make_error(file, line, cause))
            # What follows a broken header must not land in the table above it.
            table = "?." if statement.lstrip().startswith("[") else table
            continue
        for key, leaf in _flatten(table + _normalize_key(assignment[1]), value):
            first = settings.setdefault(key, Setting(leaf, line))
            if first.value != leaf and first.line != line:
                cause = f"`{quote_value(key)}` is given twice, and line {first.line} decides"
                findings.append(make_error(file, line, cause))
    return settings, findings


def _split_statements(text: str) -> Iterator[tuple[int, str]]:
    """Each header or assignment with its first line. A list or a string may span several."""
    token = r"""#[^\n]*+|"{3}|'{3}|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|[\[\]\n]"""
    start, line, depth, long_quote = 0, 1, 0, ""
    text += "\n"
    for mark in re.finditer(token, text):
        if long_quote:
            long_quote = "" if long_quote in mark[0] else long_quote
        elif mark[0] in ('"""', "'''"):
            long_quote = mark[0]
        elif mark[0] in "[]":
            depth += 1 if mark[0] == "[" else -1
        elif mark[0] == "\n" and (depth <= 0 or _opens_statement(text, mark.end())):
            statement = text[start : mark.start()]
            if statement.strip() and not statement.lstrip().startswith(("#", ";", "//")):
                yield line, statement
            start, line, depth = mark.end(), line + statement.count("\n") + 1, 0
    if text[start:].strip():
        yield line, text[start:]


def _opens_statement(text: str, position: int) -> bool:
    """Whether a list that is still open was surely meant to have ended before here."""
    pattern = re.compile(r"[ \t]*+(?:[\w.-]++[ \t]*+=|\[[A-Za-z][\w.-]*+\][ \t]*+\n)")
    return pattern.match(text, position) is not None


def _normalize_key(written: str) -> str:
    parts = (part.strip(" \t\"'") for part in written.split("."))
    snake = (re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", part) for part in parts)
    return ".".join(snake).lower()


def _parse_value(written: str) -> object | None:
    for spelling in (written, written.translate(_STRAIGHTENED)):
        # In "docs\notes" the backslash is a Windows separator, not an escape.
        literal = re.sub(r'\\\\|\\["\n]|\\u[0-9A-Fa-f]{4}|(\\)', _double_backslash, spelling)
        source = literal if '"' in spelling else spelling
        try:
            value: object = tomllib.loads(f"value = {source}")["value"]
        except (ValueError, RecursionError):
            continue
        return value
    straight = written.translate(_STRAIGHTENED).replace('\\"', '/"')  # as in "docs\notes\"
    if straight.count("[") != straight.count("]") or straight.count('"') % 2 or not straight:
        return None
    straight = straight.replace("\\", "/")
    return parse_list(straight) if straight.startswith("[") else parse_word(straight)


def _double_backslash(escape: re.Match[str]) -> str:
    return "\\\\" if escape[1] else escape[0]


def _flatten(key: str, value: object) -> Iterator[tuple[str, object]]:
    if not isinstance(value, dict):
        yield key, value
    elif key.count(".") < _DEEPEST_KEY:
        for name, inner in value.items():
            yield from _flatten(f"{key}.{_normalize_key(name)}", inner)
