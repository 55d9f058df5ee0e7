"""Asking git whether the files that a record is about were deleted, and left no trace."""

from collections.abc import Sequence

from kontext.adapters.checkout.reader import CheckoutReader
from kontext.adapters.git import history
from kontext.adapters.git.file_search import find_lines_with_words, find_matching_lines
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.gone_code import (
    list_own_code,
    make_trace_pattern,
    names_a_tracked_place,
    select_defining_files,
)
from kontext.domain.links.source_files import is_prose
from kontext.domain.records.entry import Entry
from kontext.domain.records.formats.protocol import read_outline
from kontext.domain.records.names import get_source_file
from kontext.domain.records.outline import Outline


def read_prose(reader: CheckoutReader, entry: Entry) -> Outline:
    data = reader.text(entry.file).encode(errors="replace")
    return read_outline(entry.file, data, adr=entry.style != "frontmatter")


def find_own_files(
    reader: CheckoutReader, knowledge: CheckoutKnowledge, entries: Sequence[Entry]
) -> list[list[str]]:
    """The files that each entry is about. A symbol stands for the files that define it."""
    named = [list_own_code(entry, read_prose(reader, entry).sections()) for entry in entries]
    git, symbols = reader.repository.git, {n for names in named for n in names if "/" not in n}
    now = find_lines_with_words(git, None, symbols) if symbols else {}
    in_use = " ".join(lines for file, lines in now.items() if not is_prose(file))

    def locate(entry: Entry, names: list[str]) -> list[str]:
        if symbols.isdisjoint(names):
            return names
        if any(name in in_use for name in names):
            return select_defining_files(names, now)
        edit = _find_last_edit(reader, knowledge, entry)
        return select_defining_files(names, find_lines_with_words(git, edit, names)) if edit else []

    return list(map(locate, entries, named))


def _find_last_edit(reader: CheckoutReader, knowledge: CheckoutKnowledge, entry: Entry) -> str:
    git, head, file = reader.repository.git, knowledge.head, get_source_file(entry.file)
    edits = history.read_path_history(git, head, file, 1, follow=False) if head else []
    return edits[0].id if edits else ""


def is_code_gone(
    reader: CheckoutReader, knowledge: CheckoutKnowledge, entry: Entry, files: Sequence[str]
) -> bool:
    """`files` are those that the entry is about, and none of them is in the working tree."""
    git, head, body = reader.repository.git, knowledge.head, read_prose(reader, entry).body
    if head is None or names_a_tracked_place(entry, body, reader.tracked()):
        return False
    # Files that it only planned, or that were gone when it was last edited, prove nothing.
    edit = _find_last_edit(reader, knowledge, entry)
    had = reader.repository.objects.items(edit, files) if edit else {}
    if not had or reader.repository.objects.items(head, files):
        return False
    last = {c.id for file in had for c in history.read_path_history(git, head, file, 1, False)}
    deletions = history.read_with_renames(git, sorted(last))
    renamed = {old for commit in deletions for old, _ in commit.renames}
    # A merge lists no files, and neither does a commit whose renames a partial clone cannot tell.
    if not deletions or not all(each.files for each in deletions) or renamed & set(had):
        return False
    traces = find_matching_lines(git, None, make_trace_pattern(entry, body, files), [])
    return all(is_prose(file) or file in knowledge.catalog.files for file in traces)
