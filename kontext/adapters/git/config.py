"""What a repository's configuration says of its working tree. pygit2 is the reader."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from kontext.adapters.disk.files import read_small, read_stamp
from kontext.adapters.errors import MachineError
from kontext.domain.routing.git_dirs import GitDirs

_USUAL_BYTES = 65_536
_MOST_BYTES = 64 * 1024 * 1024
_SECTION = re.compile(rb"(?i)\[\s*(?:core|extensions)\b")
_PLAIN_SECTION = re.compile(
    rb"(?m)^\[(core|extensions)\]\n((?:\t\w+ = [\w./@+-]+(?: [\w./@+-]+)*\n)*)(?=\[|\Z)"
)


class Layout(NamedTuple):
    is_bare: bool = False
    worktree: str | None = None  # absolute, or from the git directory
    file: str = ""  # the one that sets `worktree`


def read_layout(dirs: GitDirs) -> Layout:
    """As in git, a linked worktree obeys these settings only if `worktreeConfig` is on."""
    file = f"{dirs.common_dir}/config"
    settings = _read_layout_settings(_read(file))
    if _is_true(settings.get("extensions.worktreeconfig")):
        own = _read_layout_settings(_read(f"{dirs.git_dir}/config.worktree"))
        file = f"{dirs.git_dir}/config.worktree" if "core.worktree" in own else file
        settings = {**settings, **own}
    elif dirs.is_linked:
        return Layout()
    return Layout(_is_true(settings.get("core.bare")), settings.get("core.worktree"), file)


def is_partial(dirs: GitDirs) -> bool:
    settings = _parse_settings(_read(f"{dirs.common_dir}/config"))
    return "extensions.partialclone" in settings or any(
        re.fullmatch(r"remote\..*\.promisor", key) and _is_true(value)
        for key, value in settings.items()
    )


def may_have_filters(dirs: GitDirs) -> bool:
    """False only if the checkout's own settings name no filter, and include no other file."""
    files = (f"{dirs.common_dir}/config", f"{dirs.git_dir}/config.worktree")
    return any(re.search(rb"(?i)filter|include", _read(file)) for file in files)


def has_remotes(common_dir: str) -> bool:
    return re.search(rb"(?i)\[\s*remote\b", _read(f"{common_dir}/config")) is not None


def read_remote_urls(common_dir: str) -> list[str]:
    """The URLs that a clone fetches from. The team's is first: `upstream`, or else `origin`.

    A remote with several URLs fetches from its first, and only pushes to the others.
    """
    rows = _parse_rows(_read(f"{common_dir}/config")) if has_remotes(common_dir) else []
    settings = dict(reversed(rows))
    keys = [key for key in dict(rows) if re.fullmatch(r"remote\..*\.url", key)]
    keys.sort(key=lambda key: (key != "remote.upstream.url", key != "remote.origin.url"))
    return [settings[key] for key in keys]


def list_user_files(environment: Mapping[str, str]) -> list[str]:
    """Where git looks for the user's and the machine's settings, without what those include."""
    home = environment.get("HOME", "")
    folder = f"{environment.get('XDG_CONFIG_HOME') or f'{home}/.config'}/git"
    named = filter(None, map(environment.get, ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM")))
    system = (f"{prefix}/etc/gitconfig" for prefix in ("", "/usr/local", "/opt/homebrew"))
    return [f"{home}/.gitconfig", f"{folder}/config", f"{folder}/attributes", *named, *system]


def stamp_merge_settings(checkouts: Iterable[GitDirs], environment: Mapping[str, str]) -> list[int]:
    """Stamps of the files outside the working trees that choose and define merge drivers."""
    common_dirs = dict.fromkeys(dirs.common_dir for dirs in checkouts)
    own = (f"{each}/{name}" for each in common_dirs for name in ("config", "info/attributes"))
    return stamp_settings([*own, *list_user_files(environment)])


def stamp_settings(files: Iterable[str], since: int | None = None) -> list[int]:
    """A person's settings are often links into a repository of dotfiles."""
    return [read_stamp(os.path.realpath(it) if os.path.islink(it) else it, since) for it in files]


def _read(file: str) -> bytes:
    text = read_small(file, _USUAL_BYTES) or b""
    return text if len(text) < _USUAL_BYTES else read_small(file, _MOST_BYTES) or b""


@lru_cache(maxsize=256)
def _read_layout_settings(text: bytes) -> Mapping[str, str]:
    """The settings of a config file, with at least its `core` and `extensions` sections.

    Every hook asks this, and importing pygit2 would double its time. So sections that are spelt
    exactly as git writes them, with nothing quoted or continued, are read without it.
    """
    plain = _PLAIN_SECTION.findall(text)
    if len(plain) != len(_SECTION.findall(text)) or re.search(rb"\\\r?\n", text):
        return _parse_settings(text)
    return {
        f"{section.decode()}.{key.lower()}": value
        for section, lines in plain
        for key, value in (line.strip().split(" = ") for line in os.fsdecode(lines).splitlines())
    }


def _parse_settings(text: bytes) -> Mapping[str, str]:
    return dict(_parse_rows(text))


def _parse_rows(text: bytes) -> list[tuple[str, str]]:
    from kontext.adapters.git.libgit2 import parse_settings

    try:
        return [(key, "true" if value is None else value) for key, value in parse_settings(text)]
    except (ValueError, MachineError):  # git will say what is wrong when it is next run
        return []


def _is_true(value: str | None) -> bool:
    return value is not None and value.lower() not in ("false", "no", "off", "0", "")
