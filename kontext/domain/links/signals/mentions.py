"""The entry names the file, a narrow folder around it, or a symbol that it defines.

The table has a row for each file (`a/b.py`), folder (`a/`) and symbol (`:Name`) that entries name.
A row lists those entries, each with a weight.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from kontext.domain.links.citations import LinkableEntries
from kontext.domain.links.scores import Score, Scores
from kontext.domain.links.signals.protocol import (
    CheckoutFacts,
    FileFacts,
    FolderFacts,
    Lookup,
    Rows,
    Signal,
    Support,
    Table,
)
from kontext.domain.links.source_files import take_written_start
from kontext.domain.links.written_paths import (
    FileTree,
    build_file_tree,
    find_written_paths,
    resolve_written_path,
)
from kontext.domain.records.entry import Entry
from kontext.domain.routing.paths import basename, list_parent_folders

if TYPE_CHECKING:
    from kontext.domain.search.words import Stemmer

_MOST_ENTRIES_OF_A_SYMBOL = 3  # A symbol that more entries name is the project's vocabulary.
_INDIRECT_WORTH = 0.5  # Naming a symbol or a folder is worth less than naming the file.
_SMALL_FOLDER = 3  # The mention of a folder with more files is spread over them.
_USUAL_NAMES = 5  # An entry that names many more things is less about each.

_CODE = r"`([^`\n]+)`"
_IDENTIFIER = r"[A-Za-z_][A-Za-z0-9_]{5,}"
_DEFINITION = (
    r"\n(?:(?:export|default|async|abstract|public|final|sealed|static|pub(?:\(\w+\))?) )*"
    r"(?:(?:def|class|function|func|fn|struct|enum|trait|interface|type|const) (\w+)|(\w+) = )"
)


_Names = tuple[Mapping[str, int], Mapping[str, int]]
"""How often an entry names each path and each symbol, whichever of them exist."""


def _read_entry(_entry: Entry, body: str, _: Stemmer) -> _Names:
    return find_written_paths(body), Counter(list_quoted_symbols(body))


def list_quoted_symbols(text: str) -> list[str]:
    return list(filter(_is_compound, re.findall(_IDENTIFIER, " ".join(re.findall(_CODE, text)))))


def _is_compound(symbol: str) -> bool:
    """A single word in backticks, such as `config`, is too common to point to a definition."""
    from kontext.domain.search.words import split_identifier  # A warm hook reads no entry.

    return sum(len(re.sub(r"\d", "", part)) > 1 for part in split_identifier(symbol)) > 1


def _build_table(names: Mapping[str, _Names], files: Sequence[str]) -> Rows:
    tree = build_file_tree(files)
    rows: dict[str, list[tuple[str, float]]] = {}
    for entry, named in sorted(names.items()):
        for key, weight in _weigh_names(named, tree).items():
            rows.setdefault(key, []).append((entry, weight))
    # What many entries name tells little about any of them.
    return {
        key: [(entry, round(weight / len(row), 4)) for entry, weight in row]
        for key, row in rows.items()
        if not key.startswith(":") or len(row) <= _MOST_ENTRIES_OF_A_SYMBOL
    }


def _weigh_names(names: _Names, tree: FileTree) -> dict[str, float]:
    paths, symbols = names
    places: Counter[str] = Counter()
    for name, times in paths.items():
        # A full path that does not exist yet is kept, for the day someone writes the file.
        planned = name if "/" in name and "." in basename(name) else None
        if place := resolve_written_path(name, tree) or planned:
            places[place] += times
    focus = _USUAL_NAMES / max(len(places) + len(symbols), _USUAL_NAMES)
    weights = {f":{name}": _INDIRECT_WORTH * focus * n for name, n in symbols.items()}
    for place, times in places.items():
        if files := tree.folder_sizes.get(place):
            weights[place] = _INDIRECT_WORTH * focus * times * min(1, _SMALL_FOLDER / files)
        else:
            weights[place] = times * _USUAL_NAMES / max(len(places), _USUAL_NAMES)
    return weights


def _list_keys(file: FileFacts, _: Stemmer) -> Mapping[str, None]:
    """The most direct come first, since the first that an entry names is given as the reason."""
    symbols = (f":{name}" for name in list_defined_symbols(file.text))
    return dict.fromkeys([file.path, *file.former_paths, *symbols, *_list_folders(file.path)])


def list_defined_symbols(text: str) -> list[str]:
    defined = re.findall(_DEFINITION, "\n" + take_written_start(text))
    return [declared or assigned for declared, assigned in defined]


def _list_folders(path: str) -> list[str]:
    return [f"{folder}/" for folder in list_parent_folders(path)[:-1]]


def _score_file(file: FileFacts, _: LinkableEntries, lookup: Lookup) -> Scores:
    # An entry's `paths` name a file as firmly as anything can, even after the file has moved.
    moved = {
        entry: Score(1.0, f"governed it as `{old}`", True)
        for entry, old in file.left_behind.items()
    }
    return _score_rows(lookup.asked, lookup.rows) | moved


def _score_folder(folder: FolderFacts, rows: Rows) -> Scores:
    inside = sorted(key for key in rows if key.startswith(f"{folder.path}/"))
    return _score_rows([*inside, *_list_folders(folder.path)], rows)


def _score_rows(keys: Iterable[str], rows: Rows) -> dict[str, Score]:
    weights: dict[str, float] = {}
    first: dict[str, str] = {}
    for key in keys:
        for entry, weight in rows.get(key, ()):
            weights[entry] = weights.get(entry, 0) + weight
            first.setdefault(entry, key.removeprefix(":"))
    # Plans and examples name folders in passing, so a folder says nothing of one file in it.
    return {
        entry: Score(weight, f"names `{first[entry]}`", not first[entry].endswith("/"))
        for entry, weight in weights.items()
    }


def _find_places(entry: str, _: CheckoutFacts, rows: Rows) -> Iterator[Support]:
    for place, row in rows.items():
        for naming_entry, weight in row:
            if naming_entry == entry:
                yield Support(place, min(weight, 1), f"it names `{place}`")


SIGNAL = Signal(
    "mentioned",
    score_file=_score_file,
    score_folder=_score_folder,
    find_places=_find_places,
    table=Table(
        covers=lambda _: True,
        read_entry=_read_entry,
        build=_build_table,
        ask=_list_keys,
        seconds_per_entry=0.0015,
        uses_files=True,
    ),
    half_a_case=0.3,  # A file scores 1 if only this entry names it, among few others.
    is_direct=True,
    interrupts_alone=True,
)
