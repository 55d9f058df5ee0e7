"""Finding the default branch, and where HEAD left it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from kontext.adapters.disk.files import read_small, read_stamp
from kontext.adapters.errors import MachineError
from kontext.adapters.git import directories
from kontext.adapters.git.program import split_paths
from kontext.adapters.git.repository import Repository
from kontext.domain.history.default_branch import (
    LOCAL,
    ORIGIN,
    DefaultBranch,
    Tip,
    choose_default_branch,
    is_mainline,
    rank_branches,
)
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.settings import DEFAULT_STORE
from kontext.domain.routing.paths import basename


class Divergence(NamedTuple):
    """The default branch, where it has gone on without HEAD."""

    branch: str
    tip: str
    fork: str


def find_default_branch(repository: Repository) -> DefaultBranch | None:
    configured = repository.git.line("config", "--get-all", "init.defaultBranch") or ""
    branches = repository.objects.list_branches()
    return choose_default_branch(branches, configured.split()[::-1], repository.head().commit)


def find_newest_tip(repository: Repository, tips: Sequence[Tip]) -> Tip:
    """The first copy of a branch, unless a later one has all of its commits."""
    return reduce(lambda a, b: b if repository.is_ancestor(a.commit, b.commit) else a, tips)


def find_fork_from_default(
    repository: Repository, default: DefaultBranch, *merging: str
) -> str | None:
    """The latest commit that HEAD shares with any copy of the default branch.

    A stale copy thus never makes that branch's newer commits look like HEAD's own work.
    `merging` are the commits that are being merged into HEAD.
    """
    branch, head = repository.head()
    if head is None:
        return None
    tips = dict.fromkeys(tip.commit for tip in default.list_tips_apart_from(branch))
    forks = [fork for tip in tips if (fork := repository.find_fork_point(tip, head, *merging))]
    return reduce(lambda a, b: b if repository.is_ancestor(a, b) else a, forks) if forks else None


def list_files_changed_on_branch(repository: Repository) -> Sequence[str]:
    """The files that the commits since the default branch changed."""
    head = repository.head()

    def ask() -> list[str]:
        default = find_default_branch(repository)
        fork = default and find_fork_from_default(repository, default, *repository.list_merging())
        if not fork or not head.commit or fork == head.commit:
            return []
        return list(_compare_trees(repository, fork, head.commit))

    key = [*_stamp_branches(repository), *repository.list_merging()]
    return repository.cache.remember("branch-files", key, ask)


def list_merged_blobs(
    repository: Repository, head: str | None, folders: Sequence[str], slot: str
) -> Mapping[str, Sequence[str]]:
    """The short ids that the default branch has for the files beneath these folders.

    Every copy of that branch counts, and so does the commit at which `head` left it.
    """

    def ask() -> dict[str, list[str]]:
        default = find_default_branch(repository)
        commits = {tip.commit for tip in default.tips} if default else set()
        if head and head not in commits:
            commits |= {fork for tip in commits if (fork := repository.find_fork_point(tip, head))}
        found: dict[str, list[str]] = {}
        for commit in commits:
            for path, item in repository.objects.files(commit, *folders).items():
                found.setdefault(path, []).append(item.id[:16])
        return found

    key = [*_stamp_branches(repository), head, *folders]
    return repository.cache.remember(f"{slot}:merged", key, ask)


def find_divergence(repository: Repository, branch: str | None, head: str) -> Divergence | None:
    """None unless the default branch has commits that this other one lacks.

    Every hook asks this, so on the default branch it reads one small file and no more.
    """
    origin_head = read_small(f"{repository.dirs.common_dir}/{ORIGIN}HEAD") or b""
    if is_mainline(branch, origin_head.decode("latin-1").strip().removeprefix("ref: ")):
        return None

    def ask() -> list[str]:
        default = find_default_branch(repository)
        if default is None or default.name == branch:
            return []
        tip = find_newest_tip(repository, default.tips)
        fork = repository.find_fork_point(tip.commit, head)
        return [tip.name, tip.commit, fork] if fork and fork != tip.commit else []

    found = repository.cache.remember("ahead", _stamp_branches(repository), ask)
    return Divergence(*found) if found else None


def list_changes_on_default(repository: Repository, ahead: Divergence) -> dict[str, str]:
    """Git's status letter for each file that the default branch changed."""
    return _compare_trees(repository, ahead.fork, ahead.tip)


def count_commits_behind(
    repository: Repository, pin: str, branch: str | None
) -> tuple[str, int] | None:
    """The remote's `branch`, or its default one, and how many of its commits a pin lacks."""
    ref = f"{ORIGIN}{branch or ''}"
    if (commit := repository.objects.list_branches().get(ref, "")).isalnum():
        tip = Tip(ref, commit)
    elif (default := find_default_branch(repository)) and default.tips[0].is_remote:
        tip = default.tips[0]
    else:
        return None
    count = repository.git.line("rev-list", "--count", f"{pin}..{tip.commit}", "--")
    return tip.name, int(count or 0)


def find_branch_with_store(repository: Repository) -> Sequence[str]:
    """The name and commit of the branch whose store answers for a checkout that has none.

    The default branch is tried first, then the main worktree's, then any. Empty if none has one.
    """
    head = repository.head().commit

    def ask() -> list[str]:
        preferred: list[str] = []
        with suppress(MachineError):  # git refuses another user's repository, which pygit2 reads
            if default := find_default_branch(repository):
                tips = (find_newest_tip(repository, default.tips), *default.tips)
                preferred += (tip.ref for tip in tips)
        main = directories.find_checkout_using(repository.dirs.common_dir)
        if main and (main_head := directories.read_loose_head(main)) and main_head.branch:
            preferred.append(LOCAL + main_head.branch)
        names = {head: "HEAD"} if head else {}  # a sparse checkout may leave its own store out
        for tip in rank_branches(repository.objects.list_branches(), *preferred):
            names.setdefault(tip.commit, tip.name)
        return next(([name, at] for at, name in names.items() if _has_store(repository, at)), [])

    return repository.cache.remember("fallback", _stamp_branches(repository), ask)


def _has_store(repository: Repository, commit: str) -> bool:
    inside = [f"{DEFAULT_STORE}/{name}" for name in layout.STORE_MARKS]
    found = repository.objects.items(commit, [layout.ROOT_SETTINGS, *inside])
    return layout.is_store(found, map(basename, found))


def _compare_trees(repository: Repository, old: str, new: str) -> dict[str, str]:
    asked = ("-r", "-z", "--no-renames", "--name-status", old, new, "--")
    cells = split_paths(repository.git.run("diff-tree", *asked))
    return dict(zip(cells[1::2], cells[::2], strict=True))


def _stamp_branches(repository: Repository) -> list[object]:
    """A cache key that changes with HEAD, any branch, the clone's depth or its configuration."""
    dirs = repository.dirs
    settings, depth = read_stamp(f"{dirs.common_dir}/config"), directories.stamp_depth(dirs)
    return [*repository.head(), *directories.stamp_refs(dirs), settings, depth]
