"""The time, as the domain is given it."""

import time


def format_utc(seconds: float | None = None) -> str:
    """A moment, by default this one, in ISO 8601."""
    try:
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
    except (OverflowError, OSError, ValueError):  # git accepts any number as a commit's time
        return "9999-12-31T00:00:00Z"


def read_today() -> str:
    return time.strftime("%Y-%m-%d")


def read_seconds() -> float:
    """Since 1970, as files and commits count time."""
    return time.time()


def read_nanoseconds() -> int:
    """The time, as the stamps of files count it."""
    return time.time_ns()


def read_ticks() -> float:
    """Seconds since some moment, for measuring how long work has taken."""
    return time.monotonic()


def read_work() -> float:
    """The seconds of processor time that this thread has used."""
    return time.thread_time()
