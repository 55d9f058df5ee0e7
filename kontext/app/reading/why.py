"""why: the entries and the history behind a path, some lines, a commit or a topic."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from kontext.adapters.faults import Fault
from kontext.adapters.files import WorkingTree
from kontext.adapters.git import directories, history
from kontext.adapters.git.blame import blame
from kontext.adapters.git.history import Commit
from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.knowledge.finding import find_commit, find_entry
from kontext.app.knowledge.governing import subject_of, who_has_a_say, with_submodules
from kontext.app.knowledge.listing import listed
from kontext.app.knowledge.view import View
from kontext.app.requests import Request, argument, dir_argument
from kontext.domain import reasons
from kontext.domain.knowledge import trailers
from kontext.domain.knowledge.entry import KINDS
from kontext.domain.knowledge.gate import withheld
from kontext.domain.knowledge.listing import ListedEntry, quoted_title, with_summary
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.references import parse_reference, reference
from kontext.domain.routing.router import Location
from kontext.domain.routing.spelling import Lines, checked_lines, split_glob, spoken_lines
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import one_line

_SURELY_A_COMMIT = re.compile(r"git:|HEAD[~^@]")
_COMMIT_ID = re.compile(r"(?=.*\d)[0-9a-f]{7,64}")
_MOST_SHOWN = 10
_MOST_READ = 100
_LARGEST_BLAMED = 64 * 1024 * 1024


@dataclass(frozen=True, slots=True)
class ListedCommit:
    ref: str
    commit: str
    subject: str
    author: str
    date: str
    lines: PVector[Lines]  # in blame: the ranges that it last changed


@dataclass(frozen=True)
class Why(Answer):
    repo: Repo
    entries: PVector[ListedEntry]
    blame: PVector[ListedCommit]
    commits: PVector[ListedCommit]

    def _lines(self) -> Iterator[str]:
        blamed = {each.commit for each in self.blame[:_MOST_SHOWN]}
        parts = {
            "Entries": [with_summary(entry) for entry in self.entries],
            "Last changed by": [_commit_line(each) for each in self.blame],
            "History": [_commit_line(each) for each in self.commits if each.commit not in blamed],
        }
        for heading, lines in parts.items():
            most = 3 * _MOST_SHOWN if heading == "Entries" else _MOST_SHOWN
            yield from [f"## {heading}", *(f"- {line}" for line in lines[:most])] if lines else ()
            yield from (
                [f"- {len(lines) - most} more; narrow the target"] if len(lines) > most else ()
            )
        if not any(parts.values()):
            yield "No entry or commit explains it."


def _commit_line(each: ListedCommit) -> str:
    where = f"; {spoken_lines(each.lines)}" if each.lines else ""
    return (
        f"{each.ref} {quoted_title(each.subject)} ({quoted_title(each.author)}, {each.date}{where})"
    )


@dataclass(frozen=True)
class WhyRequest(Request[Why]):
    """Why code is as it is: governing entries, blame and explaining commits, from its owner."""

    target: str = argument(
        "A path, path:40, path:40-55, a commit or a topic.",
        positional=True,
        tool_help="path, path:40-55, commit or topic",
    )
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[Why, Refusal]:
        return call.place_of(self.dir).bind(lambda dir: self._explain(call, dir))

    def _explain(self, call: Call, dir: Location | None) -> Result[Why, Refusal]:
        target = self.target.strip()
        if target.startswith("kx:"):
            return find_entry(call, target, dir).bind(
                lambda found: _of_path(call, Location(target, "contained", found[0], found[2].file))
            )
        is_file_ref = target.startswith("file:") and not target.startswith("file://")
        path = re.sub(r"#(?!L\d)[^/#]*\Z", "", parse_reference(target, "file").name)
        [found] = call.locate([path if is_file_ref else self.target], dir)
        is_a_place = found.exists or found.lines or found.basis not in ("missing", "outside")
        if is_a_place and not target.startswith("git:"):
            return _of_path(call, found)
        as_commit = find_commit(call, target, dir).map(lambda held: _of_commit(*held))
        is_settled = is_successful(as_commit) or as_commit.failure().code == "ambiguous_id"
        if is_settled or _SURELY_A_COMMIT.match(target):
            return as_commit
        as_words = _of_words(call, dir, found)
        is_explained = as_words.map(lambda why: bool(why.entries or why.commits)).value_or(True)
        return as_commit if not is_explained and _COMMIT_ID.fullmatch(target) else as_words


def _of_words(call: Call, dir: Location | None, found: Location) -> Result[Why, Refusal]:
    """What names nothing on disk may be a file that was or will be, or a topic."""
    subject = subject_of(call, [found])
    if not subject.topics and (subject.owned or subject.unowned):
        call.note(reasons.UNKNOWN_FILE(path=found.argument))
        return _of_path(call, found)

    def both(checkout: Checkout) -> Why:
        topic = _of_topic(call, checkout, found.argument)
        path = _of_path(call, found).value_or(None) if subject.owned else None
        if path is None:
            return topic
        return _answer(
            call, checkout, [*path.entries, *topic.entries], [], path.commits or topic.commits
        )

    return call.target_at(dir).map(both)


def _of_topic(call: Call, checkout: Checkout, topic: str) -> Why:
    from kontext.app.knowledge.searching import find

    views = with_submodules(call, checkout)
    hits = find(views, topic, KINDS, _MOST_SHOWN // 2)
    entries = [each for hit in hits if hit.entry for each in listed(hit.view, [hit.entry])]
    commits = []
    for hit in find(views, topic, ["commit"], _MOST_SHOWN // 2):
        [commit] = history.commits(hit.view.repository.git, [hit.name])
        entries += _named_by(hit.view, [commit])
        commits.append(_listed(hit.view, commit))
    return _answer(call, checkout, entries, [], commits)


def _of_commit(checkout: Checkout, view: View, commit: Commit) -> Why:
    governing = view.catalog.governing_files(commit.files)
    changed = [entry for entry in view.catalog.entries if entry.file in commit.files]
    entries = [*_named_by(view, [commit]), *listed(view, [*changed, *governing])]
    return _answer(view.call, checkout, entries, [], [_listed(view, commit)])


def _of_path(call: Call, found: Location) -> Result[Why, Refusal]:
    def explain(checkout: Checkout) -> Result[Why, Refusal]:
        says = who_has_a_say(call, [found]).value_or([])
        view = says[0].view
        path = paths.beneath(view.root, found.place)
        if path != "." and (cause := withheld(path)):
            return Failure(reasons.FILE_WITHHELD(path=found.argument, cause=cause))
        governing = [entry for say in says for entry in listed(say.view, say.governing())]
        path = (
            (split_glob(path)[0] or ".") if found.is_glob and not view.tree.is_file(path) else path
        )
        return _lines_of(view, path, found).map(
            lambda lines: _with_history(checkout, view, path, lines, governing)
        )

    if found.basis == "link" and found.remark:
        return Failure(found.remark)
    return call.target_at(found).bind(explain)


def _lines_of(view: View, path: str, found: Location) -> Result[Lines | None, Refusal]:
    if found.lines is None:
        return Success(None)
    tree = view.tree
    read = tree.read(path, _LARGEST_BLAMED) if isinstance(tree, WorkingTree) else tree.read(path)
    if not is_successful(read):
        unreadable = reasons.FILE_WITHHELD(path=found.argument, cause=read.failure())
        return Failure(
            unreadable if tree.stamp(path) else reasons.UNKNOWN_FILE(path=found.argument)
        )
    data = read.unwrap()
    return checked_lines(path, found.lines, data.count(b"\n") + (data[-1:] not in (b"", b"\n")))


def _with_history(
    checkout: Checkout, view: View, path: str, lines: Lines | None, governing: list[ListedEntry]
) -> Why:
    call, git, head = view.call, view.repository.git, view.head
    is_file = view.tree.is_file(path)
    with ThreadPoolExecutor(1) as beside:  # both are a walk through history, in a process each
        walked = (
            beside.submit(history.of_path, git, head, path, _MOST_READ, is_file) if head else None
        )
        ranges = _blame(view, path, lines) if is_file else {}
        touched = call.attempt(walked.result, ()) if walked else ()
    known = {commit.id: commit for commit in touched}
    ids = [commit for commit in ranges if commit]
    known |= {c.id: c for c in history.commits(git, [each for each in ids if each not in known])}
    blamed = [known[commit] for commit in ids]
    if directories.is_shallow(view.dirs) and any(not c.parents for c in [*blamed, *touched]):
        call.note(reasons.SHALLOW_HISTORY(path=path))

    settings = view.store.settings
    telling = trailers.most_telling(
        {commit.id: commit.message for commit in touched},
        ids if lines else (),
        settings,
        _MOST_SHOWN,
    )
    explaining = [known[commit] for commit in telling]
    entries = [*governing, *_named_by(view, [*blamed, *explaining])]
    as_blame = [_listed(view, commit, ranges[commit.id]) for commit in blamed]
    return _answer(call, checkout, entries, as_blame, [_listed(view, c) for c in explaining])


def _blame(view: View, path: str, lines: Lines | None) -> Mapping[str | None, list[Lines]]:
    call, repository = view.call, view.repository
    is_ours = call.atlas.in_workspace(call.atlas.owner(view.root))
    try:
        ranges = blame(repository.git, path, lines, view.commit, obey_settings=is_ours)
    except Fault as fault:
        if fault.refusal.code != "git_failed":
            call.note(fault.refusal)
        elif view.commit is None and (view.head is None or not repository.is_tracked(path)):
            call.note(reasons.NOT_COMMITTED(what=f"`{path}`"))
        else:
            call.note(
                reasons.PARTIAL_HISTORY(path=path)
                if directories.is_partial(view.dirs)
                else fault.refusal
            )
        return {}
    if None in ranges:
        call.note(reasons.NOT_COMMITTED(what=f"{spoken_lines(ranges[None])} of `{path}`"))
    return ranges


def _named_by(view: View, commits: Sequence[Commit]) -> list[ListedEntry]:
    names = (name for c in commits for name in trailers.named_in(c.message, view.store.settings))
    by_trailer = [
        entry for name in names for entry in view.catalog.namesakes(name.removeprefix("kx:"))
    ]
    ids = [commit.id for commit in commits]
    cited = (
        e
        for e in view.catalog.entries
        for short in e.commits
        if len(short) >= 7 and any(i.startswith(short) for i in ids)
    )
    return listed(view, [*by_trailer, *cited])


def _listed(view: View, commit: Commit, lines: Sequence[Lines] = ()) -> ListedCommit:
    ref = reference("git", view.way, commit.id[:12])
    author = one_line(commit.author)
    return ListedCommit(ref, commit.id, commit.subject, author, commit.time[:10], pvector(lines))


def _answer(
    call: Call,
    checkout: Checkout,
    entries: Sequence[ListedEntry],
    blamed: Sequence[ListedCommit],
    commits: Sequence[ListedCommit],
) -> Why:
    unique = {entry.ref: entry for entry in entries}.values()
    return Why(call.repo(checkout), pvector(unique), pvector(blamed), pvector(commits))
