"""What a host's hooks file says about kontext, and what it should say."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from returns.result import Failure, Result, Success

from kontext.domain.hosts import jsonc
from kontext.domain.hosts.fields import get_object, get_text
from kontext.domain.hosts.host import PROGRAM, HooksFile, Plugin
from kontext.domain.hosts.server_edits import Merge, begin_object, get_member, parse_object
from kontext.domain.refusals import collect

# Some hosts deny a tool whose hook fails. Unguarded, a teammate without kontext could read nothing.
_GUARD = " 2>/dev/null; exit 0"
_OURS = rf"{PROGRAM}\S{{0,80}} (?:-C \S{{1,200}} )?hook --host[ =]\w+"
_GUARDED = r"\|\|\s*+(?!exit [1-9]|false)|;\s*(?:exit 0|true)|\bfi\s*$"
_COMMENT = r"""\s+#[^'"\n]*$"""
# kontext's own call in a list of commands, such as `./gate.sh && kontext hook --host claude`.
_WORDS = r"""(?:[^&|;\n(){}'"]|\$\{\w+\}|"[^"&|;\n]*")*?"""
_CALL_IN_LIST = rf"(^|&&|;|\n)([ \t]*+)({_WORDS}{_OURS}{_WORDS})(?=[ \t]*+(?:&&|;|\n|$))"
_ONLY_OURS = rf"{_WORDS}{_OURS}{_WORDS}(?:(?:;|\|\|) *(?:exit 0|true))?"


class _Handler(NamedTuple):
    """One of kontext's commands in a file."""

    group: tuple[str, str, int]  # the keys of what holds its matcher
    keys: jsonc.Keys
    command: str
    matcher: object
    is_alone: bool  # nobody else's command shares the matcher

    @property
    def can_fail(self) -> bool:
        return not re.search(_GUARDED, re.sub(_COMMENT, "", self.command))

    @property
    def guarded_command(self) -> str:
        """The same command, with nothing taken out, that succeeds where kontext is absent."""
        bare = re.sub(_COMMENT, "", self.command)
        code, comment = bare.rstrip("; \n"), self.command[len(bare) :]
        if re.search(r"&&|;|\n", code):
            # A person's other commands keep their messages and their power to fail.
            listed = re.sub(_CALL_IN_LIST, r"\1\2{ \3 2>/dev/null || true; }", code)
            if listed != code:
                return listed + comment
        if re.search(r"\bexit \d+$", code):
            code = f"( {code} )"  # Its `exit` must end only a subshell.
        return code + _GUARD + comment


def merge_hooks(hooks: HooksFile, text: str) -> Result[Merge, str]:
    """The hooks file with each of kontext's events in it, and none that can fail."""
    if isinstance(hooks.layout, Plugin):
        return _merge_plugin(hooks.layout, text)
    source = begin_object(text)
    return Result.do(
        _merge_events(hooks, source, document)
        for document in parse_object(source)
        for _ in collect(get_member(document, ("hooks", event), list) for event in hooks.events)
    )


def has_other_hook(document: Mapping[str, Any], event: str) -> bool:
    """Whether a file in the nested layout runs anything but kontext at an event."""
    groups = _list_objects(get_object(document, "hooks").get(event))
    hooks = (each for _, group in groups for _, each in _list_objects(group.get("hooks")))
    return not all(re.fullmatch(_ONLY_OURS, get_text(each, "command")) for each in hooks)


def _merge_events(hooks: HooksFile, text: str, document: Mapping[str, Any]) -> Merge:
    ours = list(_find_handlers(document.get("hooks") or {}))
    if hooks.layout == "flat" and "version" not in document:
        text = jsonc.put(text, ["version"], 1)
    for handler in (each for each in ours if each.can_fail):
        text = jsonc.put(text, handler.keys, handler.guarded_command)
    for event, matcher in hooks.events.items():
        present = [each for each in ours if each.group[1] == event]
        if any((event, each.matcher) != hooks.released for each in present):
            continue  # A matcher that somebody chose stays.
        if present and present[0].is_alone:
            text = jsonc.put(text, [*present[0].group, "matcher"], matcher)
        else:
            text = jsonc.append(text, ["hooks", event], _build_group(hooks, matcher))
    return Merge(text, bool(ours), can_fail=any(each.can_fail for each in ours))


def _find_handlers(events: Mapping[str, Any]) -> Iterator[_Handler]:
    for event, groups in events.items():
        for number, group in _list_objects(groups):
            keys = ("hooks", event, number)
            inner: list[tuple[jsonc.Keys, dict[str, Any]]] = [
                ((*keys, "hooks", n), each) for n, each in _list_objects(group.get("hooks"))
            ]
            for at, handler in inner or [(keys, group)]:
                for field in ("command", "bash"):
                    command = handler.get(field)
                    if isinstance(command, str) and re.search(_OURS, command):
                        is_alone = len(inner) <= 1
                        yield _Handler(keys, (*at, field), command, group.get("matcher"), is_alone)


def _list_objects(value: object) -> list[tuple[int, dict[str, Any]]]:
    items = enumerate(value if isinstance(value, list) else [])
    return [(number, item) for number, item in items if isinstance(item, dict)]


def _build_group(hooks: HooksFile, matcher: str | None) -> dict[str, object]:
    command = f"{PROGRAM} hook --host {hooks.flag}{_GUARD}"
    handler = {"type": "command", "command": command, "timeout": hooks.timeout}
    matching = {"matcher": matcher} if matcher else {}
    return {**matching, **handler} if hooks.layout == "flat" else {**matching, "hooks": [handler]}


def _merge_plugin(plugin: Plugin, text: str) -> Result[Merge, str]:
    source = plugin.source.replace("\n", jsonc.detect_newline(text))
    if not text.strip():
        return Success(Merge(source, False))
    if plugin.mark not in text:
        return Failure("it is a plugin that kontext did not write, and needs another name")
    # The fingerprint survives a change of line ends or indentation.
    fingerprint = hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:16]
    if fingerprint in plugin.earlier_fingerprints:
        has_same_code = text.partition("import")[2].split() == source.partition("import")[2].split()
        return Success(Merge(source, True, is_cosmetic=has_same_code))
    return Success(Merge(text, True, is_edited=text.split() != source.split()))
