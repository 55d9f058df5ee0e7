"""Which file or narrow folder a written name means. Folders end with a slash."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from kontext.domain.routing.paths import folder_above, folders_above, name_of, stem_of

NARROW_FOLDER = 30  # A folder with more files, at any depth, is too wide to be linked.


class FileTree(NamedTuple):
    """The repository's files and folders under their last name, and the files in each folder."""

    by_name: Mapping[str, tuple[str, ...]]
    folder_sizes: Mapping[str, int]


def tree_of(files: Collection[str]) -> FileTree:
    by_name: dict[str, list[str]] = {}
    for file in files:
        name = name_of(file)
        for key in {name, stem_of(name)}:
            by_name.setdefault(key, []).append(file)
    sizes = folder_sizes(files)
    for folder in sizes:
        by_name.setdefault(name_of(folder[:-1]), []).append(folder)
    return FileTree({name: tuple(places) for name, places in by_name.items()}, sizes)


def folder_sizes(files: Iterable[str]) -> dict[str, int]:
    """Every folder below the root, with the number of files at any depth in it."""
    sizes: Counter[str] = Counter()
    for folder, count in Counter(map(folder_above, files)).items():
        sizes.update({f"{each}/": count for each in folders_above(f"{folder}/") if each})
    return dict(sizes)


def exists(place: str, tree: FileTree) -> bool:
    return place in tree.by_name.get(name_of(place.rstrip("/")), ())


def resolve(name: str, tree: FileTree) -> str | None:
    """The one place that `name` can mean, be it a path, a path's end or a dotted module."""
    for spelling in _spellings(name):
        places = _ending_with(spelling, tree)
        exact = [place for place in places if place.rstrip("/") == spelling.rstrip("/")]
        if places := exact or places:
            narrow = tree.folder_sizes.get(places[0], 1) <= NARROW_FOLDER
            return places[0] if len(places) == 1 and narrow else None
    return None


def _spellings(name: str) -> list[str]:
    if "/" in name or "." not in name.strip("."):
        return [name]
    module = name.replace(".", "/")
    # `shop.cart.total` may be a function in the module `shop/cart`.
    return [name, module, *([module.rpartition("/")[0]] if name.count(".") > 1 else [])]


def _ending_with(spelling: str, tree: FileTree) -> list[str]:
    last = name_of(spelling.rstrip("/"))
    endings = (f"/{spelling}", f"/{spelling}/")
    return [
        place
        for place in tree.by_name.get(last, ())
        if f"/{place}".endswith(endings)
        or ("/" in spelling and f"/{place}".rpartition(".")[0].endswith(endings[0]))
    ]
