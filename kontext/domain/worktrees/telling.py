"""What a hook tells an agent of another worktree's change to its file: where, and never what."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from kontext.domain.routing.path_arguments import Lines, describe_lines
from kontext.domain.routing.references import escape_references
from kontext.domain.text import fit_line

_IDLE_SECONDS = 14 * 24 * 3600
_MOST_LINES = 6
_LONGEST_NAME = 150
_CHANGED, _CONFLICTS = "changed", "conflicts"


class Edit(NamedTuple):
    kind: Literal["changed", "added", "deleted", "moved"]
    lines: Sequence[Lines] = ()  # as they were numbered at the fork
    moved_to: str = ""


class Meeting(NamedTuple):
    """Another worktree's edit of a file that the agent has touched."""

    file: str
    root: str
    branch: str | None
    edit: Edit
    conflicts: bool = False


def is_idle(last_active: float, now: float) -> bool:
    return now - last_active > _IDLE_SECONDS


def make_key(file: str, root: str) -> str:
    """The key by which a session remembers what it was told of a file in another worktree."""
    return f"//worktree {root}//{file}"


def can_be_news(known: Mapping[str, str], key: str, *, is_edited: bool) -> bool:
    return key not in known or (is_edited and known[key] != _CONFLICTS)


def tell_meetings(
    meetings: Sequence[Meeting], known: Mapping[str, str]
) -> tuple[str, dict[str, str]]:
    """Each is told once, and again when it becomes a conflict. Also gives what to remember."""
    keyed = {make_key(each.file, each.root): each for each in meetings}
    new = {key: it for key, it in keyed.items() if can_be_news(known, key, is_edited=it.conflicts)}
    if not new:
        return "", {}
    ordered = sorted(new.values(), key=lambda each: not each.conflicts)
    lines = ["kontext: other worktrees are changing the same files."]
    lines += map(_describe_meeting, ordered[:_MOST_LINES])
    if rest := len(ordered[_MOST_LINES:]):
        lines.append(f"- {rest} more; ctx_worktrees or `kontext worktree list` shows them.")
    return "\n".join(lines), {k: _CONFLICTS if it.conflicts else _CHANGED for k, it in new.items()}


def _describe_meeting(meeting: Meeting) -> str:
    edit, file = meeting.edit, _quote(meeting.file)
    branch = f"branch {_quote(meeting.branch)}" if meeting.branch else "detached HEAD"
    what = f"{describe_lines(edit.lines)} of {file}" if edit.lines else file
    where = f" to {_quote(edit.moved_to)}" if edit.moved_to else ""
    verdict = " Your version and theirs now conflict." if meeting.conflicts else ""
    return f"- {_quote(meeting.root)} ({branch}) has {edit.kind} {what}{where}.{verdict}"


def _quote(name: str) -> str:
    return escape_references(fit_line(name, _LONGEST_NAME))
