"""One checkout's candidates and trusted commands, in the state that owns them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

from kontext.adapters.git.identity import claim_token, token_of
from kontext.adapters.owned_state import OwnedState
from kontext.adapters.sqlite.candidates import Candidates
from kontext.adapters.writing import exclusively
from kontext.domain.inbox.candidate import Address, Candidate
from kontext.domain.inbox.earlier_states import Names
from kontext.domain.inbox.state_owner import StateOwner


@contextmanager
def inbox_lock(*owners: StateOwner) -> Iterator[None]:
    """Whoever changes a candidate holds this from reading it to writing it. It does not nest.

    A transaction would not do: a promotion commits twice, with files and the index in between.
    """
    with ExitStack() as held:
        for common_dir in sorted({owner.common_dir for owner in owners}):
            held.enter_context(exclusively(common_dir, "promotion"))
        for owner in dict.fromkeys(owners):
            OwnedState(owner).take_over()
        yield


class InboxStore:
    def __init__(self, owner: StateOwner) -> None:
        self._table = Candidates(OwnedState(owner))
        self._owner = owner

    def address(self) -> Address:
        """This checkout's inbox. Its worktree token is empty until one has been claimed."""
        return Address(self._owner.repository, token_of(self._owner.worktree) or "")

    def claim_address(self) -> Address:
        return Address(self._owner.repository, claim_token(self._owner.worktree))

    def of(self, repository: Names, *, dropped_too: bool = False) -> list[Candidate]:
        return self._table.list_in(repository, dropped_too=dropped_too)

    def challenges(self) -> list[Candidate]:
        return self._table.list_challenges(self._owner.repository)

    def reserved(self) -> list[Candidate]:
        return self._table.list_reserved(self._owner.repository)

    def get(self, id: str) -> Candidate | None:
        return next(iter(self._table.find_by_id(id)), None)

    def repositories(self) -> set[Names]:
        return set(self._table.list_repositories())

    def check(self) -> None:
        self._table.check()

    def add(self, candidate: Candidate, if_there: Callable[[Candidate], Candidate]) -> Candidate:
        with inbox_lock(self._owner):
            return self._table.add(candidate, if_there)

    def drop_if_unchanged(self, challenges: Iterable[Candidate]) -> list[Candidate]:
        """Drop challenges that were read without the lock, and return those that were dropped."""
        with inbox_lock(self._owner):
            seen = {each.id: each.draft for each in challenges}
            same = [each for each in self.challenges() if seen.get(each.id) == each.draft]
            self.put([each._replace(stage="dropped") for each in same])
        return same

    def put(self, candidates: Iterable[Candidate]) -> None:
        """Save all or none. The caller must have held `inbox_lock` since it read them."""
        self._table.put(candidates)

    def remove(self, ids: Iterable[str]) -> None:
        self._table.remove(ids)

    def is_trusted(self, command: str) -> bool:
        return self._table.is_trusted(self._owner.repository, command)

    def trust(self, command: str, now: str) -> None:
        self._table.trust(self._owner.repository, command, now)
