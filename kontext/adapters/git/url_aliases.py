"""Expanding remotes' URLs by one checkout's settings: `insteadOf` first, and then ssh's aliases."""

import os
import re
from collections.abc import Iterable

from kontext.adapters.disk.files import read_small
from kontext.adapters.errors import MachineError
from kontext.adapters.git.config import list_user_files
from kontext.adapters.git.program import Git, split_paths
from kontext.domain.routing import remote_aliases

_MOST_BYTES = 1024 * 1024
_MAY_REWRITE = r"(?i)insteadof|include"


def expand_urls(git: Git, urls: Iterable[str]) -> tuple[dict[str, dict[str, str]], list[str]]:
    """Each URL's spellings by their identities, and the files that those depend on."""
    rules, files = _read_rewrites(git)
    expanded = {url: remote_aliases.rewrite_url(url, rules) for url in urls}
    logins = {url: remote_aliases.find_ssh_login(it) for url, it in expanded.items()}
    for login in dict.fromkeys(filter(None, logins.values())):
        from kontext.adapters.ssh_hosts import resolve_ssh_host

        host, read = resolve_ssh_host(login, git._inherited)
        files += read
        for url in logins:
            if host and logins[url] == login:
                expanded[url] = remote_aliases.replace_ssh_host(expanded[url], host)
    return {url: remote_aliases.list_spellings(url, it) for url, it in expanded.items()}, files


def _read_rewrites(git: Git) -> tuple[list[tuple[str, str]], list[str]]:
    """Most people have no such rule, which shows without starting git."""
    dirs, environment = git.dirs, git._inherited
    files = [f"{dirs.common_dir}/config", f"{dirs.git_dir}/config.worktree"]
    files += list_user_files(environment)
    texts = [os.fsdecode(read_small(file, _MOST_BYTES) or b"") for file in files]
    texts += (value for name, value in environment.items() if name.startswith("GIT_CONFIG_"))
    if not any(re.search(_MAY_REWRITE, text) for text in texts):
        return [], files
    wanted = r"^url\..*\.insteadof$|^include(if\..*)?\.path$"
    try:
        rows = split_paths(
            git.run("config", "-z", "--show-origin", "--get-regexp", wanted, ok=(0, 1))
        )
    except MachineError:  # whatever next needs git says what is wrong
        return [], files
    rules = []
    for origin, row in zip(rows[::2], rows[1::2], strict=True):
        key, _, value = row.partition("\n")
        file = os.path.join(dirs.root, origin.removeprefix("file:"))
        files += [file] if origin.startswith("file:") else []
        if key.startswith("url."):
            rules.append((value, key.removeprefix("url.").removesuffix(".insteadof")))
        else:
            place = re.sub(r"^~(?=/)", lambda _: environment.get("HOME", ""), value)
            files.append(os.path.join(os.path.dirname(file), place))
    return rules, files
