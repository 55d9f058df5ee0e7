"""`worktree land`: commit, predict, merge, gate, and fast-forward the target."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.git import checkouts, submodules, worktrees
from kontext.adapters.git.journal import Delivery, Journal, open_journal
from kontext.adapters.git.prediction import Predictor
from kontext.adapters.git.submodule_folders import settle_submodules
from kontext.adapters.git.work import read_work
from kontext.adapters.git.worktrees import PlainGit
from kontext.adapters.processes import run_command
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.requests import Request, argument
from kontext.app.table import perform
from kontext.app.worktrees import finding, merging
from kontext.app.worktrees.delivery import Target, finish_delivery, list_left_submodules
from kontext.app.worktrees.leaks import find_leaks
from kontext.domain.history.default_branch import LOCAL
from kontext.domain.reasons import BAD_ARGUMENT
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing.paths import basename, join
from kontext.domain.routing.topology import Checkout
from kontext.domain.worktrees import reasons
from kontext.domain.worktrees.landing import Landed, plan_commits, plan_merges

_CHECK_SECONDS = 24 * 3600
_SHOWN_OUTPUT = 580
_MOST_LISTED = 50

Outcome = Result[list[Landed], Refusal]


@dataclass(frozen=True, kw_only=True)
class Landing(Answer):
    landed: PVector[Landed]  # in the order to push
    dry_run: bool = False
    committed: PVector[str] = pvector()  # the files that the message commits

    def _lines(self) -> Iterable[str]:
        if self.dry_run and self.committed:
            yield "Would commit:"
            yield from (self._inline(f"- {file}") for file in self.committed[:_MOST_LISTED])
            if (more := len(self.committed) - _MOST_LISTED) > 0:
                yield f"- {more} more: `--json` lists all"
        if not self.landed:
            yield "Nothing to land: the target has it all."
            return
        yield "Would land:" if self.dry_run else "Landed. Push in this order:"
        for it in self.landed:
            span = f"{(it.before or 'new')[:10]}..{(it.after or 'new commit')[:10]}"
            yield self._inline(f"- {it.owner}: {it.branch} {span}")


class WorktreeLandRequest(Request[Landing]):
    which: str = argument(finding.WHICH_HELP, positional=True)
    _: KW_ONLY
    into: str | None = argument("The branch to land on, if not its target.", default=None)
    message: str | None = argument("Commit its uncommitted work with this message.", default=None)
    check: str | None = argument("A shell command that the merged result must pass.", default=None)
    dry_run: bool = argument("Say what would land, and commit nothing.", default=False)

    def run(self, call: Call) -> Result[Landing, Refusal]:
        if self.message is not None and not self.message.strip():
            return Failure(reasons.EMPTY_MESSAGE())
        if "\0" in (self.check or ""):
            return Failure(BAD_ARGUMENT(name="check", value=self.check, wanted="a shell command"))
        return finding.find_linked_worktree(call, self.which).bind(lambda it: self._land(call, it))

    def _land(self, call: Call, checkout: Checkout) -> Result[Landing, Refusal]:
        git = finding.open_git(call, checkout)
        worktree = finding.describe_worktree(call, git)
        target = self.into or worktree.target
        if target is None or target == worktree.branch:
            return Failure(reasons.NO_TARGET(root=worktree.root))
        if not worktrees.is_valid_branch_name(git, target) or not git.resolve(LOCAL + target):
            return Failure(reasons.NO_SUCH_TARGET(branch=target))
        with open_journal(git) as journal:
            if target != worktree.target and not self.dry_run:
                worktrees.record_landing(git.dirs, target)
            lander = _Lander(self, call, journal, git, target)
            outcome = lander.land()
            for landed in outcome.value_or([]):
                for folder in list_left_submodules(git, landed) if not self.dry_run else ():
                    call.notes.add(reasons.SUBMODULE_LEFT(folder=folder, root=landed.owner))
            if strays := read_work(call.repositories, git.dirs).list_strays():
                call.notes.add(reasons.STRAYS(folders=reasons.name_some(strays)))
        committed = pvector(sorted(lander.committed))
        return outcome.map(
            lambda it: Landing(landed=pvector(it), dry_run=self.dry_run, committed=committed)
        )


@dataclass(frozen=True)
class _Lander:
    request: WorktreeLandRequest
    call: Call
    journal: Journal
    git: PlainGit
    target: str
    committed: list[str] = field(default_factory=list)

    @property
    def root(self) -> str:
        return self.git.dirs.root

    def land(self) -> Outcome:
        return Result.do(
            _join_landings(earlier, later)
            for earlier in self._finish_earlier()
            for later in self._land_onto(self.git.resolve(LOCAL + self.target) or "")
        )

    def _finish_earlier(self) -> Outcome:
        delivery = self.journal.read_delivery(self.target)
        if delivery is None or self.request.dry_run:
            return Success([])
        finished = finish_delivery(self.journal, self.git, delivery)
        if delivery.root == self.root or not (landed := finished.value_or(None)):
            return finished
        branches = ", ".join(f"{each.branch} in {each.owner}" for each in landed)
        self.call.notes.add(reasons.FINISHED_ANOTHER(root=delivery.root, branches=branches))
        return Success([])

    def _land_onto(self, tip: str) -> Outcome:
        holder = checkouts.find_checkout_on(self.git, self.target)
        if holder and (operation := checkouts.find_operation(holder.dirs)):
            return Failure(reasons.TARGET_BUSY(operation=operation, root=holder.dirs.root))
        if not (self.request.dry_run or checkouts.find_operation(self.git.dirs)):
            self._fill_submodules()  # git shows no file that is in an empty submodule's folder
        committed = self._commit_work(tip)
        if not is_successful(committed):
            return Failure(committed.failure())
        is_committed = committed.unwrap()
        if self._has_landed(tip, is_committed):
            return Success([])
        with Predictor(use_drivers=True) as predictor:
            ours = self._snapshot(predictor, is_committed)
            if files := self._find_conflicts(predictor, ours, tip):
                named = reasons.name_some(files)
                return Failure(reasons.CONFLICT(root=self.root, target=self.target, files=named))
            if self.request.dry_run:
                changed = predictor.list_changes(self.git, ours, tip)
                return self._foresee(tip, changed, is_committed)
        return Result.do(
            landed
            for after in self._merge_target(tip)
            for target in Success(Target(self.git, self._describe_delivery(tip, after)))
            for _ in self._review(tip)
            for _ in self._check()
            for _ in self._require_unchanged(after)
            for _ in self._require_unmoved(tip)
            for advances in target.plan()
            for landed in target.deliver(self.journal, advances)
        )

    def _snapshot(self, predictor: Predictor, is_committed: bool) -> str:
        if is_committed:
            return self._read_head()
        return predictor.snapshot(read_work(self.call.repositories, self.git.dirs))

    def _find_conflicts(self, predictor: Predictor, ours: str, tip: str) -> list[str]:
        """A conflict that a merge in its submodule has resolved is over, pinned or not."""
        if not (files := predictor.find_conflicts(self.git, ours, tip)):
            return []
        parts = merging.read_part(self.git, self._read_head(), tip).walk()
        if any(part.has_unpinned_merge for part in parts):
            merged = self._snapshot(predictor, is_committed=False)
            return predictor.find_conflicts(self.git, merged, tip)
        return files

    def _has_landed(self, tip: str, is_committed: bool) -> bool:
        """Merging work that was squashed or rebased would bring its commits a second time."""
        if is_committed and checkouts.contains(self.git, tip, self._read_head()):
            return True
        # A merge driver that keeps one side would make any work seem to add nothing.
        with Predictor(use_drivers=False) as predictor:
            ours = self._snapshot(predictor, is_committed)
            return predictor.has_landed(self.git, ours, tip) and bool(
                predictor.list_changes(self.git, ours, tip)
            )

    def _read_head(self) -> str:
        return self.git.resolve("HEAD") or ""

    def _name_branch(self) -> str:
        return self.git.read_branch() or basename(self.git.dirs.git_dir)

    def _describe_delivery(self, tip: str, after: str) -> Delivery:
        return Delivery(self.root, self._name_branch(), self.target, tip, after)

    def _commit_work(self, tip: str) -> Result[bool, Refusal]:
        """False if a dry run has left work uncommitted."""
        message = self.request.message
        work = merging.read_part(self.git, self._read_head(), tip)
        plan = plan_commits(work, self.root, message)
        if not (steps := plan.value_or(None)):
            return plan.map(lambda _: True)
        if leaks := sorted(find_leaks(self.call, self.git, work)):
            return Failure(reasons.WOULD_LEAK(root=self.root, files=reasons.name_some(leaks)))
        self.committed.extend(join(part.path, it) for part in work.walk() for it in part.edited)
        if self.request.dry_run:
            return Success(False)
        merging.perform_steps(self.journal, self.git, steps, message or "")
        # A hook may have changed files, and the gates must judge exactly what lands.
        left = merging.read_part(self.git, self._read_head(), tip)
        return plan_commits(left, self.root, None).map(lambda _: True)

    def _plan_merges(self, tip: str) -> Result[Sequence[merging.Step], Refusal]:
        head = self._read_head()
        steps = plan_merges(merging.read_sides(self.git, head, head, tip))
        if files := merging.find_hidden_in_the_way(self.git, steps):
            named = reasons.name_some(files)
            return Failure(
                reasons.WORKTREE_IN_THE_WAY(root=self.root, target=self.target, files=named)
            )
        return Success(steps)

    def _merge_target(self, tip: str) -> Result[str, Refusal]:
        def merge(steps: Sequence[merging.Step]) -> str:
            message = f"Merge branch '{self.target}' into {self._name_branch()}"
            before = self._read_head()
            merging.perform_steps(self.journal, self.git, steps, message)
            if steps:
                settle_submodules(self.git, before)
                self._fill_submodules()
            return self._read_head()

        self._fill_submodules()
        return self._plan_merges(tip).map(merge)

    def _fill_submodules(self) -> None:
        """Pins are merged in their submodules, and the gates look into those."""
        worktrees.shelter_modules(
            self.git.dirs, expects_more=bool(submodules.list_pinned(self.git))
        )
        list(submodules.fill_submodules(self.git, self._name_branch(), adopts=False))

    def _foresee(self, tip: str, changed: Mapping[str, str], is_committed: bool) -> Outcome:
        if self.request.check:
            self.call.notes.add(reasons.CHECK_NOT_RUN())
        head = self._read_head()
        is_made = is_committed and checkouts.contains(self.git, head, tip)
        target = Target(self.git, self._describe_delivery(tip, head))
        return Result.do(
            landed
            for _ in self._plan_merges(tip)
            for _ in self._review(tip)
            for landed in target.foresee(changed, is_made=is_made)
        )

    def _review(self, tip: str) -> Result[None, Refusal]:
        from kontext.app.review.review import ReviewRequest

        result = perform(self.call.session, ReviewRequest(base=tip, fail=True, dir=self.root))
        if not is_successful(result):
            findings = [result.failure().message]
        elif (review := result.unwrap()).passed:
            if refs := review._list_lifted_rules():
                named, outcome = reasons.name_some(refs), review._describe_lifting()
                self.call.notes.add(reasons.RULES_LIFTED(refs=named, outcome=outcome))
            return Success(None)
        else:
            findings = [f"{it.file}:{it.line} breaks {it.ref}" for it in review.violations]
            findings += (f"{it.what} could not be checked ({it.reason})" for it in review.unchecked)
        named = reasons.name_some(findings)
        return Failure(reasons.REVIEW_FAILED(root=self.root, target=self.target, findings=named))

    def _check(self) -> Result[None, Refusal]:
        if command := self.request.check:
            environment = self.call.session.environment
            status, output = run_command(
                command, self.root, environment, _CHECK_SECONDS, is_users=True
            )
            if status != 0:
                end = output.strip()[-_SHOWN_OUTPUT:] or "it printed nothing."
                return Failure(
                    reasons.CHECK_FAILED(command=command, status=status, output=end, root=self.root)
                )
        return Success(None)

    def _require_unchanged(self, commit: str) -> Result[None, Refusal]:
        """The gates judge the files, which the check, a hook or an agent may have changed."""
        changed = merging.list_tracked_edits(self.git) if self._read_head() == commit else ["HEAD"]
        if changed:
            return Failure(
                reasons.CHANGED_MEANWHILE(root=self.root, files=reasons.name_some(changed))
            )
        return Success(None)

    def _require_unmoved(self, tip: str) -> Result[None, Refusal]:
        is_unmoved = self.git.resolve(LOCAL + self.target) == tip
        return Success(None) if is_unmoved else Failure(reasons.TARGET_MOVED(target=self.target))


def _join_landings(earlier: Sequence[Landed], later: Sequence[Landed]) -> list[Landed]:
    """One row for each branch, where finishing an interrupted landing was followed by another."""
    starts = {(each.owner, each.branch): each.before for each in earlier}
    joined = [replace(it, before=starts.pop((it.owner, it.branch), it.before)) for it in later]
    return [*(each for each in earlier if (each.owner, each.branch) in starts), *joined]
