"""Secrets in a stored quote that only the quoted file gives away.

`value: Tq7hW2nR` is a password because of the line above it, which the quote may have left out.
The quote is compared with the file by its text, since its line numbers go out of date.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kontext.domain.records.evidence import Quote
from kontext.domain.secrets.redaction import Secret

_SHORTEST_PART = 5  # less is the punctuation between a key's lines


class SourceFile(NamedTuple):
    """One version of a quoted file."""

    text: str
    secrets: Sequence[Secret]


def find_quoted_secrets(text: str, compared: Iterable[tuple[Quote, SourceFile]]) -> list[Secret]:
    """Where the quotes of `text` have a secret of the file that each is compared with."""
    found: dict[int, Secret] = {}
    for quote, source in compared:
        for rule, start, end in _find_leaks(quote, source) if source.secrets else ():
            at = -1
            while (at := text.find(quote.text, at + 1)) >= 0:
                line = text.count("\n", 0, at + start) + 1
                found[at + start] = Secret(rule, line, at + start, at + end)
    return [found[start] for start in sorted(found)]


def _find_leaks(quote: Quote, source: SourceFile) -> Iterator[tuple[str, int, int]]:
    """Where the quote repeats a secret. A line that the file also has without one is safe."""
    rules: dict[str, str] = {}  # by each line's part of a secret
    secret_lines: set[int] = set()
    for secret in source.secrets:
        for number, part in enumerate(source.text[secret.start : secret.end].split("\n")):
            secret_lines.add(secret.line + number)
            if len(part.strip()) >= _SHORTEST_PART:
                rules[part.strip()] = secret.rule
    lines = dict(enumerate(map(_strip_spaces, source.text.split("\n")), 1))
    harmless = {line for number, line in lines.items() if number not in secret_lines}
    position = 0
    for number, line in enumerate(quote.text.split("\n"), quote.ref.first):
        bare = _strip_spaces(line)
        if bare not in harmless or (number in secret_lines and lines[number] == bare):
            for part, rule in rules.items():
                at = -1
                while (at := line.find(part, at + 1)) >= 0:
                    yield rule, position + at, position + at + len(part)
        position += len(line) + 1


def _strip_spaces(line: str) -> str:
    return "".join(line.split())
