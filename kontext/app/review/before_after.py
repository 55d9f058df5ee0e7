"""What a checkout knew at the base of a change, or knows in its index."""

from collections.abc import Sequence

from kontext.adapters.git import index, sides
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import knowledge_of
from kontext.app.notes import Notes
from kontext.app.sharing.inheritance import inheritance_of, wanted_by
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.layout import SETTINGS_FILES
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.knowledge.view import ViewMode
from kontext.domain.refusals import Noted
from kontext.domain.review.change import Change, ChangedFile, InheritedSides
from kontext.domain.review.staged import Staged, entry_files, staged_knowledge
from kontext.domain.review.versions import needs_whole_store
from kontext.domain.routing import paths


def knowledge_at(
    call: Call, known: CheckoutKnowledge, base: str | None, files: Sequence[ChangedFile] = ()
) -> CheckoutKnowledge:
    """`files` changed since the base. The view stays that of `known`, and so do the references."""
    if base is None:
        return known._replace(catalog=Catalog(()))
    if needs_whole_store(known, files):
        return knowledge_of(call, known.view.at(ViewMode.REVISION, base))._replace(view=known.view)
    return _with_versions_of(call, known, base)


def knowledge_in_index(call: Call, known: CheckoutKnowledge) -> CheckoutKnowledge:
    return _with_versions_of(call, known, None)


def _with_versions_of(
    call: Call, known: CheckoutKnowledge, commit: str | None
) -> CheckoutKnowledge:
    """Only the entries that differ are read."""
    repository, records = call.repository(known.view), known.catalog.records
    listed = sides.listing(repository, commit, [folder.path for folder in known.entry_folders])
    ids = {file: each.partition(" ")[2][:16] for file, each in listed.items()}
    other = (f for f, id in ids.items() if f not in records or id not in records[f].blobs)
    differing = {file: sides.item_of(listed[file]) for file in entry_files(known, other)}
    lacking = [file for file in records if file not in listed]
    if not differing and not lacking:
        return known
    from kontext.adapters.git.index import staged_contents

    read = staged_contents(repository.git, differing)
    staged = staged_knowledge(known, [*differing, *lacking], lacking, read)
    return known._replace(catalog=staged.catalog)


# MERGED: What a checkout inherits before a change and after it.


def with_inherited(call: Call, change: Change) -> Noted[Change]:
    """Only commits are read, so that an edit inside a submodule cannot switch off its rules."""
    old, new = change.before, change.after
    if not change.files or not (wanted_by(call, new) or old.settings.inherit):
        return Noted(change)
    moved = [
        file for file in change.files if file.content == "gitlink" and not file.is_in_submodule
    ]
    if moved and change.base:
        old = knowledge_of(call, new.view.at(ViewMode.REVISION, change.base))
    before = inheritance_of(call, old, only_committed=True)
    after = inheritance_of(call, new, only_committed=True, pins=_new_pins(new, moved))
    then, now = ({each.view.root: each for each in side.sources} for side in (before, after))
    sides = [
        _sides(then.get(root), now.get(root), paths.relative_path(new.view.root, root))
        for root in {**now, **then}
    ]
    return Notes(*after.refusals).on(change._replace(after=after.heir, inherited=sides))


def _new_pins(heir: CheckoutKnowledge, moved: Sequence[ChangedFile]) -> dict[str, str]:
    return {paths.join(heir.view.root, file.path): file.new_id for file in moved if file.new_id}


def _sides(
    before: CheckoutKnowledge | None, after: CheckoutKnowledge | None, way: str
) -> InheritedSides:
    either = after or before
    assert either is not None
    empty = either._replace(catalog=Catalog(()))
    return InheritedSides(before or empty, after or empty, way)


# MERGED: What the next commit holds, read from its index and not from the disk.


def staged_in(call: Call, knowledge: CheckoutKnowledge) -> Staged:
    git = call.repository(knowledge.view).git
    changes = index.staged(git)
    files = (*entry_files(knowledge, changes), *SETTINGS_FILES)
    wanted = {file: item for file in files if (item := changes.get(file))}
    removed = [file for file, item in changes.items() if item is None]
    return staged_knowledge(knowledge, list(changes), removed, index.staged_contents(git, wanted))
