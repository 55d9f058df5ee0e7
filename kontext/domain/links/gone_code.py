"""Whether the code that a record is about has been deleted.

Hiding a live record is worse than telling a dead one, so every doubt counts for the record.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from kontext.domain.links.signals.mentions import list_defined_symbols, list_quoted_symbols
from kontext.domain.links.source_files import is_own_code
from kontext.domain.links.written_paths import (
    build_file_tree,
    find_written_paths,
)
from kontext.domain.records.clauses import list_names
from kontext.domain.records.decision_parts import find_decision_sections
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import FileIndex, attach_exclusions
from kontext.domain.records.names import get_record_stem, parse_record_number
from kontext.domain.records.outline import ProseSection
from kontext.domain.records.prose import split_sentences, take_paragraphs
from kontext.domain.routing.paths import basename, list_parent_folders, strip_extension

# A record that does away with code is fulfilled by its absence, and a general rule outlives it.
_OUTLIVES_ITS_CODE = (
    r"(?i)\b(?:remov|delet|drop|retir|replac|deprecat|migrat|mov(?:e|ing)|renam|merg|split|fold"
    r"|consolidat|extract|eliminat|abandon|rewrit|sunset|decommission|supersed|switch|stop|phas"
    r"|entfern|ersetz|lösch|supprim|remplac|elimin|reemplaz|substitu|verwijder)"
    r"|\b(?:no|not|never|instead|rid|away|favou?r|all|every|any|always|e\.g|examples?|such as"
    r"|like|see|as in)\b|n['’]t\b|[^\0-\u024f\u2000-\u2bff]"
)
_SYMBOL = r"[A-Za-z_]\w{3,}"
_MOST_NAMES = 200


def list_own_code(entry: Entry, sections: Sequence[ProseSection]) -> list[str]:
    """The source files that a decision is about, or else its symbols. Only a file has a `/`."""
    if entry.has_rules or entry.verify or entry.quotes_code or entry.kind == "convention":
        return []
    # The summary has to name one, or they are a detail of a wider decision.
    list_code = _list_files if _list_files(entry.summary) else list_quoted_symbols
    if not list_code(entry.summary):
        return []
    deciding = [sections[n] for n in find_decision_sections(sections)] or sections[:1]
    paragraphs = (each.text for part in deciding for each in take_paragraphs(part.lines))
    sentences = [each for text in paragraphs for each in split_sentences(text)]
    naming = [each for each in sentences if list_code(each)]
    lead = split_sentences(entry.summary)[0]
    if any(re.search(_OUTLIVES_ITS_CODE, each) for each in (entry.title, lead, *naming)):
        return []
    return list(dict.fromkeys(name for each in naming for name in list_code(each)))[:_MOST_NAMES]


def select_defining_files(symbols: Collection[str], lines: Mapping[str, str]) -> list[str]:
    """`lines` has, by file, the lines that hold any of the symbols."""
    code = filter(is_own_code, lines)
    return [file for file in code if set(symbols) & set(list_defined_symbols(lines[file]))]


def _list_files(text: str) -> list[str]:
    files = (name for name in list_names(text) if "." in basename(name) and "*" not in name)
    return [file for file in files if "/" in file and ".." not in file and is_own_code(file)]


def names_a_tracked_place(entry: Entry, body: str, tracked: Sequence[str]) -> bool:
    """Whether it governs a file, or names code that is there, under any folder or extension."""
    if any(map(FileIndex(tracked).select, attach_exclusions(entry.paths))):
        return True
    names, present = find_written_paths(body), set(tracked)
    # A submodule is tracked as one path, and what is in it cannot be seen from here.
    if any(folder in present for name in names for folder in list_parent_folders(name)):
        return True
    tree = build_file_tree(list(filter(is_own_code, tracked)))
    return any(strip_extension(basename(name.rstrip("/"))) in tree.by_name for name in names)


def make_trace_pattern(entry: Entry, body: str, files: Iterable[str]) -> str:
    """An extended regular expression for what code that still follows the record would hold."""
    stem = get_record_stem(entry.file)
    quoted = (span for span in re.findall(r"`([^`\n]+)`", body) if "/" not in span)
    words = {
        *(w for span in quoted for w in re.findall(_SYMBOL, span)),
        *map(basename, files),
        entry.id,
        stem,
    }
    traces = [re.sub(r"[^\w-]", ".", word) for word in sorted(words)[:_MOST_NAMES]]
    if (number := parse_record_number(stem)) is not None:
        traces.append(f"(adr|rfc|decision)s?[-_ #/]*0*{number}([^0-9]|$)")
    return "|".join(traces)
