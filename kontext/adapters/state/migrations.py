"""The state's format, as the statements that lead from each version to the next.

A released step never changes: add another. Whatever an older release cannot read needs a new
version, be it only a JSON field or a value of an enumeration, so a step may have no statements.
"""

_INBOX_AND_TRUST = (
    """CREATE TABLE candidates (
        id TEXT PRIMARY KEY,
        repository TEXT NOT NULL,  -- JSON: the submodule names from the outermost superproject
        worktree TEXT NOT NULL,    -- the token of that superproject's worktree
        stage TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        is_challenge INTEGER NOT NULL,
        created TEXT NOT NULL,
        file TEXT,                 -- JSON: the entry that promotion wrote, or is writing
        draft TEXT NOT NULL        -- JSON
    )""",
    "CREATE INDEX candidates_by_repository ON candidates (repository)",
    "CREATE INDEX candidates_by_fingerprint ON candidates (fingerprint)",
    "CREATE INDEX open_challenges ON candidates (repository, stage) WHERE is_challenge",
    """CREATE TABLE trusted_commands (
        repository TEXT NOT NULL,
        command TEXT NOT NULL,     -- JSON
        pinned TEXT NOT NULL,
        PRIMARY KEY (repository, command)
    )""",
)

_PROJECTS_AND_TASKS = (
    "CREATE TABLE id_counters (kind TEXT PRIMARY KEY, last INTEGER NOT NULL)",
    """CREATE TABLE projects (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        archived INTEGER NOT NULL,
        updated TEXT NOT NULL,
        last_activity INTEGER NOT NULL,
        words TEXT NOT NULL,       -- what a search looks in
        document TEXT NOT NULL     -- JSON, as are the other documents
    )""",
    """CREATE TABLE configurations (
        project TEXT NOT NULL,
        revision INTEGER NOT NULL,
        document TEXT NOT NULL,
        PRIMARY KEY (project, revision)
    )""",
    """CREATE TABLE tasks (
        id TEXT PRIMARY KEY,
        project TEXT NOT NULL,
        title TEXT NOT NULL,
        state TEXT NOT NULL,
        runner TEXT NOT NULL,
        created TEXT NOT NULL,
        updated TEXT NOT NULL
    )""",
    "CREATE INDEX tasks_by_project ON tasks (project)",
    "CREATE INDEX tasks_by_state ON tasks (state)",
    # Apart from `tasks`, so that a listing does not page through messages and briefs.
    "CREATE TABLE task_documents (id TEXT PRIMARY KEY, document TEXT NOT NULL)",
    """CREATE TABLE activity (
        number INTEGER PRIMARY KEY,
        project TEXT NOT NULL,
        time TEXT NOT NULL,
        subject TEXT NOT NULL,
        action TEXT NOT NULL,
        detail TEXT NOT NULL
    )""",
    "CREATE INDEX activity_by_project ON activity (project)",
)

# Drafts may hold rules and evidence. Some states of version 2 have those, and the first two tables.
_RULES_LEADS_AND_FOLDERS = (
    """CREATE TABLE IF NOT EXISTS project_clones (
        project TEXT PRIMARY KEY,
        repository TEXT NOT NULL,  -- JSON: the submodule that it came with, or was created in
        arrival TEXT               -- a digest of what came from another state, so it comes once
    )""",
    """CREATE TABLE IF NOT EXISTS closed_leads (
        repository TEXT NOT NULL,
        id TEXT NOT NULL,
        PRIMARY KEY (repository, id)
    )""",
    "CREATE TABLE former_checkouts (root TEXT PRIMARY KEY)",  # JSON: a place that a task has left
)

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    _INBOX_AND_TRUST,
    _PROJECTS_AND_TASKS,
    _RULES_LEADS_AND_FOLDERS,
)
