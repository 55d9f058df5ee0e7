"""Lines of code that an entry quotes as its evidence, and whether a text still has them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kontext.domain.knowledge.entry import Entry
from kontext.domain.routing.paths import parse_repo_path

_CODE_REF = r"code:([^@\s]*+(?:@[^@\s:]++:[^@\s]++)?)@([^:\s]++):(.+?)#L(\d{1,9})(?:-L?(\d{1,9}))?"
_REDACTED = "[redacted: "


class CodeRef(NamedTuple):
    """`code:REPO@REV:PATH#La-b`."""

    repository: str
    revision: str
    path: str
    first: int
    last: int

    def __str__(self) -> str:
        return f"code:{self.repository}@{self.revision}:{self.path}#L{self.first}-{self.last}"


class Quote(NamedTuple):
    ref: CodeRef
    path: str  # as the entry's checkout spells it; the reference may be a submodule's
    text: str


class Sighting(NamedTuple):
    """Where a quote was sought, and where it is now."""

    quote: str  # its reference
    path: str
    found_in: str | None


def code_refs(entry: Entry) -> Iterator[CodeRef]:
    return parse_code_refs(entry.external_refs)


def parse_code_refs(texts: Iterable[str]) -> Iterator[CodeRef]:
    for text in texts:
        found = re.fullmatch(_CODE_REF, text) if text.startswith("code:") else None
        if found and (path := parse_repo_path(found[3])):
            yield CodeRef(found[1], found[2], path, int(found[4]), int(found[5] or found[4]))


def holds_quote(text: str, quote: str) -> bool:
    """Whole lines, one after another, wherever they stand and however they are spaced."""
    wanted = _strip_spacing(quote)
    if (is_there := wanted in _strip_spacing(text)) or _REDACTED not in quote:
        return is_there
    from kontext.domain.secrets import redact

    # A stored quote may have a mark for each line of a private key, or one for all of it.
    return any(wanted in _strip_spacing(redact(text, keep_lines=each)[0]) for each in (True, False))


def clue_to(quote: str) -> str:
    """Some text that every file with the quote has, to search a whole tree by."""
    text = re.sub(r"\[redacted: [^]]*+\]", " ", quote)
    return max(re.findall(r"\w++", text) or text.split(), key=len, default="")


def _strip_spacing(text: str) -> str:
    lines = ("".join(line.split()) for line in text.split("\n"))
    return "\n".join(["", *filter(None, lines), ""])
