"""What a remote's URL stands for, after git's `insteadOf` rules and ssh's aliases."""

from collections.abc import Sequence
from typing import NamedTuple

from kontext.domain.routing.remotes import identify_remote, remove_credentials, split_url

# Anyone can be an owner there, so a mirror of one must not put two owners into one group.
_PUBLIC_FORGES = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "dev.azure.com")


class SshHost(NamedTuple):
    name: str
    user: str
    port: str


def rewrite_url(url: str, rules: Sequence[tuple[str, str]]) -> str:
    """Each rule is a start and its replacement. As in git, the longest start applies, once."""
    matching = (rule for rule in rules if url.startswith(rule[0]))
    start, replacement = max(matching, key=lambda rule: len(rule[0]), default=("", ""))
    return remove_credentials(replacement + url[len(start) :])


def find_ssh_login(url: str) -> str | None:
    """The `user@host` that git would give to ssh, if that host may be an alias."""
    start, _ = split_url(url)
    is_ssh = start and "ssh" in start.groupdict().get("scheme", "ssh").lower()
    if not (start and is_ssh) or _get_host(url) in ("", *_PUBLIC_FORGES):
        return None
    return (start["user"] or "") + start["host"]


def replace_ssh_host(url: str, host: SshHost) -> str:
    """A URL that works without the alias. A personal login name is left out."""
    start, path = split_url(url)
    if start is None or start["host"].lower() == host.name:
        return url
    login = (start["user"] or ("git@" if host.user == "git" else "")) + host.name
    port = start[0][start.end("host") :].lstrip(":") or host.port
    if port == "22" and "scheme" not in start.groupdict():
        return f"{login}:{path}"
    return f"ssh://{login}{'' if port == '22' else f':{port}'}/{path.removeprefix('/')}"


def list_spellings(written: str, expanded: str) -> dict[str, str]:
    """A remote's URLs by their identities. The first is the one that a teammate could use too.

    That is the expanded one for a shorthand, and the written one where a mirror stands in.
    """
    old, new = _get_host(written), _get_host(expanded)
    if identify_remote(written) and (not new or (old in _PUBLIC_FORGES and new != old)):
        urls = [written]
    elif "." not in old or new in _PUBLIC_FORGES or (new != old and new in old):
        urls = [expanded, written]
    else:
        urls = [written, expanded]
    found: dict[str, str] = {}
    for url in urls:
        if identity := identify_remote(url):
            found.setdefault(identity, url)
    return found


def _get_host(url: str) -> str:
    return (identify_remote(url) or "").partition("/")[0]
