"""Whether entries are committed, challenged, confirmed or left behind by later commits."""

from collections.abc import Mapping, Sequence

from kontext.adapters import clock
from kontext.app.call import Call
from kontext.app.knowledge.state import readable_state
from kontext.app.notes import Notes
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.confirmations import Confirmation
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.freshness import Watch, watches_of, with_carriers
from kontext.domain.knowledge.listing import ListedEntry, list_entry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, Freshness
from kontext.domain.knowledge.view import ViewMode
from kontext.domain.refusals import Noted
from kontext.domain.routing.spelling import respelt


def freshness_of(call: Call, knowledge: CheckoutKnowledge, chosen: Sequence[Entry]) -> Freshness:
    """History is read only if one of the chosen entries needs it."""
    view, reader, notes = knowledge.view, call.reader(knowledge.view), Notes()
    if view.mode is ViewMode.DEFAULT_BRANCH:  # its few entries are kept without their tree
        return Freshness(knowledge, clock.today(), None, {}, (), {})
    committed = None
    if view.commit is None:
        folders = [folder.path for folder in knowledge.entry_folders]
        committed = notes.attempt(
            lambda: reader.repository.committed_blobs(knowledge.head, folders), None
        )
        committed = committed and respelt(committed, knowledge.catalog.records)
    log = layout.confirmations_file(knowledge.settings)
    confirmed: Mapping[str, Sequence[Confirmation]] = notes.attempt(
        lambda: reader.confirmations(log), {}
    )
    so_far = Freshness(knowledge, clock.today(), committed, confirmed, (), {})
    holds: Mapping[str, bool] = notes.attempt(lambda: _evidence_holds(call, knowledge, chosen), {})
    # An inherited entry is about another's files, so its own history cannot leave it behind.
    watched = () if knowledge.ties.label else (e for e in chosen if e.file not in holds)
    since: Mapping[str, int] = notes.attempt(
        lambda: reader.commits_since(
            knowledge,
            watches_of(so_far, watched),
            lambda: every_watch(call, so_far),
            call.session.progress,
        ),
        {},
    )
    challenged: set[str | None] = set()
    if owner := readable_state(call, view):
        from kontext.adapters.inbox_store import InboxStore

        challenged = {each.draft.about for each in notes.attempt(InboxStore(owner).challenges, ())}
    return so_far._replace(
        challenged_files=challenged, commits_since=since, evidence_holds=holds, notes=notes.all()
    )


def every_watch(call: Call, freshness: Freshness) -> list[Watch]:
    knowledge = freshness.knowledge
    watches, head = watches_of(freshness, knowledge.catalog.entries), knowledge.head
    if head is None or not any(watch.confirmations for watch in watches):
        return watches
    from kontext.adapters.git.history import lines_by_commit

    repository, log = call.repository(knowledge.view), layout.confirmations_file(knowledge.settings)
    # A partial clone may lack the log's earlier versions, and can do without.
    return with_carriers(
        watches, Notes().attempt(lambda: lines_by_commit(repository, head, log), {})
    )


def _evidence_holds(
    call: Call, knowledge: CheckoutKnowledge, chosen: Sequence[Entry]
) -> dict[str, bool]:
    if not (quoting := [entry for entry in chosen if entry.quotes_code]):
        return {}
    from kontext.adapters.evidence_reader import sightings

    reader, records = call.reader(knowledge.view), knowledge.catalog.records
    found = sightings(reader, knowledge.head, quoting, records).items()
    return {file: all(each.found_in for each in quotes) for file, quotes in found if quotes}


def listed(
    call: Call, knowledge: CheckoutKnowledge, entries: Sequence[Entry]
) -> Noted[list[ListedEntry]]:
    """The entries with their references and marks."""
    if not entries:
        return Noted([])
    freshness = freshness_of(call, knowledge, entries)
    return Noted([list_entry(freshness, entry) for entry in entries], freshness.notes)
