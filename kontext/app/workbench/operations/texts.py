"""The whole text behind something that the page links to."""

from __future__ import annotations

from dataclasses import dataclass

from returns.result import Failure, Result, Success

from kontext.adapters.state.project_store import ProjectStore
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.projects.browse import read_project_at
from kontext.app.projects.pins import find_checkout_at
from kontext.app.projects.store import open_projects
from kontext.app.reading.read import Reading, ReadRequest
from kontext.app.requests import Request, argument
from kontext.app.table import perform
from kontext.domain.projects import reasons
from kontext.domain.projects.task import Reference, find_message, list_offered_references
from kontext.domain.refusals import Refusal
from kontext.domain.routing.references import parse_reference
from kontext.domain.text import decode, make_printable


@dataclass(frozen=True)
class ItemText(Answer):
    name: str
    revision: str | None
    text: str


class ProjectItemRequest(Request[ItemText]):
    project: str = argument("The project's id.")
    item: str = argument("A todo's, asset's or skill's id.")
    revision: int | None = argument("Of the configuration.", default=None, bounds=(1, 2**31))

    def run(self, call: Call) -> Result[ItemText, Refusal]:
        return Result.do(
            text
            for store in open_projects(call)
            for now in store.project(self.project)
            for then in read_project_at(store, now, self.revision)
            for text in _read_item_text(
                store, self.project, list_offered_references(then), self.item
            )
        )


class MessageItemRequest(Request[ItemText]):
    id: str = argument("The task's id.")
    number: int = argument("The message's number.")
    item: str = argument("The id of one of its references.")

    def run(self, call: Call) -> Result[ItemText, Refusal]:
        return Result.do(
            text
            for store in open_projects(call)
            for task in store.task(self.id)
            for message in find_message(task, self.number)
            for text in _read_item_text(store, task.project, list(message.references), self.item)
        )


def _read_item_text(
    store: ProjectStore, project: str, references: list[Reference], id: str
) -> Result[ItemText, Refusal]:
    """The text exactly as a task's agent is given it."""
    if (found := next((each for each in references if each.id == id), None)) is None:
        return Failure(reasons.NO_ITEM(project=project, what="todo, asset or skill", id=id))
    if (pin := found.pin) is None:
        return Success(ItemText("Todo", None, found.text))
    content = store.pins.read([pin]).get(pin)
    if content is None or (text := decode(content)) is None:
        facts = {"name": found.name, "revision": pin.commit[:12], "checkout": pin.checkout}
        return Failure(reasons.UNREADABLE_PIN(**facts, project=project, id=id))
    return Success(ItemText(found.name, pin.commit, text))


@dataclass(frozen=True)
class Opened(Answer):
    ref: str
    text: str
    entry: str | None  # the entry that a file holds


class OpenRequest(Request[Opened]):
    uri: str = argument("A reference as it was printed.")

    def run(self, call: Call) -> Result[Opened, Refusal]:
        def show_whole(read: Reading) -> Opened:
            name, entry = parse_reference(read.ref, "file").name.partition("#")[0], None
            if checkout := find_checkout_at(call, read.repo.root):
                knowledge = read_knowledge(call, checkout)
                file = name.removeprefix(f"{knowledge.view.relative_path}/")
                record = knowledge.catalog.records.get(file)
                entry = knowledge.ref(record.entry) if record and record.entry else None
            call.notes.add(*read.notes)
            return Opened(read.ref, make_printable(read._whole), entry)

        return perform(call.session, ReadRequest(self.uri, dir=self.dir)).map(show_whole)
