"""What a hook does for a turn: it notes the start, and reminds the agent at a file's first edit."""

from collections.abc import Collection, Sequence
from functools import partial

from kontext.adapters import clock
from kontext.adapters.cache import activity_log
from kontext.adapters.disk.files import read_change_time
from kontext.app.brief.sources import gather_sources
from kontext.app.call import Call
from kontext.app.hooks.memory import SessionMemory
from kontext.app.hooks.turn_memory import TurnMemory
from kontext.app.notes import attempt_quietly
from kontext.domain.hosts import reminders
from kontext.domain.hosts.events import HookEvent
from kontext.domain.hosts.host import Moment
from kontext.domain.knowledge.snapshot import ViewMode
from kontext.domain.routing import paths
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import decode


def begin_turn(call: Call, turn: TurnMemory) -> None:
    """A prompt may come before a turn has ended. What that turn broke then stays its own."""
    if not turn.is_remembered:
        return
    now, checkouts = clock.read_nanoseconds(), turn.list_checkouts(with_clones=True)
    carried: dict[Checkout, str] = {}
    if turn.is_awaiting_review:
        from kontext.app.hooks.turn_check import carry_start

        kept = {c: attempt_quietly(partial(carry_start, call, turn, c), "") for c in checkouts}
        carried = {checkout: start for checkout, start in kept.items() if start}
    fresh = _read_starts(call, turn, [each for each in checkouts if each not in carried])
    turn.begin(turn.began if carried else now, fresh | carried)


def end_turn(call: Call, turn: TurnMemory) -> tuple[str, str]:
    """The rules that the turn broke, and what could not be checked."""
    from kontext.app.review.rule_presence import may_have_rules

    def is_free(outermost: Checkout) -> bool:
        had_none = turn.has_seen(outermost) and not turn.get_start(outermost)
        return had_none and not attempt_quietly(partial(may_have_rules, call, outermost), True)

    if not (checkouts := [each for each in turn.list_checkouts() if not is_free(each)]):
        return "", ""
    from kontext.app.hooks.turn_check import warn_at_turn_end

    turn.end()
    return warn_at_turn_end(call, turn, checkouts)


def prepare_for_tool(call: Call, turn: TurnMemory, event: HookEvent) -> None:
    """Note what the tool's changes would hide: how a new checkout stands, and who broke a file."""
    files = event.files if event.is_command else event.being_edited
    if event.moment is not Moment.BEFORE_TOOL or not (files and turn.began):
        return
    located = call.locate(files, None, exact=True)
    clones = {it.place: call.relations().outermost(it.checkout) for it in located if it.checkout}
    if unseen := [each for each in set(clones.values()) if not turn.has_seen(each)]:
        turn.keep_starts(_read_starts(call, turn, unseen))
    if event.being_edited and any(_has_unseen_change(call, turn, *it) for it in clones.items()):
        from kontext.app.hooks.edit_check import log_earlier_authors

        attempt_quietly(partial(log_earlier_authors, call, turn, event.being_edited), None)


def _read_starts(
    call: Call, turn: TurnMemory, checkouts: Collection[Checkout]
) -> dict[Checkout, str]:
    from kontext.app.review.rule_presence import may_have_rules

    def look(outermost: Checkout) -> str:
        if not may_have_rules(call, outermost):
            return ""
        from kontext.app.hooks.turn_check import read_start

        return read_start(call, turn, outermost)

    return {each: attempt_quietly(partial(look, each), "") for each in checkouts}


def _has_unseen_change(call: Call, turn: TurnMemory, place: str, outermost: Checkout) -> bool:
    """Whether the file has changed in this turn, and since the last edit that named it."""
    if not turn.get_start(outermost) or (changed_at := read_change_time(place)) < turn.began:
        return False
    log = activity_log.locate_log(call.repository(outermost).dirs.git_dir)
    file, later = paths.strip_folder(outermost.root, place), activity_log.read_rows(log, changed_at)
    return not any(
        row[3] == "edit" and isinstance(row[-1], dict) and file in row[-1] for row in later
    )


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
