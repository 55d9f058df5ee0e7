"""The files, narrow folders and symbols that a text names."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from kontext.domain.links.evidence import Clue, Clues
from kontext.domain.links.source import written_start
from kontext.domain.links.terms import split_words
from kontext.domain.links.tree import FileTree, resolve
from kontext.domain.routing.paths import folders_above, name_of

_MOST_ENTRIES_OF_A_SYMBOL = 3  # more than this, and it is the project's vocabulary
_INDIRECT_WORTH = 0.5  # of a symbol or a folder, beside the file's own name
_SMALL_FOLDER = 3  # files; a larger folder's mention is spread over them
_USUAL_NAMES = 5  # an entry that names many more things is less about each

_ADDRESS = r"://\S*"
_PATH_LIKE = r"[A-Za-zÀ-ɏЀ-ӿ0-9_@./\[\]-]+"
# Only backticks show where `app/(shop)/page.tsx` ends, or a Chinese name in Chinese text.
_ODD_CHARACTER = r"[^\0-')*,-\x7f]"  # `(`, `+` or beyond ASCII; that range would be slow to compile
_ODD_PATH = rf"`(?=[^`\s]*?{_ODD_CHARACTER})((?![^`]*\(\))[\w@.+()\[\]/-]+(?:/|\.[a-z]\w*))`"
_BARE_FILE = r"`((?:Make|Docker|Container|Just|Jenkins|Gem|Rake|Proc)file)`"
_CODE = r"`([^`\n]+)`"
_IDENTIFIER = r"[A-Za-z_][A-Za-z0-9_]{5,}"
_DEFINITION = (
    r"\n(?:(?:export|default|async|abstract|public|final|sealed|static|pub(?:\(\w+\))?) )*"
    r"(?:(?:def|class|function|func|fn|struct|enum|trait|interface|type|const) (\w+)|(\w+) = )"
)


class Names(NamedTuple):
    """What a text seems to name, and how often. It does not depend on which files exist."""

    paths: Mapping[str, int]
    symbols: Mapping[str, int]


class Mention(NamedTuple):
    entry: str
    weight: float


def paths_in(text: str) -> Counter[str]:
    # No path has a blank in it, and few words have what a path needs.
    text = " ".join([word for word in text.split() if "/" in word or "." in word or "`" in word])
    words = re.findall(_PATH_LIKE, re.sub(f"{_ADDRESS}|{_ODD_PATH}", " ", text))
    words += re.findall(_ODD_PATH, text)
    paths = (_trimmed(word) for word in words if "/" in word or "." in word.rstrip("."))
    return Counter([*filter(None, paths), *re.findall(_BARE_FILE, text)])


def names_in(text: str) -> Names:
    symbols = re.findall(_IDENTIFIER, " ".join(re.findall(_CODE, text)))
    return Names(
        paths=dict(paths_in(text)),
        symbols=dict(Counter(symbol for symbol in symbols if len(split_words(symbol)) > 1)),
    )


def mention_table(names: Mapping[str, Names], tree: FileTree) -> Mapping[str, tuple[Mention, ...]]:
    """Who names each file (`a/b.py`), narrow folder (`a/`) and symbol (`:Name`)."""
    rows: dict[str, list[Mention]] = {}
    for entry, named in sorted(names.items()):
        for key, weight in _weights(named, tree).items():
            rows.setdefault(key, []).append(Mention(entry, weight))
    # What many entries name tells little about any of them.
    return {
        key: tuple(Mention(entry, round(weight / len(row), 4)) for entry, weight in row)
        for key, row in rows.items()
        if not key.startswith(":") or len(row) <= _MOST_ENTRIES_OF_A_SYMBOL
    }


def mention_keys(path: str, text: str, former: Iterable[str] = ()) -> tuple[str, ...]:
    """The rows of `mention_table` for a file and its `former` paths, the most direct first."""
    defined = re.findall(_DEFINITION, "\n" + written_start(text))
    symbols = dict.fromkeys(f":{declared or assigned}" for declared, assigned in defined)
    return (path, *former, *symbols, *(f"{folder}/" for folder in folders_above(path)[:-1]))


def mention_clues(keys: Iterable[str], rows: Mapping[str, Sequence[Mention]]) -> Clues:
    weights: dict[str, float] = {}
    first: dict[str, str] = {}
    for key in keys:
        for entry, weight in rows.get(key, ()):
            weights[entry] = weights.get(entry, 0) + weight
            first.setdefault(entry, key.removeprefix(":"))
    return {entry: Clue(weight, f"names `{first[entry]}`") for entry, weight in weights.items()}


def _trimmed(word: str) -> str:
    """Without the punctuation of a sentence, a Markdown link or a relative path."""
    word = word.lstrip("[").rstrip(".]")
    while word.startswith(("./", "../", "/")):
        word = word.partition("/")[2]
    return word


def _weights(names: Names, tree: FileTree) -> dict[str, float]:
    places: Counter[str] = Counter()
    for name, times in names.paths.items():
        # A full path that does not exist yet is kept, for the day someone writes the file.
        planned = name if "/" in name and "." in name_of(name) else None
        if place := resolve(name, tree) or planned:
            places[place] += times
    focus = _USUAL_NAMES / max(len(places) + len(names.symbols), _USUAL_NAMES)
    weights = {f":{name}": _INDIRECT_WORTH * focus * n for name, n in names.symbols.items()}
    for place, times in places.items():
        if files := tree.folder_sizes.get(place):
            weights[place] = _INDIRECT_WORTH * focus * times * min(1, _SMALL_FOLDER / files)
        else:
            weights[place] = times * _USUAL_NAMES / max(len(places), _USUAL_NAMES)
    return weights
