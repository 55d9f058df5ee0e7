"""Plans for changing a store: which files get which bytes, and what is staged."""

from collections.abc import Collection, Mapping, Sequence
from itertools import filterfalse
from typing import Any, NamedTuple

from pyrsistent import pvector
from returns.result import Failure, Result, Success

from kontext.domain.documents.editing import mark_superseded, retire
from kontext.domain.documents.evidence_section import with_evidence
from kontext.domain.documents.path_edits import set_paths
from kontext.domain.documents.writing import render_entry, slug
from kontext.domain.inbox import reasons
from kontext.domain.inbox.candidate import CHALLENGE, Candidate, CandidateStatus, Draft
from kontext.domain.inbox.destination import leads_out
from kontext.domain.inbox.evidence import is_commit_id
from kontext.domain.inbox.house_style import HouseStyle, house_style, new_file
from kontext.domain.inbox.snapshot import InboxEntry
from kontext.domain.inbox.status import is_its_entry
from kontext.domain.knowledge.entry import Entry, Style
from kontext.domain.knowledge.findings import Finding
from kontext.domain.knowledge.folder_use import FolderUse
from kontext.domain.knowledge.record_names import record_number, record_stem
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.refusals import Note, Refusal, as_note
from kontext.domain.results import is_successful
from kontext.domain.routing import paths
from kontext.domain.routing.paths import RepoPath
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import decode


class Existing(NamedTuple):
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
    refusal = why_not_promotable(
        entry.candidate, status, owner.repository, stray, is_renamed=is_renamed
    )
    return Failure(refusal) if refusal else Success(entry.candidate)


def why_not_promotable(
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


def house_for(
    knowledge: CheckoutKnowledge, checkout: Checkout, candidate: Candidate, use: FolderUse
) -> Result[HouseStyle, Refusal]:
    draft, store = candidate.draft, (knowledge.settings, knowledge.entry_folders, knowledge.catalog)
    if house := house_style(draft.kind, draft.paths, *store, checkout.has_store, use):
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
    replaced: Sequence[Existing],
) -> Result[Promotion, Refusal]:
    """Plan the new entry, and the edits to those that it supersedes.

    `written` is the present content of the file that an earlier attempt chose, if there is one.
    """
    draft = candidate.draft
    is_written = written is not None and is_its_entry(draft, decode(written) or "")
    file, number = new_file(house, slug(draft.title), today, taken, ids)
    if candidate.file and (is_written or _is_still_free(candidate.file, house, taken)):
        file = RepoPath(candidate.file)
        number = (record_number(file) or number) if number else None
    entry = entry_of(draft, file, house.style, today)
    body = with_evidence(draft.body, draft.quoted)
    writes: dict[str, bytes] = (
        {} if is_written else {file: render_entry(entry, body, number).encode()}
    )
    # A proposal replaces nothing until it is accepted.
    marked = replaced if draft.status == "accepted" else ()
    for old, data in marked:
        link = paths.relative_path(paths.parent(f"/{old.file}"), f"/{file}")
        edited = mark_superseded(old.file, data, entry.id, link, adr=old.style != "frontmatter")
        if not is_successful(edited):
            return Failure(_cannot_edit(edited.failure()))
        if edited.unwrap() != data:
            writes[old.file] = edited.unwrap()
    return Success(Promotion(file, writes, [file, *(old.file for old, _ in marked)], _note(house)))


def entry_of(draft: Draft, file: RepoPath, style: Style, today: str) -> Entry:
    lists = ("tags", "paths", "supersedes", "extends", "forbid", "require", "changes_with")
    listed: dict[str, Any] = {name: pvector(getattr(draft, name)) for name in lists}
    return Entry(
        file=file,
        id=record_stem(file),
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


def _note(house: HouseStyle) -> Note | None:
    if not house.rivals:
        return None
    folder, kind = house.entry_folder.path or ".", house.entry_folder.kind
    others = ", ".join(house.rivals)
    return as_note(reasons.FOLDER_CHOSEN(folder=folder, why=house.why, others=others, kind=kind))


def plan_retirement(existing: Existing, today: str, why: str) -> Result[bytes, Refusal]:
    entry, data = existing
    edited = retire(entry.file, data, today, why, adr=entry.style != "frontmatter")
    return edited.alt(_cannot_edit)


def plan_paths(existing: Existing, patterns: Sequence[str]) -> Result[bytes, Refusal]:
    entry, data = existing
    return set_paths(entry.file, data, patterns, adr=entry.style != "frontmatter").alt(_cannot_edit)


def _cannot_edit(finding: Finding) -> Refusal:
    return reasons.CANNOT_EDIT(file=finding.file, line=finding.line, cause=finding.message)


def _is_still_free(file: str, house: HouseStyle, taken: Collection[str]) -> bool:
    if file in taken or not house.entry_folder.holds(file):
        return False
    return house.numbering != "sequential" or record_number(file) not in map(record_number, taken)
