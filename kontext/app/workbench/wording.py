"""Refusals and notes in the page's terms. They are written for a terminal and for an agent.

    Project `Shop` (project-3) is archived. Restore it with `kontext project restore project-3`.
    Project `Shop` is archived. Restore it.

Advice ends where it turns to a command, a flag or an argument of kontext's. Those are taken from
the table of operations, so a new message needs nothing here, as long as it says its step in plain
words first. A cause is never cut, since it may quote a person, git or an agent.
"""

import re
from dataclasses import replace
from functools import cache
from typing import Any

from kontext.app.answers import as_json
from kontext.app.requests import list_parameters
from kontext.app.setup.status import ShownRefusal
from kontext.app.table import OPERATIONS
from kontext.app.tasks.browse import ShownTask
from kontext.domain.projects.conversation import Notice, TurnEnd
from kontext.domain.records.entry import FIELDS
from kontext.domain.records.findings import Finding
from kontext.domain.refusals import Note, Refusal
from kontext.domain.review.unchecked import Unchecked
from kontext.domain.routing.routes import Route

_SENTENCE_END = r"(?<=[.!?]) (?=[A-Z`])"
# Where advice can be cut and still be a sentence, the best places first.
_JOINTS = (r", (?:or|and|then) |; ", r",? (?:with|by running):? ")
_IDS = (
    (r" \((?:project|task)-\d+\)", ""),
    (r"(?<!\S)(?:(?:[Pp]roject|task) )?`?(project|task)-\d+`?(?=[\s.,])", r"this \1"),
    (r"(?<!\S)`n[0-9a-f]{10}`", "this candidate"),
)


def as_page_json(value: object) -> Any:
    return as_json(value, _reword)


def _reword(value: object) -> object:
    match value:
        case Refusal():
            cause, hint = _reword_cause(value.message, value.code), reword_advice(value.hint)
            return {"error": {"code": value.code, "message": cause, "hint": hint}}
        case Note():
            return replace(value, message=reword_note(value.message))
        case Unchecked():
            return replace(value, reason=reword_note(value.reason))
        case Route(note=str(note)):
            return replace(value, note=reword_note(note))
        case ShownTask(reason=str(reason)) | TurnEnd(reason=reason):
            return replace(value, reason=_reword_failure(reason))
        case Finding() | ShownRefusal():
            return replace(value, message=_reword_finding(value.message))
        case Notice():
            return replace(value, text=_reword_failure(value.text))
        case _:
            return value


def reword_note(text: str) -> str:
    """A note is a cause of one sentence, and then advice."""
    cause, *advice = re.split(_SENTENCE_END, text, maxsplit=1)
    return " ".join([_reword_cause(cause), *map(reword_advice, advice)]).strip()


def _reword_finding(text: str) -> str:
    """A finding is one sentence, which may end in a command that mends it."""
    return re.sub(r"[;:,] [^;:,]*`kontext .*", "", text)


def _reword_failure(text: str) -> str:
    """All but the last sentence of a turn's failure may be the agent's own words."""
    *said, last = re.split(_SENTENCE_END, text)
    return f"{_hide_ids(' '.join(said))} {reword_advice(last)}".strip() if said else _hide_ids(text)


def _reword_cause(text: str, code: str = "") -> str:
    if code == "bad_argument":
        text = re.sub(r"^`\w+`(?= is required\.| cannot be `)", "This field", text)
    return _hide_ids(text.replace("`dir`", "the chosen checkout"))


def reword_advice(text: str) -> str:
    """Whatever follows the cut goes too, since it may lean on what was cut."""
    if (term := _find_terminal_term(text)) is None:
        return _hide_ids(text)
    *whole, begun = re.split(_SENTENCE_END, f"{text[: term.start()]}`")
    joints = (found for joint in _JOINTS for found in reversed(list(re.finditer(joint, begun))))
    last = next((f"{begun[: found.start()]}." for found in joints), "")
    return _hide_ids(" ".join([*whole, last]).strip())


def _hide_ids(text: str) -> str:
    """The page shows no ids, and a message stands beside what it is about."""
    for pattern, words in _IDS:
        text = re.sub(pattern, words, text)
    return re.sub(r"^(?:this|the) ", lambda found: found[0].capitalize(), text)


def _find_terminal_term(text: str) -> re.Match[str] | None:
    """The first command, flag or argument of kontext's. Other programs' commands may stay."""
    return next((found for found in _compile_terms().finditer(text) if found["own"]), None)


@cache
def _compile_terms() -> re.Pattern[str]:
    parameters = [each for operation in OPERATIONS for each in list_parameters(operation.load())]
    commands = "|".join({operation.name.split()[0] for operation in OPERATIONS})
    flags = "|".join({each.flag or f"--{each.name.replace('_', '-')}" for each in parameters})
    # An entry's fields are no arguments to whoever edits its file.
    arguments = "|".join({each.name for each in parameters} - set(FIELDS))
    own = (
        rf"`?\bkontext (?:-|(?:{commands})\b)|`(?:{commands})[ `]|`?\bctx_\w+"
        rf"|`?(?<![\w-])(?:{flags}|-C)(?![\w-])|`(?:{arguments})`|\bdir: "
    )
    return re.compile(rf"(?P<own>{own})|`[^`]*`|: git .*")
