"""The paths that a text names, and which file or narrow folder each of them means.

A *place* is a file, or a folder with a slash at its end.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from kontext.domain.routing.paths import basename, dirname, list_parent_folders, strip_extension

NARROW_FOLDER = 30  # A folder with more files, at any depth, is too wide to be linked.

_ADDRESS = r"://\S*"
_PATH_LIKE = r"[A-Za-zÀ-ɏЀ-ӿ0-9_@./\[\]-]+"
# Only backticks show where `app/(shop)/page.tsx` ends, or a Chinese name in Chinese text.
# An odd character is `(`, `+` or beyond ASCII. The class is negated, which is faster to compile.
_ODD_CHARACTER = r"[^\0-')*,-\x7f]"
_ODD_PATH = rf"`(?=[^`\s]*?{_ODD_CHARACTER})((?![^`]*\(\))[\w@.+()\[\]/-]+(?:/|\.[a-z]\w*))`"
_BARE_FILE = r"`((?:Make|Docker|Container|Just|Jenkins|Gem|Rake|Proc)file)`"


class FileTree(NamedTuple):
    """The repository's files and folders under their last name, and the files in each folder."""

    by_name: Mapping[str, tuple[str, ...]]
    folder_sizes: Mapping[str, int]


def find_written_paths(text: str) -> Counter[str]:
    # No path has a blank in it, and few words have what a path needs.
    text = " ".join([word for word in text.split() if "/" in word or "." in word or "`" in word])
    words = re.findall(_PATH_LIKE, re.sub(f"{_ADDRESS}|{_ODD_PATH}", " ", text))
    words += re.findall(_ODD_PATH, text)
    paths = (_trim_path(word) for word in words if "/" in word or "." in word.rstrip("."))
    return Counter([*filter(None, paths), *re.findall(_BARE_FILE, text)])


def _trim_path(word: str) -> str:
    """The word without the punctuation of a sentence, a Markdown link or a relative path."""
    word = word.lstrip("[").rstrip(".]")
    while word.startswith(("./", "../", "/")):
        word = word.partition("/")[2]
    return word


def build_file_tree(files: Collection[str]) -> FileTree:
    by_name: dict[str, list[str]] = {}
    for file in files:
        name = basename(file)
        for key in {name, strip_extension(name)}:
            by_name.setdefault(key, []).append(file)
    sizes = count_folder_sizes(files)
    for folder in sizes:
        by_name.setdefault(basename(folder[:-1]), []).append(folder)
    return FileTree({name: tuple(places) for name, places in by_name.items()}, sizes)


def count_folder_sizes(files: Iterable[str]) -> dict[str, int]:
    """Every folder below the root, with the number of files at any depth in it."""
    sizes: Counter[str] = Counter()
    for folder, count in Counter(map(dirname, files)).items():
        sizes.update({f"{each}/": count for each in list_parent_folders(f"{folder}/") if each})
    return dict(sizes)


def is_in_tree(place: str, tree: FileTree) -> bool:
    return place in tree.by_name.get(basename(place.rstrip("/")), ())


def resolve_written_path(name: str, tree: FileTree) -> str | None:
    """The one place that `name` can mean, be it a path, a path's end or a dotted module."""
    for spelling in _list_spellings(name):
        places = _find_places_ending_with(spelling, tree)
        exact = [place for place in places if place.rstrip("/") == spelling.rstrip("/")]
        if places := exact or places:
            narrow = tree.folder_sizes.get(places[0], 1) <= NARROW_FOLDER
            return places[0] if len(places) == 1 and narrow else None
    return None


def _list_spellings(name: str) -> list[str]:
    if "/" in name or "." not in name.strip("."):
        return [name]
    module = name.replace(".", "/")
    # `shop.cart.total` may be a function in the module `shop/cart`.
    return [name, module, *([module.rpartition("/")[0]] if name.count(".") > 1 else [])]


def _find_places_ending_with(spelling: str, tree: FileTree) -> list[str]:
    last = basename(spelling.rstrip("/"))
    endings = (f"/{spelling}", f"/{spelling}/")
    return [
        place
        for place in tree.by_name.get(last, ())
        if f"/{place}".endswith(endings)
        or ("/" in spelling and f"/{place}".rpartition(".")[0].endswith(endings[0]))
    ]
