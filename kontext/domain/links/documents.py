"""The sections of documents that are about a file, or about a folder, whose name ends in `/`."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from posixpath import normpath
from typing import NamedTuple

from kontext.domain.knowledge.listing import quote_title
from kontext.domain.knowledge.snapshot import View
from kontext.domain.links.non_citations import blank_data, is_fixture
from kontext.domain.links.written_paths import count_folder_sizes, find_written_paths
from kontext.domain.routing.paths import basename, join, list_parent_folders

_SECTIONS_IN_A_BRIEF = 2
_FILE_NAME = r"\w\w\.[a-z]\w{0,5}$|/(?:Dockerfile|Makefile)$"
_DOCUMENT = re.compile(r"\.(?:mdx?|rst|adoc)\b")
_NAMED_DOCUMENT = r"(?<![\w./-])([\w./-]{1,300}\.(?:mdx?|rst|adoc))\b(?:#([\w-]++))?"
_BOILERPLATE = r"(?i)(?:readme|licen[cs]e|index|contributing|agents|claude)\b"
_MOST_NAMED = 5  # A section that names more files is a list, and not about any one of them.


class DocumentMention(NamedTuple):
    """One section's mention of a file."""

    name: str  # It is the path, or the end of the path, as written.
    document: str
    anchor: str
    title: str
    weight: float


def find_mentions_in_document(
    document: str, text: str, allowed: Sequence[str]
) -> list[DocumentMention]:
    """Code blocks are left out: commands and folder trees name files in passing."""
    from kontext.domain.records.formats.protocol import load_format
    from kontext.domain.secrets.redaction import find_secrets, redact

    if not any(
        name.endswith("/") or re.search(_FILE_NAME, name) for name in find_written_paths(text)
    ):
        return []
    found = []
    sections = load_format(document).split_sections(text)
    # Only headings are shown, as titles and anchors, and scanning the rest would be slow.
    if find_secrets("\n\n".join(section.title for section in sections), allowed):
        sections = load_format(document).split_sections(redact(text, allowed, keep_lines=True)[0])
    for section in sections:
        named = _count_files_named(load_format(document).strip_code(section.text))
        in_title = _count_files_named(section.title)
        for name, times in named.items():
            if name in in_title or len(named) <= _MOST_NAMED:
                weight = times / len(named) + 2 * (name in in_title)
                found.append(DocumentMention(name, document, section.anchor, section.title, weight))
        # Folders are named in passing so often that only a heading counts.
        folders = [name for name in find_written_paths(section.title) if name.endswith("/")]
        found += [
            DocumentMention(name, document, section.anchor, section.title, 2) for name in folders
        ]
    return found


def find_named_documents(file: str, text: str, documents: Container[str]) -> list[DocumentMention]:
    """The documents that a file names by their path, from the root or from a folder above it.

    A script that lists many, or has one's path as a string, works on them. A build file's bare
    `README.md` explains nothing.
    """
    if is_fixture(file) or not _DOCUMENT.search(text):
        return []
    words = (w for w in blank_data(text).split() if "://" not in w and _DOCUMENT.search(w))
    found: dict[str, DocumentMention] = {}
    for name, anchor in re.findall(_NAMED_DOCUMENT, " ".join(words)):
        places = (normpath(join(folder, name.lstrip("/"))) for folder in _list_starts(file))
        document = next((place for place in places if place in documents), None)
        if document and ("/" in name or not re.match(_BOILERPLATE, name)):
            found.setdefault(document, DocumentMention(name, document, anchor, anchor, 1))
    return list(found.values()) if len(found) <= _MOST_NAMED else []


def _list_starts(file: str) -> list[str]:
    return ["", *sorted(list_parent_folders(file), key=len, reverse=True)]


def join_mentions(
    named: Sequence[DocumentMention], naming: Sequence[DocumentMention]
) -> list[DocumentMention]:
    """The documents that the files name come first, and no document comes twice for that."""
    first = {each.document: each for each in named}
    return [*list(first.values())[:_MOST_NAMED], *(m for m in naming if m.document not in first)]


def list_path_endings(path: str) -> list[str]:
    """The path and each of its ends, the longest first."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start, part in enumerate(parts) if part]


def choose_best_sections(
    by_path: Mapping[str, Sequence[DocumentMention]], tracked: Sequence[str]
) -> list[DocumentMention]:
    """The best come first. A document's second section comes after every other document's first."""
    clear = [
        each
        for path, namings in by_path.items()
        for each in _drop_ambiguous(path, namings, tracked)
    ]
    best: dict[str, DocumentMention] = {}
    every: dict[tuple[str, str], DocumentMention] = {}
    for each in sorted(clear, key=lambda it: (-it.weight, -len(it.name), it.document, it.anchor)):
        if each.document not in by_path:
            best.setdefault(each.document, each)
            every.setdefault((each.document, each.anchor), each)
    return list(dict.fromkeys([*best.values(), *every.values()]))[:_SECTIONS_IN_A_BRIEF]


def format_section_lines(
    view: View, sections: Iterable[DocumentMention], listed: Container[str]
) -> list[str]:
    """A section with no heading can be named only by its document, which may be `listed`."""
    refs = ((view.file_ref(each.document), each) for each in sections)
    return [
        f"{ref}#{each.anchor} {quote_title(each.title)}".removesuffix(f" {each.anchor}")
        if each.anchor
        else ref
        for ref, each in refs
        if each.anchor or ref not in listed
    ]


def _drop_ambiguous(
    path: str, namings: Sequence[DocumentMention], tracked: Sequence[str]
) -> list[DocumentMention]:
    """Drops the mentions by the end of a path, if another file or folder has the same end."""
    if not namings:
        return []
    if path.endswith("/"):
        places = set(count_folder_sizes(tracked))
    else:
        name = basename(path)
        places = {file for file in tracked if file.endswith(name)}
    others = [f"/{place}" for place in places - {path}]
    return [
        n for n in namings if n.name == path or not any(f.endswith(f"/{n.name}") for f in others)
    ]


def _count_files_named(text: str) -> Mapping[str, int]:
    return {
        name: times
        for name, times in find_written_paths(text).items()
        if re.search(_FILE_NAME, name)
    }
