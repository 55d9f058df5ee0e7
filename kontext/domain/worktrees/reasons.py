"""Every refusal and note of the `worktree` commands."""

from kontext.domain.refusals import Reason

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
