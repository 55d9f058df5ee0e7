"""How far a named value goes on past its first line. Each function returns where it ends."""

import re

from kontext.domain.secrets.values import reads_as_words

WRAP = r"[ \t]{0,40}+(?:(?:#|//) [^\n]{0,80}+)?\r?\n[ \t]{0,80}+"
"""A line break that a formatter has made, perhaps after a comment."""

_OPERATOR = r"(?:[ \t]{0,9}+(?:\+|\.\.?|\|\||& ?_?|\\))?"
_LONE_WORD = r"[ \t]*+\r?\n([ \t]++)(?:- )?[\"']?([\w+/=!#%^*@$~.-]++)[\"']?(?=[ \t]*+\r?$)"


def match_enclosed_lines(text: str, start: int, closing: str) -> re.Match[str] | None:
    """A value of one word on each line, up to its closing quote or tag. Group 1 is the value."""
    word = rf"(?:(?!{re.escape(closing)})[^\s<])++"
    gap = r"[ \t]*+\r?\n\s*+"
    pattern = rf"(?:{gap})?({word}(?:{gap}{word})*+)(?:{gap})?{re.escape(closing)}"
    found = re.compile(pattern).match(text, start)
    return found if found and "\n" in found[0] else None


def follow_strings(text: str, end: int, quote: str, most: int | None = None) -> tuple[int, str]:
    """Follow the strings that are joined to one that ends here. Also gives what they add."""
    # One that is followed by a sign is the next key.
    mark = re.escape(quote)
    joined = re.compile(
        rf"{mark}{_OPERATOR}(?:{WRAP})?{_OPERATOR}[ \t]{{0,9}}+[bruf]?{mark}"
        rf"([^\s\"'`]++)(?={mark}(?![ \t]{{0,9}}[:=]))"
    )
    pieces: list[str] = []
    while len(pieces) != most and (found := joined.match(text, end)):
        end = found.end()
        pieces.append(found[1])
    return end, "".join(pieces)


def follow_backslashes(text: str, end: int, unit: str) -> int:
    """As in a properties file or a shell, where the backslash touches the value."""
    found = re.compile(rf"(?:\\\r?\n[ \t]*+(?!-){unit}++)*+").match(text, end)
    return found.end() if found else end


def follow_block(text: str, end: int, indent: str) -> int:
    """A YAML block scalar holds every line that is indented as far as its first."""
    lines = rf"[^\r\n]*+(?:(?:\r?\n[ \t]*+(?=\r?\n))*+\r?\n{indent}[ \t]*+\S[^\r\n]*+)*+"
    found = re.compile(lines).match(text, end)
    return found.end() if found else end


def follow_heredoc(text: str, end: int, terminator: str) -> int:
    """Only lines of one word are taken, so that a missing terminator cannot take the whole file."""
    lines = rf"(?m)(?:\r?\n[ \t]*+(?!{terminator}\b)\S++(?=\r?$))*+"
    found = re.compile(lines).match(text, end)
    return found.end() if found else end


def follow_indented_words(text: str, end: int, margin: int) -> int:
    """A plain YAML value or an INI value goes on in lines that are indented past its name."""
    line = re.compile(_LONE_WORD, re.MULTILINE)
    while (found := line.match(text, end)) and len(found[1]) > margin:
        if reads_as_words(found[2]) or not re.search("[A-Za-z0-9]", found[2]):
            break
        end = found.end(2)
    return end
