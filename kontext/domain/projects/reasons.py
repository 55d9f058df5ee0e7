"""Why a call about a project or a task is refused, or an agent's turn fails."""

from kontext.domain.refusals import Reason

EMPTY_TEXT = Reason("bad_argument", "The {what} is empty.", "Write something.")
NOT_TEXT = Reason(
    "bad_argument", "The {what} holds a NUL or bytes that are not UTF-8.", "Give it as text."
)
LONG_TEXT = Reason(
    "limit",
    "The {what} takes {size} bytes, over the limit of {limit}.",
    "Shorten it, or commit the text as a file and add that as an asset.",
)
UNKNOWN_CHOICE = Reason("bad_argument", "`{given}` is no {what}.", "Use one of: {choices}.")

NO_PROJECT = Reason(
    "unknown_project", "There is no project `{id}`.", "`kontext project list --all` gives the ids."
)
NO_ITEM = Reason(
    "unknown_reference",
    "{project} has no {what} `{id}`.",
    "`kontext project show {project}` gives the ids.",
)
NO_REVISION = Reason(
    "unknown_revision",
    "{project} has no configuration revision {revision}.",
    "Its revisions are 1 to {latest}.",
)
ARCHIVED = Reason(
    "project_archived",
    "Project `{name}` ({id}) is archived.",
    "Restore it with `kontext project restore {id}`.",
)

UNCOMMITTED = Reason(
    "uncommitted_reference",
    "{name} is not committed at {revision}, so there is nothing to pin.",
    "Check the path, or commit the file first.",
)
MODIFIED = Reason(
    "uncommitted_reference",
    "{name} has uncommitted changes, which a pin would leave out.",
    "Commit them, or pin the committed text with `--at HEAD`.",
)
NOT_A_FILE = Reason(
    "not_a_file", "{name} is a folder, a link or a submodule.", "Name one committed text file."
)
NOT_PINNABLE = Reason(
    "not_a_file", "{name} is not a file in a checkout.", "Give a path, `file:PATH` or `kx:ID`."
)
BINARY = Reason("binary_reference", "{name} is not text.", "Only text files can be references.")
SECRET_FILE = Reason(
    "secret_reference",
    "{name} is never sent to a model: {cause}.",
    "Describe what the agent needs in another file.",
)
SECRET_TEXT = Reason(
    "secret_reference",
    "{name} holds what looks like a secret at line {line}.",
    "Remove it and commit, or list a false alarm under `[secrets] allow`.",
)
OVERSIZED = Reason(
    "limit",
    "{name} is larger than the limit of {limit} KiB for one reference.",
    "Split it, or name its path in the message and let the agent read what it needs.",
)
OVERFULL = Reason(
    "limit",
    "With {name} the context takes {size} bytes, over the limit of {limit}.",
    "Leave out this reference or another.",
)
NOT_A_SKILL = Reason(
    "not_a_skill", "{name} is not a SKILL.md file.", "Name one, or add this file as an asset."
)
UNREADABLE_FILE = Reason(
    "pin_unreadable",
    "{checkout} does not have the text of {name} at {revision}.",
    "If it is a partial clone, fetch the text by showing the file with `git show`.",
)
UNREADABLE_PIN = Reason(
    "pin_unreadable",
    "{checkout} no longer has the text that {name} had at its pinned revision {revision}.",
    "Fetch a commit with that text into a clone at that place. Or move the pin with"
    " `kontext project update {project} {id}`, or remove it, and create a new task.",
)
PIN_NOT_KEPT = Reason(
    "pin_not_kept",
    "{name} is outside the workspace, where kontext cannot keep its text from `git gc`.",
    "The pin holds for as long as that text is in some commit there, or in the file.",
)
NO_LATEST = Reason(
    "no_latest_revision",
    "{name} is no longer committed in {checkout}.",
    "The pin stays as it is. If the file has moved, add it by its new path.",
)
PIN_IS_AHEAD = Reason(
    "no_latest_revision",
    "{checkout} is at an older revision of {name} than the pin.",
    "The pin stays as it is. To go back, remove it and add it again.",
)

NO_TASK = Reason("unknown_task", "There is no task `{id}`.", "`kontext task list` gives the ids.")
NO_TASK_NAMED = Reason(
    "unknown_task", "No task was named, and none started this program.", "Give the task's `id`."
)
NO_MESSAGE = Reason(
    "unknown_message", "{id} has no message {number}.", "Its messages are 1 to {count}."
)
ILLEGAL_TRANSITION = Reason(
    "illegal_transition",
    "{id} is {state}, and cannot become {wanted}.",
    "From {state} it can become: {choices}.",
)
NOTHING_TO_SEND = Reason(
    "nothing_to_send",
    "{id} has no message that waits for an answer.",
    "Continue it with `kontext task send {id} --message TEXT`.",
)
NOT_WAITING = Reason(
    "not_waiting",
    "Message {number} of {id} is {delivery}.",
    "Only a queued or failed message can be withdrawn.",
)
TASK_BUSY = Reason(
    "task_running", "{id} is running.", "Wait for it, or stop it with `kontext task cancel {id}`."
)
SESSION_IN_USE = Reason(
    "task_running",
    "{id} is running, and {agent} does not replay a session that is in use.",
    "Ask again when the turn has ended.",
)
SESSION_BOUND = Reason(
    "session_bound",
    "The conversation of {id} lives in {agent}, in {checkout}.",
    "Continue it there, or create a new task.",
)
SESSION_LEFT_BEHIND = Reason(
    "session_bound",
    "The conversation of {id} was held in {earlier}, and {agent} does not continue it in "
    "{checkout}.{cause}",
    "Move the folder back and run the task again, or create a new task.",
)
CHECKOUT_GONE = Reason(
    "bad_dir",
    "{id} belongs in {checkout}, which is no longer a checkout.",
    "Bring it back, or name another with `--dir` if the task has no conversation yet.",
)
WORKTREE_GONE = Reason(
    "bad_dir",
    "The worktree of {id} was removed, so {checkout} is gone or holds other work.",
    "Create a new task, or name another checkout with `--dir` if this one has no conversation yet.",
)

AGENT_KEEPS = Reason(
    "agent_keeps",
    "The agent keeps that message in its session, so its model still sees it.",
    "A new task starts without it.",
)
NO_COMMIT_TO_BRANCH = Reason(
    "no_commits", "{checkout} has no commit for a worktree to start from.", "Commit first."
)
NOT_IN_WORKTREE = Reason(
    "bad_dir",
    "The submodule {checkout} could not be checked out in a new worktree.",
    "Commit it in its superproject first, or let the task work where it is.",
)
LEFT_BEHIND = Reason(
    "left_behind",
    "{checkout} has uncommitted changes.",
    "The new worktree starts from its last commit, without them.",
)
CHANGES_GONE = Reason(
    "checkout_gone", "{checkout} is no longer a checkout.", "Its changes cannot be shown."
)
CHANGE_IN_DOUBT = Reason(
    "in_doubt",
    "What breaks a rule in {file} is perhaps not this task's: {doubt}.",
    "Give each task a worktree of its own.",
)
CHANGES_UNRECORDED = Reason(
    "not_recorded",
    "This task's changes were not recorded.",
    "An orchestrator or an earlier kontext ran it, or git could not read its checkout.",
)

NO_WORKBENCH = Reason(
    "extra_missing",
    "Running agents needs the `workbench` extra, which is not installed.",
    "Install kontext again with it: `pip install './kontext[workbench]'` for a clone in ./kontext.",
)
BAD_SETTINGS = Reason("bad_settings", "{file}: {cause}.", "Correct that file.")
UNKNOWN_AGENT = Reason(
    "agent_missing", "There is no agent `{name}`.", "Use one of {choices}, or add it to {file}."
)
NO_AGENT = Reason(
    "agent_missing",
    "No agent is installed: none of {programs} was found.",
    "Install one ({commands}), or give the command of yours in {file}.",
)
AGENT_MISSING = Reason(
    "agent_missing",
    "Agent `{name}` cannot be started: {cause}.",
    "Install it or correct its command in your settings, then run the task again.",
)
UNKNOWN_CONNECTOR = Reason(
    "unknown_connector",
    "Your settings have no connector `{name}`.",
    "Define it under `[connectors]` in {file}.",
)
CONNECTOR_MISSING = Reason(
    "connector_missing",
    "Connector `{name}` runs `{program}`, which was not found.",
    "Install it, then run the task again.",
)
CONNECTOR_MOVED = Reason(
    "connector_moved",
    "Connector `{name}` is pinned to {where}, and your settings now hold another's credentials.",
    "Update it to latest in the project, and create a new task.",
)
NO_SYSTEM_CHANNEL = Reason(
    "no_system_channel",
    "Agent `{name}` takes no system context, and instructions, todos and skills are never sent "
    "as user text.",
    "Run the task with another agent.",
)
AGENT_LACKS = Reason(
    "agent_incapable", "Agent `{name}` cannot {ability}.", "Use another agent for this task."
)
OTHER_PROTOCOL = Reason(
    "agent_protocol",
    "Agent `{name}` speaks version {theirs} of the Agent Client Protocol, and kontext {ours}.",
    "Update whichever is behind, or use another agent.",
)
LOGIN_NEEDED = Reason(
    "login_required",
    "Agent `{name}` is not logged in ({said}). Its ways to log in: {ways}.",
    "Log in by one of them, then try again.",
)
LOGIN_NEEDED_SOMEHOW = Reason(
    "login_required",
    "Agent `{name}` is not logged in ({said}), and names no way to log in.",
    "Log in with the agent's own program, then try again.",
)
NOT_ON_MENU = Reason(
    "not_offered",
    "Agent `{name}` has no {topic} `{given}`. It has: {ids}.",
    "Choose one and run the task again, with --{topic}; `kontext project agent {name}` has more.",
)
NO_MENU = Reason(
    "not_offered",
    "Agent `{name}` offers no choice of {topic}, and `{given}` was chosen.",
    "Choose none and run the task again, with `--{topic} ''`, or take it out of the settings.",
)
AGENT_ERROR = Reason(
    "agent_failed", "Agent `{name}` failed: {cause}", "Mend that, then run the task again."
)
RULES_UNREADABLE = Reason(
    "agent_incapable",
    "Agent `{name}` did not tell its permission rules, which asking first must keep: {cause}.",
    "Check its configuration, and that its command passes further arguments on to `opencode acp`.",
)
UNEXPECTED = Reason(
    "internal_error",
    "kontext met an unexpected error of its own, at {place}: {error}.",
    "Please report it, with `kontext --version`.",
)
RUNNER_DIED = Reason(
    "runner_died", "The process that ran this task ended before it did.", "Run the task again."
)
