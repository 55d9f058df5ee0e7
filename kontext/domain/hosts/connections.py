"""What `connect` would change in a host's files, and what `status` makes of that."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from returns.result import Failure, Result

from kontext.domain.hosts import jsonc, reasons
from kontext.domain.hosts.hook_edits import merge_hooks
from kontext.domain.hosts.host import HooksFile, Host, JsonExtension
from kontext.domain.hosts.registry import HOSTS
from kontext.domain.hosts.server_edits import Merge, Presence, merge_bytes, merge_server
from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.refusals import Reason, Refusal, is_successful
from kontext.domain.secrets.redaction import redact
from kontext.domain.text import decode, detect_encoding


class FoundFile(NamedTuple):
    """One of a host's files as it is on the disk."""

    file: str
    target: str  # where a link within the checkout leads, and otherwise the same
    content: bytes | FileError

    @property
    def data(self) -> bytes | None:
        return self.content if isinstance(self.content, bytes) else None


class FileEdit(NamedTuple):
    file: str  # where a link within the checkout leads
    before: bytes | None
    after: bytes
    merge: Merge

    @property
    def changes(self) -> bool:
        return self.before != self.after


class HostFile(NamedTuple):
    file: str
    edit: Result[FileEdit, FileError | str]  # or why it cannot be edited
    rejected_for: str | None = None  # what keeps the host from reading it

    @property
    def has_kontext(self) -> bool:
        return self.edit.map(lambda edit: edit.merge.was_there).value_or(False)

    @property
    def is_loaded(self) -> bool:
        return self.has_kontext and not self.rejected_for


@dataclass(frozen=True, slots=True)
class HostConnection:
    host: str
    registered: bool
    hooks: bool

    def __str__(self) -> str:
        if not self.hooks:
            return self.host
        return f"{self.host} ({'with hooks' if self.registered else 'hooks only'})"


class HostReport(NamedTuple):
    connection: HostConnection
    problems: list[Refusal]
    remarks: list[Refusal]


def plan_server_file(host: Host, found: FoundFile, presence: Presence) -> HostFile:
    """`presence` is that of the program which `find_server_program` names."""
    rejects = JsonExtension(0) if host.instructions else host.rejects
    return _plan_edit(found, found.data or b"", partial(merge_server, host, presence), rejects)


def plan_hooks_file(hooks: HooksFile, found: FoundFile, earlier: FileEdit | None) -> HostFile:
    """If an `earlier` edit is to the same file, this one builds on it."""
    data = earlier.after if earlier and earlier.file == found.target else found.data or b""
    return _plan_edit(found, data, partial(merge_hooks, hooks), hooks.rejects)


def _plan_edit(
    found: FoundFile,
    data: bytes,
    merge: Callable[[str], Result[Merge, str]],
    rejects: JsonExtension,
) -> HostFile:
    if isinstance(found.content, FileError) and found.content is not FileError.ABSENT:
        return HostFile(found.file, Failure(found.content))
    edit = merge_bytes(data, merge).map(lambda it: FileEdit(found.target, found.data, *it))
    return HostFile(
        found.file, edit, explain_rejection(data, rejects) if is_successful(edit) else None
    )


def find_lost_command(host: Host, edit: FileEdit) -> Refusal | None:
    """The refusal for an edit that would replace a command which a person composed."""
    command = edit.merge.command
    if command is None or not command.is_lossy:
        return None
    shown = redact(command.replaced or "")[0]
    return reasons.COMMAND_WOULD_GO(file=edit.file, command=shown, host=host.name)


def list_remarks(edit: FileEdit) -> Iterator[Refusal]:
    """What `connect` keeps without vouching for it, and what it replaces."""
    command = edit.merge.command
    if edit.merge.is_edited:
        yield reasons.EDIT_KEPT(file=edit.file)
    if command and command.custom:
        yield reasons.COMMAND_KEPT(file=edit.file, command=redact(command.custom)[0])
    if command and command.replaced and not command.is_lossy:
        yield reasons.COMMAND_MENDED(file=edit.file, command=redact(command.replaced)[0])


def examine_hosts(files: Mapping[str, Sequence[HostFile]]) -> Iterator[HostReport]:
    """Each host has its server's file, then its hooks' file if it has hooks."""
    attributed = {each.file for own in files.values() if own[0].has_kontext for each in own[1:]}
    for name, (server, *hooks) in files.items():
        if not server.has_kontext:  # A file of hooks that two hosts share counts for only one.
            hooks = [each for each in hooks if each.file not in attributed]
            attributed |= {each.file for each in hooks}
        yield _examine_host(HOSTS[name], server, hooks[0] if hooks else None)


def _examine_host(host: Host, server: HostFile, hooks: HostFile | None) -> HostReport:
    # People may word the instructions in a file of prose as they like.
    problems = [] if host.instructions else [_find_problem(host, server, reasons.STALE_SERVER)]
    problems += [_find_problem(host, hooks, reasons.HALF_HOOKED)] if hooks else []
    unset = server.edit.map(lambda edit: edit.merge.unset).value_or(())
    remarks = [reasons.UNSET(host=host.name, file=server.file, lack=each.lack) for each in unset]
    connection = HostConnection(host.name, server.is_loaded, hooks is not None and hooks.is_loaded)
    return HostReport(connection, list(filter(None, problems)), remarks)


def _find_problem(host: Host, found: HostFile, if_stale: Reason) -> Refusal | None:
    if not is_successful(found.edit):
        if (cause := found.edit.failure()) is FileError.IS_LINK:
            return None
        return reasons.BROKEN_CONFIG(file=found.file, cause=cause, host=host.name)
    edit = found.edit.unwrap()
    if not edit.merge.was_there:
        return None
    if found.rejected_for:
        return reasons.REJECTED(host=host.name, file=found.file, cause=found.rejected_for)
    if edit.merge.can_fail:
        return reasons.HOOK_CAN_FAIL(file=found.file, host=host.name)
    is_stale = edit.changes and not edit.merge.unset and not edit.merge.is_cosmetic
    return if_stale(file=found.file, host=host.name) if is_stale else None


def explain_rejection(data: bytes, rejects: JsonExtension) -> str | None:
    """What a host would stumble on in a file that kontext can read."""
    mark, encoding = detect_encoding(data)
    text = decode(data, (mark, encoding)) or ""
    is_wide = encoding.startswith(("utf_16", "utf_32"))
    flaws: tuple[tuple[JsonExtension, str, Callable[[], bool]], ...] = (
        (JsonExtension.COMMENT, "a comment", lambda: jsonc.has_comment(text)),
        (JsonExtension.TRAILING_COMMA, "a trailing comma", lambda: jsonc.has_trailing_comma(text)),
        (JsonExtension.BYTE_ORDER_MARK, "a byte order mark", lambda: bool(mark) and not is_wide),
        (JsonExtension.UTF_16, "an encoding other than UTF-8", lambda: is_wide),
    )
    return (
        " and ".join(name for extension, name, has in flaws if extension in rejects and has())
        or None
    )
