"""The dependencies that a manifest names, and a change that swaps one for another."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kontext.domain.knowledge.layout import is_foreign

_MOST_SWAPPED = 2  # More at once means that a lock file was generated again.

_NAME = r"([A-Za-z@][\w.@/-]*+)"
_REQUIREMENT = rf"{_NAME}(?:\[[\w, -]*+\])? *+(?:[<>=~!]=|[<>;]|@ )"
_QUOTED_REQUIREMENT = rf"""["']{_REQUIREMENT}|^ *+["']([a-z][a-z0-9-]*+)["'],? *+$"""
_TOML_KEY = (
    rf"""^(?!version|edition|\w++[-_](?:version|python)){_NAME} = (?:"[\^~<>=]*+\d|\{{ *ver)"""
)
_DECLARATIONS = {
    r"(?:[\w.-]*requirements[\w.-]*|requirements/[\w.-]+)\.(?:txt|in)": (
        rf"^{_NAME}(?=[ \[<>=~!;]|$)(?!.*\n +# via)"
    ),
    r"pyproject\.toml|Pipfile": f"{_QUOTED_REQUIREMENT}|{_TOML_KEY}",
    r"setup\.py": _QUOTED_REQUIREMENT,
    r"setup\.cfg": rf"^ ++{_REQUIREMENT}",
    r"Cargo\.toml": _TOML_KEY,
    r"package\.json|composer\.json": rf'"(?!version"|node"|npm"){_NAME}": *+"(?:[\^~<>=]*+\d|\*")',
    r"go\.mod": r"^(?:require |\t)(\S+?)(?:/v\d++)? v\d\S*+$",
    r"Gemfile|[\w-]+\.gemspec": rf"""^[ \t]*+(?:gem|\w++\.add_\w*dependency)[ (]++["']{_NAME}""",
    r"pom\.xml": r"<artifactId>([\w.-]++)<",
    r"build\.gradle(?:\.kts)?|libs\.versions\.toml": r"""["'][\w.-]++:([\w.-]++)["':]""",
    r"[\w.]+\.csproj": r'<PackageReference Include="([\w.-]++)"',
}
_MANIFEST = re.compile(r"(?:^|/)(?:" + "|".join(f"({name})" for name in _DECLARATIONS) + ")$")


class DependencySwap(NamedTuple):
    old: tuple[str, ...]
    new: tuple[str, ...]

    def is_named_in(self, message: str) -> bool:
        words = set(re.findall(r"[a-z0-9]+", message.lower()))
        parts = (re.findall(r"[a-z0-9]+", name.rpartition("/")[2]) for name in self.old + self.new)
        return any(part and words.issuperset(part) for part in parts)

    def select_manifests(self, manifests: Mapping[str, set[str]]) -> list[str]:
        """The manifests that have the new dependency, or none if the old one is back."""
        is_undone = any(named.intersection(self.old) for named in manifests.values())
        return [
            f for f, named in manifests.items() if named.intersection(self.new) and not is_undone
        ]


def select_manifests(files: Iterable[str]) -> set[str]:
    return {file for file in files if _MANIFEST.search(file) and not is_foreign(file)}


def parse_dependencies(file: str, text: str) -> set[str]:
    named = _MANIFEST.search(file)
    if named is None or named.lastindex is None:
        return set()
    pattern = list(_DECLARATIONS.values())[named.lastindex - 1]
    found = re.finditer(pattern, text, re.MULTILINE)
    return {each[each.lastindex or 0].lower().replace("_", "-") for each in found}


def find_swap(before: set[str], after: set[str]) -> DependencySwap | None:
    old, new = sorted(before - after), sorted(after - before)
    is_swap = 0 < len(old) <= _MOST_SWAPPED and 0 < len(new) <= _MOST_SWAPPED
    return DependencySwap(tuple(old), tuple(new)) if is_swap else None
