"""The clauses of entries that concern the files in focus."""

from collections.abc import Sequence

from kontext.adapters.checkout.named_code import read_named_code
from kontext.app.call import Call
from kontext.domain.brief.focus import Source
from kontext.domain.links.source_files import decode_source
from kontext.domain.records.entry import Entry

_MOST_FILES, _MOST_ENTRIES = 3, 40


def find_clauses(call: Call, source: Source, entries: Sequence[Entry]) -> dict[str, str]:
    """By an entry's file, what to tell in place of its summary."""
    files = [each.path for each in source.foci if not (each.is_folder or each.is_glob)]
    if not files or len(files) > _MOST_FILES:
        return {}
    knowledge = source.knowledge
    stated = read_named_code(
        call.reader(knowledge.view), knowledge, entries[:_MOST_ENTRIES], "clauses"
    )
    if not any(stated.values()):
        return {}
    from kontext.domain.links.clauses import choose_clause

    reader = call.reader((source.inheritance.heir if source.inheritance else knowledge).view)
    texts = {file: decode_source(reader.tree.read(file).value_or(b"")) for file in files}
    chosen = {
        record: {choose_clause(record, clauses, *each) for each in texts.items()}
        for record, clauses in stated.items()
        if clauses
    }
    # Files that need different clauses are told the summary.
    return {
        record: text for record, some in chosen.items() if len(some) == 1 for text in some if text
    }
