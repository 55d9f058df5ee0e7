"""brief: what an agent should know before it touches some paths."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from shlex import quote

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.app.answers import Answer
from kontext.app.brief.sections import brief_part, brief_scope, leads_for, unsettled_files
from kontext.app.brief.sources import sources_for, subject_of
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import locate_at
from kontext.app.notes import Notes
from kontext.app.requests import Request, argument, at_argument
from kontext.domain import reasons
from kontext.domain.brief.focus import answering
from kontext.domain.brief.plan import plan_brief
from kontext.domain.brief.wording import Contents, write_brief
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.links.listing import RelatedEntry
from kontext.domain.refusals import Refusal
from kontext.domain.results import is_successful
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.router import root_of

_LONGEST_ECHO = 120


@dataclass(frozen=True)
class Brief(Answer):
    """The text for an agent, and the entries in it that concern the focus."""

    repo: Repo
    text: str
    governing: PVector[ListedEntry]
    related: PVector[RelatedEntry] = pvector()

    def __str__(self) -> str:
        return self.text  # which names its source and holds the notes, within the budget


class BriefRequest(Request[Brief]):
    """Call before editing: the team's decisions, conventions and pitfalls that concern the focus,
    from the repository that owns those paths."""

    focus: Sequence[str] = argument(
        "A path or topic words.", default=(), tool_help="paths or topic words"
    )
    _: KW_ONLY
    budget_tokens: int | None = argument(
        "The most tokens to use; by default the store's setting, or 1400.",
        default=None,
        flag="--budget",
        bounds=(1, 1_000_000),
    )
    at: str | None = at_argument()

    def run(self, call: Call) -> Result[Brief, Refusal]:
        return self.compose(call).map(lambda composed: composed[0])

    def compose(
        self, call: Call, *, only_settled: bool = False
    ) -> Result[tuple[Brief, Contents], Refusal]:
        """A hook asks for `only_settled`: accepted, committed entries, and no inbox."""
        subject = subject_of(call, locate_at(call, self.focus, call.dir, self.at))
        if (checkout := answering(call.base, subject.owned)) is None:
            return Failure(reasons.NO_HOME(start=call.probe.start))
        notes = Notes(*(found.refusal for found in (*subject.owned, *subject.unowned)))
        whole = call.dir if call.dir and call.dir.uninitialized else root_of(checkout)
        sources = sources_for(call, subject.owned or [whole], call.base, self.at).map(notes.take)
        if not is_successful(sources):
            return Failure(sources.failure())
        scope = notes.take(brief_scope(call, checkout, subject, sources.unwrap(), self.at))
        leads = notes.take(leads_for(call, scope))
        unsettled = unsettled_files(call, scope) if only_settled else None

        budget = self.budget_tokens or scope.lead.knowledge.settings.budget_tokens
        plan = plan_brief(scope, budget, leads, unsettled)
        parts = [notes.take(brief_part(call, scope, section)) for section in plan.sections]
        notices = [note.message for note in call.notes(notes.all())]
        contents = Contents(
            plan.heading,
            checkout.root,
            self._format_log_command(),
            notices,
            parts,
            plan.submodules,
            plan.state,
            plan.is_narrow,
            [section.source.knowledge for section in plan.sections],
        )
        governing = pvector(entry for part in parts for entry in part.governing)
        related = pvector(entry for part in parts for entry in part.related)
        text = write_brief(contents, budget)
        return Success(
            (Brief(call.repo(checkout), text, governing, related, notes=notes.all()), contents)
        )

    def _format_log_command(self) -> str:
        """The call that lists what governs the focus."""
        shown = self.focus if sum(map(len, self.focus)) < _LONGEST_ECHO else ["EACH_FOCUS"]
        flags = [("--path", focus) for focus in shown or ["."]]
        flags += [(f"--{n}", v) for n, v in (("dir", self.dir), ("at", self.at)) if v is not None]
        return " ".join(["log", *(f"{flag} {quote(value)}" for flag, value in flags)])
