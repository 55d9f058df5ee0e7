"""The link index's rows. Commits are shared; the rest belongs to one checkout and view mode."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from kontext.adapters.cache.file import CacheDamage, detect_damage, transaction

_TABLES = (
    "link_scopes (id INTEGER PRIMARY KEY, root BLOB, mode BLOB, UNIQUE (root, mode))",
    """link_rows (scope INTEGER, part TEXT, key BLOB, value BLOB, PRIMARY KEY (scope, part, key))
        WITHOUT ROWID""",
    "link_commits (number INTEGER PRIMARY KEY, id TEXT UNIQUE, files BLOB, message TEXT)",
    """link_cites (owner BLOB, number INTEGER, names TEXT, cites BLOB, PRIMARY KEY (owner, number))
        WITHOUT ROWID""",
    "link_touches (path BLOB, number INTEGER, PRIMARY KEY (path, number)) WITHOUT ROWID",
    "link_renames (new BLOB, number INTEGER, old BLOB, PRIMARY KEY (new, number)) WITHOUT ROWID",
    "link_moves (old BLOB, number INTEGER, new BLOB, PRIMARY KEY (old, number)) WITHOUT ROWID",
    """link_members (scope INTEGER, number INTEGER, position INTEGER, PRIMARY KEY (scope, number))
        WITHOUT ROWID""",
)
_MOST_VARIABLES = 900
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class LinkTables:
    """Values in JSON, each under a part of the index, such as `citers`, and a key."""

    def __init__(self, db: sqlite3.Connection, root: str, mode: str) -> None:
        self.db = db
        place = os.fsencode(root), os.fsencode(mode)
        find = "SELECT id FROM link_scopes WHERE root = ? AND mode = ?"
        is_made = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'link_members'").fetchone()
        if not (is_made and (row := db.execute(find, place).fetchone())):
            with transaction(db):
                for table in _TABLES:
                    db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
                self._forget_removed_checkouts()
                db.execute("INSERT OR IGNORE INTO link_scopes VALUES (NULL, ?, ?)", place)
                row = db.execute(find, place).fetchone()
        self.scope: int = row[0]

    def get(self, part: str, keys: Iterable[str]) -> dict[str, Any]:
        asked = list(map(os.fsencode, keys))
        found: dict[str, Any] = {}
        for at in range(0, len(asked), _MOST_VARIABLES):
            some = asked[at : at + _MOST_VARIABLES]
            found |= self._select(part, f"key IN ({','.join('?' * len(some))})", *some)
        return found

    def one(self, part: str, key: str) -> Any:
        return self.get(part, [key]).get(key)

    def starting(self, part: str, prefix: str = "") -> dict[str, Any]:
        first = os.fsencode(prefix)
        return self._select(part, "key >= ? AND key < ?", first, first + b"\xff\xff")

    def keys(self, part: str) -> set[str]:
        rows = self.db.execute(
            "SELECT key FROM link_rows WHERE scope = ? AND part = ?", (self.scope, part)
        )
        with detect_damage():
            return {os.fsdecode(key) for [key] in rows}

    def put(self, part: str, rows: Mapping[str, object]) -> None:
        """The caller holds a transaction, as for `delete` and `replace`."""
        encoded = ((self.scope, part, os.fsencode(key), encode_row(v)) for key, v in rows.items())
        self.db.executemany("REPLACE INTO link_rows VALUES (?, ?, ?, ?)", encoded)

    def delete(self, part: str, keys: Iterable[str]) -> None:
        rows = ((self.scope, part, os.fsencode(key)) for key in keys)
        self.db.executemany("DELETE FROM link_rows WHERE scope = ? AND part = ? AND key = ?", rows)

    def replace(self, part: str, rows: Mapping[str, object]) -> None:
        self.db.execute("DELETE FROM link_rows WHERE scope = ? AND part = ?", (self.scope, part))
        self.put(part, dict(sorted(rows.items())))

    def _select(self, part: str, where: str, *values: bytes) -> dict[str, Any]:
        query = f"SELECT key, value FROM link_rows WHERE scope = ? AND part = ? AND {where}"
        rows = self.db.execute(query, (self.scope, part, *values)).fetchall()
        with detect_damage():
            decoded = decode_rows([value for _, value in rows])
            return dict(zip((os.fsdecode(key) for key, _ in rows), decoded, strict=True))

    def _forget_removed_checkouts(self) -> None:
        with detect_damage():
            scopes = self.db.execute("SELECT id, root FROM link_scopes").fetchall()
            gone = [(scope,) for scope, root in scopes if not os.path.isdir(root)]
        for table, column in (
            ("link_rows", "scope"),
            ("link_members", "scope"),
            ("link_scopes", "id"),
        ):
            self.db.executemany(f"DELETE FROM {table} WHERE {column} = ?", gone)


def encode_row(value: object) -> bytes:
    """JSON behind its checksum, so that a damaged row is never taken for evidence."""
    text = _to_json(value).encode()
    return zlib.crc32(text).to_bytes(4) + text


def decode_rows(rows: Sequence[bytes]) -> list[Any]:
    if any(zlib.crc32(row[4:]).to_bytes(4) != row[:4] for row in rows):
        raise CacheDamage("a checksum does not match")
    values: list[Any] = json.loads(b"[%b]" % b",".join(row[4:] for row in rows))
    return values
