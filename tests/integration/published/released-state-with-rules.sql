PRAGMA journal_mode = WAL;
BEGIN TRANSACTION;
CREATE TABLE activity (
        number INTEGER PRIMARY KEY,
        project TEXT NOT NULL,
        time TEXT NOT NULL,
        subject TEXT NOT NULL,
        action TEXT NOT NULL,
        detail TEXT NOT NULL
    );
CREATE TABLE candidates (
        id TEXT PRIMARY KEY,
        repository TEXT NOT NULL,  -- JSON: the submodule names from the outermost superproject
        worktree TEXT NOT NULL,    -- the token of that superproject's worktree
        stage TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        is_challenge INTEGER NOT NULL,
        created TEXT NOT NULL,
        file TEXT,                 -- JSON: the entry that promotion wrote, or is writing
        draft TEXT NOT NULL        -- JSON
    );
INSERT INTO "candidates" VALUES('n789100592a','[]','main','open','a7754bb08f7826f6f38e51ac44e110d1',0,'2026-12-31T12:36:08Z',NULL,'{"kind": "decision", "title": "Never evaluate text", "body": "It runs anything.", "paths": ["src/**"], "tags": [], "summary": "", "supersedes": [], "extends": [], "status": "accepted", "visibility": "team", "review_by": null, "verify": null, "about": null, "forbid": ["eval"], "evidence": ["code:shop@cfd6e9429bf4:src/cart.py#L1-1"], "quoted": "`src/cart.py:1`\n\n```py\npass\n```"}');
CREATE TABLE closed_leads (
    repository TEXT NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (repository, id)
);
INSERT INTO "closed_leads" VALUES('[]','hebf1838e653');
CREATE TABLE configurations (
        project TEXT NOT NULL,
        revision INTEGER NOT NULL,
        document TEXT NOT NULL,
        PRIMARY KEY (project, revision)
    );
CREATE TABLE id_counters (kind TEXT PRIMARY KEY, last INTEGER NOT NULL);
CREATE TABLE projects (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        archived INTEGER NOT NULL,
        updated TEXT NOT NULL,
        last_activity INTEGER NOT NULL,
        words TEXT NOT NULL,       -- what a search looks in
        document TEXT NOT NULL     -- JSON, as are the other documents
    );
CREATE TABLE task_documents (id TEXT PRIMARY KEY, document TEXT NOT NULL);
CREATE TABLE tasks (
        id TEXT PRIMARY KEY,
        project TEXT NOT NULL,
        title TEXT NOT NULL,
        state TEXT NOT NULL,
        runner TEXT NOT NULL,
        created TEXT NOT NULL,
        updated TEXT NOT NULL
    );
CREATE TABLE trusted_commands (
        repository TEXT NOT NULL,
        command TEXT NOT NULL,     -- JSON
        pinned TEXT NOT NULL,
        PRIMARY KEY (repository, command)
    );
CREATE INDEX candidates_by_repository ON candidates (repository);
CREATE INDEX candidates_by_fingerprint ON candidates (fingerprint);
CREATE INDEX open_challenges ON candidates (repository, stage) WHERE is_challenge;
CREATE INDEX tasks_by_project ON tasks (project);
CREATE INDEX tasks_by_state ON tasks (state);
CREATE INDEX activity_by_project ON activity (project);
COMMIT;
PRAGMA user_version = 2;
