"""brief: what an agent should know before it touches some paths."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from shlex import quote
from typing import ClassVar

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result

from kontext.adapters.files import WorkingTree
from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.knowledge import surroundings
from kontext.app.knowledge.governing import Say, lent, who_has_a_say
from kontext.app.knowledge.listing import is_settled, listed
from kontext.app.knowledge.view import View
from kontext.app.requests import Request, argument, at_argument, dir_argument
from kontext.domain import reasons
from kontext.domain.brief.focus import Subject, answering, other_entries, sort_out
from kontext.domain.brief.wording import Contents, Part, write_brief
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.entry import KINDS, Entry
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.router import Location, root_of
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import counted, one_line

_OTHERS_WITH_FOCUS = 8
_MOST_NOTES = 5
_TOKENS_PER_OTHER = 24
_MOST_POINTERS = 12  # a focused brief looks at no more of the submodules that it does not touch


@dataclass(frozen=True)
class Brief(Answer):
    repo: Repo
    text: str
    governing: PVector[ListedEntry]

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
        subject = sort_out(call.locate(self.focus, dir))
        base = dir.checkout if dir else call.atlas.home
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
        if not subject.owned:
            for say in says:  # the checkout as a whole is no focus, except to its superprojects
                say.own = []
        lead = next((say for say in says if say.view.root == checkout.root), None)
        if lead is None:  # the paths lie in several other checkouts
            lead = Say(View.of(call, checkout))
            says += [lead, *lent(call, lead)] if self.at is None else []
        budget = self.budget_tokens or lead.view.store.settings.budget_tokens
        most = _OTHERS_WITH_FOCUS if subject.owned else budget // _TOKENS_PER_OTHER + 1

        spoken = {say.view.root for say in says}
        is_bare = not checkout.has_store and not lead.view.catalog.entries
        aside, unseen = (
            ([], 0) if self.at else _submodules(call, checkout, spoken, bool(subject.owned))
        )
        # With nothing of its own to say, a checkout gives its budget to its submodules.
        filling = [Say(View.of(call, submodule)) for submodule in aside] if is_bare else []
        pointers = [] if is_bare else [str(call.repo(submodule)) for submodule in aside]
        if unseen:
            pointers.append(f"{counted(unseen, 'more submodule')}: see `status`")

        parts = [
            self._part(say, lead, subject, most if say is lead or say.own or not say.inner else 0)
            for say in [*says, *filling]
        ]
        noting = [] if self._only_settled else [*says, *filling]
        repo = call.repo(checkout)
        contents = Contents(
            source=f"# {repo}" + (f", {lead.view.origin}" if lead.view.origin else ""),
            root=checkout.root,
            parts=parts,
            submodules=pointers,
            inbox=[line for say in noting for line in _notes(say, subject)],
            state=list(_state(lead, says, bool(subject.owned), any(p.governing for p in parts))),
            notices=[note.message for note in call.notes()],
        )
        governing = pvector(entry for part in parts for entry in part.governing)
        return Brief(repo, write_brief(contents, budget), governing)

    def _part(self, say: Say, lead: Say, subject: Subject, most_others: int) -> Part:
        view, foci = say.view, say.foci()
        governing = say.governing()
        if view.slot == "borrowed":
            own = lead.view.catalog.records  # ADR folders are on both branches
            governing, most_others = [e for e in governing if e.file not in own], 0
        withheld = []
        if self._only_settled:
            withheld = [entry for entry in view.catalog.entries if not is_settled(view, entry)]
            governing = [entry for entry in governing if is_settled(view, entry)]
        others = other_entries(
            view.catalog,
            _on_topic(view, subject.topics, most_others),
            governing + withheld,
            most_others,
        )
        is_described = any(
            entry.kind == "architecture" for entry in (governing if foci else others)
        )
        wants_modules = most_others and not is_described and (say.own or not subject.owned)
        return Part(
            label="" if say is lead else _label(view),
            listing=self._listing(),
            governing=listed(view, governing),
            rules=surroundings.rules_files(view, foci) if view.slot != "borrowed" else (),
            modules=surroundings.modules(view, say.own) if wants_modules else (),
            others=listed(view, others),
        )

    def _listing(self) -> str:
        shown = self.focus if sum(map(len, self.focus)) < 120 else ["FOCUS"]
        flags = [("--path", focus) for focus in shown or ["."]]
        flags += [(f"--{n}", v) for n, v in (("dir", self.dir), ("at", self.at)) if v is not None]
        return " ".join(["log", *(f"{flag} {quote(value)}" for flag, value in flags)])


class SettledBriefRequest(BriefRequest):
    """For a hook: only accepted, committed entries, and nothing from an inbox."""

    _only_settled = True


def _on_topic(view: View, topics: Sequence[str], most: int) -> list[Entry]:
    if not (topics and most and view.catalog.entries):
        return []
    from kontext.app.knowledge.searching import find

    return [hit.entry for hit in find([view], " ".join(topics), KINDS, most) if hit.entry]


def _notes(say: Say, subject: Subject) -> Iterator[str]:
    """The newest matching notes, each labelled if another worktree holds it."""
    inbox = say.view.inbox
    if inbox is None or not inbox.open_notes:
        return
    from kontext.app.inbox.items import item
    from kontext.domain.inbox.candidate import concerns

    foci = say.foci()
    if subject.owned and not foci:
        return
    matching = [h for h in inbox.open_notes if concerns(h.candidate.draft, foci, subject.topics)]
    for held in matching[: -_MOST_NOTES - 1 : -1]:
        where = (
            f" (in {say.view.call.repo(held.holder)})" if held.holder and not held.is_here else ""
        )
        yield f"{item(held)}{where}"
    if len(matching) > _MOST_NOTES:
        yield f"{len(matching) - _MOST_NOTES} more: `inbox --all`"


def _label(view: View) -> str:
    if view.checkout:
        return str(view.call.repo(view.checkout))
    return one_line(f"{view.way or paths.name_of(view.root)}, {view.origin}")


def _submodules(
    call: Call, checkout: Checkout, spoken: set[str], is_focused: bool
) -> tuple[list[Checkout], int]:
    """The submodules with knowledge that have no section yet, and how many were not looked at."""
    mounts = call.atlas.mounts(checkout).values()
    if is_focused and len(mounts) > _MOST_POINTERS:
        return [], sum(mount.root not in spoken for mount in mounts)
    found = call.submodules(checkout)
    return [each for each in found if each.root not in spoken and _shows_knowledge(each)], 0


def _shows_knowledge(checkout: Checkout) -> bool:
    """A look at the usual places, which is much cheaper than reading the store."""
    tree = WorkingTree(checkout.root)
    names = (name for parent in layout.USUAL_ADR_PARENTS for name in tree.names(parent))
    return checkout.has_store or any(
        name in layout.ADR_POINTERS or layout.is_adr_folder_name(name) for name in names
    )


def _state(lead: Say, says: list[Say], is_focused: bool, is_governed: bool) -> Iterator[str]:
    if is_focused and not is_governed:
        yield "No entry governs the focus."
    if unreadable := sum(len(say.view.catalog.unreadable) for say in says):
        yield f"{counted(unreadable, 'unreadable file')}; `status` says why."
    checkout = lead.view.checkout
    if active := len(lead.view.catalog.active):
        yield f"{counted(active, 'active entry', 'active entries')}; see `search` and `log`."
    elif checkout and not checkout.has_store and not any(s.view.slot == "borrowed" for s in says):
        yield "No store here; `kontext init` starts one."
