"""Reading a tree's store. Only files whose stamps have changed are parsed again."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from dataclasses import astuple
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from returns.result import Success

from kontext.adapters.cache import codecs
from kontext.adapters.cache.codecs import Codec
from kontext.adapters.cache.file import Cache, compute_signature
from kontext.adapters.checkout.symlinks import resolve_symlinks
from kontext.adapters.disk.files import Stamp, WorkingTree
from kontext.adapters.errors import OutOfTime
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.catalog import Catalog, Record
from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.settings import Settings, choose_settings
from kontext.domain.knowledge.well_known_files import WellKnownFiles, list_adr_pointers
from kontext.domain.records.findings import Finding, make_error
from kontext.domain.records.format_registry import RECORD_SUFFIXES
from kontext.domain.records.names import get_source_file
from kontext.domain.refusals import is_successful
from kontext.domain.routing.paths import RepoPath, is_within, join

if TYPE_CHECKING:
    from kontext.adapters.git.trees import CommitTree

    Tree = WorkingTree | CommitTree

_FILES_IN_A_STEP = 100


class Store(NamedTuple):
    settings: Settings
    findings: list[Finding]  # of the settings
    folders: list[EntryFolder]
    catalog: Catalog
    signature: str  # changes whenever the catalog does


class _Setup(NamedTuple):
    settings: Settings
    findings: list[Finding]
    declared: list[RepoPath]


class _Parsed(NamedTuple):
    stamps: list[dict[str, Stamp]]  # for each folder
    records: list[list[Record]]
    catalog: Catalog
    signature: str


def read_store(
    tree: Tree,
    well_known: WellKnownFiles,
    cache: Cache,
    slot: str,
    submodules: Sequence[str] = (),
    given: Sequence[EntryFolder] = (),
    has_time: Callable[[], bool] = lambda: True,
    similar_slot: str = "",
) -> Store:
    """Skips the files of `submodules`. `given` are entry folders that a superproject names.

    A slot's first reading starts from what `similar_slot` has parsed.
    Raises `OutOfTime` rather than return a part of the store.
    """
    pointers = list_adr_pointers(well_known)
    key = [[file, tree.stamp(file)] for file in (*layout.SETTINGS_FILES, *pointers)]
    setup = cache.remember(f"{slot}:setup", key, lambda: _read_setup(tree, pointers), _SETUP)
    # A file may have become readable without changing its stamp.
    if any(finding.severity == "error" for finding in setup.findings):
        setup = _read_setup(tree, pointers)
    folders = layout.list_entry_folders(
        setup.settings, setup.declared, _guess_folders(tree, well_known)
    )
    folders = [*(f for f in folders if all(f.path != each.path for each in given)), *given]
    stamps = [_stamp_own_files(tree, folder, submodules) for folder in folders]
    if setup.settings.records:
        is_excluded = partial(layout.is_excluded, setup.settings)
        stamps = [{f: stamp for f, stamp in each.items() if not is_excluded(f)} for each in stamps]

    allowed = [*setup.settings.allowed_secrets]
    name, arrangement = f"{slot}:store", [allowed, *map(list, folders)]
    before = cache.recall(name, arrangement, _PARSED)
    if before is None or before.stamps != stamps or _find_newly_readable(tree, before.catalog):
        if before is None and similar_slot:
            before = cache.recall(f"{similar_slot}:store", arrangement, _PARSED)
        parsed = _read_changed_files(tree, folders, stamps, allowed, before, has_time)
        before = cache.keep(name, arrangement, parsed, _PARSED)
        if parsed.stamps != stamps:
            raise OutOfTime
    return Store(setup.settings, setup.findings, folders, before.catalog, before.signature)


def _stamp_own_files(
    tree: Tree, folder: EntryFolder, submodules: Sequence[str]
) -> dict[str, Stamp]:
    if any(is_within(folder.path, path) for path in submodules):
        return {}
    found = scan_folder(tree, folder)
    inner = tuple(f"{path}/" for path in submodules if is_within(path, folder.path))
    return {f: stamp for f, stamp in found.items() if not f.startswith(inner)} if inner else found


def scan_folder(tree: Tree, folder: EntryFolder) -> dict[str, Stamp]:
    """A mixed folder may be the root, so only what may be a record there is looked at."""
    if folder.form == "log":
        return {folder.path: stamp} if (stamp := tree.stamp(folder.path)) else {}
    if folder.path and not folder.is_mixed:
        return tree.scan(folder.path)
    found: dict[str, Stamp] = {}
    if not folder.is_mixed:  # the root of a submodule that is a folder of entries
        for name in sorted(name for name in tree.names("") if not name.startswith(".")):
            found |= {name: tree.stamp(name)} if tree.is_file(name) else tree.scan(name)
        return found
    for name in sorted(tree.names(folder.path)):
        if folder.singles_out(name):
            path = join(folder.path, name)
            is_file = name.lower().endswith(RECORD_SUFFIXES)
            found |= {path: tree.stamp(path)} if is_file else tree.scan(path, deep=False)
    return found


def _find_newly_readable(tree: Tree, catalog: Catalog) -> set[str]:
    """A fetch, or another process's rights, can open a file without changing its stamp."""
    failed = (catalog.records.get(finding.file) for finding in catalog.unreadable)
    unopened = (record.file for record in failed if record and not record.blobs)
    return {file for file in unopened if is_successful(tree.read(file))}


def _read_setup(tree: Tree, pointers: list[str]) -> _Setup:
    read = {file: tree.read(file) for file in (*layout.SETTINGS_FILES, *pointers)}
    found = {file: data.unwrap() for file, data in read.items() if is_successful(data)}
    findings = [
        make_error(file, 1, str(data.failure()))
        for file, data in read.items()
        if file not in found and data.failure() is not FileError.ABSENT
    ]
    if not found:
        return _Setup(Settings(), findings, [])
    from kontext.domain.knowledge.settings_reader import parse_adr_pointer, parse_settings

    declared = [
        f for file in pointers if file in found for f in parse_adr_pointer(file, found[file])
    ]
    stated = [parse_settings(file, found[file]) for file in layout.SETTINGS_FILES if file in found]
    settings = choose_settings(each for each, _ in stated)
    return _Setup(
        settings, findings + [finding for _, found in stated for finding in found], declared
    )


def _guess_folders(tree: Tree, well_known: WellKnownFiles) -> list[EntryFolder]:
    usual = layout.find_usual_adr_folders({p: tree.names(p) for p in layout.USUAL_ADR_PARENTS})
    return sorted({*well_known.adr_folders, *usual})


def _read_changed_files(
    tree: Tree,
    folders: list[EntryFolder],
    stamps: list[dict[str, Stamp]],
    allowed: Sequence[str],
    before: _Parsed | None,
    has_time: Callable[[], bool],
) -> _Parsed:
    """The files that there was no time for get no stamp, so the next call takes them for new."""
    from kontext.domain.knowledge.membership import select_records
    from kontext.domain.knowledge.record_reader import redact_records

    by_folder, stamps = [], stamps.copy()
    claimed: set[str] = set()
    opened = _find_newly_readable(tree, before.catalog) if before else set()
    for index, folder in enumerate(folders):
        current = {f: stamp for f, stamp in stamps[index].items() if f not in claimed}
        old_stamps = before.stamps[index] if before else {}
        records = [r for r in before.records[index] if r.file not in opened] if before else []
        kept = [
            record
            for record in records
            if get_source_file(record.file) in current
            and all(current.get(f) == old_stamps.get(f) for f in folder.sources_of(record.file))
        ]
        known = {get_source_file(record.file) for record in kept}
        changed = [f for f in current if f not in known and (f == folder.path or folder.takes(f))]
        for done in range(0, len(changed), _FILES_IN_A_STEP):
            if done and not has_time():
                unread = set(changed[done:])
                stamps[index] = {f: it for f, it in stamps[index].items() if f not in unread}
                break
            step = changed[done : done + _FILES_IN_A_STEP]
            kept += redact_records(_read_records(tree, folder, step, current), allowed)
        by_folder.append(kept)
        claimed.update(get_source_file(record.file) for record in by_folder[-1])
    catalog = Catalog(select_records(dict(zip(folders, by_folder, strict=True))))
    version = compute_signature([folders, stamps, allowed, [*map(str, catalog.unreadable)]])
    return _Parsed(stamps, by_folder, catalog, version)


def _read_records(
    tree: Tree, folder: EntryFolder, wanted: list[str], present: Container[str]
) -> list[Record]:
    from kontext.domain.knowledge.forms import read_records
    from kontext.domain.knowledge.record_reader import make_unreadable_record

    sidecars = {f: each for f in wanted for each in folder.sources_of(f)[1:] if each in present}
    if not isinstance(tree, WorkingTree):
        tree.prefetch([*wanted, *sidecars.values()])

    def read(file: str) -> list[Record]:
        data = tree.read(file)
        if is_successful(data):
            beside = tree.read(sidecars[file]) if file in sidecars else Success(b"")
            sidecar = beside.unwrap() if is_successful(beside) else beside.failure()
            return read_records(file, data.unwrap(), folder, sidecar)
        if data.failure() is FileError.IS_LINK and folder.holds_adrs:
            target = resolve_symlinks(tree, file)
            if target and target in present and folder.takes(target):
                return [Record(file, None)]
        is_absent = data.failure() is FileError.ABSENT
        return [] if is_absent else [make_unreadable_record(file, data.failure())]

    return [record for file in wanted for record in read(file)]


def _dump_parsed(parsed: _Parsed) -> Any:
    """The files that are no records are listed, so that a warm call need not judge them again."""
    records = [list(map(codecs.dump_record, each)) for each in parsed.records]
    files = (record.file for each in parsed.records for record in each)
    passed_over = [file for file in files if file not in parsed.catalog.records]
    return [parsed.stamps, records, passed_over, parsed.signature]


def _load_parsed(form: Any) -> _Parsed:
    stamps, stored, passed_over, signature = form
    records, skipped = [list(map(codecs.load_record, each)) for each in stored], set(passed_over)
    catalog = Catalog(record for each in records for record in each if record.file not in skipped)
    return _Parsed(stamps, records, catalog, signature)


_PARSED: Codec[_Parsed] = Codec(_dump_parsed, _load_parsed)
_SETUP: Codec[_Setup] = Codec(
    lambda setup: [
        codecs.dump_settings(setup.settings),
        list(map(astuple, setup.findings)),
        setup.declared,
    ],
    lambda form: _Setup(codecs.load_settings(form[0]), [Finding(*f) for f in form[1]], form[2]),
)
