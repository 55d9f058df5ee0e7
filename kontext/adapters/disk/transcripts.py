"""The transcripts and private notes that agent hosts keep in the user's home."""

import codecs
import glob
import io
import json
import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO

from kontext.adapters import clock
from kontext.adapters.disk.files import read_from, read_small
from kontext.adapters.errors import MachineError, stop_if_cancelled
from kontext.domain import limits
from kontext.domain.hosts.fields import Fields, is_usable_name, parse_fields
from kontext.domain.hosts.host import RulesLoading, Surroundings, TranscriptFormat
from kontext.domain.hosts.registry import HOSTS
from kontext.domain.hosts.transcripts import Entered, TurnStep, describe_row
from kontext.domain.learning import reasons
from kontext.domain.refusals import Refusal
from kontext.domain.text import decode, format_count

_LONGEST_ROW = 8 * 1024 * 1024  # characters; a longer one holds an image or a tool's output
_STEPS_TO_A_FOLDER = 20
_FORMATS = {host.title: host.transcripts for host in HOSTS.values() if host.transcripts}


class TranscriptFile:
    """One file, read as a stream. `host` and `problem` are known once its steps have been taken."""

    def __init__(self, path: str, folder: str = "") -> None:
        self.path, self.folder = path, folder
        self.host: str | None = None
        self._first: Fields | None = None
        self._skipped = 0

    def steps(
        self, last_bytes: int | None = None, within: tuple[str, Mapping[str, str]] | None = None
    ) -> Iterator[TurnStep]:
        """`within` is the root and environment in which to look for the host's settings."""
        self._skipped = 0
        with self._open(last_bytes) as opened:
            rows = self._read_rows(opened)
            for row in rows:
                self._first = row if self._first is None else self._first
                writers = (host for host, format in _FORMATS.items() if format.is_own_row(row))
                self.host = self.host or next(writers, None)
                if self.host:
                    format = _FORMATS[self.host]
                    around = self._find_surroundings(format, *within) if within else None
                    for selected in format.select_rows(chain([row], rows), around):
                        yield from format.read_steps(selected)

    def problem(self) -> Refusal | None:
        """A last line that is cut short is no problem: the host may be writing it."""
        if self.host is None and (self._first is not None or self._skipped):
            return reasons.UNKNOWN_FORMAT(file=self.path, seen=describe_row(self._first))
        count = format_count(self._skipped, "row")
        return reasons.ROWS_SKIPPED(file=self.path, count=count) if self._skipped else None

    def first_folder(self) -> str:
        """Where the conversation began, by its own rows or else by where it is kept."""
        begun = islice(self.steps(), _STEPS_TO_A_FOLDER)
        folders = (step.folder for step in begun if isinstance(step, Entered) and step.folder)
        return next(folders, self.folder)

    def _find_surroundings(
        self, format: TranscriptFormat, root: str, environment: Mapping[str, str]
    ) -> Surroundings:
        kept_in = os.path.dirname(os.path.dirname(self.path))
        stated = _read_files(kept_in, format.root_file) if format.root_file else []
        roots = [root, self.folder, *map(str.strip, stated)]
        return Surroundings(self.path, _find_home(format, environment), roots, _read_files)

    def _read_rows(self, opened: IO[str]) -> Iterator[Fields]:
        is_within_a_row = False
        while line := opened.readline(_LONGEST_ROW):
            stop_if_cancelled()
            is_whole = line.endswith("\n")
            if not is_within_a_row and not line.isspace():
                try:
                    row = json.loads(line)
                except (ValueError, RecursionError):
                    row = None
                if isinstance(row, dict):
                    yield row
                elif is_whole or not line.startswith("{"):
                    self._skipped += 1
            is_within_a_row = not is_whole

    @contextmanager
    def _open(self, last_bytes: int | None) -> Iterator[IO[str]]:
        try:
            seen = os.stat(self.path)
            if not stat.S_ISREG(seen.st_mode):  # a pipe could keep a hook waiting
                raise ValueError("it is not a file")
            with open(self.path, "rb") as raw:
                is_wide = raw.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
                raw.seek(max(seen.st_size - last_bytes, 0) if last_bytes and not is_wide else 0)
                yield io.TextIOWrapper(raw, "utf-16" if is_wide else "utf-8-sig", "replace")
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise MachineError(reasons.TRANSCRIPT_UNREADABLE(file=self.path, cause=cause)) from None


def find_transcripts(
    roots: Sequence[str], environment: Mapping[str, str]
) -> Iterator[TranscriptFile]:
    """Those that may have begun in these folders. Only `first_folder` says whether one did."""
    for format in _FORMATS.values():
        home = _find_home(format, environment)
        found = (it for pattern in format.list_folders(roots) for it in _find_paths(home, pattern))
        for folder in dict.fromkeys(found):
            stated = read_small(f"{folder}/{format.root_file}") if format.root_file else None
            name, stated_root = os.path.basename(folder), os.fsdecode(stated or b"").strip()
            if (root := format.find_root(name, stated_root, roots)) is not None:
                yield from (
                    TranscriptFile(path, root) for path in _find_paths(folder, format.files)
                )


def read_loaded_rules(transcript: str, loading: RulesLoading) -> dict[str, str]:
    """The texts of the rules files that a host has loaded since it last compacted, by path."""
    _, end = read_from(transcript, 0, limits.TRANSCRIPT_BYTES)
    tail = end.rpartition(loading.compaction_mark)[2]
    rows = (row for row in tail.split(b"\n") if any(mark in row for mark in loading.marks))
    found = (loading.list_loaded(parse_fields(decode(row))) for row in rows)
    return {path: text for each in found for path, text in each.items()}


def read_memories(root: str, environment: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """The host, the text and the date of each private note that a host keeps on a checkout."""
    for host, format in _FORMATS.items():
        if format.locate_memories:
            for path in _find_paths(_find_home(format, environment), format.locate_memories(root)):
                if text := decode(read_small(path, limits.DOCUMENT_BYTES) or b""):
                    yield host, text, clock.format_utc(os.path.getmtime(path))[:10]


def _find_home(format: TranscriptFormat, environment: Mapping[str, str]) -> str:
    user_home = environment.get("HOME", "")
    usual = format.home.replace("~", user_home, 1) if user_home else ""
    return environment.get(format.home_variable) or usual


def _read_files(folder: str, pattern: str) -> list[str]:
    found = _find_paths(folder, pattern) if is_usable_name(folder) else []
    return [decode(read_from(path, 0, limits.TRANSCRIPT_BYTES)[1]) or "" for path in found]


def _find_paths(folder: str, pattern: str) -> list[str]:
    """Nothing for a relative folder, which would find a repository's files."""
    return sorted(glob.glob(f"{glob.escape(folder)}/{pattern}")) if os.path.isabs(folder) else []
