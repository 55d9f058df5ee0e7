"""A checkout's own and inherited knowledge on each side of a change, and in its index."""

from collections.abc import Sequence

from kontext.adapters.git import index
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.sharing.inheritance import read_edges, read_inheritance
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.layout import SETTINGS_FILES
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, ViewMode
from kontext.domain.review.change import (
    ChangedFile,
    CheckoutChange,
    InheritedSides,
    StagedCommit,
    needs_whole_store,
    read_staged_commit,
    select_entry_files,
)
from kontext.domain.routing import paths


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
    other = (
        f for f, it in versions.items() if f not in records or it.id[:16] not in records[f].blobs
    )
    differing = {file: versions[file] for file in select_entry_files(known, other)}
    lacking = [file for file in records if file not in versions]
    if not differing and not lacking:
        return known
    read = index.read_staged_contents(repository, differing)
    staged = read_staged_commit(known, [*differing, *lacking], lacking, read)
    return known._replace(catalog=staged.catalog)


def add_inherited_sides(call: Call, change: CheckoutChange) -> CheckoutChange:
    """Add the inherited sources as committed, so that editing one cannot switch off its rules."""
    old, new = change.before, change.after
    if not change.files or not (read_edges(call, new) or old.settings.inherit):
        return change
    moved = [
        file for file in change.files if file.content == "gitlink" and not file.is_in_submodule
    ]
    if moved and change.base:
        old = read_knowledge(call, new.view.at(ViewMode.REVISION, change.base))
    before = read_inheritance(call, old, only_committed=True)
    after = read_inheritance(call, new, only_committed=True, pins=_list_new_pins(new, moved))
    then, now = ({each.view.root: each for each in side.sources} for side in (before, after))
    sides = [
        _pair_sides(then.get(root), now.get(root), paths.relative_path(new.view.root, root))
        for root in {**now, **then}
    ]
    call.notes.add(*after.refusals)
    return change._replace(after=after.heir, inherited=sides)


def _list_new_pins(heir: CheckoutKnowledge, moved: Sequence[ChangedFile]) -> dict[str, str]:
    return {paths.join(heir.view.root, file.path): file.new_id for file in moved if file.new_id}


def _pair_sides(
    before: CheckoutKnowledge | None, after: CheckoutKnowledge | None, way: str
) -> InheritedSides:
    either = after or before
    assert either is not None
    empty = either._replace(catalog=Catalog(()))
    return InheritedSides(before or empty, after or empty, way)


def read_staged(call: Call, knowledge: CheckoutKnowledge) -> StagedCommit:
    repository = call.repository(knowledge.view)
    changes = index.list_staged_changes(repository.git)
    files = (*select_entry_files(knowledge, changes), *SETTINGS_FILES)
    wanted = {file: item for file in files if (item := changes.get(file))}
    removed = [file for file, item in changes.items() if item is None]
    contents = index.read_staged_contents(repository, wanted)
    return read_staged_commit(knowledge, list(changes), removed, contents)
