"""Adding a source to the settings, and showing one in `status`."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from shlex import join

from returns.result import Failure, Result, Success

from kontext.domain.knowledge import layout
from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.knowledge.settings import Settings
from kontext.domain.knowledge.settings_reader import parse_settings
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing import paths
from kontext.domain.routing.git_dirs import explain_defect
from kontext.domain.routing.remotes import get_repository_name, remove_credentials
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.sharing import reasons
from kontext.domain.sharing.inheritance import Edge, How, Inheritance
from kontext.domain.text import decode, fit_line, format_count


def plan_setting(
    edges: Sequence[Edge], path: str, tags: Sequence[str], key: str = "from"
) -> Result[str, Refusal]:
    """The `[[inherit]]` table to add.

    It is empty if `edges`, which lead to the source, already say the same.
    """
    stated = [edge.setting for edge in edges if not edge.is_record_folder]
    wanted = {tag.casefold() for tag in tags}
    if (edges and not tags) or any(wanted == set(each.tags) for each in stated):
        return Success("")
    if stated:
        return Failure(reasons.OTHER_TAGS(name=path, at=f"{stated[0].file}:{stated[0].line}"))
    return Success(format_setting(path, tags, key))


def format_setting(path: str, tags: Sequence[str], key: str = "from") -> str:
    """Write the table. Its strings are written as JSON, which is valid TOML too."""
    lines = ["[[inherit]]", f"{key} = {json.dumps(path, ensure_ascii=False)}"]
    lines += [f"tags = {json.dumps(list(tags), ensure_ascii=False)}"] if tags else []
    return "".join(f"{line}\n" for line in lines)


def _append_setting(before: bytes, text: str, setting: str) -> bytes:
    """The file, whose text is `text`, with a table at its end in its own encoding and line ends."""
    gap = "" if not text.strip() else "\n" if text.endswith("\n") else "\n\n"
    marks = {b"\xff\xfe\0\0": "utf-32-le", b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}
    encoding = next((name for mark, name in marks.items() if before.startswith(mark)), "utf-8")
    is_crlf = "\r\n".encode(encoding) in before
    return before + (gap + setting).replace("\n", "\r\n" if is_crlf else "\n").encode(encoding)


def is_url(text: str) -> bool:
    return re.match(r"\w[\w+.-]*://|[\w.-]+@[\w.-]+:", text) is not None


def suggest_submodule_command(url: str | None, path: str | None) -> tuple[str, str]:
    """The `git submodule add` line, without any credentials of the URL, and the path it makes."""
    shown = remove_credentials(url or "URL")
    path = path or (url and paths.parse_repo_path(get_repository_name(shown))) or "conventions"
    plain = ["--"] * (shown.startswith("-") or path.startswith("-"))
    return join(["git", "submodule", "add", *plain, shown, path]), path


def explain_bad_source(found: Location, checkout: Checkout) -> Refusal | None:
    """Say why a path can never be a source of `checkout`, if it cannot."""
    if found.refusal and found.refusal.code == "bad_path":
        return found.refusal
    if found.checkout and found.checkout._defect:
        return explain_defect(found.checkout.root, found.checkout._defect)
    return reasons.ITSELF() if found.checkout == checkout and found.path == "." else None


def choose_settings_file(present: Collection[str], at_root: bytes) -> str:
    """Choose the settings file that is in force. `at_root` is the content of the root's one."""
    in_root, in_store = layout.SETTINGS_FILES
    root_wins = parse_settings(in_root, at_root)[0] != Settings()
    return in_root if root_wins or set(present) == {in_root} else in_store


def add_setting(file: str, read: Result[bytes, FileError], setting: str) -> Result[bytes, Refusal]:
    """Return the file with the setting added, but only if that will be read back as it is meant."""
    if not is_successful(read) and read.failure() is not FileError.ABSENT:
        return Failure(reasons.CANNOT_ADD(file=file, cause=read.failure()))
    before = read.value_or(b"")
    after = _append_setting(before, decode(before) or "", setting)
    old, new = (parse_settings(file, data)[0].inherit for data in (before, after))
    wanted = parse_settings(file, setting.encode(errors="replace"))[0].inherit
    if not wanted or [each[:2] for each in new] != [each[:2] for each in (*old, *wanted)]:
        return Failure(reasons.CANNOT_ADD(file=file, cause="it would not be read back"))
    return Success(after)


def list_unknown_referents(inheritance: Inheritance, has_remotes: bool) -> Iterator[Refusal]:
    """The names that `check` lets pass, since another machine may have their source."""
    for entry in inheritance.heir.catalog.entries:
        for name in (*entry.supersedes, *entry.superseded_by, *entry.extends):
            is_known = inheritance.heir.catalog.referent(name, entry) or inheritance.may_name(name)
            if not is_known and inheritance.may_name_unpinned(name, has_remotes):
                yield reasons.NOT_AMONG_SOURCES(file=entry.file, name=name)


@dataclass(frozen=True, slots=True)
class SourceStatus:
    path: str
    entries: int  # that are inherited
    pin: str | None  # only a submodule has one
    upstream: str | None  # the remote branch, as it was last fetched
    behind: int | None  # its commits that the pin lacks
    how: How = "submodule"
    _origin: str = ""  # words for the branch that an unpinned source answers from
    _has_idle_rules: bool = False
    _retired: int = 0  # of the entries; a brief counts only the others

    def __str__(self) -> str:
        state = f"pinned at {self.pin[:12]}" if self.pin else "by your own settings"
        if self.how in ("remote", "discovered"):
            named = "named by its remote" if self.how == "remote" else self.how
            state = f"{named}, read {self._origin}"
        if self.behind:
            state += (
                f", {format_count(self.behind, 'commit')} behind {self.upstream} as last fetched"
            )
        elif self.upstream:
            state += f", up to date with {self.upstream} as last fetched"
        line = f"{self.path} ({state}): {format_count(self.entries, 'entry', 'entries')}"
        line += f", {self.entries - self._retired} active" * bool(self._retired)
        idle = "; its rules bind nobody, as only a submodule's pin is the same on every machine"
        return fit_line(line) + idle * self._has_idle_rules
