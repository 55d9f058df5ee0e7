"""Changing entries' files in a working tree, and staging them."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from returns.result import Result

from kontext.adapters.disk.writing import write_file
from kontext.adapters.git import index
from kontext.app.call import Call
from kontext.domain.inbox.promotion import EntryFile
from kontext.domain.records.entry import Entry
from kontext.domain.refusals import Refusal, collect
from kontext.domain.routing.topology import Checkout

Edit = Callable[[EntryFile], Result[bytes, Refusal]]


def write_and_stage(
    call: Call, checkout: Checkout, writes: Mapping[str, bytes], staged: Iterable[str]
) -> None:
    call.knowledge.clear()
    for file, data in writes.items():
        write_file(checkout.root, file, data)
    index.stage_files(call.repository(checkout).git, staged)


def edit_and_stage(
    call: Call, edits: Sequence[tuple[Checkout, EntryFile, Edit]], *, whole: bool = False
) -> Result[None, Refusal]:
    """Edit entries in the index, and then in their files. One that cannot be edited stops them all.

    The files come last because they decide what is still to do: after a held lock or a kill, the
    same call finds the same work. Unless `whole`, the user's other changes stay unstaged.
    """

    def perform(contents: Sequence[bytes]) -> None:
        for checkout in dict.fromkeys(checkout for checkout, _, _ in edits):
            planned = zip(edits, contents, strict=True)
            own = [(old.entry, edit, data) for (at, old, edit), data in planned if at == checkout]
            _save_edits(call, checkout, own, whole=whole)

    return collect(edit(old) for _, old, edit in edits).map(perform)


def _save_edits(
    call: Call, checkout: Checkout, edits: Sequence[tuple[Entry, Edit, bytes]], *, whole: bool
) -> None:
    repository = call.repository(checkout)
    git, writes = repository.git, {str(entry.file): data for entry, _, data in edits}
    items = index.read_items(git, writes)
    if untracked := writes.keys() - items.keys():
        index.stage_files(git, untracked)
        items = index.read_items(git, writes)
    edited = {} if whole else index.read_index_of_edited(git, writes)
    indexed = index.read_staged_contents(repository, items)
    index.stage_contents(
        git,
        [
            (entry.file, items[entry.file].mode, edit(EntryFile(entry, old)).value_or(old))
            for entry, edit, _ in edits
            if isinstance(old := indexed.get(entry.file), bytes)
        ],
    )
    write_and_stage(call, checkout, writes, writes.keys() - edited.keys())
