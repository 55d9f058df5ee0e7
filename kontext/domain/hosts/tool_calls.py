"""The files that a call of an agent's tool names.

Hosts run each other's hooks and borrow each other's tools, so every host's names count in any call.
"""

from collections.abc import Iterator

from kontext.domain.hosts.fields import Fields, get_texts
from kontext.domain.hosts.named_files import NamedFile, patched_files
from kontext.domain.hosts.registry import HOSTS

_TOOLS = [host.tools for host in HOSTS.values()]
_SHELLS = {"bash", *(name for tools in _TOOLS for name in tools.shells)}
_PATHS = dict.fromkeys(["file_path", *(name for tools in _TOOLS for name in tools.paths)])
_PATH_LISTS = [name for tools in _TOOLS for name in tools.path_lists]
_EDIT_LISTS = [name for tools in _TOOLS for name in tools.edit_lists]
_PATCHES = ("command", "input", "patch", "patchText")
_EDITING_WORDS = ("edit", "write", "replace", "create", "patch", "insert")


def is_shell(tool: str) -> bool:
    return tool.lower() in _SHELLS


def files_in_call(tool: str, arguments: Fields) -> Iterator[NamedFile]:
    if is_shell(tool):
        from kontext.domain.hosts.shell_files import find_files_in_command

        yield from find_files_in_command(arguments)
    elif not tool.lower().startswith("mcp"):  # An MCP tool's paths may be another machine's.
        is_edit = any(word in tool.lower() for word in _EDITING_WORDS)
        for path in _list_paths(arguments):
            yield NamedFile(path, is_certain=True, is_edited=is_edit)
        for name in _PATCHES:
            for text in get_texts(arguments, name):
                yield from patched_files(text)


def _list_paths(arguments: Fields) -> Iterator[str]:
    lists = (edits for edits in map(arguments.get, _EDIT_LISTS) if isinstance(edits, list))
    for each in [arguments, *(edit for edits in lists for edit in edits)]:
        if isinstance(each, dict):
            yield from (each[name] for name in _PATHS if isinstance(each.get(name), str))
    for name in _PATH_LISTS:
        yield from get_texts(arguments, name)
