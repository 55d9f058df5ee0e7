"""Where a checkout keeps its git data."""

from typing import NamedTuple

from kontext.domain.routing.defects import Defect

_NOWHERE = "/dev/null"  # nothing can be read or made beneath it


class GitDirs(NamedTuple):
    root: str  # the same as `git_dir` for a repository that has no working tree
    git_dir: str
    common_dir: str
    defect: Defect | None = None

    @property
    def is_linked(self) -> bool:
        return self.git_dir != self.common_dir


def unusable_dirs(root: str, defect: Defect) -> GitDirs:
    """Give a defective working copy directories that lead nowhere, whatever its `.git` names."""
    return GitDirs(root, _NOWHERE, _NOWHERE, defect)
