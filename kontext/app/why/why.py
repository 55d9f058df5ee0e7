"""why: the entries and the history behind a path, some lines, commits or a topic."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from pyrsistent import pvector
from returns.result import Failure, Result, Success

from kontext.adapters.git import history
from kontext.app.brief.sources import gather_subject
from kontext.app.call import Call
from kontext.app.knowledge.freshness import list_entries
from kontext.app.knowledge.revisions import resolve_commit
from kontext.app.knowledge.snapshot import locate_at, read_knowledge
from kontext.app.links.citing_files import find_citing_files
from kontext.app.links.related import list_entries_behind_commits
from kontext.app.links.renames import find_governing_entries
from kontext.app.reading.references import (
    FoundCommit,
    FoundEntry,
    find_commit,
    find_entry,
    find_entry_or_inherited,
)
from kontext.app.requests import Request, argument
from kontext.app.sharing.inheritance import find_source_checkout
from kontext.app.sharing.submodules import read_with_submodules
from kontext.app.why.answer import MOST_SHOWN, Why, add_related, build_why, list_commit
from kontext.app.why.history import explain_path, gather_range_history
from kontext.domain import reasons
from kontext.domain.history.commit import Commit
from kontext.domain.records.entry import KINDS
from kontext.domain.records.names import get_source_file
from kontext.domain.refusals import Note, Refusal, is_successful
from kontext.domain.routing.references import ResolvedFile, has_scheme, resolve_file
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.search.reasons import EMPTY_RANGE
from kontext.domain.search.targets import (
    Target,
    classify_target,
    looks_like_a_commit_id,
    parse_range,
)


class WhyRequest(Request[Why]):
    """Why code is as it is: entries and commits."""

    target: str = argument(
        "A path, path:40, path:40-55, a commit, a range A..B or a topic.",
        positional=True,
        tool_help="path, path:40-55, commit, A..B or topic",
    )

    def run(self, call: Call) -> Result[Why, Refusal]:
        if not (text := self.target.strip()):
            return Failure(reasons.MISSING_ARGUMENT(name="target"))
        named = call.decide(lambda relations: resolve_file(relations, text, call.dir))
        is_reference = has_scheme(text) and text.startswith("file:")
        if is_reference or (named.section and named.location.exists):
            return _explain_file(call, named).map(
                lambda why: _add_citers_of_file(call, why, named.location, named.section)
            )
        [found] = call.locate([self.target], call.dir)
        match classify_target(text, found):
            case Target.ENTRY:
                return find_entry(call, text, call.dir).bind(
                    lambda it: _explain_entry(call, text, it)
                )
            case Target.PATH:
                return explain_path(call, found).map(
                    lambda why: _add_citers_of_file(call, why, found)
                )
            case Target.QUESTION:
                return call.target().map(lambda checkout: _explain_topic(call, checkout, text))
            case Target.GLOB_OR_WORDS:
                path, notes = _try_path(call, found)
                why = Success(path) if path and path.commits else _add_topic(call, text, path)
                call.notes.add(*notes)
                return why
            case Target.RANGE:
                return _explain_range(call, text)
            case Target.COMMIT:
                return _explain_commit(call, text)
            case Target.COMMIT_OR_WORDS:
                as_commit = _explain_commit(call, text)
                if is_successful(as_commit) or as_commit.failure().code == "ambiguous_id":
                    return as_commit
                as_words = _explain_words(call, found).map(
                    lambda why: _add_named_entry(call, why, text)
                )
                is_empty = as_words.map(lambda why: not why.entries and not why.commits).value_or(
                    False
                )
                return as_commit if is_empty and looks_like_a_commit_id(text) else as_words


def _explain_file(call: Call, named: ResolvedFile) -> Result[Why, Refusal]:
    """The file that `read` would open. One that is gone may still have a history."""
    found, origin, section, revision = named
    if revision:
        [found] = locate_at(call, [found.argument], origin, revision)

    def unless_unknown(why: Why) -> Result[Why, Refusal]:
        if found.uninitialized or why.commits or why.blame or (found.exists and not revision):
            return Success(why)
        return Failure(found.refusal or reasons.UNKNOWN_FILE(path=found.argument))

    return explain_path(call, found, section=section, at=revision).bind(unless_unknown)


def _explain_entry(call: Call, text: str, found: FoundEntry) -> Result[Why, Refusal]:
    """An inherited entry's history is its source's, up to the commit that it was read at."""
    checkout, knowledge, entry, revision = found
    if is_inherited := bool(knowledge.ties.label):
        if source := find_source_checkout(call, checkout, knowledge):
            checkout, revision = source, knowledge.view.commit
        else:
            return Success(
                build_why(call.repo(checkout), list_entries(call, knowledge, [entry]), [], [])
            )

    def complete(why: Why) -> Why:
        if is_inherited:  # The heir may see it as overridden.
            others = pvector(each for each in why.related if each.file != entry.file)
            named = pvector(list_entries(call, knowledge, [entry]))
            return replace(why, entries=named, related=others)
        if file.lines:  # The log's commits may be about its other sections too.
            why = replace(why, entries=pvector(list_entries(call, knowledge, [entry])))
        return replace(why, cited_by=pvector(find_citing_files(call, knowledge, [entry])))

    file = Location(text, "contained", checkout, get_source_file(entry.file))
    if file.path != entry.file:
        section = call.reader(knowledge.view).text(entry.file)
        last = section.count("\n") + 1
        file = file._replace(lines=(last - section.lstrip("\n").count("\n"), last))
    return explain_path(call, file, at=revision).map(complete)


def _add_citers_of_file(call: Call, why: Why, found: Location, section: str = "") -> Why:
    """A record's file names it as well as its reference does."""
    if found.checkout is None or found.lines:
        return why
    knowledge = read_knowledge(call, found.checkout)
    record = knowledge.catalog.records.get(f"{found.path}#{section}" if section else found.path)
    entries = [record.entry] if record and record.entry else []
    return replace(why, cited_by=pvector(find_citing_files(call, knowledge, entries)))


def _add_named_entry(call: Call, why: Why, name: str) -> Why:
    """Lead a topic's answer with the entry that `read` would open by that name."""
    with call.notes.apart():
        found = find_entry_or_inherited(call, name, None).value_or(None)
    # A plain word that an id only begins with is a topic.
    if found is None or (name.isalpha() and not found.knowledge.catalog.namesakes(name)):
        return why
    [entry] = list_entries(call, found.knowledge, [found.entry])
    own = [] if found.knowledge.ties.label else [found.entry]  # as for its reference
    return replace(
        why,
        entries=pvector([entry, *(each for each in why.entries if each.ref != entry.ref)]),
        related=pvector(each for each in why.related if each.ref != entry.ref),
        cited_by=pvector(find_citing_files(call, found.knowledge, own)),
    )


def _explain_words(call: Call, found: Location) -> Result[Why, Refusal]:
    """What names nothing on disk may be a file that was or will be, or a topic."""
    subject = gather_subject(call, [found])
    if not subject.topics and (subject.owned or subject.unowned):
        call.notes.add(reasons.UNKNOWN_FILE(path=found.argument))
        return explain_path(call, found)
    path, notes = _try_path(call, found) if subject.owned else (None, ())
    why = _add_topic(call, found.argument, path)
    call.notes.add(*notes)
    return why


def _try_path(call: Call, found: Location) -> tuple[Why | None, Collection[Note]]:
    """Explain words as a path, if they can be one. Its notes are to follow the topic's."""
    with call.notes.apart() as notes:
        why = explain_path(call, found).value_or(None)
    return why, notes if why else ()


def _add_topic(call: Call, words: str, path: Why | None) -> Result[Why, Refusal]:
    """`path` is the answer for the same words as a path, if they can be one."""

    def both(checkout: Checkout) -> Why:
        topic = _explain_topic(call, checkout, words)
        if path is None:
            return topic
        entries = [*path.entries, *topic.entries]
        answer = build_why(topic.repo, entries, [], path.commits or topic.commits)
        return add_related(add_related(answer, topic.related), path.related)

    return call.target().map(both)


def _explain_topic(call: Call, checkout: Checkout, topic: str) -> Why:
    from kontext.app.search.matches import search
    from kontext.app.search.meaning import choose_vectors
    from kontext.domain.search.hits import select_contending_entries

    entries, behind, commits = [], [], []
    checkouts = read_with_submodules(call, checkout)
    vectors = call.notes.attempt(lambda: choose_vectors(call, checkout, topic), None)
    rivals = search(call, checkouts, topic, [*KINDS, "commit"], MOST_SHOWN, vectors)
    for match in select_contending_entries(rivals)[: MOST_SHOWN // 2]:
        entries += list_entries(call, match.knowledge, [match.entry] if match.entry else [])
    for match in search(call, checkouts, topic, ["commit"], MOST_SHOWN // 2, vectors):
        view = match.knowledge.view
        [commit] = history.read_commits(call.repository(view).git, [match.name])
        behind += list_entries_behind_commits(call, match.knowledge, {commit.id: commit.message})
        commits.append(list_commit(match.knowledge, commit))
    return build_why(call.repo(checkout), entries, [], commits, behind)


def _explain_commit(call: Call, text: str) -> Result[Why, Refusal]:
    def explain(found: FoundCommit) -> Why:
        """A merge changes nothing itself, so the commits that it brought in explain it."""
        commit, brought = found.commit, list[Commit]()
        if len(commit.parents) > 1:
            span = f"{commit.parents[0]}..{commit.id}"
            brought = gather_range_history(call, read_knowledge(call, found.view), span)
        return _explain_commits(call, found, [commit, *brought])

    return find_commit(call, text).map(explain)


def _explain_range(call: Call, text: str) -> Result[Why, Refusal]:
    span = parse_range(text)
    assert span is not None

    def explain(start: FoundCommit, end: str) -> Why:
        knowledge = read_knowledge(call, start.view)
        commits = gather_range_history(call, knowledge, f"{start.commit.id}{span.dots}{end}")
        empty = None if commits else EMPTY_RANGE(start=span.start, end=span.end)
        call.notes.add(empty)
        return _explain_commits(call, start, commits)

    return Result.do(
        explain(start, end)
        for start in find_commit(call, span.start)
        for end in resolve_commit(call, start.view, span.end)
    )


def _explain_commits(call: Call, where: FoundCommit, commits: list[Commit]) -> Why:
    knowledge = read_knowledge(call, where.view)

    files = dict.fromkeys(file for commit in commits for file in commit.files)
    messages = {commit.id: commit.message for commit in commits}
    entries = [entry for entry in knowledge.catalog.entries if entry.file in files]
    entries += find_governing_entries(call, knowledge, list(files))
    behind = list_entries_behind_commits(call, knowledge, messages)
    shown = list_entries(call, knowledge, entries)
    named = [list_commit(knowledge, commit) for commit in commits]
    return build_why(call.repo(where.checkout), shown, [], named, behind)
