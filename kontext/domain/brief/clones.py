"""What a brief says of a folder's clones: a line for each, and then the titles that they hold."""

from collections.abc import Sequence
from typing import NamedTuple

from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.routing.references import escape_references
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import fit_line, format_count

_TOKENS_PER_TITLE = 24
_MOST_TITLES = 8
_LONGEST_NAME = 200


class CloneSummary(NamedTuple):
    dir: str  # the `dir` that reaches it
    checkout: Checkout
    active: int | None = None  # how many entries; None if there was no time to read them
    inherited: int = 0
    shown: Sequence[ListedEntry] = ()

    @property
    def name(self) -> str:
        return _quote_name(self.dir)

    @property
    def has_knowledge(self) -> bool:
        return bool(self.active or self.inherited or self.checkout.has_store)


def count_titles_per_clone(budget_tokens: int, clones: int) -> int:
    """Each clone that has entries gets the same share, so that the first cannot use up all."""
    return min(max(budget_tokens // (_TOKENS_PER_TITLE * max(clones, 1)) - 1, 1), _MOST_TITLES)


def describe_clone(clone: CloneSummary) -> str:
    branch = "unusable by git" if clone.checkout._defect else clone.checkout.branch or "detached"
    name = f"- {clone.name} ({_quote_name(branch)})"
    if clone.active is None:
        return f"{name}: not read yet"
    own = format_count(clone.active, "active entry", "active entries")
    if clone.inherited:
        return f"{name}: {own} and {clone.inherited} inherited"
    return f"{name}: {own if clone.active else 'no entries'}"


def _quote_name(name: str) -> str:
    return escape_references(fit_line(name, _LONGEST_NAME))
