"""What a hook does for a turn: it notes the start, and reminds the agent at a file's first edit."""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import chain

from kontext.adapters.cache import activity_log
from kontext.app.brief.sources import gather_sources
from kontext.app.call import Call
from kontext.app.hooks.memory import SessionMemory
from kontext.app.hooks.turn_memory import TurnMemory
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.notes import attempt_quietly
from kontext.app.sharing.inheritance import read_inheritance
from kontext.domain.hosts import reminders
from kontext.domain.hosts.events import HookEvent
from kontext.domain.hosts.host import Moment
from kontext.domain.knowledge.snapshot import ViewMode
from kontext.domain.routing import paths
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import decode


def begin_turn(call: Call, turn: TurnMemory) -> None:
    _watch_checkouts(call, turn, turn.begin())


def prepare_for_tool(call: Call, turn: TurnMemory, event: HookEvent) -> None:
    """Note what the tool's changes would hide: how a new checkout stands, and who broke a file."""
    files = event.files if event.is_command else event.being_edited
    if event.moment is not Moment.BEFORE_TOOL or not (files and turn.began):
        return
    owners = [each.checkout for each in call.locate(files, None, exact=True) if each.checkout]
    clones = set(map(call.relations().outermost, owners))
    _watch_checkouts(call, turn, [each for each in clones if not turn.has_seen(each)])
    if event.being_edited and any(_is_shared(call, turn, each) for each in clones):
        from kontext.app.hooks.violations import log_earlier_authors

        attempt_quietly(partial(log_earlier_authors, call, turn, event.being_edited), None)


def _watch_checkouts(call: Call, turn: TurnMemory, checkouts: Collection[Checkout]) -> None:
    def look(outermost: Checkout) -> str:
        if not _has_rules(call, outermost):
            return ""
        from kontext.app.hooks.violations import read_start

        return read_start(call, turn, outermost)

    if checkouts:
        turn.keep_starts({each: attempt_quietly(partial(look, each), "") for each in checkouts})


def _has_rules(call: Call, outermost: Checkout) -> bool:
    own = (read_knowledge(call, c) for c in (outermost, *call.submodule_checkouts(outermost)))
    every = ((it, *read_inheritance(call, it, with_unpinned=False).sources) for it in own)
    return any(e.has_rules for known in chain.from_iterable(every) for e in known.catalog.entries)


def _is_shared(call: Call, turn: TurnMemory, outermost: Checkout) -> bool:
    """Whether another agent has run a command in the checkout during this turn."""
    log = activity_log.locate_log(call.repository(outermost).dirs.git_dir)
    rows = activity_log.read_rows(log, turn.began)
    return any(row[3] == "after" and tuple(row[1:3]) != turn.actor for row in rows)


def remind_at_first_edit(
    call: Call, memory: SessionMemory, turn: TurnMemory, files: Sequence[str]
) -> str:
    """Name the told entries that govern the files, and say which of the files are generated."""
    if not turn.began:  # Nothing has been dropped between turns, as far as is known.
        files = list(filter(reminders.may_be_exported, files))
    if not files:
        return ""
    located = {each.place: each for each in call.locate(files, None, exact=True) if each.checkout}
    # This is read first, since a copy of the event that loses the claim goes on to tell entries.
    clones = {
        call.relations().outermost(each.checkout) for each in located.values() if each.checkout
    }
    known = {outermost: memory.recall(outermost) for outermost in clones}
    first = turn.claim(partial(reminders.select_first_edits, turn.make_key("edited"), located))
    notices, entries = [], []
    for edited in map(located.__getitem__, first):
        assert edited.checkout is not None
        if reminders.may_be_exported(edited.place):
            notices.append(attempt_quietly(partial(_describe_export, call, edited), ""))
        outermost = call.relations().outermost(edited.checkout)
        for source in gather_sources(call, [edited]).value_or([]) if turn.began else ():
            entries += reminders.list_told_entries(source, outermost.root, known[outermost])
    return "\n".join(filter(None, [*notices, reminders.format_reminder(entries)]))


def _describe_export(call: Call, file: Location) -> str:
    assert file.checkout is not None
    view, head = call.view(file.checkout), call.repository(file.checkout).head().commit
    shown = paths.join(call.relations().relative_path(view.root), file.path)
    text = call.reader(view).tree.read(file.path).map(decode).value_or(None) or ""
    notice = reminders.describe_export(shown, text)
    if notice or not (head and reminders.is_in_export_folder(file.path)):
        return notice
    # A host that reports an edit only afterwards may show a file whose mark is gone.
    committed = call.reader(view.at(ViewMode.REVISION, head)).text(file.path)
    return reminders.describe_export(shown, committed)
