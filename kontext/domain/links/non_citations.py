"""Where a record's name cites nothing: a changelog tells of the past, and a fixture holds data."""

import re

from kontext.domain.links.source_files import is_prose, is_test

_CHANGES = r"change[-_]?(?:logs?|s|sets?)|history|news(?:fragments)?|release[-_ ]?notes"
_CHANGELOG = (
    rf"(?i)(?:^|/)(?:(?:{_CHANGES})(?:[-_.][\w.-]*)?\.(?:md|mdx|markdown|rst|txt|adoc)$"
    r"|(?:changelog|(?-i:CHANGES|HISTORY|NEWS))$)"
)
_CHANGELOG_FOLDER = r"(?i)(?:^|/)\.?(?:change(?:logs?(?:\.d)?|sets?)|newsfragments|release.?notes)/"
_FIXTURE = (
    r"(?i)(?:^|[/_.-])(?:fixtures?|test[-_]?data|__snapshots__|golden)[/_.]|\.(?:snap|golden)$"
)
_DATA = r"(?i)\.(?:jsonl?|ndjson|csv|tsv|snap|golden)$"

# Comments are matched too, so that a quotation mark in one does not open a string.
_COMMENT_OR_STRING = (
    r"(?m)(?P<comment>(?:^|(?<=\s))(?:#|//|/\*|\* |-- ).*|\A\s*+\"\"\"(?s:.*?)\"\"\""
    r"|(?<=:)\n[ \t]++\"\"\"(?s:.*?)\"\"\")"
    r"|\"\"\"(?s:.*?)\"\"\"|(?<!\\)\"(?:[^\"\\\n]|\\.)*+\"|(?<![\w\\])'(?:[^'\\\n]|\\.)*+'|`[^`]*+`"
)


def is_changelog(path: str) -> bool:
    is_fragment = is_prose(path) and re.search(_CHANGELOG_FOLDER, path) is not None
    return is_fragment or re.search(_CHANGELOG, path) is not None


def is_fixture(path: str) -> bool:
    """A document such as `docs/fixtures.md` is about fixtures, and is not one."""
    return re.search(_FIXTURE, path[: path.rfind("/") + 1] if is_prose(path) else path) is not None


def blank_non_citations(text: str, path: str) -> str:
    """The text of the file at `path` without what cannot cite. The rest keeps its line numbers.

    A fixture cites only in its comments. A test may also cite in a sentence, such as its own name.
    """
    in_fixture = is_fixture(path)
    if is_changelog(path) or (in_fixture and (is_prose(path) or re.search(_DATA, path))):
        return ""
    if not in_fixture and (is_prose(path) or not is_test(path)):
        return text
    return blank_data(text, every_string=in_fixture)


def blank_data(text: str, *, every_string: bool = False) -> str:
    """The code without the strings that are only a name, and so are data to it."""

    def blank(found: re.Match[str]) -> str:
        is_data = not found["comment"] and (every_string or " " not in found[0])
        return '""' + "\n" * found[0].count("\n") if is_data else found[0]

    return re.sub(_COMMENT_OR_STRING, blank, text)
