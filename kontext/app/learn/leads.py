"""A checkout's open leads, from its history and its documents."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from kontext.adapters.cache.codecs import make_typed_codec
from kontext.adapters.checkout.reader import CheckoutReader
from kontext.adapters.git import directories
from kontext.adapters.git.history import read_ordinary_commits, read_with_renames
from kontext.adapters.git.object_readers import read_texts
from kontext.adapters.git.program import Git
from kontext.adapters.state import closed_leads
from kontext.adapters.state.ownership import OwnedState
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.knowledge.state import find_state_owner
from kontext.domain.history.commit import Commit
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.learning import documents, history, listing
from kontext.domain.learning.dependencies import (
    DependencySwap,
    find_swap,
    parse_dependencies,
    select_manifests,
)
from kontext.domain.learning.history import Past
from kontext.domain.learning.leads import (
    MOST_PATHS,
    FoundLead,
    LeadSource,
    is_closed,
    is_dismissed,
    parse_lead_source,
    rank_leads,
)
from kontext.domain.learning.listing import Lead, present_lead
from kontext.domain.links.written_paths import build_file_tree
from kontext.domain.records.globs import Focus
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout

_MOST_MOVES = 4  # of one file
_MOST_COMMITS_OF_MANIFESTS = 300
_MOST_RELEASE_NOTES = 600
_MOST_FILES_COMPARED = 8

_COMPARED_AT_ONCE = 50


def _read_history_leads(reader: CheckoutReader, knowledge: CheckoutKnowledge) -> list[FoundLead]:
    """Each lead names all of its files that still exist, even if its change is gone from them."""
    head, git, catalog = knowledge.head, reader.repository.git, knowledge.catalog
    if head is None:
        return []

    def read() -> list[FoundLead]:
        tracked, log = set(reader.tracked()), read_ordinary_commits(git, head)
        manifests = select_manifests(tracked)
        records = catalog.records.keys()  # a commit may have brought its own entry
        commits = [
            c
            for c in history.select_promising_commits(log, manifests)
            if records.isdisjoint(c.files)
        ]
        moved = _follow_renames(git, log, history.list_lost_files(commits, tracked), tracked)
        past = Past(
            commits, history.find_latest_date(log), {file: file for file in tracked} | moved
        )
        swaps, notes = _find_swaps(reader, commits, manifests), _read_release_notes(git, commits)
        return [
            *history.find_lesson_leads(past, swaps, notes),
            *history.find_often_fixed_files(past, catalog.names),
        ]

    key = [head, directories.stamp_depth(reader.view.dirs), reader.files_stamp(), knowledge.version]
    return reader.repository.cache.remember("leads", key, read, make_typed_codec(list[FoundLead]))


def _select_surviving_leads(reader: CheckoutReader, clues: Sequence[FoundLead]) -> list[FoundLead]:
    """The leads whose change is still there, with the files that hold most of it."""

    def sides(clue: FoundLead) -> dict[str, tuple[str, str]]:
        pairs = clue.then[:_MOST_FILES_COMPARED]
        return {
            now: (f"{clue.commits[0]}^:{was}", f"{clue.commits[0]}:{was}") for now, was in pairs
        }

    names = (name for clue in clues for pair in sides(clue).values() for name in pair)
    texts, found = read_texts(reader.repository.git, names), []
    for clue in clues:
        survivals = {
            file: history.measure_survival(texts.get(old, ""), texts[new], reader.text(file))
            for file, (old, new) in sides(clue).items()
            if new in texts
        }
        found.append(history.apply_survival(clue, survivals))
    return list(filter(None, found))


def _read_release_notes(git: Git, commits: Sequence[Commit]) -> dict[str, str]:
    asked = ((c.id, f"{c.id}:{note}") for c in commits if (note := history.find_release_note(c)))
    names = dict(islice(asked, _MOST_RELEASE_NOTES))
    texts = read_texts(git, names.values())
    return {commit: texts[name] for commit, name in names.items() if name in texts}


def _find_swaps(
    reader: CheckoutReader, commits: Sequence[Commit], manifests: set[str]
) -> dict[str, tuple[DependencySwap, Sequence[str]]]:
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
        return set().union(
            *(parse_dependencies(f, texts.get(f"{revision}:{f}", "")) for f in files)
        )

    found: dict[str, tuple[DependencySwap, Sequence[str]]] = {}
    for id, files in changed.items():
        if swap := find_swap(named(f"{id}^", files), named(id, files)):
            today = {file: parse_dependencies(file, reader.text(file)) for file in files}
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


class OwnedLead(NamedTuple):
    checkout: Checkout
    clue: FoundLead


def read_closed_leads(call: Call, checkout: Checkout) -> dict[str, bool]:
    owner = find_state_owner(call, checkout)
    return closed_leads.read_closed_leads(OwnedState(owner), owner.repository)


def list_open_leads(
    call: Call,
    checkout: Checkout,
    sources: Collection[LeadSource],
    foci: Sequence[Focus],
    limit: int,
    said: Iterable[FoundLead] = (),
    *,
    dismissed: bool = False,
) -> list[FoundLead]:
    """The best that are neither closed nor recorded, or else the best that were `dismissed`.

    `said` are this checkout's from sessions.
    """
    knowledge = read_knowledge(call, checkout)
    reader, clues = call.reader(knowledge.view), list(said)
    if "history" in sources:
        past = call.notes.attempt(lambda: _read_history_leads(reader, knowledge), ())
        clues += past if foci or dismissed else listing.drop_weak_leads(past)
    if "documents" in sources:
        clues += _find_document_leads(reader)
    closed = read_closed_leads(call, checkout)
    foci = [focus.with_contents(reader.tracked()) for focus in foci]
    wanted = (
        listing.focus_lead(clue, foci, most=None)
        for clue in listing.drop_recorded_leads(clues, knowledge.catalog.entries)
        if (is_dismissed(clue.id, closed) if dismissed else not is_closed(clue.id, closed))
    )
    ranked, found = rank_leads(filter(None, wanted)), list[FoundLead]()
    # Comparing a change with today's code is slow, so it is done only as far as the list goes.
    while len(found) < limit and (batch := list(islice(ranked, _COMPARED_AT_ONCE))):
        checked = (
            listing.focus_lead(clue, foci) for clue in _select_surviving_leads(reader, batch)
        )
        found += rank_leads(filter(None, checked))
    return found[:limit]


def find_owned_lead(call: Call, id: str, checkouts: Iterable[Checkout]) -> OwnedLead | None:
    """A lead of history or of a document, open or not, in the first checkout that has it."""
    for checkout in dict.fromkeys(checkouts):
        knowledge, reader = read_knowledge(call, checkout), call.reader(call.view(checkout))
        is_a_rule = parse_lead_source(id) == "documents"
        clues = (
            _find_document_leads(reader) if is_a_rule else _read_history_leads(reader, knowledge)
        )
        for clue in (each for each in clues if each.id == id):
            [checked] = _select_surviving_leads(reader, [clue]) or [clue]
            return OwnedLead(checkout, checked._replace(paths=checked.paths[:MOST_PATHS]))
    return None


def show_lead(call: Call, asked: Checkout, checkout: Checkout, clue: FoundLead) -> Lead:
    view, ref = call.view(checkout), None
    if clue.passage:
        ref = view.file_ref(clue.passage[0])
    elif clue.commits:
        ref = view.commit_ref(clue.commits[0])
    folder = paths.relative_path(asked.root, checkout.root)
    return present_lead(clue, call.repo(checkout), folder, ref)


def _find_document_leads(reader: CheckoutReader) -> list[FoundLead]:
    files = documents.select_documents(reader.tracked())
    tree = build_file_tree(reader.tracked() if files else ())
    return [
        clue for file in files for clue in documents.find_rule_leads(file, reader.text(file), tree)
    ]
