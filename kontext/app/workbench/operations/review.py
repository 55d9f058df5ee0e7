"""The `review` of a task's checkout, narrowed to what the task wrote."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from pyrsistent import pvector
from returns.result import Result, Success

from kontext.adapters.disk.files import WorkingTree
from kontext.adapters.git.snapshots import read_changed_lines, read_file_versions
from kontext.app.call import Call
from kontext.app.projects.store import open_projects
from kontext.app.requests import Request, argument
from kontext.app.review.changes import Range, find_range
from kontext.app.review.review import Review, ReviewRequest
from kontext.app.review.rule_sources import find_default_target
from kontext.app.tasks.changes import ChangesRequest, TaskChanges, TaskHistory
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.projects import reasons
from kontext.domain.records.globs import FileIndex
from kontext.domain.refusals import Refusal
from kontext.domain.review.change import has_made_breach
from kontext.domain.review.file_text import decode_version
from kontext.domain.review.report import Violation
from kontext.domain.routing import paths


class TaskReviewRequest(Request[Review]):
    id: str = argument("The task's id.")

    def run(self, call: Call) -> Result[Review, Refusal]:
        return Result.do(
            _narrow_review(_keep_own_lines(call, whole, history, changes), _name_files(changes))
            for store in open_projects(call)
            for task in store.task(self.id)
            for history in Success(TaskHistory(call, store, task))
            for changes in Success(ChangesRequest(self.id).show(call, task, history))
            for checkout in call.place_of(task.checkout).bind(call.target_at)
            for span in find_range(call, call.view(checkout), changes.base)
            for whole in ReviewRequest().review_range(call, checkout, _aim_at_default(call, span))
        )


def _aim_at_default(call: Call, span: Range) -> Range:
    """A task starts at a commit of its own branch, yet what the default branch adopted binds it."""
    target, fork = find_default_target(call, span.view)
    return span._replace(target=target, target_fork=fork) if target else span


def _name_files(changes: TaskChanges) -> set[str]:
    return {path for file in changes.files for path in (file.path, file.old_path) if path}


def _keep_own_lines(
    call: Call, review: Review, history: TaskHistory, changes: TaskChanges
) -> Review:
    """A file that the task changed may also have lines that were written outside its turns."""
    root, read_lines = review.repo.root, cache(read_changed_lines)
    files = {paths.join(it[-1].span.checkout, it[-1].difference.path): it for it in history.files}

    def is_own(found: Violation) -> bool:
        # It is not quoted if the disk has another line there than git saw, as after a filter.
        if found.rule == "forbid" and not found.text:
            return True
        text = WorkingTree(root).read(found.file).map(decode_version).value_or("")
        line = dict(enumerate(text.split("\n"), 1)).get(found.line)
        if not (line and (parts := files.get(paths.join(root, found.file)))):
            return True
        git = history.gits[parts[0].span.checkout]
        versions = [
            version
            for span, difference in parts
            for version in read_lines(git, span)
            if version.path == difference.path
        ]
        # A rename answers for the lines that the task found, and not for those put in later.
        if found.rule == "forbid" and line not in read_file_versions(git, parts[0])[0].split("\n"):
            versions = [version._replace(status="modified") for version in versions]
        return not versions or has_made_breach(found.rule, line, versions)

    violations = pvector(filter(is_own, review.violations))
    for file in changes.files:
        if file.doubt and any(each.file == file.path for each in violations):
            call.notes.add(reasons.CHANGE_IN_DOUBT(file=file.path, doubt=file.doubt))
    return replace(review, violations=violations, waived=pvector(filter(is_own, review.waived)))


def _narrow_review(review: Review, files: set[str]) -> Review:
    """The checkout may also hold the person's own work, or another task's."""
    places = [paths.join(review.repo.root, file) for file in files]

    def governs_one(entry: ListedEntry) -> bool:
        own = (
            paths.strip_folder(entry.root, it) for it in places if paths.is_within(it, entry.root)
        )
        return bool(FileIndex(own).covered_by(entry.paths))

    if files.issuperset(review.files):
        return review
    others = set(review.files) - files
    return replace(
        review,
        files=pvector(sorted(files)),
        violations=pvector(each for each in review.violations if each.file in files),
        waived=pvector(each for each in review.waived if each.file in files),
        unchecked=pvector(
            each
            for each in review.unchecked
            if files and not (each.what in others and each._is_about_its_lines)
        ),
        knowledge=pvector(each for each in review.knowledge if each.file in files),
        broken=pvector(b for b in review.broken if any(f"`{f}`" in b.cause for f in files)),
        problems=pvector(each for each in review.problems if each.file in files),
        governing=pvector(filter(governs_one, review.governing)),
        cited=pvector(),  # the report does not say which file cites each
    )
