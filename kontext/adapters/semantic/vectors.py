"""The vectors of texts, kept by their contents in a file that outlives kontext's versions."""

import hashlib
import sqlite3
import threading
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy

from kontext.adapters.cache.file import Cache, CacheDamage, transaction
from kontext.adapters.cache.search_index import IndexedUnit, SearchIndex
from kontext.adapters.errors import stop_if_cancelled
from kontext.adapters.semantic.model import Model, Vector
from kontext.domain.search.meaning import NearText, split_into_passages, weigh_closeness

_TABLE = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, checksum INTEGER, vector BLOB)"
_STORED_AS = "<f2"
_BATCH = 25
_MOST_VARIABLES = 900
_MOST_HELD, _MOST_ROWS_HELD = 256, 50_000


class _VectorFile(Cache):
    file_name = "vectors.sqlite3"

    def version(self) -> int:
        return 1


class _Section(NamedTuple):
    units: Vector
    kinds: Vector
    starts: Vector  # the row of each unit's first passage
    matrix: Vector


_held: dict[tuple[str, int], _Section] = {}  # The key is the model's checksum and the edition.
_holding = threading.Lock()


class Vectors:
    """One call's use of a model and of a clone's vectors."""

    def __init__(
        self,
        model: Model,
        common_dir: str,
        progress: Callable[[str, int, int], None],
        most_new: int,
    ) -> None:
        self.model = model
        self.texts = 0  # It counts the texts in the sections that were asked for.
        self.lacking = 0  # This many of them got no vector, because of `most_new`.
        self._common_dir, self._progress, self._allowance = common_dir, progress, most_new

    def nearest(
        self,
        index: SearchIndex,
        query: Vector,
        kinds: Collection[str],
        count: int,
        also: Collection[int],
    ) -> list[NearText]:
        """The nearest entries and documents of each section, and the units in `also`."""
        found = []
        for id, (units, their_kinds, starts, matrix) in self.of_sections(index).items():
            cosines = matrix @ query
            best = numpy.maximum.reduceat(cosines, starts)
            similarities: Vector = weigh_closeness(cosines[starts], best)
            order = numpy.argsort(-similarities, kind="stable")
            wanted = order[numpy.isin(their_kinds, list(kinds))[order]][:count].tolist()
            for row in {*wanted, *numpy.flatnonzero(numpy.isin(units, list(also))).tolist()}:
                found.append(NearText(int(units[row]), id, float(similarities[row])))
        return found

    def similarities(self, query: Vector, texts: Sequence[str]) -> list[float]:
        vectors = self._load_or_embed(texts, len(texts))
        return [float(vectors[text] @ query) for text in texts]

    def of_sections(self, index: SearchIndex) -> dict[int, _Section]:
        """Entries come first, so that they are whole even where documents are not."""
        found, self.texts, self.lacking = {}, 0, 0
        for category in ("entry", "doc"):
            for each in index.synced.values():
                if each.size.category == category and each.size.texts:
                    self.texts += each.size.texts
                    key = self.model.checksum, each.edition
                    found[each.id] = _held.get(key) or self._build(key, index.every_unit(each.id))
        return found

    def _build(self, key: tuple[str, int], units: Mapping[int, IndexedUnit]) -> _Section:
        texts = {id: split_into_passages(each.unit) for id, each in units.items()}
        # Openings come first, so that every text is found by something as soon as can be.
        wanted = [own[0] for own in texts.values()] + [t for own in texts.values() for t in own[1:]]
        vectors = self._load_or_embed(wanted, self._allowance)
        ids = [id for id, own in texts.items() if own[0] in vectors]
        rows = [[vectors[text] for text in texts[id] if text in vectors] for id in ids]
        section = _Section(
            numpy.array(ids),
            numpy.array([units[id].unit.kind for id in ids]),
            numpy.cumsum([0, *map(len, rows)])[:-1],
            numpy.array([row for own in rows for row in own]).reshape(-1, self.model.size),
        )
        lacking = sum(any(text not in vectors for text in own) for own in texts.values())
        self.lacking += lacking
        if not lacking:
            with _holding:
                _held[key] = section
                while len(_held) > _MOST_HELD or _count_rows_held() > max(
                    _MOST_ROWS_HELD, len(wanted)
                ):
                    del _held[next(iter(_held))]
        return section

    def _load_or_embed(self, texts: Sequence[str], most_new: int) -> dict[str, Vector]:
        keys = {text: self._make_key(text) for text in texts}
        with closing(_VectorFile(self._common_dir, "")) as file:
            stored = file.use(lambda db: _recall(db, list(keys.values()))) if keys else {}
            new = [text for text, key in keys.items() if key not in stored][: max(most_new, 0)]
            self._allowance -= len(new)
            for done in range(0, len(new), _BATCH):
                stop_if_cancelled()
                self._progress("Embedding", done, len(new))
                batch = {
                    keys[text]: self.model.embed(text).astype(_STORED_AS).tobytes()
                    for text in new[done : done + _BATCH]
                }
                file.use(lambda db: _store(db, batch))  # noqa: B023 (called at once)
                stored |= batch
        return {
            text: numpy.frombuffer(stored[key], _STORED_AS).astype("float32")
            for text, key in keys.items()
            if key in stored
        }

    def _make_key(self, text: str) -> bytes:
        return hashlib.sha256(f"{self.model.checksum}{text}".encode(errors="replace")).digest()[:16]


def _count_rows_held() -> int:
    return sum(len(section.matrix) for section in _held.values())


def _recall(db: sqlite3.Connection, keys: Sequence[bytes]) -> dict[bytes, bytes]:
    db.execute(_TABLE)
    found = {}
    for at in range(0, len(keys), _MOST_VARIABLES):
        some = keys[at : at + _MOST_VARIABLES]
        asked = f"SELECT * FROM vectors WHERE key IN ({','.join('?' * len(some))})"
        for key, checksum, vector in db.execute(asked, some):
            if not isinstance(vector, bytes) or zlib.crc32(vector) != checksum:
                raise CacheDamage("a checksum does not match")
            found[key] = vector
    return found


def _store(db: sqlite3.Connection, batch: Mapping[bytes, bytes]) -> None:
    with transaction(db):
        db.execute(_TABLE)
        rows = [(key, zlib.crc32(vector), vector) for key, vector in batch.items()]
        db.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)
