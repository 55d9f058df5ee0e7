"""Which of a checkout's folders of records are in use, and whose they are."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.format_registry import RECORD_SUFFIXES
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.routing import paths

_DOCUMENTATION = ("doc", "docs", "documentation", "architecture")
_NO_CODE = (*RECORD_SUFFIXES, ".png", ".jpg", ".svg", ".pdf", ".txt", ".puml", ".drawio")


class FolderUse(NamedTuple):
    ages: Mapping[str, int] = MappingProxyType({})  # how many additions came after each file's
    without_code: Collection[str] = ()  # would-be packages that hold only documents

    def package_of(self, folder: EntryFolder) -> str:
        """`packages/web` for `packages/web/docs/adr`; empty for the checkout's own folders."""
        parts = folder.path.split("/")[:-1] if folder.holds_adrs else []
        end = next((n for n, part in enumerate(parts) if part.lower() in _DOCUMENTATION), None)
        package = "/".join(parts[:end])
        return "" if package in self.without_code else package

    def recency(self, entries: Sequence[Entry]) -> tuple[float, str]:
        """Greater for the folder that was written to last. Within one commit, dates decide."""
        ages = (self.ages[entry.file] for entry in entries if entry.file in self.ages)
        return -min(ages, default=float("inf")), max((e.date or "" for e in entries), default="")


def folder_use(
    folders: Iterable[EntryFolder], commits: Sequence[Sequence[str]], tracked: Sequence[str]
) -> FolderUse:
    """`commits` has the files that each added, the latest first."""
    packages = set(map(FolderUse().package_of, folders)) - {""}
    inside = {package: paths.files_within(tracked, package) for package in packages}
    bare = {p for p, files in inside.items() if all(f.lower().endswith(_NO_CODE) for f in files)}
    ages = {file: n for n, files in reversed([*enumerate(commits)]) for file in files}
    return FolderUse(MappingProxyType(ages), frozenset(bare))
