"""A file of an entry folder as a `Record`: its entry or its errors, and its git blob ids."""

import hashlib
import re
from dataclasses import replace

from kontext.domain.documents.formats import load_format, read_outline
from kontext.domain.documents.languages import heading_meaning, spellings
from kontext.domain.documents.markdown import prose_lines
from kontext.domain.documents.outline import Outline
from kontext.domain.documents.parse import entry_from
from kontext.domain.documents.statuses import known_status
from kontext.domain.documents.summaries import is_decision_heading
from kontext.domain.knowledge.catalog import Record
from kontext.domain.knowledge.entry import INACTIVE_STATUSES
from kontext.domain.knowledge.file_errors import FileError
from kontext.domain.knowledge.findings import error_at
from kontext.domain.knowledge.foundations import linked_names
from kontext.domain.knowledge.layout import EntryFolder, is_for_proposals, is_in_its_series
from kontext.domain.knowledge.record_names import is_numbered, record_stem
from kontext.domain.results import is_successful
from kontext.domain.routing.paths import RepoPath

_INDENTED_CODE = r"(?m)^(?: {4}|\t)[ \t]*+(?![-*+] |\d+\. ).*"


def read_record(
    file: str, data: bytes, entry_folder: EntryFolder, sidecar: bytes | FileError = b""
) -> Record:
    outline = read_outline(file, data, adr=entry_folder.holds_adrs)
    if sidecar:
        from kontext.domain.documents.sidecars import with_sidecar

        outline = with_sidecar(file, outline, sidecar)
    parsed = entry_from(outline, RepoPath(file), entry_folder.kind, adr=entry_folder.holds_adrs)
    is_adr = entry_folder.holds_adrs and (
        looks_like_adr(outline) or _is_vouched_for(file, outline, entry_folder)
    )
    decides = is_adr and any(is_decision_heading(each.text) for each in outline.headings)
    if not is_successful(parsed):
        return Record(file, None, (parsed.failure(),), blob_ids(data), is_adr, decides)
    entry, body, warnings = parsed.unwrap()
    placed = entry_folder.status_by_place(file)
    is_active = entry.status not in INACTIVE_STATUSES
    # Whoever moves a record to the archive seldom changes its status as well.
    if placed and (not entry.raw_status or (placed != "proposed" and is_active)):
        entry = replace(entry, status=placed)
    return Record(
        file, entry, warnings, blob_ids(data), is_adr, decides, _read_wiki_links(file, body)
    )


def _is_vouched_for(file: str, outline: Outline, folder: EntryFolder) -> bool:
    """A numbered file in a folder named for records needs only a status or a Decision heading."""
    stem, is_named = record_stem(file), not folder.is_mixed or is_for_proposals(folder.path)
    if not (is_named and is_numbered(stem)) and not is_in_its_series(folder.path, stem):
        return False
    has_status = any(f.name == "status" and f.raw for f in (*outline.fields, *outline.metadata))
    decides = not folder.is_mixed and any(is_decision_heading(h.text) for h in outline.headings)
    return has_status or decides


def _read_wiki_links(file: str, body: str) -> tuple[str, ...]:
    if "[[" not in body or not load_format(file).has_wiki_links:
        return ()
    lines = prose_lines(body.split("\n"))
    return linked_names(re.sub(_INDENTED_CODE, "", "\n".join(lines)))


def looks_like_adr(outline: Outline) -> bool:
    """Whether this is a decision record, and not some other document."""
    statuses = [each.raw for each in (*outline.fields, *outline.metadata) if each.name == "status"]
    if any(map(known_status, statuses[:2])):
        return True
    headings = [each.text for each in outline.headings] + [s.title for s in outline.sections()]
    words = " ".join(headings).lower()
    meant = set(map(heading_meaning, headings[:40]))
    has_topic = "context" in meant or any(topic in words for topic in spellings("context"))
    if ("decision" in words or "decision" in meant) and (statuses or has_topic):
        return True
    titles = [each.raw.strip() for each in outline.metadata if each.name == "title"]
    titles += [outline.title.text] if outline.title else []
    titles += list(filter(None, headings))[:1] if outline.metadata_only else []
    return any(re.match(r"['\"\[]?ADR[-_ ]?\d", title) for title in titles)


def unreadable(file: str, error: FileError) -> Record:
    return Record(file, None, (error_at(file, 1, str(error)),))


def blob_ids(data: bytes) -> tuple[str, ...]:
    """Short ids for the bytes under either object format, with or without line-end conversion."""
    forms = dict.fromkeys([data, data.replace(b"\r\n", b"\n")])
    blobs = (b"blob %d\0%b" % (len(form), form) for form in forms)
    hashes = (hashlib.new(n, b, usedforsecurity=False) for b in blobs for n in ("sha1", "sha256"))
    return tuple(each.hexdigest()[:16] for each in hashes)
