"""Text made ready for FTS5, which splits neither camelCase nor Chinese."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from functools import cache

from kontext.domain.text import plain_letters

Stemmer = Callable[[Collection[str]], Mapping[str, str]]
"""Gives each word its stem. It is a pure function, which only SQLite's FTS5 can compute."""

_IDENTIFIER = re.compile(r"\b[A-Za-z_]\w*")
_HAS_PARTS = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z0-9]_+[A-Za-z0-9]")
_JOINT = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|_")
_LANGUAGE = re.compile(r"\b([CFcf])(#|\+\+)(?!\w)")
_LOOKS_LIKE_CODE = re.compile(
    r"[A-Za-z]\d|[A-Za-z](?:[./]|::)\w\w|^\s*+[^\s-]++-\S++\s*+$|[`#+]|--\w"
)
_PLAIN = re.compile(r"[(`*\"']*+[A-Z]?[!\"$-*,-@\[-^`-~]*+")  # nothing for `searchable` to do
_WORD = re.compile(r"[^\W_]+")
_ACCENTED = re.compile(r"[^\W\x00-\x7f]")
_ENGLISH_MARKERS = frozenset(
    "the of and is are it that for with we this be not from when should".split()  # noqa: SIM905
)


@cache
def _unspaced() -> re.Pattern[str]:
    """Runs of the scripts that are written without spaces. Slow to compile, so done lazily."""
    return re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+")


def searchable(text: str, *, is_query: bool = False) -> str:
    """The text with identifiers in parts and whole, and unspaced scripts in overlapping pairs."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.encode(errors="replace").decode())
        text = _unspaced().sub(lambda run: _pairs(run[0], is_query), plain_letters(text))
    if "#" in text or "++" in text:
        text = _LANGUAGE.sub(lambda name: name[1] + ("sharp" if name[2] == "#" else "pp"), text)
    if _HAS_PARTS.search(text):
        text = _IDENTIFIER.sub(_parts, text)
    return text


class Spellings(dict[str, str]):
    """`searchable` for many texts. They share most of their words, so each is worked out once."""

    def __missing__(self, word: str) -> str:
        spelt = self[word] = word if _PLAIN.fullmatch(word) else searchable(word)
        return spelt

    def of(self, text: str) -> str:
        return " ".join(map(self.__getitem__, text.split()))


def has_identifier(text: str) -> bool:
    """Whether something in it is spelt as code is: `orderTotal`, `max_size`, `app.cfg`, `E42`."""
    return bool(_HAS_PARTS.search(text) or _LOOKS_LIKE_CODE.search(text))


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def is_english(text: str, *, is_terse: bool = False) -> bool:
    """Whether English stemming can be trusted with a text."""
    words = text[:1000].lower().split()
    markers = sum(map(_ENGLISH_MARKERS.__contains__, words))
    # Subjects, lists and code are short of these words in any language, so accents decide.
    is_unaccented = is_terse and (text.isascii() or not _ACCENTED.search(text, 0, 1000))
    return markers * 16 >= len(words) or (is_unaccented and (markers > 0 or len(words) < 30))


def _parts(identifier: re.Match[str]) -> str:
    whole = identifier[0]
    if not _HAS_PARTS.search(whole):
        return whole
    return f"{_JOINT.sub(' ', whole)} {whole.replace('_', '')}"


def _pairs(run: str, is_query: bool) -> str:
    # A text's last character stands alone too, so that every character begins some term.
    ends = max(len(run) - 1, 1) if is_query else len(run)
    return f" {' '.join(run[at : at + 2] for at in range(ends))} "
