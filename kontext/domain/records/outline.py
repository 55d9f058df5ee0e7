"""A record as the reader of its format hands it on, whatever that format is.

Lines count from 0. Inside a text or a value, every reader spells links as `[label](target)`, code
in backticks and emphasis as `**this**`.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from kontext.domain.records.entry import Style
from kontext.domain.records.fields import Field
from kontext.domain.records.findings import Finding

_LINK = re.compile(r"!?\[([^\[\]]*+)\](?:\([^()]*+\)|\[[^\[\]]*+\])")


class Heading(NamedTuple):
    line: int
    end: int  # the line after it, which is two on for an underlined heading
    level: int
    text: str


class ProseSection(NamedTuple):
    title: str  # empty above the first heading
    lines: Iterable[str]  # read once; items open with `- `; code, tables, quotes, images are empty
    level: int = 0


class Outline(NamedTuple):
    title: Heading | None = None
    metadata: Sequence[Field] = ()  # fields set apart from the text, as front matter is
    fields: Sequence[Field] = ()  # fields in the text, such as a Status section
    headings: Sequence[Heading] = ()
    relation_lines: Sequence[str] = ()  # lines that may say what the record supersedes
    banner: str = ""  # such as "This ADR has been superseded by ...", above the first section
    body: str = ""  # the source below the title and the fields
    sections: Callable[[], Sequence[ProseSection]] = tuple  # of the body; split only on demand
    style: Style = "frontmatter"
    metadata_only: bool = False  # the text was not searched for a title, headings or fields
    warnings: Sequence[Finding] = ()
    error: Finding | None = None  # why this is no entry; the rest is then a best effort


def strip_links(text: str) -> str:
    """The text with each link and image replaced by its label."""
    return _LINK.sub(r"\1", _LINK.sub(r"\1", text)) if "]" in text else text
