"""What one checkout knows. These values hold no adapter, so reading them never touches the disk."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from pyrsistent import pmap

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.confirmations import Confirmation
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.findings import Finding
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.settings import Settings
from kontext.domain.knowledge.view import View
from kontext.domain.knowledge.well_known_files import WellKnownFiles
from kontext.domain.refusals import Note
from kontext.domain.routing.references import reference

_NONE: Mapping[str, Sequence[str]] = MappingProxyType({})


class Ties(NamedTuple):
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
    notes: Sequence[Note] = ()
    ties: Ties = Ties()

    def ref(self, entry: Entry) -> str:
        view, label = self.view, self.catalog.label(entry)
        return reference("kx", view.relative_path, label, view.commit_in_references)

    def as_seen(
        self, shown: Sequence[Entry] | None, replaced: Collection[str] = ()
    ) -> CheckoutKnowledge:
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
    notes: Sequence[Note] = ()
    evidence_holds: Mapping[str, bool] = pmap()  # by file, where quotes can be checked

    def is_committed(self, entry: Entry) -> bool:
        """Whether HEAD holds the entry as it is now."""
        blobs = self.knowledge.catalog.records[entry.file].blobs
        return self.committed is None or self.committed.get(entry.file) in blobs

    def is_settled(self, entry: Entry) -> bool:
        """Accepted and committed, and so fit to show to an agent that did not ask."""
        return self.knowledge.catalog.status(entry) == "accepted" and self.is_committed(entry)

    def confirmations_of(self, entry: Entry) -> Sequence[Confirmation]:
        return self.confirmations.get(self.knowledge.catalog.label(entry), ())
