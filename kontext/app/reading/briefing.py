"""Gathering what a brief may say. How much of it is said is the budget's affair."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from kontext.adapters.files import WorkingTree
from kontext.app.call import Call
from kontext.app.knowledge import surroundings
from kontext.app.knowledge.governing import Say, lent
from kontext.app.knowledge.listing import is_settled, listed
from kontext.app.knowledge.view import View
from kontext.domain.brief.focus import Subject, other_entries
from kontext.domain.brief.wording import Contents, Part
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.entry import KINDS, Entry
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import counted, one_line

_OTHERS_WITH_FOCUS = 8
_MOST_ON_TOPIC = 12
_MOST_NOTES = 5
_TOKENS_PER_OTHER = 24
_MOST_POINTERS = 12  # a focused brief looks at no more of the submodules that it does not touch


class Briefing:
    def __init__(
        self,
        call: Call,
        checkout: Checkout,
        subject: Subject,
        says: Sequence[Say],
        is_of_a_revision: bool,
        only_settled: bool,
    ) -> None:
        self._call, self._checkout, self._subject = call, checkout, subject
        self._is_of_a_revision, self._only_settled = is_of_a_revision, only_settled
        self._is_focused = bool(subject.owned)
        # The checkout as a whole is no focus, except to its superprojects.
        self._says = [say if self._is_focused else Say(say.view, [], say.inner) for say in says]
        lead = next((say for say in self._says if say.view.root == checkout.root), None)
        self.lead = lead or Say(View.of(call, checkout))
        if lead is None and not is_of_a_revision:  # the paths lie in several other checkouts
            self._says += [self.lead, *lent(call, self.lead)]

    def contents(self, budget: int, listing: str) -> Contents:
        call, checkout, lead = self._call, self._checkout, self.lead
        most = _OTHERS_WITH_FOCUS if self._is_focused else budget // _TOKENS_PER_OTHER + 1
        aside, unseen = self._untouched_submodules()
        # With nothing of its own to say, a checkout gives its budget to its submodules.
        is_bare = not checkout.has_store and not lead.view.catalog.entries
        speakers = [
            (say, most if say is lead or say.own or not say.inner else 0) for say in self._says
        ]
        if is_bare or (self._subject.topics and not self._is_focused):
            speakers += [(Say(View.of(call, each)), most if is_bare else 0) for each in aside]
        on_topic = self._on_topic([say.view for say, _ in speakers])
        parts = [self._part(say, on_topic.get(say.view, []), others) for say, others in speakers]

        pointers = [] if is_bare else [str(call.repo(submodule)) for submodule in aside]
        pointers += [f"{counted(unseen, 'more submodule')}: see `status`"] if unseen else []
        return Contents(
            source=f"# {call.repo(checkout)}"
            + (f", {lead.view.origin}" if lead.view.origin else ""),
            root=checkout.root,
            listing=listing,
            parts=parts,
            submodules=pointers,
            inbox=[line for say, _ in speakers for line in self._notes(say)],
            state=list(self._state(is_governed=any(part.governing for part in parts))),
            notices=[note.message for note in call.notes()],
        )

    def _part(self, say: Say, on_topic: list[Entry], most_others: int) -> Part:
        view, foci = say.view, say.foci()
        governing = say.governing()
        if view.slot == "borrowed":
            own = self.lead.view.catalog.records  # ADR folders are on both branches
            governing, on_topic = (
                [e for e in es if e.file not in own] for es in (governing, on_topic)
            )
            most_others = 0
        withheld = []
        if self._only_settled:
            withheld = [entry for entry in view.catalog.entries if not is_settled(view, entry)]
            governing = [entry for entry in governing if is_settled(view, entry)]
        on_topic = [e for e in on_topic if view.catalog.is_active(e) and e not in governing]
        others = other_entries(view.catalog, governing + on_topic + withheld, most_others)
        is_described = any(e.kind == "architecture" for e in (governing if foci else others))
        wants_modules = most_others and not is_described and (say.own or not self._is_focused)
        wants_rules = view.slot != "borrowed" and (foci or most_others)
        return Part(
            label="" if say is self.lead else _label(view),
            governing=listed(view, governing),
            rules=surroundings.rules_files(view, foci) if wants_rules else (),
            modules=surroundings.modules(view, say.own) if wants_modules else (),
            on_topic=listed(view, on_topic),
            others=listed(view, others),
        )

    def _on_topic(self, views: Sequence[View]) -> dict[View, list[Entry]]:
        found: dict[View, list[Entry]] = {}
        stocked = [view for view in views if view.catalog.entries]
        if self._subject.topics and stocked:
            from kontext.app.knowledge.searching import find

            for hit in find(stocked, " ".join(self._subject.topics), KINDS, _MOST_ON_TOPIC):
                found.setdefault(hit.view, []).extend([hit.entry] if hit.entry else [])
        return found

    def _notes(self, say: Say) -> Iterator[str]:
        """The newest matching notes, each labelled if another worktree holds it."""
        inbox, foci = say.view.inbox, say.foci()
        if inbox is None or self._only_settled or (self._is_focused and not foci):
            return
        from kontext.app.inbox.items import item
        from kontext.domain.inbox.candidate import concerns

        topics = self._subject.topics
        matching = [
            h for h in inbox.open_notes.values() if concerns(h.candidate.draft, foci, topics)
        ]
        for held in matching[: -_MOST_NOTES - 1 : -1]:
            elsewhere = None if held.is_here else held.holder
            yield (
                f"{item(held)} (in {self._call.repo(elsewhere)})" if elsewhere else str(item(held))
            )
        if len(matching) > _MOST_NOTES:
            yield f"{len(matching) - _MOST_NOTES} more: `inbox --all`"

    def _untouched_submodules(self) -> tuple[list[Checkout], int]:
        """Those with knowledge that have no section yet, and how many were not looked at."""
        spoken = {say.view.root for say in self._says}
        mounts = self._call.atlas.mounts(self._checkout).values()
        if self._is_of_a_revision:
            return [], 0
        if self._is_focused and len(mounts) > _MOST_POINTERS:
            return [], sum(mount.root not in spoken for mount in mounts)
        found = self._call.submodules(self._checkout)
        return [each for each in found if each.root not in spoken and _shows_knowledge(each)], 0

    def _state(self, is_governed: bool) -> Iterator[str]:
        views, checkout, atlas = [say.view for say in self._says], self._checkout, self._call.atlas
        if self._is_focused and not is_governed:
            yield "No entry governs the focus."
        if unreadable := sum(len(view.catalog.unreadable) for view in views):
            yield f"{counted(unreadable, 'unreadable file')}; `status` says why."
        if active := len(self.lead.view.catalog.active):
            yield f"{counted(active, 'active entry', 'active entries')}; see `search` and `log`."
        elif (
            self.lead.view.checkout
            and not checkout.has_store
            and all(v.slot != "borrowed" for v in views)
        ):
            yield "No store here; `kontext init` starts one."
        mounts = atlas.mounts(checkout).values()
        if not self._is_of_a_revision and not (self._is_focused and len(mounts) > _MOST_POINTERS):
            dormant = [atlas.dir_value(mount.root) for mount in mounts if not atlas.mounted(mount)]
            if dormant:
                dirs = ", ".join(dormant[:_MOST_POINTERS])
                yield f"Not checked out, but read at their pins with dir: {dirs}"


def _label(view: View) -> str:
    if view.checkout:
        return str(view.call.repo(view.checkout))
    return one_line(f"{view.way or paths.name_of(view.root)}, {view.origin}")


def _shows_knowledge(checkout: Checkout) -> bool:
    """A look at the usual places, which is much cheaper than reading the store."""
    tree = WorkingTree(checkout.root)
    names = (name for parent in layout.USUAL_ADR_PARENTS for name in tree.names(parent))
    return checkout.has_store or any(map(layout.suggests_adrs, names))
