"""What this process may do: which programs it can start, and where it cannot write."""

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


def is_read_only(folder: str) -> bool:
    return os.path.isdir(folder) and not os.access(folder, os.W_OK)
