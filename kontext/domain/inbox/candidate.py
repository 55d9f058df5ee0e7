"""A candidate: something learnt, waiting in an inbox for a commit to carry it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from kontext.domain.knowledge.globs import Focus, glob

CHALLENGE = "challenge"
MAIN_WORKTREE = "main"
_TELLING_LENGTH = 16  # a shorter line could be in any text

Stage = Literal["open", "promoting", "promoted", "dropped"]
"""What was last done to a candidate. Where it stands also depends on the checkout."""

Standing = Literal["open", "promoted", "committed", "dropped"]


class Draft(NamedTuple):
    """A candidate's contents. Tuples throughout: an inbox may be read ten thousand at a time."""

    kind: str  # a kind of entry, or CHALLENGE
    title: str
    body: str = ""
    paths: Sequence[str] = ()
    tags: Sequence[str] = ()
    summary: str = ""
    supersedes: Sequence[str] = ()
    extends: Sequence[str] = ()
    status: str = "accepted"
    visibility: str = "team"
    review_by: str | None = None
    verify: str | None = None
    about: str | None = None  # of a challenge: the entry's file


class Address(NamedTuple):
    """Whose inbox it is, within the state of one outermost superproject."""

    repository: tuple[str, ...]  # the submodule names that lead there
    worktree: str  # a token that a later worktree of the same name does not share


class Candidate(NamedTuple):
    id: str
    address: Address
    stage: Stage
    created: str
    file: str | None  # the entry that promotion wrote, or is writing
    draft: Draft


def standing(candidate: Candidate, *, is_held: bool, is_committed: bool) -> Standing:
    """Hidden while the checkout or a commit has its entry, and open again once neither does."""
    if candidate.stage in ("open", "dropped"):
        return "open" if candidate.stage == "open" else "dropped"
    if is_committed:
        return "committed"
    # An interrupted promotion stays listed, since it still needs its retry.
    return "promoted" if is_held and candidate.stage == "promoted" else "open"


def has_its_reason(draft: Draft, text: str) -> bool:
    """Whether a text still has a line of the draft's body, or with no body, its title."""
    lines = {line.strip() for line in draft.body.split("\n") if not line.startswith("#")} - {""}
    telling = {line for line in lines if len(line) >= _TELLING_LENGTH}
    if not lines:
        return draft.title in text
    return any(line in text for line in telling) or (
        not telling and not lines.isdisjoint(map(str.strip, text.split("\n")))
    )


def is_its_entry(draft: Draft, text: str) -> bool:
    """For the file that promotion wrote, which a person may have edited, but not wholly."""
    return has_its_reason(draft, text) or any(
        line.rstrip("\"' ").endswith(draft.title) for line in text.split("\n", 20)[:20]
    )


def concerns(draft: Draft, foci: Sequence[Focus], topics: Sequence[str]) -> bool:
    """Whether a brief should mention a note. With nothing in focus, every note matters."""
    if not foci and not topics:
        return True
    if any(glob(pattern).overlaps(focus) for pattern in draft.paths for focus in foci):
        return True
    words = [
        word
        for topic in topics
        for word in topic.lower().split()
        if len(word) > 3 or word == topic.lower()
    ]
    return any(word in f"{draft.title} {' '.join(draft.tags)}".lower() for word in words)
