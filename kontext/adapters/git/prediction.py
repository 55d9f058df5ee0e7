"""What merging two states of a superproject would do, found without touching either.

Uncommitted work first becomes a commit in a scratch object store, which pins such commits of its
submodules. Git's own merge then runs on commits alone. Where both sides moved a gitlink, git's
verdict depends on where it runs, so the two pins are merged inside the submodule instead.

    with Predictor() as predictor:
        mine = predictor.snapshot(read_work(repositories, dirs))
        files = predictor.find_conflicts(git, mine, target_commit)
        is_landed = predictor.has_landed(git, mine, target_commit)
"""

from __future__ import annotations

import contextvars
from collections.abc import Iterable, Sequence
from functools import partial

from kontext.adapters.git.objects import GITLINK
from kontext.adapters.git.program import Git
from kontext.adapters.git.scratch import Merge, Pair, ScratchGit
from kontext.adapters.git.snapshotter import Snapshotter
from kontext.adapters.git.work import Work, open_pool
from kontext.domain.routing.paths import is_within, strip_folder
from kontext.domain.worktrees.telling import Edit

_MOST_EARLIER_TARGETS = 30


class Predictor(Snapshotter):
    """For the worktrees of one clone. Each `git` is a checkout's, and paths are from its root."""

    def prepare_changes(self, works: Iterable[tuple[Work, Sequence[str]]]) -> None:
        """Make `snapshot` quick for each work, and `list_changes` against the given commits."""

        def prepare(work: Work, others: Sequence[str]) -> None:
            self.list_changes(work.git, self.snapshot(work), *others)

        with open_pool() as pool:
            for work, others in works:
                pool.submit(contextvars.copy_context().run, partial(prepare, work, others))

    def find_conflicts(self, git: Git, ours: str, theirs: str) -> list[str]:
        """The files that conflict. A submodule is named itself if its pins cannot be merged.

        A file is left out if a merge driver that may not run would decide.
        """
        return sorted(self._find_conflicts(self._store.open(git), ours, theirs))

    def write_merge(self, git: Git, ours: str, theirs: str) -> tuple[Git, str]:
        """A git that can read the merged tree, and that tree. Submodules are not merged."""
        scratch = self._store.open(git)
        return scratch, scratch.merge(ours, theirs).tree

    def prepare_merges(self, git: Git, pairs: Sequence[Pair]) -> None:
        """Make `find_conflicts` quick for these pairs of commits."""
        self._prepare_merges(self._store.open(git), pairs)

    def has_landed(self, git: Git, commit: str, target: str) -> bool:
        """Whether the target lacks nothing of a commit. A squash or a rebase counts."""
        return self._has_landed(self._store.open(git), commit, target)

    def list_changes(self, git: Git, commit: str, *others: str) -> dict[str, str]:
        """A, D or M for each file that a commit has changed since it forked from the `others`."""
        scratch = self._store.open(git)
        return self._list_changes(scratch, scratch.find_fork(commit, *others), commit)

    def describe_edit(self, git: Git, file: str, commit: str, *others: str) -> Edit | None:
        """What a commit has done to one file since it forked from the `others`."""
        scratch = self._store.open(git)
        if (fork := scratch.find_fork(commit, *others)) is None:
            return None
        return self._describe_edit(scratch, file, fork, commit)

    def _describe_edit(self, git: ScratchGit, file: str, old: str, new: str) -> Edit | None:
        changes = git.compare(old, new)
        if file not in changes:
            for path, (before, after) in changes.items():
                if before.mode == GITLINK and is_within(file, path):
                    if after.mode != GITLINK:
                        return Edit("deleted")
                    inner = self._store.enter(git, path, new)
                    if inner and (fork := inner.find_fork(after.id, before.id)):
                        return self._describe_edit(inner, strip_folder(path, file), fork, after.id)
            return None
        before, after = changes[file]
        if not before.mode:
            return Edit("added")
        if after.mode:
            return Edit("changed", git.list_changed_lines(old, new, file))
        moved_to = git.list_renames(old, new).get(file)
        return Edit("moved", moved_to=git.prefix + moved_to) if moved_to else Edit("deleted")

    def _prepare_merges(self, git: ScratchGit, pairs: Sequence[Pair]) -> None:
        by_submodule: dict[ScratchGit, dict[Pair, None]] = {}
        for (ours, _), merged in zip(pairs, git.merge_ahead(pairs), strict=False):
            for path, pins in merged.list_moved_pins().items():
                if inner := self._store.enter(git, path, ours):
                    by_submodule.setdefault(inner, {})[pins] = None
        for inner, moved in by_submodule.items():
            self._prepare_merges(inner, list(moved))

    def _find_conflicts(self, git: ScratchGit, ours: str, theirs: str) -> list[str]:
        merged = git.merge(ours, theirs, is_hopeful=True)
        pins = merged.list_moved_pins()
        found = [
            git.prefix + _strip_side(path, ours, theirs)
            for path in merged.unmerged
            if path not in pins
        ]
        for path, (our_pin, their_pin) in pins.items():
            inner = self._store.enter(git, path, ours)
            if (
                inner
                and ((our_pin, their_pin) in inner.merges or inner.find_fork(our_pin, their_pin))
                and inner.keep_the_same(merged.unmerged[path])
            ):
                found += self._find_conflicts(inner, our_pin, their_pin)
            else:
                found.append(git.prefix + path)
        return list(dict.fromkeys(found))

    def _has_landed(self, git: ScratchGit, commit: str, target: str) -> bool:
        if (fork := git.find_fork(commit, target)) in (commit, None):
            return fork is not None
        assert fork is not None
        if not git.compare(fork, commit).keys() <= git.compare(fork, target).keys():
            return False
        merged = git.merge(target, commit)
        if not (disputed := merged.unmerged.keys() - merged.list_moved_pins().keys()):
            return self._adds_nothing(git, merged, target)
        # The target may have taken the work, and then changed the same lines again.
        asked = ("--reverse", f"{fork}..{target}", "--", *disputed)
        earlier = git.run("rev-list", *asked).decode().split()[:_MOST_EARLIER_TARGETS]
        return any(self._adds_nothing(git, git.merge(it, commit), it) for it in earlier)

    def _adds_nothing(self, git: ScratchGit, merged: Merge, target: str) -> bool:
        pins = merged.list_moved_pins()
        if (
            merged.unmerged.keys() - pins.keys()
            or git.compare(target, merged.tree).keys() - pins.keys()
        ):
            return False
        return all(
            (inner := self._store.enter(git, path, target))
            and inner.keep_the_same(merged.unmerged[path])
            and self._has_landed(inner, theirs, ours)
            for path, (ours, theirs) in pins.items()
        )

    def _list_changes(self, git: ScratchGit, old: str | None, new: str) -> dict[str, str]:
        changes: dict[str, str] = {}
        for path, (before, after) in git.compare(old or git.write_empty_tree(), new).items():
            within: dict[str, str] = {}
            inner = (
                self._store.enter(git, path, new) if before.mode == after.mode == GITLINK else None
            )
            if inner and (fork := inner.find_fork(after.id, before.id)):
                within = self._list_changes(inner, fork, after.id)
            letter = "A" if not before.mode else "M" if after.mode else "D"
            changes |= within or {git.prefix + path: letter}
        return changes


def _strip_side(path: str, ours: str, theirs: str) -> str:
    """Git moves a file that is in a folder's way to `PATH~COMMIT`."""
    return path.removesuffix(f"~{ours}").removesuffix(f"~{theirs}")
