"""The commits in the link index: which touched a path, what they cite, and what they renamed."""

import json
import os
from collections.abc import Callable, Iterable, Sequence

from kontext.adapters.cache.file import detect_damage, transaction
from kontext.adapters.links.tables import LinkTables, decode_rows, encode_row
from kontext.domain.history.commit import Commit
from kontext.domain.links.renames import Rename

_LARGEST_COMMIT = 200  # A commit of more files is a sweep, and says nothing about any of them.
_LONGEST_MESSAGE = 20_000
_MOST_RENAMES_OF_A_FILE = 5
_OURS = "CROSS JOIN link_members AS m ON m.scope = :scope AND m.number = t.number"


class IndexedCommits:
    def __init__(
        self,
        tables: LinkTables,
        owner: str,
        get_names: Callable[[], str],
        cited_by: Callable[[str, str], list[str]],
    ) -> None:
        """Citations are kept for each `owner` of entries, which is a source's root or empty.

        The names change whenever `cited_by` could read a commit, by id and message, differently.
        """
        self._db, self._scope = tables.db, tables.scope
        self._owner, self._get_names, self._cited_by = owner, get_names, cited_by

    def numbers(self) -> dict[str, int]:
        """The number of every commit that any checkout of the clone has indexed, by its id."""
        return dict(self._db.execute("SELECT id, number FROM link_commits"))

    def add(self, commits: Iterable[Commit]) -> None:
        from kontext.domain.links.renumbering import list_moves

        db = self._db
        read = list(commits)
        with transaction(db):
            for commit in read:
                files = commit.files if len(commit.files) <= _LARGEST_COMMIT else []
                message, renames = commit.message[:_LONGEST_MESSAGE], commit.renames
                row = (commit.id, encode_row(files), message)
                added = db.execute("INSERT OR IGNORE INTO link_commits VALUES (NULL, ?, ?, ?)", row)
                if added.rowcount:
                    touches = [(os.fsencode(file), added.lastrowid) for file in files]
                    moves = [(os.fsencode(b), added.lastrowid, os.fsencode(a)) for a, b in renames]
                    db.executemany("REPLACE INTO link_touches VALUES (?, ?)", touches)
                    db.executemany("REPLACE INTO link_renames VALUES (?, ?, ?)", moves)
                    for _, old, new in list_moves(commit):
                        move = os.fsencode(old), added.lastrowid, os.fsencode(new)
                        db.execute("REPLACE INTO link_moves VALUES (?, ?, ?)", move)

    def set_members(self, newest_first: Sequence[int]) -> None:
        """The caller holds a transaction."""
        self._db.execute("DELETE FROM link_members WHERE scope = ?", (self._scope,))
        rows = ((self._scope, number, position) for position, number in enumerate(newest_first))
        self._db.executemany("REPLACE INTO link_members VALUES (?, ?, ?)", rows)

    def count(self, path: str) -> int:
        query = f"SELECT count(*) FROM link_touches AS t {_OURS} WHERE path = :path"
        found: int = self._db.execute(query, self._bind(path=path)).fetchone()[0]
        return found

    def touching(self, paths: Sequence[str], most: int) -> list[tuple[list[str], list[str]]]:
        """The files and citations of the newest commits. A path that ends in `/` is a folder."""
        positions: dict[int, int] = {}
        query = f"""SELECT DISTINCT t.number, position FROM link_touches AS t {_OURS}
            WHERE path BETWEEN :first AND :last ORDER BY position LIMIT {most}"""
        for path in paths:
            last = f"{path}\U0010ffff" if path.endswith("/") else path
            positions.update(self._db.execute(query, self._bind(first=path, last=last)))
        with detect_damage():
            newest = sorted(positions, key=positions.__getitem__)[:most]
        return self.read(newest)

    def every(self) -> list[tuple[list[str], list[str]]]:
        query = "SELECT number FROM link_members WHERE scope = :scope ORDER BY position"
        return self.read([number for [number] in self._db.execute(query, self._bind())])

    def former_paths(self, path: str) -> list[str]:
        query = f"SELECT old FROM link_renames AS t {_OURS} WHERE new = :path ORDER BY position"
        found = [path]
        while len(found) <= _MOST_RENAMES_OF_A_FILE:
            if not (row := self._db.execute(query, self._bind(path=found[-1])).fetchone()):
                break
            with detect_damage():
                found.append(os.fsdecode(row[0]))
        return [each for each in dict.fromkeys(found) if each != path]

    def was_renamed_since(self, old: str, other: str) -> bool:
        """Whether no commit has touched `other` since one renamed `old`, if any did."""
        query = f"""SELECT (SELECT min(position) FROM link_renames AS t {_OURS} WHERE old = :old)
            > (SELECT min(position) FROM link_touches AS t {_OURS} WHERE path = :other)"""
        return not self._db.execute(query, self._bind(old=old, other=other)).fetchone()[0]

    def renames(self) -> list[Rename]:
        """Oldest first."""
        query = f"SELECT old, new FROM link_renames AS t {_OURS} ORDER BY position DESC"
        with detect_damage():
            rows = self._db.execute(query, self._bind())
            return [(os.fsdecode(old), os.fsdecode(new)) for old, new in rows]

    def list_unread(self) -> list[int]:
        """The checkout's commits whose messages were never read for the owner's entries."""
        query = """SELECT number FROM link_members AS m WHERE scope = :scope AND NOT EXISTS
            (SELECT 1 FROM link_cites WHERE owner = :owner AND number = m.number)
            ORDER BY position"""
        return [number for [number] in self._db.execute(query, self._bind(owner=self._owner))]

    def read(self, numbers: Sequence[int]) -> list[tuple[list[str], list[str]]]:
        """Each commit's files and citations."""
        query = """SELECT t.number, files, coalesce(cites, :none),
                iif(names IS :names, NULL, CAST(message AS TEXT)), t.id
            FROM json_each(:numbers) CROSS JOIN link_commits AS t ON t.number = value
            LEFT JOIN link_cites AS c ON owner = :owner AND c.number = t.number"""
        owner, names = os.fsencode(self._owner), self._get_names()
        asked = {"none": encode_row([]), "names": names, "numbers": json.dumps(numbers)}
        with detect_damage():
            rows = self._db.execute(query, {**asked, "owner": owner}).fetchall()
            files, cites = (decode_rows([row[column] for row in rows]) for column in (1, 2))
        # Messages are read again only when they are needed after the entries' names have changed.
        stale = {n: self._cited_by(it[4], it[3]) for n, it in enumerate(rows) if it[3] is not None}
        if stale:
            with transaction(self._db):
                self._db.executemany(
                    "REPLACE INTO link_cites VALUES (?, ?, ?, ?)",
                    ((owner, rows[n][0], names, encode_row(c)) for n, c in stale.items()),
                )
        return [(files[n], stale.get(n, cites[n])) for n in range(len(rows))]

    def _bind(self, **paths: str) -> dict[str, object]:
        return {"scope": self._scope, **{name: os.fsencode(path) for name, path in paths.items()}}
