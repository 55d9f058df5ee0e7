"""The breaches in an agent's checkout, and who made them. Edits and turns are judged by these."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from kontext.adapters.cache import activity_log
from kontext.adapters.disk.files import read_change_time
from kontext.app.call import Call
from kontext.app.hooks.turn_memory import TurnMemory
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.links.renames import gather_moved_patterns
from kontext.app.review.before_after import read_knowledge_at_base
from kontext.app.review.rule_presence import find_branch_with_other_rules
from kontext.app.sharing.inheritance import read_inheritance
from kontext.domain.hosts.actors import Actor
from kontext.domain.knowledge.snapshot import ViewMode
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.review import turns, warnings
from kontext.domain.review.rules import Rule, collect_rules, follow_moved_paths
from kontext.domain.review.turns import Activity, LocatedBreach, TurnStart
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout

if TYPE_CHECKING:
    from kontext.app.review.violations import Judgement
    from kontext.domain.review.unchecked import Unchecked

_OF_UNKNOWN_ORIGIN = (
    "kontext: these changes break the team's rules, and kontext did not see who made them.\n"
    "What your scripts or tools wrote is yours. Anything else is the user's: leave it, and "
    "tell them."
)


class Review(NamedTuple):
    parts: list[Judgement]  # the outermost checkout's, and then its submodules'
    found: list[LocatedBreach]
    gaps: list[Unchecked]

    @property
    def files(self) -> list[str]:
        """The first part lists its submodules' files too."""
        return [file.path for part in self.parts[:1] for file in part.change.files]


def review_change(
    call: Call, outermost: Checkout, base: str | None, only: Sequence[str] = (), tip: str = ""
) -> Review:
    """Review the change from `base` to `tip`, or else to the working tree."""
    from kontext.app.review.changes import find_uncommitted_range
    from kontext.app.review.violations import find_binding_breaches
    from kontext.domain.review.unchecked import find_unchecked

    span = find_uncommitted_range(call, outermost)._replace(base=base, only=only)
    if tip:
        span = span._replace(view=span.view.at(ViewMode.REVISION, tip))
    if not is_successful(judged := find_binding_breaches(call, span)):
        return Review([], [], [mark_refused(judged.failure())])
    parts = judged.unwrap()
    found = [LocatedBreach(b, outermost.root, it.change.path) for it in parts for b in it.breaches]
    gaps = [gap for it in parts for gap in find_unchecked(it.change, it.rules, it.scopes)]
    return Review(parts, found, gaps)


def review_branch(call: Call, outermost: Checkout, tip: str, start: TurnStart) -> Review:
    """The breaches of the commits that lead to `tip`, and that the turn did not start with."""
    fork = start.base and call.repository(outermost).find_fork_point(tip, start.base)
    return review_change(call, outermost, fork, tip=tip) if fork else Review([], [], [])


def select_new_breaches(
    call: Call,
    turn: TurnMemory,
    outermost: Checkout,
    start: TurnStart,
    found: Sequence[LocatedBreach],
) -> list[LocatedBreach]:
    """Those that were not there at the start, and that git has not copied from elsewhere.

    A squash, a cherry-pick or a popped stash looks like new work, so its source is reviewed.
    """
    files = {each.file for each in start.breaches}
    gone = {file for file in files if not read_change_time(paths.join(outermost.root, file))}
    found = turns.drop_earlier_breaches(found, start.breaches, gone)
    log = read_log(call, turn, outermost) if found else []
    if not (names := turns.list_copied_revisions(log, turn.began, start)):
        return found
    from kontext.adapters.git.reflog import list_moves_since

    repository = call.repository(outermost)
    moves = list_moves_since(repository.git, start.positions.get(".", "")) or []
    sources = set(filter(None, map(repository.objects.commit, names)))
    sources -= {move.commit for move in moves if move.is_written}
    theirs = (review_branch(call, outermost, tip, start).found for tip in sources)
    return turns.drop_earlier_breaches(found, [it.trace for each in theirs for it in each], ())


def start_at_head(call: Call, outermost: Checkout) -> TurnStart:
    from kontext.adapters.git.reflog import read_position

    positions = {
        paths.strip_folder(outermost.root, each.root): read_position(call.repository(each).git)
        for each in (outermost, *call.submodule_checkouts(outermost))
    }
    return TurnStart(call.repository(outermost).head().commit, positions)


def is_to_blame(turn: TurnMemory, log: Sequence[Activity], each: LocatedBreach) -> bool:
    return turns.is_to_blame(turn.actor, find_authors(each, log))


def find_authors(each: LocatedBreach, log: Sequence[Activity]) -> set[Actor]:
    return turns.find_authors(each, read_file_time(each), log)


def read_file_time(each: LocatedBreach) -> int:
    return read_change_time(paths.join(each.root, each.file))


def log_activity(call: Call, outermost: Checkout, actor: Actor, *fields: object) -> None:
    log = activity_log.locate_log(call.repository(outermost).dirs.git_dir)
    activity_log.append_row([log], *actor, *fields)


def read_log(call: Call, turn: TurnMemory, outermost: Checkout) -> list[Activity]:
    """Edits from before the turn are left out, since the turn may have made the same ones again."""
    log = activity_log.locate_log(call.repository(outermost).dirs.git_dir)
    recent = activity_log.read_rows(log, max(turn.began - turns.LONGEST_COMMAND, 0))
    rows = filter(None, map(turns.parse_activity, recent))
    return [row._replace(edited={}) if row.time < turn.began else row for row in rows]


def list_rules(call: Call, checkout: Checkout) -> list[Rule]:
    """Its own and inherited ones, also as HEAD and the default branch have them."""
    known = read_knowledge(call, checkout)
    sources = read_inheritance(call, known, with_unpinned=False).sources
    rules = [r for each in sources for r in collect_rules(each, each)]
    has_knowledge = checkout.has_store or known.catalog.entries
    if has_knowledge and (
        own := collect_rules(read_knowledge_at_base(call, known, known.head), known)
    ):
        rules += follow_moved_paths(own, gather_moved_patterns(call, known))
    if ahead := find_branch_with_other_rules(call, checkout):
        tip = read_knowledge(call, known.view.at(ViewMode.DEFAULT_BRANCH, ahead.tip, ahead.branch))
        sources = read_inheritance(call, tip, with_unpinned=False).sources
        rules += [r for each in (tip, *sources) for r in collect_rules(each, each)]
    return rules


def mark_refused(cause: Refusal) -> Unchecked:
    from kontext.domain.review.unchecked import mark_unchecked

    return mark_unchecked(".", cause)


def describe_breaches(
    call: Call,
    turn: TurnMemory,
    opening: str,
    found: Sequence[LocatedBreach],
    checkouts: Iterable[Checkout],
) -> str:
    """`opening` says that the agent made them, so it heads only those that its edits show."""
    from_home = {each.root: call.relations().relative_path(each.root) for each in found}
    logs = {each.root: read_log(call, turn, each) for each in checkouts if each.root in from_home}
    own = [
        each
        for each in found
        if not each.branch and turns.is_made_by_edit(each, read_file_time(each), logs[each.root])
    ]
    others = [each for each in found if each not in own]
    texts = (
        warnings.format_warning(opening, own, from_home),
        warnings.format_warning(
            _OF_UNKNOWN_ORIGIN, others, from_home, remedy="Mend what is yours."
        ),
    )
    return "\n\n".join(filter(None, texts))
