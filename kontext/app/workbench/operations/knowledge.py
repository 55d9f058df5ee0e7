"""The checkouts, and finding entries in all of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from returns.result import Result, Success

from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.freshness import list_entries
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.projects.pins import find_checkout_at
from kontext.app.requests import Request, argument
from kontext.app.search.matches import search
from kontext.app.workbench import reasons
from kontext.app.workbench.operations.memory import get_page_memory
from kontext.app.workbench.survey import Row, Survey, SurveyedCheckout
from kontext.domain.hosts.registry import HOSTS
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.records.entry import INACTIVE_STATUSES, KINDS, STATUSES
from kontext.domain.records.names import format_record_number
from kontext.domain.refusals import Refusal
from kontext.domain.text import fold_text, format_count

_MOST_TEXTS = 200


@dataclass(frozen=True)
class Checkouts(Answer):
    checkouts: Sequence[SurveyedCheckout]
    version: str  # changes whenever an entry does
    hosts: Mapping[str, str]  # those that can be connected, each with the step that follows


class CheckoutsRequest(Request[Checkouts]):
    def run(self, call: Call) -> Result[Checkouts, Refusal]:
        hosts = {name: host.next_step for name, host in HOSTS.items()}
        return _take_survey(call).map(lambda it: Checkouts(it.checkouts, it.version, hosts))


def _take_survey(call: Call) -> Result[Survey, Refusal]:
    def keep(survey: Survey) -> Survey:
        memory.survey = survey
        return survey

    memory = get_page_memory(call)
    return call.target_at(None).map(lambda home: keep(Survey(call, home, memory.survey)))


@dataclass(frozen=True)
class Entries(Answer):
    entries: Sequence[ListedEntry]
    total: int
    numbers: Mapping[str, str]  # by the reference


class EntriesRequest(Request[Entries]):
    search: str = argument("Words from a title, summary, id, tag or path.", default="")
    kind: str | None = argument("Only this kind.", default=None, choices=KINDS)
    status: str = argument("Only these.", default="active", choices=("active", "any", *STATUSES))
    checkout: str | None = argument("Only the entries of the checkout at this root.", default=None)
    in_text: bool = argument(
        "Instead, those that have the words only in their text.", default=False
    )
    limit: int = argument("List no more than this many.", default=50)

    def run(self, call: Call) -> Result[Entries, Refusal]:
        known = get_page_memory(call).survey
        return (Success(known) if known else _take_survey(call)).map(
            lambda it: self._list(call, it)
        )

    def _list(self, call: Call, survey: Survey) -> Entries:
        rows = named = self._filter_rows(survey.rows)
        for word in fold_text(self.search).split():
            named = [row for row in named if word in row.words]
        found = self._search_texts(call, rows, named) if self.in_text else named
        shown = found[: self.limit]
        marked: dict[tuple[str, str], ListedEntry] = {}
        for root in {row.root for row in shown}:
            own = [row.entry for row in shown if row.root == root]
            if find_checkout_at(call, root):
                entries = list_entries(call, survey.knowledge[root], own)
                marked |= {(root, entry._record): entry for entry in entries}
        unreadable = [it.catalog.unreadable for it in survey.knowledge.values()]
        if count := len({finding.file for each in unreadable for finding in each}):
            call.notes.add(reasons.SOME_UNREADABLE(count=format_count(count, "file")))
        in_order = list(filter(None, (marked.get((row.root, row.entry.file)) for row in shown)))
        numbers = {entry.ref: format_record_number(entry._record) for entry in in_order}
        return Entries(in_order, len(found), numbers)

    def _filter_rows(self, rows: Sequence[Row]) -> Sequence[Row]:
        root, kind, status = self.checkout, self.kind, self.status
        rows = [r for r in rows if r.root == root] if root else [r for r in rows if not r.is_copy]
        if kind:
            rows = [row for row in rows if row.entry.kind == kind]
        if status == "active":
            return [row for row in rows if row.status not in INACTIVE_STATUSES]
        return rows if status == "any" else [row for row in rows if row.status == status]

    def _search_texts(self, call: Call, rows: Sequence[Row], named: Sequence[Row]) -> list[Row]:
        others = {(row.root, row.entry.file): row for row in rows}
        for row in named:
            del others[row.root, row.entry.file]
        checkouts = (
            find_checkout_at(call, root) for root in dict.fromkeys(root for root, _ in others)
        )
        if not (knowledge := [read_knowledge(call, each) for each in checkouts if each]):
            return []
        matches = search(call, knowledge, self.search, KINDS, _MOST_TEXTS)
        found = ((it.knowledge.view.root, it.entry.file) for it in matches if it.entry)
        return [others[key] for key in found if key in others]
