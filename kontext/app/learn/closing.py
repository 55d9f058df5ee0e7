"""What `capture --lead` takes from a lead, and closing leads."""

from collections.abc import Sequence
from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.adapters.state import closed_leads
from kontext.adapters.state.ownership import OwnedState
from kontext.adapters.user_settings import read_learn_settings
from kontext.app.call import Call
from kontext.app.knowledge.state import find_state_owner
from kontext.app.learn.leads import find_owned_lead
from kontext.app.reading.candidates import locate_paths
from kontext.domain.inbox.drafting import EvidenceRef, cite_commit
from kontext.domain.learning import reasons
from kontext.domain.learning.leads import FoundLead, mark_as_used, parse_lead_source
from kontext.domain.learning.listing import list_commit_quotes
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing.confinement import may_change
from kontext.domain.routing.paths import join
from kontext.domain.routing.topology import Checkout


class UsedLead(NamedTuple):
    """A lead from a conversation has no `clue`, because none of its words may reach an entry."""

    id: str
    checkout: Checkout | None  # in whose state it is closed
    clue: FoundLead | None = None
    touched: Sequence[str] = ()  # a conversation's files, as absolute paths

    def paths(self) -> list[str]:
        if self.clue and self.checkout:
            return [join(self.checkout.root, path) for path in self.clue.paths]
        return list(self.touched)

    def lines(self) -> list[str]:
        """A document's passage, as `--evidence` takes it."""
        if not (self.clue and self.clue.passage and self.checkout):
            return []
        file, first, last = self.clue.passage
        return [f"{join(self.checkout.root, file)}:{first}-{last}"]

    def commits(self, keeper: Checkout) -> list[EvidenceRef]:
        """Each is cited with the lead's quote, since its message may open with a template."""
        if not (self.clue and self.checkout and self.checkout.common_dir == keeper.common_dir):
            return []
        return list(map(cite_commit, self.clue.commits, list_commit_quotes(self.clue)))

    def close(self, call: Call, keeper: Checkout) -> None:
        close_lead(call, self.checkout or keeper, self.id, mark_as_used(self.id))


def resolve_used_lead(call: Call, given: str, paths: Sequence[str]) -> Result[UsedLead, Refusal]:
    def with_files(lead: UsedLead) -> UsedLead:
        """This reads every conversation, so it is done only when no paths were given."""
        if paths or lead.clue or not lead.checkout or check_sessions_allowed(call, lead.checkout):
            return lead
        from kontext.app.learn.sessions import read_workspace_leads

        with call.notes.apart():
            said = read_workspace_leads(call, lead.checkout)
        found = ((owner, clue) for owner in said for clue in said[owner] if clue.id == lead.id)
        return lead._replace(touched=[join(it.root, p) for it, clue in found for p in clue.paths])

    return find_lead(call, given, paths).map(with_files)


def find_lead(call: Call, given: str, paths: Sequence[str]) -> Result[UsedLead, Refusal]:
    """It is sought in the checkout that is asked, the owners of `paths`, and the submodules."""
    id = given.strip().lower()
    if parse_lead_source(id) == "sessions":
        return Success(UsedLead(id, call.base))
    owners = [found.checkout for found in locate_paths(call, paths, call.dir)]
    inner = call.submodule_checkouts(call.base) if call.base else []
    found = parse_lead_source(id) and find_owned_lead(
        call, id, filter(None, [*owners, call.base, *inner])
    )
    return Success(UsedLead(id, *found)) if found else Failure(reasons.UNKNOWN_LEAD(id=given))


def close_lead(call: Call, checkout: Checkout, *ids: str) -> None:
    owner = find_state_owner(call, checkout)
    closed_leads.close_lead(OwnedState(owner), owner.repository, *ids)


def reopen_lead(call: Call, checkout: Checkout, id: str) -> None:
    closed_leads.reopen_lead(OwnedState(find_state_owner(call, checkout)), id)


def check_sessions_allowed(call: Call, asked: Checkout) -> Refusal | None:
    if not call.session.is_agent:
        return None
    if not may_change(call.relations(), asked):
        return reasons.SESSIONS_ELSEWHERE(root=asked.root)
    settings = read_learn_settings(call.session.environment)
    if not is_successful(settings):
        return settings.failure()
    allowed = settings.unwrap()
    return None if allowed.sessions else reasons.SESSIONS_NOT_ALLOWED(file=allowed.file)
