"""From a store's files to its records."""

import hashlib

from returns.pipeline import is_successful

from kontext.domain.documents.adr import looks_like_adr
from kontext.domain.documents.parse import parse_entry
from kontext.domain.knowledge.catalog import Record
from kontext.domain.knowledge.entry import Flaw
from kontext.domain.knowledge.layout import Shelf
from kontext.domain.routing.paths import RepoPath
from kontext.domain.text import decode


def read_record(file: str, data: bytes, shelf: Shelf) -> Record:
    parsed = parse_entry(RepoPath(file), data, shelf.kind, adr=shelf.holds_adrs)
    is_adr = shelf.holds_adrs and looks_like_adr(decode(data) or "")
    if not is_successful(parsed):
        return Record(file, None, (parsed.failure(),), blob_ids(data), is_adr)
    entry, _, warnings = parsed.unwrap()
    return Record(file, entry, warnings, blob_ids(data), is_adr)


def unreadable(file: str, cause: str) -> Record:
    return Record(file, None, (Flaw(file, 1, cause),))


def blob_ids(data: bytes) -> tuple[str, ...]:
    """Short ids for the bytes under either object format, with or without line-end conversion."""
    forms = dict.fromkeys([data, data.replace(b"\r\n", b"\n")])
    return tuple(
        hashlib.new(name, b"blob %d\0%b" % (len(form), form), usedforsecurity=False).hexdigest()[
            :16
        ]
        for form in forms
        for name in ("sha1", "sha256")
    )
