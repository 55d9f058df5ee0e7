"""The oldest git that kontext runs."""

import re

from kontext.domain import reasons
from kontext.domain.refusals import Refusal

# Reads switch a repository's filters off through GIT_CONFIG_COUNT, which older versions ignore.
OLDEST = (2, 31)


def check_git_version(said: str) -> Refusal | None:
    """Refuse unless the output of `git version` shows that it is recent enough."""
    found = re.search(r"^git version ((\d+)\.(\d+)\S*)", said, re.MULTILINE)
    if found and (int(found[2]), int(found[3])) >= OLDEST:
        return None
    version = found[1] if found else "of an unknown version"
    return reasons.GIT_TOO_OLD(version=version, oldest=".".join(map(str, OLDEST)))
