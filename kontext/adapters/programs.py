"""Which programs this machine has."""

import os
import shutil
from collections.abc import Mapping


def can_run(program: str, folder: str, environment: Mapping[str, str]) -> bool:
    """Whether a process in `folder` could start it."""
    named = os.path.join(folder, program) if "/" in program else program
    try:
        return shutil.which(named, path=environment.get("PATH", os.defpath)) is not None
    except ValueError:  # a NUL byte
        return False
