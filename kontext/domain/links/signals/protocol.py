"""What a signal is, and the snapshots from which it decides.

The facts about a file are kept apart from the entries that it may be linked to, because the two
need not belong to one checkout.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from kontext.domain.links.citations import LinkableEntries
from kontext.domain.links.scores import Scores
from kontext.domain.records.entry import Entry
from kontext.domain.search.words import Stemmer

Rows = Mapping[str, Any]
"""Rows of a signal's table by their keys. They are stored as JSON, so tuples come back as lists."""

NOTHING: Mapping[str, Any] = MappingProxyType({})


class LinkCommit(NamedTuple):
    """The entries that a commit cites and changes, and the other files that it touches."""

    files: Sequence[str]
    cites: Sequence[str]
    changes: Sequence[str]


class CitingFile(NamedTuple):
    """The entries that a committed file cites, and how many indexed commits touched the file."""

    entries: Sequence[str]
    commits: int


class FileFacts(NamedTuple):
    """What is known of one file. For a call's later files, that is only the path and the text."""

    path: str
    text: str
    former_paths: Sequence[str] = ()
    # These entries' `paths` still name the file by one of its former paths, which is the value.
    left_behind: Mapping[str, str] = NOTHING
    commits: Sequence[LinkCommit] = ()  # They are the newest that touched the file.
    citing_files: Mapping[str, CitingFile] = NOTHING  # They are those of the whole checkout.
    folder_size: int = 0  # It counts the files directly in this file's folder.


class FolderFacts(NamedTuple):
    """What is known of one folder."""

    path: str
    citations: Mapping[str, Iterable[str]]  # Each file in it has the entries that it cites.
    commits: Sequence[LinkCommit] = ()


class CheckoutFacts(NamedTuple):
    """What is known of a whole checkout, for going from an entry to its files."""

    citing_files: Mapping[str, CitingFile]
    commits: Sequence[LinkCommit]  # They are those that cite an entry.


class Lookup(NamedTuple):
    """What a signal asked of its table for one file, and the rows that were there."""

    asked: Mapping[str, Any] = NOTHING
    rows: Rows = NOTHING
    entry_count: int = 0  # The table was built from this many entries.


class Table(NamedTuple):
    """How a signal indexes the entries' texts, so that a query need not read them."""

    covers: Callable[[Entry], bool]
    # It takes an entry and its body. The result is kept as JSON until the entry changes.
    read_entry: Callable[[Entry, str, Stemmer], Any]
    # It takes those results by entry, and the tracked files if the table `uses_files`.
    build: Callable[[Mapping[str, Any], Sequence[str]], Rows]
    # It gives the keys of the rows that a file needs, each with whatever scoring needs of it.
    ask: Callable[[FileFacts, Stemmer], Mapping[str, Any]]
    seconds_per_entry: float  # A hook does not start a `build` for which it has no time.
    uses_files: bool = False


class Support(NamedTuple):
    """One reason to say that an entry is about a file or folder. A weight of 1 is certain."""

    place: str
    weight: float
    detail: str


class Signal(NamedTuple):
    """One way in which an entry can be tied to a file."""

    kind: str  # Answers publish it as `because[].kind`.
    score_file: Callable[[FileFacts, LinkableEntries, Lookup], Scores]
    # This amount makes half a case for a link. It is the only weight between signals.
    half_a_case: float
    # It is given the rows whose keys are the folder, a folder above it or a path beneath it.
    score_folder: Callable[[FolderFacts, Rows], Scores] | None = None
    # It is given an entry's file and every row. Proposed `paths` rest on what it finds.
    find_places: Callable[[str, CheckoutFacts, Rows], Iterable[Support]] | None = None
    table: Table | None = None
    # An entry with `paths` has said where it applies, and only a direct signal extends that.
    is_direct: bool = False
    # The edit hook usually interrupts only for a link that two signals support.
    interrupts_alone: bool = False
    interrupts_if_ahead: bool = False  # It does so alone where no other entry comes close.
    # As a link's only reason, it needs at least this score, and this share of the best link's.
    floor_alone: tuple[float, float] = (0.0, 0.0)
