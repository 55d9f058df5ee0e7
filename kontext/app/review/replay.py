"""One entry's rules, run over past commits."""

from collections.abc import Iterator, Sequence

from pyrsistent import pvector
from returns.result import Failure, Result, Success

from kontext.adapters import clock
from kontext.adapters.git import diffs, directories, history
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.reading.candidates import find_candidate
from kontext.app.reading.references import find_entry_quietly
from kontext.app.review.changes import find_range
from kontext.app.review.violations import judge_change, report_violations
from kontext.domain.history.commit import Commit
from kontext.domain.inbox.promotion import make_entry
from kontext.domain.inbox.snapshot import InboxEntry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, ViewMode
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import FileIndex
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.review import reasons
from kontext.domain.review.change import CheckoutChange
from kontext.domain.review.report import (
    Replay,
    StoppedCommit,
    Violation,
    describe_violations,
)
from kontext.domain.review.rules import Rule
from kontext.domain.routing.paths import RepoPath
from kontext.domain.routing.topology import Checkout
from kontext.domain.secrets.redaction import redact
from kontext.domain.text import format_count

MOST_COMMITS = 500
_BATCH = 50
_MOST_PATHSPECS = 500


def replay_named_rule(
    call: Call, name: str, base: str | None
) -> Result[tuple[Checkout, Replay], Refusal]:
    """Replay the rules of an entry or a candidate, over the commits since `base` if it is given."""
    return Result.do(
        (checkout, _replay_rule(call, knowledge, rule, since))
        for checkout, knowledge, rule in _find_rule(call, name)
        for _ in (
            Success(None) if rule.entry.has_rules else Failure(reasons.NO_RULES(ref=rule.ref))
        )
        for since in (
            find_range(call, knowledge.view, base).map(lambda span: span.base)
            if base
            else Success(None)
        )
    )


def _find_rule(call: Call, name: str) -> Result[tuple[Checkout, CheckoutKnowledge, Rule], Refusal]:
    entry = find_entry_quietly(call, name, call.dir).map(
        lambda it: (it.checkout, it.knowledge, Rule(it.ref, it.entry, it.knowledge.catalog))
    )
    if is_successful(entry):
        return entry

    def of_candidate(found: InboxEntry) -> tuple[Checkout, CheckoutKnowledge, Rule]:
        knowledge, file = read_knowledge(call, found.inbox.checkout), RepoPath(found.candidate.id)
        unwritten = make_entry(found.candidate.draft, file, "frontmatter", clock.read_today())
        return found.inbox.checkout, knowledge, Rule(found.ref, unwritten, knowledge.catalog)

    candidate = find_candidate(call, name).map(of_candidate)
    return candidate if is_successful(candidate) or name.startswith("inbox:") else entry


def summarize_replay(call: Call, knowledge: CheckoutKnowledge, entry: Entry) -> None:
    rule = Rule(knowledge.ref(entry), entry, knowledge.catalog)
    if found := call.notes.attempt(lambda: _replay_rule(call, knowledge, rule, quotes=False), None):
        stopped, examined = len(found.commits), format_count(found.examined, "commit")
        call.notes.add(reasons.WOULD_HAVE_STOPPED(ref=rule.ref, stopped=stopped, examined=examined))


def _replay_rule(
    call: Call,
    knowledge: CheckoutKnowledge,
    rule: Rule,
    base: str | None = None,
    *,
    quotes: bool = True,
) -> Replay:
    """Judge each commit alone, as the pre-commit hook would have. Merges are left out."""
    git, view = call.repository(knowledge.view).git, knowledge.view
    rule = rule._replace(root=view.root)
    span = f"{base}..{knowledge.head}" if base else knowledge.head
    commits = history.read_range(git, span, MOST_COMMITS) if span and knowledge.head else []
    if directories.is_shallow(view.dirs):  # its oldest commit seems to add every file
        commits = [commit for commit in commits if commit.parents]
    governed = FileIndex({file for commit in commits for file in commit.files}).covered_by(
        rule.entry.paths or ["**"]
    )
    suspects = [commit for commit in commits if not governed.isdisjoint(commit.files)]
    stopped = []
    for done in range(0, len(suspects), _BATCH):
        call.session.progress("Replaying commits", done, len(suspects))
        batch = suspects[done : done + _BATCH]
        for c, found in _judge_commits(call, knowledge, rule, batch, governed, quotes=quotes):
            subject = redact(c.subject, knowledge.settings.allowed_secrets)[0]
            facts = (view.commit_ref(c.id), c.id, subject, c.author, c.time[:10])
            stopped += [StoppedCommit(*facts, pvector(found))] if found else []
    return Replay(rule.ref, len(commits), pvector(stopped))


def _judge_commits(
    call: Call,
    knowledge: CheckoutKnowledge,
    rule: Rule,
    commits: Sequence[Commit],
    governed: set[str],
    *,
    quotes: bool,
) -> Iterator[tuple[Commit, list[Violation]]]:
    only = sorted(governed.intersection(file for commit in commits for file in commit.files))
    git, ids = call.repository(knowledge.view).git, [commit.id for commit in commits]
    patches = diffs.diff_each_commit(git, ids, only if len(only) <= _MOST_PATHSPECS else ())
    for commit in commits:
        files = patches.get(commit.id, [])
        then = knowledge._replace(view=knowledge.view.at(ViewMode.REVISION, commit.id))
        change = CheckoutChange(then, then, f"{commit.id}~1", files, earlier=commit.files)
        change, _, _, breaches = judge_change(call, change, [rule])
        unwaived = [each for each in breaches if not each.is_waived]
        if quotes:
            yield commit, report_violations(call, change, unwaived)
        else:
            yield commit, list(describe_violations(change, unwaived, {}))
