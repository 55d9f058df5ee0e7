"""A checkout's knowledge on each side of a change, and in its index."""

from collections.abc import Sequence

from kontext.adapters.git import index
from kontext.adapters.git.objects import TreeItem
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.layout import SETTINGS_FILES
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, ViewMode
from kontext.domain.records.names import get_source_file
from kontext.domain.review.change import (
    ChangedFile,
    StagedCommit,
    needs_whole_store,
    read_staged_commit,
    select_entry_files,
)


def read_knowledge_at_base(
    call: Call, known: CheckoutKnowledge, base: str | None, files: Sequence[ChangedFile] = ()
) -> CheckoutKnowledge:
    """The knowledge as it was at `base`, under today's references. `files` changed since then."""
    if base is None:
        return known._replace(catalog=Catalog(()))
    if needs_whole_store(known, files):
        return read_knowledge(call, known.view.at(ViewMode.REVISION, base))._replace(
            view=known.view
        )
    return _read_versions_at(call, known, base)


def read_knowledge_in_index(call: Call, known: CheckoutKnowledge) -> CheckoutKnowledge:
    return _read_versions_at(call, known, None)


def _read_versions_at(
    call: Call, known: CheckoutKnowledge, commit: str | None
) -> CheckoutKnowledge:
    """The knowledge at a commit, or else in the index. Only the entries that differ are read."""
    repository, records = call.repository(known.view), known.catalog.records
    versions = repository.list_versions(commit, [folder.path for folder in known.entry_folders])

    by_source = {str(get_source_file(file)): record for file, record in records.items()}

    def differs(file: str, item: TreeItem) -> bool:
        if (record := by_source.get(file)) is None:
            return True
        return item.id[:16] not in record.blobs if item.is_file else bool(record.blobs)

    other = (file for file, item in versions.items() if differs(file, item))
    differing = {file: versions[file] for file in select_entry_files(known, other)}
    lacking = [file for file in by_source if file not in versions]
    if not differing and not lacking:
        return known
    read = index.read_staged_contents(repository, differing)
    staged = read_staged_commit(known, [*differing, *lacking], lacking, read)
    return known._replace(catalog=staged.catalog)


def read_staged(call: Call, knowledge: CheckoutKnowledge, base: str | None = None) -> StagedCommit:
    repository = call.repository(knowledge.view)
    changes = index.list_staged_changes(repository.git, base)
    files = (*select_entry_files(knowledge, changes), *SETTINGS_FILES)
    wanted = {file: item for file in files if (item := changes.get(file))}
    removed = [file for file, item in changes.items() if item is None]
    contents = index.read_staged_contents(repository, wanted)
    return read_staged_commit(knowledge, list(changes), removed, contents)
