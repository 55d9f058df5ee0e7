"""The outcome of confirming, trusting or verifying an entry, and which a change calls for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kontext.domain.review.change import Change


@dataclass(frozen=True, slots=True)
class Verdict:
    """The outcome of confirming, trusting or verifying an entry."""

    ref: str
    outcome: str  # confirmed, passed, failed, trusted or untrusted
    detail: str
    output: str = ""  # the last lines that a failed command printed


def commands_for(change: Change) -> list[tuple[str, str]]:
    """List the references and commands that a change calls for.

    As with rules, those of the base count too, unless the change retires their entry.
    """
    new, changed = change.after.catalog, change.paths
    retired = {entry.id for entry in new.entries} - {entry.id for entry in new.active}
    found: dict[tuple[str, str], None] = {}
    for side in (change.after, change.before) if changed else ():
        catalog = side.catalog
        edited = (entry for entry in catalog.active if entry.file in changed)
        for entry in (*catalog.governing_files(changed), *catalog.general, *edited):
            if entry.command and entry.status != "proposed" and entry.id not in retired:
                found[side.ref(entry), entry.command] = None
    return list(found)
