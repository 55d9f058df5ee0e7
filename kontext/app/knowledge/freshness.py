"""Whether entries are committed, challenged, confirmed or left behind by later commits."""

from collections.abc import Mapping, Sequence
from functools import partial

from kontext.adapters import clock
from kontext.adapters.checkout.named_code import find_entries_without_code
from kontext.adapters.git.default_branch import list_merged_blobs
from kontext.app.call import Call
from kontext.app.knowledge.state import find_readable_state
from kontext.app.notes import attempt_quietly
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.confirmations import Confirmation
from kontext.domain.knowledge.freshness import WatchedEntry, attach_carriers, list_watched_entries
from kontext.domain.knowledge.listing import ListedEntry, list_entry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, Freshness, ViewMode
from kontext.domain.records.entry import Entry
from kontext.domain.routing.paths import add_disk_spellings


def read_freshness(call: Call, knowledge: CheckoutKnowledge, chosen: Sequence[Entry]) -> Freshness:
    """History is read only if one of the chosen entries needs it."""
    view, reader = knowledge.view, call.reader(knowledge.view)
    if view.mode is ViewMode.DEFAULT_BRANCH:  # its few entries are kept without their tree
        return Freshness(knowledge, clock.read_today(), None, {}, (), {})
    committed = None
    if view.commit is None:
        folders = [folder.path for folder in knowledge.entry_folders]
        committed = call.notes.attempt(
            lambda: reader.repository.committed_blobs(knowledge.head, folders), None
        )
        committed = committed and add_disk_spellings(committed, knowledge.catalog.files)
        committed = committed and _add_sections(call, knowledge, committed)
    log = layout.get_confirmations_file(knowledge.settings)
    confirmed: Mapping[str, Sequence[Confirmation]] = call.notes.attempt(
        lambda: reader.confirmations(log), {}
    )
    so_far = Freshness(knowledge, clock.read_today(), committed, confirmed, (), {})
    holds: Mapping[str, bool] = call.notes.attempt(
        lambda: _check_evidence(call, knowledge, chosen), {}
    )
    # An inherited entry is about another's files, so its own history cannot leave it behind.
    watched = () if knowledge.ties.label else (e for e in chosen if e.file not in holds)
    since: Mapping[str, int] = call.notes.attempt(
        lambda: reader.commits_since(
            knowledge,
            list_watched_entries(so_far, watched),
            lambda: list_watches(call, so_far),
            call.session.progress,
        ),
        {},
    )
    challenged: set[str | None] = set()
    if owner := find_readable_state(call, view):
        from kontext.adapters.state.inbox import InboxStore

        challenged = {
            each.draft.about for each in call.notes.attempt(InboxStore(owner).challenges, ())
        }
    return so_far._replace(
        challenged_files=challenged,
        commits_since=since,
        evidence_holds=holds,
        code_gone=find_code_gone(call, so_far, chosen),
        merged=attempt_quietly(lambda: _read_merged_proposals(call, knowledge), {}),
    )


def _add_sections(
    call: Call, knowledge: CheckoutKnowledge, committed: Mapping[str, str]
) -> Mapping[str, str]:
    """While someone edits one section of a log, the others are still as they were committed."""
    reader, head = call.reader(knowledge.view), knowledge.head
    for log in (folder for folder in knowledge.entry_folders if folder.form == "log"):
        one = next((r for f, r in knowledge.catalog.records.items() if log.holds(f)), None)
        if head and one and (blob := committed.get(log.path)) and blob not in one.blobs:
            ids = call.notes.attempt(partial(reader.section_ids, log, head, blob), {})
            committed = {**committed, **ids}
    return committed


def find_code_gone(call: Call, freshness: Freshness, chosen: Sequence[Entry]) -> set[str]:
    """An inherited entry is about another's code, and whoever confirmed one has vouched for it."""
    knowledge = freshness.knowledge
    if knowledge.ties.label or knowledge.view.commit:
        return set()
    open_to_doubt = [
        entry
        for entry in chosen
        if ("/" in entry.summary or "`" in entry.summary)  # Most name no code, and cost nothing.
        and knowledge.catalog.is_active(entry)
        and freshness.is_committed(entry)
        and not (entry.checked or any(each.holds for each in freshness.confirmations_of(entry)))
    ]
    reader = call.reader(knowledge.view)
    return attempt_quietly(
        lambda: find_entries_without_code(reader, knowledge, open_to_doubt), set()
    )


def _read_merged_proposals(call: Call, knowledge: CheckoutKnowledge) -> Mapping[str, Sequence[str]]:
    """Branches are looked at only in a checkout that has a proposal."""
    if not knowledge.catalog.has_proposals:
        return {}
    view, folders = knowledge.view, [folder.path for folder in knowledge.entry_folders]
    merged = list_merged_blobs(call.repository(view), knowledge.head, folders, view.mode.value)
    return add_disk_spellings(merged, knowledge.catalog.files)


def list_watches(call: Call, freshness: Freshness) -> list[WatchedEntry]:
    knowledge = freshness.knowledge
    watches, head = list_watched_entries(freshness, knowledge.catalog.entries), knowledge.head
    if head is None or not any(watch.confirmations for watch in watches):
        return watches
    from kontext.adapters.git.history import read_appended_lines

    repository, log = (
        call.repository(knowledge.view),
        layout.get_confirmations_file(knowledge.settings),
    )
    # A partial clone may lack the log's earlier versions, and can do without.
    return attach_carriers(
        watches, attempt_quietly(lambda: read_appended_lines(repository, head, log), {})
    )


def _check_evidence(
    call: Call, knowledge: CheckoutKnowledge, chosen: Sequence[Entry]
) -> dict[str, bool]:
    if not (quoting := [entry for entry in chosen if entry.quotes_code]):
        return {}
    from kontext.adapters.checkout.evidence import locate_quotes

    reader, records = call.reader(knowledge.view), knowledge.catalog.records
    found = locate_quotes(reader, knowledge.head, quoting, records).items()
    return {file: all(each.found_in for each in quotes) for file, quotes in found if quotes}


def list_entries(
    call: Call, knowledge: CheckoutKnowledge, entries: Sequence[Entry]
) -> list[ListedEntry]:
    """The entries with their references and marks."""
    if not entries:
        return []
    freshness = read_freshness(call, knowledge, entries)
    return [list_entry(freshness, entry) for entry in entries]
