"""The change that is reviewed, in a checkout and in its submodules."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.adapters.errors import MachineError
from kontext.adapters.git import config, diffs
from kontext.adapters.git.object_readers import read_blobs
from kontext.adapters.git.objects import get_content
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import knowledge_of
from kontext.app.links.renames import moved_patterns_of
from kontext.app.notes import Notes
from kontext.app.review.before_after import knowledge_at, knowledge_in_index, with_inherited
from kontext.domain import limits, reasons
from kontext.domain.knowledge.file_errors import FileError
from kontext.domain.knowledge.view import View
from kontext.domain.refusals import Noted, Refusal
from kontext.domain.results import is_successful
from kontext.domain.review import reasons as review_reasons
from kontext.domain.review.base import merge_catalogs
from kontext.domain.review.change import Change, ChangedFile, Run, added_runs, new_to_both
from kontext.domain.review.rules import Rule, following, rules_binding, scopes_of
from kontext.domain.routing import paths
from kontext.domain.text import decode


class Range(NamedTuple):
    """What is reviewed: from `base` to the view's commit, the index or the working tree."""

    view: View
    base: str | None
    is_staged: bool = False
    path: str = ""  # of the view, from the checkout that is reviewed
    only: Sequence[str] = ()  # uncommitted files to look at, in place of all
    target: str | None = None  # the tip of the branch that the base is on
    target_fork: str | None = None  # where the base left that tip, if it has unpushed commits

    def is_read_from_disk(self) -> bool:
        return self.view.commit is None and not self.is_staged


def changes_in(call: Call, span: Range) -> Result[Noted[list[Change]], Refusal]:
    """The checkout's own part first, then its submodules'."""
    try:
        return Success(_read_changes(call, span, limits.SUBMODULE_DEPTH))
    except MachineError as error:
        if error.refusal.code == "git_failed" and config.is_partial(span.view.dirs):
            return Failure(review_reasons.CONTENTS_NOT_FETCHED(base=(span.base or "HEAD")[:12]))
        raise


def _read_changes(call: Call, span: Range, depth: int) -> Noted[list[Change]]:
    notes, known = Notes(), knowledge_of(call, span.view)
    own = _list_own_files(call, span, known.head)
    files, inner = list(own), []
    for path, part in _list_submodule_ranges(call, span, own, notes) if depth else ():
        found = notes.take(_read_changes(call, part, depth - 1))
        files += [file.seen_from(path) for file in found[0].files]
        inner += [each for each in found if each.files]
    after = knowledge_in_index(call, known) if span.is_staged else known
    change = Change(knowledge_at(call, known, span.base, own), after, span.base, files, span.path)
    if span.target:
        target = knowledge_at(call, change.before, span.target).catalog
        if span.target_fork not in (None, span.base):
            at_fork = knowledge_at(call, change.before, span.target_fork).catalog
            target = merge_catalogs(at_fork, change.before.catalog, target)
        change = change._replace(target=target)
    change = notes.take(with_inherited(call, change))
    change = notes.take(with_contents(call, span, change, rules_of(call, change), inner))
    return notes.on([change, *inner])


def rules_of(call: Call, change: Change) -> list[Rule]:
    """The rules that bind a change. Most commits of most repositories have none."""
    if not change.files or not (rules := rules_binding(change)):
        return []
    return following(rules, moved_patterns_of(call, knowledge_of(call, change.after.view)))


def _list_own_files(call: Call, span: Range, head: str | None) -> list[ChangedFile]:
    repository = call.repository(span.view)
    git = repository.git

    def since(base: str | None) -> list[ChangedFile]:
        if span.view.commit and base:
            return diffs.between(git, base, span.view.commit)
        return (
            diffs.staged(git, base) if span.is_staged else diffs.uncommitted(git, base, span.only)
        )

    files = since(span.base)
    for parent in repository.list_merging() if span.base == head and not span.view.commit else ():
        files = new_to_both(files, since(parent))
    return files


def _list_submodule_ranges(
    call: Call, outer: Range, own: Sequence[ChangedFile], notes: Notes
) -> Iterator[tuple[str, Range]]:
    """Each runs from the old pin to the new one or to the working tree.

    A submodule that was just added starts at its own HEAD, since its files are not new work.
    """
    view, moved = outer.view, {file.path: file for file in own if file.content == "gitlink"}
    live = {}
    if view.checkout and outer.is_read_from_disk():
        for path, declared in call.relations().declared_submodules(view.checkout).items():
            is_asked = not outer.only or any(paths.is_within(f, path) for f in outer.only)
            if is_asked and (checkout := call.decide(lambda r: r.checkout_of(declared))):  # noqa: B023
                live[str(path)] = call.view(checkout)
    for path in sorted({*live, *moved}):
        link = moved.get(path, ChangedFile(path, "modified", path))
        inner = live.get(path)
        if inner is None and link.old_id and link.new_id:
            from kontext.app.knowledge.revisions import pinned

            inner = pinned(call, view, path, link.new_id)
            if inner is None:
                notes.add(reasons.PIN_UNREADABLE(commit=link.new_id[:12], path=path))
        if inner is None:
            continue
        repository, base = call.repository(inner), link.old_id
        if base and not repository.objects.commit(base):
            notes.add(reasons.PIN_UNREADABLE(commit=base[:12], path=path))
            base = None
        only = [paths.beneath(path, file) for file in outer.only if paths.is_within(file, path)]
        base = base or inner.commit or repository.head().commit
        yield path, Range(inner, base, False, paths.join(outer.path, path), only)


def with_contents(
    call: Call, span: Range, change: Change, rules: Sequence[Rule], inner: Sequence[Change] = ()
) -> Noted[Change]:
    """Read what a patch does not tell: a text that git takes for binary, or a file moved in."""
    wanted: dict[str, ChangedFile] = {}
    if any(file.content == "binary" or file.status == "renamed" for file in change.files):
        for scope in scopes_of(change, rules):
            if scope.rule.entry.forbid or scope.rule.entry.require:
                binary = (f for f in scope.files if f.content == "binary" and f.status != "deleted")
                wanted |= {file.path: file for file in (*binary, *scope.moved_in)}
    notes, completed = Notes(), {}
    holders = {
        paths.join(part.path, file.path): (Range(part.after.view, part.base), file)
        for part in (inner if wanted else ())
        for file in part.files
        if not file.is_in_submodule
    }
    for file in wanted.values():
        holder, own = holders.get(paths.join(span.path, file.path), (span, file))
        if own.is_in_submodule:
            continue
        data = _read_new_contents(call, holder, own)
        if not isinstance(data, bytes):
            if file.content == "text" and data is FileError.TOO_LARGE:
                notes.add(review_reasons.NOT_CHECKED(path=file.path, cause=data))
        elif (text := decode(data)) is not None:
            added = (
                _find_added_runs(call, holder, own, text)
                if file.content == "binary"
                else file.added
            )
            completed[file.path] = file._replace(content="text", added=added, whole=text)
    return notes.on(change._replace(files=[completed.get(f.path, f) for f in change.files]))


def _read_new_contents(call: Call, span: Range, file: ChangedFile) -> bytes | FileError:
    if span.is_read_from_disk():
        read = call.reader(span.view).tree.read(file.path)
        return read.unwrap() if is_successful(read) else read.failure()
    return _read_blob(call, span, file.new_id or f"{span.view.commit or ':0'}:{file.path}")


def _find_added_runs(call: Call, span: Range, file: ChangedFile, text: str) -> list[Run]:
    old = _read_blob(call, span, file.old_id) if file.old_id else b""
    before = decode(old) if isinstance(old, bytes) else None
    return [] if before is None else added_runs(before, text)


def _read_blob(call: Call, span: Range, name: str) -> bytes | FileError:
    return get_content(read_blobs(call.repository(span.view).git, [name]), name)
