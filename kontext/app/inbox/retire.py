"""Retiring an entry, which answers its challenges."""

from functools import partial

from returns.result import Result

from kontext.adapters import clock
from kontext.adapters.state.inbox import InboxStore, lock_inboxes
from kontext.app.call import Call
from kontext.app.inbox.promote import list_written_entry
from kontext.app.knowledge.editing import edit_and_stage
from kontext.app.reading.references import read_entry_file
from kontext.domain.inbox.promotion import plan_retirement
from kontext.domain.inbox.snapshot import Inbox
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.records.entry import Entry
from kontext.domain.refusals import Refusal


def retire_entry(
    call: Call, inbox: Inbox, entry: Entry, reason: str = ""
) -> Result[list[ListedEntry], Refusal]:
    """Mark it as deprecated, for its open challenges' reasons and this one, and stage it."""
    store = InboxStore(inbox.owner)

    def take_over_challenges(_: None) -> None:
        """This worktree's commit answers them. If its work is thrown away, they are open again."""
        if foreign := [each for each in challenges if each.address != store.address()]:
            address = store.claim_address()
            store.put(each._replace(address=address) for each in foreign)

    with lock_inboxes(inbox.owner):
        challenges = [each for each in store.challenges() if each.draft.about == entry.file]
        given = dict.fromkeys([*(each.draft.body for each in challenges), reason.strip()])
        why = "; ".join(filter(None, given))
        edit = partial(plan_retirement, today=clock.read_today(), why=why)
        done = read_entry_file(call, inbox.checkout.root, entry).bind(
            lambda old: edit_and_stage(call, [(inbox.checkout, old, edit)], whole=True)
        )
        done.map(take_over_challenges)
    return done.map(lambda _: list_written_entry(call, inbox.checkout, entry.file))
