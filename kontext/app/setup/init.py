"""init: a store of two files, and the history that is worth recording in it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.disk.files import WorkingTree
from kontext.adapters.disk.writing import write_file
from kontext.adapters.git.default_branch import find_branch_with_store
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.record_folders import read_folder_use
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.learn.leads import list_open_leads, show_lead
from kontext.app.requests import Request, argument
from kontext.app.setup.installed import check_store_ignored
from kontext.domain.hosts.registry import HOSTS
from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.learning.leads import FoundLead
from kontext.domain.learning.listing import Lead, format_capture_command, format_headline
from kontext.domain.reasons import DISK_FAILED
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.topology import Checkout
from kontext.domain.setup import first_store
from kontext.domain.text import fit_line

_LEADS_SHOWN = 5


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
    suggestions: PVector[Suggestion]  # the leads that are commits
    leads: PVector[Lead] = pvector()
    _dir: str | None = None

    def _lines(self) -> Iterator[str]:
        if self.files:
            yield f"Started a store: {', '.join(self.files)}"
        else:
            yield "This checkout already has a store; nothing was changed."
        if self.adopted:
            yield fit_line(
                f"The decisions in {self.adopted} are read in place; new ones join them."
            )
        if self.leads:
            yield "\nSome leads (`kontext learn` has more). Run the line of any that holds:"
        for lead in self.leads:
            yield f"\n{format_headline(lead)}\n  {format_capture_command(lead, self._dir)}"
        yield "\nNext: " + ("commit .ai/, and " if self.files else "") + "connect an agent."
        first, *others = HOSTS
        yield f"  kontext connect {first} --write --hooks"
        yield f"Other hosts: {', '.join(others)}."
        if self.leads:
            yield "Then ask the agent to work through those suggestions with `ctx_learn`."


class InitRequest(Request[Initialized]):
    _: KW_ONLY
    force: bool = argument("Start a store even though another branch has one.", default=False)

    def run(self, call: Call) -> Result[Initialized, Refusal]:
        return call.target().bind(lambda checkout: self._init(call, checkout))

    def _init(self, call: Call, checkout: Checkout) -> Result[Initialized, Refusal]:
        knowledge = read_knowledge(call, checkout)
        adopted, planned = None, {}
        if not checkout.has_store:
            branch = () if self.force else find_branch_with_store(call.repository(checkout))
            worktrees = () if self.force else call.probe.worktrees(checkout)
            if refusal := first_store.explain_existing_store(
                branch[0] if branch else None, worktrees
            ):
                return Failure(refusal)
            attributes = WorkingTree(checkout.root).read(file := first_store.ATTRIBUTES_FILE)
            if not is_successful(attributes) and attributes.failure() is not FileError.ABSENT:
                return Failure(DISK_FAILED(path=file, cause=attributes.failure()))
            use = read_folder_use(call, knowledge)
            adopted = first_store.choose_adr_folder(
                knowledge.entry_folders, knowledge.catalog.entries, use
            )
            is_shared = first_store.has_package_records(knowledge.entry_folders, adopted or "", use)
            named = None if is_shared else adopted
            planned = first_store.plan_first_files(named, attributes.value_or(b""))
        if not is_successful(admitted := call.admit_files(checkout.root, planned)):
            return Failure(admitted.failure())
        for file, data in planned.items():
            write_file(checkout.root, file, data)
        call.notes.add(
            call.notes.attempt(
                lambda: check_store_ignored(call, checkout, knowledge.settings), None
            )
        )
        found = call.notes.attempt(lambda: _find_first_leads(call, checkout), ())
        dir = None if checkout.root == call.probe.start else checkout.root
        leads = [show_lead(call, checkout, checkout, clue) for clue in found]
        suggestions = pvector(
            Suggestion(
                clue.commits[0], lead.title, lead.date or "", format_capture_command(lead, dir)
            )
            for clue, lead in zip(found, leads, strict=True)
            if clue.commits
        )
        started = (call.repo(checkout), pvector(planned), adopted)
        return Success(Initialized(*started, suggestions, pvector(leads), dir))


def _find_first_leads(call: Call, checkout: Checkout) -> list[FoundLead]:
    """The leads that can be recorded as they stand. Conversations are read only on request."""
    clues = list_open_leads(call, checkout, ("history", "documents"), (), 2 * _LEADS_SHOWN)
    return [clue for clue in clues if len(clue.commits) <= 1][:_LEADS_SHOWN]
