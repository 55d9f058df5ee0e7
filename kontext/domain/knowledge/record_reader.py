"""A file of an entry folder as a `Record`: its entry or its errors, and its git blob ids.

A record may keep its status in a sidecar, a YAML file beside it such as a KEP's `kep.yaml`.
"""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace

from pyrsistent import pvector

from kontext.domain.knowledge.catalog import Record, find_wiki_links
from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.knowledge.layout import EntryFolder, is_for_proposals, is_in_its_series
from kontext.domain.records.audience import read_audience
from kontext.domain.records.decision_parts import is_decision_heading
from kontext.domain.records.entry import INACTIVE_STATUSES, STATUSES, Entry
from kontext.domain.records.fields import Field
from kontext.domain.records.findings import make_error
from kontext.domain.records.formats.protocol import load_format, read_outline
from kontext.domain.records.languages import classify_heading, list_spellings
from kontext.domain.records.markdown_blocks import blank_code_and_comments
from kontext.domain.records.names import (
    find_stated_series,
    get_record_stem,
    is_named_by_its_folder,
    is_numbered,
)
from kontext.domain.records.outline import Outline
from kontext.domain.records.parse import build_entry
from kontext.domain.records.status.statements import normalize_status, recognize_status
from kontext.domain.refusals import is_successful
from kontext.domain.routing.paths import RepoPath
from kontext.domain.secrets.redaction import find_secrets, redact
from kontext.domain.text import decode

_INDENTED_CODE = r"(?m)^(?: {4}|\t)[ \t]*+(?![-*+] |\d+\. ).*"

_SIDECAR_FIELDS = ("status", "date")


def read_record(
    file: str, data: bytes, entry_folder: EntryFolder, sidecar: bytes | FileError = b""
) -> Record:
    outline = read_outline(file, data, adr=entry_folder.holds_adrs)
    if sidecar:
        outline = _apply_sidecar(file, outline, sidecar)
    parsed = build_entry(outline, RepoPath(file), entry_folder.kind, adr=entry_folder.holds_adrs)
    is_adr = entry_folder.holds_adrs and (
        looks_like_adr(outline) or _is_vouched_for(file, outline, entry_folder)
    )
    decides = is_adr and any(is_decision_heading(each.text) for each in outline.headings)
    if not is_successful(parsed):
        return Record(file, None, (parsed.failure(),), compute_blob_ids(data), is_adr, decides)
    entry, body, warnings = parsed.unwrap()
    placed, text = entry_folder.status_by_place(file), decode(data) or ""
    is_active = entry.status not in INACTIVE_STATUSES
    # Whoever moves a record to the archive seldom changes its status as well.
    if placed and (not entry.raw_status or (placed != "proposed" and is_active)):
        entry = replace(entry, status=placed)
    return Record(
        file,
        entry,
        warnings,
        compute_blob_ids(data),
        is_adr,
        decides,
        _read_wiki_links(file, body),
        read_audience(outline, text),
        find_stated_series(file, text),
    )


def redact_records(records: Sequence[Record], allowed: Sequence[str]) -> list[Record]:
    """Take the secrets out of the words by which an entry is listed and found."""

    def list_words(entry: Entry) -> tuple[str, ...]:
        return entry.title, entry.summary, entry.status, entry.raw_status, *entry.tags

    def redact_entry(entry: Entry) -> Entry:
        title, summary, status, raw, *tags = (redact(it, allowed)[0] for it in list_words(entry))
        if raw != entry.raw_status and status not in STATUSES:
            status = normalize_status(raw)  # it may have been cut short in the middle of a secret
        return replace(
            entry, title=title, summary=summary, status=status, raw_status=raw, tags=pvector(tags)
        )

    # One scan of them all is quicker, and it seldom finds anything.
    told = dict.fromkeys(text for each in records if each.entry for text in list_words(each.entry))
    if not find_secrets("\n\n".join(told), allowed):
        return list(records)
    return [each._replace(entry=each.entry and redact_entry(each.entry)) for each in records]


def make_unreadable_record(file: str, error: FileError) -> Record:
    return Record(file, None, (make_error(file, 1, str(error)),))


def looks_like_adr(outline: Outline) -> bool:
    """Whether this is a decision record, and not some other document."""
    statuses = [each.raw for each in (*outline.fields, *outline.metadata) if each.name == "status"]
    if any(map(recognize_status, statuses[:2])):
        return True
    headings = [each.text for each in outline.headings] + [s.title for s in outline.sections()]
    words = " ".join(headings).lower()
    meant = set(map(classify_heading, headings[:40]))
    has_topic = "context" in meant or any(topic in words for topic in list_spellings("context"))
    if ("decision" in words or "decision" in meant) and (statuses or has_topic):
        return True
    titles = [each.raw.strip() for each in outline.metadata if each.name == "title"]
    titles += [outline.title.text] if outline.title else []
    titles += list(filter(None, headings))[:1] if outline.metadata_only else []
    return any(re.match(r"['\"\[]?ADR[-_ ]?\d", title) for title in titles)


def _is_vouched_for(file: str, outline: Outline, folder: EntryFolder) -> bool:
    """In a folder named for records, a Decision heading will do, or a number with a status."""
    stem, is_named = get_record_stem(file), not folder.is_mixed or is_for_proposals(folder.path)
    titles = (h.text for h in outline.headings if not h.text.lower().endswith("s"))
    if not (folder.is_mixed or is_named_by_its_folder(file)) and any(
        map(is_decision_heading, titles)
    ):
        return True  # `Decisions`, in the plural, heads an overview
    if not (is_named and is_numbered(stem)) and not is_in_its_series(folder.path, stem):
        return False
    has_status = any(f.name == "status" and f.raw for f in (*outline.fields, *outline.metadata))
    decides = not folder.is_mixed and any(is_decision_heading(h.text) for h in outline.headings)
    return has_status or decides


def _read_wiki_links(file: str, body: str) -> tuple[str, ...]:
    if "[[" not in body or not load_format(file).has_wiki_links:
        return ()
    lines = blank_code_and_comments(body.split("\n"))
    return find_wiki_links(re.sub(_INDENTED_CODE, "", "\n".join(lines)))


def compute_blob_ids(data: bytes) -> tuple[str, ...]:
    """Short ids for the bytes under either object format, with or without line-end conversion."""
    forms = dict.fromkeys([data, data.replace(b"\r\n", b"\n")])
    blobs = (b"blob %d\0%b" % (len(form), form) for form in forms)
    hashes = (hashlib.new(n, b, usedforsecurity=False) for b in blobs for n in ("sha1", "sha256"))
    return tuple(each.hexdigest()[:16] for each in hashes)


def _apply_sidecar(file: str, outline: Outline, data: bytes | FileError) -> Outline:
    """The sidecar's status holds, unless the record's own text has ended it."""
    beside, fault = _read_sidecar_fields(data)
    own = [field for field in (*outline.metadata, *outline.fields) if field.name == "status"]
    if fault and not own and sum(field.name == "status" for field in beside) != 1:
        cause = f"its status is in the YAML file beside it, which cannot be read: {fault}"
        return outline._replace(error=make_error(file, 1, cause))
    if own and recognize_status(own[0].raw) in INACTIVE_STATUSES:
        beside = [field for field in beside if field.name != "status"]
    stated = {field.name for field in outline.metadata if field.raw.strip()}
    taken = {
        f.name: f for f in reversed(beside) if f.name in _SIDECAR_FIELDS and f.name not in stated
    }
    return outline._replace(metadata=[*outline.metadata, *taken.values()])


def _read_sidecar_fields(data: bytes | FileError) -> tuple[Sequence[Field], str]:
    """The fields that can be read, and the reason why the rest cannot."""
    if isinstance(data, FileError):
        return (), str(data)
    if (text := decode(data)) is None:
        return (), str(FileError.NOT_TEXT)
    front = f"---\n{text.removeprefix('---')}\n---\n"
    read = read_outline("sidecar.md", front.encode(errors="replace"), adr=True)
    return read.metadata, f"line {read.error.line - 1}: {read.error.message}" if read.error else ""
