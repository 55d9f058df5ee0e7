"""Which entries a hook can leave to the host, because the host loads them from exported files.

The transcript proves what the host has loaded. What it is about to load is only expected, since a
user can turn rules files off. So an entry waits for the host for one turn, and never at an edit.
"""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from kontext.domain.export.rules_files import find_entry_files, format_entry
from kontext.domain.hosts.host import EVERYTHING
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import any_covers


class ExportedRules(NamedTuple):
    """One exported file, as it is on the disk."""

    place: str
    text: str
    globs: Sequence[str] | None  # None if the host loads it at a session's start


def select_listed(entries: Iterable[Entry], texts: Iterable[str]) -> set[str]:
    """The files of the entries that the texts give as they are now."""
    lines = {line.rstrip() for text in texts for line in text.split("\n")}
    named = set(find_entry_files("\n".join(lines)))
    return {each.file for each in entries if each.file in named and format_entry(each) in lines}


def select_expected(
    exported: Iterable[ExportedRules],
    loaded: Container[str],
    read: Sequence[str],
    *,
    is_subagent: bool,
) -> list[ExportedRules]:
    """Those that the host loads anyway, or with the files that are being `read`.

    It loads a file only once, whatever has changed since. Some subagents start with no rules.
    """
    return [
        each
        for each in exported
        if each.place not in loaded
        if (
            not is_subagent
            if each.globs is None or EVERYTHING in each.globs
            else any(any_covers(each.globs, file) for file in read)
        )
    ]
