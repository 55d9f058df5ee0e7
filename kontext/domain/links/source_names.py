"""What a checkout's files call a source that it inherits: its folder, and its web addresses."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

# A URL is found by the end of its host, as a pattern that opens with a fixed character is fast.
_END_OF_HOST = r"\.[A-Za-z]{2,12}(?::\d+)?/([\w./%~-]*)"
_START_OF_HOST = r"[\w.-]*$"
_LONGEST_HOST = 80
# The number in such a URL is the forge's own, and not a record's.
_FORGE_PAGES = frozenset(
    {"pull", "pulls", "issues", "merge_requests", "pull-requests", "discussions", "commit"}
    | {"commits", "compare", "releases", "actions", "milestone", "projects"}
)


class SourceNames(NamedTuple):
    ways: tuple[str, ...]  # These may qualify an entry, as the `org` of `kx:org/utc` does.
    remotes: tuple[str, ...] = ()  # Each is spelt `host/owner/name`, in lower case.

    @property
    def repositories(self) -> list[str]:
        """Its names. The name of its folder stands in where it has no remote."""
        return [each.rpartition("/")[2].lower() for each in self.remotes or self.ways[-1:]]

    def make_grep_pattern(self) -> str:
        return "|".join(f"/{re.sub(r'[^a-z0-9-]', '.', name)}/" for name in self.repositories)

    def owns_url(self, url: str, labels: Container[str]) -> bool:
        """Whether a URL, without its scheme, leads to the source or to its owner's web site."""
        host, *path = url.lower().split("/")
        owners = {name for each in self.remotes for name in each.split("/")[-2:-1]}
        is_owners_site = not owners.isdisjoint(host.split(".")[:-1])
        return is_owners_site or self._find_inner_path(host, path, labels) is not None

    def find_paths(self, text: str, labels: Container[str]) -> Iterator[tuple[int, list[str]]]:
        """The offset of each URL that leads into the source, with the names that follow there."""
        for found in re.finditer(_END_OF_HOST, text):
            if re.search(r"\d|\.(?:md|rst|adoc)", found[1]):
                before = text[max(found.start() - _LONGEST_HOST, 0) : found.start()]
                host = re.findall(_START_OF_HOST, before)[0].lower()
                inner = self._find_inner_path(host, found[1].lower().rstrip(".").split("/"), labels)
                if inner and _FORGE_PAGES.isdisjoint(inner[:2]):
                    yield found.start(), inner

    def _find_inner_path(
        self, host: str, path: list[str], labels: Container[str]
    ) -> list[str] | None:
        """The host is not compared with a remote's, since forges serve raw files from another."""
        for remote in self.remotes:
            names = remote.split("/")[1:]
            if path[: len(names)] == names:
                return path[len(names) :]
        # An owner's own site leaves its name out: `git.k8s.io/enhancements`, or `kep.k8s.io`.
        for start in (0,) if self.remotes else (0, 1):
            if path[start : start + 1] and path[start] in self.repositories:
                return path[start + 1 :]
        label = host.partition(".")[0].removesuffix("s")
        return path if label in labels and label not in ("adr", "rfc") else None
