"""A change, as it is reviewed: its files with their added lines, and the knowledge around it."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.routing.paths import join
from kontext.domain.text import lines_of

FileStatus = Literal["added", "modified", "renamed", "deleted"]
FileContent = Literal["text", "binary", "link", "gitlink"]


class Run(NamedTuple):
    """Adjacent added lines, each ending in a newline."""

    first_line: int
    text: str


class ChangedFile(NamedTuple):
    path: str
    status: FileStatus
    old_path: str  # differs only after a rename
    content: FileContent = "text"
    added: Sequence[Run] = ()
    old_id: str | None = None  # a blob, or a gitlink's commit; None if git did not have to look
    new_id: str | None = None
    whole: str | None = None  # of a renamed file, if a rule needs that
    is_in_submodule: bool = False

    @property
    def added_text(self) -> str:
        return "".join(run.text for run in self.added)

    def added_lines(self) -> Iterator[tuple[int, str]]:
        for run in self.added:
            yield from enumerate(lines_of(run.text), run.first_line)

    def as_new(self) -> "ChangedFile":
        """Treat a renamed file as added, for a rule that did not govern its former name."""
        return self._replace(status="added", added=[Run(1, self.whole or "")])

    def seen_from(self, submodule: str) -> "ChangedFile":
        """The same file, as the superproject spells it."""
        path, old_path = join(submodule, self.path), join(submodule, self.old_path)
        return self._replace(path=path, old_path=old_path, is_in_submodule=True)


class InheritedSides(NamedTuple):
    """One source, as its heir sees it. It has no entries on a side that does not inherit it."""

    before: CheckoutKnowledge
    after: CheckoutKnowledge
    path: str  # from the heir


class Change(NamedTuple):
    """One checkout's part of a change."""

    before: CheckoutKnowledge
    after: CheckoutKnowledge
    base: str | None  # None before the first commit
    files: Sequence[ChangedFile]  # with those of its submodules
    path: str = ""  # of the checkout, from the one that is reviewed
    earlier: Sequence[str] = ()  # files that the branch changed before the base
    target: Catalog | None = None  # of the branch that the change left, if that has moved on
    inherited: Sequence[InheritedSides] = ()

    @property
    def paths(self) -> set[str]:
        """Renamed files are there under both names."""
        return {path for file in self.files for path in (file.path, file.old_path)}


def added_runs(old: str, new: str) -> list[Run]:
    """Find the added lines of texts that git does not compare: UTF-16, or files marked `-diff`."""
    from difflib import SequenceMatcher

    lines = lines_of(new)
    return [
        Run(start + 1, "".join(f"{line}\n" for line in lines[start:end]))
        for step, _, _, start, end in SequenceMatcher(None, lines_of(old), lines).get_opcodes()
        if step in ("insert", "replace")
    ]


def new_to_both(files: Sequence[ChangedFile], theirs: Sequence[ChangedFile]) -> list[ChangedFile]:
    """During a merge: what differs from the other parent too, and so is the merge's own work."""
    others = {file.path: file for file in theirs}

    def narrowed(file: ChangedFile, other: ChangedFile) -> ChangedFile:
        numbers = {number for number, _ in other.added_lines()}
        added = [Run(n, f"{line}\n") for n, line in file.added_lines() if n in numbers]
        is_theirs = file.status in ("added", "renamed") and other.status == "modified"
        file = file._replace(status="modified", old_path=file.path) if is_theirs else file
        return file._replace(added=added)

    return [narrowed(file, others[file.path]) for file in files if file.path in others]
