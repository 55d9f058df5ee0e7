"""Reading Gemini's transcripts, in which not every message in the user's name is the user's."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from kontext.domain.hosts import jsonc
from kontext.domain.hosts.fields import Fields, get_object, get_text, parse_fields
from kontext.domain.hosts.hook_edits import has_other_hook
from kontext.domain.hosts.host import Surroundings
from kontext.domain.hosts.transcripts import (
    Called,
    Delegated,
    Entered,
    Finished,
    Interrupted,
    Refused,
    Replied,
    Said,
    TurnStep,
    extract_typed_words,
    list_blocks,
    list_texts,
)

_REFERENCED_FILES = "--- Content from referenced"
_EXIT = r"\nExit Code: (-?\d+)\n(?:(?:Signal|Background PIDs|Process Group PGID): |\Z|<)"
_AFTER_SUMMARY = "Got it. Thanks for the additional context!"
_SYSTEM_FOLDERS = ("/etc/gemini-cli", "/Library/Application Support/GeminiCli")


def select_rows(rows: Iterator[Fields], around: Surroundings | None) -> Iterator[Fields]:
    rows = _drop_feedback(_drop_copies(rows))
    if around and any(has_other_hook(each, "AfterAgent") for each in _read_settings(around)):
        return _drop_doubtful(rows, _read_typed_words(around))
    return rows


def _read_settings(around: Surroundings) -> Iterator[Fields]:
    """Every file from which Gemini takes hooks. A linked extension stays in its own folder."""
    read, extensions = around.read_files, ".gemini/extensions/*"
    links = map(parse_fields, read(around.home, f"{extensions}/.gemini-extension-install.json"))
    places = [(folder, ".gemini/settings.json") for folder in (around.home, *around.roots)]
    places += [(folder, "*.json") for folder in _SYSTEM_FOLDERS]
    places += [(around.home, f"{extensions}/hooks/hooks.json")]
    places += [(get_text(each, "source"), "hooks/hooks.json") for each in links]
    for text in (text for place in places for text in read(*place)):
        yield from list_blocks(jsonc.parse(text).map(lambda it: it.value).value_or(None))


def _read_typed_words(around: Surroundings) -> set[str]:
    """Gemini logs what is typed in a terminal, beside the folder of transcripts."""
    with suppress(ValueError, RecursionError):
        for text in around.read_files(around.transcript.rpartition("/chats/")[0], "logs.json"):
            return {_read_words(each.get("message")) for each in list_blocks(json.loads(text))}
    return set()


def _is_reopening(row: Fields) -> bool:
    """Gemini opens the file again when it is resumed, and when it has compacted."""
    return "sessionId" in get_object(row, "$set")


def _is_message(row: Fields) -> bool:
    is_result = any("functionResponse" in block for block in list_blocks(row.get("content")))
    return row.get("type") == "user" and not is_result


def _read_words(content: object) -> str:
    own = takewhile(lambda it: not it.lstrip().startswith(_REFERENCED_FILES), list_texts(content))
    return extract_typed_words([text.partition(_REFERENCED_FILES)[0] for text in own])


def _drop_copies(rows: Iterator[Fields]) -> Iterator[Fields]:
    """A compaction writes its summary, and all that it keeps, as messages with new ids."""
    held: list[Fields] = []
    for row in rows:
        if held and "$set" not in row and "$patch" not in row:
            held.append(row)
            continue
        if not any(list_texts(each.get("content")) == [_AFTER_SUMMARY] for each in held[:4]):
            yield from held
        held = [row] if _is_reopening(row) else []
        if not held:
            yield row
    yield from held


def _drop_feedback(rows: Iterator[Fields]) -> Iterator[Fields]:
    """What a hook says at the end of a turn is recorded in the user's name.

    In a terminal, it is displayed as the turn's prompt or last result. `gemini --prompt` takes one
    prompt, and is known by a hook's opening text, if it has joined one to that.
    """
    prompt, is_only_prompt = "", False
    for row in rows:
        is_only_prompt &= not _is_reopening(row)
        if _is_message(row):
            words, displayed = _read_words(row.get("content")), row.get("displayContent")
            shown = words if displayed is None else _read_words(displayed)
            if is_only_prompt or (shown != words and shown in ("", prompt)):
                continue
            prompt, [first, *_] = shown, [*list_texts(row.get("content")), ""]
            is_only_prompt = first.startswith("<hook_context>") and "</hook_context>\n\n" in first
        yield row


def _drop_doubtful(rows: Iterator[Fields], typed: set[str]) -> Iterator[Fields]:
    """Beside another hook, a message after a finished turn may be feedback that has no mark."""
    has_finished = False
    for row in rows:
        if row.get("type") == "gemini":
            has_finished = True
        if _is_reopening(row) or any(isinstance(s, Interrupted | Refused) for s in read_steps(row)):
            has_finished = False
        # What is displayed is the user's own, and is read in place of the content.
        is_doubtful = has_finished and _is_message(row) and not row.get("displayContent")
        if not is_doubtful or _read_words(row.get("content")) in typed:
            yield row


def read_steps(row: Fields) -> Iterator[TurnStep]:
    """A record is written again whenever it changes, and `$set` patches add no step."""
    kind, content = get_text(row, "type"), row.get("displayContent") or row.get("content")
    texts = list_texts(content)
    if row.get("kind") == "subagent":
        yield Delegated()
    elif _is_message(row):
        yield Entered("", get_text(row, "timestamp"))
        yield Said(_read_words(content), get_text(row, "id"))
    elif kind == "info" and texts in (["Request cancelled."], ["User cancelled the request."]):
        yield Interrupted()
    elif kind == "gemini":
        yield from map(Replied, texts)
        for call in list_blocks(row.get("toolCalls")):
            yield from _read_call(call)


def _read_call(call: Fields) -> Iterator[TurnStep]:
    id, status = get_text(call, "id"), get_text(call, "status")
    if status not in ("success", "error", "cancelled"):
        return
    yield Called(id, get_text(call, "name"), get_object(call, "args"))
    responses = (
        get_object(get_object(r, "functionResponse"), "response")
        for r in list_blocks(call.get("result"))
    )
    response = next(responses, {})
    if status != "cancelled":
        codes = re.findall(_EXIT, get_text(response, "output")[-400:] + "\n")
        yield Finished(id, status == "error" or codes[-1:] not in ([], ["0"]))
    elif re.search(r"User (?:denied|did not allow)", get_text(response, "error")):
        yield Refused(id)
    else:
        yield Interrupted()
