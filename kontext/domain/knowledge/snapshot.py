"""What one checkout knows, in its working tree or at one of its commits.

These values hold no adapter, so reading them never touches the disk.
"""

import zlib
from collections.abc import Collection, Mapping, Sequence
from enum import Enum
from types import MappingProxyType
from typing import NamedTuple

from pyrsistent import pmap

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.confirmations import Confirmation
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.settings import Settings
from kontext.domain.knowledge.well_known_files import WellKnownFiles
from kontext.domain.records.entry import Entry
from kontext.domain.records.findings import Finding
from kontext.domain.records.names import get_source_file
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.references import format_reference
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import fit_line

_NONE: Mapping[str, Sequence[str]] = MappingProxyType({})


class ViewMode(Enum):
    WORKING_TREE = "tree"
    REVISION = "at"
    PIN = "pin"  # an uninitialized submodule, at the commit that its gitlink names
    PIN_OF_REVISION = "pin-at"
    FALLBACK_BRANCH = "fallback"  # the branch that has a store, for a checkout that has none
    DEFAULT_BRANCH = "default"  # for a branch that has fallen behind it
    UNPINNED = "unpinned"  # a source next door, at its default branch


class View(NamedTuple):
    """The files that a question is answered from: a working tree, or one of its commits."""

    root: str  # where the checkout is, or would be
    relative_path: str  # from home, as references spell it
    dirs: GitDirs
    in_workspace: bool
    checkout: Checkout | None = None  # None unless this is the working tree
    mode: ViewMode = ViewMode.WORKING_TREE
    commit: str | None = None
    revision: str = ""  # the name that led to the commit

    def at(self, mode: ViewMode, commit: str, revision: str = "") -> "View":
        return self._replace(checkout=None, mode=mode, commit=commit, revision=revision)

    @property
    def origin(self) -> str:
        """Words for the revision; empty for the working tree."""
        if self.commit is None:
            return ""
        if self.mode is ViewMode.FALLBACK_BRANCH:
            return "from HEAD" if self.revision == "HEAD" else f"from branch {self.revision}"
        if self.mode in (ViewMode.DEFAULT_BRANCH, ViewMode.UNPINNED):
            return f"on {fit_line(self.revision, 60)}"
        if self.mode is not ViewMode.REVISION:
            return f"at its pinned commit {self.commit[:12]}"
        name = "" if self.commit.startswith(self.revision) else f" ({fit_line(self.revision, 60)})"
        return f"at {self.commit[:12]}{name}"

    @property
    def commit_in_references(self) -> str | None:
        # The path of an uninitialized submodule leads to its pin by itself.
        return None if self.mode is ViewMode.PIN else self.commit

    def file_ref(self, file: str) -> str:
        return format_reference("file", self.relative_path, file, self.commit_in_references)

    def commit_ref(self, commit: str) -> str:
        return format_reference("git", self.relative_path, commit[:12])


class CrossCheckoutMarks(NamedTuple):
    """What other checkouts and branches add to how entries are shown, by file."""

    label: str = ""  # why all of these entries apply to a checkout that does not hold them
    marks: Mapping[str, Sequence[str]] = _NONE
    supersedes: Mapping[str, Sequence[str]] = _NONE  # this and the next hold references
    superseded_by: Mapping[str, Sequence[str]] = _NONE


class CheckoutKnowledge(NamedTuple):
    view: View
    head: str | None
    settings: Settings
    settings_findings: Sequence[Finding]
    entry_folders: Sequence[EntryFolder]
    catalog: Catalog
    well_known: WellKnownFiles  # rules files, manifests and READMEs
    version: str  # changes whenever the catalog does
    ties: CrossCheckoutMarks = CrossCheckoutMarks()
    deleted: Collection[str] = ()  # the files of the entries that only HEAD still has

    def ref(self, entry: Entry) -> str:
        view, label = self.view, self.catalog.label(entry)
        # Whoever inherits a source next door opens its entries at its default branch anyway.
        commit = None if view.mode is ViewMode.UNPINNED else view.commit_in_references
        if entry.file in self.deleted:
            commit = self.head
        return format_reference("kx", view.relative_path, label, commit)

    def as_seen(
        self, shown: Sequence[Entry] | None, replaced: Collection[str] = ()
    ) -> "CheckoutKnowledge":
        """As seen by a checkout that inherits `shown` (None for all) and replaces some files."""
        files = "\0".join(entry.file for entry in shown or ()).encode(errors="surrogateescape")
        version = self.version if shown is None else f"{self.version} {zlib.crc32(files)}"
        return self._replace(catalog=self.catalog.as_seen(shown, replaced), version=version)

    def older_refs(self, entry: Entry) -> list[str]:
        own = map(self.ref, self.catalog.predecessors(entry))
        return [*own, *self.ties.supersedes.get(entry.file, ())]

    def newer_refs(self, entry: Entry) -> list[str]:
        own = map(self.ref, self.catalog.successors(entry))
        return [*own, *self.ties.superseded_by.get(entry.file, ())]


class Freshness(NamedTuple):
    """What git, the confirmations log and the inbox say about one checkout's entries."""

    knowledge: CheckoutKnowledge
    today: str
    committed: Mapping[str, str] | None  # HEAD's blob ids by file; None if all count as committed
    confirmations: Mapping[str, Sequence[Confirmation]]
    challenged_files: Collection[str | None]
    commits_since: Mapping[str, int]  # by file, for the entries that were asked about
    evidence_holds: Mapping[str, bool] = pmap()  # by file, where quotes can be checked
    # The default branch's blob ids by file. None if the entries were read from that branch.
    merged: Mapping[str, Sequence[str]] | None = None
    code_gone: Collection[str] = ()  # the files of entries whose code has been deleted

    def is_committed(self, entry: Entry) -> bool:
        """Whether HEAD holds the entry as it is now."""
        blobs = self.knowledge.catalog.records[entry.file].blobs
        if self.committed is None:
            return True
        return (
            self.committed.get(entry.file) or self.committed.get(get_source_file(entry.file))
        ) in blobs

    def is_settled(self, entry: Entry) -> bool:
        """Whether an entry is fit to show to an agent that did not ask.

        Many teams merge a proposal and never change its status, so being merged is enough for one.
        """
        status = self.knowledge.catalog.status(entry)
        is_agreed = status == "accepted" or (status == "proposed" and self._is_merged(entry))
        return is_agreed and self.is_committed(entry)

    def _is_merged(self, entry: Entry) -> bool:
        blobs = self.knowledge.catalog.records[entry.file].blobs
        file = get_source_file(entry.file)
        return self.merged is None or any(id in blobs for id in self.merged.get(file, ()))

    def confirmations_of(self, entry: Entry) -> Sequence[Confirmation]:
        return self.confirmations.get(self.knowledge.catalog.label(entry), ())
