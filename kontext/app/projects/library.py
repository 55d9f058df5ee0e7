"""project library: the entries and files of a checkout and its submodules, as things to pin."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from itertools import chain, islice

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result

from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import knowledge_of
from kontext.app.requests import Request, argument
from kontext.domain.knowledge.file_gate import why_off_limits
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.projects.project import is_skill_file
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import folded, one_line


@dataclass(frozen=True, slots=True)
class Pinnable:
    name: str  # its path from home, which is what an asset is called
    root: str
    path: str
    kind: str  # an entry's kind, `skill` or `file`
    title: str | None


@dataclass(frozen=True)
class Library(Answer):
    items: PVector[Pinnable]

    def _lines(self) -> Iterator[str]:
        for item in self.items:
            yield one_line(f"{item.name} ({item.kind}) {item.title or ''}".rstrip())
        if not self.items:
            yield "Nothing matches."


class LibraryRequest(Request[Library]):
    _: KW_ONLY
    search: str = argument("Words from a path or an entry's title.", default="")
    skills: bool = argument("Only SKILL.md files.", default=False)
    limit: int = argument("List no more than this many.", default=50, bounds=(1, 2**31))

    def run(self, call: Call) -> Result[Library, Refusal]:
        return call.target().map(lambda checkout: self._list_items(call, checkout))

    def _list_items(self, call: Call, checkout: Checkout) -> Library:
        every = [
            knowledge_of(call, each) for each in [checkout, *call.submodule_checkouts(checkout)]
        ]
        words = folded(self.search).split()
        entries = (item for knowledge in every for item in _find_entries(knowledge, words))
        files = (item for knowledge in every for item in _find_files(call, knowledge, words))
        found = (item for item in chain(entries, files) if item.kind == "skill" or not self.skills)
        return Library(pvector(islice(found, self.limit)))


def _find_entries(knowledge: CheckoutKnowledge, words: list[str]) -> Iterator[Pinnable]:
    view = knowledge.view
    for entry in knowledge.catalog.entries:
        name = paths.join(view.relative_path, entry.file)
        if _has_all(words, f"{name} {entry.title}"):
            yield Pinnable(name, view.root, entry.file, entry.kind, entry.title)


def _find_files(call: Call, knowledge: CheckoutKnowledge, words: list[str]) -> Iterator[Pinnable]:
    view, reader = knowledge.view, call.reader(knowledge.view)
    entries = {entry.file for entry in knowledge.catalog.entries}
    for path in reader.tracked():
        name = paths.join(view.relative_path, path)
        is_wanted = _has_all(words, name) and path not in entries
        if is_wanted and not why_off_limits(path) and reader.tree.is_file(path):
            yield Pinnable(name, view.root, path, "skill" if is_skill_file(path) else "file", None)


def _has_all(words: list[str], text: str) -> bool:
    return all(map(folded(text).__contains__, words))
