"""Bringing the link index up to date, in short steps that a later call can go on from."""

from collections import Counter
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import Any

from kontext.adapters.errors import MachineError
from kontext.adapters.git import link_sources
from kontext.adapters.git.objects import ProgramObjects
from kontext.adapters.links.index import LinkIndex
from kontext.adapters.sqlite.cache import signature, transaction
from kontext.domain.knowledge.entry import Entry
from kontext.domain.links.citations import citations
from kontext.domain.links.file_kinds import is_own_code
from kontext.domain.links.history import COMMITS_READ
from kontext.domain.links.mentions import Names, mention_table, names_in
from kontext.domain.links.tree import tree_of
from kontext.domain.links.words import entry_terms, term_table
from kontext.domain.routing.paths import folder_above

_ENTRIES, _COMMITS, _FILES = 20, 250, 400  # in one step
_STEP_SECONDS = 0.2
_SECONDS_PER_ENTRY, _SECONDS_PER_FILE = 0.003, 0.00003  # for the tables that are built whole
_Steps = Generator[tuple[float, int, int], None, None]
"""Before each step: the seconds that it may take, the work done, and the work in all."""


def build(
    index: LinkIndex,
    has_time_for: Callable[[float], bool],
    progress: Callable[[str, int, int], None],
) -> None:
    """A part for which there is no time, or that git cannot give, stays as it was."""
    moment, is_whole = index.moment, True
    for part in (_commits, _mentions, _citers, _words):
        try:
            with closing(part(index)) as steps:
                for seconds, done, total in steps:
                    if not has_time_for(seconds):
                        is_whole = False
                        break
                    progress("Linking entries to code", done, total)
        except MachineError:
            is_whole = False
    if is_whole:
        with transaction(index.tables.db):
            _mark(index, all=moment, names=[index.knowledge.version, index.names])


def _mark(index: LinkIndex, **parts: object) -> None:
    index.tables.put("built", parts)
    index.built.update(parts)


def _commits(index: LinkIndex) -> _Steps:
    git, head = index.reader.repository.git, index.knowledge.head
    if index.built.get("commits") == (key := index.history_key):
        return
    yield _STEP_SECONDS, 0, 1
    ids = link_sources.plain_commits(git, head, COMMITS_READ) if head else []
    known = index.commits.numbers()
    new = [id for id in ids if id not in known]
    for done in range(0, len(new), _COMMITS):
        yield _STEP_SECONDS, done, len(new)
        index.commits.add(link_sources.commit_files(git, new[done : done + _COMMITS]))
    with transaction(index.tables.db):
        known = index.commits.numbers()
        index.commits.set_members([known[id] for id in ids if id in known])
        _mark(index, commits=key)


def _citers(index: LinkIndex) -> _Steps:
    """Only the files that changed since the commit that was searched last."""
    git, head, tables = index.reader.repository.git, index.knowledge.head, index.tables
    key = [head, index.names, index.built.get("commits")]
    if head is None or index.built.get("citers") == key:
        return
    yield _STEP_SECONDS, 0, 1
    cited: dict[str, list[str]]
    commit, names, pending, cited = tables.one("citers", "search") or ("", None, [], {})
    changed = link_sources.files_changed(git, commit, head) if names == index.names else None
    if changed is None:
        changed, pending, cited = list(ProgramObjects(git).files(head)), [], {}
    pending = sorted({*pending, *filter(is_own_code, changed)})
    done = 0
    try:
        while files := pending[done : done + _FILES]:
            yield _STEP_SECONDS, done, len(pending)
            lines = link_sources.matching_lines(git, head, index.citable.citing_line(), files)
            for file in files:
                cited.pop(file, None)
                if file in lines and (entries := citations(lines[file], index.citable, file)):
                    cited[file] = list(entries)
            done += len(files)
    finally:  # out of time too, so that the next call goes on from here
        with transaction(tables.db):
            tables.put("citers", {"search": [head, index.names, pending[done:], cited]})
    with transaction(tables.db):
        counted = {file: [entries, index.commits.count(file)] for file, entries in cited.items()}
        tables.put("citers", {"": counted})
        _mark(index, citers=key)


def _mentions(index: LinkIndex) -> _Steps:
    files, keys = index.reader.tracked(), _fact_keys(index, index.knowledge.catalog.active)
    if index.built.get("mentions") == (key := [signature(keys), signature(files)]):
        return
    yield from _read_entries(index, keys)
    yield len(keys) * _SECONDS_PER_ENTRY / 2 + len(files) * _SECONDS_PER_FILE, 0, 1
    facts = index.tables.get("facts", (f"names {each}" for each in keys.values()))
    names = {file: Names(*facts.get(f"names {each}", ({}, {}))) for file, each in keys.items()}
    table = mention_table(names, tree_of(files))
    with transaction(index.tables.db):
        index.tables.replace("mentions", table)
        index.tables.replace("sizes", Counter(map(folder_above, files)))
        _mark(index, mentions=key)


def _words(index: LinkIndex) -> _Steps:
    keys = _fact_keys(index, [entry for entry in index.knowledge.catalog.active if not entry.paths])
    if index.built.get("words") == (key := signature(keys)):
        return
    yield from _read_entries(index, _fact_keys(index, index.knowledge.catalog.active))
    yield len(keys) * _SECONDS_PER_ENTRY, 0, 1
    facts = index.tables.get("facts", (f"terms {each}" for each in keys.values()))
    table = term_table({file: facts.get(f"terms {each}", {}) for file, each in keys.items()})
    with transaction(index.tables.db):
        index.tables.replace("terms", {**table, "": len(keys)})
        _mark(index, words=key)


def _fact_keys(index: LinkIndex, entries: Sequence[Entry]) -> dict[str, str]:
    records = index.knowledge.catalog.records
    return {entry.file: f"{records[entry.file].blobs[0]} {entry.id}" for entry in entries}


def _read_entries(index: LinkIndex, keys: dict[str, str]) -> _Steps:
    """Keep the names and terms of each version of an entry, and forget those of other versions."""
    from kontext.domain.documents.markdown import body_of

    tables, records = index.tables, index.knowledge.catalog.records
    known = tables.keys("facts")
    new = [file for file, key in keys.items() if f"names {key}" not in known]
    for done in range(0, len(new), _ENTRIES):
        yield _STEP_SECONDS, done, len(new)
        facts: dict[str, Any] = {}
        for entry in filter(None, (records[file].entry for file in new[done : done + _ENTRIES])):
            body, key = body_of(index.reader.text(entry.file)), keys[entry.file]
            facts[f"names {key}"] = names_in(body)
            facts[f"terms {key}"] = (
                {} if entry.paths else entry_terms(f"{entry.title} {entry.id}", body)
            )
        with transaction(tables.db):
            tables.put("facts", facts)
    if old := known - {f"{kind} {key}" for key in keys.values() for kind in ("names", "terms")}:
        with transaction(tables.db):
            tables.delete("facts", old)
