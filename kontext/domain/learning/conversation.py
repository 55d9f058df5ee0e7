"""Following a conversation step by step, for the moments at which the agent was set right."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kontext.domain.hosts import transcripts as steps
from kontext.domain.hosts.named_files import NamedFile, within
from kontext.domain.hosts.tool_calls import files_in_call, is_shell
from kontext.domain.learning import corrections
from kontext.domain.learning.leads import lead_id, shortened
from kontext.domain.links.mentions import paths_in
from kontext.domain.secrets import redact

_CALLS_REMEMBERED = 30
_TRIES = 3  # commands between a failure and its remedy
_LONGEST_COMMAND = 4000
_LONGEST_REDACTED = 20_000


class Remark(NamedTuple):
    """A session's lead before it is routed. Its words are redacted."""

    id: str
    score: float
    reason: str
    quote: str
    time: str | None  # in ISO 8601
    folder: str  # empty if the transcript does not say
    named: Sequence[str]  # words of the quote that may be paths
    edited: Sequence[str] = ()  # the latest first
    read: Sequence[str] = ()


class _Call(NamedTuple):
    id: str
    tool: str
    command: str
    files: Sequence[NamedFile]


def remark_id(quote: str) -> str:
    """The same words are one lead, in however many conversations they were said."""
    return lead_id("sessions", " ".join(quote.casefold().split()))


def quotable(words: str) -> str:
    return shortened(redact(words[:_LONGEST_REDACTED])[0])


class ConversationReader:
    """Finds remarks in a conversation. It keeps only recent steps, so any length will do."""

    def __init__(self, folder: str = "") -> None:
        self.folder = folder
        self.latest_correction: Remark | None = None  # in this turn, and not yet captured
        self.has_seen_a_whole_turn = False
        self._time = ""
        self._calls: deque[_Call] = deque(maxlen=_CALLS_REMEMBERED)
        self._seen: deque[tuple[type, str]] = deque(maxlen=2 * _CALLS_REMEMBERED)
        self._failures: deque[str] = deque(maxlen=_TRIES)
        self._has_acted = self._has_asked = self._is_new_turn = False
        self._was_interrupted = False
        self._refused: _Call | None = None

    def remarks(self, found: Iterable[steps.TurnStep]) -> Iterator[Remark]:
        for step in filter(self._is_new_step, found):
            match step:
                case steps.Delegated():
                    return
                case steps.Entered(folder, time):
                    self.folder, self._time = folder or self.folder, time or self._time
                case steps.Said(words):
                    yield from self._read_message(words) if words else ()
                case steps.Replied(text):
                    self._has_acted, self._has_asked = True, text.rstrip().endswith("?")
                case steps.Called():
                    self._record_call(step)
                case steps.Finished(id, has_failed):
                    yield from self._finish_call(id, has_failed)
                case steps.Refused(id, words):
                    self._refused = self._find_call(id)
                    # An MCP tool is never refused with words, but its output could forge some.
                    is_trusted = self._refused and not self._refused.tool.startswith("mcp")
                    yield from self._read_message(words) if words and is_trusted else ()
                case steps.Interrupted():
                    self._was_interrupted = True
        yield from self._report_silent_refusal()

    def _is_new_step(self, step: steps.TurnStep) -> bool:
        if not (id := getattr(step, "id", "")):
            return True
        if is_news := (key := (type(step), id)) not in self._seen:
            self._seen.append(key)
        return is_news

    def _read_message(self, words: str) -> Iterator[Remark]:
        self.latest_correction, self.has_seen_a_whole_turn = None, self._has_acted
        has_corrected = self._has_acted and corrections.is_correction(
            words, answers_a_question=self._has_asked
        )
        was_stopped = self._refused or (self._was_interrupted and self._has_acted)
        if has_corrected or (was_stopped and corrections.says_something(words)):
            did = "interrupted the agent" if self._was_interrupted else "corrected the agent"
            did = f"refused a call of {self._refused.tool}" if self._refused else did
            score = corrections.worth_of(words) - (0 if has_corrected else 1.5)
            calls = [self._refused] if self._refused and self._refused.files else self._calls
            self.latest_correction = self._make_remark(score, f"The user {did}", words, calls)
            yield self.latest_correction
        else:
            yield from self._report_silent_refusal()
        self._refused, self._was_interrupted, self._has_asked = None, False, False
        self._is_new_turn = True

    def _report_silent_refusal(self) -> Iterator[Remark]:
        if (call := self._refused) and (call.command or call.files):
            quote = call.command or call.files[0].path
            yield self._make_remark(
                1.5, f"The user refused this call of {call.tool}", quote, [call]
            )

    def _record_call(self, step: steps.Called) -> None:
        if self._is_new_turn:
            self._calls.clear()
        self._has_acted, self._has_asked, self._is_new_turn = True, False, False
        command = _get_command(step)
        files = list(files_in_call(step.tool, step.arguments)) if not command else []
        self._calls.append(_Call(step.id, step.tool, command, files[:_CALLS_REMEMBERED]))
        if any(file.is_edited for file in files):
            self._failures.clear()  # The next command may work because of the edit.
        if step.tool.endswith("ctx_capture") or "kontext capture" in command:
            self.latest_correction = None

    def _finish_call(self, id: str, has_failed: bool) -> Iterator[Remark]:
        call = self._find_call(id)
        if call is None or not call.command or corrections.only_looks(call.command):
            return
        if not has_failed:
            for failed in reversed(self._failures):
                if failed and corrections.is_remedy(failed, call.command):
                    reason = "The first command failed, and then the second worked"
                    yield self._make_remark(2.5, reason, f"{failed}\n{call.command}", [call])
                    self._failures.clear()
                    return
        if call.command in self._failures:
            self._failures.remove(call.command)
        is_a_script = "\n" in call.command
        self._failures.append(call.command if has_failed and not is_a_script else "")

    def _find_call(self, id: str) -> _Call | None:
        return next((call for call in reversed(self._calls) if id and call.id == id), None)

    def _make_remark(self, score: float, reason: str, words: str, calls: Sequence[_Call]) -> Remark:
        files = [file for call in reversed(calls) for file in _find_files(call)]
        places = [(within(self.folder, file.path), file.is_edited) for file in files]
        quote = quotable(words)
        return Remark(
            remark_id(quote),
            score,
            reason,
            quote,
            self._time or None,
            self.folder,
            named=[word.removeprefix("@") for word in paths_in(quote)],
            edited=list(dict.fromkeys(place for place, is_edited in places if is_edited)),
            read=list(dict.fromkeys(place for place, is_edited in places if not is_edited)),
        )


def _get_command(call: steps.Called) -> str:
    given = call.arguments.get("command") or call.arguments.get("cmd")
    if isinstance(given, list):  # a program with its arguments, often a shell with a script
        words = list(map(str, given))
        given = words[2] if words[1:2] in (["-c"], ["-lc"]) and words[2:] else " ".join(words)
    is_usable = is_shell(call.tool) and isinstance(given, str) and len(given) <= _LONGEST_COMMAND
    return str(given).strip() if is_usable else ""


def _find_files(call: _Call) -> Iterable[NamedFile]:
    """A command is parsed only when a lead needs it, since most never do."""
    return files_in_call(call.tool, {"command": call.command}) if call.command else call.files
