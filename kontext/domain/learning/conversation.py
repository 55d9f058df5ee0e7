"""Following a conversation step by step, for the moments at which the agent was set right.

Those are a correction by the user, a refused or interrupted call, and a failed command that another
one remedied.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kontext.domain.hosts import transcripts as steps
from kontext.domain.hosts.events import find_files_in_call, is_shell
from kontext.domain.hosts.named_files import NamedFile, resolve_path
from kontext.domain.learning.leads import make_lead_id, shorten_quote
from kontext.domain.links.written_paths import find_written_paths
from kontext.domain.secrets.redaction import redact

_OPENING = 300  # characters; what follows is a task's detail, or a pasted log
_LONGEST_STATEMENT = 2000
_FEWEST_WORDS = 3

_PASTED = re.compile(r"(?s)```.*?(?:```|\Z)|(?m:^>.*?$)")
_FILLER = r"(?:(?:ok(?:ay)?|hm+|ugh|oh|ah|hey|but|and|also|please|pls|sorry|again|thanks)\W++)*+"
_HARMLESS = re.compile(
    rf"{_FILLER}(?:no\W++(?:problem|worries|thanks?|rush|need|idea|that'?s (?:all|it|fine|ok|good)"
    r"|it'?s (?:fine|ok|good)|(?:that )?looks good|all good|not (?:yet|now)|go ahead|you'?re right)"
    r"|never ?mind|do(?:n'?t| not) (?:worry|forget|know|hesitate|stop|bother)"
    r"|stop (?:here|there|for)|continue|go on|carry on|keep going|proceed|resume|try again|yes\b"
    r"|(?:great|perfect|nice|good|looks good|lgtm|thank you|that'?s all)\b(?!.*\bbut\b)|$)"
)
_DISSENT = re.compile(
    rf"{_FILLER}(?:no++|nope|nah|wait|actually|stop)"
    r"(?: ?[,.!:;—–]| -| (?:we|you|use) )"
)
_REBUKE = re.compile(
    rf"(?:^{_FILLER}|^\w++\W++|\bbut )(?:do(?:n'?t| not)|never|always|stop \w+ing"
    r"|wrong|incorrect|undo that|revert that|not (?:that|like|there|this))\b"
    r"|\b(?:that|this|it)(?:'?s| is| was) (?:wrong|incorrect|the wrong"
    r"|not (?:right|correct|how|what))"
    r"|\bi (?:already |just )?(?:told you|said|asked you (?:not )?to|did(?:n'?t| not) ask)\b"
    r"|\bwhy (?:did|would) you\b|\byou (?:should(?:n'?t| not| never| have)|must(?:n'?t| not| never)"
    r"|broke|forgot|missed|keep|can(?:'?t|not)|(?:were|are)(?:n'?t| not) supposed)\b"
    r"|\bwe (?:never|always|no longer|do(?:n'?t| not) (?:use|do|allow|edit|put|commit|write))\b"
    rf"|^{_FILLER}(?:we )?use [^.\n]{{1,60}}(?:\binstead\b|\brather than|, not )|\bfrom now on\b"
)
# Later in a message these may be a new task's conditions, so they count only if it sets none.
_PROHIBITION = re.compile(
    r"(?:[.,;:!] |\bso |\bplease )(?:do(?:n'?t| not)|never) (?:\w++ )?(?:edit|touch|use"
    r"|change|modify|commit|run|add|put|import|call|write|mock|delete|remove|push)\b"
    r"|\b(?:should|must)(?:n'?t| not| never) be\b"
    r"|\byou (?:should|must|need to|have to) .*\binstead\b"
)
_NEW_TASK = re.compile(
    rf"{_FILLER}(?:now|next|then|let'?s|(?:can|could|would) you|add|write|create|implement|fix|make"
    r"|build|update|refactor|review|run|i (?:want|need)|what|how|why|where)\b"
)
_LASTING = re.compile(r"\b(?:never|always|must|we (?:use|do|keep)|from now on|convention|rule)\b")
_REASON = re.compile(r"\b(?:because|since|otherwise|so that)\b|[:;] \w")

_LOOKING = re.compile(
    r"(?:\[|awk|cat|diff|echo|fd|file|find|grep|head|less|ls|printf|pwd|rg|sed|sleep|stat|tail|test"
    r"|tree|true|type|wc|which|git(?: -\S+)* (?:add|blame|branch|diff|grep|log|show|status))(?: |$)"
)
_COMMON = frozenset(["cd", "run", "&&", "||", ";", "|", "2>&1", "git", "sudo"])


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


class ConversationReader:
    """Finds remarks in a conversation. It keeps only recent steps, so any length will do."""

    def __init__(self, folder: str = "") -> None:
        self.folder = folder
        self.latest_correction: Remark | None = None  # in this turn, and not yet captured
        self.has_seen_a_whole_turn = False
        self._time = self._latest_words = ""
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

    def find_correction_in(self, prompt: str) -> Remark | None:
        """A message that is no part of the turn's prompt is a hook's. An empty one is unknown."""
        is_typed = not prompt or self._latest_words.partition("\n")[0] in prompt
        return self.latest_correction if is_typed else None

    def _is_new_step(self, step: steps.TurnStep) -> bool:
        if not (id := getattr(step, "id", "")):
            return True
        if is_news := (key := (type(step), id)) not in self._seen:
            self._seen.append(key)
        return is_news

    def _read_message(self, words: str) -> Iterator[Remark]:
        self.latest_correction, self.has_seen_a_whole_turn = None, self._has_acted
        self._latest_words = words
        has_corrected = self._has_acted and is_correction(words, answers_a_question=self._has_asked)
        was_stopped = self._refused or (self._was_interrupted and self._has_acted)
        if has_corrected or (was_stopped and has_substance(words)):
            did = "interrupted the agent" if self._was_interrupted else "corrected the agent"
            did = f"refused a call of {self._refused.tool}" if self._refused else did
            score = weigh_correction(words) - (0 if has_corrected else 1.5)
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
        files = list(find_files_in_call(step.tool, step.arguments)) if not command else []
        self._calls.append(_Call(step.id, step.tool, command, files[:_CALLS_REMEMBERED]))
        if any(file.is_edited for file in files):
            self._failures.clear()  # The next command may work because of the edit.
        if step.tool.endswith("ctx_capture") or "kontext capture" in command:
            self.latest_correction = None

    def _finish_call(self, id: str, has_failed: bool) -> Iterator[Remark]:
        call = self._find_call(id)
        if call is None or not call.command or is_only_looking(call.command):
            return
        if not has_failed:
            for failed in reversed(self._failures):
                if failed and is_remedy(failed, call.command):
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
        places = [(resolve_path(self.folder, file.path), file.is_edited) for file in files]
        quote = make_quote(words)
        return Remark(
            make_remark_id(quote),
            score,
            reason,
            quote,
            self._time or None,
            self.folder,
            named=[word.removeprefix("@") for word in find_written_paths(quote)],
            edited=list(dict.fromkeys(place for place, is_edited in places if is_edited)),
            read=list(dict.fromkeys(place for place, is_edited in places if not is_edited)),
        )


def make_remark_id(quote: str) -> str:
    """The same words are one lead, in however many conversations they were said."""
    return make_lead_id("sessions", " ".join(quote.casefold().split()))


def make_quote(words: str) -> str:
    return shorten_quote(redact(words[:_LONGEST_REDACTED])[0])


def _get_command(call: steps.Called) -> str:
    given = call.arguments.get("command") or call.arguments.get("cmd")
    if isinstance(given, list):  # a program with its arguments, often a shell with a script
        words = list(map(str, given))
        given = words[2] if words[1:2] in (["-c"], ["-lc"]) and words[2:] else " ".join(words)
    is_usable = is_shell(call.tool) and isinstance(given, str) and len(given) <= _LONGEST_COMMAND
    return str(given).strip() if is_usable else ""


def _find_files(call: _Call) -> Iterable[NamedFile]:
    """A command is parsed only when a lead needs it, since most never do."""
    return find_files_in_call(call.tool, {"command": call.command}) if call.command else call.files


def is_correction(words: str, *, answers_a_question: bool) -> bool:
    opening = _normalise_words(words)[:_OPENING]
    if not has_substance(words):
        return False
    is_dissent = _DISSENT.match(opening) and (not answers_a_question or _LASTING.search(opening))
    forbids = _PROHIBITION.search(opening) and not _NEW_TASK.match(opening)
    return bool(is_dissent or forbids or _REBUKE.search(opening))


def has_substance(words: str) -> bool:
    """Whether the words say more than "go on" or "no, thanks"."""
    plain = _normalise_words(words)
    is_long_enough = len(plain.split()) >= _FEWEST_WORDS or (len(plain) > 5 and not plain.isascii())
    return is_long_enough and not _HARMLESS.match(plain)


def weigh_correction(words: str) -> float:
    """A rule with its reason outlasts the task in which it was said."""
    plain = _normalise_words(words)
    return 4.5 + (1.5 if _LASTING.search(plain) else 0) + (1 if _REASON.search(plain) else 0)


def is_only_looking(command: str) -> bool:
    """Such a command fails when it finds nothing, and its success mends nothing."""
    words = [word for word in _drop_cd(command).split() if "=" not in word]
    return not words or _LOOKING.match(" ".join(words)) is not None


def is_remedy(failed: str, worked: str) -> bool:
    """The same thing done in another way: neither the same again, nor the same to another file."""
    before, after = (command.partition(" | ")[0].split() for command in (failed, worked))
    if _drop_files(before) == _drop_files(after):
        return False
    first, second = (
        {word.rpartition("/")[2] for word in words if not word.startswith("-")} - _COMMON
        for words in (_drop_cd(failed).split(), _drop_cd(worked).split())
    )
    return any(word and word.startswith(other) for word in second for other in first if other)


def _drop_files(words: list[str]) -> list[str]:
    """A command's words, without the files that it is applied to."""
    operands = (word for word in words[1:] if "=" in word or not re.search(r"/|\.\w|>&", word))
    return [*words[:1], *operands]


def _drop_cd(command: str) -> str:
    return re.sub(r"^\s*+cd \S++ *+(?:&&|;)", "", command)


def _normalise_words(words: str) -> str:
    text = _PASTED.sub(" ", words[:_LONGEST_STATEMENT]).lower().replace("’", "'")
    return " ".join(text.split())
