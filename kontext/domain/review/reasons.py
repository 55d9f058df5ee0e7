"""The refusals and notes of a review."""

from kontext.domain.refusals import Reason

BASE_NOT_FETCHED = Reason(
    "shallow",
    "This clone is shallow, and does not hold {what}.",
    "Run `{fetch}`; on GitHub, check out with `fetch-depth: 0`."
    " `--base HEAD` reviews only uncommitted work.",
)
NO_DEFAULT_BRANCH = Reason(
    "unknown_revision",
    "Nothing in this clone tells which branch is the default one.",
    "Give it as `base`. Or fetch it and run `git remote set-head origin NAME`; with no remote,"
    " `git config init.defaultBranch NAME`.",
)
NO_COMMON_HISTORY = Reason(
    "unknown_revision",
    "`{base}` shares no history with HEAD.",
    "Give the branch that this one left, as `base`.",
)
CONTENTS_NOT_FETCHED = Reason(
    "partial_clone",
    "This partial clone lacks the earlier versions of the changed files.",
    "Run `git diff {base} >/dev/null` once, which fetches them.",
)
DAMAGED_CLONE = Reason(
    "unusable",
    "Its `.git` folder is not a repository that git can open.",
    "Clone it again, or move it out of this folder.",
)
FILE_NOT_READ = Reason(
    "unchecked",
    "No rule was checked in it: {cause}.",
    "Mend that, stage it, or leave it out of `paths` with `!`.",
)
BEHIND_A_FILTER = Reason(
    "unchecked",
    "Only its clean filter can tell what changed in it, and kontext runs none.",
    "Stage it with `git add`, and review again.",
)
HIDDEN_BY_FILTER = Reason(
    "unchecked",
    "Git stores it through the filter `{name}`, and this checkout does not hold its text.",
    "Check it out with that filter, as `git lfs pull` does, or leave it out of `paths` with `!`.",
)
OLD_TEXT_HIDDEN = Reason(
    "unchecked",
    "Line {line} breaks a rule, and a filter hides whether the earlier version had that line.",
    "Mend or waive the line.",
)
SETTINGS_PARTLY_STAGED = Reason(
    "unchecked",
    "It says where the rules are, and is saved otherwise than it is staged.",
    "Stage all of it, or stash the rest.",
)
COMMIT_NOT_FETCHED = Reason(
    "unchecked",
    "This clone does not hold `{base}`, as after a force push or a fetch of one branch.",
    "Run `{fetch}`, or give another `base`.",
)
RULE_NOT_APPLIED = Reason("unchecked", "On line {line}, {cause}.", "Mend the entry.")
RULE_MISPLACED = Reason(
    "unchecked",
    "Here {cause}.",
    "Move the file there, or leave it out with a `!` in `[store] records`.",
)
RULES_UNREADABLE = Reason(
    "unchecked", "It may state rules, and cannot be read{where}: line {line}: {cause}.", "Mend it."
)
RULES_NOT_FETCHED = Reason(
    "unchecked",
    "It may state rules, and this partial clone has not fetched it{where}.",
    "Fetch it with `git show COMMIT:FILE`, or clone with no `--filter`.",
)
OTHER_PIN_NOT_FETCHED = Reason(
    "unchecked",
    "{cause} That is its pin on {where}.",
    "Check that submodule out and run `git fetch` in it; on GitHub, use `fetch-depth: 0`.",
)
OLD_PIN_NOT_FETCHED = Reason(
    "pin_unreadable",
    "This clone does not hold commit {commit} of the submodule `{path}`, where the change starts.",
    "Run `git fetch` in it, with `--unshallow` if it is shallow.",
)
NESTED_TOO_DEEP = Reason(
    "limit", "It lies past the limit of {limit} levels of submodules.", "Review it by itself."
)
BAD_PATTERN = Reason(
    "bad_pattern",
    "In `{name}`, {cause}.",
    "Use RE2 syntax, which has no lookaround or backreference; `\\(` is a literal parenthesis.",
)
NO_RULES = Reason(
    "no_rules",
    "{ref} has no rule to replay.",
    "Give it `forbid`, `require` or `changes_with`.",
)
REPLAY_IS_ALONE = Reason(
    "bad_argument", "`replay` cannot go with `{name}`.", "Leave one of them out."
)
WOULD_HAVE_STOPPED = Reason(
    "replay",
    "The rules of {ref} would have stopped {stopped} of the last {examined}.",
    "`review --replay {ref}` gives the details.",
)
