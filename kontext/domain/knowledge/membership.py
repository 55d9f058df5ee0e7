"""Which of the files that were read in a folder of ADRs are records, and which only lie there."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from kontext.domain.knowledge.catalog import Record
from kontext.domain.knowledge.layout import (
    EntryFolder,
    FolderUse,
    has_adr_label,
    is_adr_folder_name,
    is_for_proposals,
    is_numbered_record,
)
from kontext.domain.records.entry import STATUSES
from kontext.domain.records.names import (
    find_unnumbered_prefix,
    get_record_folder,
    get_record_stem,
    identify_number,
    is_named_by_its_folder,
    is_numbered,
    parse_record_number,
)
from kontext.domain.routing import paths

_TEMPLATE_TITLES = ("template", "adr template", "rfc template")
_CHAPTER = r"\d\d[-_ ]"
_SERIAL_NUMBER = r"(?!0000)(\d{4})[-_](?!\d\d-)"
_SHORTEST_BARE_SERIES = 10
_ABOUT_A_RECORD = r"(?i)[-_ ](?:reviews?|minutes|notes|meeting|feedback|comments)(?:[-_ ]\d.*)?$"


def select_records(by_folder: Mapping[EntryFolder, Sequence[Record]]) -> list[Record]:
    """The files that are records. A folder found by its name must hold a real one."""
    records = _select_files({f: read for f, read in by_folder.items() if not f.form})
    others = {folder: read for folder, read in by_folder.items() if folder.form}
    return [*records, *_select_in_other_forms(others, records)] if others else records


def _select_in_other_forms(
    by_folder: Mapping[EntryFolder, Sequence[Record]], records: Sequence[Record]
) -> Iterator[Record]:
    """A log may be only an index of the records. An unreadable note is its tool's affair."""
    numbers = {identify_number(record.file) for record in records} - {None}
    folders = {get_record_folder(r.file) for r in records}
    for folder, read in by_folder.items():
        parent = paths.dirname(folder.path)
        if folder.form == "notes":
            yield from (record for record in read if record.entry)
        elif not folder.is_guess:
            yield from read
        elif not (parent in folders and is_adr_folder_name(paths.basename(parent))):
            yield from (r for r in read if r.blobs and not _is_index_of(r, numbers))


def _is_index_of(section: Record, numbers: Collection[object]) -> bool:
    return has_adr_label(section.file) and identify_number(section.file) in numbers


def _select_files(by_folder: Mapping[EntryFolder, Sequence[Record]]) -> list[Record]:
    real = {folder.path for folder, read in by_folder.items() if _holds_records(folder, read)}
    bare = _find_bare_series(by_folder)
    real.update(f.path for f, read in by_folder.items() if any(r.file in bare for r in read))
    kept = {
        folder: _drop_attachments(folder, _filter_records(read, folder, bare))
        for folder, read in by_folder.items()
        if not folder.is_guess or folder.path in real or _is_part_of(folder, real)
    }
    notes = _find_notes_on_records(kept)
    return [record for records in kept.values() for record in records if record.file not in notes]


def is_record(record: Record, folder: EntryFolder) -> bool:
    """Whether a file is one of its folder's records, and not a guide that lies among them."""
    if not folder.holds_adrs or record.entry is None:
        return True
    if record.entry.title.lower() in _TEMPLATE_TITLES and parse_record_number(record.file) == 0:
        return False
    if _states_status(record):
        return True
    is_by_name = _is_numbered(record.file) and not folder.is_mixed
    if is_named_by_its_folder(record.file) and not is_by_name:
        # A subfolder's README is its index, as a rule.
        return record.has_decision or (record.looks_like_adr and has_adr_label(record.file))
    return record.looks_like_adr or is_by_name or (folder.takes_all and not folder.is_mixed)


def _holds_records(folder: EntryFolder, read: Sequence[Record]) -> bool:
    """Tell a folder of records from a manual, whose chapters are numbered `01-` too."""
    alike = [record for record in read if record.looks_like_adr]
    if not folder.is_mixed or is_for_proposals(folder.path) or 2 * len(alike) > len(read):
        return bool(alike)
    return any(
        not re.match(_CHAPTER, get_record_stem(r.file))
        or (_is_complete(r) and r.entry and r.entry.status in STATUSES)
        for r in alike
    )


def _find_bare_series(by_folder: Mapping[EntryFolder, Sequence[Record]]) -> Collection[str]:
    """The files of a long series of proposals such as `proposals/2674-relations.md`.

    Where merging a proposal is what accepts it, none needs to state a status.
    """
    numbers = {
        record.file: found[1]
        for folder, read in by_folder.items()
        if is_for_proposals(folder.path) or is_for_proposals(paths.dirname(folder.path))
        for record in read
        if (found := re.match(_SERIAL_NUMBER, get_record_stem(record.file)))
    }
    return numbers if len(set(numbers.values())) >= _SHORTEST_BARE_SERIES else ()


def _filter_records(
    read: Sequence[Record], folder: EntryFolder, bare: Collection[str]
) -> list[Record]:
    """Where most proposals state a status, one that forgot to is a proposal all the same."""
    if is_for_proposals(folder.path) and 2 * sum(map(_states_status, read)) > len(read):
        stating = {identify_number(r.file) for r in read if _states_status(r)} - {None}
        return [
            record
            for record in read
            if is_record(record, folder._replace(is_mixed=False))
            and (
                record.entry is None
                or record.looks_like_adr
                or _states_status(record)
                or identify_number(record.file) not in stating
            )
        ]
    awaiting = {r.file: prefix for r in read if (prefix := find_unnumbered_prefix(r.file))}
    series = {found[0] for r in read if (found := identify_number(r.file))} if awaiting else ()
    return [
        r for r in read if r.file in bare or is_record(r, folder) or awaiting.get(r.file) in series
    ]


def _is_numbered(file: str) -> bool:
    return is_numbered(stem := get_record_stem(file)) or is_numbered_record("", stem)


def _is_part_of(folder: EntryFolder, real: Collection[str]) -> bool:
    """`proposals/storage` is vouched for by `proposals`, or by `proposals/network`."""
    above = folder.path.rpartition("/")[0]
    if not folder.is_mixed or not above:
        return False
    return above in real or (
        is_for_proposals(above) and any(paths.is_within(f, above) for f in real)
    )


def _states_status(record: Record) -> bool:
    return bool(record.entry and record.entry.raw_status)


def _is_complete(record: Record) -> bool:
    return record.has_decision and _states_status(record)


def _drop_attachments(folder: EntryFolder, records: list[Record]) -> list[Record]:
    """A numbered subfolder is one record with its attachments, or else a group of records."""
    mains = [r for r in records if is_named_by_its_folder(r.file)] if folder.holds_adrs else []
    if not mains:
        return records
    # A site wants `index.md` and a forge `README.md`, so some keep the same text in both.
    mains.sort(key=lambda record: record.file)  # or the disk's order would choose between them
    mains = list({(paths.parent(r.file), r.blobs): r for r in mains}.values())
    others = [record for record in records if not is_named_by_its_folder(record.file)]
    groups = {paths.parent(r.file) for r in others if _is_numbered(r.file) and r.looks_like_adr}
    mains = [r for r in mains if _states_status(r) or paths.parent(r.file) not in groups]
    own = {paths.parent(record.file) for record in mains if _is_numbered(record.file)}
    apart = (
        r for r in others if _is_complete(r) or own.isdisjoint(paths.list_parent_folders(r.file))
    )
    return [*mains, *apart]


def _find_notes_on_records(kept: Mapping[EntryFolder, Sequence[Record]]) -> set[str]:
    """Reviews, minutes and plans that are named after the record which they are about."""
    read = [(folder, r) for folder, records in kept.items() if folder.holds_adrs for r in records]
    doubtful = [
        (folder, record)
        for folder, record in read
        if not _is_complete(record)
        and (
            re.search(_ABOUT_A_RECORD, get_record_stem(record.file))
            or (folder.is_mixed and has_adr_label(record.file))
        )
    ]
    if not doubtful:
        return set()
    files = {record.file for _, record in doubtful}

    def identify(folder: EntryFolder, record: Record) -> tuple[str, str, int] | None:
        """Each series counts by itself, and so does each package's folder of records."""
        package = "" if folder.is_mixed else FolderUse().package_of(folder)
        return (package, *found) if (found := identify_number(record.file)) else None

    taken = {identify(folder, r) for folder, r in read if r.file not in files} - {None}
    return {
        record.file
        for folder, record in doubtful
        if identify(folder, record) in taken
        or (
            folder.is_mixed
            and not _states_status(record)
            and re.search(_ABOUT_A_RECORD, get_record_stem(record.file))
        )
    }
