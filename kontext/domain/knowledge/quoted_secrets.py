"""Secrets in a stored quote that only the quoted file gives away.

`value: Tq7hW2nR` is a password because of the line above it, which the quote may have left out.
The quote is compared with the file by its text, since its line numbers go out of date. Prose
around the quote may repeat the secret, too.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from kontext.domain.records.evidence import Quote
from kontext.domain.secrets.redaction import Secret, replace_secrets
from kontext.domain.secrets.values import reads_as_words

_SHORTEST_PART = 5  # less is the punctuation between a key's lines
_SHORTEST_ALONE = 8  # less could turn up in prose by chance


class SourceFile(NamedTuple):
    """One version of a quoted file."""

    text: str
    secrets: Sequence[Secret]


def find_quoted_secrets(text: str, compared: Iterable[tuple[Quote, SourceFile]]) -> list[Secret]:
    """Where `text` has a secret of a file that it quotes: in the quote, or anywhere else."""
    compared = list(compared)
    known = list_known_secrets(source for _, source in compared)
    found = {secret.start: secret for secret in find_known_secrets(text, known)}
    for quote, source in compared:
        for rule, start, end in _find_leaks(quote, source) if source.secrets else ():
            at = -1
            while (at := text.find(quote.text, at + 1)) >= 0:
                line = text.count("\n", 0, at + start) + 1
                found[at + start] = Secret(rule, line, at + start, at + end)
    return _drop_overlaps(found.values())


def list_known_secrets(sources: Iterable[SourceFile]) -> dict[str, str]:
    """The rule of each text that is a secret wherever it stands."""
    return {
        part: secret.rule
        for source in sources
        for secret in source.secrets
        for line in source.text[secret.start : secret.end].split("\n")
        if len(part := line.strip(" \t\r\"'`+\\")) >= _SHORTEST_ALONE
        if not _may_be_a_name(part, source)
    }


def _may_be_a_name(part: str, source: SourceFile) -> bool:
    """A password may be a plain word, or the database's name. It is then one only in its place."""
    if not reads_as_words(part):
        return False
    is_used_elsewhere = part in replace_secrets(source.text, source.secrets)
    return is_used_elsewhere or re.fullmatch(r"[A-Za-z :-]++", part) is not None


def find_known_secrets(text: str, known: Mapping[str, str]) -> list[Secret]:
    found = []
    for part, rule in known.items():
        at = -1
        while (at := text.find(part, at + 1)) >= 0:
            found.append(Secret(rule, text.count("\n", 0, at) + 1, at, at + len(part)))
    return _drop_overlaps(found)


def _drop_overlaps(secrets: Iterable[Secret]) -> list[Secret]:
    kept: list[Secret] = []
    for secret in sorted(secrets, key=lambda each: (each.start, -each.end)):
        if not kept or secret.end > kept[-1].end:
            kept.append(secret)
    return kept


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
