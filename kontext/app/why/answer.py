"""What `why` answers, and its text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.app.answers import Answer
from kontext.domain.history.commit import Commit
from kontext.domain.history.lineage import parse_pull_request
from kontext.domain.history.ranking import LineRelation
from kontext.domain.knowledge.listing import ListedEntry, quote_title, render_with_summary
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.citing_files import CitingFile
from kontext.domain.links.listing import RelatedEntry, drop_link_reasons, format_related_entry
from kontext.domain.routing.path_arguments import Lines, describe_lines
from kontext.domain.routing.relations import Repo
from kontext.domain.secrets.redaction import redact
from kontext.domain.text import fit_line

MOST_SHOWN = 10
_FEW = 5
_NEXT_DOOR = "Cited in the clones nearby"


@dataclass(frozen=True, slots=True)
class ListedCommit:
    ref: str
    commit: str
    subject: str
    author: str
    date: str
    lines: PVector[Lines]  # in blame: the ranges that it last changed
    _title: str = field(default="", repr=False, compare=False)  # of the pull request that it merged
    _bearing: LineRelation = field(default=LineRelation.OWN, repr=False, compare=False)


@dataclass(frozen=True)
class Why(Answer):
    repo: Repo
    entries: PVector[ListedEntry]
    blame: PVector[ListedCommit]
    commits: PVector[ListedCommit]
    related: PVector[RelatedEntry] = pvector()
    _is_of_whole_path: bool = field(default=False, repr=False)
    _: KW_ONLY
    cited_by: PVector[CitingFile] = pvector()  # for a record: files in the clones nearby

    def _lines(self) -> Iterator[str]:
        blame, commits = self.blame, self.commits
        if self._is_of_whole_path:  # a whole file's blame is only a list of line numbers
            newest = sorted(blame, key=lambda each: each.date)[-1:] if not commits else []
            blame, commits = pvector(replace(c, lines=pvector()) for c in newest), commits[:_FEW]
        blamed = {each.commit for each in blame[:MOST_SHOWN]}
        # Where blame is cut short, a row below may be the only one for its change.
        repeated = LineRelation.BLAMED if len(blame) <= MOST_SHOWN else None
        rest = [c for c in commits if c.commit not in blamed and c._bearing is not repeated]
        own = [each for each in rest if each._bearing is not LineRelation.ELSEWHERE]
        others = [] if blame or own else rest[:_FEW]
        linked = {entry.ref for entry in self.related}
        entries = [entry for entry in self.entries if entry.ref not in linked]
        next_door = _NEXT_DOOR
        if self.cited_by and any(entry.ref != self.cited_by[0].ref for entry in entries):
            next_door += f": {self.cited_by[0].ref}"
        parts = {
            "Entries": [render_with_summary(entry) for entry in entries],
            next_door: [fit_line(each.place) for each in self.cited_by],
            "Related": [format_related_entry(entry) for entry in self.related],
            "Last changed by": [_format_commit(each) for each in blame],
            "History": [_format_commit(each) for each in own],
            "Elsewhere in the file": [_format_commit(each) for each in others],
        }
        for heading, lines in parts.items():
            most = 3 * MOST_SHOWN if heading in ("Entries", "Related", next_door) else MOST_SHOWN
            yield from [f"## {heading}", *(f"- {line}" for line in lines[:most])] if lines else ()
            yield from (
                [f"- {len(lines) - most} more; narrow the target"] if len(lines) > most else ()
            )
        if not any(parts.values()):
            yield "No entry or commit explains it."


def _format_commit(each: ListedCommit) -> str:
    where = f"; {describe_lines(each.lines)}" if each.lines else ""
    title = quote_title(each._title or each.subject)
    return f"{each.ref} {title} ({quote_title(each.author)}, {each.date}{where})"


def list_commit(
    knowledge: CheckoutKnowledge,
    commit: Commit,
    lines: Sequence[Lines] = (),
    bearing: LineRelation = LineRelation.OWN,
) -> ListedCommit:
    ref, author = knowledge.view.commit_ref(commit.id), fit_line(commit.author)
    request = parse_pull_request(commit.message, commit.parents)
    date, allowed = commit.time[:10], knowledge.settings.allowed_secrets
    subject = redact(commit.subject, allowed)[0]
    title = redact(request.title, allowed)[0] if request else ""
    return ListedCommit(ref, commit.id, subject, author, date, pvector(lines), title, bearing)


def build_why(
    repo: Repo,
    entries: Sequence[ListedEntry],
    blamed: Sequence[ListedCommit],
    commits: Sequence[ListedCommit],
    behind: Sequence[RelatedEntry] = (),
) -> Why:
    """`behind` are the entries that the commits are about. Any that only they bring say why."""
    unique = {entry.ref: entry for entry in entries}
    related = {entry.ref: entry for entry in behind if entry.ref not in unique}.values()
    listed = [*unique.values(), *map(drop_link_reasons, related)]
    return Why(repo, pvector(listed), pvector(blamed), pvector(commits), pvector(related))


def add_related(why: Why, related: Sequence[RelatedEntry]) -> Why:
    """These come first, and keep their own reasons."""
    refs = {entry.ref for entry in related}
    return replace(why, related=pvector([*related, *(e for e in why.related if e.ref not in refs)]))
