"""A candidate: something learnt, waiting in an inbox for a commit to carry it."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

CHALLENGE = "challenge"
MAIN_WORKTREE = "main"

Stage = Literal["open", "promoting", "promoted", "dropped"]
"""What was last done to a candidate. Its status also depends on the checkout."""

CandidateStatus = Literal["open", "promoted", "committed", "dropped"]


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
    forbid: Sequence[str] = ()
    require: Sequence[str] = ()
    changes_with: Sequence[str] = ()
    evidence: Sequence[str] = ()  # `code:` references, commit ids and URLs
    quoted: str = ""  # the Markdown of its Evidence section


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


def update_draft(draft: Draft, given: Mapping[str, Any]) -> Draft:
    """The draft with those of a request's arguments that are its fields, and have a value."""
    known = {name: given[name] for name in Draft._fields if given.get(name) not in (None, ())}
    return draft._replace(**known)
