"""Whether the commit that runs a hook amends the last one.

Git tells the pre-commit hook nothing of it, so the command line of the calling git is read.
"""

import os
import subprocess
from collections.abc import Sequence
from itertools import pairwise

from kontext.adapters.disk.files import read_small

_MOST_CALLERS = 12  # shells, hook managers and their launchers
_TAKE_A_TEXT = ("-m", "-am", "--message")


def is_amending() -> bool:
    process = os.getppid()
    for _ in range(_MOST_CALLERS):
        process, words = _read_process(process)
        if words and os.path.basename(words[0]) == "git" and "commit" in words:
            flags = (word for before, word in pairwise(words) if before not in _TAKE_A_TEXT)
            return any(len(flag) > 3 and "--amend".startswith(flag) for flag in flags)
        if process <= 1:
            break
    return False


def _read_process(process: int) -> tuple[int, Sequence[str]]:
    """Its parent and its command line. A small container has no `ps`, and macOS has no `/proc`."""
    if status := read_small(f"/proc/{process}/stat"):
        line = os.fsdecode(read_small(f"/proc/{process}/cmdline") or b"")
        return int(status.rpartition(b")")[2].split()[1]), line.split("\0")
    try:
        asked = ["/bin/ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", str(process)]
        parent, *words = os.fsdecode(subprocess.run(asked, capture_output=True).stdout).split()
        return int(parent), words
    except (OSError, ValueError):
        return 0, ()
