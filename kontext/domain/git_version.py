"""The oldest git that kontext runs."""

import re

from returns.result import Failure, Result, Success

from kontext.domain import reasons
from kontext.domain.refusals import Refusal

# Reads switch a repository's filters off through GIT_CONFIG_COUNT, which older versions ignore.
OLDEST = (2, 31)


def parse_git_version(said: str) -> Result[tuple[int, int], Refusal]:
    """The version in the output of `git version`, if it is recent enough."""
    found = re.search(r"^git version ((\d+)\.(\d+)\S*)", said, re.MULTILINE)
    if found and (numbers := (int(found[2]), int(found[3]))) >= OLDEST:
        return Success(numbers)
    version = found[1] if found else "of an unknown version"
    return Failure(reasons.GIT_TOO_OLD(version=version, oldest=".".join(map(str, OLDEST))))
