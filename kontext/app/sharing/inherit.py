"""inherit: let a submodule's entries govern this checkout, and say how its sources stand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from shlex import join, quote

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.disk.files import WorkingTree
from kontext.adapters.disk.writing import lock_clone, write_file
from kontext.adapters.git.default_branch import count_commits_behind
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.notes import attempt_quietly
from kontext.app.requests import Request, argument
from kontext.app.sharing.inheritance import check_personal_settings, read_edges, read_inheritance
from kontext.domain import reasons as core_reasons
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.sharing import reasons, sources
from kontext.domain.sharing.sources import SourceStatus
from kontext.domain.text import fit_line, format_count


@dataclass(frozen=True)
class Inherited(Answer):
    repo: Repo
    path: str  # of the submodule
    file: str | None = None  # the settings, if this call changed them
    entries: int = 0
    commands: PVector[str] = pvector()  # to run first, where there is no such submodule yet

    def _lines(self) -> Iterator[str]:
        count = format_count(self.entries, "entry", "entries")
        if self.commands:
            yield "Only a submodule can be inherited, and nothing was changed. Run:"
            yield from (f"  {fit_line(command)}" for command in self.commands)
        elif self.file:
            yield fit_line(f"Inheriting {count} from {self.path}. Commit {self.file}.")
        else:
            yield fit_line(f"Already inheriting {count} from {self.path}; nothing was changed.")


class InheritRequest(Request[Inherited]):
    path: str = argument("A submodule; or a clone or URL to make one of.", positional=True)
    _: KW_ONLY
    tags: Sequence[str] = argument("Only the entries with this tag.", default=(), flag="--tag")

    def run(self, call: Call) -> Result[Inherited, Refusal]:
        return call.target().bind(lambda checkout: self._inherit(call, checkout))

    def _inherit(self, call: Call, checkout: Checkout) -> Result[Inherited, Refusal]:
        if sources.is_url(self.path):
            return Success(self._suggest_commands(call, checkout, self.path, None))
        [found] = call.locate([self.path], call.dir)
        if refusal := sources.explain_bad_source(found, checkout):
            return Failure(refusal)
        path = paths.relative_path(checkout.root, found.place) if found.checkout else ""
        if path in call.relations().declared_submodules(checkout):
            return self._add(call, checkout, path)
        url = _find_clone_url(call, checkout, found)
        inside = paths.parse_repo_path(path) if url or not found.exists else None
        return Success(self._suggest_commands(call, checkout, url, inside))

    def _suggest_commands(
        self, call: Call, checkout: Checkout, url: str | None, path: str | None
    ) -> Inherited:
        add, path = sources.suggest_submodule_command(url, path)
        again = join(["kontext", "inherit", *(f"--tag={tag}" for tag in self.tags), path])
        enter = [] if call.probe.start == checkout.root else [f"cd {quote(checkout.root)}"]
        return Inherited(call.repo(checkout), path, commands=pvector([*enter, add, again]))

    def _add(self, call: Call, checkout: Checkout, path: str) -> Result[Inherited, Refusal]:
        root = paths.join(checkout.root, path)
        with lock_clone(checkout.common_dir, "settings"):
            edges = read_edges(call, read_knowledge(call, checkout), with_personal=False)
            setting = sources.plan_setting([e for e in edges if e.target == root], path, self.tags)
            written = setting.bind(lambda text: _write_setting(call, checkout, text))
        call.knowledge.clear()
        inheritance = read_inheritance(call, read_knowledge(call, checkout))
        count = sum(len(s.catalog.entries) for s in inheritance.sources if s.view.root == root)
        call.notes.add(*inheritance.refusals)
        return written.map(lambda it: Inherited(call.repo(checkout), path, it, count))


def _find_clone_url(call: Call, checkout: Checkout, found: Location) -> str | None:
    clone = found.checkout
    if clone is None or clone == checkout or found.path != ".":
        return None
    repository = call.repository(clone)
    return attempt_quietly(lambda: repository.read_setting("remote.origin.url"), None) or clone.root


def _write_setting(call: Call, checkout: Checkout, setting: str) -> Result[str | None, Refusal]:
    """Add a setting to the settings file, and return that file. An empty one changes nothing."""
    if not setting:
        return Success(None)
    tree = WorkingTree(checkout.root)
    present = list(filter(tree.is_file, layout.SETTINGS_FILES))
    file = sources.choose_settings_file(present, tree.read(layout.ROOT_SETTINGS).value_or(b""))
    added = sources.add_setting(file, tree.read(file), setting)
    admitted = added.bind(lambda data: call.admit_file(checkout.root, file).map(lambda _: data))
    return admitted.map(lambda data: write_file(checkout.root, file, data)).map(lambda _: file)


def read_source_status(
    call: Call, heir: CheckoutKnowledge, asked: str
) -> tuple[list[SourceStatus], list[Refusal]]:
    """Paths are spelt from the root `asked`."""
    inheritance = read_inheritance(call, heir)
    personal = {e.target for e in inheritance.graph[heir.view.root].edges if e.setting.under}

    def shown(source: CheckoutKnowledge) -> SourceStatus:
        view, pin = source.view, None if source.view.root in personal else source.head
        lag = pin and attempt_quietly(
            lambda: count_commits_behind(
                call.repository(view), pin, _read_followed_branch(call, view.root)
            ),
            None,
        )
        upstream, count = lag or (None, None)
        path, entries = paths.relative_path(asked, view.root), len(source.catalog.entries)
        return SourceStatus(path, entries, pin, upstream, count)

    def off_their_pins() -> Iterator[Refusal]:
        for view in (source.view for source in inheritance.sources if source.view.commit):
            owner = call.decide(lambda relations: relations.owner(view.root))  # noqa: B023
            if owner and owner.root == view.root:
                path = paths.relative_path(heir.view.root, view.root)
                yield reasons.OFF_ITS_PIN(name=path, quoted=quote(path))

    flaws = check_personal_settings(call, heir.view)
    unread = (core_reasons.BAD_FILE(file=f.file, line=f.line, cause=f.message) for f in flaws)
    return list(map(shown, inheritance.sources)), [
        *inheritance.refusals,
        *off_their_pins(),
        *unread,
    ]


def _read_followed_branch(call: Call, root: str) -> str | None:
    """The `branch` of its declaration, which `git submodule update --remote` would take."""
    outer = call.relations().owner(paths.parent(root))
    declared = call.relations().declared_submodules(outer) if outer else {}
    if outer is None or (submodule := declared.get(paths.strip_folder(outer.root, root))) is None:
        return None
    key = f"submodule.{submodule.name}.branch"
    return call.repository(outer).read_setting(key, file=f"{outer.root}/.gitmodules")
