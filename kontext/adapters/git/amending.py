"""Whether the commit that runs a hook amends the last one.

Git tells its hooks nothing of `--amend -m`, so the command line of the calling git is read.
"""

import os
import re
import subprocess
from collections.abc import Sequence
from itertools import takewhile

from kontext.adapters.disk.files import read_small
from kontext.adapters.git.program import Git

_MOST_CALLERS = 12  # shells, hook managers and their launchers
_LONGEST_LINE = 4 * 1024 * 1024
# The options whose value is the next word. Git takes any start of a long option's name.
_TAKES_A_VALUE = r"-[^-mFCctSu]*[mFCct]|--(?:m|fil|tr|te|au|reu|ree|fix|sq)[a-z-]*"


def is_amending(git: Git) -> bool:
    process = os.getppid()
    for _ in range(_MOST_CALLERS):
        process, words, is_exact = _read_process(process)
        if words and os.path.basename(words[0]) == "git":
            options = words[words.index("commit") :] if "commit" in words else ()
            return _asks_to_amend(options) and (is_exact or _is_sure(options, git))
        if process <= 1:
            break
    return False


def find_base_of_amend(git: Git) -> str | None:
    """What the amended commit will differ from. None for a merge, or at a shallow clone's end."""
    header = git.run("cat-file", "commit", "HEAD").partition(b"\n\n")[0]
    if not (parents := header.count(b"\nparent ")):
        return git.line("hash-object", "-t", "tree", "--stdin")
    return git.line("rev-parse", "--quiet", "--verify", "HEAD^") if parents == 1 else None


def _asks_to_amend(options: Sequence[str]) -> bool:
    asks, words = False, iter(options)
    for word in takewhile("--".__ne__, words):
        if re.fullmatch(_TAKES_A_VALUE, word):
            next(words, None)
        elif flag := re.fullmatch(r"--(no-)?am(?:e|en|end)?", word):
            asks = not flag[1]
    return asks


def _is_sure(options: Sequence[str], git: Git) -> bool:
    """`ps` does not show where a message ends, so an `--amend` after its start may be part of it.

    An amend then shows by keeping the author's date.
    """
    if _asks_to_amend(list(takewhile(lambda it: not re.match(_TAKES_A_VALUE, it), options))):
        return True
    date = git.run("log", "-1", "--date=raw", "--format=@%ad", ok=(0, 128)).decode().strip()
    return date == git._inherited.get("GIT_AUTHOR_DATE")


def _read_process(process: int) -> tuple[int, Sequence[str], bool]:
    """Its parent, its command line, and whether that is split as it was given.

    A small container has no `ps`, and macOS has no `/proc`.
    """
    if status := read_small(f"/proc/{process}/stat"):
        line = os.fsdecode(read_small(f"/proc/{process}/cmdline", _LONGEST_LINE) or b"")
        return int(status.rpartition(b")")[2].split()[1]), line.split("\0"), True
    try:
        asked = ["/bin/ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", str(process)]
        parent, *words = os.fsdecode(subprocess.run(asked, capture_output=True).stdout).split()
        return int(parent), words, False
    except (OSError, ValueError):
        return 0, (), False
