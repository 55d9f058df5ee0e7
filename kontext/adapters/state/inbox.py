"""A checkout's candidates and trusted commands, in the state that owns them."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache

from kontext.adapters.disk.writing import lock_clone
from kontext.adapters.errors import MachineError
from kontext.adapters.git.identity import claim_token, read_token
from kontext.adapters.state.ownership import OwnedState
from kontext.domain import reasons
from kontext.domain.inbox.candidate import Address, Candidate, Draft
from kontext.domain.inbox.earlier_states import Names
from kontext.domain.inbox.state_owner import StateOwner

_VERSION_1_FIELDS = Draft._fields[: Draft._fields.index("about") + 1]
_COLUMNS = "id, repository, worktree, stage, created, file, draft"


@contextmanager
def lock_inboxes(*owners: StateOwner) -> Iterator[None]:
    """Whoever changes a candidate holds this from reading it to writing it. It does not nest.

    A transaction would not do: a promotion commits twice, with files and the index in between.
    """
    with ExitStack() as held:
        for common_dir in sorted({owner.common_dir for owner in owners}):
            held.enter_context(lock_clone(common_dir, "promotion"))
        for owner in dict.fromkeys(owners):
            OwnedState(owner).take_over()
        yield


class InboxStore:
    def __init__(self, owner: StateOwner) -> None:
        self._state = OwnedState(owner)
        self._repository = json.dumps(owner.repository)
        self._owner = owner

    def address(self) -> Address:
        """This checkout's inbox. Its worktree token is empty until one has been claimed."""
        return Address(self._owner.repository, read_token(self._owner.worktree) or "")

    def claim_address(self) -> Address:
        return Address(self._owner.repository, claim_token(self._owner.worktree))

    def of(self, repository: Names, *, dropped_too: bool = False) -> list[Candidate]:
        """One repository's candidates, from all its worktrees, oldest first."""
        where = "repository = ? AND (? OR stage != 'dropped')"
        return self._select(where, json.dumps(repository), dropped_too)

    def challenges(self) -> list[Candidate]:
        return self._select("repository = ? AND stage = 'open' AND is_challenge", self._repository)

    def reserved(self) -> list[Candidate]:
        """The candidates whose promotion has reserved a file."""
        return self._select("repository = ? AND file IS NOT NULL", self._repository)

    def get(self, id: str) -> Candidate | None:
        return next(iter(self._select("id = ?", id.encode(errors="replace").decode())), None)

    def find(self, draft: Draft) -> Candidate | None:
        """The candidate that `add` would take for the same as one with this draft."""
        return next(iter(self._select(*_match_draft(self.address(), draft))), None)

    def repositories(self) -> set[Names]:
        with self._state.reading() as db, self._reporting_damage():
            rows = db.execute("SELECT DISTINCT repository FROM candidates")
            return {tuple(json.loads(names)) for [names] in rows}

    def check(self) -> None:
        """Raises `MachineError` if the state is damaged or newer, or a note cannot be read."""
        self._state.check()
        self._select("TRUE")

    def add(self, candidate: Candidate, if_there: Callable[[Candidate], Candidate]) -> Candidate:
        """Save a candidate. If its inbox has the same draft, save `if_there(existing)` instead."""
        with lock_inboxes(self._owner), self._state.writing() as db:
            if duplicates := self._read(db, *_match_draft(candidate.address, candidate.draft)):
                candidate = if_there(duplicates[0])
            _save_candidate(db, candidate)
        return candidate

    def drop_if_unchanged(self, challenges: Iterable[Candidate]) -> list[Candidate]:
        """Drop challenges that were read without the lock, and return those that were dropped."""
        with lock_inboxes(self._owner):
            seen = {each.id: each.draft for each in challenges}
            same = [each for each in self.challenges() if seen.get(each.id) == each.draft]
            self.put([each._replace(stage="dropped") for each in same])
        return same

    def put(self, candidates: Iterable[Candidate]) -> None:
        """Save all or none. The caller must have held `lock_inboxes` since it read them."""
        with self._state.writing() as db:
            for candidate in candidates:
                _save_candidate(db, candidate)

    def remove(self, ids: Iterable[str]) -> None:
        """Only for candidates that another state now holds, or that nobody was told of."""
        with self._state.writing() as db:
            db.executemany("DELETE FROM candidates WHERE id = ?", ((id,) for id in ids))

    def is_trusted(self, command: str) -> bool:
        query = "SELECT 1 FROM trusted_commands WHERE repository = ? AND command = ?"
        with self._state.reading() as db:
            return bool(db.execute(query, (self._repository, json.dumps(command))).fetchone())

    def trust(self, command: str, now: str) -> None:
        with self._state.writing() as db:
            row = (self._repository, json.dumps(command), now)
            db.execute("INSERT OR IGNORE INTO trusted_commands VALUES (?, ?, ?)", row)

    def _select(self, where: str, *values: object) -> list[Candidate]:
        if not self._state.exists:
            return []
        with self._state.reading() as db:
            return self._read(db, where, *values)

    def _read(self, db: sqlite3.Connection, where: str, *values: object) -> list[Candidate]:
        rows = db.execute(
            f"SELECT {_COLUMNS} FROM candidates WHERE {where} ORDER BY rowid", values
        ).fetchall()
        address = cache(lambda names, worktree: Address(tuple(json.loads(names)), worktree))
        with self._reporting_damage():
            return [
                Candidate(
                    id,
                    address(repository, worktree),
                    stage,
                    created,
                    file and json.loads(file),
                    _parse_draft(draft),
                )
                for id, repository, worktree, stage, created, file, draft in rows
            ]

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError) as error:
            raise MachineError(reasons.STATE_CORRUPT(path=self._state.path, cause=error)) from error


@lru_cache(maxsize=20_000)
def _parse_draft(text: str) -> Draft:
    """A server reads the same inbox on most calls, and parsing is most of what that costs."""
    fields = json.loads(text)
    is_in_order = isinstance(fields, dict) and tuple(fields) == Draft._fields
    return Draft._make(fields.values()) if is_in_order else Draft(**fields)


def _save_candidate(db: sqlite3.Connection, candidate: Candidate) -> None:
    id, (repository, worktree), stage, created, file, draft = candidate
    row = (id, json.dumps(repository), worktree, stage, created, file and json.dumps(file))
    db.execute(
        f"""INSERT INTO candidates ({_COLUMNS}, fingerprint, is_challenge)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
            ON CONFLICT (id) DO UPDATE SET
            (repository, worktree, stage, file, draft, fingerprint) = (?2, ?3, ?4, ?6, ?7, ?8)""",
        (*row, json.dumps(draft._asdict()), _compute_fingerprint(draft), draft.about is not None),
    )


def _match_draft(address: Address, draft: Draft) -> tuple[str, str, str, str]:
    where = "fingerprint = ? AND repository = ? AND worktree = ?"
    return where, _compute_fingerprint(draft), json.dumps(address.repository), address.worktree


def _compute_fingerprint(draft: Draft) -> str:
    """Fields added after version 1 count only if one is set, so older fingerprints still match."""
    import hashlib  # slow to import, and a read never gets here

    values = draft if any(draft[len(_VERSION_1_FIELDS) :]) else draft[: len(_VERSION_1_FIELDS)]
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]
