"""What each section of the search index should hold, and the keys that say when that changes."""

import zlib
from collections.abc import Iterable, Mapping, Sequence

from kontext.adapters.cache.file import compute_signature
from kontext.adapters.cache.search_index import Feed, Loaded
from kontext.adapters.checkout.reader import CheckoutReader
from kontext.adapters.git import directories
from kontext.domain.inbox.candidate import Draft
from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.records.format_registry import DOCUMENT_SUFFIXES
from kontext.domain.refusals import is_successful
from kontext.domain.search import units
from kontext.domain.text import decode


def make_entry_feed(reader: CheckoutReader, knowledge: CheckoutKnowledge) -> Feed:
    view, records = knowledge.view, knowledge.catalog.records
    allowed = knowledge.settings.allowed_secrets
    mark = _mark_allowed(allowed)

    def sources() -> dict[str, str]:
        # A file's folder decides how it is read.
        folders = compute_signature(knowledge.entry_folders)
        read = (records[entry.file] for entry in knowledge.catalog.entries)
        return {f"{view.root}\0{r.file}\0{r.blobs[0]}\0{folders}{mark}": r.file for r in read}

    def load(names: Sequence[str]) -> Iterable[Loaded]:
        from kontext.domain.records.markdown_blocks import strip_front_matter
        from kontext.domain.secrets.redaction import redact

        for entry in filter(None, (records[name].entry for name in names)):
            body = redact(strip_front_matter(reader.text(entry.file)), allowed, keep_lines=True)[0]
            yield [units.make_entry_unit(entry, body)]

    return Feed(view.root, "entry", knowledge.version, sources, load, view.mode.value)


def list_tracked_documents(reader: CheckoutReader, knowledge: CheckoutKnowledge) -> Sequence[str]:
    repository, settings = reader.repository, knowledge.settings

    def find() -> list[str]:
        texts = (file for file in repository.tracked() if file.lower().endswith(DOCUMENT_SUFFIXES))
        return units.select_searched_documents(texts, settings, knowledge.catalog.files)

    key = [repository.index_stamp(), knowledge.version, [*settings.include], [*settings.exclude]]
    return repository.cache.remember("documents", key, find)


def make_document_feed(
    reader: CheckoutReader, files: Iterable[str], allowed: Sequence[str]
) -> Feed:
    root, mark = reader.view.root, _mark_allowed(allowed)
    stamps = {file: stamp for file in files if (stamp := reader.tree.stamp(file))}

    def sources() -> dict[str, str]:
        return {f"{root}\0{file}\0{stamp}{mark}": file for file, stamp in stamps.items()}

    def load(names: Sequence[str]) -> Iterable[Loaded]:
        for name in names:
            if is_successful(read := reader.tree.read(name)):
                yield units.make_document_units(name, decode(read.unwrap()) or "", allowed)
            else:
                yield str(read.failure()) if read.failure() is FileError.TOO_LARGE else []

    return Feed(root, "doc", compute_signature(stamps) + mark, sources, load)


def make_commit_feed(reader: CheckoutReader, head: str | None, allowed: Sequence[str]) -> Feed:
    git, mark = reader.repository.git, _mark_allowed(allowed)

    def sources() -> dict[str, str]:
        from kontext.adapters.git import history

        return {id + mark: id for id in history.read_ancestry(git, head)} if head else {}

    def load(names: Sequence[str]) -> Iterable[Loaded]:
        from kontext.adapters.git import history

        for commit in history.read_commits(git, names):
            yield [units.make_commit_unit(commit, allowed)]

    depth = directories.stamp_depth(git.dirs)
    return Feed(reader.view.root, "commit", f"{head} {depth}{mark}", sources, load)


def _mark_allowed(allowed: Sequence[str]) -> str:
    """Texts are indexed without their secrets, so their keys say which secrets were let through."""
    return f" {compute_signature([*allowed])}" if allowed else ""


def make_inbox_feed(root: str, drafts: Mapping[str, Draft]) -> Feed:
    def checksum(draft: Draft) -> int:
        indexed = [draft.title, draft.body, draft.summary, *draft.tags, *draft.paths]
        return zlib.crc32("\0".join(indexed).encode(errors="replace"))

    def load(names: Sequence[str]) -> Iterable[Loaded]:
        for draft in map(drafts.__getitem__, names):
            labels = " ".join([*draft.tags, *draft.paths, draft.summary])
            yield [units.SearchUnit("inbox", draft.title, labels, draft.body)]

    keys = {f"{id}\0{checksum(draft)}": id for id, draft in drafts.items()}
    return Feed(root, "inbox", compute_signature(list(keys)), keys.copy, load)
