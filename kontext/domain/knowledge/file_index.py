"""Matching many patterns against many files, without trying each pattern on each file."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from kontext.domain.knowledge.globs import glob, narrowed

_GRAM = 3
_SCANS_PER_INDEX = 50  # building the index costs about this many passes over the files


class FileIndex:
    def __init__(self, files: Iterable[str]) -> None:
        self._files = sorted(files)
        self._scanned = 0
        self._selected: dict[str, frozenset[str]] = {}
        self._matched: dict[str, bool] = {}

    def select(self, pattern: str) -> frozenset[str]:
        """The files that the pattern covers."""
        if pattern not in self._selected:
            self._selected[pattern] = frozenset(self._find_matches(pattern))
        return self._selected[pattern]

    def covered_by(self, patterns: Iterable[str]) -> set[str]:
        """The files that an entry with these `paths` governs."""
        return set[str]().union(*map(self.select, narrowed(patterns)))

    def has_match(self, pattern: str) -> bool:
        if pattern not in self._matched:
            self._matched[pattern] = any(self._find_matches(pattern))
        return self._matched[pattern]

    def _find_matches(self, pattern: str) -> Iterator[str]:
        compiled, tried = glob(pattern), set[str]()
        for folder, texts in compiled.clues():
            files = self._list_candidates(folder, texts)
            for text in texts:
                files = [file for file in files if text in file]
            # `covers` tries every alternative of the pattern, so each file is tried only once.
            yield from filter(compiled.covers, [file for file in files if file not in tried])
            tried.update(files)

    def _list_candidates(self, folder: str, texts: Sequence[str]) -> Sequence[str]:
        within = self._list_within(folder)
        grams = [gram for text in texts for gram in _split_grams(text)]
        if not grams:
            return within
        self._scanned += len(within)
        if self._scanned <= _SCANS_PER_INDEX * len(self._files):
            return within
        return min([within, *(self._by_gram.get(gram, ()) for gram in grams)], key=len)

    def _list_within(self, path: str) -> Sequence[str]:
        """In a history, one name may be both a file and a folder, as a moved submodule is."""
        if path == ".":
            return self._files
        # "0" is the character after "/".
        at, start, end = (bisect_left(self._files, path + tail) for tail in ("", "/", "0"))
        return [file for file in self._files[at : at + 1] if file == path] + self._files[start:end]

    @cached_property
    def _by_gram(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for file in self._files:
            for gram in _split_grams(file):
                found.setdefault(gram, []).append(file)
        return found


def _split_grams(text: str) -> set[str]:
    return {text[at : at + _GRAM] for at in range(len(text) - _GRAM + 1)}
