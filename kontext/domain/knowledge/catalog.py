"""One checkout's entries together: their names, how they relate, and what they govern."""

import re
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple, TypeVar

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.domain import reasons
from kontext.domain.knowledge.layout import is_archived
from kontext.domain.records.entry import INACTIVE_STATUSES, PARTLY, Audience, Entry
from kontext.domain.records.findings import Finding
from kontext.domain.records.format_registry import RECORD_SUFFIXES
from kontext.domain.records.globs import (
    FileIndex,
    Focus,
    Glob,
    Specificity,
    attach_exclusions,
    compile_glob,
)
from kontext.domain.records.names import (
    find_series,
    get_record_folder,
    get_record_stem,
    get_source_file,
    identify_number,
    parse_number_reference,
    parse_record_number,
    parse_series_reference,
)
from kontext.domain.refusals import Refusal
from kontext.domain.routing.references import format_reference

_Key = TypeVar("_Key")
_PARTLY = re.compile(rf"\b{PARTLY}\b", re.IGNORECASE)

_MOST_LINKS = 100


class Record(NamedTuple):
    """One file of a store, as it was read."""

    file: str
    entry: Entry | None  # None if it could not be read
    findings: tuple[Finding, ...] = ()
    blobs: tuple[str, ...] = ()  # the ids that git could give its bytes
    looks_like_adr: bool = False
    has_decision: bool = False  # a section with that name
    links: Sequence[str] = ()  # what its text names as `[[id]]`
    audience: Audience | None = None
    series: str = ""  # what its text puts before its own number, such as the `se` of SE-0042


@dataclass(frozen=True, eq=False)
class _Index:
    """Tables for looking up a checkout's entries. Each is built on first use."""

    entries: PVector[Entry]

    @cached_property
    def by_id(self) -> Mapping[str, Sequence[Entry]]:
        return _group((entry.id, entry) for entry in self.entries)

    @cached_property
    def by_stem(self) -> Mapping[str, Sequence[Entry]]:
        return _group((get_record_stem(entry.file).lower(), entry) for entry in self.entries)

    @cached_property
    def by_number(self) -> Mapping[tuple[str, int], Sequence[Entry]]:
        """By series and number. A bare number matches every series, and `TEP-7` matches `teps/`."""
        numbered = []
        series = find_series(entry.file for entry in self.entries)
        for entry in (entry for entry in self.entries if entry.file in series):
            prefix, number = series[entry.file]
            folder = get_record_folder(entry.file).rpartition("/")[2].lower().removesuffix("s")
            labels = {"", prefix.lower().strip("-_ "), folder}
            numbered += [((label, number), entry) for label in labels]
        # A number that was given out again means the record that is not in the archive.
        current = _group((key, entry) for key, entry in numbered if not is_archived(entry.file))
        return MappingProxyType({**_group(numbered), **current})

    @cached_property
    def by_pattern(self) -> Sequence[tuple[Glob, Sequence[Entry]]]:
        governed = _group(
            (text, entry) for entry in self.entries for text in attach_exclusions(entry.paths)
        )
        return tuple((compile_glob(text), entries) for text, entries in governed.items())

    def look_up(self, name: str) -> Sequence[Entry]:
        if name in self.by_id:
            return self.by_id[name]
        if "~" in name:
            sharing = self.by_id.get(name.rpartition("~")[0], ())
            return tuple(entry for entry in sharing if _make_unique_label(entry) == name)
        if (number := parse_number_reference(name)) is not None:
            label = name.rstrip("0123456789").lower().strip("-_ #")
            return self.by_number.get((label, number)) or self.by_number.get(("", number), ())
        stem = get_record_stem(name) if name.lower().endswith(RECORD_SUFFIXES) else name
        if found := self.by_stem.get(stem.lower()):
            return found
        in_series = parse_series_reference(name)
        return self.by_number.get(in_series, ()) if in_series else ()

    def resolve(self, name: str, source: Entry) -> Entry | None:
        found = [e for e in self.look_up(name.removeprefix("kx:")) if e.file != source.file]
        if len(found) > 1:
            found = [
                e for e in found if get_record_folder(e.file) == get_record_folder(source.file)
            ]
        if len(found) > 1:  # `ADR-003` and `RFC-003` may lie side by side
            found = [e for e in found if _get_series(e) == _get_series(source)]
        return found[0] if len(found) == 1 else None


class _Supersession(NamedTuple):
    """Which entries supersede which, by file."""

    successors: Mapping[str, Sequence[Entry]]
    predecessors: Mapping[str, Sequence[Entry]]
    replaced: frozenset[str]  # these count as superseded, whatever status they state


@dataclass(frozen=True, eq=False, init=False)
class Catalog:
    """Immutable, because a server shares one catalog between its calls and threads.

    Its maps are read-only views of dicts. A `PMap` would lose the order of the files, and is
    several times slower to build and to look up.
    """

    records: Mapping[str, Record]  # by file, sorted
    entries: PVector[Entry]  # those that are shown
    _index: _Index
    _supersession: _Supersession
    _shown: frozenset[str] | None = None  # files; None if all are shown
    left_out: frozenset[str] = frozenset()  # files of the records for other repositories

    def __init__(self, records: Iterable[Record]) -> None:
        by_file = {record.file: record for record in sorted(records, key=lambda r: r.file)}
        index = _Index(pvector([record.entry for record in by_file.values() if record.entry]))
        vars(self).update(
            records=MappingProxyType(by_file),
            entries=index.entries,
            _index=index,
            _supersession=_trace_supersession(index),
        )

    def as_seen(
        self,
        shown: Sequence[Entry] | None,
        replaced: Collection[str],
        left_out: Collection[str] | None = None,
    ) -> "Catalog":
        """A copy for another checkout, which takes only some entries and replaces some files."""
        if shown is None and not replaced and (left_out is None or self.left_out == set(left_out)):
            return self
        # The copy shares the index with the original, which outlives the call.
        seen = object.__new__(Catalog)
        vars(seen).update(
            records=self.records,
            entries=self.entries if shown is None else pvector(shown),
            _index=self._index,
            _supersession=self._supersession._replace(
                replaced=self._supersession.replaced.union(replaced)
            ),
            left_out=self.left_out if left_out is None else frozenset(left_out),
            _shown=self._shown if shown is None else frozenset(entry.file for entry in shown),
        )
        vars(seen)["active"] = pvector(filter(seen.is_active, self.active))  # already sorted
        return seen

    @cached_property
    def files(self) -> Collection[str]:
        """The files that hold the records. A log holds many."""
        return frozenset(map(get_source_file, self.records))

    @cached_property
    def has_proposals(self) -> bool:
        return any(entry.status == "proposed" for entry in self.entries)

    @cached_property
    def unreadable(self) -> PVector[Finding]:
        return pvector(
            r.findings[0] for r in self.records.values() if r.entry is None and r.findings
        )

    def status(self, entry: Entry) -> str:
        """The status that holds, which another entry may have changed."""
        if entry.file in self._supersession.replaced and entry.status not in INACTIVE_STATUSES:
            return "superseded"
        return entry.status

    def is_retired(self, entry: Entry) -> bool:
        return self.status(entry) in INACTIVE_STATUSES

    def is_active(self, entry: Entry) -> bool:
        return self.status(entry) not in INACTIVE_STATUSES and self.shows(entry)

    def applies(self, entry: Entry) -> bool:
        """Whether it is active, and not meant for other repositories alone."""
        return self.is_active(entry) and entry.file not in self.left_out

    @cached_property
    def audiences(self) -> Mapping[str, Audience]:
        """By file, for the records that state one."""
        return {file: r.audience for file, r in self.records.items() if r.audience and r.entry}

    @cached_property
    def unclear_names(self) -> Sequence[str]:
        """The items of `applies_to`, each of which may be a repository or a path."""
        return sorted({name for each in self.audiences.values() for name in each.applies_to})

    def shows(self, entry: Entry) -> bool:
        return self._shown is None or entry.file in self._shown

    @cached_property
    def active(self) -> PVector[Entry]:
        """The entries that are shown and not retired, newest first."""
        return pvector(sort_newest_first(filter(self.is_active, self.entries)))

    @cached_property
    def general(self) -> PVector[Entry]:
        """The active entries that name no paths, the broadest kind first."""
        unscoped = (e for e in self.active if not e.paths and e.file not in self.left_out)
        return pvector(
            sorted(unscoped, key=lambda e: (e.kind != "architecture", e.kind != "convention"))
        )

    @cached_property
    def everywhere(self) -> PVector[Entry]:
        """A convention that names no paths holds everywhere."""
        return pvector(
            e for e in self.active if e.kind == "convention" and not e.paths and self.applies(e)
        )

    def successors(self, entry: Entry) -> Sequence[Entry]:
        return self._supersession.successors.get(entry.file, ())

    def replacements(self, entry: Entry) -> Iterator[Entry]:
        """The chain that replaced an entry, nearest first. It may be long, so it is lazy."""
        last, seen = entry, {entry.file}
        while self.status(last) == "superseded":
            newer = [each for each in self.successors(last) if each.file not in seen]
            if not newer:
                break
            yield from newer
            seen.update(each.file for each in newer)
            last = newer[-1]

    def is_in_circle(self, entry: Entry) -> bool:
        """Whether the entry is replaced, in the end, by one that it supersedes."""
        if entry.file not in self._files_leading_to_circles:
            return False
        older = {each.file for each in self.predecessors(entry)}
        return any(newer.file in older for newer in self.replacements(entry))

    @cached_property
    def _files_leading_to_circles(self) -> frozenset[str]:
        """Remove each chain entry by entry, starting at its newest. What is left has no end."""
        waiting = {file: len(newer) for file, newer in self._supersession.successors.items()}
        ends = [file for file in self._supersession.predecessors if file not in waiting]
        while ends:
            for older in self._supersession.predecessors.get(ends.pop(), ()):
                waiting[older.file] -= 1
                if not waiting[older.file]:
                    ends.append(older.file)
        return frozenset(file for file, count in waiting.items() if count)

    def predecessors(self, entry: Entry) -> Sequence[Entry]:
        return self._supersession.predecessors.get(entry.file, ())

    def label(self, entry: Entry) -> str:
        """The id, with a mark of the file where several entries share it."""
        return entry.id if len(self._index.by_id[entry.id]) == 1 else _make_unique_label(entry)

    def namesakes(self, name: str) -> Sequence[Entry]:
        """The entries that a whole label, id, stem or ADR number stands for."""
        return self._index.look_up(name)

    def referent(self, name: str, source: Entry) -> Entry | None:
        """The one entry that `source` means by a name; among several, the one in its own folder."""
        return self._index.resolve(name, source)

    def find(
        self, name: str, root: str, relative_path: str, *, whole: bool
    ) -> Result[Entry, Refusal]:
        """The entry that a caller means. A unique prefix will do unless `whole` is asked for."""
        exact = self.namesakes(name)
        found = exact or [entry for entry in self.entries if name and entry.id.startswith(name)]
        if not found:
            return Failure(reasons.UNKNOWN_ENTRY(name=name, root=root))
        if len(found) == 1 and (exact or not whole):
            return Success(found[0])
        candidates = ", ".join(
            format_reference("kx", relative_path, self.label(entry)) for entry in found[:12]
        )
        reason = reasons.INEXACT_ID if whole and not exact else reasons.AMBIGUOUS_ID
        return Failure(reason(name=name, candidates=candidates))

    @cached_property
    def has_floating_patterns(self) -> bool:
        return any(pattern.floats for pattern, _ in self._index.by_pattern)

    def names(self, path: str) -> bool:
        """Whether a pattern is about this path in particular, and not about everything."""
        focus = Focus(path)
        return any(p.overlaps(focus) and any(p.specificity()) for p, _ in self._index.by_pattern)

    def governing(self, foci: Sequence[Focus], *, inactive_too: bool = False) -> list[Entry]:
        """The entries that govern any of the foci, most specific first, then newest first."""
        return self._rank_matches(lambda pattern: any(map(pattern.overlaps, foci)), inactive_too)

    def governing_files(self, files: Iterable[str]) -> list[Entry]:
        """Like `governing`, for the files of a change, which may be very many."""
        index = FileIndex(files)
        return self._rank_matches(lambda pattern: index.has_match(pattern.text), inactive_too=False)

    def _rank_matches(self, applies: Callable[[Glob], bool], inactive_too: bool) -> list[Entry]:
        best: dict[str, tuple[Specificity, Entry]] = {}
        for pattern, entries in self._index.by_pattern:
            if applies(pattern):
                score = pattern.specificity()
                for entry in entries:
                    if entry.file not in best or best[entry.file][0] < score:
                        best[entry.file] = score, entry
        found = filter(self.shows if inactive_too else self.applies, (e for _, e in best.values()))
        return sorted(sort_newest_first(found), key=lambda entry: best[entry.file][0], reverse=True)


def sort_newest_first(entries: Iterable[Entry]) -> list[Entry]:
    by_file = sorted(entries, key=lambda entry: entry.file)
    return sorted(by_file, key=lambda entry: entry.date or "", reverse=True)


def find_wiki_links(prose: str) -> tuple[str, ...]:
    """From `[[id]]`, `[[id#section]]` and `[[id|label]]`, outside code spans."""
    found = re.findall(
        r"`[^`\n]*+`|\[\[(\w[\w.:~/-]{0,200}+)(?:[#|][^\[\]\n]{0,200}+)?\]\](?!\()", prose
    )
    return tuple(dict.fromkeys(filter(None, found)))[:_MOST_LINKS]


def find_inactive_foundations(catalog: Catalog, entry: Entry) -> Iterator[Entry]:
    """The retired entries that an active one extends or links to, except those that it replaced."""
    names = (*entry.extends, *catalog.records[entry.file].links)
    for other in dict.fromkeys(filter(None, (catalog.referent(name, entry) for name in names))):
        if not catalog.is_active(other) and catalog.is_active(entry):
            is_heir = entry in (*catalog.successors(other), *catalog.replacements(other))
            yield from () if is_heir else [other]


def find_dangling_links(catalog: Catalog, entry: Entry) -> list[str]:
    """A name with a path is another checkout's, and is not looked up."""
    names = catalog.records[entry.file].links
    return [n for n in names if "/" not in n and not catalog.namesakes(n.removeprefix("kx:"))]


def _get_series(entry: Entry) -> str:
    return found[0] if (found := identify_number(entry.file)) else ""


def _make_unique_label(entry: Entry) -> str:
    return f"{entry.id}~{zlib.crc32(entry.file.encode(errors='surrogateescape')):08x}"


def _group(pairs: Iterable[tuple[_Key, Entry]]) -> Mapping[_Key, Sequence[Entry]]:
    groups: dict[_Key, list[Entry]] = {}
    for key, entry in pairs:
        groups.setdefault(key, []).append(entry)
    return MappingProxyType(dict(zip(groups, map(tuple, groups.values()), strict=True)))


def _trace_supersession(index: _Index) -> _Supersession:
    pairs: dict[tuple[str, str], tuple[Entry, Entry]] = {}
    replaced = set()
    for old, new, is_binding in _list_supersession_claims(index):
        if old is None or new is None:
            continue
        pairs[old.file, new.file] = old, new
        # A successor that was itself replaced does not bring its predecessor back.
        is_in_force = is_binding and new.status in ("accepted", "superseded")
        if is_in_force and not _PARTLY.search(old.raw_status):
            replaced.add(old.file)
    return _Supersession(
        _group((old.file, new) for old, new in pairs.values()),
        _group((new.file, old) for old, new in pairs.values()),
        frozenset(replaced),
    )


def _list_supersession_claims(index: _Index) -> Iterator[tuple[Entry | None, Entry | None, bool]]:
    """The older entry, the newer one, and whether the claim can change the older one's status."""
    for entry in index.entries:
        for name in entry.supersedes:
            yield index.resolve(name, entry), entry, True
        for name in entry.superseded_by:
            is_adr = entry.style != "frontmatter"
            successor = index.resolve(name, entry)
            # A link goes stale when its record is renamed, but still has the right number.
            if successor is None and is_adr and (number := parse_record_number(f"{name}.md")):
                successor = index.resolve(str(number), entry)
            yield entry, successor, not is_adr
