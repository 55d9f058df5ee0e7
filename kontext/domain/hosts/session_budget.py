"""How much a session may still be told, and whether an event has been answered already.

Both are kept among the versions of what was told, under keys that no file can have.
"""

from collections.abc import Mapping
from typing import NamedTuple

_LAST_ANSWERED, _OWED = "//last answered", "//brief owed"
_STARTED, _BRIEF, _REPLIES = "//started", "//brief", "//replies"
NEVER_FORGOTTEN = (_LAST_ANSWERED, _OWED)
_COPY_SECONDS = 30  # a hook's time limit, so no copy of an event comes later


class Allowance(NamedTuple):
    """A session's budget and what it has spent, in quarters of a token."""

    budget: int
    spent: int = 0

    def spend(self, size: int) -> "Allowance":
        return self._replace(spent=self.spent + size)

    @property
    def left(self) -> int:
        return self.budget - self.spent

    @property
    def left_for_entries(self) -> int:
        """The last sixth is kept for counting what is left out."""
        return self.left - self.budget // 6

    @property
    def is_half_gone(self) -> bool:
        return self.spent * 2 > self.budget


def spent(known: Mapping[str, str]) -> int:
    return int(known.get(_BRIEF, 0)) + int(known.get(_REPLIES, 0))


def with_brief(size: int) -> dict[str, str]:
    """A resumed session gets the brief again, and pays for it once."""
    return {_BRIEF: str(size), _OWED: ""}


def owing_the_brief(known: Mapping[str, str]) -> tuple[None, dict[str, str]]:
    """A session that had the brief is owed it once it has been compacted."""
    return None, {_OWED: "yes"} if _BRIEF in known else {}


def is_owed_the_brief(known: Mapping[str, str]) -> bool:
    return bool(known.get(_OWED))


def take_on_the_brief(known: Mapping[str, str]) -> tuple[bool, dict[str, str]]:
    """Whether this hook is to give the brief. Of several that run at once, only one is."""
    return is_owed_the_brief(known), {_OWED: ""}


def with_reply(known: Mapping[str, str], size: int) -> dict[str, str]:
    return {_REPLIES: str(int(known.get(_REPLIES, 0)) + size)}


def answer_first(
    occasion: str | None, now: float, known: Mapping[str, str]
) -> tuple[bool, dict[str, str]]:
    """Whether this is the event's first copy, and the record of it.

    A host sends a copy for each file that asks: its own, another host's, a plugin's.
    """
    # A start has a key of its own, since the first prompt may come between its copies.
    key = _STARTED if (occasion or "").startswith("start") else _LAST_ANSWERED
    then, _, last = known.get(key, "").partition(" ")
    if occasion == last and abs(now - float(then)) < _COPY_SECONDS:
        return False, {}
    return True, {key: f"{now} {occasion or ''}"}
