"""Reading one view's files. Each answer is cached under a key of what it depends on."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from returns.result import Result

from kontext.adapters.cache import codecs
from kontext.adapters.checkout.store import Store, read_store
from kontext.adapters.checkout.symlinks import resolve_symlinks
from kontext.adapters.disk.files import WorkingTree, read_stamp
from kontext.adapters.errors import MachineError, OutOfTime
from kontext.adapters.git import directories
from kontext.adapters.git.repository import Repository
from kontext.domain import limits, reasons
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.confirmations import Confirmation, parse_confirmations
from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.knowledge.freshness import WatchedEntry, find_unseen_changes
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, View
from kontext.domain.knowledge.well_known_files import (
    NOT_RULES,
    RULES_FILES,
    RULES_FOLDERS,
    RULES_SUFFIXES,
    WellKnownFiles,
    find_export_host,
    find_well_known,
)
from kontext.domain.records.names import split_section
from kontext.domain.refusals import is_successful
from kontext.domain.routing import paths
from kontext.domain.routing.paths import parse_repo_path
from kontext.domain.text import decode

if TYPE_CHECKING:
    from kontext.adapters.checkout.store import Tree
    from kontext.adapters.git.history import Progress

_MOST_LINKS = 16  # to folders within one folder of rules
_FIRST_NAMES = frozenset(place.partition("/")[0] for place in (*RULES_FILES, *RULES_FOLDERS))


class CheckoutReader:
    def __init__(self, repository: Repository, view: View) -> None:
        self.repository = repository
        self.view = view
        self._cache = repository.cache
        self._slot = view.mode.value  # views of one mode share rows, which bounds the cache's size
        self._is_out_of_time = False
        self._log: tuple[str, object, str] = ("", None, "")  # the last one read: path, stamp, text

    @cached_property
    def tree(self) -> Tree:
        if self.view.commit is None:
            if not read_stamp(f"{self.view.dirs.git_dir}/info/sparse-checkout"):
                return self.repository.working_tree
            from kontext.adapters.git.trees import SparseTree

            return SparseTree(self.view.root, self.repository)
        from kontext.adapters.git.trees import CommitTree

        return CommitTree(self.repository, self.view.commit, self._slot)

    def read(self, file: str, size_limit: int) -> Result[bytes, FileError]:
        """Read a file that may be larger than a document. Only a working tree honours the limit."""
        tree = self.tree
        return tree.read(file, size_limit) if isinstance(tree, WorkingTree) else tree.read(file)

    def text(self, file: str) -> str:
        """Empty if the file cannot be read as text. A log's section keeps its line numbers."""
        source, section = split_section(file)
        if not section:
            return self.tree.read(file).map(decode).value_or(None) or ""
        from kontext.domain.records.logs import read_section

        if self._log[:2] != (key := (source, self.tree.stamp(source))):
            self._log = (*key, self.text(source))
        return read_section(self._log[2], section)

    def tracked(self) -> Sequence[str]:
        return self.repository.tracked() if isinstance(self.tree, WorkingTree) else self.tree.paths

    def files_stamp(self) -> str | int:
        """Changes whenever `tracked` may have."""
        return self.view.commit or self.repository.index_stamp()

    def has_commit(self) -> bool:
        """Whether the repository holds this view's commit."""
        commit = self.view.commit or "HEAD"
        was_read = self._cache.recall(f"{self._slot}:tree", commit) is not None
        return was_read or self.repository.objects.commit(commit) is not None

    def well_known(self) -> WellKnownFiles:
        return self._cache.remember(
            f"{self._slot}:well-known",
            self.files_stamp(),
            lambda: find_well_known(self.tracked()),
            codecs.WELL_KNOWN,
        )

    def store(
        self,
        well_known: WellKnownFiles,
        submodules: Sequence[str],
        given: Sequence[layout.EntryFolder],
        has_time: Callable[[], bool],
    ) -> Store:
        if self._is_out_of_time:
            raise OutOfTime
        try:
            return read_store(
                self.tree, well_known, self._cache, self._slot, submodules, given, has_time
            )
        except OutOfTime:  # A call may ask many times, and each would take one more step.
            self._is_out_of_time = True
            raise

    def submodule_names(self) -> dict[str, str]:
        """By path, as `.gitmodules` has them."""
        text = self.tree.read(".gitmodules").value_or(b"")
        try:
            declared = self.repository.declared_paths(text, self._slot) if text else {}
        except ValueError:
            return {}
        return {path: name for name, as_is in declared.items() if (path := parse_repo_path(as_is))}

    def gitlinks(self, paths: Sequence[str]) -> Mapping[str, str | None]:
        if not isinstance(self.tree, WorkingTree):
            return {path: self.tree.gitlink(path) for path in paths}
        declared = self.view.checkout.declarations if self.view.checkout else ()
        return self.repository.gitlinks(each.path for each in declared)

    def section_ids(self, log: layout.EntryFolder, head: str, blob: str) -> Mapping[str, str]:
        """The id of each section of a log, in the version `blob` that `head` has."""

        def read() -> dict[str, str]:
            from kontext.domain.knowledge.forms import read_records

            objects = self.repository.objects
            ids = [item.id for item in objects.files(head, log.path).values()]
            data = next(iter(objects.blobs(ids).values()), None) or b""
            return {record.file: record.blobs[0] for record in read_records(log.path, data, log)}

        return self._cache.remember(f"sections:{log.path!a}", blob, read)

    def confirmations(self, file: str) -> dict[str, list[Confirmation]]:
        def parse() -> dict[str, list[Confirmation]]:
            data = self.read(file, limits.CONFIRMATIONS_BYTES)
            if not is_successful(data):
                cause = data.failure().describe(limits.CONFIRMATIONS_BYTES)
                raise MachineError(reasons.BAD_FILE(file=file, line=1, cause=cause))
            return parse_confirmations(decode(data.unwrap()) or "")

        name, key = f"{self._slot}:confirmed", self.tree.stamp(file)
        return self._cache.remember(name, key, parse, codecs.CONFIRMATIONS) if key else {}

    def rule_scopes(self, package: str) -> Mapping[str, Sequence[str] | None]:
        """The globs of each rules file of a folder; None for one that always applies."""
        always, scoped = _find_rules_files(self.tree, package)
        stamps = {file: self.tree.stamp(file) for file in scoped if file not in always}

        def parse() -> dict[str, Sequence[str] | None]:
            from kontext.domain.knowledge.settings_reader import parse_rule_globs

            read = ((file, self.tree.read(file).value_or(None)) for file in stamps)
            texts = ((file, decode(data)) for file, data in read if data is not None)
            return {
                file: parse_rule_globs(text)
                for file, text in texts
                if text is not None and not find_export_host(text)  # which only repeats entries
            }

        name = f"{self._slot}:rules:{package}"
        scopes = self._cache.remember(name, stamps, parse) if stamps else {}
        return {**dict.fromkeys(always), **scopes}

    def commits_since(
        self,
        knowledge: CheckoutKnowledge,
        wanted: Sequence[WatchedEntry],
        every_watch: Callable[[], Sequence[WatchedEntry]],
        progress: Progress,
    ) -> Mapping[str, int]:
        """Unreviewed commits by entry file. One pass, for every entry, serves until HEAD moves."""
        head, threshold = knowledge.head, knowledge.settings.threshold_commits
        if head is None or not wanted:
            return {}
        log = self.tree.stamp(layout.get_confirmations_file(knowledge.settings))
        key = [head, log, directories.stamp_depth(self.view.dirs), threshold]
        counts: dict[str, int] = self._cache.recall(f"{self._slot}:since", key) or {}
        if all(watch.entry.file in counts for watch in wanted):
            return counts
        from kontext.adapters.git import history

        watches = every_watch()
        counts = dict.fromkeys((watch.entry.file for watch in watches), 0)
        if len(parents := history.read_ancestry(self.repository.git, head)) > threshold:
            changes = history.read_cached_commits(self.repository, parents, progress)
            counts = dict(zip(counts, map(len, find_unseen_changes(changes, watches)), strict=True))
        return self._cache.keep(f"{self._slot}:since", key, counts)


def _find_rules_files(tree: Tree, package: str) -> tuple[list[str], list[str]]:
    """The files that always apply in a folder, and those that may say where they do.

    Teams share rules by symlinks, so each file is given by its real path.
    """
    present = _FIRST_NAMES.intersection(tree.names(package))
    if not present:
        return [], []

    def real(places: tuple[str, ...]) -> list[str]:
        wanted = (paths.join(package, p) for p in places if p.partition("/")[0] in present)
        return list(dict.fromkeys(filter(None, (resolve_symlinks(tree, path) for path in wanted))))

    scoped: dict[str, None] = {}
    folders = [folder for folder in real(RULES_FOLDERS) if not tree.is_file(folder)]
    for folder in folders:  # which grows, by the links to other folders
        for path in sorted(tree.scan(folder)):
            if any(each in f"/{path}" for each in NOT_RULES):
                continue
            found = resolve_symlinks(tree, path, known=paths.parent(path))
            if found and tree.is_file(found):
                scoped.update({found: None} if path.endswith(RULES_SUFFIXES) else {})
            elif found and found not in folders and len(folders) < _MOST_LINKS:
                folders.append(found)
    return list(filter(tree.is_file, real(RULES_FILES))), list(scoped)
