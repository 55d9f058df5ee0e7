"""Every refusal and note about candidates and about keeping entries true."""

from kontext.domain.refusals import Reason

CAPTURE_TOO_LARGE = Reason(
    "limit",
    "The capture is {size} bytes, past the limit of 64 KiB.",
    "Keep the claim and its reason, and link to the rest.",
)
PATHS_PAST_LIMIT = Reason("limit", "The paths cannot be kept: {cause}.", "Use simpler patterns.")
NO_SINGLE_OWNER = Reason(
    "no_owner",
    "kontext was started in no checkout, and the paths have no single owner.",
    "Name the checkout that should keep this with `dir`.",
)
STAYED = Reason(
    "stayed", "This was filed in {root} and not in another repository, because {cause}.", "{advice}"
)
MATCHES_NOTHING = Reason(
    "stayed",
    "No file matches {path}. This was filed in {root} all the same.",
    "If the path is mistyped, correct it with `kontext inbox edit ID --path PATH`. {advice}",
)
REDACTED = Reason("redacted", "{count} redacted.", "Say where a secret is kept, never what it is.")
DUPLICATE = Reason("duplicate", "The same capture is already {where}.", "Nothing was added.")
ELSEWHERE = Reason(
    "other_checkout",
    "`{name}` is another repository's entry, and an entry can only replace or extend its own.",
    "Capture it there, with dir: {dir}",
)
UNKNOWN_CANDIDATE = Reason(
    "not_found",
    "The inbox of {root} has no `{id}`.",
    "`inbox --all` lists the whole workspace's, and `inbox --closed` the dropped ones.",
)
ANOTHER_INBOX = Reason(
    "other_checkout",
    "`{id}` belongs to {root}.",
    "Name it as {ref}, or pass that checkout as `dir`.",
)
MOVED_MEANWHILE = Reason(
    "other_checkout",
    "Another call has just moved `{id}` to another inbox, so nothing was changed.",
    "`inbox --all` gives its new reference.",
)
CHANGED_MEANWHILE = Reason(
    "changed_meanwhile", "`{id}` has just been changed, so nothing was done.", "Read it again."
)
PRIVATE_OUTSIDE = Reason(
    "outside_workspace",
    "`{id}` is a private note outside the workspace.",
    "A person can read it with `kontext -C {root}`.",
)
NEEDS_IDS = Reason("bad_argument", "`{action}` needs at least one id.", "{where} prints them.")


def _not_promotable(cause: str, next_step: str) -> Reason:
    return Reason("not_promotable", f"`{{id}}` cannot be promoted: {cause}.", next_step)


IS_PRIVATE = _not_promotable("it is a private note", "`inbox edit --visibility team` shares it.")
IS_A_CHALLENGE = _not_promotable("it is a challenge", "Pass it to `prepare-commit` as `retire`.")
WAS_DROPPED = _not_promotable("it was dropped", "Restore it first, with `inbox restore`.")
IS_COMMITTED_ELSEWHERE = _not_promotable(
    "a commit elsewhere holds {file}", "`inbox restore` it to write it again."
)
WAS_RENAMED = _not_promotable(
    "its entry is here under another name", "`inbox restore` it to write a second."
)
IS_OF_AN_UNINITIALIZED_SUBMODULE = _not_promotable(
    "its submodule is not checked out", "Check that out, or `inbox move` it here."
)
LEADS_OUT = _not_promotable(
    "`{path}` leads out of the checkout", "Correct its paths with `inbox edit`, or `inbox move` it."
)
NOT_EDITABLE = Reason(
    "not_editable",
    "`{id}` is already written to {file}.",
    "Edit that file, or `inbox restore` it first.",
)
ENTRY_STAYS = Reason("entry_stays", "Its entry {file} stays.", "`git rm -f` removes that too.")
CHALLENGE_STAYS = Reason(
    "other_checkout", "`{id}` challenges an entry of this repository.", "Drop it, or leave it here."
)
RELATIONS_LEFT = Reason(
    "relations_left",
    "It no longer supersedes or extends {names}, which are another repository's.",
    "`inbox edit` names entries here.",
)
ALREADY_INACTIVE = Reason(
    "not_active", "{ref} is already {status}.", "There is nothing to {action}."
)
PROMOTED_AND_DROPPED = Reason(
    "bad_argument", "`{id}` is to be both promoted and dropped.", "Choose one."
)
NO_STORE = Reason(
    "no_store",
    "{root} has no store to hold a {kind}.",
    "Start one there with `kontext init`, or `inbox move {id}` to a checkout that has one.",
)
KEPT_UNPROMOTED = Reason(
    "not_promotable", "It is filed as {ref}, but not promoted. {cause}", "{advice}"
)
NOTHING_TO_RETIRE = Reason(
    "not_found", "`{id}` challenges no entry of this checkout.", "Name a challenge or an entry."
)
CANNOT_EDIT = Reason(
    "unreadable_entry", "Cannot edit {file}:{line}: {cause}.", "Mend that file, and try again."
)
IS_IN_A_LOG = Reason(
    "unreadable_entry",
    "{id} is a section of the log {file}, and kontext does not edit a log.",
    "Set its `Status:` or `Paths:` line there by hand.",
)
NO_VERIFY = Reason(
    "no_verify",
    "{ref} has no one-line `verify` command.",
    "Check it by reading, and use `confirm` or `challenge`.",
)
UNTRUSTED_VERIFY = Reason(
    "untrusted_verify",
    "Nobody has approved the command of {ref} for this clone: {command}",
    "A person can review and pin it with `kontext trust {ref}`.",
)
NOT_APPROVED = Reason(
    "not_approved",
    "Nothing was pinned. The command of {ref} is: {command}",
    "Approve it on a terminal, or pass `--yes` once you have read it.",
)
FOLDER_CHOSEN = Reason(
    "folder_chosen",
    "It is in {folder}, which {why}; there are also records in {others}.",
    "To choose, set `path = FOLDER` under `[store.kinds.{kind}]` in .ai/kontext.toml.",
)
