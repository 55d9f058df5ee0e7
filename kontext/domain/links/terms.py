"""Split prose and code into terms that can be compared with each other."""

import re
from collections import Counter
from functools import lru_cache
from itertools import chain

# Blanks all but ASCII letters, digits and `_`. Splitting on those is far quicker than a pattern.
_ONLY_WORDS = re.sub(rb"\W", b" ", bytes(range(256)))
_WORD = r"[A-Z]?[a-z]{2,}|[A-Z]{3,}(?![a-z])"
_CHINESE = "[\u4e00-\u9fff]{2,}"
_NOT_PLURAL = ("ss", "us", "is", "as", "js")
_SHORTEST_WORD = 3
_LONGEST_IDENTIFIER = 60
_WORDS_REMEMBERED = 16_384

# Keywords are rare in records and everywhere in code, so they would pass for distinctive.
_EMPTY_WORDS = frozenset(
    """
    adr all also and any are but can does each for from has have into its may must not one only
    should than that the then this use used using was were when which will with would
    assert async await bool catch class const def dict elif else err error except expect export
    false func function impl import int interface len let list mut new nil none null private pub
    public raise require return self static str string struct throw true try type undefined value
    var void
    """.split()  # noqa: SIM905
)


def terms(text: str) -> Counter[str]:
    """Count words, whole compound identifiers, and pairs of Chinese characters."""
    runs = text.encode(errors="replace").translate(_ONLY_WORDS).split()
    counts = Counter(chain.from_iterable(map(_terms_of_run, runs)))
    if not text.isascii():
        for run in re.findall(_CHINESE, text):
            counts.update(map(str.__add__, run, run[1:]))
    return counts


@lru_cache(_WORDS_REMEMBERED)  # the texts of one repository share most of their words
def _terms_of_run(run: bytes) -> tuple[str, ...]:
    identifier = run.lstrip(b"0123456789_").decode()
    if not _SHORTEST_WORD <= len(identifier) <= _LONGEST_IDENTIFIER:
        return ()
    plain = identifier.isalpha() and identifier[1:].islower()
    words = [identifier.lower()] if plain else split_words(identifier)
    whole = ["_".join(words)] if len(words) > 1 else []
    return (*whole, *(_singular(word) for word in words if _says_something(word)))


def split_words(identifier: str) -> list[str]:
    """The words of `HTTPRetryPolicy` or `retry_policy`, in lower case."""
    return [word.lower() for word in re.findall(_WORD, identifier)]


def _says_something(word: str) -> bool:
    return len(word) >= _SHORTEST_WORD and word not in _EMPTY_WORDS


def _singular(word: str) -> str:
    """No deeper stemming, so that a term can be shown to the reader."""
    if not word.endswith("s") or word.endswith(_NOT_PLURAL) or len(word) <= _SHORTEST_WORD:
        return word
    if word.endswith("ies"):
        return word.removesuffix("ies") + "y"
    return word.removesuffix("es" if word.endswith(("sses", "shes", "xes")) else "s")
