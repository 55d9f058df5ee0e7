"""The last part of a landing: fast-forwarding the target's submodules, and then the target."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from shlex import quote

from returns.result import Failure, Result, Success

from kontext.adapters.errors import MachineError
from kontext.adapters.git import checkouts, identity, overwriting, submodules
from kontext.adapters.git.checkouts import contains
from kontext.adapters.git.journal import Delivery, Journal
from kontext.adapters.git.objects import GITLINK
from kontext.adapters.git.pinned_commits import keep_pinned_commits
from kontext.adapters.git.submodule_folders import (
    empty_replaced_submodules,
    omit_replaceable,
    settle_submodules,
)
from kontext.adapters.git.submodules import Pinned
from kontext.adapters.git.worktrees import PlainGit
from kontext.app.worktrees.merging import read_pins
from kontext.domain import reasons as core_reasons
from kontext.domain.history.default_branch import LOCAL
from kontext.domain.refusals import Refusal
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import is_within, join, strip_folder
from kontext.domain.worktrees import reasons
from kontext.domain.worktrees.landing import Advance, Landed, TargetPart, plan_advances


def explain_interruption(delivery: Delivery, cause: Refusal | None = None) -> Refusal:
    said = f"{cause.message} {cause.hint}" if cause else ""
    root, target = delivery.root, delivery.target
    return reasons.INTERRUPTED(root=root, quoted=quote(root), target=target, cause=said)


class Target:
    """The target's side of one landing."""

    def __init__(self, git: PlainGit, delivery: Delivery) -> None:
        self._delivery = delivery
        self._worktree = git
        self._clone = submodules.open_bare(git, git.dirs)
        self._checkout = checkouts.find_checkout_on(git, delivery.target)
        self._root = (
            self._checkout.dirs.root if self._checkout else identity.find_main_root(git.dirs)
        )
        self._trails: dict[str, Sequence[Pinned]] = {self._root: ()}  # the way to each part
        self._copies: dict[str, Sequence[GitDirs]] = {self._root: ()}
        self._gits: dict[str, PlainGit] = {}  # a submodule that moves is still in its old folder

    def plan(self) -> Result[list[Advance], Refusal]:
        """Nothing changes, but that the submodules get the objects that they lack."""
        before, after = self._delivery.before, self._delivery.after
        return plan_advances(
            list(self._read_parts(self._checkout, self._clone, self._root, before, after))
        )

    def foresee(
        self, changed: Mapping[str, str], *, is_made: bool
    ) -> Result[list[Landed], Refusal]:
        """What landing these changes would do. Unless it `is_made`, no commit has them all yet."""
        if is_made:
            return self.plan().map(lambda advances: [each.landed for each in advances])
        before = self._delivery.before
        files, parts = {join(self._root, path): letter for path, letter in changed.items()}, []
        moving = {
            it.owner: it for it in self._foresee_submodules(self._worktree, self._root, before)
        }
        for part in self._read_parts(self._checkout, self._clone, self._root, before, before):
            if within := [strip_folder(part.root, it) for it in files if is_within(it, part.root)]:
                git = self._gits.get(part.root)
                is_gone = part.root in files and part.root not in moving
                after = part.after if is_gone else None
                part = replace(part, after=after, obstacles=_find_own_obstacles(git, within))
            parts.append(part)
        added = [path for path, letter in files.items() if letter == "A"]
        branches = {part.before: part.branch for part in parts if part.before}
        new = [
            replace(it, branch=branches.get(it.before or "") or it.branch)
            for it in moving.values()
            if any(is_within(it.owner, path) for path in added)
        ]
        return plan_advances(parts).map(lambda advances: new + [each.landed for each in advances])

    def _foresee_submodules(self, git: PlainGit, root: str, before: str | None) -> Iterator[Landed]:
        """The worktree's submodules that differ from their pins in `before`, deepest first."""
        old_pins = read_pins(git, before)
        for pinned in submodules.list_pinned(git):
            place, old = join(root, pinned.path), old_pins.get(pinned.name)
            after: str | None = pinned.pin
            if inner := submodules.open_submodule(git, pinned):
                yield from self._foresee_submodules(inner, place, old)
                is_edited = any(map(checkouts.read_status, submodules.walk_checkouts(inner)))
                after = None if is_edited else inner.resolve("HEAD")
            if after is None or after != old:
                yield Landed(place, self._delivery.branch, old, after)

    def _read_parts(
        self, git: PlainGit | None, reader: PlainGit, root: str, before: str | None, after: str
    ) -> Iterator[TargetPart]:
        """`git` is the target's checkout, if it has one. `reader` has the commit `after`."""
        old_pins = read_pins(reader, before)
        declared = submodules.list_pinned(reader, after)
        for pinned in declared:
            place, old = join(root, pinned.path), old_pins.get(pinned.name)
            copies = submodules.list_copies([*self._copies[root], reader.dirs], pinned)
            self._trails[place], self._copies[place] = [*self._trails[root], pinned], copies
            inner = git and (
                submodules.open_submodule(git, pinned) or submodules.find_left_checkout(git, pinned)
            )
            if inner and (old == pinned.pin or submodules.bring_commit(inner, copies, pinned.pin)):
                yield from self._read_parts(inner, inner, place, old, pinned.pin)
            elif holder := submodules.find_holder(reader, copies, pinned.pin):
                yield from self._read_parts(None, holder, place, old, pinned.pin)
            elif old != pinned.pin:
                path = strip_folder(self._root, place)
                raise MachineError(reasons.PIN_MISSING(path=path, pin=pinned.pin))
        pinned_anew = _list_new_gitlinks(reader, before, after)
        undeclared = sorted(pinned_anew.difference(it.path for it in declared))
        spare_branch = self._choose_spare_branch(git, root, after)
        part = TargetPart(root, before, after, spare_branch, undeclared=undeclared)
        if git is None or (head := git.resolve("HEAD")) is None:
            yield part
            return
        self._gits[root] = git
        operation = checkouts.find_operation(git.dirs)
        is_pinned = head in (before, after) or any(
            contains(git, it, head) for it in (before, after)
        )
        incoming = overwriting.list_incoming(git, head, after) if before != after else []
        yield replace(
            part,
            head=head,
            branch=git.read_branch(),
            is_fast_forward=contains(git, after, head),
            has_unpinned_commits=not is_pinned,
            operation=operation,
            obstacles=omit_replaceable(git, after, _find_obstacles(git, incoming)),
        )

    def _choose_spare_branch(self, git: PlainGit | None, root: str, commit: str) -> str:
        if root == self._root:
            return self._delivery.target
        wanted, git = self._delivery.branch, git or self._open_main_copy(root)
        return submodules.find_free_branch(git, wanted, commit) if git else wanted

    def _open_main_copy(self, root: str) -> PlainGit | None:
        dirs: GitDirs | None = self._clone.dirs
        for pinned in self._trails[root]:
            dirs = dirs and submodules.find_main_copy(dirs, pinned)
        return submodules.open_bare(self._clone, dirs) if dirs else None

    def deliver(
        self, journal: Journal, advances: Sequence[Advance]
    ) -> Result[list[Landed], Refusal]:
        """Carry the plan out. Every step can be repeated, so a new plan finishes a broken one."""
        delivery = self._delivery
        journal.begin_delivery(delivery)
        try:
            keep_pinned_commits(journal, self._clone, (), [delivery.after, f"^{delivery.before}"])
            for advance in advances:
                self._advance(journal, advance)
            if self._checkout:
                settle_submodules(self._checkout, delivery.before)
            for advance in reversed(advances):
                self._check_out_if_new(journal, advance.part)
            journal.end_delivery(delivery.target)
        except MachineError as error:
            return Failure(explain_interruption(delivery, error.refusal))
        return Success([each.landed for each in advances])

    def _advance(self, journal: Journal, advance: Advance) -> None:
        part, branch = advance.part, advance.landed.branch
        repository = self._gits.get(part.root) or self._open_main_copy(part.root)
        if repository is None or part.after is None:
            raise MachineError(core_reasons.DIR_MISSING(dir=part.root))
        if advance.needs_branch:
            with journal.step(repository, branch=branch) as git:
                submodules.bring_commit(git, self._copies[part.root], part.after)
                checkouts.advance_branch(git, branch, part.after)
        if part.head not in (None, part.after):
            with journal.step(repository, part.after) as git:
                if (git.resolve("HEAD"), git.read_branch()) != (part.head, part.branch):
                    raise MachineError(reasons.TARGET_MOVED(target=part.root))
                empty_replaced_submodules(git, part.after)
                checkouts.move_head(git, part.after)

    def _check_out_if_new(self, journal: Journal, part: TargetPart) -> None:
        if self._checkout is None or part.before or part.head:
            return
        pinned = self._trails[part.root][-1]
        if parent := self._clone.open_at(part.root.removesuffix(f"/{pinned.path}")):
            with journal.step(parent) as git:
                submodules.check_out_submodule(git, pinned, self._copies[part.root], None)


def _list_new_gitlinks(git: PlainGit, before: str | None, after: str) -> set[str]:
    if before is None or before == after or not git.resolve(before):
        return set()
    changes = checkouts.compare_commits(git, before, after)
    return {path for path, (_, new) in changes.items() if new.mode == GITLINK}


def list_left_submodules(clone: PlainGit, landed: Landed) -> list[str]:
    """The old folders of moved or deleted submodules that could not be cleared away."""
    if not landed.before or (git := clone.open_at(landed.owner)) is None:
        return []
    kept = {it.path for it in submodules.list_pinned(git)}
    gone = (it for it in submodules.list_pinned(git, landed.before) if it.path not in kept)
    return [inner.dirs.root for it in gone if (inner := submodules.open_submodule(git, it))]


def _find_obstacles(git: PlainGit, incoming: Sequence[str]) -> list[str]:
    own = [each.path for each in submodules.list_pinned(git)] if incoming else []
    return overwriting.find_obstacles(git, incoming, own)


def _find_own_obstacles(git: PlainGit | None, paths: Sequence[str]) -> list[str]:
    """As `_find_obstacles`, for paths of which some may be a submodule's."""
    if git is None:
        return []
    inner = [each.path for each in submodules.list_pinned(git)]
    own = [path for path in paths if path != "." and not any(is_within(path, it) for it in inner)]
    return _find_obstacles(git, own)


def finish_delivery(
    journal: Journal, git: PlainGit, delivery: Delivery
) -> Result[list[Landed], Refusal]:
    """Finish an interrupted landing. If the target has moved on since, it has to be made anew."""
    if git.resolve(LOCAL + delivery.target) not in (delivery.before, delivery.after):
        journal.end_delivery(delivery.target)
        return Success([])
    target = Target(git, delivery)
    planned = target.plan().alt(lambda cause: explain_interruption(delivery, cause))
    return planned.bind(lambda advances: target.deliver(journal, advances))
