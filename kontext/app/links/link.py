"""link: propose `paths` for entries that have none, and mend those whose files were renamed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.state.dismissed_links import read_dismissals
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.editing import Edit, edit_and_stage
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.links.related import gather_grounds
from kontext.app.links.renames import gather_moved_patterns
from kontext.app.reading.references import FoundEntry, find_entry, read_entry_file
from kontext.app.requests import Request, argument
from kontext.domain.inbox.promotion import EntryFile, plan_paths
from kontext.domain.knowledge.listing import quote_title
from kontext.domain.links import reasons
from kontext.domain.links.proposals import (
    Proposal,
    is_dismissed,
    leave_out,
    list_entries_lacking_paths,
    propose_paths,
)
from kontext.domain.links.scores import LinkReason, format_link_reasons
from kontext.domain.refusals import Refusal, collect
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import fit_line, format_count

Proposed = list[tuple[FoundEntry, Proposal]]


@dataclass(frozen=True, slots=True)
class ProposedLink:
    ref: str
    title: str
    paths: PVector[str]
    because: PVector[LinkReason]
    _by_path: PVector[PVector[LinkReason]]


@dataclass(frozen=True)
class Links(Answer):
    repo: Repo
    links: PVector[ProposedLink]
    written: bool

    def _lines(self) -> Iterator[str]:
        for link in self.links:
            yield f"- {link.ref} {quote_title(link.title)}"
            for pattern, because in zip(link.paths, link._by_path, strict=True):
                here = "this" if "*" in pattern or pattern.endswith("/") else "this file"
                why = format_link_reasons(because).replace(f"`{pattern}`", here)
                yield f"  {fit_line(pattern)} ({why or 'as before'})"
        count = format_count(len(self.links), "entry", "entries")
        if self.written:
            yield f"Wrote and staged the paths of {count}."
        elif self.links:
            yield f"Nothing was written. With --write, {count} would govern these paths."
        else:
            yield "No paths to propose."


class LinkRequest(Request[Links]):
    ids: Sequence[str] = argument(
        "Entries; by default all that lack paths or whose files were renamed.",
        default=(),
        positional=True,
    )
    _: KW_ONLY
    write: bool = argument("Write the paths into the entries, and stage them.", default=False)
    without: Sequence[str] = argument("A proposed path to leave out.", default=())

    def effect(self, usual: Effect) -> Effect:
        return Effect.CHANGE if self.write else usual

    def run(self, call: Call) -> Result[Links, Refusal]:
        return Result.do(
            links
            for named in collect(find_entry(call, text, call.dir) for text in self.ids)
            for checkout in (Success(named[0].checkout) if named else call.target())
            for links in self._link(call, checkout, named)
        )

    def _link(
        self, call: Call, checkout: Checkout, named: Sequence[FoundEntry]
    ) -> Result[Links, Refusal]:
        asked = list({each.ref: each for each in named}.values())
        proposed = make_proposals(call, checkout, asked)
        if not named:
            proposed, dismissed = split_dismissed(checkout, proposed)
            refs = ", ".join(found.ref for found, _ in dismissed)
            call.notes.add(reasons.DISMISSED(refs=refs) if dismissed else None)
        new = {path for it, proposal in proposed for path in proposal if path not in it.entry.paths}
        if unknown := [path for path in self.without if path not in new]:
            return Failure(reasons.NOT_PROPOSED(path=unknown[0]))
        kept = [(it, own) for it, p in proposed if (own := leave_out(it.entry, p, self.without))]
        links = pvector(_describe_proposal(*each) for each in kept)
        written = _write(call, kept if self.write else [])
        return written.map(lambda _: Links(call.repo(checkout), links, self.write and bool(kept)))


def _describe_proposal(found: FoundEntry, proposal: Proposal) -> ProposedLink:
    by_path = pvector(map(pvector, proposal.values()))
    because = pvector(reason for reasons in by_path for reason in reasons)
    return ProposedLink(found.ref, found.entry.title, pvector(proposal), because, by_path)


def _find_entries_lacking_paths(call: Call, checkout: Checkout) -> list[FoundEntry]:
    knowledge = read_knowledge(call, checkout)
    entries = list_entries_lacking_paths(knowledge.catalog, gather_moved_patterns(call, knowledge))
    return [FoundEntry(checkout, knowledge, entry) for entry in entries]


def make_proposals(call: Call, checkout: Checkout, named: Sequence[FoundEntry] = ()) -> Proposed:
    """For the named entries, or else for all of the checkout's that need one."""
    proposed, asked = [], named or _find_entries_lacking_paths(call, checkout)
    owners = {found.knowledge.view: found.knowledge for found in asked}
    evidence = {
        v: (gather_moved_patterns(call, k), gather_grounds(call, k)) for v, k in owners.items()
    }
    for found in asked:
        if proposal := propose_paths(found.entry, *evidence[found.knowledge.view]):
            proposed.append((found, proposal))
        elif named:
            reason = reasons.HAS_PATHS if found.entry.paths else reasons.NO_EVIDENCE
            call.notes.add(reason(ref=found.ref, file=found.entry.file))
    return proposed


def split_dismissed(checkout: Checkout, proposed: Proposed) -> tuple[Proposed, Proposed]:
    """The proposals that are open, and those that were dismissed."""
    dismissals = read_dismissals(checkout.common_dir)
    parts: tuple[Proposed, Proposed] = [], []
    for found, proposal in proposed:
        own = dismissals.get(found.knowledge.catalog.label(found.entry), ())
        parts[is_dismissed(found.entry, proposal, own)].append((found, proposal))
    return parts


def _write(call: Call, proposed: Proposed) -> Result[None, Refusal]:
    def plan(
        found: FoundEntry, paths: Proposal
    ) -> Result[tuple[Checkout, EntryFile, Edit], Refusal]:
        old = read_entry_file(call, found.checkout.root, found.entry)
        return old.map(lambda it: (found.checkout, it, partial(plan_paths, patterns=list(paths))))

    return collect(plan(*each) for each in proposed).bind(partial(edit_and_stage, call))
