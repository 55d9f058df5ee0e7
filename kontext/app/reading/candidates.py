"""Snapshots of an inbox, and candidates by their references."""

from collections.abc import Sequence
from itertools import product

from returns.result import Failure, Result

from kontext.adapters.disk.files import WorkingTree
from kontext.adapters.git import directories, index
from kontext.adapters.git.identity import read_token
from kontext.adapters.state.inbox import InboxStore
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.knowledge.state import find_readable_state, find_state_owner
from kontext.app.reading.references import follow_reference
from kontext.domain.inbox import reasons
from kontext.domain.inbox.candidate import Address, Candidate
from kontext.domain.inbox.capture import locate_patterns
from kontext.domain.inbox.snapshot import (
    Inbox,
    InboxEntry,
    InboxFacts,
    assess_candidates,
    check_access,
    find_submodule_names,
    find_written,
    list_files_to_compare,
    select_unsure,
)
from kontext.domain.inbox.state_owner import find_submodule
from kontext.domain.knowledge.snapshot import View
from kontext.domain.refusals import Refusal, collect
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.references import parse_reference
from kontext.domain.routing.router import Location, Router
from kontext.domain.routing.topology import Checkout


def find_inbox(call: Call, checkout: Checkout) -> Inbox:
    return Inbox(checkout, find_state_owner(call, checkout))


def read_inbox(
    call: Call,
    inbox: Inbox,
    repository: tuple[str, ...] | None = None,
    *,
    closed_too: bool = False,
    with_quotes: bool = True,
) -> list[InboxEntry]:
    """The candidates of its repository, or of another, whichever worktree holds them."""
    names = inbox.owner.repository if repository is None else repository
    stored = InboxStore(inbox.owner).of(names, dropped_too=closed_too)
    exactly = closed_too and repository is None
    entries = _assess(call, inbox, stored, exactly=exactly)
    wanted = [each for each in entries if closed_too or each.status == "open"]
    return _add_quotes(call, wanted) if with_quotes else wanted


def read_open_candidates(call: Call, view: View) -> list[InboxEntry]:
    """Read the open candidates for an answer that can do without an unusable or foreign inbox."""
    checkout, owner = view.checkout, find_readable_state(call, view)
    if checkout is None or owner is None:
        return []
    return call.notes.attempt(
        lambda: read_inbox(call, Inbox(checkout, owner), with_quotes=False), []
    )


def read_candidates(call: Call, inbox: Inbox, candidates: Sequence[Candidate]) -> list[InboxEntry]:
    return _add_quotes(call, _assess(call, inbox, candidates, exactly=False))


def _add_quotes(call: Call, entries: Sequence[InboxEntry]) -> list[InboxEntry]:
    def with_quote(entry: InboxEntry) -> InboxEntry:
        if not entry.candidate.draft.quoted:
            return entry
        from kontext.app.knowledge.quotes import QuoteRedactor

        judge = QuoteRedactor(call, read_knowledge(call, entry.holder or entry.inbox.checkout))
        return entry._replace(
            quoted=judge.redact_evidence(entry.candidate.draft, is_for_showing=True)
        )

    return list(map(with_quote, entries))


def _assess(
    call: Call, inbox: Inbox, candidates: Sequence[Candidate], *, exactly: bool
) -> list[InboxEntry]:
    """Unless `exactly`, an entry in the working tree counts as promoted without asking git."""
    if not candidates:
        return []
    holders = {
        a: _find_holder(call, inbox, a) for a in dict.fromkeys(c.address for c in candidates)
    }
    promoted = [c for c in candidates if c.stage in ("promoting", "promoted")]
    here, written = [], set()
    for candidate in promoted:
        if (holder := holders[candidate.address]) is None or holder == inbox.checkout:
            here.append(candidate)
        elif WorkingTree(holder.root).is_file(candidate.file or ""):
            written.add(candidate.id)
    written |= find_written_in(call, inbox.checkout, here)
    committed: Sequence[str] = ()
    if unsure := select_unsure(promoted, written, exactly=exactly):
        repository = call.repository(inbox.checkout)
        committed = call.notes.attempt(
            lambda: index.find_committed_candidates(repository, unsure), ()
        )
    catalog = read_knowledge(call, inbox.checkout).catalog
    with call.notes.apart():
        elsewhere = {
            address: read_knowledge(call, holder).catalog
            for address in {c.address for c in candidates if c.draft.about and c.stage == "open"}
            if (holder := holders[address]) and holder != inbox.checkout
        }
    facts = InboxFacts(catalog, holders, written, set(committed), elsewhere)
    return assess_candidates(call.relations(), inbox, candidates, facts)


def read_candidate(call: Call, inbox: Inbox, candidate: Candidate) -> InboxEntry:
    with call.notes.apart():
        return read_candidates(call, inbox, [candidate])[0]


def reread_candidate(call: Call, entry: InboxEntry) -> InboxEntry:
    """Read a candidate again from the state."""
    stored = InboxStore(entry.inbox.owner).get(entry.candidate.id)
    return read_candidate(call, entry.inbox, stored or entry.candidate)


def find_written_in(call: Call, checkout: Checkout, promoted: Sequence[Candidate]) -> set[str]:
    knowledge = read_knowledge(call, checkout)
    files, reader = list_files_to_compare(knowledge.catalog, promoted), call.reader(knowledge.view)
    return find_written(knowledge.catalog, promoted, {file: reader.text(file) for file in files})


def _find_holder(call: Call, inbox: Inbox, address: Address) -> Checkout | None:
    """The checkout at an address, if it still exists."""
    owner = inbox.owner
    if address == InboxStore(owner).address():
        return inbox.checkout
    for clone, names_down in reversed(owner.chain):
        for dirs in directories.list_worktrees(clone):
            # Only the outermost clone's main worktree has an address of its own.
            has_address = dirs.is_linked or clone == owner.chain[-1][0]
            if has_address and read_token(dirs) == address.worktree:
                root, names = (
                    dirs.root,
                    address.repository[len(owner.repository) - len(names_down) :],
                )
                return call.decide(lambda relations: find_submodule(relations, root, names))  # noqa: B023
    return _find_holder_in_submodule_worktree(call, owner.chain[-1][0], address)


def _find_holder_in_submodule_worktree(
    call: Call, top: GitDirs, address: Address
) -> Checkout | None:
    """Each worktree has its own clone of a submodule, and that clone may have worktrees too."""

    def named(root: str, names: Sequence[str]) -> Checkout | None:
        return call.decide(lambda relations: find_submodule(relations, root, names))

    names = address.repository
    for outer, depth in product(directories.list_worktrees(top), range(1, len(names) + 1)):
        clone = named(outer.root, names[:depth])
        for dirs in directories.list_worktrees(call.probe.dirs[clone.root]) if clone else ():
            if dirs.is_linked and read_token(dirs) == address.worktree:
                return named(dirs.root, names[depth:])
    return None


def find_candidates(call: Call, texts: Sequence[str]) -> Result[Sequence[InboxEntry], Refusal]:
    """All of them, once each, or the first refusal. The call may reach each one's checkout."""
    found = collect(find_candidate(call, text) for text in texts)
    return found.map(lambda every: list({each.candidate.id: each for each in every}.values()))


def find_candidate(call: Call, text: str) -> Result[InboxEntry, Refusal]:
    ref = parse_reference(text, "inbox")
    return Result.do(
        entry
        for place in follow_reference(call, ref, call.dir)
        for checkout in call.target_at(place)
        for entry in _look_up(call, checkout, ref.name)
    )


def _look_up(call: Call, checkout: Checkout, id: str) -> Result[InboxEntry, Refusal]:
    inbox = find_inbox(call, checkout)
    if (candidate := InboxStore(inbox.owner).get(id)) is None:
        return Failure(reasons.UNKNOWN_CANDIDATE(id=id, root=checkout.root))
    entry = read_candidate(call, inbox, candidate)
    # A submodule's note whose worktree is gone passes to this worktree's copy of the submodule.
    names = find_submodule_names(entry) if entry.holder is None else None
    if names and (heir := call.decide(lambda r: find_submodule(r, checkout.root, names))):
        return _look_up(call, heir, id)
    return check_access(call.relations(), call.effect, entry)


def locate_paths(call: Call, patterns: Sequence[str], origin: Location | None) -> list[Location]:
    return call.decide(lambda relations: locate_patterns(Router(relations, dir=origin), patterns))
