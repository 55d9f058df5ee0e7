"""The library: the entries and files of a checkout and its submodules, as things to pin."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result

from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.view import View
from kontext.app.requests import Request, argument, dir_argument
from kontext.domain.knowledge.gate import withheld
from kontext.domain.projects.project import is_skill_file
from kontext.domain.projects.wording import folded
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import one_line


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


@dataclass(frozen=True)
class LibraryRequest(Request[Library]):
    search: str = argument("Words from a path or an entry's title.", "")
    skills: bool = argument("Only SKILL.md files.", False)
    limit: int = argument("List no more than this many.", 50, bounds=(1, 2**31))
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[Library, Refusal]:
        return call.target(self.dir).map(lambda checkout: self._library(call, checkout))

    def _library(self, call: Call, checkout: Checkout) -> Library:
        views = [View.of(call, each) for each in [checkout, *call.submodules(checkout)]]
        words = folded(self.search).split()
        entries = (item for view in views for item in _entries(view, words))
        files = (item for view in views for item in _files(view, words))
        found = (item for item in chain(entries, files) if item.kind == "skill" or not self.skills)
        return Library(pvector(islice(found, self.limit)))


def _entries(view: View, words: list[str]) -> Iterator[Pinnable]:
    for entry in view.catalog.entries:
        name = paths.join(view.way, entry.file)
        if _has_all(words, f"{name} {entry.title}"):
            yield Pinnable(name, view.root, entry.file, entry.kind, entry.title)


def _files(view: View, words: list[str]) -> Iterator[Pinnable]:
    entries = {entry.file for entry in view.catalog.entries}
    for path in view.tracked():
        name = paths.join(view.way, path)
        is_wanted = _has_all(words, name) and path not in entries
        if is_wanted and not withheld(path) and view.tree.is_file(path):
            yield Pinnable(name, view.root, path, "skill" if is_skill_file(path) else "file", None)


def _has_all(words: list[str], text: str) -> bool:
    return all(map(folded(text).__contains__, words))
