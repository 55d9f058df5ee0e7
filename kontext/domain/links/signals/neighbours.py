"""Nearby files cite the entry: those in the same folder, and those that change with this one."""

import math
import re
from collections.abc import Container

from kontext.domain.links.citations import LinkableEntries
from kontext.domain.links.scores import Score, Scores
from kontext.domain.links.signals.protocol import (
    CitingFile,
    FileFacts,
    Lookup,
    Signal,
)
from kontext.domain.links.source_files import count_shared_folders
from kontext.domain.routing.paths import basename, dirname

_MOST_CITATIONS = 8  # A file that cites more entries is an index of them.
_LARGEST_SHARED_COMMIT = 40  # A commit of more files does not make them neighbours.
_FLAT_FOLDER = 20  # With more files, a folder is where everything goes, and says nothing of them.
_SIBLING_WORTH = 0.5
_COINCIDENCE_WORTH = 0.25  # This is for a file elsewhere in the tree that shares just one commit.
_SMOOTHING = 2  # It is added to counts of commits and files, so that small numbers prove little.
_EMPTY_NAMES = {"test", "tests", "spec", "main", "index", "init", "mod", "lib"}


def _score_file(file: FileFacts, _entries: LinkableEntries, _: Lookup) -> Scores:
    others = {
        path: citing
        for path, citing in file.citing_files.items()
        if len(citing.entries) <= _MOST_CITATIONS and path not in file.former_paths
    }
    folder = dirname(file.path)
    siblings = [path for path in others if dirname(path) == folder]
    folder_size = max(file.folder_size, len(siblings))
    together = _list_shared_commits(file, others)
    # Files of a flat folder often arrive in one commit, which makes them no neighbours either.
    flat = {p for p in siblings if folder_size > _FLAT_FOLDER and len(together.get(p, ())) < 2}
    near = dict.fromkeys(siblings, _SIBLING_WORTH / (folder_size + _SMOOTHING))
    for path, ties in together.items():
        near[path] = near.get(path, 0) + _weigh_shared_commits(file, path, others[path], ties)
    near.pop(file.path, None)
    votes: dict[str, list[tuple[float, str]]] = {}
    for path, nearness in near.items():
        for entry in others[path].entries:
            votes.setdefault(entry, []).append((nearness / len(others[path].entries), path))
    return {entry: _count_votes(file.path, files, flat) for entry, files in votes.items()}


def _list_shared_commits(file: FileFacts, others: Container[str]) -> dict[str, list[float]]:
    """By the other file, how closely each commit ties the two."""
    shared: dict[str, list[float]] = {}
    for commit in file.commits:
        if len(commit.files) <= _LARGEST_SHARED_COMMIT:
            for path in commit.files:
                if path in others:
                    shared.setdefault(path, []).append(1 / math.sqrt(len(commit.files)))
    return shared


def _weigh_shared_commits(
    file: FileFacts, path: str, other: CitingFile, ties: list[float]
) -> float:
    # Two files that change all the time also change together.
    chances = math.sqrt((len(file.commits) + _SMOOTHING) * (other.commits + _SMOOTHING))
    worth = 1 if len(ties) > 1 or count_shared_folders(file.path, path) else _COINCIDENCE_WORTH
    return worth * sum(ties) / chances


def _count_votes(own: str, files: list[tuple[float, str]], flat: Container[str]) -> Score:
    """What a flat folder cites shows which entries are in use, but is no reason for a link."""
    total = sum(share for share, _ in files)
    is_firm = any(_list_name_words(own) & _list_name_words(path) for _, path in files)
    real = [(share, path) for share, path in files if path not in flat]
    if sum(share for share, _ in real) * 2 <= total:
        return Score(total, "", is_firm)
    nearest = max(real)[1]
    detail = f"`{nearest}` and others nearby cite it" if real[1:] else f"`{nearest}` cites it"
    return Score(total, detail, is_firm)


def _list_name_words(path: str) -> set[str]:
    """A neighbour with a like name, such as the file's test, is about the same thing."""
    words = re.findall("[A-Z]?[a-z]{2,}", basename(path).partition(".")[0])
    return {word.lower() for word in words if len(word) > 2} - _EMPTY_NAMES


SIGNAL = Signal(
    "neighbours",
    score_file=_score_file,
    half_a_case=0.04,  # That is about a tenth of a folder citing the entry.
    floor_alone=(0.7, 0.5),  # It says nothing about the file itself, so alone it takes more.
)
