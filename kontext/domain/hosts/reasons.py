"""Why setting up is refused, and what the doctor finds wrong."""

from kontext.domain.refusals import Reason

# init

STORE_ON_BRANCH = Reason(
    "store_elsewhere",
    "Branch {branch} already has a store, so a second was not started.",
    "Bring it here with `git merge {quoted}`, or start another with `kontext init --force`.",
)
STORE_IN_WORKTREE = STORE_ON_BRANCH._replace(
    cause="The worktree {root} already has a store, so a second was not started.",
    next_step="Commit it there and merge it here, or start another with `kontext init --force`.",
)
STORE_IN_HEAD = STORE_ON_BRANCH._replace(
    cause="HEAD has a store that is not checked out, so a second was not started.",
    next_step="Run `git sparse-checkout add .ai` in a sparse checkout, "
    "else `git checkout HEAD -- .ai`.",
)
STORE_IGNORED = Reason(
    "store_ignored",
    "git ignores {folder}/, so new entries would never reach the team.",
    "Remove the rule that this names: git check-ignore -v {probe}",
)

# connect

BAD_CONFIG = Reason(
    "bad_config",
    "{file} was left untouched: {cause}.",
    "Mend it, then run: kontext connect {host} --write",
)
BROKEN_CONFIG = BAD_CONFIG._replace(cause="{file} cannot be used: {cause}.")
NO_AGENT_HOOKS = Reason(
    "no_agent_hooks", "kontext has no agent hooks for {host}.", "It has them for {known}."
)
NOT_ON_PATH = Reason(
    "not_on_path",
    "`kontext` is not on PATH, so {who} cannot start it.",
    "Add its folder to PATH, or install it from its source with `uv tool install .`",
)
STALE_SERVER = Reason(
    "stale_config",
    "The server `kontext` in {file} does not start `kontext mcp` on this machine.",
    "Run: kontext connect {host} --write",
)
HALF_HOOKED = Reason(
    "incomplete_hooks",
    "{file} has only some of kontext's hooks.",
    "Run: kontext connect {host} --write --hooks",
)

# git hooks

HOOKS_MANAGED = Reason(
    "hooks_managed", "{cause} the git hooks of {root}, so none was installed.", ""
)
HOOK_BROKEN = Reason("broken_git_hook", "Git hook {hook}.", "Run: kontext hooks install")
HOOKS_BYPASSED = Reason(
    "broken_git_hook",
    "core.hooksPath is {folder}, so git does not run the hooks that kontext installed.",
    "`kontext hooks install` prints the lines to add there; `kontext hooks uninstall` tidies up.",
)
HOOK_MOVED = Reason(
    "hook_moved", "A {name} hook that git no longer runs is now {path}.", "Delete it when you like."
)
