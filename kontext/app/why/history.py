"""The commits behind a path or in a range, and who last changed its lines."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.adapters.errors import MachineError
from kontext.adapters.git import config, directories, history
from kontext.adapters.git.blame import blame, unchanged_runs
from kontext.adapters.git.program import Git
from kontext.adapters.links.index import staged_renames
from kontext.app.call import Call
from kontext.app.notes import Notes
from kontext.domain import limits, reasons
from kontext.domain.commit_messages import copied_commits, mentions_tidying
from kontext.domain.history.commit import Commit
from kontext.domain.knowledge.globs import Focus, glob
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.knowledge.trailers import named_in
from kontext.domain.knowledge.view import View
from kontext.domain.refusals import Note, Noted, Refusal
from kontext.domain.results import is_successful
from kontext.domain.routing.path_arguments import Lines, checked_lines, spoken_lines
from kontext.domain.routing.router import Location
from kontext.domain.search import reasons as search_reasons
from kontext.domain.search.edited_lines import committed_lines
from kontext.domain.search.telling import (
    IGNORE_REVS_FILE,
    Bearing,
    changes_among,
    history_of_lines,
    ignored_revisions,
    most_telling,
)

_MOST_READ = 100
_MOST_READ_PAST_ROUTINE = 1000
_FEW = 3


class PathHistory(NamedTuple):
    blamed: Sequence[tuple[Commit, Sequence[Lines]]]  # in the file's order
    telling: Sequence[tuple[Commit, Bearing]]
    notes: Sequence[Note]


def lines_asked(
    call: Call, view: View, path: str, found: Location
) -> Result[Lines | None, Refusal]:
    """The range that a location names, checked against the file's length."""
    if found.lines is None:
        return Success(None)
    reader = call.reader(view)
    if not is_successful(read := reader.read(path, limits.BLAMED_BYTES)):
        if not reader.tree.stamp(path):
            return Failure(reasons.UNKNOWN_FILE(path=found.argument))
        cause = read.failure().describe(
            limits.DOCUMENT_BYTES if view.commit else limits.BLAMED_BYTES
        )
        return Failure(reasons.FILE_WITHHELD(path=found.argument, cause=cause))
    data = read.unwrap()
    return checked_lines(path, found.lines, data.count(b"\n") + (data[-1:] not in (b"", b"\n")))


def history_of(
    call: Call, knowledge: CheckoutKnowledge, focus: Focus, lines: Lines | None, most: int
) -> PathHistory:
    view, head, path, notes = knowledge.view, knowledge.head, focus.path, Notes()
    git, is_file = call.repository(view).git, call.reader(view).tree.is_file(path)
    ignored = _read_ignored_revisions(call, knowledge)
    old_path = _find_name_in_head(call, knowledge, path) if is_file else path

    def newest(count: int) -> list[Commit]:
        if head and focus.is_glob:
            return history.of_patterns(git, head, glob(f"/{path}").spellings(), count)
        return history.of_path(git, head, old_path, count, is_file) if head else []

    with ThreadPoolExecutor(2) as beside:  # each is a walk through history, in a process
        walk = beside.submit(newest, _MOST_READ)
        walk_of_lines = beside.submit(_read_commits_of_lines, git, knowledge, path, old_path, lines)
        ranges = notes.take(_read_blame(call, knowledge, path, lines, ignored)) if is_file else {}
        commits = notes.attempt(walk.result, ())
        touching = walk_of_lines.result()
    known = {commit.id: commit for commit in commits} | (touching or {})
    known |= {
        c.id: c for c in history.commits(git, [id for id in ranges if id and id not in known])
    }
    if directories.is_shallow(view.dirs) and any(not commit.parents for commit in known.values()):
        notes.add(reasons.SHALLOW_HISTORY(path=path))
    blamed = [id for id in ranges if id]

    def choose(among: Sequence[Commit]) -> list[tuple[Commit, Bearing]]:
        among = list(({commit.id: commit for commit in among} | (touching or {})).values())
        changes = changes_among(_add_files_of_sweeps(git, among), _read_sources(git, among))
        telling = _rank(changes, knowledge, ignored)
        if lines:
            return history_of_lines(changes, telling, blamed, touching, most)
        return [(commit, Bearing.OWN) for commit in telling[:most]]

    telling = choose(commits)
    if len(commits) == _MOST_READ and len(telling) < _FEW:  # bots wrote nearly all of them
        telling = choose(notes.attempt(partial(newest, _MOST_READ_PAST_ROUTINE), commits))
    return PathHistory([(known[id], ranges[id]) for id in blamed], telling, notes.all())


def history_in(call: Call, knowledge: CheckoutKnowledge, span: str) -> Noted[list[Commit]]:
    """The changes in a range of commit ids, with their files, the most telling first."""
    git, notes = call.repository(knowledge.view).git, Notes()
    read = partial(history.read_range, git, span, _MOST_READ_PAST_ROUTINE)
    commits = notes.attempt(read, None) or read(with_files=False)  # a partial clone lacks trees
    if len(commits) == _MOST_READ_PAST_ROUTINE:
        notes.add(search_reasons.LONG_RANGE(count=len(commits)))
    changes = changes_among(commits, _read_sources(git, commits, with_files=True))
    telling = _rank(changes, knowledge, _read_ignored_revisions(call, knowledge))
    return notes.on(telling or [change[0] for change in changes])


def _rank(
    changes: Sequence[Sequence[Commit]], knowledge: CheckoutKnowledge, ignored: Sequence[str]
) -> list[Commit]:
    citing = {first.id for first, *_ in changes if named_in(first.message, knowledge.settings)}
    return most_telling(changes, citing, ignored)


def _find_name_in_head(call: Call, knowledge: CheckoutKnowledge, path: str) -> str:
    """A file's history is under its old name while a rename is only staged."""
    view = knowledge.view
    renames = staged_renames(call.reader(view)) if knowledge.head and not view.commit else ()
    return next((old for old, new in renames if new == path), path)


def _read_commits_of_lines(
    git: Git, knowledge: CheckoutKnowledge, path: str, old_path: str, lines: Lines | None
) -> dict[str, Commit] | None:
    """The commits that changed some lines. None if git fails; blame's note then says why."""

    def walk(head: str, span: Lines | None) -> dict[str, Commit]:
        if span and not knowledge.view.commit:
            span = committed_lines(span, unchanged_runs(git, head, path))
        found = history.of_lines(git, head, old_path, span, _MOST_READ) if span else []
        return {commit.id: commit for commit in found}

    head = knowledge.head
    return Notes().attempt(partial(walk, head, lines), None) if head else None


def _read_ignored_revisions(call: Call, knowledge: CheckoutKnowledge) -> list[str]:
    text = call.reader(knowledge.view).text(IGNORE_REVS_FILE)
    return ignored_revisions(text, len(knowledge.head or ""))


def _read_sources(git: Git, commits: Sequence[Commit], *, with_files: bool = False) -> list[Commit]:
    """The commits that these were copied from, where the clone has them on any branch."""
    named = sorted({id for commit in commits for id in copied_commits(commit.message)})
    read = partial(history.commits, git, named, with_files=with_files, skip_missing=True)
    return Notes().attempt(read, [])


def _add_files_of_sweeps(git: Git, commits: Sequence[Commit]) -> list[Commit]:
    """Add the files to the commits that may be a reformatting, which is judged by their number."""
    unsure = [commit.id for commit in commits if mentions_tidying(commit.message)]
    counted = Notes().attempt(lambda: history.commits(git, unsure, with_files=True), [])
    by_id = {commit.id: commit for commit in counted}
    return [by_id.get(commit.id, commit) for commit in commits]


def _read_blame(
    call: Call, knowledge: CheckoutKnowledge, path: str, lines: Lines | None, ignored: Sequence[str]
) -> Noted[Mapping[str | None, Sequence[Lines]]]:
    view, repository = knowledge.view, call.repository(knowledge.view)
    try:
        ranges = blame(
            repository.git, path, lines, view.commit, ignored, obey_settings=view.in_workspace
        )
    except MachineError as error:
        cause = error.refusal
        if cause.code == "git_failed":
            if view.commit is None and (knowledge.head is None or not repository.is_tracked(path)):
                cause = reasons.NOT_COMMITTED(what=f"`{path}`")
            elif config.is_partial(view.dirs):
                cause = reasons.PARTIAL_HISTORY(path=path)
        return Notes(cause).on({})
    edited = ranges.get(None)
    what = f"{spoken_lines(edited)} of `{path}`" if edited else None
    return Notes(reasons.NOT_COMMITTED(what=what) if what else None).on(ranges)
