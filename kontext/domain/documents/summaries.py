"""The most telling sentence or two of a body."""

import re
from collections.abc import Iterable, Iterator

from kontext.domain.documents.markdown import headings_in, link_texts, prose_lines
from kontext.domain.text import one_line

_LONGEST = 240
_SEARCHED = 64 * 1024
_MARKUP = re.compile(r"[#<`~=|>*+\[!_\s-]|\d++[.)] ")
_DECISION = re.compile(r"[\d. *]*+(?:the )?decisions?(?: outcome)?[:* ]*+", re.IGNORECASE)
_NOT_PROSE = re.compile(r"[|<>]|:::|!\[|\[!\[|\[[^\]]*+\]:|[-=*_ ]++$")


def summary_of(body: str) -> str:
    """The start of the Decision section, or else of the context or of the text, on one line."""
    if "\n" not in body and not _MARKUP.match(body) and "<!--" not in body:
        return _shortened(body)
    prose = prose_lines(body[:_SEARCHED].split("\n"))
    headings = headings_in(prose)
    for heading in headings:
        prose[heading.line : heading.end] = [""] * (heading.end - heading.line)
    starts = [h.end for h in headings if _DECISION.fullmatch(h.text)]
    starts += [h.end for h in headings if h.text.lower().startswith("context")]
    start = starts[0] if starts else 0
    return _shortened(" ".join(_opening(prose[start:])) or " ".join(_opening(prose)))


def _opening(prose: Iterable[str]) -> Iterator[str]:
    """The first paragraph, and the next too while one leads into it."""
    last, length = "", 0
    for line in map(str.strip, prose):
        if line and not _NOT_PROSE.match(line):
            last = line[2:] if line.startswith(("- ", "* ", "+ ")) else line
            length += len(last)
            yield last
        elif last and not last.endswith((":", "because")):
            return
        if length > 4 * _LONGEST:
            return


def _shortened(paragraph: str) -> str:
    text = link_texts(paragraph[: 8 * _LONGEST])
    if "**" in text:
        text = re.sub(r"(?<![\w/`*])\*\*(\w[^*]*+)\*\*", r"\1", text)
    text = one_line(text).strip()
    if len(text) <= _LONGEST:
        return text
    sentences = re.match(rf".{{{_LONGEST // 3},{_LONGEST - 1}}}(?:\.(?= [A-Z])|。)", text)
    if sentences:
        return sentences[0]
    word_end = text.rfind(" ", _LONGEST // 2, _LONGEST - 3)
    return text[: word_end if word_end > 0 else _LONGEST - 3].rstrip(",;: ") + "..."
