"""Plans for changing a store: which files get which bytes, and what is staged."""

from collections.abc import Collection, Mapping, Sequence
from itertools import filterfalse
from typing import Any, NamedTuple

from pyrsistent import pvector
from returns.result import Failure, Result, Success

from kontext.domain.inbox import reasons
from kontext.domain.inbox.candidate import CHALLENGE, Candidate, CandidateStatus, Draft
from kontext.domain.inbox.capture import leads_out
from kontext.domain.inbox.drafting import is_commit_id
from kontext.domain.inbox.house_style import HouseStyle, infer_house_style, name_new_file
from kontext.domain.inbox.snapshot import InboxEntry, is_its_entry
from kontext.domain.knowledge.layout import FolderUse
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.records.editing.in_place import mark_retired, mark_superseded, set_paths
from kontext.domain.records.editing.new_record import make_slug, render_entry
from kontext.domain.records.entry import Entry, Style
from kontext.domain.records.evidence import append_evidence
from kontext.domain.records.findings import Finding
from kontext.domain.records.names import get_record_stem, parse_record_number
from kontext.domain.refusals import Note, Refusal, is_successful, make_note
from kontext.domain.routing import paths
from kontext.domain.routing.paths import RepoPath
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import decode


class EntryFile(NamedTuple):
    """An entry with the bytes that its file has now."""

    entry: Entry
    data: bytes


class Promotion(NamedTuple):
    file: RepoPath
    writes: Mapping[str, bytes]  # the new entry first, unless an earlier attempt wrote it
    staged: Sequence[str]
    note: Note | None = None


def awaits_promotion(entry: InboxEntry) -> bool:
    """Whether `promote --all` takes it. Another worktree's notes belong in that one's commit."""
    draft = entry.candidate.draft
    is_for_the_team = draft.visibility != "private" and draft.kind != CHALLENGE
    return entry.is_here and entry.status == "open" and is_for_the_team


def check_promotable(
    entry: InboxEntry, located: Sequence[Location], *, is_written_here: bool, has_its_file: bool
) -> Result[Candidate, Refusal]:
    """Check that a candidate can be promoted.

    `located` holds its paths, routed from the root of the inbox's checkout.
    """
    checkout, owner = entry.inbox
    stray = next((found.argument for found in located if leads_out(found, checkout)), None)
    status = "promoted" if entry.status == "committed" and is_written_here else entry.status
    is_renamed = status == "promoted" and not has_its_file
    refusal = explain_not_promotable(
        entry.candidate, status, owner.repository, stray, is_renamed=is_renamed
    )
    return Failure(refusal) if refusal else Success(entry.candidate)


def explain_not_promotable(
    candidate: Candidate,
    status: CandidateStatus,
    repository: tuple[str, ...],
    stray_path: str | None,
    *,
    is_renamed: bool,
) -> Refusal | None:
    """Why a candidate cannot become an entry of this repository."""
    draft, name = candidate.draft, candidate.id
    checks = [
        (draft.visibility == "private", reasons.IS_PRIVATE),
        (draft.kind == CHALLENGE, reasons.IS_A_CHALLENGE),
        (status == "dropped", reasons.WAS_DROPPED),
        (status == "committed", reasons.IS_COMMITTED_ELSEWHERE),
        (is_renamed, reasons.WAS_RENAMED),
        (candidate.address.repository != repository, reasons.IS_OF_AN_UNINITIALIZED_SUBMODULE),
        (stray_path is not None, reasons.LEADS_OUT),
    ]
    applying = (reason for applies, reason in checks if applies)
    return next(
        (reason(id=name, file=candidate.file, path=stray_path) for reason in applying), None
    )


def choose_house_style(
    knowledge: CheckoutKnowledge, checkout: Checkout, candidate: Candidate, use: FolderUse
) -> Result[HouseStyle, Refusal]:
    draft, store = candidate.draft, (knowledge.settings, knowledge.entry_folders, knowledge.catalog)
    if house := infer_house_style(draft.kind, draft.paths, *store, checkout.has_store, use):
        return Success(house)
    return Failure(reasons.NO_STORE(root=checkout.root, kind=draft.kind, id=candidate.id))


def plan_promotion(
    candidate: Candidate,
    house: HouseStyle,
    *,
    today: str,
    taken: Collection[str],
    ids: Collection[str],
    written: bytes | None,
    replaced: Sequence[EntryFile],
) -> Result[Promotion, Refusal]:
    """Plan the new entry, and the edits to those that it supersedes.

    `written` is the present content of the file that an earlier attempt chose, if there is one.
    """
    draft = candidate.draft
    is_written = written is not None and is_its_entry(draft, decode(written) or "")
    file, number = name_new_file(house, make_slug(draft.title), today, taken, ids)
    if candidate.file and (is_written or _is_still_free(candidate.file, house, taken)):
        file = RepoPath(candidate.file)
        number = (parse_record_number(file) or number) if number else None
    entry = make_entry(draft, file, house.style, today)
    body = append_evidence(draft.body, draft.quoted)
    writes: dict[str, bytes] = (
        {} if is_written else {file: render_entry(entry, body, number).encode()}
    )
    # A proposal replaces nothing until it is accepted.
    marked = replaced if draft.status == "accepted" else ()
    for old, data in marked:
        link = paths.relative_path(paths.parent(f"/{old.file}"), f"/{file}")
        edited = mark_superseded(old.file, data, entry.id, link, adr=old.style != "frontmatter")
        if not is_successful(edited):
            return Failure(_explain_failed_edit(edited.failure()))
        if edited.unwrap() != data:
            writes[old.file] = edited.unwrap()
    return Success(
        Promotion(
            file, writes, [file, *(old.file for old, _ in marked)], _explain_folder_choice(house)
        )
    )


def make_entry(draft: Draft, file: RepoPath, style: Style, today: str) -> Entry:
    lists = ("tags", "paths", "supersedes", "extends", "forbid", "require", "changes_with")
    listed: dict[str, Any] = {name: pvector(getattr(draft, name)) for name in lists}
    return Entry(
        file=file,
        id=get_record_stem(file),
        kind=draft.kind,
        title=draft.title,
        status=draft.status,
        style=style,
        summary=draft.summary,
        date=today,
        review_by=draft.review_by,
        verify=draft.verify,
        commits=pvector(filter(is_commit_id, draft.evidence)),
        external_refs=pvector(filterfalse(is_commit_id, draft.evidence)),
        **listed,
    )


def _explain_folder_choice(house: HouseStyle) -> Note | None:
    if not house.rivals:
        return None
    folder, kind = house.entry_folder.path or ".", house.entry_folder.kind
    others = ", ".join(house.rivals)
    return make_note(reasons.FOLDER_CHOSEN(folder=folder, why=house.why, others=others, kind=kind))


def plan_retirement(existing: EntryFile, today: str, why: str) -> Result[bytes, Refusal]:
    entry, data = existing
    edited = mark_retired(entry.file, data, today, why, adr=entry.style != "frontmatter")
    return edited.alt(_explain_failed_edit)


def plan_paths(existing: EntryFile, patterns: Sequence[str]) -> Result[bytes, Refusal]:
    entry, data = existing
    return set_paths(entry.file, data, patterns, adr=entry.style != "frontmatter").alt(
        _explain_failed_edit
    )


def _explain_failed_edit(finding: Finding) -> Refusal:
    return reasons.CANNOT_EDIT(file=finding.file, line=finding.line, cause=finding.message)


def _is_still_free(file: str, house: HouseStyle, taken: Collection[str]) -> bool:
    if file in taken or not house.entry_folder.holds(file):
        return False
    return house.numbering != "sequential" or parse_record_number(file) not in map(
        parse_record_number, taken
    )
