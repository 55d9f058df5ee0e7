"""link: propose `paths` for entries that have none, and mend those whose files were renamed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result, Success

from kontext.adapters.git import index
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.editing import write_and_stage
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.links.related import gather_grounds
from kontext.app.links.renames import gather_moved_patterns
from kontext.app.reading.references import FoundEntry, find_entry, read_entry_file
from kontext.app.requests import Request, argument
from kontext.domain.inbox.promotion import EntryFile, plan_paths
from kontext.domain.knowledge.listing import quote_title
from kontext.domain.links import reasons
from kontext.domain.links.proposals import Proposal, list_entries_lacking_paths, propose_paths
from kontext.domain.links.scores import LinkReason, format_link_reasons
from kontext.domain.records.entry import Entry
from kontext.domain.refusals import Refusal, collect
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import fit_line, format_count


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

        asked = list({each.ref: each for each in named}.values()) or _find_entries_lacking_paths(
            call, checkout
        )
        proposed = _make_proposals(call, asked, explains=bool(named))
        links = pvector(_describe_proposal(*each) for each in proposed)
        written = _write(call, proposed if self.write else [])
        return written.map(lambda n: Links(call.repo(checkout), links, n > 0))


def _describe_proposal(found: FoundEntry, proposal: Proposal) -> ProposedLink:
    by_path = pvector(map(pvector, proposal.values()))
    because = pvector(reason for reasons in by_path for reason in reasons)
    return ProposedLink(found.ref, found.entry.title, pvector(proposal), because, by_path)


def _find_entries_lacking_paths(call: Call, checkout: Checkout) -> list[FoundEntry]:
    knowledge = read_knowledge(call, checkout)
    entries = list_entries_lacking_paths(knowledge.catalog, gather_moved_patterns(call, knowledge))
    return [FoundEntry(checkout, knowledge, entry) for entry in entries]


def _make_proposals(
    call: Call, asked: Sequence[FoundEntry], *, explains: bool
) -> list[tuple[FoundEntry, Proposal]]:
    proposed = []
    owners = {found.knowledge.view: found.knowledge for found in asked}
    evidence = {
        v: (gather_moved_patterns(call, k), gather_grounds(call, k)) for v, k in owners.items()
    }
    for found in asked:
        if proposal := propose_paths(found.entry, *evidence[found.knowledge.view]):
            proposed.append((found, proposal))
        elif explains:
            reason = reasons.HAS_PATHS if found.entry.paths else reasons.NO_EVIDENCE
            call.notes.add(reason(ref=found.ref, file=found.entry.file))
    return proposed


def _write(call: Call, proposed: Sequence[tuple[FoundEntry, Proposal]]) -> Result[int, Refusal]:
    """An entry that cannot be edited stops them all, before anything is written."""

    def edited(found: FoundEntry, proposal: Proposal) -> Result[bytes, Refusal]:
        old = read_entry_file(call, found.checkout.root, found.entry)
        return old.bind(lambda it: plan_paths(it, list(proposal)))

    def perform(contents: Sequence[bytes]) -> int:
        for checkout in dict.fromkeys(found.checkout for found, _ in proposed):
            edits = zip(proposed, contents, strict=True)
            _save(
                call, checkout, [(f.entry, p, d) for (f, p), d in edits if f.checkout == checkout]
            )
        return len(contents)

    return collect(edited(*each) for each in proposed).map(perform)


def _save(call: Call, checkout: Checkout, edits: Sequence[tuple[Entry, Proposal, bytes]]) -> None:
    """Whatever else the user has changed in an entry stays unstaged."""
    git = call.repository(checkout).git
    writes: dict[str, bytes] = {entry.file: data for entry, _, data in edits}
    edited = index.read_index_of_edited(git, writes)
    indexed = index.read_staged_contents(call.repository(checkout), edited)
    write_and_stage(call, checkout, writes, writes.keys() - edited.keys())
    for entry, proposal, _ in edits:
        if isinstance(old := indexed.get(entry.file), bytes):
            new = plan_paths(EntryFile(entry, old), list(proposal)).value_or(old)
            index.stage_content(git, entry.file, edited[entry.file].mode, new)
