"""brief: what an agent should know before it touches some paths."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from shlex import quote
from typing import ClassVar

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result

from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.knowledge.finding import locate_at
from kontext.app.knowledge.governing import Say, subject_of, who_has_a_say
from kontext.app.reading.briefing import Briefing
from kontext.app.requests import Request, argument, at_argument, dir_argument
from kontext.domain import reasons
from kontext.domain.brief.focus import Subject, answering
from kontext.domain.brief.wording import said_in_full, write_brief
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.refusals import Refusal
from kontext.domain.routing.router import Location, root_of
from kontext.domain.routing.topology import Checkout

_LONGEST_ECHO = 120


@dataclass(frozen=True)
class Brief(Answer):
    repo: Repo
    text: str
    governing: PVector[ListedEntry]
    _told: PVector[ListedEntry] = pvector()  # those that the text gives in full

    def __str__(self) -> str:
        return self.text  # which names its source and holds the notes, within the budget


@dataclass(frozen=True)
class BriefRequest(Request[Brief]):
    """Call before editing: the team's decisions, conventions and pitfalls that govern the focus,
    from the repository that owns those paths."""

    focus: Sequence[str] = argument("A path or topic words.", (), tool_help="paths or topic words")
    budget_tokens: int | None = argument(
        "The most tokens to use; by default the store's setting, or 1400.",
        None,
        flag="--budget",
        bounds=(1, 1_000_000),
    )
    at: str | None = at_argument()
    dir: str | None = dir_argument()
    _only_settled: ClassVar[bool] = False

    def run(self, call: Call) -> Result[Brief, Refusal]:
        return call.place_of(self.dir).bind(lambda dir: self._brief(call, dir))

    def _brief(self, call: Call, dir: Location | None) -> Result[Brief, Refusal]:
        subject = subject_of(call, locate_at(call, self.focus, dir, self.at))
        base = call.base(dir)
        checkout = answering(base, subject.owned)
        if checkout is None:
            return Failure(reasons.NO_HOME(start=call.survey.start))
        for found in filter(None, (dir, *subject.owned, *subject.unowned)):
            if found.remark:
                call.note(found.remark)
        whole = dir if dir and dir.dormant else root_of(checkout)
        return who_has_a_say(call, subject.owned or [whole], base, self.at).map(
            lambda says: self._write(call, checkout, subject, says)
        )

    def _write(self, call: Call, checkout: Checkout, subject: Subject, says: list[Say]) -> Brief:
        briefing = Briefing(call, checkout, subject, says, self.at is not None, self._only_settled)
        budget = self.budget_tokens or briefing.lead.view.store.settings.budget_tokens
        contents = briefing.contents(budget, self._listing())
        text = write_brief(contents, budget)
        governing = pvector(entry for part in contents.parts for entry in part.governing)
        told = pvector(said_in_full(contents, text) if self._only_settled else ())
        return Brief(call.repo(checkout), text, governing, told)

    def _listing(self) -> str:
        """The call that lists what governs the focus."""
        shown = self.focus if sum(map(len, self.focus)) < _LONGEST_ECHO else ["EACH_FOCUS"]
        flags = [("--path", focus) for focus in shown or ["."]]
        flags += [(f"--{n}", v) for n, v in (("dir", self.dir), ("at", self.at)) if v is not None]
        return " ".join(["log", *(f"{flag} {quote(value)}" for flag, value in flags)])


class SettledBriefRequest(BriefRequest):
    """For a hook: only accepted, committed entries, and nothing from an inbox."""

    _only_settled = True
