"""When each agent session worked in a checkout, so that a change can be traced to one of them.

The log is `kontext/activity` in the git directory of a checkout that has rules, with one JSON value
on each line. Every shell command adds to it, so this module imports almost nothing, and finds the
log without opening the repository. If it is lost, sessions answer for each other's edits.
"""

import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress

from kontext.adapters.cache.undo import announce_write

WRITE_KIND = "activity"
_FILE = "kontext/activity"
_MOST_BYTES = 512 * 1024
_MOST_NEIGHBOURS = 500


def locate_log(git_dir: str) -> str:
    return f"{git_dir}/{_FILE}"


def find_logs_near(folder: str) -> list[str]:
    """The logs of the checkouts around a folder or, if there is none, of those directly in it."""
    around = [os.path.realpath(folder)]
    while around[-1] != "/":
        around.append(os.path.dirname(around[-1]))
    git_dirs = list(filter(None, map(_find_git_dir, around)))
    if not git_dirs:
        with suppress(OSError):
            within = (f"{folder}/{name}" for name in os.listdir(folder)[:_MOST_NEIGHBOURS])
            git_dirs = list(filter(None, map(_find_git_dir, within)))
    return list(filter(os.path.isfile, map(locate_log, git_dirs)))


def _find_git_dir(root: str) -> str | None:
    if not os.path.isfile(marker := f"{root}/.git"):
        return marker if os.path.isdir(marker) else None
    with suppress(OSError), open(marker, "rb") as pointer:
        return os.path.join(root, os.fsdecode(pointer.readline(4096)[len("gitdir: ") :].strip()))
    return None


def append_row(logs: Iterable[str], *fields: object) -> None:
    """The row begins with the time in nanoseconds. One write keeps it apart from other hooks'."""
    row = json.dumps([time.time_ns(), *fields]).encode() + b"\n"
    for log in logs:
        announce_write(WRITE_KIND, log, row)
        with suppress(OSError):
            os.makedirs(os.path.dirname(log), exist_ok=True)
            flags = os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW
            with open(os.open(log, flags, 0o666), "r+b", buffering=0) as file:
                if (size := file.seek(0, os.SEEK_END)) > _MOST_BYTES:
                    newer = os.pread(file.fileno(), size, size - _MOST_BYTES // 2)
                    file.truncate(0)
                    file.write(newer.partition(b"\n")[2])
                file.write(row)


def take_back(log: str, row: bytes) -> None:
    """Blank out an announced row where it stands, since other hooks may be adding theirs."""
    with suppress(OSError), open(os.open(log, os.O_RDWR | os.O_NOFOLLOW), "r+b") as file:
        if (offset := file.read(2 * _MOST_BYTES).find(row)) >= 0:
            os.pwrite(file.fileno(), b" " * (len(row) - 1), offset)


def read_rows(log: str, since: int = 0) -> list[list[object]]:
    """The rows from that time on. One that is damaged is left out."""
    rows = []
    first = b"[%019d" % since  # Times have as many digits, so old rows need not be parsed.
    with suppress(OSError), open(log, "rb") as file:
        for line in filter(first.__le__, file.read(2 * _MOST_BYTES).splitlines()):
            with suppress(ValueError, RecursionError):
                match json.loads(line):
                    case [int(at), _, _, _, *_] as row if at >= since:
                        rows.append(row)
                    case _:
                        pass
    return rows
