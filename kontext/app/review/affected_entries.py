"""The entries that a change affects: those that govern it, break by it, or come with a new pin."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from kontext.adapters.git import history
from kontext.adapters.links.index import LinkIndex
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.links.gathering import use_link_index
from kontext.app.links.renames import find_governing_entries
from kontext.app.notes import attempt_quietly
from kontext.app.review.changes import Range, read_changes
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, ViewMode
from kontext.domain.links.ranking import rank_links
from kontext.domain.links.signals.citations import CITED, score_citations
from kontext.domain.links.source_files import is_own_code
from kontext.domain.records.entry import Entry
from kontext.domain.records.evidence import QuoteMatch
from kontext.domain.refusals import is_successful
from kontext.domain.review.change import CheckoutChange
from kontext.domain.review.entry_changes import (
    DependentEntry,
    EntryChange,
    find_dependents,
    list_entry_changes,
    list_files_to_credit,
    sort_entry_changes,
)
from kontext.domain.review.report import (
    BrokenEntry,
    find_emptied_patterns,
    find_lost_evidence,
    list_lost_files,
)
from kontext.domain.routing.paths import is_within
from kontext.domain.routing.topology import Checkout


def find_authors(call: Call, change: CheckoutChange) -> dict[str, str]:
    """Who changed each entry's file. What no commit has yet is this user's work."""
    repository, head, changed = call.repository(change.after.view), change.after.head, change.paths
    if not (files := [file for file in list_files_to_credit(change) if file in changed]):
        return {}
    folders = sorted({file.rpartition("/")[0] or file for file in files})
    span = f"{change.base}..{head}" if change.base and head else None
    names: dict[str, dict[str, None]] = {}
    for commit in reversed(history.read_changes_to(repository.git, span, folders)) if span else ():
        for file in commit.files:
            names.setdefault(file, {})[commit.author] = None
    is_all_known = change.after.view.commit or names.keys() >= set(files)
    user = "" if is_all_known else repository.read_setting("user.name") or ""
    return {file: ", ".join(names.get(file, [user])) for file in files}


def find_concerned_entries(call: Call, change: CheckoutChange) -> tuple[list[Entry], list[Entry]]:
    """The entries that govern the changed files, and the other entries that those files cite."""
    known, catalog = read_knowledge(call, change.after.view), change.after.catalog
    if not known.catalog.entries or not change.files:
        return [], []
    files = dict.fromkeys(entry.file for entry in find_governing_entries(call, known, change.paths))
    cited = (file for file in _find_cited_entries(call, change) if file not in files)
    return _keep_active(catalog, files), _keep_active(catalog, cited)


def _find_cited_entries(
    call: Call, change: CheckoutChange, source: CheckoutKnowledge | None = None
) -> list[str]:
    """The checkout's own entries that the changed files cite, or those of an inherited source."""
    own = [file for file in change.files if not file.is_in_submodule]

    def find(index: LinkIndex) -> list[str]:
        named: dict[str, int] = {}
        for file in (file for file in own if file.path not in change.after.catalog.files):
            citer = index.citers.get(file.old_path) or index.citers.get(file.path)
            named |= dict.fromkeys(citer.entries if citer else (), 1)
            if is_own_code(file.path):
                named |= index.get_linkable().find_cited(file.added_text, file.path)
        links = rank_links({CITED: score_citations(named)}, (source or change.after).catalog)
        return [link.entry for link in links]

    if not own:
        return []
    known = read_knowledge(call, change.after.view)
    return attempt_quietly(lambda: use_link_index(call, known, find, source, with_tables=False), [])


def find_concerned_inherited(
    call: Call, change: CheckoutChange
) -> Iterator[tuple[CheckoutKnowledge, list[Entry], list[Entry]]]:
    """For each inherited source, its entries that govern the change and those that are cited."""
    for _, source, way in change.inherited:
        catalog = source.catalog
        governing = catalog.governing_files(p for p in change.paths if not is_within(p, way))
        files = {entry.file for entry in governing}
        others = [file for file in _find_cited_entries(call, change, source) if file not in files]
        yield source, governing, _keep_active(catalog, others)


def _keep_active(catalog: Catalog, files: Iterable[str]) -> list[Entry]:
    records = filter(None, map(catalog.records.get, files))
    return [each.entry for each in records if each.entry and catalog.is_active(each.entry)]


def find_broken_entries(call: Call, change: CheckoutChange) -> list[BrokenEntry]:
    own = change._replace(files=[file for file in change.files if not file.is_in_submodule])
    tracked = call.reader(change.after.view).tracked
    emptied = find_emptied_patterns(own, tracked()) if list_lost_files(own) else ()
    return [*_find_lost_evidence(call, change), *emptied]


def _find_lost_evidence(call: Call, change: CheckoutChange) -> Iterable[BrokenEntry]:
    before, after = change.before, change.after
    if not (entries := [entry for entry in after.catalog.active if entry.quotes_code]):
        return ()
    from kontext.adapters.checkout.evidence import locate_quotes

    now = locate_quotes(call.reader(after.view), after.head, entries, after.catalog.files)
    lost = [e for e in entries if any(each.found_in is None for each in now[e.file])]
    earlier = _keep_active(before.catalog, (entry.file for entry in lost))
    then: Mapping[str, Sequence[QuoteMatch]] = {}
    if earlier and change.base:
        reader = call.reader(after.view.at(ViewMode.REVISION, change.base))
        then = locate_quotes(reader, change.base, earlier, before.catalog.files)
    return find_lost_evidence(change, lost, then, now)


class Upstream(NamedTuple):
    changes: Sequence[EntryChange] = ()
    dependents: Sequence[DependentEntry] = ()


def read_upstream_changes(
    call: Call, checkout: Checkout, files: Collection[str], *, is_staged: bool
) -> Upstream:
    """What moving submodules' pins does to entries. `files` are those that the commit changes."""
    moved = [path for path in call.relations().declared_submodules(checkout) if path in files]
    head = call.repository(checkout).head().commit
    if not moved or head is None:
        return Upstream()
    found = read_changes(call, Range(call.view(checkout), head, is_staged, only=moved))
    if not is_successful(found):
        call.notes.add(found.failure())
        return Upstream()
    changes = found.unwrap()
    inner = (
        it for each in changes[1:] for it in list_entry_changes(each, find_authors(call, each))
    )
    return Upstream(sort_entry_changes(inner), list(find_dependents(changes)))
