"""Snapshots built by hand."""

from pyrsistent import pvector

from kontext.domain.knowledge.catalog import Catalog, Record
from kontext.domain.knowledge.settings import Settings
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, View
from kontext.domain.knowledge.well_known_files import WellKnownFiles
from kontext.domain.records.entry import Entry
from kontext.domain.routing.git_dirs import GitDirs


def record(id, blob, status="accepted", tags=(), supersedes=()):
    lists = {"tags": pvector(tags), "supersedes": pvector(supersedes), "paths": pvector(["*.py"])}
    return Record(f"{id}.md", Entry(f"{id}.md", id, "decision", id, status, **lists), (), (blob,))


def knowledge(root, records=(), settings=Settings()):  # noqa: B008 (immutable)
    view = View(root, root.lstrip("/"), GitDirs(root, f"{root}/.git", f"{root}/.git"), True)
    well_known = WellKnownFiles(frozenset(), ())
    return CheckoutKnowledge(view, None, settings, (), (), Catalog(records), well_known, root)
