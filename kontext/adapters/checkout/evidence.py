"""Seeking entries' quotes in a view's files. An answer is kept until one of those files changes."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from kontext.adapters.disk.files import Stamp
from kontext.domain.records.entry import Entry
from kontext.domain.records.evidence import (
    CodeRef,
    Quote,
    QuoteMatch,
    holds_quote,
    list_code_refs,
    match_quotes,
    pick_search_text,
)
from kontext.domain.records.format_registry import RECORD_SUFFIXES
from kontext.domain.routing import paths
from kontext.domain.text import decode, split_lines

if TYPE_CHECKING:
    from kontext.adapters.checkout.reader import CheckoutReader

_MOST_CANDIDATES = 500
_MOST_HOLDERS = 20


def locate_quotes(
    reader: CheckoutReader, head: str | None, entries: Sequence[Entry], records: Collection[str]
) -> Mapping[str, Sequence[QuoteMatch]]:
    """Where each entry's quotes are, by its file. Quotes of other repositories are left out."""
    cache, name = reader.repository.cache, f"{reader.view.mode.value}:evidence"
    whole_tree = reader.view.commit or f"{head} {reader.repository.index_stamp()}"

    def stamp(file: str) -> Stamp:
        return reader.tree.stamp(file) if file else whole_tree

    kept: dict[str, Any] = cache.recall(name, 1) or {}
    renewed = {}
    for entry in entries:
        stamps = kept.get(entry.file, [{}])[0]
        if not stamps or any(stamp(file) != before for file, before in stamps.items()):
            seeker = _QuoteFinder(reader, records)
            found = list(seeker.seek_all(entry))
            # Lines that left a file which they had moved to may well come back there.
            wider = {file: stamp(file) for file in ("", *stamps)} if seeker.strayed else {}
            renewed[entry.file] = [wider | seeker.stamps, found]
    if renewed:
        kept = cache.keep(name, 1, {f: row for f, row in kept.items() if f in records} | renewed)
    return {entry.file: [QuoteMatch(*each) for each in kept[entry.file][1]] for entry in entries}


def find_files_with_quote(
    reader: CheckoutReader, quote: Quote, records: Collection[str]
) -> list[str]:
    """The files, other than entries, that have the quoted lines."""
    candidates = [file for file in _grep_candidates(reader, quote) if file not in records]
    having = (f for f in candidates[:_MOST_CANDIDATES] if holds_quote(reader.text(f), quote.text))
    return list(islice(having, _MOST_HOLDERS))


def read_repository_name(reader: CheckoutReader) -> str:
    """The last part of its origin's URL, or else its main checkout's folder."""
    dirs = reader.view.dirs
    url = reader.repository.read_setting("remote.origin.url") or ""
    place = url.partition("?")[0].rstrip("/") or dirs.common_dir
    name = place.removesuffix("/.git").replace(":", "/").rpartition("/")[2].removesuffix(".git")
    return "-".join(name.replace("@", " ").split()) or "repository"


class _QuoteFinder:
    """Looks for one entry's quotes, and keeps the stamps of the files that it read."""

    def __init__(self, reader: CheckoutReader, records: Collection[str]) -> None:
        self._reader = reader
        self._records = records
        self._repository = reader.repository
        self.stamps: dict[str, Stamp] = {}
        self.strayed = False  # a quote left its file, so a change to any file may matter

    def seek_all(self, entry: Entry) -> Iterator[QuoteMatch]:
        refs = list(list_code_refs(entry))
        stated = match_quotes(self._read_text(entry.file), refs)
        for ref in refs:
            quote = stated.get(ref) or self._recover_quote(ref)
            if quote and holds_quote(self._read_text(quote.path), quote.text):
                yield QuoteMatch(str(ref), quote.path, quote.path)
                continue
            self.strayed = True
            if quote and self._is_answerable(quote):
                yield QuoteMatch(str(ref), quote.path, self._find_new_file(quote))

    def _read_text(self, file: str) -> str:
        self.stamps[file] = self._reader.tree.stamp(file)
        return self._reader.text(file)

    def _recover_quote(self, ref: CodeRef) -> Quote | None:
        """Take the lines from git, for an entry that has a reference but does not quote them."""
        lines = split_lines(self._read_text_at(ref.revision, ref.path))[
            max(ref.first - 1, 0) : ref.last
        ]
        return Quote(ref, ref.path, "\n".join(lines)) if "".join(lines).strip() else None

    def _read_text_at(self, revision: str, file: str) -> str:
        if (commit := self._commit(revision)) is None:
            return ""
        objects = self._repository.objects
        ids = [item.id for item in objects.items(commit, [file]).values() if item.is_file]
        return decode(next(iter(objects.blobs(ids).values()), None) or b"") or ""

    def _commit(self, revision: str) -> str | None:
        return self._repository.objects.commit(revision)

    def _is_answerable(self, quote: Quote) -> bool:
        """Whether a quote that is not there was this checkout's, and not another repository's."""
        tree = self._reader.tree
        if tree.is_file(quote.path):
            is_own = quote.path != quote.ref.path or self._commit(quote.ref.revision)
            return bool(is_own) or self._is_named_by(quote.ref) or not self._has_origin()
        if quote.path != quote.ref.path:  # in a submodule, which may not be checked out
            marker = f"{quote.path.removesuffix(quote.ref.path)}.git"
            self.stamps[marker] = tree.stamp(marker)
            return bool(self.stamps[marker])
        return self._commit(quote.ref.revision) is not None or self._is_named_by(quote.ref)

    def _is_named_by(self, ref: CodeRef) -> bool:
        named = paths.basename(ref.repository).removesuffix(".git")
        return named.lower() in ("", ".", read_repository_name(self._reader).lower())

    def _has_origin(self) -> bool:
        return self._repository.read_setting("remote.origin.url") is not None

    def _find_new_file(self, quote: Quote) -> str | None:
        """The file that the quoted lines moved to. A file that already had them does not count."""
        is_comparable = self._commit(quote.ref.revision) is not None
        if not is_comparable and self._reader.tree.is_file(quote.path):
            return None
        is_document = quote.path.lower().endswith(RECORD_SUFFIXES)
        candidates = [
            file
            for file in _grep_candidates(self._reader, quote)
            if file not in self._records and file.lower().endswith(RECORD_SUFFIXES) == is_document
        ]
        candidates.sort(key=lambda file: paths.basename(file) != paths.basename(quote.path))
        having = (
            f for f in candidates[:_MOST_CANDIDATES] if holds_quote(self._read_text(f), quote.text)
        )
        then = partial(self._read_text_at, quote.ref.revision)
        return next((file for file in having if not holds_quote(then(file), quote.text)), None)


def _grep_candidates(reader: CheckoutReader, quote: Quote) -> list[str]:
    from kontext.adapters.git.file_search import find_files_with

    submodule = quote.path.removesuffix(quote.ref.path)
    return find_files_with(
        reader.repository.git, pick_search_text(quote.text), reader.view.commit, submodule
    )
