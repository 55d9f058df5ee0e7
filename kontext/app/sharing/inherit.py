"""inherit: let a submodule's entries govern this checkout."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from shlex import join, quote

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.files import WorkingTree
from kontext.adapters.writing import exclusively, write_file
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import knowledge_of
from kontext.app.notes import Notes
from kontext.app.requests import Request, argument
from kontext.app.sharing.inheritance import inheritance_of, wanted_by
from kontext.domain.knowledge import layout
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.sharing import adding
from kontext.domain.text import counted, one_line


@dataclass(frozen=True)
class Inherited(Answer):
    repo: Repo
    path: str  # of the submodule
    file: str | None = None  # the settings, if this call changed them
    entries: int = 0
    commands: PVector[str] = pvector()  # to run first, where there is no such submodule yet

    def _lines(self) -> Iterator[str]:
        count = counted(self.entries, "entry", "entries")
        if self.commands:
            yield "Only a submodule can be inherited, and nothing was changed. Run:"
            yield from (f"  {one_line(command)}" for command in self.commands)
        elif self.file:
            yield one_line(f"Inheriting {count} from {self.path}. Commit {self.file}.")
        else:
            yield one_line(f"Already inheriting {count} from {self.path}; nothing was changed.")


class InheritRequest(Request[Inherited]):
    path: str = argument("A submodule; or a clone or URL to make one of.", positional=True)
    _: KW_ONLY
    tags: Sequence[str] = argument("Only the entries with this tag.", default=(), flag="--tag")

    def run(self, call: Call) -> Result[Inherited, Refusal]:
        return call.target().bind(lambda checkout: self._inherit(call, checkout))

    def _inherit(self, call: Call, checkout: Checkout) -> Result[Inherited, Refusal]:
        if adding.is_url(self.path):
            return Success(self._suggest_commands(call, checkout, self.path, None))
        [found] = call.locate([self.path], call.dir)
        if refusal := adding.explain_bad_source(found, checkout):
            return Failure(refusal)
        path = paths.relative_path(checkout.root, found.place) if found.checkout else ""
        if path in call.relations().declared_submodules(checkout):
            return self._add(call, checkout, path)
        url = _url_of(call, checkout, found)
        inside = paths.parse_repo_path(path) if url or not found.exists else None
        return Success(self._suggest_commands(call, checkout, url, inside))

    def _suggest_commands(
        self, call: Call, checkout: Checkout, url: str | None, path: str | None
    ) -> Inherited:
        add, path = adding.adding_command(url, path)
        again = join(["kontext", "inherit", *(f"--tag={tag}" for tag in self.tags), path])
        enter = [] if call.probe.start == checkout.root else [f"cd {quote(checkout.root)}"]
        return Inherited(call.repo(checkout), path, commands=pvector([*enter, add, again]))

    def _add(self, call: Call, checkout: Checkout, path: str) -> Result[Inherited, Refusal]:
        root = paths.join(checkout.root, path)
        with exclusively(checkout.common_dir, "settings"):
            edges = wanted_by(call, knowledge_of(call, checkout), with_personal=False)
            setting = adding.setting_to_add([e for e in edges if e.target == root], path, self.tags)
            written = setting.bind(lambda text: _write(call, checkout, text))
        call.knowledge.clear()
        inheritance = inheritance_of(call, knowledge_of(call, checkout))
        count = sum(len(s.catalog.entries) for s in inheritance.sources if s.view.root == root)
        notes = Notes(*inheritance.refusals).all()
        return written.map(lambda it: Inherited(call.repo(checkout), path, it, count, notes=notes))


def _url_of(call: Call, checkout: Checkout, found: Location) -> str | None:
    clone = found.checkout
    if clone is None or clone == checkout or found.path != ".":
        return None
    repository = call.repository(clone)
    return Notes().attempt(lambda: repository.read_setting("remote.origin.url"), None) or clone.root


def _write(call: Call, checkout: Checkout, setting: str) -> Result[str | None, Refusal]:
    """Add a setting to the settings file, and return that file. An empty one changes nothing."""
    if not setting:
        return Success(None)
    tree = WorkingTree(checkout.root)
    present = list(filter(tree.is_file, layout.SETTINGS_FILES))
    file = adding.choose_settings_file(present, tree.read(layout.ROOT_SETTINGS).value_or(b""))
    added = adding.add_setting(file, tree.read(file), setting)
    admitted = added.bind(lambda data: call.admit_file(checkout.root, file).map(lambda _: data))
    return admitted.map(lambda data: write_file(checkout.root, file, data)).map(lambda _: file)
