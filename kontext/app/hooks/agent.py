"""What a host's hook adds to the agent's context: the brief, and what concerns a file."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from kontext.adapters.cache.hook_memory import shorten_lock_wait
from kontext.adapters.disk.files import read_change_time
from kontext.adapters.errors import OutOfTime
from kontext.adapters.git.directories import list_linked_git_dirs
from kontext.app.brief.sources import gather_sources
from kontext.app.call import Call
from kontext.app.hooks.concerns import list_untold_lines
from kontext.app.hooks.memory import SessionMemory
from kontext.app.hooks.turn import begin_turn, end_turn, prepare_for_tool, remind_at_first_edit
from kontext.app.hooks.turn_memory import TurnMemory
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.notes import attempt_quietly
from kontext.app.session import Session
from kontext.app.sharing.inheritance import read_inheritance
from kontext.domain.hosts import hook_context
from kontext.domain.hosts.events import HookEvent
from kontext.domain.hosts.hook_context import Allowance, HookContext, HookLine
from kontext.domain.hosts.host import Moment, Notice
from kontext.domain.hosts.named_files import match_partial_paths
from kontext.domain.hosts.registry import HOSTS
from kontext.domain.knowledge.settings import Settings
from kontext.domain.routing import paths
from kontext.domain.routing.confinement import Effect, is_chosen_folder
from kontext.domain.routing.router import Location, locate_root
from kontext.domain.routing.topology import Checkout

if TYPE_CHECKING:
    from kontext.app.hooks.exports import HostRules

# How long a hook may spend on updating the link index. The next continues from where it stopped.
# A tool's hook should answer within two seconds, of which starting and answering take the rest.
_SECONDS_BY_MOMENT, _SECONDS_AT_A_TOOL = {Moment.START: 10.0, Moment.PROMPT: 3.0}, 1.6
_MOST_OWED_FILES = 10  # that one hook answers beside its own


def compose_context(session: Session, event: HookEvent, spent: float = 0) -> str:
    """Empty if there is nothing to say. `spent` is how long it has waited for the index already."""
    seconds = max(_SECONDS_BY_MOMENT.get(event.moment, _SECONDS_AT_A_TOOL) - spent, 0.01)
    with shorten_lock_wait(), Call(session._replace(indexing_seconds=seconds), Effect.READ) as call:
        memory, turn = SessionMemory(call, event), TurnMemory(call, event)
        try:
            if event.begins_turn:
                begin_turn(call, turn)
            match event.moment:
                case Moment.START | Moment.SUBAGENT_START:
                    with call.read_entries(as_committed=True):
                        return _answer_start(call, memory, event)
                case Moment.PROMPT | Moment.BEFORE_TOOL | Moment.AFTER_TOOL:
                    if event.transcript and event.dialect.compaction_mark:
                        memory.notice_compaction(event.transcript, event.dialect.compaction_mark)
                    with call.read_entries(as_committed=True):
                        brief = _answer_first_prompt(call, memory, event)
                        return _join_texts(brief, _answer_files(call, memory, turn, event))
                case Moment.COMPACTION | Moment.CONTEXT_LOST:
                    if event.moment is Moment.COMPACTION:
                        memory.owe_the_brief()
                    memory.forget()
                    return ""
                case Moment.TURN_START:
                    return ""
                case Moment.TURN_END | Moment.SUBAGENT_END:
                    if event.is_prolonged:  # The agent is kept working only once.
                        return ""
                    broken, unchecked = end_turn(call, turn)
                    work = _join_texts(broken, _request_capture(call, memory, event))
                    return _join_texts(work, unchecked) if work else Notice(unchecked)
        except OutOfTime:
            if event.moment in (Moment.START, Moment.SUBAGENT_START) or memory.holds_the_brief:
                memory.owe_the_brief(was_missed=True)
            memory.mark_files(event.files, are_owed=True)
            raise


def _join_texts(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _answer_files(call: Call, memory: SessionMemory, turn: TurnMemory, event: HookEvent) -> str:
    files, first = list(event.files), ""
    with call.read_entries(as_committed=False):
        prepare_for_tool(call, turn, event)
    reminder = remind_at_first_edit(call, memory, turn, event.being_edited)
    if event.edited:
        from kontext.app.hooks.edit_check import warn_after_edit

        with call.read_entries(as_committed=False):
            first = warn_after_edit(call, turn, event.edited)
    if not first and memory.take_on_the_brief():
        first = _tell_brief(call, memory, event, hook_context.MOST_TOKENS // 2)
    first = _join_texts(first, reminder)
    if event.moment is not Moment.PROMPT:
        first = _join_texts(first, _tell_of_worktrees(call, memory, event))
    if event.partial_paths and call.home and _has_knowledge(call, call.home):
        files += _resolve_partial_paths(call, call.home, event.partial_paths)
    on_subject: Mapping[Checkout, Sequence[HookLine]] = {}
    if event.subject:
        from kontext.app.hooks.subjects import list_subject_lines

        on_subject = list_subject_lines(call, memory, event.subject)
    tell = partial(_tell_entries, call, memory, turn, event)
    text = _join_texts(first, tell(files, on_subject, hook_context.measure_text(first)))
    if call.is_cut_short:
        memory.mark_files(files, are_owed=True)
        return text
    # The agent may never come back to the files that earlier hooks had no time for.
    for file in memory.list_owed_files()[:_MOST_OWED_FILES]:
        size, keeper = hook_context.measure_text(text), memory.keeper
        is_half_full = size > hook_context.MOST_TOKENS * 2
        if is_half_full or not (keeper and memory.is_first_copy(keeper)):
            break
        with suppress(OutOfTime):
            text = _join_texts(text, tell([file], {}, size))
        if call.is_cut_short:
            break
        memory.mark_files([file], are_owed=False)
    return text


def _tell_of_worktrees(call: Call, memory: SessionMemory, event: HookEvent) -> str:
    by_top: dict[Checkout, list[Location]] = {}
    for found in call.locate(event.files, None, exact=True):
        if found.checkout and found.basis in ("contained", "missing") and not found.is_folder:
            above = (each.parent for each in call.relations().lineage(found.checkout))
            for top in (found.checkout, *above):
                by_top.setdefault(top, []).append(found)
    shared = [top for top in by_top if list_linked_git_dirs(top.common_dir)]
    if not shared:
        return ""
    from kontext.app.hooks.worktrees import tell_of_worktrees

    tell = partial(tell_of_worktrees, call, memory, edited=event.edited)
    return _join_texts(*(attempt_quietly(partial(tell, top, by_top[top]), "") for top in shared))


def _request_capture(call: Call, memory: SessionMemory, event: HookEvent) -> str:
    if event.moment is not Moment.TURN_END or not (event.transcript and call.home):
        return ""
    from kontext.app.hooks.corrections import request_capture

    is_wanted = _has_knowledge(call, call.home)
    return request_capture(call, memory, call.home, event) if is_wanted else ""


def _answer_start(call: Call, memory: SessionMemory, event: HookEvent) -> str:
    speaks = _has_a_brief(call)
    if speaks and memory.keeper and not memory.is_first_copy(memory.keeper):
        return ""
    if event.is_fresh_start:
        memory.forget()
    return _tell_brief(call, memory, event, hook_context.MOST_TOKENS) if speaks else ""


def _answer_first_prompt(call: Call, memory: SessionMemory, event: HookEvent) -> str:
    is_due = event.dialect.is_briefed_at_prompt and memory.is_owed_the_brief(at_first=True)
    if is_due and _has_a_brief(call) and memory.take_on_the_brief(at_first=True):
        return _tell_brief(call, memory, event, hook_context.MOST_TOKENS)
    return ""


def _has_a_brief(call: Call) -> bool:
    return bool(call.home and _has_knowledge(call, call.home)) or _has_knowing_clones(call)


def _has_knowing_clones(call: Call) -> bool:
    from kontext.app.brief.clones import count_clone_entries

    is_chosen = is_chosen_folder(call.probe, call.probe.start)
    return is_chosen and any(clone.has_knowledge for clone in count_clone_entries(call))


def _has_knowledge(call: Call, home: Checkout) -> bool:
    """A plugin runs in every repository, and most have never heard of kontext."""
    if home.has_store:
        return True
    from kontext.app.sharing.submodules import read_with_submodules

    sources = gather_sources(call, [locate_root(home)]).value_or([])
    has_entries = any(source.knowledge.catalog.entries for source in sources)
    return has_entries or len(read_with_submodules(call, home)) > 1


def _tell_brief(call: Call, memory: SessionMemory, event: HookEvent, most_tokens: int) -> str:
    from kontext.app.brief.brief import BriefRequest
    from kontext.app.links.subjects import prepare_links
    from kontext.domain.brief.text import list_fully_shown

    home = call.home
    settings = read_knowledge(call, home).settings if home else Settings()
    budget = hook_context.choose_brief_budget(settings, _read_allowance(call, home), most_tokens)
    request = BriefRequest(budget_tokens=budget)
    rules = _find_host_rules(call, event)
    known = attempt_quietly(rules.list_general_entries, set[str]()) if rules else ()
    with call.notes.apart():  # the brief shows its own notes, and none of the hook's other work
        composed = request.compose(call, only_settled=True, known=known).value_or(None)
    if composed is None:
        return ""
    text = hook_context.cut_to_limit(composed[0].text, most_tokens)
    for clone in composed[1].clones:
        if clone.has_knowledge and not clone.checkout._defect:
            memory.enlist(clone.checkout)
    if memory.keeper:
        paid = hook_context.record_brief(hook_context.measure_text(text))
        memory.claim(memory.keeper, lambda _: (None, paid))
    if home is None:
        return text
    prepare_links(call, read_inheritance(call, read_knowledge(call, home)))
    outermost, versions = call.relations().outermost(home), {}
    for knowledge, entry in list_fully_shown(composed[1], text):
        if entry.summary:  # A title alone does not tell an entry.
            key, version = hook_context.identify_entry(knowledge, outermost.root, entry.file)
            versions[key] = version
    return memory.claim(outermost, lambda _: (text, versions))


def _tell_entries(
    call: Call,
    memory: SessionMemory,
    turn: TurnMemory,
    event: HookEvent,
    files: Sequence[str],
    on_subject: Mapping[Checkout, Sequence[HookLine]],
    beside: int,
) -> str:
    located = [found for found in call.locate(files, None, exact=True) if found.checkout]
    relations = call.relations()
    by_clone: dict[Checkout, list[Location]] = {}
    spellings: dict[str, None] = {}
    for found in located:
        assert found.checkout is not None
        by_clone.setdefault(relations.outermost(found.checkout), []).append(found)
        spellings[paths.join(relations.relative_path(found.checkout.root), found.path)] = None
    by_clone |= {outermost: [] for outermost in on_subject if outermost not in by_clone}
    heading = hook_context.format_heading(list(spellings), call.home.root if call.home else None)
    answer = HookContext((heading,), beside=beside, files=len(spellings))
    for outermost, owned in by_clone.items():
        known = memory.recall(outermost)
        lines = list_untold_lines(call, outermost.root, owned, known)
        if any(each.checkout != memory.loaded for each in owned):
            from kontext.app.hooks.other_rules import list_untold_rules

            lines += list_untold_rules(call, memory.loaded, owned, known)
        lines = hook_context.join_lines(lines, on_subject.get(outermost, ()))
        if any(line.place for line in lines) and (rules := _find_host_rules(call, event)):
            lines = attempt_quietly(
                partial(rules.drop_repeats, memory, turn, outermost, lines), lines
            )
        if lines and memory.is_first_copy(outermost):
            allowance = _read_allowance(call, outermost).spend(memory.spent_elsewhere(outermost))
            answer = memory.claim(
                outermost, partial(hook_context.tell_entries, answer, lines, allowance)
            )
    return str(answer)


def _find_host_rules(call: Call, event: HookEvent) -> "HostRules | None":
    """None unless home has files exported for the host, and the session began at its root."""
    if not (home := call.home):
        return None
    for format in (host.rules for host in HOSTS.values() if host.rules):
        if not (loading := format.loading):
            continue
        guess = loading.guess_transcript(event.actor.session or "", call.session.environment)
        # Its folder is made first, and is not there if another host has sent the same events.
        is_kept = event.actor.session and guess and read_change_time(paths.parent(guess))
        transcript = event.transcript or (guess if is_kept else "")
        is_sender = loading.has_begun_in(transcript, home.root)
        if is_sender and read_change_time(paths.join(home.root, format.folder)):
            from kontext.app.hooks.exports import HostRules

            return HostRules(call, home, event._replace(transcript=transcript), format)
    return None


def _read_allowance(call: Call, otherwise: Checkout | None) -> Allowance:
    inner = call.home or otherwise
    settings = (
        read_knowledge(call, call.relations().outermost(inner)).settings if inner else Settings()
    )
    return Allowance(settings.session_tokens * 4)


def _resolve_partial_paths(call: Call, home: Checkout, endings: Sequence[str]) -> list[str]:
    """Absolute paths, from what home and its submodules track."""
    tracked = (
        f"{checkout.root}/{file}"
        for checkout in (home, *call.submodule_checkouts(home))
        for file in attempt_quietly(call.repository(checkout).tracked, ())
    )
    return match_partial_paths(endings, tracked)
