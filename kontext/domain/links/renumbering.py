"""Numbers that have changed hands, and which record such a number meant when it was written.

`0007-retries.md` becomes `0009-retries.md`, and a new `0007-cents.md` follows. "ADR-7" now has two
candidates: today's record, and a stand-in for the former file. The one that existed when the words
were written is followed to the record that it is today.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from kontext.domain.history.commit import Commit
from kontext.domain.knowledge.layout import is_foreign
from kontext.domain.links.non_citations import is_fixture
from kontext.domain.records.entry import Entry
from kontext.domain.records.format_registry import RECORD_SUFFIXES
from kontext.domain.records.names import (
    format_record_number,
    get_record_folder,
    get_record_stem,
    identify_number,
    is_named_by_its_folder,
    is_record_file,
    parse_record_number,
)
from kontext.domain.routing.paths import RepoPath, basename

_MOST_MOVES = 10  # of one record
_OPENING = 2000  # characters
_ALIKE = 0.5  # the share of their words that two titles, or two versions of a line, have in common
_FILLERS = frozenset({"the", "and", "for", "use", "with", "see", "per", "adr", "from", "using"})


class Move(NamedTuple):
    """What a commit did with a numbered file. `new` is empty if it was deleted."""

    commit: str  # It is empty if the move is not committed yet.
    old: str
    new: str  # It is `old` if the file stayed where it was.


class FormerRecords(NamedTuple):
    """What is known of the numbers that have changed hands. It is kept as JSON."""

    # Each former file of such a number has today's file of that record, or "" if there is none.
    heirs: Mapping[str, str]
    # These names have no title, as `ADR-7.md`, so several records may have had one in turn.
    reused: Sequence[str]
    moves: Sequence[Sequence[str]]  # Each is a `Move`, and the newest is first.


def list_moves(commit: Commit) -> Iterator[Move]:
    deleted = dict.fromkeys(commit.deleted, "")
    for old, new in (
        {file: file for file in commit.files} | deleted | dict(commit.renames)
    ).items():
        is_text = old.endswith(RECORD_SUFFIXES)
        if is_text and parse_record_number(old) is not None:
            yield Move(commit.id, old, new)


def list_untitled_losses(moves: Iterable[Move], entries: Iterable[str]) -> dict[Move, list[str]]:
    """Where a file such as `ADR-7.md` was deleted or left the formats, today's files of that name.

    The name does not tell whether one of them is the same record.
    """
    namesakes: dict[str, list[str]] = {}
    for file in entries:
        namesakes.setdefault(get_record_stem(file), []).append(file)
    lost = (move for move in moves if not move.new.endswith(RECORD_SUFFIXES))
    return {
        move: files
        for move in lost
        if (files := namesakes.get(get_record_stem(move.old))) and not _list_title_words(move.old)
    }


def trace_lost_record(move: Move, last_text: str, titles: Mapping[str, str]) -> Move:
    """The move as one to today's file, if the lost file's opening had most of that one's title."""
    opening = _list_words(last_text[:_OPENING])
    alike = [f for f in titles if _measure_likeness(_list_words(titles[f]), opening) >= _ALIKE]
    return move._replace(new=alike[0]) if len(alike) == 1 else move


def find_former_records(
    moves: Sequence[Move], entries: Collection[str], tracked: Collection[str]
) -> FormerRecords | None:
    """`moves` are newest first.

    It is None if no number has changed hands, as when records were only retitled or moved together.
    """
    current = {file: number for file in entries if (number := identify_number(file))}
    left = [*_list_uncommitted_moves(moves, entries, tracked), *_list_departures(moves)]
    homes, kinds = set(map(get_record_folder, current)), set(map(_name_kind, current))
    for move in left:  # The records may have come from another folder.
        if move.new and get_record_folder(move.new) in homes:
            homes.add(get_record_folder(move.old))

    def was_a_record(file: str) -> bool:
        is_alike = _name_kind(file) in kinds and not (is_foreign(file) or is_fixture(file))
        is_named_so = is_record_file(file) or is_named_by_its_folder(file)
        return is_named_so and (is_alike or get_record_folder(file) in homes)

    gone = {move.old for move in moves if move.old not in entries and move.old not in tracked}
    gone = set(filter(was_a_record, gone))
    left = [move for move in left if move.old in gone or move.old in entries]
    heirs = {file: follow_record(file, "", left, current, lambda *_: "") for file in sorted(gone)}
    copies = {get_record_stem(file): heir for file, heir in heirs.items() if heir}
    for file in (file for file in heirs if not heirs[file] and _list_title_words(file)):
        heirs[file] = copies.get(get_record_stem(file), "")  # It was copied, and deleted later.
    held, departures = set(current.values()), Counter(move.old for move in left)
    reused = [
        file
        for file, count in sorted(departures.items())
        if not _list_title_words(file) and (file in current or (count > 1 and file in heirs))
    ]
    changed = {identify_number(file) for file in reused} | {
        number
        for file, heir in heirs.items()
        if (number := identify_number(file)) != current.get(heir) and (heir or number in held)
    }
    heirs = {file: heir for file, heir in heirs.items() if identify_number(file) in changed}
    return FormerRecords(heirs, reused, left) if changed else None


def _list_uncommitted_moves(
    moves: Sequence[Move], entries: Collection[str], tracked: Collection[str]
) -> list[Move]:
    """The files that got another title under their number, and that no commit has moved yet."""
    seen, left = {move.old for move in moves}, {it.old for it in moves if it.new != it.old}
    new = {_locate_number(file): file for file in entries if file not in seen}
    missing = (file for file in sorted(seen - left) if file not in entries and file not in tracked)
    return [Move("", old, new[at]) for old in missing if (at := _locate_number(old)) in new]


def _locate_number(file: str) -> tuple[str, object]:
    return get_record_folder(file), identify_number(file)


def _list_departures(moves: Sequence[Move]) -> list[Move]:
    """The renames and deletions. Git takes a file that was retitled and rewritten for deleted.

    It is the same record if its commit adds one file in its place and deletes no other.
    """
    left = [move for move in moves if move.new != move.old]
    deletions = Counter(move.commit for move in left if not move.new)
    renamed = {move.new for move in left}
    oldest = {move.old: move for move in moves if move.old not in renamed}
    added = [it for it in oldest.values() if it.new == it.old and deletions[it.commit] == 1]
    successors = {(move.commit, _locate_number(move.old)): move.new for move in added}
    return [
        move._replace(new=move.new or successors.get((move.commit, _locate_number(move.old)), ""))
        for move in left
    ]


def _name_kind(file: str) -> str:
    """A label in the file's name, or else its folder's name, says what sort of document it is."""
    label = format_record_number(file).rstrip("0123456789").strip("-_ ")
    return (label or basename(get_record_folder(file))).lower().removesuffix("s")


def follow_record(
    file: str,
    commit: str,
    moves: Sequence[Move],
    entries: Collection[str],
    find_origin: Callable[[str, str], str],
) -> str:
    """Today's file of the record that was at `file` in a commit, or "" if it is no entry now.

    `find_origin` gives the commit that added a revision's file, which tells namesakes apart.
    """
    for _ in range(_MOST_MOVES):
        departures = [move for move in moves if move.old == file]
        if _list_title_words(file):
            # Git pairs files by their text, and short records from one template are all alike.
            if namesake := file if file in entries else _find_by_title(file, entries, 1):
                return namesake
        elif departures and commit:
            origin = find_origin(commit, file)
            departures = [m for m in departures if find_origin(f"{m.commit}^", file) == origin]
        elif file in entries:
            return file
        if not (departures and departures[0].new):
            is_kept = file in entries and not departures
            return file if is_kept else _find_by_title(file, entries, _ALIKE)
        file, commit = departures[0].new, commit and departures[0].commit
        if parse_record_number(file) is None:
            return file if file in entries else ""
    return ""


def _find_by_title(file: str, entries: Iterable[str], least: float) -> str:
    """The entry with the file's title, which may be reworded if it has kept the number."""
    words, number = _list_title_words(file), identify_number(file)
    folder = get_record_folder(file)
    if least < 1:
        alike = (e for e in entries if identify_number(e) == number)
        found = [e for e in alike if _measure_likeness(words, _list_title_words(e)) >= least]
    else:
        title = _get_title(file)
        beside = (e for e in entries if title in e and get_record_folder(e) == folder)
        found = [e for e in beside if _get_title(e) == title]
    return found[0] if len(found) == 1 else ""


def _get_title(file: str) -> str:
    return get_record_stem(file).removeprefix(format_record_number(file))


def _list_title_words(file: str) -> set[str]:
    return _list_words(_get_title(file))


def _list_words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{2,}", text.lower())) - _FILLERS


def _measure_likeness(words: set[str], others: set[str]) -> float:
    return len(words & others) / max(min(len(words), len(others)), 1)


def make_stand_in(file: str) -> Entry:
    return Entry(RepoPath(file), get_record_stem(file), "decision", "")


def choose_among_holders(
    heirs: Mapping[str, str], changed: Collection[str], mended: Collection[str], *texts: str
) -> str:
    """Which of the files that shared a number was meant, as its heir. It is "" if nothing tells.

    The commit that wrote the citation has `changed` that file. Or the others' citations were
    `mended` as they moved, and this one was left. Or one of the `texts` is about its title.
    """
    clues = [
        [file for file in heirs if file in changed],
        [file for file in heirs if file not in mended],
        *([f for f in heirs if _list_words(text) & _list_title_words(f)] for text in texts),
    ]
    return next((heirs[files[0]] for files in clues if len({heirs[f] for f in files}) == 1), "")


def find_earlier_line(
    line: int, after: Sequence[str], before: Sequence[str], number: int
) -> int | None:
    """Where a line of `after` stood before it was reworded or wrapped, if it had the number then.

    A line whose closest forerunner had another number was brought up to date. Lines count from 0.
    """
    kept = {each.strip() for each in after}

    def compare(old: int, reach: int) -> float:
        sides = (before, old), (after, line)
        texts = (" ".join(lines[max(n - reach, 0) : n + reach + 1]) for lines, n in sides)
        return _measure_likeness(*map(_list_words, texts))

    removed = (n for n, it in enumerate(before) if it.strip() not in kept and re.search(r"\d", it))
    alike = [(a + b, n) for n in removed if max(a := compare(n, 0), b := compare(n, 1)) >= _ALIKE]
    if alike and re.search(rf"(?<!\d)0*{number}(?!\d)", before[closest := max(alike)[1]]):
        return closest
    return None
