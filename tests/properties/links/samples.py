from pyrsistent import pvector

from kontext.domain.knowledge.catalog import Catalog, Record
from kontext.domain.records.entry import Entry


def record(file, status="accepted", paths=(), superseded_by=()):
    name = file.rpartition("/")[2].removesuffix(".md")
    lists = {"paths": pvector(paths), "superseded_by": pvector(superseded_by)}
    return Entry(file, name, "decision", name, status, style="nygard", **lists)


def catalog_of(entries):
    return Catalog(Record(entry.file, entry) for entry in entries)
