"""Cached values as JSON. Never pickle: a cache may arrive in somebody else's archive.

Use `make_typed_codec` for a new value. The other codecs are for what every hook reads, which
cannot afford to import msgspec.
"""

from collections.abc import Callable
from dataclasses import astuple, fields
from typing import Any, Generic, NamedTuple, TypeVar

from pyrsistent import pmap, pvector

from kontext.domain.knowledge.catalog import Record
from kontext.domain.knowledge.confirmations import Confirmation
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.settings import Inherit, KindSettings, Settings
from kontext.domain.knowledge.well_known_files import WellKnownFiles
from kontext.domain.records.entry import Audience, Entry
from kontext.domain.records.findings import Finding

T = TypeVar("T")


class Codec(NamedTuple, Generic[T]):
    dump: Callable[[T], Any]
    load: Callable[[Any], T]


def make_typed_codec(kind: type[T]) -> Codec[T]:
    from kontext.adapters.typed_json import from_plain, to_plain

    return Codec(to_plain, lambda form: from_plain(kind, form))


PLAIN: Codec[Any] = Codec(lambda value: value, lambda form: form)
PATHS: Codec[list[str]] = Codec("\0".join, lambda form: form.split("\0") if form else [])
WELL_KNOWN: Codec[WellKnownFiles] = Codec(
    lambda well_known: [sorted(well_known.files), well_known.adr_folders],
    lambda form: WellKnownFiles(
        frozenset(form[0]), tuple(EntryFolder(*entry_folder) for entry_folder in form[1])
    ),
)

CONFIRMATIONS: Codec[dict[str, list[Confirmation]]] = Codec(
    lambda by_id: by_id,
    lambda form: {id: [Confirmation(*row) for row in rows] for id, rows in form.items()},
)
_ENTRY_DEFAULTS = [(field.name, field.default) for field in fields(Entry)]
_ENTRY_LISTS = frozenset(name for name, default in _ENTRY_DEFAULTS if default == pvector())


def dump_entry(entry: Entry) -> dict[str, Any]:
    values = ((name, getattr(entry, name), default) for name, default in _ENTRY_DEFAULTS)
    return {
        name: value if isinstance(value, str) else list(value)
        for name, value, default in values
        if value != default
    }


def load_entry(form: dict[str, Any]) -> Entry:
    # Filled as `copy` would fill it: a frozen dataclass's constructor is five times slower.
    entry = object.__new__(Entry)
    vars(entry).update(form)
    for name in _ENTRY_LISTS.intersection(form):
        vars(entry)[name] = pvector(form[name])
    return entry


def dump_record(record: Record) -> list[Any]:
    return [
        record.file,
        record.entry and dump_entry(record.entry),
        list(map(astuple, record.findings)),
        *record[3:],
    ]


def load_record(form: list[Any]) -> Record:
    file, entry, findings, blobs, is_adr, decides, links, audience, series = form
    found = tuple(Finding(*finding) for finding in findings) if findings else ()
    entry, audience = entry and load_entry(entry), audience and Audience(*audience)
    return Record(file, entry, found, tuple(blobs), is_adr, decides, links, audience, series)


def dump_settings(settings: Settings) -> list[Any]:
    lists = [settings.include, settings.exclude, settings.allowed_secrets, settings.records]
    numbers = [settings.budget_tokens, settings.session_tokens, settings.threshold_commits]
    return [
        settings.store_dir,
        dict(settings.kinds),
        *numbers,
        *map(list, lists),
        [*settings.inherit],
        settings.discover,
    ]


def load_settings(form: list[Any]) -> Settings:
    store_dir, kinds, budget, session, threshold, *lists, inherit, discover = form
    by_kind = pmap({kind: KindSettings(*own) for kind, own in kinds.items()})
    lists.append(map(load_inherit, inherit))
    values = [budget, session, threshold, *map(pvector, lists), discover]
    return Settings(store_dir, by_kind, *values)


def load_inherit(form: list[Any]) -> Inherit:
    return Inherit(form[0], tuple(form[1]), *form[2:])
