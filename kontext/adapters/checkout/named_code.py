"""What records say of the code: their clauses, and whether the files they are about are gone.

Each answer is kept until the record changes. Git is asked only once all such files are missing.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.records.entry import Entry

if TYPE_CHECKING:
    from kontext.adapters.checkout.reader import CheckoutReader


def read_named_code(
    reader: CheckoutReader, knowledge: CheckoutKnowledge, entries: Sequence[Entry], part: str
) -> dict[str, Any]:
    """By file, each entry's `clauses` or its `files`."""
    records, allowed = knowledge.catalog.records, [*knowledge.settings.allowed_secrets]
    keys = {f"{e.file} {records[e.file].blobs[:1]} {allowed}": e for e in entries}

    def read(new: list[Entry]) -> list[Any]:
        from kontext.adapters.checkout.gone_code import find_own_files, read_prose
        from kontext.domain.records.clauses import list_clauses

        if part == "files":
            return find_own_files(reader, knowledge, new)
        return [list_clauses(e, read_prose(reader, e).sections(), allowed) for e in new]

    name = f"{reader.view.mode.value}:named-{part}"
    found = reader.repository.cache.remember_each(name, keys, read) if keys else {}
    return {entry.file: found[key] for key, entry in keys.items()}


def find_entries_without_code(
    reader: CheckoutReader, knowledge: CheckoutKnowledge, entries: Sequence[Entry]
) -> set[str]:
    """The files of those committed entries whose code is gone from the working tree."""
    named, head = read_named_code(reader, knowledge, entries, "files"), knowledge.head
    suspects = {
        f"{head} {reader.files_stamp()} {entry.file}": entry
        for entry in entries
        if named[entry.file] and not any(map(reader.tree.stamp, named[entry.file]))
    }
    if not suspects or head is None:
        return set()

    def check(new: list[Entry]) -> list[bool]:
        from kontext.adapters.checkout.gone_code import is_code_gone

        return [is_code_gone(reader, knowledge, entry, named[entry.file]) for entry in new]

    verdicts = reader.repository.cache.remember_each("code-gone", suspects, check)
    return {entry.file for key, entry in suspects.items() if verdicts[key]}
