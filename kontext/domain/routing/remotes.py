"""Remote URLs: when two name one repository, and when they have one owner."""

import re
from collections.abc import Iterable

# The host decides who is trusted, so it must be the one that git would connect to.
_WITH_SCHEME = (
    r"(?P<scheme>[A-Za-z][\w+.-]*://)(?P<user>[^/?#\\]*@)?(?P<host>\[[^/]*\]|[^/:@]*)(?::\d*)?"
)
_LIKE_SCP = r"(?P<user>[^/:]*@)?(?P<host>\w[\w.-]*):(?![:/]/|:)"
# These forges give one repository another host or path for each protocol.
_FORGE_SPELLINGS = (
    (r"^(?:www|ssh|altssh)\.(github\.com|gitlab\.com|bitbucket\.org)/", r"\1/"),
    (r"^((?:bitbucket|stash)[.-][^/]+)/scm/(?=[^/]+/)", r"\1/"),
    (
        r"^(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com/v3/([^/]+/[^/]+)/",
        r"dev.azure.com/\1/_git/",
    ),
    (r"^([^./]+)\.visualstudio\.com/(?:defaultcollection/)?", r"dev.azure.com/\1/"),
    (r"^(dev\.azure\.com/[^/]+)/_git/([^/]+)$", r"\1/\2/_git/\2"),
)


def split_url(url: str) -> tuple[re.Match[str] | None, str]:
    """The part up to the path, and the path without a query, which may hold a token."""
    start = re.match(rf"{_WITH_SCHEME}(?=/)", url) or re.match(_LIKE_SCP, url)
    return start, re.split(r"[?#]", url[start.end() :])[0] if start else url


def identify_remote(url: str) -> str | None:
    """Spell a remote as `host/owner/name`, whatever its scheme, user, port, case or ending.

    A repository on disk has an empty host. None means that the text is no remote.
    """
    start, path = split_url(url)
    names = [name for name in path.lower().split("/") if name not in ("", ".")]
    if url.startswith("-") or not url.isprintable() or not (start or url.startswith("/")):
        return None
    if not names or ".." in names or re.search(r"(?i)%2[ef]|[:\\]", path):
        return None
    host = start["host"].lower() if start else ""
    identity = "/".join([host, *names]).removesuffix(".git").rstrip("/")
    for spelling, usual in _FORGE_SPELLINGS:
        identity = re.sub(spelling, usual, identity)
    return identity


def identify_remotes(urls: Iterable[str]) -> set[str]:
    return set(filter(None, map(identify_remote, urls)))


def remove_credentials(url: str) -> str:
    """An ssh login such as `git@` stays, since the URL does not work without it."""
    start, path = split_url(url)
    if start is None:  # A mistyped URL is shown in the refusal, and may hold a password too.
        return re.sub(r"(?s)(?<=://).*@", "", url)
    user = start["user"] or ""
    is_login = ":" not in user and "ssh" in start.groupdict().get("scheme", "ssh").lower()
    return (start[0] if is_login else start[0].replace(user, "", 1)) + path


def get_repository_name(url: str) -> str:
    """The folder that `git clone` would make."""
    return re.split(r"[/:]", url.rstrip("/").removesuffix(".git").rstrip("/"))[-1]


def make_mention_pattern(identity: str) -> str:
    """A pattern for Python and for `git grep -E` that finds a remote's URL in any spelling."""
    host, _, path = re.sub(r"[^\w/-]", ".", identity).partition("/")
    return f"{host}(:[0-9]+)?[:/]{path}([^A-Za-z0-9_-]|$)"


def have_same_owner(one: str, other: str) -> bool:
    """Compare two identities. A group owns its subgroups, but a host does not own its users."""
    outer, inner = sorted((each.split("/")[:-1] for each in (one, other)), key=len)
    if not outer or not outer[0]:  # A folder on disk says nothing of who owns what is in it.
        return False
    return outer == inner or (len(outer) > 1 and inner[: len(outer)] == outer)
