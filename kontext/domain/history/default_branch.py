"""Which branch is the default one.

Git records that only in a remote's HEAD, which a CI clone or a repository with no remote lacks.
The rule then goes by name. It never settles for any branch that happens to exist, since that may
be a backup or somebody's unmerged work.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

LOCAL, REMOTES = "refs/heads/", "refs/remotes/"
ORIGIN = f"{REMOTES}origin/"
_UPSTREAM = f"{REMOTES}upstream/"  # by convention, the repository that `origin` is a fork of
_MAINLINES = ("main", "master", "trunk")
_USUAL_NAMES = (*_MAINLINES, "develop")

Branches = Mapping[str, str]
"""Each branch's commit by its full ref. A remote's HEAD holds the ref that it names."""


class Tip(NamedTuple):
    """One copy of a branch: the local one, or a remote's as it was last fetched."""

    ref: str
    commit: str

    @property
    def name(self) -> str:
        """As a person writes it: `main` or `origin/main`."""
        return self.ref.split("/", 2)[2]

    @property
    def is_remote(self) -> bool:
        return self.ref.startswith(REMOTES)


class DefaultBranch(NamedTuple):
    name: str
    tips: Sequence[Tip]  # the remotes' copies, then the local one; any of them may be stale

    def list_tips_apart_from(self, branch: str | None) -> Sequence[Tip]:
        """The copies that work on `branch` is compared with.

        On the default branch itself those are the remotes', so that unpushed commits count as work.
        """
        remote = [tip for tip in self.tips if tip.is_remote]
        return remote if remote and branch == self.name else self.tips


def choose_default_branch(
    branches: Branches, configured: Sequence[str] = (), head: str | None = None
) -> DefaultBranch | None:
    """`configured` has the values of `init.defaultBranch`, the repository's own before the user's.

    `head` is the commit that is checked out.
    """
    tips, remotes = _list_tips(branches), _choose_remotes(branches)
    stated = [branches.get(f"{remote}HEAD", "").removeprefix(remote) for remote in remotes]
    usual = [*configured, *_USUAL_NAMES]
    fetched = [name for name in usual if any(remote + name in tips for remote in remotes)]
    for name in (*stated, *fetched, *usual, *_name_lone_branch(tips, remotes, head)):
        if copies := [tips[ref] for place in (*remotes, LOCAL) if (ref := place + name) in tips]:
            return DefaultBranch(name, copies)
    return None


def is_mainline(branch: str | None, origin_head: str | None) -> bool:
    """Whether a branch is the default one or is named like one, which needs no list of branches."""
    return branch in _MAINLINES or f"{ORIGIN}{branch}" == origin_head


def has_several_branches(branches: Branches) -> bool:
    """A local branch and the remotes' copies of it count as one."""
    tips = _list_tips(branches).values()
    return len({tip.name.partition("/")[2] if tip.is_remote else tip.name for tip in tips}) > 1


def rank_branches(branches: Branches, *preferred: str) -> list[Tip]:
    """Every branch: the `preferred` refs, then the default branch, then the others by name."""
    tips, default = _list_tips(branches), choose_default_branch(branches)
    refs = (*preferred, *(tip.ref for tip in (default.tips if default else ())), *sorted(tips))
    return [tips[ref] for ref in dict.fromkeys(refs) if ref in tips]


def _list_tips(branches: Branches) -> dict[str, Tip]:
    return {ref: Tip(ref, at) for ref, at in branches.items() if not at.startswith("refs/")}


def _choose_remotes(branches: Branches) -> list[str]:
    """The ref prefixes of the remotes that a team shares.

    Beside `origin` or `upstream`, another remote is likely a colleague's clone or a place to
    deploy to, whose `main` may hold anything.
    """
    fetched = {"/".join(ref.split("/")[:3]) + "/" for ref in branches if ref.startswith(REMOTES)}
    return [remote for remote in (ORIGIN, _UPSTREAM) if remote in fetched] or sorted(fetched)


def _name_lone_branch(
    tips: Mapping[str, Tip], remotes: Sequence[str], head: str | None
) -> list[str]:
    """A remote's only branch, unless HEAD is at it: CI often fetches just the branch under test."""
    fetched = [tip for ref, tip in tips.items() if ref.startswith(tuple(remotes))]
    is_lone = len(fetched) == 1 and fetched[0].commit != head
    return [fetched[0].name.partition("/")[2]] if is_lone else []
