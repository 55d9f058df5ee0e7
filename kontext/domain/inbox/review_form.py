"""A candidate as a text for an editor, and the changes that were made to it there."""

from typing import Any

from returns.result import Failure, Result, Success

from kontext.domain.inbox.listing import ListedCandidate
from kontext.domain.refusals import Reason, Refusal

NEEDS_A_TERMINAL = Reason(
    "needs_terminal",
    "`inbox review` asks a person about each candidate, and here is no terminal.",
    "Use `inbox list`, and then `promote` or `inbox drop`.",
)
_UNREADABLE = Reason("bad_argument", "The edit was not saved: {cause}.", "Edit it again.")

_TEXTS = ("title", "kind", "summary")
_LISTS = {"path": "paths", "forbid": "forbid", "require": "require", "changes with": "changes_with"}


def form_of(item: ListedCandidate) -> str:
    """Write a candidate for an editor, one value to a line, so that patterns need no quoting."""
    lines = [f"{name}: {getattr(item, name)}".rstrip() for name in _TEXTS]
    lines += [f"{label}: {each}" for label, name in _LISTS.items() for each in getattr(item, name)]
    return "\n".join([*lines, *["path:"] * (not item.paths), "", item.body, ""])


def changes_in(text: str, item: ListedCandidate) -> Result[dict[str, Any], Refusal]:
    """Read the edited text back, as arguments of `inbox edit`."""
    head, _, body = text.removeprefix("\ufeff").replace("\r\n", "\n").strip().partition("\n\n")
    stated: dict[str, Any] = {"body": body.strip(), **dict.fromkeys(_LISTS.values(), ())}
    for line in head.split("\n"):
        label, _, value = (part.strip() for part in line.partition(":"))
        if (label := label.lower()) in _TEXTS:
            stated[label] = value
        elif label in _LISTS:
            stated[_LISTS[label]] += (value,) if value else ()
        else:
            known = ", ".join([*_TEXTS, *_LISTS])
            cause = f"`{line}` begins with none of {known}, and the body follows an empty line"
            return Failure(_UNREADABLE(cause=cause))
    for name in _LISTS.values():
        is_unchanged = tuple(getattr(item, name)) == stated[name]
        stated[name] = () if is_unchanged else stated[name] or ("",)  # an empty value clears a list
    return Success(stated)
