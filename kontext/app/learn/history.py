"""What a checkout's history has to teach, and whether each lesson's code is still there."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from kontext.adapters.checkout_reader import CheckoutReader
from kontext.adapters.git import directories
from kontext.adapters.git.history import read_ordinary_commits, read_with_renames
from kontext.adapters.git.object_readers import read_texts
from kontext.adapters.git.program import Git
from kontext.adapters.sqlite.codecs import make_typed_codec
from kontext.domain.history.commit import Commit
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.learning import history, survival
from kontext.domain.learning.dependencies import (
    Swap,
    dependencies_in,
    manifests_among,
    swap_between,
)
from kontext.domain.learning.history import Past
from kontext.domain.learning.leads import LeadClue

_MOST_MOVES = 4  # of one file
_MOST_COMMITS_OF_MANIFESTS = 300
_MOST_RELEASE_NOTES = 600
_MOST_FILES_COMPARED = 8


def history_clues(reader: CheckoutReader, knowledge: CheckoutKnowledge) -> list[LeadClue]:
    """Each lead names all of its files that still exist, even if its change is gone from them."""
    head, git, catalog = knowledge.head, reader.repository.git, knowledge.catalog
    if head is None:
        return []

    def read() -> list[LeadClue]:
        tracked, log = set(reader.tracked()), read_ordinary_commits(git, head)
        manifests = manifests_among(tracked)
        records = catalog.records.keys()  # a commit may have brought its own entry
        commits = [c for c in history.worth_reading(log, manifests) if records.isdisjoint(c.files)]
        moved = _follow_renames(git, log, history.lost_files(commits, tracked), tracked)
        past = Past(commits, history.latest_date(log), {file: file for file in tracked} | moved)
        swaps, notes = _find_swaps(reader, commits, manifests), _read_release_notes(git, commits)
        return [
            *history.lesson_clues(past, swaps, notes),
            *history.sore_file_clues(past, catalog.names),
        ]

    key = [head, directories.depth_stamp(reader.view.dirs), reader.files_stamp(), knowledge.version]
    return reader.repository.cache.remember("leads", key, read, make_typed_codec(list[LeadClue]))


def standing(reader: CheckoutReader, clues: Sequence[LeadClue]) -> list[LeadClue]:
    """The leads whose change is still there, with the files that hold most of it."""

    def sides(clue: LeadClue) -> dict[str, tuple[str, str]]:
        pairs = clue.then[:_MOST_FILES_COMPARED]
        return {
            now: (f"{clue.commits[0]}^:{was}", f"{clue.commits[0]}:{was}") for now, was in pairs
        }

    names = (name for clue in clues for pair in sides(clue).values() for name in pair)
    texts, found = read_texts(reader.repository.git, names), []
    for clue in clues:
        survivals = {
            file: survival.survival_of(texts.get(old, ""), texts[new], reader.text(file))
            for file, (old, new) in sides(clue).items()
            if new in texts
        }
        found.append(survival.as_it_stands(clue, survivals))
    return list(filter(None, found))


def _read_release_notes(git: Git, commits: Sequence[Commit]) -> dict[str, str]:
    asked = ((c.id, f"{c.id}:{note}") for c in commits if (note := history.release_note_of(c)))
    names = dict(islice(asked, _MOST_RELEASE_NOTES))
    texts = read_texts(git, names.values())
    return {commit: texts[name] for commit, name in names.items() if name in texts}


def _find_swaps(
    reader: CheckoutReader, commits: Sequence[Commit], manifests: set[str]
) -> dict[str, tuple[Swap, Sequence[str]]]:
    """By commit: a swap that still stands, and the manifests that have the new dependency."""
    changing = (
        (commit.id, files)
        for commit in commits
        if (files := sorted(manifests.intersection(commit.files))[:_MOST_FILES_COMPARED])
    )
    changed = dict(islice(changing, _MOST_COMMITS_OF_MANIFESTS))
    sides = (f"{id}{side}:{f}" for id in changed for f in changed[id] for side in ("^", ""))
    texts = read_texts(reader.repository.git, sides)

    def named(revision: str, files: Iterable[str]) -> set[str]:
        return set().union(*(dependencies_in(f, texts.get(f"{revision}:{f}", "")) for f in files))

    found: dict[str, tuple[Swap, Sequence[str]]] = {}
    for id, files in changed.items():
        if swap := swap_between(named(f"{id}^", files), named(id, files)):
            today = {file: dependencies_in(file, reader.text(file)) for file in files}
            if holding := swap.select_manifests(today):
                found[id] = swap, holding
    return found


def _follow_renames(
    git: Git, log: Sequence[Commit], lost: set[str], tracked: Collection[str]
) -> dict[str, str]:
    """Today's names of the files that were renamed. The last commit to name a file removed it."""
    last = {file: commit.id for commit in reversed(log) for file in commit.files}
    names, renames, read = {file: file for file in lost}, dict[str, str](), set[str]()
    for _ in range(_MOST_MOVES):
        ids = {last[name] for name in names.values() if name not in tracked and name in last} - read
        for commit in read_with_renames(git, sorted(ids)) if ids else ():
            renames |= {old: new for old, new in commit.renames if last.get(old) == commit.id}
        read |= ids
        names = {
            old: now if now in tracked else renames.get(now, now) for old, now in names.items()
        }
    return {old: now for old, now in names.items() if now in tracked}
