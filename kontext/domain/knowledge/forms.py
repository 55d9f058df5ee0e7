"""The records of a file that is a log of decisions, or another tool's note."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kontext.domain.knowledge.catalog import Record
from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.knowledge.layout import EntryFolder, FolderUse
from kontext.domain.knowledge.record_reader import compute_blob_ids, read_record
from kontext.domain.limits import DOCUMENT_BYTES
from kontext.domain.records.entry import STATUSES
from kontext.domain.records.findings import make_error
from kontext.domain.records.logs import LogSection, split_log
from kontext.domain.records.markdown_blocks import find_conflict_line
from kontext.domain.records.names import get_record_stem
from kontext.domain.routing.paths import basename, dirname
from kontext.domain.text import decode


def read_records(
    file: str, data: bytes, folder: EntryFolder, sidecar: bytes | FileError = b""
) -> list[Record]:
    """The records that one file holds, whatever the form of its folder."""
    if folder.form == "log":
        return list(_read_log(file, data, folder))
    record = read_record(file, data, folder, sidecar)
    return [_read_as_note(record, folder) if folder.form == "notes" else record]


def _read_log(file: str, data: bytes, folder: EntryFolder) -> Iterator[Record]:
    if len(data) > DOCUMENT_BYTES or (text := decode(data)) is None:
        return
    blobs = compute_blob_ids(data)
    if line := find_conflict_line(text):
        yield Record(
            file, None, (make_error(file, line, "a merge conflict is not resolved"),), blobs
        )
        return
    for section in split_log(text):
        record = _read_section(file, section, folder)
        # The first id is the section's own, so that an edit elsewhere in the log is none of it.
        yield record._replace(blobs=(record.blobs[0], *blobs))


def _read_section(file: str, section: LogSection, folder: EntryFolder) -> Record:
    text = f"# {section.title}\n{section.body}\n"
    record = read_record(f"{file}#{section.name}", text.encode(errors="replace"), folder)
    findings = (replace(each, file=file, line=each.line + section.line) for each in record.findings)
    record = record._replace(findings=tuple(findings), series="")
    if (entry := record.entry) is None:
        return record
    # Each feature's log counts from 1, so its folder tells their entries apart.
    owner = re.sub(r"[^\w.-]+", "-", basename(FolderUse().package_of(folder)))
    entry = replace(
        entry,
        id="-".join(filter(None, [owner.lstrip("."), section.name])),
        summary=entry.summary.removeprefix("Decision: "),
        date=entry.date or section.date,
        status="deprecated" if section.is_struck and entry.status == "accepted" else entry.status,
    )
    return record._replace(entry=entry)


def _read_as_note(record: Record, folder: EntryFolder) -> Record:
    """A note's `status: resolved` and its `component` are about the problem, and not the note."""
    if (entry := record.entry) is None:
        return record
    stem = get_record_stem(entry.file)
    entry = replace(
        entry,
        id=basename(dirname(entry.file)) if stem == "spec" else stem,
        kind=folder.kind,
        status=entry.status if entry.status in STATUSES else "accepted",
    )
    return record._replace(entry=entry, audience=None)
