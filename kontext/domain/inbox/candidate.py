"""A candidate: something learnt, waiting in an inbox for a commit to carry it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from kontext.domain.knowledge.globs import Focus, glob

CHALLENGE = "challenge"
MAIN_WORKTREE = "main"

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


def standing(
    candidate: Candidate, *, held: Collection[str], committed: Collection[str]
) -> Standing:
    """Hidden while the checkout or a commit has its entry, and open again once neither does."""
    if candidate.stage == "dropped":
        return "dropped"
    if candidate.stage != "open" and candidate.file in committed:
        return "committed"
    # An interrupted promotion stays listed, since it still needs its retry.
    return "promoted" if candidate.stage == "promoted" and candidate.file in held else "open"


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
