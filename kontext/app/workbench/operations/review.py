"""The `review` of a task's checkout, narrowed to the files that the task changed."""

from __future__ import annotations

from dataclasses import replace

from pyrsistent import pvector
from returns.result import Result

from kontext.app.call import Call
from kontext.app.projects.store import open_projects
from kontext.app.requests import Request, argument
from kontext.app.review.changes import Range, find_range
from kontext.app.review.review import Review, ReviewRequest
from kontext.app.review.rule_sources import find_default_target
from kontext.app.tasks.changes import ChangesRequest
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.records.globs import FileIndex
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths


class TaskReviewRequest(Request[Review]):
    id: str = argument("The task's id.")

    def run(self, call: Call) -> Result[Review, Refusal]:
        return Result.do(
            _narrow_review(whole, {p for it in changes.files for p in (it.path, it.old_path) if p})
            for task in open_projects(call).bind(lambda store: store.task(self.id))
            for changes in ChangesRequest(self.id).run(call)
            for checkout in call.place_of(task.checkout).bind(call.target_at)
            for span in find_range(call, call.view(checkout), changes.base)
            for whole in ReviewRequest().review_range(call, checkout, _aim_at_default(call, span))
        )


def _aim_at_default(call: Call, span: Range) -> Range:
    """A task starts at a commit of its own branch, yet what the default branch adopted binds it."""
    target, fork = find_default_target(call, span.view)
    return span._replace(target=target, target_fork=fork) if target else span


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
