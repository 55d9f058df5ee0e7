"""Every refusal and note of the `worktree` commands."""

from collections.abc import Sequence

from kontext.domain.refusals import Reason

_MOST_NAMED = 8


def name_some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


# Naming

NO_WORKTREE = Reason(
    "not_found",
    "No worktree of this clone has the folder name, branch or path `{which}`.",
    "`kontext worktree list` shows them.",
)
AMBIGUOUS_WORKTREE = Reason(
    "ambiguous_worktree", "`{which}` names several worktrees.", "Give one's path: {roots}."
)
IS_MAIN_CHECKOUT = Reason(
    "bad_argument",
    "{root} is the clone's main checkout.",
    "Name a linked worktree; `kontext worktree list` shows them.",
)

# Adding

BAD_NAME = Reason(
    "bad_name", "`{name}` is not a valid name for a branch.", "Choose one such as `fix-rounding`."
)
BRANCH_TAKEN = Reason("name_taken", "The branch `{branch}` exists.", "Choose another name.")
BRANCH_IN_THE_WAY = BRANCH_TAKEN._replace(
    cause="The branch `{other}` exists, and git cannot have `{branch}` beside it."
)
FOLDER_TAKEN = Reason("name_taken", "{root} exists.", "Choose another name or path.")
FOLDER_OF_A_TASK = FOLDER_TAKEN._replace(
    cause="A task has used {root}, and its agent's history is filed under that folder."
)
NO_START = Reason(
    "bad_revision",
    "`{revision}` names no commit in {root}.",
    "Make a first commit, or give a branch or a commit with --from.",
)
PIN_MISSING = Reason(
    "pin_missing",
    "The submodule `{path}` is pinned at {pin}, which none of this clone's repositories has.",
    "Fetch that commit into the submodule, and try again.",
)
NEVER_CLONED = Reason(
    "uninitialized",
    "The submodule `{path}` was left empty, since this clone does not have its pinned commit.",
    "Fetch it in the main checkout with `git submodule update --init`, "
    "then run `kontext worktree init`.",
)

# Landing

NO_TARGET = Reason(
    "no_target", "{root} has no other local branch to land on.", "Name one with --into."
)
NO_SUCH_TARGET = Reason(
    "no_target",
    "There is no local branch `{branch}`.",
    "Make it with `git branch`, or name another with --into.",
)
EMPTY_MESSAGE = Reason("bad_argument", "The message is empty.", "Say what the work does.")
UNDER_WAY = Reason(
    "in_progress", "A {operation} is under way in {root}.", "Finish or abort it, and try again."
)
UNCOMMITTED = Reason(
    "uncommitted_changes",
    "{root} has uncommitted work: {files}.",
    "Commit it, or give --message to have it committed.",
)
WOULD_LEAK = Reason(
    "secret_found",
    "Nothing was committed, since the work in {root} would add secrets: {files}.",
    "Delete each secret, or have git ignore its file and unstage that. "
    "If one is meant to be shared, commit it yourself. Then land again.",
)
CONFLICT = Reason(
    "conflict",
    "These conflict with {target}: {files}.",
    "In {root}, merge {target}, resolve them, commit, and land again. For a file of a submodule, "
    "merge in that submodule the commit that `git rev-parse {target}:SUBMODULE` prints.",
)
WORKTREE_IN_THE_WAY = Reason(
    "worktree_in_the_way",
    "Merging {target} would overwrite ignored files or hidden edits in {root}: {files}.",
    "Move them aside, and land again.",
)
UNDECLARED_GITLINK = Reason(
    "pin_missing",
    "The work pins {paths} in {root}, but .gitmodules has no such submodule, "
    "so nobody could check it out.",
    "In the worktree, declare it with `git submodule add` or drop it with `git rm --cached`, "
    "commit, and land again.",
)
SUBMODULE_LEFT = Reason(
    "submodule_left",
    "The landing moved or deleted a submodule, and its old folder may hold work: {folder}.",
    "Take what you need from it and delete it. Then run `git submodule update` in {root}.",
)
STRAYS = Reason(
    "not_landed",
    "These cannot land, since each is a clone or the folder of an empty submodule: {folders}.",
    "Declare a clone with `git submodule add`, or delete its .git. "
    "Fill a submodule with `kontext worktree init`.",
)
CHANGED_MEANWHILE = Reason(
    "uncommitted_changes",
    "{root} changed during the landing, so what was checked is not what would land: {files}.",
    "A check, a hook or an agent changed it. Commit or undo that, and land again.",
)
REVIEW_FAILED = Reason(
    "review_failed",
    "The review against {target} did not pass: {findings}.",
    "For the whole report, run in {root}: kontext review --base {target}",
)
RULES_LIFTED = Reason(
    "rules_lifted",
    "The work retires {refs}: {outcome}.",
    "Make sure that the team agrees before you push.",
)
CHECK_FAILED = Reason(
    "check_failed",
    "`{command}` ended with status {status}: {output}",
    "The merged result is in {root}. Mend it there, and land again.",
)
TARGET_IN_THE_WAY = Reason(
    "target_in_the_way",
    "The landing would overwrite uncommitted or ignored files in {root}: {files}.",
    "Commit them or move them aside, and land again.",
)
TARGET_BUSY = Reason(
    "target_in_the_way",
    "A {operation} is under way in {root}, which has the target.",
    "Finish or abort it, and land again.",
)
TARGET_UNPINNED = Reason(
    "target_in_the_way",
    "The submodule {root} has commits that the target does not pin.",
    "Commit its gitlink, or check out its pin, and land again.",
)
TARGET_MOVED = Reason("target_in_the_way", "{target} moved during the landing.", "Land again.")
INTERRUPTED = Reason(
    "landing_interrupted",
    "The landing of {root} on {target} was interrupted, and nothing is lost. {cause}",
    "Land it again to finish, with: kontext worktree land {quoted} --into {target}",
)
STILL_RUNNING = Reason(
    "landing_interrupted",
    "A git command of an interrupted landing or removal is still running in {root}.",
    "Let it or its hook end, and repeat this command.",
)
FINISHED_ANOTHER = Reason(
    "landing_finished",
    "The interrupted landing of {root} was finished first.",
    "Push these as well: {branches}.",
)
CHECK_NOT_RUN = Reason(
    "check_not_run", "A dry run merges nothing, so the check was not run.", "A landing runs it."
)

# Removing

NOT_LANDED = Reason(
    "not_landed",
    "{root} has work that has not landed on {target}: {files}.",
    "Land it, or give --discard; it can then be restored for 30 days.",
)
LOCKED = Reason(
    "locked", "{root} is locked.", "If nobody uses it, run `git worktree unlock` on it."
)
HOLDS_A_WORKTREE = Reason(
    "nested_worktree", "{root} holds another worktree, {nested}.", "Remove or move that one first."
)
TASK_RUNS_THERE = Reason(
    "task_busy", "{id} is running in {root}.", "Wait for it, or run: kontext task cancel {id}"
)
CACHES_THINNED = Reason(
    "not_kept",
    "These folders are tagged as caches, so their files over 1 MiB were not kept: {folders}.",
    "After a restore, delete them and build again.",
)
BULK_KEPT = Reason(
    "large_files_kept",
    "{mebibytes} MiB of large ignored files are kept in {folder}: {files}.",
    "To free the space sooner, delete them there. The rest can still be restored.",
)
FILES_NOT_COPIED = Reason(
    "io_error",
    "{root} was not removed, since its files could not be kept in {folder}: {cause}.",
    "Make room there, or delete the ignored files that you do not need, and try again.",
)
BRANCH_KEPT = Reason(
    "branch_kept",
    "The branch `{branch}` was kept.",
    "It is the default branch, or another worktree needs it.",
)
EARLIER_REMOVAL = Reason(
    "earlier_removal",
    "An earlier worktree of this name is kept too.",
    "To get that one, run: kontext worktree restore {id}",
)
NOTHING_TO_RESTORE = Reason(
    "not_found",
    "No worktree named `{name}` was removed in the last 30 days.",
    "Those that can be restored: {names}.",
)
RESTORE_OVER_FOLDER = FOLDER_TAKEN._replace(next_step="Move or remove it, and try again.")
RESTORE_OVER_BRANCH = BRANCH_TAKEN._replace(next_step="Rename it, and try again.")
RESTORED_DETACHED = Reason(
    "branch_kept",
    "The branch `{branch}` has moved or is in use, so the worktree is on no branch.",
    "Give it one with `git switch -c`.",
)
