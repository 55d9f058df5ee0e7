"""A checkout's folders of entries: what else lies in them, and which are in use."""

from collections.abc import Sequence

from kontext.adapters.checkout.store import scan_folder
from kontext.adapters.git.history import list_added_files
from kontext.app.call import Call
from kontext.app.notes import attempt_quietly
from kontext.domain.knowledge.layout import (
    USUAL_OTHER_PLACES,
    EntryFolder,
    FolderUse,
    assess_folder_use,
)
from kontext.domain.knowledge.passed_over import (
    PassedOver,
    find_likely_records,
    find_passed_over,
    find_unread_places,
    sample_unclaimed_documents,
)
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.routing.paths import RepoPath, basename, dirname


def gather_passed_over(
    call: Call, knowledge: CheckoutKnowledge, *, samples: bool
) -> list[PassedOver]:
    """Find the files that look like entries and are not read.

    With `samples`, hundreds of other documents are read too, which is too slow to do for each
    submodule.
    """
    passed = find_passed_over(knowledge, _list_files_beside_entries(call, knowledge))
    if not samples:
        return passed
    from kontext.domain.knowledge.record_reader import read_record

    reader = call.reader(knowledge.view)
    tracked = attempt_quietly(reader.tracked, ())
    on_disk = (p for p in USUAL_OTHER_PLACES if basename(p) in reader.tree.names(dirname(p)))
    passed += find_unread_places(knowledge, tracked, on_disk)
    sample = sample_unclaimed_documents(knowledge, tracked, passed)
    contents = {file: reader.tree.read(file).value_or(b"") for file in sample}
    anywhere = EntryFolder(RepoPath(""), "decision", holds_adrs=True, is_mixed=True)
    read = (read_record(file, data, anywhere) for file, data in contents.items() if data)
    return passed + find_likely_records(read)


def _list_files_beside_entries(
    call: Call, knowledge: CheckoutKnowledge
) -> dict[EntryFolder, list[str]]:
    tree = call.reader(knowledge.view).tree
    found = {folder: set(scan_folder(tree, folder)) for folder in knowledge.entry_folders}
    for folder, files in found.items():
        # The root's other files are nobody's records.
        if folder.is_mixed and folder.path and not folder.form:
            files.update(tree.scan(folder.path, deep=False))
    checkout = knowledge.view.checkout
    declared = call.relations().declared_submodules(checkout) if checkout else ()
    inner = tuple(f"{path}/" for path in declared)  # whose files are their own
    return {
        folder: sorted(f for f in files if not f.startswith(inner))
        for folder, files in found.items()
    }


def read_folder_use(call: Call, knowledge: CheckoutKnowledge) -> FolderUse:
    """History is read only where there is a choice. Without it, the records' dates decide."""
    repository, files = call.repository(knowledge.view), knowledge.catalog.records
    own = (folder for folder in knowledge.entry_folders if not folder.form)
    used = [f for f in own if f.kind == "decision" and any(map(f.holds, files))]
    commits: Sequence[Sequence[str]] = ()
    if len(used) > 1 and knowledge.head:
        wanted = [folder.path or "." for folder in used]
        commits = attempt_quietly(lambda: list_added_files(repository.git, wanted), ())
    return assess_folder_use(used, commits, attempt_quietly(repository.tracked, ()) if used else ())
