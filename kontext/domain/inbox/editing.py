"""Editing, dropping and moving candidates, and the form in which a person edits one."""

from typing import Any

from returns.result import Failure, Result, Success

from kontext.domain.inbox import reasons
from kontext.domain.inbox.candidate import Candidate, Draft
from kontext.domain.inbox.capture import respell_patterns
from kontext.domain.inbox.listing import ListedCandidate
from kontext.domain.inbox.snapshot import Inbox, InboxEntry, find_submodule_names
from kontext.domain.refusals import Reason, Refusal
from kontext.domain.routing.relations import Relations

NEEDS_A_TERMINAL = Reason(
    "needs_terminal",
    "`inbox review` asks a person about each candidate, and here is no terminal.",
    "Use `inbox list`, and then `promote` or `inbox drop`.",
)
_UNREADABLE = Reason("bad_argument", "The edit was not saved: {cause}.", "Edit it again.")
_TEXTS = ("title", "kind", "summary")
_LISTS = {"path": "paths", "forbid": "forbid", "require": "require", "changes with": "changes_with"}


def check_editable(entry: InboxEntry) -> Result[Candidate, Refusal]:
    """The candidate as it is to be stored once edited."""
    candidate = entry.candidate
    if entry.status in ("promoted", "committed"):
        file = candidate.draft.about or candidate.file
        return Failure(reasons.NOT_EDITABLE(id=candidate.id, file=file))
    is_dropped = candidate.stage == "dropped"
    return Success(candidate._replace(stage="dropped" if is_dropped else "open", file=None))


def plan_drop(entry: InboxEntry) -> Candidate:
    return entry.candidate._replace(stage="dropped")


def explain_drop(entry: InboxEntry) -> Refusal | None:
    """Say that the entry stays, if the candidate that is dropped was already promoted."""
    file = entry.candidate.file if entry.status == "promoted" else None
    return reasons.ENTRY_STAYS(file=file) if file else None


def plan_restore(entry: InboxEntry) -> Candidate:
    return entry.candidate._replace(stage="open")


def plan_move(relations: Relations, entry: InboxEntry, to: Inbox) -> Result[Draft, Refusal]:
    """The draft as the other inbox should hold it."""
    here, draft = entry.inbox, entry.candidate.draft
    is_same_state = here.owner.common_dir == to.owner.common_dir
    if is_same_state and entry.candidate.address.repository == to.owner.repository:
        return Success(draft)
    if draft.about:
        return Failure(reasons.CHALLENGE_STAYS(id=entry.candidate.id))
    # A note of a submodule that is checked out nowhere is listed by the checkout that declares it.
    name = (find_submodule_names(entry) or ())[:1]
    declared = relations.declared_submodules(here.checkout).values()
    origin = next((each.root for each in declared if (each.name,) == name), here.checkout.root)
    paths = respell_patterns(relations, draft.paths, origin, to.checkout)

    together = respell_patterns(relations, draft.changes_with, origin, to.checkout)
    moved = draft._replace(paths=paths, changes_with=together, supersedes=(), extends=())
    return Success(moved)


def explain_move(entry: InboxEntry, moved: Draft) -> Refusal | None:
    """Name the entries that a candidate stops superseding or extending when it is moved."""
    draft = entry.candidate.draft
    if moved.supersedes or moved.extends or not (draft.supersedes or draft.extends):
        return None
    return reasons.RELATIONS_LEFT(names=", ".join([*draft.supersedes, *draft.extends]))


def write_form(item: ListedCandidate) -> str:
    """Write a candidate for an editor, one value to a line, so that patterns need no quoting."""
    lines = [f"{name}: {getattr(item, name)}".rstrip() for name in _TEXTS]
    lines += [f"{label}: {each}" for label, name in _LISTS.items() for each in getattr(item, name)]
    return "\n".join([*lines, *["path:"] * (not item.paths), "", item.body, ""])


def parse_form(text: str, item: ListedCandidate) -> Result[dict[str, Any], Refusal]:
    """Read the edited text back, as arguments of `inbox edit`."""
    head, _, body = text.removeprefix("\ufeff").replace("\r\n", "\n").strip().partition("\n\n")
    stated: dict[str, Any] = {"body": body.strip(), **dict.fromkeys(_LISTS.values(), ())}
    for line in head.split("\n"):
        label, _, value = (part.strip() for part in line.partition(":"))
        if (label := label.lower()) in _TEXTS:
            stated[label] = value
        elif label in _LISTS:
            stated[_LISTS[label]] += (value,) if value else ()
        else:
            known = ", ".join([*_TEXTS, *_LISTS])
            cause = f"`{line}` begins with none of {known}, and the body follows an empty line"
            return Failure(_UNREADABLE(cause=cause))
    for name in _LISTS.values():
        is_unchanged = tuple(getattr(item, name)) == stated[name]
        stated[name] = () if is_unchanged else stated[name] or ("",)  # an empty value clears a list
    return Success(stated)
