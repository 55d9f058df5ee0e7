"""The one tokenizer. It makes text ready for FTS5, which splits neither camelCase nor Chinese."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from functools import cache

from kontext.domain.text import simplify_letters

Stemmer = Callable[[Collection[str]], Mapping[str, str]]
"""Gives each word its stem. It is a pure function, which only SQLite's FTS5 can compute."""

_WORD = re.compile(r"[^\W_]+")
_IDENTIFIER = re.compile(r"\b[A-Za-z_]\w*")
_HAS_PARTS = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z0-9]_+[A-Za-z0-9]")
_JOINT = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|_")
# These are compiled on first use, since a hook loads this module and needs none of them.
_LANGUAGE = r"\b([CFcf])(#|\+\+)(?!\w)"
_LOOKS_LIKE_CODE = r"[A-Za-z]\d|[A-Za-z](?:[./]|::)\w\w|^\s*+[^\s-]++-\S++\s*+$|[`#+]|--\w"
_PLAIN = r"[(`*\"']*+[A-Z]?[!\"$-*,-@\[-^`-~]*+"  # Such a word needs no change.
_ACCENTED = r"[^\W\x00-\x7f]"
_ENGLISH_MARKERS = frozenset(
    "the of and is are it that for with we this be not from when should".split()  # noqa: SIM905
)


@cache
def _compile_unspaced() -> re.Pattern[str]:
    """Matches the scripts that are written without spaces. It is slow to compile."""
    return re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+")


def make_searchable(text: str, *, is_query: bool = False) -> str:
    """The text with identifiers in parts and whole, and unspaced scripts in overlapping pairs."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.encode(errors="replace").decode())
        text = _compile_unspaced().sub(
            lambda run: _split_in_pairs(run[0], is_query), simplify_letters(text)
        )
    if "#" in text or "++" in text:
        text = re.sub(_LANGUAGE, lambda name: name[1] + ("sharp" if name[2] == "#" else "pp"), text)
    if _HAS_PARTS.search(text):
        text = _IDENTIFIER.sub(_spell_identifier, text)
    return text


class Spellings(dict[str, str]):
    """`make_searchable` for many texts, which share most words. Each word is worked out once."""

    def __init__(self) -> None:
        self._plain = re.compile(_PLAIN)

    def __missing__(self, word: str) -> str:
        spelt = self[word] = word if self._plain.fullmatch(word) else make_searchable(word)
        return spelt

    def of(self, text: str) -> str:
        return " ".join(map(self.__getitem__, text.split()))


def split_identifier(identifier: str) -> list[str]:
    """The parts of `HTTPRetryPolicy` or `retry_policy`."""
    return _JOINT.sub(" ", identifier).split()


def has_identifier(text: str) -> bool:
    """Whether something in it is spelt as code is: `orderTotal`, `max_size`, `app.cfg`, `E42`."""
    return bool(_HAS_PARTS.search(text) or re.search(_LOOKS_LIKE_CODE, text))


def split_words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def is_english(text: str, *, is_terse: bool = False) -> bool:
    """Whether English stemming can be trusted with a text."""
    words = text[:1000].lower().split()
    markers = sum(map(_ENGLISH_MARKERS.__contains__, words))
    # Subjects, lists and code are short of these words in any language, so accents decide.
    is_unaccented = is_terse and (text.isascii() or not re.search(_ACCENTED, text[:1000]))
    return markers * 16 >= len(words) or (is_unaccented and (markers > 0 or len(words) < 30))


def _spell_identifier(identifier: re.Match[str]) -> str:
    whole = identifier[0]
    if not _HAS_PARTS.search(whole):
        return whole
    return f"{_JOINT.sub(' ', whole)} {whole.replace('_', '')}"


def _split_in_pairs(run: str, is_query: bool) -> str:
    # A text's last character stands alone too, so that every character begins some term.
    ends = max(len(run) - 1, 1) if is_query else len(run)
    return f" {' '.join(run[at : at + 2] for at in range(ends))} "
