"""The state's format, as the statements that lead from each version to the next.

A released step never changes: add another.
"""

_INBOX_AND_TRUST = (
    """CREATE TABLE candidates (
        id TEXT PRIMARY KEY,
        repository TEXT NOT NULL,  -- JSON: the submodule names from the outermost superproject
        worktree TEXT NOT NULL,    -- the token of that superproject's worktree
        stage TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        created TEXT NOT NULL,
        file TEXT,                 -- JSON: the entry that promotion wrote, or is writing
        draft TEXT NOT NULL        -- JSON
    )""",
    "CREATE INDEX candidates_by_inbox ON candidates (repository, stage, worktree)",
    "CREATE INDEX candidates_by_fingerprint ON candidates (fingerprint)",
    # Counts changes, so that a reader can tell cheaply that what it holds is still right.
    "CREATE TABLE inbox_revision (token TEXT NOT NULL)",
    "INSERT INTO inbox_revision VALUES ('')",
    """CREATE TABLE trusted_commands (
        repository TEXT NOT NULL,
        command TEXT NOT NULL,     -- JSON
        pinned TEXT NOT NULL,
        PRIMARY KEY (repository, command)
    )""",
)

MIGRATIONS: tuple[tuple[str, ...], ...] = (_INBOX_AND_TRUST,)
