"""Which entries a file or a commit message names: by number, id, reference, file name or URL."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from pyrsistent import pmap

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.layout import is_archived
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.knowledge.trailers import find_trailer_names
from kontext.domain.links.non_citations import blank_non_citations
from kontext.domain.links.source_files import count_shared_folders
from kontext.domain.links.source_names import SourceNames
from kontext.domain.records.entry import Entry
from kontext.domain.records.names import (
    PROPOSAL_LABEL,
    PROPOSALS,
    find_series,
    get_record_folder,
    get_record_stem,
    get_source_file,
    is_named_by_its_folder,
    parse_number_reference,
)
from kontext.domain.routing.paths import basename, dirname, strip_extension

# Patterns stay strings until they are needed, and `re` keeps them once compiled.
# A record's number is not the start of a hash, a version or a date.
_NUMBER = r"\d{1,5}(?![0-9A-Za-z]|\.\d|-\d\d-\d\d(?!\d))"
_AFTER_LABEL = rf"(s?)([-_ /#‐‑–]{{0,2}}|: ?(?=0))({_NUMBER})((?:[-_][a-z0-9]+){{0,30}}\.md\b)?"
_LISTED = rf"(?: ?[,/&+、] ?|,? and )#?({_NUMBER})"
_LIST_GOES_ON = r"(?! (?!and\b|or\b)[A-Za-z])(?![-%])"
_FOREIGN = r"(?i)(?:://\S*|\b(?:upstream|their|external)(?:'s)? )$"
_ANNOUNCING = "see|per|decision|convention|learning|incident"
_POINTER = rf"\b(?:{_ANNOUNCING}):? [`'\"(]?$"
_SERIES = rf"rf[cd]|[a-z]dr|(?!deep|keep|ship){PROPOSAL_LABEL}"
_NUMBERED_NAME = (
    r"(?:([a-z]{2,10})[-_]?)?(\d{1,5})(?!-\d\d-\d\d)([-_][\w-]*)?(?:\.md|\.rst|\.html)?"
)
_NAME = r"[a-z0-9]+(?:[-_.][a-z0-9]+)*"

# An id such as `json` or `end-to-end` is ordinary language unless something announces it.
_WORDS_OF_A_BARE_ID = 3
_SHORTEST_WORD = 3
_LOOK_BEHIND = 200
_MOST_SHARING_A_NUMBER = 4  # A number that more records have is a placeholder.
_MOST_MATCHES = 1_000  # Each form is limited, so that a generated file cannot stall a hook.

MOST_ENTRIES_OF_A_COMMIT = 5  # A commit that is about more entries is housekeeping.


_Named = Iterator[tuple[int, Sequence[Entry]]]
"""Offsets in a text, each with the entries that the words there could mean."""


class Citation(NamedTuple):
    line: int
    words: str  # the whole line
    candidates: tuple[Entry, ...]


Settle = Callable[[list[Citation], str, str], list[Citation]]
"""Given a text's citations, the text and its file, it leaves each the entries that it meant."""


class CitationTable:
    """The entries, inactive ones too, under each way of citing them."""

    def __init__(
        self,
        entries: Sequence[Entry],
        source: SourceNames | None = None,
        stated: Mapping[str, str] = pmap(),
    ) -> None:
        """`source` is given for the entries that the citing checkout inherits.

        `stated` has, by folder, the label by which the records there call themselves.
        """
        self._entries, self.source, self.stated = entries, source, stated
        self.schemes = ("kx:", *(f"kx:{way.lower()}/" for way in (source.ways if source else ())))

    @cached_property
    def by_number(self) -> Mapping[str, Mapping[int, Sequence[Entry]]]:
        """By the label of a series, such as `adr`, and then by number."""
        found: dict[str, dict[int, list[Entry]]] = {}
        series = find_series(entry.file for entry in self._entries)
        for entry in (entry for entry in self._entries if entry.file in series):
            prefix, number = series[entry.file]
            stated = self.stated.get(get_record_folder(entry.file), "")
            is_section = get_source_file(entry.file) != entry.file
            labels = _list_labels(entry.file, prefix, stated, self.source)
            for label in _list_section_labels(prefix) if is_section else labels:
                found.setdefault(label, {}).setdefault(number, []).append(entry)
        return found

    @cached_property
    def by_id(self) -> Mapping[str, Sequence[Entry]]:
        return self._group_by_name(entry.id for entry in self._entries)

    @cached_property
    def by_file_name(self) -> Mapping[str, Sequence[Entry]]:
        files = (entry.file for entry in self._entries)
        return self._group_by_name(
            get_record_stem(file) if is_named_by_its_folder(file) else basename(file)
            for file in files
        )

    def _group_by_name(self, names: Iterable[str]) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for name, entry in zip(names, self._entries, strict=True):
            found.setdefault(name.lower(), []).append(entry)
        return found

    def make_grep_pattern(self) -> str:
        """A pattern for `git grep -iE` that finds every citation but an unannounced id."""
        numbered = [f"{label}s?[-_ /#]{{0,2}}[0-9]" for label in sorted(self.by_number)]
        named = [
            r"kx:|\[\[|\.(md|rst|adoc)",
            f"({_ANNOUNCING}):? .?[a-z0-9]+-",
            "decision( record)?[- ]0",
        ]
        if self.source:
            numbered += [f"{label}s?\\.[a-z]" for label in sorted(self.by_number)]
            named.append(self.source.make_grep_pattern())
        return "|".join([*numbered, *named])

    def is_foreign(self, before: str, after: str, label: str = "adr") -> bool:
        """Whether the words around a name, or the URL that it is in, say that it is another's."""
        if not re.search(_FOREIGN, before):
            return False
        if self.source is None:
            return True
        if before[-1].isspace():  # To an heir, "upstream KEP-7" is still its source's.
            return not re.fullmatch(PROPOSAL_LABEL, label)
        return not self.source.owns_url(before.rpartition("://")[2] + after, self.by_number)


class LinkableEntries(NamedTuple):
    """The entries to link, which are the checkout's own or those of a source that it inherits."""

    catalog: Catalog
    citable: CitationTable
    nearer: CitationTable | None = None  # The checkout's own entries win a name that both have.
    settle: Settle | None = None  # It is given where numbers have changed hands.

    @property
    def is_inherited(self) -> bool:
        return self.citable.source is not None

    def find_cited(self, text: str, path: str = "") -> dict[str, int]:
        return find_citations(text, self.citable, path, self.nearer, self.settle)


_TABLES: WeakKeyDictionary[Catalog, dict[SourceNames | None, CitationTable]] = WeakKeyDictionary()


def get_citation_table(catalog: Catalog, source: SourceNames | None = None) -> CitationTable:
    """The table is kept as long as the catalog lives, since filling it looks at every entry."""
    tables = _TABLES.setdefault(catalog, {})
    if source not in tables:
        tables[source] = CitationTable(catalog.entries, source, _find_stated_series(catalog))
    return tables[source]


def find_citations(
    text: str,
    table: CitationTable,
    path: str = "",
    nearer: CitationTable | None = None,
    settle: Settle | None = None,
) -> dict[str, int]:
    """The entries that `text` names, in order, each with its first line. `path` is its file.

    Words that could also mean an entry of `nearer` are taken to mean that one, and are left out.
    """
    if not re.search(r"[-\d]|kx:|\.(?:md|rst|adoc)", text):
        return {}
    written, found = text, _find_candidates(text, table)
    if found and (citing := blank_non_citations(text, path)) != text:
        text, found = citing, _find_candidates(citing, table)
    if found and nearer:
        own = [*_find_candidates(text, nearer), *_find_by_number(text, nearer, is_trusting=True)]
        taken = {offset for offset, candidates in own if candidates}
        found = [each for each in found if each[0] not in taken]
    citations, rows = [], written.split("\n") if found else []
    line, counted = 1, 0
    for offset, candidates in sorted(found, key=lambda each: each[0]):
        line, counted = line + text.count("\n", counted, offset), offset
        preferred = tuple(_prefer_named_log(candidates, text, offset))
        citations.append(Citation(line, rows[line - 1], preferred))
    lines: dict[str, int] = {}
    for line, _, candidates in settle(citations, written, path) if settle else citations:
        nearest = choose_nearest(candidates, path)
        if table.source or all(get_source_file(entry.file) != path for entry in nearest):
            for entry in nearest:
                lines.setdefault(entry.file, line)
    return lines


def find_cited_by_commit(
    entries: LinkableEntries, committed_in: CheckoutKnowledge, message: str
) -> list[str]:
    """The entries that a message names, in its text or in its trailers."""
    by_trailer = (each[0].file for each in read_trailers(entries, committed_in, message) if each)
    return list(dict.fromkeys([*entries.find_cited(message), *by_trailer]))


def read_trailers(
    entries: LinkableEntries, committed_in: CheckoutKnowledge, message: str
) -> Iterator[Sequence[Entry]]:
    for name in _list_trailer_names(entries, committed_in, message):
        found = entries.catalog.namesakes(name.removeprefix("kx:"))
        if entries.settle and (number := parse_number_reference(name)) is not None:
            series = (each.get(number, ()) for each in entries.citable.by_number.values())
            former = (e for each in series for e in each if e.file not in entries.catalog.records)
            citation = Citation(1, "", tuple(dict.fromkeys([*found, *former])))
            found = entries.settle([citation], message, "")[0].candidates
        yield found


def _list_trailer_names(
    entries: LinkableEntries, committed_in: CheckoutKnowledge, message: str
) -> list[str]:
    """`Decision: org/utc` names a source's entry, and so does a name that no own entry has."""
    names = find_trailer_names(message, committed_in.settings)
    if (source := entries.citable.source) is None:
        return names
    parts = (name.removeprefix("kx:").rpartition("/") for name in names)
    return [
        label
        for way, _, label in parts
        if (way in source.ways if way else not committed_in.catalog.namesakes(label))
    ]


def _find_candidates(text: str, table: CitationTable) -> list[tuple[int, Sequence[Entry]]]:
    return [
        *_find_by_number(text, table, is_trusting=table.source is not None),
        *islice(_find_by_url(text, table), _MOST_MATCHES),
        *_find_by_reference(text, table),
        *islice(_find_by_name(text, table), _MOST_MATCHES),
    ]


def _list_labels(file: str, prefix: str, stated: str, source: SourceNames | None) -> set[str]:
    """Usually `adr`, but `tep` for `teps/0007-x.md`, and `arch` too for `adr/ARCH-0007-x.md`.

    The series may also be `stated` by the records, named further up as in `keps/sig-node/7-x`, or
    be a source's own name.
    """
    own = re.findall(r"([a-z]{2,10})[-_ ]?$", prefix.lower())
    if own not in ([], ["adr"]):  # Among many `ARCH-…`, `GEN-005` is not `ARCH-005`.
        stated = ""
    *above, folder = get_record_folder(file).lower().split("/")
    # Far from the records, a name such as `pip` is a series only in the plural.
    far = [*reversed(above), *(source.repositories if source else ())]
    places = [folder, *own, *(each for each in far if each.endswith("s") or each in PROPOSALS)]
    named = (each.removesuffix("s") for each in places)
    series = next((each for each in named if re.fullmatch(_SERIES, each)), "")
    return {*own, series or (source and stated) or "adr", stated} - {""}


def _list_section_labels(prefix: str) -> set[str]:
    """A log's `D-024` is also called "Decision 24", and the other way round."""
    label = prefix.lower().strip("-_ ")
    return {label, "d", "decision"} if label in ("d", "dec", "decision") else {label} - {""}


def _find_stated_series(catalog: Catalog) -> dict[str, str]:
    """By folder, what a third of its records call themselves. One may just be about `HTTP 2`."""
    records = [record for record in catalog.records.values() if record.series]
    counts = Counter((get_record_folder(record.file), record.series) for record in records)
    sizes = Counter(map(get_record_folder, catalog.records)) if counts else Counter()
    return {
        folder: label
        for (folder, label), count in reversed(counts.most_common())
        if count > 1 and count * 3 >= sizes[folder]
    }


def _find_by_url(text: str, table: CitationTable) -> _Named:
    """Finds a source's URLs, also where the record's title has changed or is left out."""
    for offset, path in table.source.find_paths(text, table.by_number) if table.source else ():
        for name in reversed(path):
            entries = table.by_file_name.get(name) or table.by_id.get(name, ())
            if not entries and (found := re.fullmatch(_NUMBERED_NAME, name)):
                label, number, slug = found[1], int(found[2]), found[3] or ""
                series = (each for key, each in table.by_number.items() if label in (key, None))
                numbered = {e.file: e for each in series for e in each.get(number, ())}
                entries = [e for e in numbered.values() if _has_same_title(slug, e.file)]
            if entries:
                yield offset, entries
                break


def _find_by_number(text: str, table: CitationTable, *, is_trusting: bool) -> _Named:
    """Whoever inherits the PEPs means them by "PEP 8", and `is_trusting` says so."""
    for label, numbered in table.by_number.items():
        if label not in text.lower():
            continue
        pattern = rf"(?i){label}(?<![a-z0-9]{label}){_AFTER_LABEL}"
        for found in islice(re.finditer(pattern, text), _MOST_MATCHES):
            plural, gap, digits, slug = found.groups()
            # "RFC 822" and "PEP 8" are other people's, so other series need `RFC-7` or `RFC 007`.
            is_ours = label == "adr" or digits.startswith("0") or (gap == "-" and len(digits) < 3)
            before = _read_line_before(text, found.start())
            if label == "decision" or len(label) == 1:
                if not _is_written_as_a_citation(found[0], gap, before):
                    continue
            elif not (is_ours or is_trusting):
                continue
            if table.is_foreign(before, found[0], label):
                continue
            candidates = numbered.get(int(digits), ())
            if slug and slug.lower() != ".md":
                # The right number on another title is some other folder's or project's record.
                yield found.start(), [c for c in candidates if _has_same_title(slug[:-3], c.file)]
                continue
            yield found.start(), candidates
            for number in _read_rest_of_list(text, found.end(), digits, bool(plural)):
                yield found.start(), numbered.get(number, ())


def _is_written_as_a_citation(words: str, gap: str, before: str) -> bool:
    """`D-24`, `see D24` and `Decision 24`, but not the code in `d-1`, `D1 = 0` or `decision_2`."""
    if words[:2].lower() == "de":
        return gap not in ("", "_", "/") or words[len("decision") + len(gap) :].startswith("0")
    if before.endswith(".md#"):
        return True
    is_announced = re.search(rf"(?i){_POINTER}|(?<!\w)\($", before) is not None
    is_dashed = gap in ("-", "‑") and not before.endswith("-")
    return words[0].isupper() and (is_dashed or (not gap and is_announced))


def _find_by_reference(text: str, table: CitationTable) -> _Named:
    """Finds citations such as `kx:7` and `Decision 0007`."""
    pattern = rf"(?:kx:|[Dd]ecision(?: record)?[- ](?=0\d\d))({_NUMBER})(?![-_][A-Za-z0-9])"
    for found in islice(re.finditer(pattern, text), _MOST_MATCHES):
        series = (numbered.get(int(found[1]), ()) for numbered in table.by_number.values())
        yield found.start(), list({e.file: e for entries in series for e in entries}.values())


def _read_rest_of_list(text: str, offset: int, first: str, plural: bool) -> Iterator[int]:
    """The 4 of "ADR-3, 4", but not the 3 of "ADR-0012, 3" or of "ADR-2, 3 retries"."""
    while found := re.compile(_LISTED).match(text, offset):
        digits, offset = found[1], found.end()
        if first.startswith("0") and len(digits) != len(first):
            return
        sure = plural or digits.startswith("0")
        if not sure and ("#" in found[0] or not re.compile(_LIST_GOES_ON).match(text, offset)):
            return
        yield int(digits)


def _find_by_name(text: str, table: CitationTable) -> _Named:
    lowered = text.replace("İ", "i").lower()  # Lowering that letter would shift the offsets.
    # Splitting is much faster than trying a pattern at every word, and few chunks can hold a name.
    chunks = " ".join(c for c in set(lowered.split()) if "-" in c or "kx:" in c or "." in c)
    for name in sorted(set(re.findall(_NAME, chunks))):
        if name in table.by_id or name in table.by_file_name:
            for offset in _find_whole_occurrences(name, lowered):
                yield offset, _resolve_name(name, _read_line_before(lowered, offset), table)


def _resolve_name(name: str, before: str, table: CitationTable) -> Sequence[Entry]:
    if before.endswith(table.schemes):
        return table.by_id.get(name, ())
    if entries := table.by_file_name.get(name):
        titled = _is_distinctive(strip_extension(name))
        # A web address needs a full title: many projects have an `adr/0001.md`.
        if not titled and table.is_foreign(before, name):
            return ()
        folders = [basename(get_record_folder(entry.file)).lower() + "/" for entry in entries]
        placed = tuple(e for e, f in zip(entries, folders, strict=True) if before.endswith(f))
        return placed or (entries if titled and not before.endswith("/") else ())
    is_announced = before.endswith("[[") or re.search(_POINTER, before)
    if _is_distinctive(name) or ("-" in name and is_announced):
        return () if before.endswith("/") else table.by_id[name]
    return ()


def _find_whole_occurrences(name: str, text: str) -> Iterator[int]:
    start = text.find(name)
    while start >= 0:
        around = text[max(start - 2, 0) : start + len(name) + 2]
        if name in re.findall(_NAME, around):
            yield start
        start = text.find(name, start + len(name))


def _is_distinctive(name: str) -> bool:
    words = [word for word in name.split("-") if len(word) >= _SHORTEST_WORD]
    return len(words) >= _WORDS_OF_A_BARE_ID or re.match(r"0\d{3}-[a-z]{3}", name) is not None


def _read_line_before(text: str, offset: int) -> str:
    return text[max(offset - _LOOK_BEHIND, 0) : offset].rpartition("\n")[2]


def _has_same_title(slug: str, file: str) -> bool:
    """Whether half of the slug's words are in the file's name, which may have been reworded."""
    words = set(re.findall("[a-z]+", slug.lower()))
    return 2 * len(words & set(re.findall("[a-z]+", get_record_stem(file).lower()))) >= len(words)


def _prefer_named_log(candidates: Sequence[Entry], text: str, offset: int) -> Sequence[Entry]:
    """Where each feature has a log, the line may say whose Decision 3 it means."""
    if len(candidates) < 2:
        return candidates
    line = _read_line_before(text, offset) + text[offset : offset + _LOOK_BEHIND].partition("\n")[0]
    words = set(re.findall(r"[\w-]++", line))
    sections = (entry for entry in candidates if get_source_file(entry.file) != entry.file)
    return [e for e in sections if basename(dirname(e.file)) in words] or candidates


def choose_nearest(candidates: Sequence[Entry], path: str) -> Sequence[Entry]:
    """Of entries that share a name, those in the citing file's part of the tree.

    Where one folder gave a number out twice, the reader gets both. Between folders it gets none.
    """
    candidates = [entry for entry in candidates if not is_archived(entry.file)] or candidates
    depths = [count_shared_folders(entry.file, path) for entry in candidates]
    nearest = [e for e, depth in zip(candidates, depths, strict=True) if depth == max(depths)]
    is_one_folder = len({get_record_folder(entry.file) for entry in nearest}) == 1
    return nearest if is_one_folder and len(nearest) <= _MOST_SHARING_A_NUMBER else ()
