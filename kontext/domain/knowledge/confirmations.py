"""The append-only log of entries found to hold, or not to."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from kontext.domain.text import fit_line

How = Literal["read", "agent", "bulk", "verify"]

WITH_CHANGES = "-dirty"
"""Follows the commit when the entry's paths had uncommitted changes, which were confirmed too."""


class Confirmation(NamedTuple):
    time: str  # UTC, ISO 8601
    id: str
    how: str
    commit: str
    who: str
    outcome: str  # "1" passed, "0" failed, "-" no command was run
    reason: str

    @property
    def holds(self) -> bool:
        return self.outcome != "0"

    def line(self) -> str:
        return "\t".join(fit_line(field) or "-" for field in self) + "\n"


def parse_confirmations(text: str) -> dict[str, list[Confirmation]]:
    """The log by entry id, skipping lines that are no confirmation.

    Each list is sorted by time, because a union merge leaves the lines in any order.
    """
    rows = (line.split("\t") for line in text.split("\n"))
    found = (
        Confirmation(*(field.strip() for field in [*row, "", ""][:7]))
        for row in rows
        if len(row) >= 5 and row[0][:4].isdigit()
    )
    by_id: dict[str, list[Confirmation]] = {}
    for confirmation in sorted(found, key=lambda confirmation: confirmation.time):
        by_id.setdefault(confirmation.id, []).append(confirmation)
    return by_id


def is_failing(confirmations: Iterable[Confirmation]) -> bool:
    """Whether the entry's command failed when it was last run."""
    runs = [confirmation for confirmation in confirmations if confirmation.how == "verify"]
    return bool(runs) and not runs[-1].holds
