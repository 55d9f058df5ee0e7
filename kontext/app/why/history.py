"""`why` of a path or a range: the commits behind it, and who last changed its lines."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.adapters.errors import MachineError
from kontext.adapters.git import config, directories, history
from kontext.adapters.git.history import blame_lines, find_unchanged_runs
from kontext.adapters.git.program import Git
from kontext.adapters.links.index import read_staged_renames
from kontext.app.brief.sources import gather_sources
from kontext.app.call import Call
from kontext.app.knowledge.freshness import list_entries
from kontext.app.knowledge.served_files import read_served_text
from kontext.app.links.related import list_entries_behind_commits, list_related_entries
from kontext.app.notes import attempt_quietly
from kontext.app.why.answer import MOST_SHOWN, Why, add_related, build_why, list_commit
from kontext.domain import limits, reasons
from kontext.domain.brief.focus import Source, make_focus
from kontext.domain.history.commit import Commit
from kontext.domain.history.edited_lines import map_to_committed_lines
from kontext.domain.history.messages import find_copied_commits, mentions_tidying
from kontext.domain.history.ranking import (
    IGNORE_REVS_FILE,
    LineRelation,
    choose_line_history,
    group_copies,
    parse_ignored_revisions,
    rank_changes,
)
from kontext.domain.knowledge.file_gate import check_off_limits
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, View
from kontext.domain.knowledge.trailers import find_trailer_names
from kontext.domain.records.globs import Focus, compile_glob
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing import paths
from kontext.domain.routing.path_arguments import Lines, check_lines, describe_lines
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.search import reasons as search_reasons

_MOST_READ = 100
_MOST_READ_PAST_ROUTINE = 1000
_FEW = 3


class PathHistory(NamedTuple):
    blamed: Sequence[tuple[Commit, Sequence[Lines]]]  # in the file's order
    telling: Sequence[tuple[Commit, LineRelation]]


def _check_asked_lines(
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
    return check_lines(path, found.lines, data.count(b"\n") + (data[-1:] not in (b"", b"\n")))


def _gather_path_history(
    call: Call, knowledge: CheckoutKnowledge, focus: Focus, lines: Lines | None, most: int
) -> PathHistory:
    view, head, path = knowledge.view, knowledge.head, focus.path
    git, is_file = call.repository(view).git, call.reader(view).tree.is_file(path)
    ignored = _read_ignored_revisions(call, knowledge)
    old_path = _find_name_in_head(call, knowledge, path) if is_file else path

    def newest(count: int) -> list[Commit]:
        if head and focus.is_glob:
            return history.read_glob_history(git, head, compile_glob(f"/{path}").spellings(), count)
        return history.read_path_history(git, head, old_path, count, is_file) if head else []

    with ThreadPoolExecutor(2) as beside:  # each is a walk through history, in a process
        walk = beside.submit(newest, _MOST_READ)
        walk_of_lines = beside.submit(_read_commits_of_lines, git, knowledge, path, old_path, lines)
        ranges = _read_blame(call, knowledge, path, lines, ignored) if is_file else {}
        commits = call.notes.attempt(walk.result, ())
        touching = walk_of_lines.result()
    known = {commit.id: commit for commit in commits} | (touching or {})
    known |= {
        c.id: c for c in history.read_commits(git, [id for id in ranges if id and id not in known])
    }
    if directories.is_shallow(view.dirs) and any(not commit.parents for commit in known.values()):
        call.notes.add(reasons.SHALLOW_HISTORY(path=path))
    blamed = [id for id in ranges if id]

    def choose(among: Sequence[Commit]) -> list[tuple[Commit, LineRelation]]:
        among = list(({commit.id: commit for commit in among} | (touching or {})).values())
        changes = group_copies(_add_files_of_sweeps(git, among), _read_sources(git, among))
        telling = _rank(changes, knowledge, ignored)
        if lines:
            return choose_line_history(changes, telling, blamed, touching, most)
        return [(commit, LineRelation.OWN) for commit in telling[:most]]

    telling = choose(commits)
    if len(commits) == _MOST_READ and len(telling) < _FEW:  # bots wrote nearly all of them
        telling = choose(call.notes.attempt(partial(newest, _MOST_READ_PAST_ROUTINE), commits))
    return PathHistory([(known[id], ranges[id]) for id in blamed], telling)


def gather_range_history(call: Call, knowledge: CheckoutKnowledge, span: str) -> list[Commit]:
    """The changes in a range of commit ids, with their files, the most telling first."""
    git = call.repository(knowledge.view).git
    read = partial(history.read_range, git, span, _MOST_READ_PAST_ROUTINE)
    # A partial clone lacks the trees that naming the files takes.
    commits = call.notes.attempt(read, None) or read(with_files=False)
    if len(commits) == _MOST_READ_PAST_ROUTINE:
        call.notes.add(search_reasons.LONG_RANGE(count=len(commits)))
    changes = group_copies(commits, _read_sources(git, commits, with_files=True))
    telling = _rank(changes, knowledge, _read_ignored_revisions(call, knowledge))
    return telling or [change[0] for change in changes]


def _rank(
    changes: Sequence[Sequence[Commit]], knowledge: CheckoutKnowledge, ignored: Sequence[str]
) -> list[Commit]:
    citing = {
        first.id for first, *_ in changes if find_trailer_names(first.message, knowledge.settings)
    }
    return rank_changes(changes, citing, ignored)


def _find_name_in_head(call: Call, knowledge: CheckoutKnowledge, path: str) -> str:
    """A file's history is under its old name while a rename is only staged."""
    view = knowledge.view
    renames = read_staged_renames(call.reader(view)) if knowledge.head and not view.commit else ()
    return next((old for old, new in renames if new == path), path)


def _read_commits_of_lines(
    git: Git, knowledge: CheckoutKnowledge, path: str, old_path: str, lines: Lines | None
) -> dict[str, Commit] | None:
    """The commits that changed some lines. None if git fails; blame's note then says why."""

    def walk(head: str, span: Lines | None) -> dict[str, Commit]:
        if span and not knowledge.view.commit:
            span = map_to_committed_lines(span, find_unchanged_runs(git, head, path))
        found = history.read_line_history(git, head, old_path, span, _MOST_READ) if span else []
        return {commit.id: commit for commit in found}

    head = knowledge.head
    return attempt_quietly(partial(walk, head, lines), None) if head else None


def _read_ignored_revisions(call: Call, knowledge: CheckoutKnowledge) -> list[str]:
    text = call.reader(knowledge.view).text(IGNORE_REVS_FILE)
    return parse_ignored_revisions(text, len(knowledge.head or ""))


def _read_sources(git: Git, commits: Sequence[Commit], *, with_files: bool = False) -> list[Commit]:
    """The commits that these were copied from, where the clone has them on any branch."""
    named = sorted({id for commit in commits for id in find_copied_commits(commit.message)})
    read = partial(history.read_commits, git, named, with_files=with_files, skip_missing=True)
    return attempt_quietly(read, [])


def _add_files_of_sweeps(git: Git, commits: Sequence[Commit]) -> list[Commit]:
    """Add the files to the commits that may be a reformatting, which is judged by their number."""
    unsure = [commit.id for commit in commits if mentions_tidying(commit.message)]
    counted = attempt_quietly(lambda: history.read_commits(git, unsure, with_files=True), [])
    by_id = {commit.id: commit for commit in counted}
    return [by_id.get(commit.id, commit) for commit in commits]


def _read_blame(
    call: Call, knowledge: CheckoutKnowledge, path: str, lines: Lines | None, ignored: Sequence[str]
) -> Mapping[str | None, Sequence[Lines]]:
    view, repository = knowledge.view, call.repository(knowledge.view)
    try:
        ranges = blame_lines(
            repository.git, path, lines, view.commit, ignored, obey_settings=view.in_workspace
        )
    except MachineError as error:
        cause = error.refusal
        if cause.code == "git_failed":
            if view.commit is None and (knowledge.head is None or not repository.is_tracked(path)):
                cause = reasons.NOT_COMMITTED(what=f"`{path}`")
            elif config.is_partial(view.dirs):
                cause = reasons.PARTIAL_HISTORY(path=path)
        call.notes.add(cause)
        return {}
    edited = ranges.get(None)
    what = f"{describe_lines(edited)} of `{path}`" if edited else None
    call.notes.add(reasons.NOT_COMMITTED(what=what) if what else None)
    return ranges


def explain_path(
    call: Call, found: Location, *, section: str = "", at: str | None = None
) -> Result[Why, Refusal]:
    call.notes.add(found.refusal)

    def explain(checkout: Checkout, sources: Sequence[Source]) -> Result[Why, Refusal]:
        view = sources[0].view
        path = paths.strip_folder(view.root, found.place)
        if path != "." and (cause := check_off_limits(path)):
            return Failure(reasons.FILE_WITHHELD(path=found.argument, cause=cause))
        is_file = call.reader(view).tree.is_file(path)  # a name with wildcards may be a real one
        focus = Focus(path) if is_file else make_focus(found._replace(path=path))
        governing = [e for s in sources for e in list_entries(call, s.knowledge, s.governing())]
        owner = sources[0]
        related = [e for s in sources for e in list_related_entries(call, s, s.governing())]
        return (
            (
                _find_section_lines(call, view, path, found, section)
                if section
                else _check_asked_lines(call, view, path, found)
            )
            .map(lambda lines: with_history(checkout, owner.knowledge, focus, lines, governing))
            .map(lambda why: add_related(why, related))
        )

    def with_history(
        checkout: Checkout,
        knowledge: CheckoutKnowledge,
        focus: Focus,
        lines: Lines | None,
        governing: list[ListedEntry],
    ) -> Why:
        blamed, telling = _gather_path_history(call, knowledge, focus, lines, MOST_SHOWN)

        shown = {c.id: c.message for c, _ in [*blamed, *telling]}
        named = list_entries_behind_commits(call, knowledge, shown)
        blame = [list_commit(knowledge, commit, ranges) for commit, ranges in blamed]
        explaining = [list_commit(knowledge, commit, (), how) for commit, how in telling]
        why = build_why(call.repo(checkout), governing, blame, explaining, named)
        return replace(why, _is_of_whole_path=lines is None)

    if found.basis == "link" and found.refusal:
        return Failure(found.refusal)
    return Result.do(
        why
        for checkout in call.target_at(found)
        for sources in gather_sources(call, [found], None, at)
        for why in explain(checkout, sources)
    )


def _find_section_lines(
    call: Call, view: View, path: str, found: Location, section: str
) -> Result[Lines | None, Refusal]:
    from kontext.domain.knowledge.excerpts import find_section_lines

    return read_served_text(call, view, path, found).bind(
        lambda it: find_section_lines(path, it, section)
    )
