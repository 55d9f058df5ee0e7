"""Why a source is not inherited, and the mend."""

from kontext.domain.refusals import Reason

OUTSIDE = Reason(
    "bad_source",
    "`{name}` is not inherited: it is outside, and a repository inherits only its own submodules.",
    "Add it as one (`kontext inherit {quoted}` prints how), or name it in your own settings.",
)
MISSING = Reason(
    "bad_source",
    "`{name}` is not inherited: it is no valid submodule here.",
    "Correct `from`, or run: git submodule add URL {quoted}",
)
NO_CLONE = Reason(
    "bad_source",
    "`{name}` is not inherited: it is not the root of a clone.",
    "Clone it there, or correct `from` to an absolute path or one that starts with `~/`.",
)
CIRCULAR = Reason(
    "bad_source",
    "`{name}` is circular: it leads back to {heir}, which inherits it.",
    "Remove that `[[inherit]]`.",
)
NOT_FETCHED = Reason(
    "source_not_fetched",
    "`{name}` is not inherited: its pinned commit {commit} is not fetched.",
    "Run: git -C {root} submodule update --init --recursive -- {quoted}",
)
STILL_READING = Reason(
    "still_reading",
    "The records of {name} are still being read, and are left out for now.",
    "Ask again: ctx_brief and `kontext brief` wait for them.",
)
TOO_DEEP = Reason(
    "bad_source",
    "`{name}` is not inherited: it is past the limit of {limit} levels.",
    "Inherit it directly.",
)
OFF_ITS_PIN = Reason(
    "off_pin",
    "`{name}` is checked out at another commit than its pin, and the pin governs.",
    "Commit the gitlink to upgrade, or run: git submodule update -- {quoted}",
)
CANNOT_ADD = Reason(
    "flawed_file",
    "`[[inherit]]` cannot be added to {file}: {cause}.",
    "Mend that, or edit the file by hand.",
)
ITSELF = Reason(
    "bad_source", "A checkout cannot inherit from itself.", "Name one of its submodules."
)
OTHER_TAGS = Reason(
    "bad_source", "`{name}` is already inherited, with other tags.", "Edit `tags` at {at}."
)
MOVED_THERE = Reason(
    "pin_moved",
    "{branch} has moved the pin of `{name}` since this branch left it.",
    "Merge or rebase to inherit the same entries.",
)
NOT_CLONED = Reason(
    "source_not_cloned",
    "The team's records in {url} are not inherited: no clone nearby has that remote.",
    "Run: {command}",
)
NOT_APPROVED = Reason(
    "source_not_approved",
    "The settings name {url}, which is another owner's, so it is not inherited until a person "
    "approves it.",
    "If its records may be shown to agents here, run: {command}",
)
NOT_NAMED = Reason(
    "source_suggested",
    "{file} names {url}, a records repository that is cloned at {root}.",
    "To inherit its records, run: {command}",
)
OTHER_OWNER = Reason(
    "source_of_other_owner",
    "{root} seems to be a records repository, but no remote of this checkout has its owner.",
    "To inherit its records, run: {command}",
)
CLONED_TWICE = Reason(
    "source_twice",
    "{url} is cloned twice: {used} answers, and {other} is left out.",
    "Move or remove the one that should not answer.",
)
UNREADABLE = Reason(
    "source_unreadable",
    "{root} is not inherited, as it cannot be read: {cause}",
    "Mend that, or clone it again as yourself.",
)
COMMIT_LOST = Reason("source_unreadable", "Its objects lack the tip of {branch}.", "Fetch it.")
BEING_READ = Reason(
    "source_unread",
    "The records in {root} are too many to read at once, and are left out this time.",
    "`search` reads them all.",
)
NO_DEFAULT_BRANCH = Reason(
    "source_unreadable",
    "{root} is not inherited: it is empty, or its default branch is unknown.",
    "Run there: git fetch origin && git remote set-head origin --auto",
)
NO_ENTRIES = Reason(
    "source_empty",
    "{root} is not inherited: {branch} has no entries there.",
    "Fetch it, or run `kontext status` there, which says what was passed over.",
)
NOT_DOWNLOADED = Reason(
    "source_unreadable",
    "{root} is not inherited: it is a partial clone, and holds the text of no entry of {branch}.",
    "Check that branch out there in full, which downloads it.",
)
NOT_AMONG_SOURCES = Reason(
    "unknown_referent",
    "{file} names `{name}`, which no source on this machine has.",
    "Correct the name, or clone its repository beside this one.",
)
NO_REMOTE = Reason(
    "bad_source",
    "`{name}` is neither a remote's URL nor the root of a clone that has a remote.",
    "Give the URL that `git clone` takes.",
)

ONLY_FOR_STATUS = (NOT_APPROVED.code, CLONED_TWICE.code)
"""These are a person's to settle. A brief would ask the agent to approve a source for itself."""
