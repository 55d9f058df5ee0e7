"""Sparing a server the `stat` of every entry on every call, where Linux can vouch for a folder.

The kernel queues an inotify event before the write that caused it returns. So a call that finds
none waiting knows that the folder is as it was, with no thread and no delay.
"""

import os
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from inotify_simple import INotify, flags

from kontext.adapters import clock
from kontext.adapters.disk.files import FolderScan, read_small

# On any other kind of disk, another machine or a host may write without this kernel knowing.
LOCAL_DISKS = frozenset({"btrfs", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"})
_WRITTEN = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB
_NAMED = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
_FEWEST_FILES = 20
_MOST_FOLDERS = 256  # the user's editors need watches too
# Some writes raise no event here: one through a hard link that is made later, to a file that is
# mounted on its own, or through a memory map that stays open.
_TRUSTED_SECONDS = 60


class _Watched(NamedTuple):
    watch: int
    folder: str
    scan: FolderScan
    since: float

    @property
    def is_recent(self) -> bool:
        return clock.read_ticks() - self.since < _TRUSTED_SECONDS


class FolderWatch:
    """Safe to share between threads. Whatever it cannot watch is scanned every time."""

    def __init__(self) -> None:
        self._inotify: INotify | None = None
        self._watched: dict[tuple[int, int], _Watched] = {}  # by device and inode
        self._is_local: dict[int, bool] = {}  # by device
        self._lock = threading.Lock()

    def scan(self, descriptor: int, folder: str, look: Callable[[], FolderScan]) -> FolderScan:
        """What `look` gives for an open folder, or gave last if nothing there has changed."""
        seen = os.fstat(descriptor)
        place = seen.st_dev, seen.st_ino
        with self._lock:
            self._forget_changed()
            known = self._watched.get(place)
        if known and known.folder == folder and known.is_recent:
            return known.scan
        found = None if known else look()  # one that has been watched is known to be worth it
        if found is None or (found.is_settled and len(found.stamps) >= _FEWEST_FILES):
            with self._lock, suppress(OSError):  # the user's watches may all be taken
                if (watch := self._start(descriptor, place)) is not None:
                    found = look()  # again, or a change just before the watch would be lost
                    if found.is_settled:
                        self._watched[place] = _Watched(watch, folder, found, clock.read_ticks())
        return found or look()

    def _start(self, descriptor: int, place: tuple[int, int]) -> int | None:
        self._watched.pop(place, None)
        if place[0] not in self._is_local:
            self._is_local[place[0]] = read_disk_type(descriptor) in LOCAL_DISKS
        if not self._is_local[place[0]]:
            return None
        self._inotify = self._inotify or INotify()
        if len(self._watched) >= _MOST_FOLDERS:
            if self._watched[oldest := next(iter(self._watched))].is_recent:
                return None
            self._inotify.rm_watch(self._watched.pop(oldest).watch)
        # A watch ends at its first event, so the queue stays short however much is written.
        events = _WRITTEN | _NAMED | flags.ONESHOT
        return int(self._inotify.add_watch(f"/proc/self/fd/{descriptor}", events))

    def _forget_changed(self) -> None:
        if self._inotify and (events := self._inotify.read(timeout=0)):
            ended = {event.wd for event in events}
            are_lost = any(event.mask & flags.Q_OVERFLOW for event in events)
            watched = () if are_lost else self._watched.items()
            self._watched = {place: each for place, each in watched if each.watch not in ended}


def read_disk_type(descriptor: int) -> str | None:
    """The type of the file system that holds an open file, as `mount` names it."""
    mount = re.search(rb"mnt_id:\s*(\d+)", read_small(f"/proc/self/fdinfo/{descriptor}") or b"")
    with suppress(OSError), open("/proc/self/mountinfo", "rb") as mounts:
        for line in mounts:
            if mount and line.startswith(mount[1] + b" "):
                return line.partition(b" - ")[2].partition(b" ")[0].decode()
    return None
