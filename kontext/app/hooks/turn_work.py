"""What a turn wrote itself, as against what git brought in, and the branches that it is on."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from kontext.adapters.disk.files import read_change_time
from kontext.adapters.git import diffs
from kontext.adapters.git.default_branch import find_default_branch
from kontext.adapters.git.reflog import (
    Move,
    diff_written_commits,
    list_moves_since,
    list_stray_commits,
    read_tips,
    select_own_branches,
)
from kontext.app.call import Call
from kontext.app.hooks.turn_memory import TurnMemory
from kontext.app.hooks.violations import read_log
from kontext.app.review.changes import Range, read_changes
from kontext.domain.history.default_branch import LOCAL
from kontext.domain.review import turns
from kontext.domain.review.change import ChangedFile, CheckoutChange
from kontext.domain.review.turns import TurnStart
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout


class TurnWork:
    """In one checkout. Git is asked only when an answer is needed, and only once."""

    def __init__(self, call: Call, turn: TurnMemory, checkout: Checkout, start: TurnStart) -> None:
        self.checkout, self._repository = checkout, call.repository(checkout)
        self._call, self._turn, self.start = call, turn, start

    @cached_property
    def committed(self) -> list[ChangedFile]:
        """The changes of its commits, on whichever branch."""
        strays = [move for moves in self._strays.values() for move in moves]
        return diff_written_commits(self._repository.git, [*(self._moves or ()), *strays])

    def list_files(self, part: CheckoutChange) -> list[ChangedFile] | None:
        """What it has committed or left uncommitted. None if that is the whole of the change."""
        view = part.after.view
        repository = self._call.repository(view)
        if view.commit:  # A submodule that is not checked out has only had its pin moved.
            return []
        if (head := repository.head().commit) == part.base:
            return None
        position = self.start.positions.get(part.path, "")
        moves = list_moves_since(repository.git, position) if part.path else self._moves
        if moves is None:
            return None
        committed = diff_written_commits(repository.git, moves) if part.path else self.committed
        uncommitted = read_changes(self._call, Range(view, head)).map(lambda it: it[0].files)
        return [*committed, *uncommitted.value_or(())]

    def list_moved_submodules(self) -> Iterator["TurnWork"]:
        """The work in each submodule whose HEAD has moved. Only that can have left a branch."""
        for inner in self._call.submodule_checkouts(self.checkout):
            repository = self._call.repository(inner)
            moved_at = read_change_time(f"{repository.dirs.git_dir}/logs/HEAD")
            position = self.start.positions.get(paths.strip_folder(self.checkout.root, inner.root))
            has_moved = not 0 < moved_at < self._turn.began - turns.CLOCK_SLACK
            if position and has_moved and (moves := list_moves_since(repository.git, position)):
                start = TurnStart(moves[-1].previous, {".": position})
                yield TurnWork(self._call, self._turn, inner, start)

    def list_branches_left(self) -> dict[str, str]:
        """The tips of the branches that may hold its commits, and that HEAD does not contain."""
        moves, head = self._moves or (), self._repository.head().commit
        has_written = any(move.is_written for move in moves)
        visited = {move.commit for move in moves if has_written} - {head}
        if not (head and (visited or self._strays)):
            return {}
        # A local branch comes before its remote copy, which may be all that is left of it.
        refs = {
            tip: ref
            for ref, tip in sorted(self._branches.items(), reverse=True)
            if tip in visited or ref in self._strays
        }
        return {
            ref: tip for tip, ref in refs.items() if not self._repository.is_ancestor(tip, head)
        }

    def list_earlier_files(self, part: CheckoutChange, ref: str = "") -> Sequence[str]:
        """What a branch, by default HEAD's, had changed before the turn came to it."""
        repository = self._repository
        if part.path or (default := find_default_branch(repository)) is None:
            return ()
        branch = ref.removeprefix(LOCAL) or repository.head().branch
        others = [each.commit for each in default.list_tips_apart_from(branch)]
        return [
            file.path
            for point in self._find_starting_points(ref)
            if (fork := repository.find_fork_point(point, *others)) and fork != point
            for file in diffs.list_changes_between(repository, fork, point)
        ]

    def read_move_time(self, ref: str) -> int:
        return read_change_time(f"{self._repository.dirs.common_dir}/logs/{ref}")

    def _find_starting_points(self, ref: str) -> set[str]:
        """Where the turn found the branch, and where the turn began if the branch contains that."""
        repository, begun, tips = self._repository, self.start.base, self.start.tips or ()
        if ref:
            moves = list_moves_since(repository.git, "", ref) or ()
            found = (it for it in moves if it.commit in tips or it.is_branch_creation)
        else:
            found = (move for move in self._moves or () if move.is_checkout)
        points = {next((move.commit for move in found), begun)}
        tip = self._branches[ref] if ref else repository.head().commit
        if begun and tip and begun not in points and repository.is_ancestor(begun, tip):
            points.add(begun)
        return set(filter(None, points))

    @cached_property
    def _moves(self) -> list[Move] | None:
        return list_moves_since(self._repository.git, self.start.positions.get(".", ""))

    @cached_property
    def _branches(self) -> dict[str, str]:
        return self._repository.objects.list_branches()

    @cached_property
    def _strays(self) -> dict[str, list[Move]]:
        """Its commits in worktrees that are gone. Those of another session's command are not."""
        turn, tips = self._turn, self.start.tips
        if tips is None or set(read_tips(self._repository)[1]) <= set(tips):
            return {}
        log = read_log(self._call, turn, self.checkout)
        own = {
            ref: tip
            for ref, tip in select_own_branches(self._repository, self._branches).items()
            if tip not in tips
            if turns.is_to_blame(turn.actor, turns.find_busy_actors(self.read_move_time(ref), log))
        }
        return list_stray_commits(self._repository, own, set(tips), turn.began - turns.CLOCK_SLACK)
