"""Reading a tree's store. Only files whose stamps have changed are parsed again."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from returns.pipeline import is_successful

from kontext.adapters import files
from kontext.adapters.files import Stamp, WorkingTree
from kontext.adapters.sqlite import codecs
from kontext.adapters.sqlite.cache import Cache, signature
from kontext.adapters.sqlite.codecs import Codec
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.catalog import Catalog, Record, believed
from kontext.domain.knowledge.entry import Flaw
from kontext.domain.knowledge.landmarks import Landmarks, adr_pointers
from kontext.domain.knowledge.layout import Shelf
from kontext.domain.knowledge.settings import Settings
from kontext.domain.routing.paths import RepoPath, join

if TYPE_CHECKING:
    from kontext.adapters.git.commit_tree import CommitTree

    Tree = WorkingTree | CommitTree


class Store(NamedTuple):
    settings: Settings
    flaws: list[Flaw]  # of the settings
    shelves: list[Shelf]
    catalog: Catalog
    stamps: list[dict[str, Stamp]]
    signature: str  # changes whenever the catalog does

    def stamp(self, file: str) -> Stamp:
        return next(shelf[file] for shelf in self.stamps if file in shelf)


class _Setup(NamedTuple):
    settings: Settings
    flaws: list[Flaw]
    declared: list[RepoPath]


class _Reading(NamedTuple):
    stamps: list[dict[str, Stamp]]  # for each shelf
    records: list[list[Record]]
    catalog: Catalog
    signature: str


def read_store(tree: Tree, landmarks: Landmarks, cache: Cache, slot: str) -> Store:
    pointers = adr_pointers(landmarks)
    key = [[file, tree.stamp(file)] for file in (*layout.SETTINGS_FILES, *pointers)]
    setup = cache.remember(f"{slot}:setup", key, lambda: _read_setup(tree, pointers), _SETUP)
    if setup.flaws:  # which may have passed, as in `_now_readable`
        setup = _read_setup(tree, pointers)
    shelves = layout.shelves(setup.settings, setup.declared, _guesses(tree, landmarks))
    stamps = [tree.scan(shelf.folder, deep=not shelf.is_mixed) for shelf in shelves]

    codec = _reading_codec(shelves)
    name, arrangement = f"{slot}:store", [list(shelf) for shelf in shelves]
    before = cache.recall(name, arrangement, codec)
    if before is None or before.stamps != stamps or _now_readable(tree, before.catalog):
        before = cache.keep(name, arrangement, _read_again(tree, shelves, stamps, before), codec)
    return Store(setup.settings, setup.flaws, shelves, before.catalog, stamps, before.signature)


def _now_readable(tree: Tree, catalog: Catalog) -> set[str]:
    """A fetch, or another process's rights, can open a file without changing its stamp."""
    unopened = (flaw for flaw in catalog.unreadable if not catalog.records[flaw.file].blobs)
    return {flaw.file for flaw in unopened if is_successful(tree.read(flaw.file))}


def _read_setup(tree: Tree, pointers: list[str]) -> _Setup:
    read = {file: tree.read(file) for file in (*layout.SETTINGS_FILES, *pointers)}
    found = {file: data.unwrap() for file, data in read.items() if is_successful(data)}
    flaws = [
        Flaw(file, 1, data.failure())
        for file, data in read.items()
        if file not in found and data.failure() != files.ABSENT
    ]
    if not found:
        return _Setup(Settings(), flaws, [])
    from kontext.domain.documents.config import declared_adr_folders, parse_settings

    declared = [
        f for file in pointers if file in found for f in declared_adr_folders(file, found[file])
    ]
    # The root file wins, unless it is only a marker beside the store's own.
    stated = [parse_settings(file, found[file]) for file in layout.SETTINGS_FILES if file in found]
    settings = next((each for each, _ in stated if each != Settings()), Settings())
    return _Setup(settings, flaws + [flaw for _, found in stated for flaw in found], declared)


def _guesses(tree: Tree, landmarks: Landmarks) -> list[Shelf]:
    usual = [
        Shelf(RepoPath(join(parent, name)), "decision", holds_adrs=True, is_guess=True)
        for parent in layout.USUAL_ADR_PARENTS
        for name in tree.names(parent)
        if layout.is_adr_folder_name(name)
    ]
    return sorted({*landmarks.adr_folders, *usual})


def _read_again(
    tree: Tree, shelves: list[Shelf], stamps: list[dict[str, Stamp]], before: _Reading | None
) -> _Reading:
    shelved = []
    claimed: set[str] = set()
    opened = _now_readable(tree, before.catalog) if before else set()
    for index, shelf in enumerate(shelves):
        current = {f: stamp for f, stamp in stamps[index].items() if f not in claimed}
        old_stamps = before.stamps[index] if before else {}
        records = [r for r in before.records[index] if r.file not in opened] if before else []
        kept = [
            r for r in records if r.file in current and current[r.file] == old_stamps.get(r.file)
        ]
        known = {record.file for record in kept}
        changed = [f for f in current if f not in known and (f == shelf.folder or shelf.takes(f))]
        shelved.append(kept + _read_records(tree, shelf, changed))
        claimed.update(record.file for record in shelved[-1])
    return _reading(shelves, stamps, shelved)


def _read_records(tree: Tree, shelf: Shelf, wanted: list[str]) -> list[Record]:
    if not wanted:
        return []
    from kontext.domain.knowledge.records import read_record, unreadable

    if not isinstance(tree, WorkingTree):
        tree.prefetch(wanted)
    read = ((file, tree.read(file)) for file in wanted)
    return [
        read_record(file, data.unwrap(), shelf)
        if is_successful(data)
        else unreadable(file, data.failure())
        for file, data in read
        if is_successful(data) or data.failure() != files.ABSENT
    ]


def _reading(
    shelves: list[Shelf], stamps: list[dict[str, Stamp]], records: list[list[Record]]
) -> _Reading:
    catalog = Catalog(believed(dict(zip(shelves, records, strict=True))))
    return _Reading(stamps, records, catalog, signature([shelves, stamps, catalog.unreadable]))


def _reading_codec(shelves: list[Shelf]) -> Codec[_Reading]:
    def dump(reading: _Reading) -> Any:
        return [reading.stamps, [list(map(codecs.dump_record, each)) for each in reading.records]]

    def load(form: Any) -> _Reading:
        return _reading(shelves, form[0], [list(map(codecs.load_record, each)) for each in form[1]])

    return Codec(dump, load)


_SETUP: Codec[_Setup] = Codec(
    lambda setup: [codecs.dump_settings(setup.settings), setup.flaws, setup.declared],
    lambda form: _Setup(codecs.load_settings(form[0]), [Flaw(*f) for f in form[1]], form[2]),
)
