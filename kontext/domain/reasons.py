"""Every refusal of the core operations: its code, its cause and the next step."""

from kontext.domain.refusals import Reason

# Routing

NOT_A_PATH = Reason("bad_path", "That is not a usable path: {cause}.", "Give a file or folder.")
NO_OWNER = Reason(
    "no_owner",
    "`{path}` is in no git checkout.",
    "Give an absolute path inside one, or name the checkout with `dir`.",
)
NO_HOME = Reason(
    "no_owner",
    "kontext was started in {start}, which is in no git checkout.",
    "Name the checkout that should answer with `dir`, or pass absolute paths.",
)
IN_A_FOLDER = Reason("no_owner", "{cause}", "Name one of the clones here with `dir`: {clones}.")
BARE = Reason(
    "no_owner",
    "{git_dir} is a bare repository, with no files of its own.",
    "Name one of its worktrees with `dir`: {worktrees}.",
)
BARE_WITHOUT_WORKTREES = BARE._replace(
    next_step="Give it a worktree: git --git-dir {quoted} worktree add DIR BRANCH"
)
AMBIGUOUS_PATH = Reason(
    "ambiguous_path", "Several submodules have `{path}`.", "Use one of: {candidates}."
)
LINK_NOT_FOLLOWED = Reason(
    "link",
    "`{path}` leads through a symlink out of the workspace, which is not followed.",
    "To reach its target, give the target's own path.",
)
LINK_LOOP = Reason("link_loop", "The symlinks in `{path}` form a loop.", "Mend or remove one.")
UNINITIALIZED = Reason(
    "uninitialized",
    "The submodule `{path}` is not checked out.",
    "Run: git -C {root} submodule update --init -- {quoted}",
)
UNINITIALIZED_IN_WORKTREE = UNINITIALIZED._replace(
    next_step="Check it out with `kontext worktree init {root}`. "
    "Unlike `git submodule update --init`, it needs no network."
)
DIR_MISSING = Reason(
    "bad_dir",
    "`dir` is `{dir}`, which does not exist.",
    "Give a path inside a checkout: absolute, or relative to the start directory or home.",
)
DIR_UNUSABLE = DIR_MISSING._replace(cause="`dir` is not a usable path: {cause}.")
DIR_OUTSIDE = Reason(
    "bad_dir", "`dir` is `{dir}`, which is in no git checkout.", "Give a path inside a checkout."
)
DIR_UNEXPANDED = Reason(
    "bad_dir",
    "`{dir}` holds a variable that the client did not expand.",
    "Give the real path as `dir`.",
)
START_MISSING = Reason(
    "bad_dir", "Cannot start in `{dir}`: no such directory.", "Name a directory that exists."
)
OUTSIDE_WORKSPACE = Reason(
    "outside_workspace",
    "{root} is outside the workspace, so nothing may be changed or run there.",
    "A person can use `kontext -C {quoted}`, or start the server with `--allow {quoted}`.",
)
LINK_OUT_OF_WORKSPACE = OUTSIDE_WORKSPACE._replace(
    cause="`{path}` leads through a symlink out of the workspace, so nothing is changed there."
)
BAD_GITMODULES = Reason(
    "bad_gitmodules",
    "The .gitmodules of {root} declares nothing: {cause}.",
    "Make it a plain file that `git config -f .gitmodules --list` can read.",
)
BAD_DECLARATION = Reason(
    "invalid_submodule",
    "{file} declares `{path}`, which is ignored: {cause}.",
    "Mend it, or run: git config -f {file} --remove-section {section}",
)
TOO_DEEP = Reason(
    "limit",
    "`{path}` is past the limit of {limit} levels of submodules.",
    "Start kontext nearer to it, with `-C`.",
)
BAD_TOPOLOGY = Reason(
    "bad_topology", "That is not a topology: {cause}.", "Pass what `Topology.to_json` wrote."
)
NEWER_TOPOLOGY = Reason(
    "newer_format",
    "The topology has version {found}, and this kontext reads up to {known}.",
    "Upgrade kontext.",
)

# Arguments

UNKNOWN_ARGUMENT = Reason("bad_argument", "There is no argument `{name}`.", "Use: {known}.")
MISSING_ARGUMENT = Reason("bad_argument", "`{name}` is required.", "Give it, and try again.")
BAD_ARGUMENT = Reason("bad_argument", "`{name}` cannot be `{value}`.", "Give {wanted}.")
TOO_MANY_PATHS = Reason(
    "limit",
    "`{name}` has {count} items, past the limit of 1,000 for one MCP call.",
    "Split the call, or use the CLI or the library.",
)
UNKNOWN_KIND = Reason(
    "unknown_kind",
    "`{kind}` is not a kind of entry.",
    "Use decision, convention, learning, incident or architecture.",
)

UNKNOWN_SEARCH_KIND = UNKNOWN_KIND._replace(
    next_step="Use decision, convention, learning, incident, architecture, doc, commit or inbox."
)

# Reading

UNKNOWN_ENTRY = Reason(
    "not_found", "No entry in {root} is called `{name}`.", "`search` and `log` print references."
)
AMBIGUOUS_ID = Reason("ambiguous_id", "`{name}` is ambiguous.", "Use one of: {candidates}.")
INEXACT_ID = Reason(
    "not_found",
    "`{name}` is only part of an id, and a change needs the whole of it.",
    "Use one of: {candidates}.",
)
BAD_FILE = Reason("flawed_file", "{file}:{line}: {cause}.", "Edit that file.")
UNKNOWN_CHECKOUT = Reason(
    "not_found",
    "`{relative_path}` is not the root of a checkout.",
    "Use a reference as it was printed.",
)
UNKNOWN_FILE = Reason("not_found", "There is no file `{path}`.", "Check the path with `route`.")
UNKNOWN_SECTION = Reason("not_found", "`{path}` has no section `{name}`.", "It has: {known}.")
UNKNOWN_REVISION = Reason(
    "unknown_revision",
    "`{revision}` is not a commit in {root}.",
    "Give a commit id, a tag or a branch ({known}); fetch it first if it is remote.",
)
FILE_WITHHELD = Reason(
    "file_refused", "`{path}` is not served: {cause}.", "Ask for an ordinary, tracked text file."
)
LINE_PAST_END = Reason(
    "bad_line", "`{path}` has {count}, so there is no line {line}.", "Give a line that it has."
)
SOME_UNREADABLE = Reason("unreadable", "{count} could not be read.", "`status` says why.")
MORE_MATCH = Reason("more", "{count} more match.", "Raise `limit` to list them.")
MORE_LISTED = Reason("more", "{count} more match.", "Pass offset {offset} for the next of them.")
PAST_THE_END = Reason("more", "The offset is past the {count} that match.", "Pass a smaller one.")
UNKNOWN_RESOURCE = Reason(
    "not_found",
    "There is no resource {uri}.",
    "Use kontext://brief or kontext://entry/REF. `ctx_read` opens files, commits and notes.",
)
NO_FTS5 = Reason(
    "no_fts5",
    "This Python's SQLite ({version}) was built without FTS5, which searching needs.",
    "Install kontext under a Python that has it, such as python.org's, Debian's or uv's.",
)
NOT_SEARCHED = Reason(
    "limit", "Not searched: {what}.", "Split it, or exclude it under `[sources]`."
)
STORE_ELSEWHERE = Reason(
    "no_store", "This checkout has no store, but {source} has one;", "use {where}"
)
FROM_OBJECTS = Reason("revision", "This is {name} {origin}.", "No working tree was read.")
NOT_COMMITTED = Reason("uncommitted", "No commit holds {what} yet.", "Ask whoever is editing it.")
SHALLOW_HISTORY = Reason(
    "shallow",
    "This clone is shallow: what is credited to its oldest commit in `{path}` may be older.",
    "Run `git fetch --unshallow` for the true history.",
)
PARTIAL_HISTORY = Reason(
    "partial_clone",
    "This partial clone lacks earlier versions of `{path}`, so its blame cannot be known.",
    "Run `git blame` on it once, which fetches them.",
)
PIN_UNREADABLE = Reason(
    "pin_unreadable",
    "This clone does not hold commit {commit} of the submodule `{path}`.",
    "Run `git submodule update --init` to fetch it.",
)

# The machine

GIT_MISSING = Reason(
    "git_missing",
    "The `git` program is not on PATH, so history and staging are out of reach.",
    "Install git, or add it to PATH.",
)
GIT_TOO_OLD = Reason(
    "git_too_old",
    "The git on PATH is {version}, and kontext needs {oldest} or later.",
    "Install a newer git, or put one first on PATH.",
)
GIT_FAILED = Reason(
    "git_failed", "`git {command}` failed in {root} ({cause}).", "Mend that, and try again."
)
GIT_TOO_SLOW = Reason(
    "git_timeout",
    "`git {command}` did not finish in {seconds} seconds in {root}.",
    "Ask about less, or try again when the machine is quieter.",
)
INDEX_LOCKED = Reason(
    "index_locked",
    "Another git process holds index.lock in {root}.",
    "Let it finish, or remove a stale lock, and try again: it picks up where it stopped.",
)
DISK_FAILED = Reason(
    "io_error",
    "Cannot use {path}: {cause}.",
    "Check free space and permissions, and try again: nothing was lost.",
)
NOT_EMPTY = Reason("not_empty", "{path} is not empty.", "Name a new or empty directory.")
CACHE_FAILED = Reason(
    "cache",
    "The cache {path} {failure}.",
    "Answers are unaffected. If this stays, make the git directory writable and delete that file.",
)
STATE_CORRUPT = Reason(
    "state_corrupt",
    "The local state in {path} is damaged ({cause}) and was left untouched.",
    "Restore it from a backup or with `sqlite3 FILE .recover`, or move it aside to start empty.",
)
STATE_NEWER = Reason(
    "newer_format",
    "The local state in {path} has version {found}, from a newer kontext; this one reads {known}.",
    "Upgrade kontext. The file was left untouched.",
)
