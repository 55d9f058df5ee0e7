"""From a records repository, the files in the clones nearby that cite its records."""

from collections.abc import Iterator, Sequence
from functools import partial

from kontext.adapters.disk.approvals import read_approvals
from kontext.adapters.git.file_search import find_matching_lines
from kontext.adapters.git.nearby import FoundClone
from kontext.adapters.links.index import LinkIndex
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.links.gathering import open_link_index, open_owner
from kontext.app.sharing.nearby import find_nearby_clones, list_trusted_remotes
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.citing_files import CitingFile, may_look_into, select_citing_files
from kontext.domain.records.entry import Entry
from kontext.domain.review.change import CheckoutChange, pair_versions
from kontext.domain.routing.remotes import identify_remotes
from kontext.domain.sharing.records_repository import is_records_repository


def find_citing_files(
    call: Call, source: CheckoutKnowledge, entries: Sequence[Entry]
) -> list[CitingFile]:
    """Each entry's citers in turn. A clone that git cannot read only makes them fewer."""
    checkout = call.relations().owner(source.view.root)
    if not entries or checkout is None or checkout.root != source.view.root or checkout._defect:
        return []
    remotes = set(list_trusted_remotes(call, checkout))
    clones = [
        clone
        for clone in (find_nearby_clones(call, checkout) if remotes else ())
        if remotes.isdisjoint(clone.remotes)
        and may_look_into(clone.remotes, read_approvals(clone.common_dir), remotes)
    ]
    tracked = call.notes.attempt(call.reader(source.view).tracked, ()) if clones else ()
    is_records = is_records_repository(tracked, [entry.file for entry in source.catalog.entries])

    def search(clone: FoundClone) -> Iterator[CitingFile]:
        owner = call.decide(lambda relations: relations.owner(clone.root))
        if owner is None or owner.root != clone.root:
            return
        repository = call.repository(owner)
        repository.check()
        heir = read_knowledge(call, owner)
        named = identify_remotes(each.source for each in heir.settings.inherit if each.is_remote)
        # A repository of code has records about its own code, unless the clone says otherwise.
        if not is_records and named.isdisjoint(remotes):
            return
        records, by_file = open_owner(call, heir, source), {str(e.file): e for e in entries}
        pattern = records.linkable.citable.make_grep_pattern()
        lines = find_matching_lines(repository.git, None, pattern, ())

        def select(index: LinkIndex) -> list[tuple[str, str]]:
            return list(select_citing_files(lines, index.get_linkable(), list(by_file)))

        for record, file in open_link_index(call, heir, records, select):
            entry = by_file[record]
            yield CitingFile(source.ref(entry), entry.title, heir.view.relative_path, file)

    found: list[CitingFile] = []
    for clone in clones:
        found += call.notes.attempt(partial(list, search(clone)), ())
    return sorted(found, key=lambda each: each.ref)


def find_files_citing_retired(call: Call, change: CheckoutChange) -> list[CitingFile]:
    """The files next door that rest on a record which a change retires, supersedes or removes."""
    old, new = change.before.catalog, change.after.catalog
    retired = [
        was
        for was, now in pair_versions(old, new, change.files)
        if was and old.is_active(was) and not (now and new.is_active(now))
    ]
    return find_citing_files(call, change.before, retired)
