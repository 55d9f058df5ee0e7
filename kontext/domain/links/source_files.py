"""Which files are worth reading for links, going by their paths, and which part of each."""

import codecs
import re

from kontext.domain.knowledge.file_gate import check_off_limits
from kontext.domain.knowledge.layout import is_foreign
from kontext.domain.routing.paths import list_parent_folders
from kontext.domain.text import decode

_PROSE = (".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc")
_TEST = r"(?:^|[/_.-])(?:tests?|specs?)[/_.]|[a-z]Tests?[./]"
_GENERATED = r"(?:^|/)(?:package-lock\.json|pnpm-lock\.yaml|go\.sum)$|\.(?:lock|map|svg|min\.\w+)$"
_OF_THE_PAST = (
    r"(?i)(?:^|/)[._]?(?:change(?:log|s|set)s?|history|news|release[-_ ]?notes?|releases"
    r"|archived?s?|migrati(?:ng|ons?)|upgrad(?:es?|ing))(?:[-_./]|$)"
)

_LONGEST_WORDED = 40_000  # A file's first characters say what it is about.
_LONGEST_WRITTEN_LINE = 2_000
_BINARY_PROBE = 8_000  # Git looks as far for a NUL.


def is_prose(path: str) -> bool:
    return path.lower().endswith(_PROSE)


def is_test(path: str) -> bool:
    return re.search(_TEST, path) is not None


def is_own_code(path: str) -> bool:
    """Whether people here write this file, so that it may speak for others or be proposed."""
    is_others = is_foreign(path) or re.search(_GENERATED, path)
    return not is_prose(path) and not is_others and check_off_limits(path) is None


def is_about_the_past(path: str) -> bool:
    """Changelogs, archives and upgrade guides name many files, but not as they are now."""
    return re.search(_OF_THE_PAST, path) is not None


def count_shared_folders(one: str, other: str) -> int:
    """How many folders below the root hold both paths."""
    return len(set(list_parent_folders(one)) & set(list_parent_folders(other))) - 1


def decode_source(content: bytes) -> str:
    """A binary file gives no text. It is recognised first, because decoding is slow to give up."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if b"\0" in content[:_BINARY_PROBE] and not is_wide:
        return ""
    # In an encoding that is not known, such as GBK, citations and identifiers are still ASCII.
    return decode(content) or content.decode(errors="replace")


def take_written_start(text: str) -> str:
    """The start of a text, without minified lines or embedded data."""
    lines = text[:_LONGEST_WORDED].split("\n")
    return "\n".join(line for line in lines if len(line) <= _LONGEST_WRITTEN_LINE)
