"""Candidates as callers see them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.domain.inbox.candidate import Draft
from kontext.domain.inbox.snapshot import InboxEntry
from kontext.domain.knowledge.listing import quote_title, render_marked_ref
from kontext.domain.records.globs import Focus, make_overlap_test
from kontext.domain.routing.relations import Relations
from kontext.domain.text import fit_line

_MOST_LISTED = 50
_MOST_IN_A_BRIEF = 5
_NOTHING: PVector[str] = pvector()


@dataclass(frozen=True, slots=True)
class ListedCandidate:
    id: str
    ref: str
    root: str | None  # None once its worktree is gone
    kind: str
    title: str
    body: str
    paths: PVector[str]
    tags: PVector[str]
    supersedes: PVector[str]
    extends: PVector[str]
    summary: str
    status: str
    review_by: str | None
    verify: str | None
    visibility: str
    state: str
    created: str
    file: str | None  # the entry that it became, or that it challenges
    forbid: PVector[str] = pvector()
    require: PVector[str] = pvector()
    changes_with: PVector[str] = pvector()
    evidence: PVector[str] = pvector()
    quoted: str = ""  # the Markdown of its Evidence section

    def __str__(self) -> str:
        marks = [self.kind]
        marks += ["private"] if self.visibility == "private" else []
        marks += [self.state] if self.state != "open" else []
        marks += ["its worktree is gone"] if self.root is None else []
        return f"{render_marked_ref(self.ref, marks)} {quote_title(self.title)}"


def list_candidate(entry: InboxEntry) -> ListedCandidate:
    candidate, draft = entry.candidate, entry.candidate.draft
    return ListedCandidate(
        id=candidate.id,
        ref=entry.ref,
        root=entry.holder.root if entry.holder else None,
        kind=draft.kind,
        title=draft.title,
        body=draft.body,
        paths=_freeze(draft.paths),
        tags=_freeze(draft.tags),
        supersedes=_freeze(draft.supersedes),
        extends=_freeze(draft.extends),
        summary=draft.summary,
        status=draft.status,
        review_by=draft.review_by,
        verify=draft.verify,
        visibility=draft.visibility,
        state=entry.status,
        created=candidate.created,
        file=draft.about or (candidate.file if entry.status != "open" else None),
        forbid=_freeze(draft.forbid),
        require=_freeze(draft.require),
        changes_with=_freeze(draft.changes_with),
        evidence=_freeze(draft.evidence),
        quoted=entry.quoted,
    )


def _freeze(items: Sequence[str]) -> PVector[str]:
    """Most of these lists are empty, and a vector for each doubles the time of a long listing."""
    return pvector(items) if items else _NOTHING


def describe_candidate(shown: ListedCandidate) -> str:
    facts = {
        "Summary": shown.summary,
        "Status": shown.status if shown.status != "accepted" else "",
        "Paths": ", ".join(shown.paths),
        "Tags": ", ".join(shown.tags),
        "Supersedes": ", ".join(shown.supersedes),
        "Extends": ", ".join(shown.extends),
        "Review by": shown.review_by,
        "Verify": shown.verify,
        "Forbids": ", ".join(shown.forbid),
        "Requires": ", ".join(shown.require),
        "Changes with": ", ".join(shown.changes_with),
    }
    details = [fit_line(f"{name}: {fact}") for name, fact in facts.items() if fact]
    evidence = ["", "Evidence:", shown.quoted] if shown.quoted else []
    return "\n".join([str(shown), *details, "", shown.body, *evidence]).rstrip()


def list_newest(items: Sequence[ListedCandidate]) -> Iterator[str]:
    """One line for each of the newest candidates only, since a model pays for every line."""
    if len(items) > _MOST_LISTED:
        yield f"- {len(items) - _MOST_LISTED} older ones; `inbox --json` lists all"
    yield from (f"- {each}" for each in items[-_MOST_LISTED:])


def list_for_brief(
    relations: Relations,
    entries: Sequence[InboxEntry],
    foci: Sequence[Focus],
    topics: Sequence[str],
) -> Iterator[str]:
    """The newest candidates that concern a brief, each labelled if another worktree holds it."""
    # A note's pattern must name a folder in focus; matching some file in it is not enough.
    foci = [focus if focus.is_glob else focus._replace(contents=()) for focus in foci]
    is_in_focus = make_overlap_test(foci)
    matching = [
        entry
        for entry in entries
        if not (foci or topics)  # With nothing in focus, every note matters.
        or is_in_focus(tuple(entry.candidate.draft.paths))
        or (topics and _is_on_a_topic(entry.candidate.draft, topics))
    ]
    for entry in matching[: -_MOST_IN_A_BRIEF - 1 : -1]:
        where = (
            f" (in {relations.repo(entry.holder)})" if entry.holder and not entry.is_here else ""
        )
        yield f"{list_candidate(entry)}{where}"
    if len(matching) > _MOST_IN_A_BRIEF:
        yield f"{len(matching) - _MOST_IN_A_BRIEF} more: `inbox --all`"


def _is_on_a_topic(draft: Draft, topics: Sequence[str]) -> bool:
    words = [
        word
        for topic in topics
        for word in topic.lower().split()
        if len(word) > 3 or word == topic.lower()
    ]
    return any(word in f"{draft.title} {' '.join(draft.tags)}".lower() for word in words)
