"""What writing or editing an entry depends on: the files that are there, and the names taken."""

from collections.abc import Sequence
from functools import partial
from itertools import filterfalse

from returns.result import Failure, Result, Success

from kontext.adapters.files import WorkingTree
from kontext.adapters.git import index
from kontext.adapters.inbox_store import InboxStore
from kontext.adapters.store_reader import scan_folder
from kontext.app.call import Call
from kontext.app.knowledge.freshness import listed
from kontext.app.knowledge.snapshot import knowledge_of
from kontext.app.reading.candidates import find_candidate, inbox_of
from kontext.app.reading.references import existing, find_entry
from kontext.app.sharing.inheritance import inheritance_of
from kontext.domain.inbox import reasons as inbox_reasons
from kontext.domain.inbox.candidate import Candidate
from kontext.domain.inbox.promotion import Existing
from kontext.domain.inbox.snapshot import Inbox, InboxEntry
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.refusals import Noted, Refusal
from kontext.domain.results import collect
from kontext.domain.routing.paths import join
from kontext.domain.routing.references import parse_reference
from kontext.domain.routing.topology import Checkout


def superseded_entries(
    call: Call, knowledge: CheckoutKnowledge, names: Sequence[str]
) -> Result[Sequence[Existing], Refusal]:
    """Read the entries that a draft supersedes. Inherited ones are left out, as none is edited."""
    root, relative_path = knowledge.view.root, knowledge.view.relative_path
    names = list(filterfalse(inheritance_of(call, knowledge).may_name, names))
    named = (knowledge.catalog.find(name, root, relative_path, whole=True) for name in names)
    return collect(found.bind(partial(existing, call, root)) for found in named)


def taken_files(call: Call, entry: InboxEntry, entry_folder: EntryFolder) -> set[str]:
    """The files that any worktree has, any commit had, or another candidate is about to write."""
    (checkout, owner), folder = entry.inbox, entry_folder.path
    trees = (WorkingTree(each.root) for each in call.probe.worktrees(checkout))
    taken = {file for tree in trees for file in scan_folder(tree, entry_folder)}
    taken |= {join(folder, name) for name in WorkingTree(checkout.root).names(folder)}
    taken |= {c.file for c in InboxStore(owner).reserved() if c.file and c.id != entry.candidate.id}
    return taken | set(index.ever_committed(call.repository(checkout), [folder or "."]))


def listed_file(call: Call, checkout: Checkout, file: str) -> Noted[list[ListedEntry]]:
    """The entry in a file that has just been written."""
    knowledge = knowledge_of(call, checkout)
    record = knowledge.catalog.records.get(file)
    return listed(call, knowledge, [record.entry] if record and record.entry else [])


def entry_to_retire(call: Call, inbox: Inbox, text: str) -> Result[tuple[Inbox, Entry], Refusal]:
    """An entry that is named by itself, or by a challenge to it."""

    def challenged(inbox: Inbox, challenge: Candidate) -> Result[tuple[Inbox, Entry], Refusal]:
        record = knowledge_of(call, inbox.checkout).catalog.records.get(challenge.draft.about or "")
        if record is None or record.entry is None:
            return Failure(inbox_reasons.NOTHING_TO_RETIRE(id=text))
        return Success((inbox, record.entry))

    ref = parse_reference(text, "inbox")
    challenge = InboxStore(inbox.owner).get(ref.name) if ref.scheme == "inbox" else None
    # Whichever worktree made the challenge, it is this checkout's commit that answers it.
    if challenge and challenge.address.repository == inbox.owner.repository:
        return challenged(inbox, challenge)
    if challenge or text.strip().startswith("inbox:"):
        return find_candidate(call, text).bind(lambda it: challenged(it.inbox, it.candidate))
    return find_entry(call, text, call.dir).map(lambda it: (inbox_of(call, it.checkout), it.entry))
