"""Where a checkout keeps its git data, and the defects that make git unable to use it."""

from typing import Literal, NamedTuple

from kontext.domain.refusals import Reason, Refusal

DefectKind = Literal["orphaned", "moved", "copied", "displaced", "dangling", "jj", "bare"]

_NOWHERE = "/dev/null"  # nothing can be read or made beneath it


class Defect(NamedTuple):
    kind: DefectKind
    place: str = ""  # the git directory, or the other folder, that its wording names

    @property
    def is_of_a_worktree(self) -> bool:
        return self.kind in ("orphaned", "moved", "jj")


def _make_reason(cause: str, mend: str) -> Reason:
    return Reason("unusable", f"{{root}} {cause}, so it has no history and takes no writes.", mend)


_REASONS: dict[DefectKind, Reason] = {
    "orphaned": _make_reason(
        "is a worktree whose git directory is gone",
        "If its clone has moved, run there: git worktree repair {quoted_root} "
        "(if it was pruned, copy its changes to a new worktree).",
    ),
    "moved": _make_reason(
        "is a worktree that git has on record at another place",
        "Run: git -C {quoted_root} worktree repair",
    ),
    # Here `git worktree repair` alone would take the record away from the original.
    "copied": _make_reason(
        "shares the git directory of {place}",
        "Work there. If its clone was copied too, point its .git file into that copy, "
        "and only then run `git worktree repair` in it.",
    ),
    "displaced": _make_reason(
        "has a repository whose core.worktree names another folder",
        "If it was moved here, run: git -C / config -f {quoted_place} core.worktree {quoted_root}",
    ),
    "dangling": _make_reason(
        "has a .git that leads to no repository",
        "Mend that file, or check it out anew; for a submodule, move the folder aside "
        "and run `git submodule update --init`.",
    ),
    "jj": _make_reason(
        "is a jj workspace that git does not know",
        "Write from a checkout that has a .git: a colocated one, or one from `git worktree add`.",
    ),
    "bare": _make_reason("holds a bare repository", "Work in one of its worktrees."),
}


def explain_defect(root: str, defect: Defect) -> Refusal:
    """What is wrong with the working copy at `root`, and what mends it."""
    from shlex import quote

    quoted = {"quoted_root": quote(root), "quoted_place": quote(defect.place)}
    return _REASONS[defect.kind](root=root, place=defect.place, **quoted)


def parse_defect(kind: DefectKind, place: str) -> Defect:
    if kind not in _REASONS:
        raise ValueError(f"{kind} is not a known defect")
    return Defect(kind, str(place))


class GitDirs(NamedTuple):
    root: str  # the same as `git_dir` for a repository that has no working tree
    git_dir: str
    common_dir: str
    defect: Defect | None = None

    @property
    def is_linked(self) -> bool:
        return self.git_dir != self.common_dir


def make_unusable_dirs(root: str, defect: Defect) -> GitDirs:
    """Give a defective working copy directories that lead nowhere, whatever its `.git` names."""
    return GitDirs(root, _NOWHERE, _NOWHERE, defect)
