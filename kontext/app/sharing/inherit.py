"""inherit: let another repository's entries govern this checkout, and say how its sources stand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from shlex import join, quote

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.disk.approvals import APPROVALS_FILE, read_approvals
from kontext.adapters.disk.files import WorkingTree
from kontext.adapters.disk.writing import append_line, lock_clone, write_file
from kontext.adapters.git.config import has_remotes
from kontext.adapters.git.default_branch import count_commits_behind
from kontext.adapters.git.nearby import recall_remotes, recall_spellings
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.notes import attempt_quietly
from kontext.app.requests import Request, argument
from kontext.app.sharing.inheritance import check_personal_settings, read_edges, read_inheritance
from kontext.app.sharing.nearby import find_nearby_clones
from kontext.app.sharing.suggestions import suggest_sources
from kontext.domain import reasons as core_reasons
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.review.rules import collect_rules
from kontext.domain.routing import paths
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.remotes import identify_remote, remove_credentials
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.sharing import reasons, sources
from kontext.domain.sharing.inheritance import Edge
from kontext.domain.sharing.nearby import find_similar_remote
from kontext.domain.sharing.sources import SourceStatus
from kontext.domain.text import fit_line, format_count


@dataclass(frozen=True)
class Inherited(Answer):
    repo: Repo
    path: str  # of the submodule, or the URL of the remote
    file: str | None = None  # the settings, if this call changed them
    entries: int = 0
    commands: PVector[str] = pvector()  # to run first, where there is no such submodule yet
    approved: bool = False  # whether this call approved a remote for the clone
    _: KW_ONLY
    _is_missing: bool = field(default=False, repr=False)  # no clone nearby has the remote
    _similar: str | None = field(default=None, repr=False)  # the URL of a clone that is there
    _approvals: str = field(default="", repr=False)  # the file that lists approved remotes

    def _lines(self) -> Iterator[str]:
        count = format_count(self.entries, "entry", "entries")
        if self.commands:
            yield "Only a submodule can be pinned, and nothing was changed. Run:"
            yield from (f"  {fit_line(command)}" for command in self.commands)
            yield "With --remote it needs no submodule, but then its rules bind nobody."
        elif self._is_missing:
            yield from map(fit_line, self._describe_missing_clone())
        elif self.file:
            yield fit_line(f"Inheriting {count} from {self.path}. Commit {self.file}.")
        elif self.approved:
            yield fit_line(f"Approved {self.path} for this clone, which inherits {count} from it.")
        else:
            yield fit_line(f"Already inheriting {count} from {self.path}; nothing was changed.")

    def _describe_missing_clone(self) -> Iterator[str]:
        yield f"No clone nearby has the remote {self.path}, so nothing is inherited from it yet."
        if self._similar:
            command = join(["kontext", "inherit", "--remote", self._similar])
            yield f"A clone nearby has nearly that remote. If you meant it, run: {command}"
        if self.file:
            yield f"Your URL was added to {self.file}. If it is right, commit that file."
        written = [f"its `[[inherit]]` from {self.file or 'the settings'}"]
        written += [f"its line from {self._approvals}"] if self.approved else []
        yield f"To take it back, delete {' and '.join(written)}."


class InheritRequest(Request[Inherited]):
    path: str = argument("A submodule; or a clone or URL to make one of.", positional=True)
    _: KW_ONLY
    tags: Sequence[str] = argument("Only the entries with this tag.", default=(), flag="--tag")
    remote: bool = argument(
        "Name a clone or URL by its remote, with no submodule, and approve it for this clone.",
        default=False,
    )

    def run(self, call: Call) -> Result[Inherited, Refusal]:
        return call.target().bind(lambda checkout: self._inherit(call, checkout))

    def _inherit(self, call: Call, checkout: Checkout) -> Result[Inherited, Refusal]:
        if self.remote:
            found_url = _find_remote_url(call, checkout, self.path)
            return found_url.bind(lambda url: self._add_remote(call, checkout, url))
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

    def _add_remote(self, call: Call, checkout: Checkout, url: str) -> Result[Inherited, Refusal]:
        identity = identify_remote(url) or ""
        nearby = find_nearby_clones(call, checkout)
        clones = [each for each in nearby if identity in each.remotes]
        # The settings may know a fork's clone by its other remote.
        aliases = {identity, *(each for clone in clones for each in clone.remotes)}
        with lock_clone(checkout.common_dir, "settings"):
            named = read_knowledge(call, checkout).settings.inherit
            edges = [Edge(s) for s in named if s.is_remote and identify_remote(s.source) in aliases]
            setting = sources.plan_setting(edges, url, self.tags, "remote")
            written = setting.bind(lambda text: _write_setting(call, checkout, text))
            wanted = {identify_remote(edge.setting.source) or "" for edge in edges} or {identity}
            new = sorted(wanted.difference(read_approvals(checkout.common_dir)))
            for each in new if is_successful(written) else ():
                append_line(checkout.common_dir, APPROVALS_FILE, f"{each}\n")
        call.knowledge.clear()
        inheritance = read_inheritance(call, read_knowledge(call, checkout))
        roots = {clone.root for clone in clones}
        count = sum(len(s.catalog.entries) for s in inheritance.sources if s.view.root in roots)
        call.notes.add(*inheritance.problems)
        answer = Inherited(call.repo(checkout), url, None, count, approved=bool(new))
        # A submodule with that remote is no clone nearby, yet nothing is missing.
        missing = (p.message for p in inheritance.problems if p.code == reasons.NOT_CLONED.code)
        urls = [edge.setting.source for edge in edges] or [url]
        if any(f" {each} " in message for message in missing for each in urls):
            remotes = {key: each for clone in nearby for key, each in clone.remotes.items()}
            answer = replace(
                answer,
                _is_missing=True,
                _similar=find_similar_remote(identity, remotes),
                _approvals=paths.join(checkout.common_dir, APPROVALS_FILE),
            )
        return written.map(lambda it: replace(answer, file=it))


def _find_remote_url(call: Call, checkout: Checkout, text: str) -> Result[str, Refusal]:
    """A URL, or a clone's, without credentials. For a fork, that is its `upstream`.

    A person's shorthand is expanded, since the setting is shared.
    """
    asker = call.repository(checkout)
    if not text.startswith("/") and identify_remote(text):
        written = remove_credentials(text)
        spellings = recall_spellings(asker, [written])[written]
    else:
        [found] = call.locate([text], call.dir)
        clone = found.checkout if found.path == "." else None
        spellings = recall_remotes(asker, clone.common_dir) if clone else {}
    if (url := next(iter(spellings.values()), None)) is None:
        return Failure(reasons.NO_REMOTE(name=remove_credentials(text)))
    is_own = identify_remote(url) in recall_remotes(asker, checkout.common_dir)
    return Failure(reasons.ITSELF()) if is_own else Success(url)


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

    def shown(source: CheckoutKnowledge) -> SourceStatus:
        view, how = source.view, inheritance.explain_source(source)
        pin = source.head if how == "submodule" else None
        lag = pin and attempt_quietly(
            lambda: count_commits_behind(
                call.repository(view), pin, _read_followed_branch(call, view.root)
            ),
            None,
        )
        upstream, count = lag or (None, None)
        path, entries = paths.relative_path(asked, view.root), len(source.catalog.entries)
        is_idle = how in ("remote", "discovered") and bool(collect_rules(source, source))
        retired = entries - len(source.catalog.active)
        return SourceStatus(path, entries, pin, upstream, count, how, view.origin, is_idle, retired)

    def off_their_pins() -> Iterator[Refusal]:
        pinned = (
            each for each in inheritance.sources if inheritance.explain_source(each) == "submodule"
        )
        for view in (source.view for source in pinned if source.view.commit):
            owner = call.decide(lambda relations: relations.owner(view.root))  # noqa: B023
            if owner and owner.root == view.root:
                path = paths.relative_path(heir.view.root, view.root)
                yield reasons.OFF_ITS_PIN(name=path, quoted=quote(path))

    if heir.view.root == asked:  # A folder of many clones would be searched once for each.
        call.notes.add(*attempt_quietly(lambda: list(suggest_sources(call, inheritance)), ()))
    flaws = check_personal_settings(call, heir.view)
    unread = (core_reasons.BAD_FILE(file=f.file, line=f.line, cause=f.message) for f in flaws)
    return list(map(shown, inheritance.sources)), [
        *inheritance.problems,
        *sources.list_unknown_referents(inheritance, has_remotes(heir.view.dirs.common_dir)),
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
