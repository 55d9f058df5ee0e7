"""The entries behind the commits that `why` shows, each with the commit that brings it."""

import re
from collections.abc import Iterable, Mapping, Sequence

from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.citations import (
    MOST_ENTRIES_OF_A_COMMIT,
    CitationTable,
    LinkableEntries,
    find_cited_by_commit,
    read_trailers,
)
from kontext.domain.links.ranking import Link
from kontext.domain.links.scores import LinkReason
from kontext.domain.records.entry import Entry


def may_cite_a_number(table: CitationTable, text: str) -> bool:
    """The number may be one that no entry has any longer."""
    labels = "|".join([*table.by_number, "kx", "decision(?: record)?"])
    return bool(table.by_number and re.search(rf"(?i)(?:{labels})s?\W{{0,3}}_?\d", text))


def find_entries_behind_commit(
    entries: LinkableEntries, committed_in: CheckoutKnowledge, message: str
) -> list[str]:
    """The entries that explain a commit. Of one that cites many, only its own trailers count."""
    cited = find_cited_by_commit(entries, committed_in, message)
    own = () if entries.is_inherited else read_trailers(entries, committed_in, message)
    stated = [entry.file for each in own for entry in each]
    return list(dict.fromkeys([*stated, *cited * (len(cited) <= MOST_ENTRIES_OF_A_COMMIT)]))


def link_commits(cited: Mapping[str, Sequence[str]], entries: Iterable[Entry]) -> list[Link]:
    """Links to the entries that commits cite, which are given by id, and to those that name one."""
    naming = {
        str(entry.file): [
            id for id in cited if any(len(c) >= 7 and id.startswith(c) for c in named)
        ]
        for entry in entries
        if (named := entry.commits)
    }
    files = dict.fromkeys(file for each in cited.values() for file in each)
    citing = {file: [id for id in cited if file in cited[id]] for file in files}
    because: dict[str, list[LinkReason]] = {}
    for words, found in (("cited by", citing), ("it names", naming)):
        for file, ids in found.items():
            if ids:
                more = f" and {len(ids) - 1} more" if ids[1:] else ""
                reason = LinkReason("history", f"{words} commit {ids[0][:12]}{more}")
                because.setdefault(file, []).append(reason)
    return [Link(file, tuple(reasons), False, False, 0) for file, reasons in because.items()]
