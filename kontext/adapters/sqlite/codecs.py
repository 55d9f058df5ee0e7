"""Cached values as JSON. Never pickle: a cache may arrive in somebody else's archive."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields
from typing import Any, Generic, NamedTuple, TypeVar

from pyrsistent import pmap, pvector

from kontext.domain.knowledge.catalog import Record
from kontext.domain.knowledge.entry import Entry, Flaw
from kontext.domain.knowledge.landmarks import Landmarks
from kontext.domain.knowledge.layout import Shelf
from kontext.domain.knowledge.settings import KindSettings, Settings

T = TypeVar("T")


class Codec(NamedTuple, Generic[T]):
    dump: Callable[[T], Any]
    load: Callable[[Any], T]


PLAIN: Codec[Any] = Codec(lambda value: value, lambda form: form)
PATHS: Codec[list[str]] = Codec("\0".join, lambda form: form.split("\0") if form else [])
LANDMARKS: Codec[Landmarks] = Codec(
    lambda landmarks: [sorted(landmarks.files), landmarks.adr_folders],
    lambda form: Landmarks(frozenset(form[0]), tuple(Shelf(*shelf) for shelf in form[1])),
)

_ENTRY_DEFAULTS = [(field.name, field.default) for field in fields(Entry)]


def dump_entry(entry: Entry) -> dict[str, Any]:
    values = ((name, getattr(entry, name), default) for name, default in _ENTRY_DEFAULTS)
    return {
        name: value if isinstance(value, str) else list(value)
        for name, value, default in values
        if value != default
    }


def load_entry(form: dict[str, Any]) -> Entry:
    values: dict[str, Any] = {n: pvector(v) if type(v) is list else v for n, v in form.items()}
    return Entry(**values)


def dump_record(record: Record) -> list[Any]:
    return [record.file, record.entry and dump_entry(record.entry), *record[2:]]


def load_record(form: list[Any]) -> Record:
    file, entry, flaws, blobs, looks_like_adr = form
    flawed = tuple(Flaw(*flaw) for flaw in flaws) if flaws else ()
    return Record(file, entry and load_entry(entry), flawed, tuple(blobs), looks_like_adr)


def dump_settings(settings: Settings) -> list[Any]:
    lists = [list(settings.include), list(settings.exclude), list(settings.allowed_secrets)]
    numbers = [settings.budget_tokens, settings.threshold_commits]
    return [settings.store_dir, dict(settings.kinds), *numbers, *lists]


def load_settings(form: list[Any]) -> Settings:
    store_dir, kinds, budget, threshold, include, exclude, allowed = form
    by_kind = pmap({kind: KindSettings(*own) for kind, own in kinds.items()})
    return Settings(
        store_dir, by_kind, budget, threshold, pvector(include), pvector(exclude), pvector(allowed)
    )
