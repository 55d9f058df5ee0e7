"""The sources of other owners that a person has approved for a clone, one identity on each line.

The file lies in the git directory, where a repository's authors cannot put anything.
"""

import os

from kontext.adapters.disk.files import read_small

APPROVALS_FILE = "kontext/approved-sources"


def read_approvals(common_dir: str) -> list[str]:
    return os.fsdecode(read_small(f"{common_dir}/{APPROVALS_FILE}") or b"").splitlines()
