"""init: a store of two files, and the history that is worth recording in it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from shlex import quote

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from kontext.adapters import files
from kontext.adapters.git import history
from kontext.adapters.writing import write_file
from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.knowledge.revisions import borrowed
from kontext.app.knowledge.view import View
from kontext.app.requests import Request, argument, dir_argument
from kontext.app.setup.doctor import ignored_store
from kontext.domain.hosts import first_store, past_decisions, reasons
from kontext.domain.hosts.catalogue import HOSTS
from kontext.domain.reasons import DISK_FAILED
from kontext.domain.refusals import Refusal
from kontext.domain.routing.references import defused
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import one_line

_COMMITS_READ = 5000
_MOST_SUGGESTIONS = 8


@dataclass(frozen=True, slots=True)
class Suggestion:
    commit: str
    subject: str
    date: str
    command: str


@dataclass(frozen=True)
class Initialized(Answer):
    repo: Repo
    files: PVector[str]  # none if the store was already there
    adopted: str | None  # the ADR folder that new decisions join
    suggestions: PVector[Suggestion]

    def _lines(self) -> Iterator[str]:
        if self.files:
            yield f"Started a store: {', '.join(self.files)}"
        else:
            yield "This checkout already has a store; nothing was changed."
        if self.adopted:
            yield one_line(
                f"The decisions in {self.adopted} are read in place; new ones join them."
            )
        if self.suggestions:
            yield "\nThese commits read like decisions. Run the line of any that still holds:"
        for each in self.suggestions:
            yield f"\n{each.commit[:12]} {each.date} {defused(each.subject)}\n  {each.command}"
        yield "\nNext: " + ("commit .ai/, and " if self.files else "") + "connect an agent."
        yield "  kontext connect claude --write --hooks"
        yield f"Other hosts: {', '.join(host for host in HOSTS if host != 'claude')}."


@dataclass(frozen=True)
class InitRequest(Request[Initialized]):
    force: bool = argument("Start a store even though another branch has one.", False)
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[Initialized, Refusal]:
        return call.target(self.dir).bind(lambda checkout: self._init(call, checkout))

    def _init(self, call: Call, checkout: Checkout) -> Result[Initialized, Refusal]:
        view = View.of(call, checkout)
        adopted, planned = None, {}
        if not checkout.has_store:
            if not self.force and (refusal := _store_elsewhere(call, checkout)):
                return Failure(refusal)
            attributes = view.tree.read(first_store.ATTRIBUTES_FILE)
            if not is_successful(attributes) and (cause := attributes.failure()) != files.ABSENT:
                return Failure(DISK_FAILED(path=first_store.ATTRIBUTES_FILE, cause=cause))
            adopted = first_store.adr_home(view.store.shelves, view.catalog.entries)
            planned = first_store.first_files(adopted, attributes.value_or(b""))
        for file, data in planned.items():
            write_file(checkout.root, file, data)
        if ignored := call.attempt(lambda: ignored_store(view), None):
            call.note(ignored)
        suggestions: list[Suggestion] = call.attempt(lambda: _suggestions(view), [])
        repo = call.repo(checkout)
        return Success(Initialized(repo, pvector(planned), adopted, pvector(suggestions)))


def _store_elsewhere(call: Call, checkout: Checkout) -> Refusal | None:
    if lender := borrowed(call, checkout):
        branch = lender.origin.rpartition(" ")[2]
        if branch == "HEAD":
            return reasons.STORE_IN_HEAD()
        return reasons.STORE_ON_BRANCH(branch=branch, quoted=quote(branch))
    stocked = (each for each in call.survey.worktrees(checkout) if each.has_store)
    return next((reasons.STORE_IN_WORKTREE(root=each.root) for each in stocked), None)


def _suggestions(view: View) -> list[Suggestion]:
    if view.head is None:
        return []
    git, entries = view.repository.git, view.catalog.entries
    titles = {entry.title.casefold() for entry in entries}
    cited = tuple(commit for entry in entries for commit in entry.commits if len(commit) > 6)
    recent = history.log(git, "--no-merges", f"--max-count={_COMMITS_READ}", view.head, "--")
    weights = {commit.id: past_decisions.weight(commit.message) for commit in recent}
    unrecorded = (
        commit.id
        for commit in recent
        if weights[commit.id]
        and not commit.id.startswith(cited)
        and past_decisions.title_of(commit.subject).casefold() not in titles
    )
    best = sorted(unrecorded, key=lambda commit: -weights[commit])[: 4 * _MOST_SUGGESTIONS]
    dir = None if view.root == view.call.survey.start else view.root

    def suggest(commit: history.Commit) -> Suggestion:
        living = [file for file in commit.files if view.tree.is_file(file)]
        line = past_decisions.capture_line(commit.id, commit.subject, commit.message, living, dir)
        return Suggestion(commit.id, past_decisions.shown(commit.subject), commit.time[:10], line)

    # A partial clone may lack the trees that say which files a commit changed.
    with_files = view.call.attempt(lambda: history.commits(git, best, *history.WITH_FILES), None)
    read = with_files or history.commits(git, best)
    without_entry = [c for c in read if view.catalog.records.keys().isdisjoint(c.files)]
    return list(map(suggest, without_entry[:_MOST_SUGGESTIONS]))
