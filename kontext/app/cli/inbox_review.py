"""`inbox review`: each open candidate in turn, and one key for what becomes of it."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import click
from returns.result import Failure, Result, Success

from kontext.app.answers import Answer
from kontext.app.cli.terminal import echo
from kontext.app.inbox.inbox import InboxRequest
from kontext.app.inbox.promote import PromoteRequest
from kontext.app.session import Session
from kontext.app.table import perform
from kontext.domain.inbox import editing
from kontext.domain.inbox.candidate import CHALLENGE
from kontext.domain.inbox.listing import ListedCandidate, describe_candidate
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.text import make_printable

_OUTCOMES = {"k": "kept", "d": "dropped", "s": "skipped"}


@dataclass(frozen=True)
class Tally(Answer):
    kept: int = 0
    dropped: int = 0
    skipped: int = 0

    def _lines(self) -> Iterator[str]:
        yield f"\n{self.kept} kept, {self.dropped} dropped, {self.skipped} skipped."
        yield from ["What was kept is staged: commit it."] if self.kept else ()


def review_inbox(
    session: Session, ids: Sequence[str], whole_workspace: bool, dir: str | None
) -> Result[Answer, Refusal]:
    """Each answer is carried out at once, so quitting loses nothing."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return Failure(editing.NEEDS_A_TERMINAL())
    request = InboxRequest("show" if ids else "list", ids, all=whole_workspace, dir=dir)
    listed = perform(session, request)
    if not is_successful(listed) or not listed.unwrap().items:
        return listed
    items, done = [item for item in listed.unwrap().items if item.state == "open"], Counter[str]()
    for number, item in enumerate(items, 1):
        echo(f"\n# {number} of {len(items)}")
        if (key := _decide(session, item)) not in _OUTCOMES:
            break
        done[_OUTCOMES[key]] += 1
    return Success(Tally(done["kept"], done["dropped"], done["skipped"]))


def _decide(session: Session, item: ListedCandidate) -> str:
    """Ask what becomes of a candidate, again after an edit or a refusal, and return the key."""
    echo(make_printable(describe_candidate(item)))
    unsaved = None
    while True:
        can_keep = item.kind != CHALLENGE and item.visibility != "private"
        key = _read_key(["keep"] * can_keep + ["edit", "drop", "skip", "quit"])
        if key == "k" and _show_result(perform(session, PromoteRequest([item.ref]))):
            return key
        if key == "d" and _show_result(perform(session, InboxRequest("drop", [item.ref]))):
            return key
        if key == "e":
            item, unsaved = _edit(session, item, unsaved)
        if key in "sq":
            return key


def _read_key(choices: list[str]) -> str:
    click.echo("\n" + "  ".join(f"[{word[0]}]{word[1:]}" for word in choices) + " ", nl=False)
    try:
        while (key := click.getchar().lower()) not in [word[0] for word in choices]:
            if not key:
                raise EOFError
    except (EOFError, KeyboardInterrupt):
        key = "q"
    click.echo(key)
    return key


def _edit(
    session: Session, item: ListedCandidate, unsaved: str | None
) -> tuple[ListedCandidate, str | None]:
    """The candidate afterwards, and the text of a refused edit, which the next one begins with."""
    try:
        text = click.edit(unsaved or editing.write_form(item), extension=".md", require_save=False)
    except click.ClickException as error:
        click.echo(f"{error.message}. Set EDITOR to your editor.", err=True)
        return item, unsaved

    def save(fields: dict[str, Any]) -> Result[ListedCandidate, Refusal]:
        request = InboxRequest("edit", [item.ref], **fields, dir=item.root)
        return perform(session, request).map(lambda it: _echo_candidate(it.items[0], it))

    edited = editing.parse_form(text or "", item).bind(save)
    return (edited.unwrap(), None) if _report_failure(edited) else (item, text)


def _echo_candidate(item: ListedCandidate, answer: Answer) -> ListedCandidate:
    echo(
        make_printable(
            "\n".join(["", describe_candidate(item), *(f"Note: {n.message}" for n in answer.notes)])
        )
    )
    return item


def _show_result(result: Result[Answer, Refusal]) -> bool:
    if is_successful(result):
        echo(str(result.unwrap()))
    return _report_failure(result)


def _report_failure(result: Result[object, Refusal]) -> bool:
    """Print the refusal if there is one, and return whether the call succeeded."""
    if not is_successful(result):
        click.echo(f"{result.failure().message} {result.failure().hint}", err=True)
    return is_successful(result)
