"""The one stemmer: SQLite's Porter stemmer, run in memory on any list of words."""

import atexit
import sqlite3
import threading
from collections.abc import Collection
from functools import lru_cache

from kontext.adapters.errors import MachineError
from kontext.domain import reasons

TOKENIZER = "tokenize = 'porter unicode61 remove_diacritics 2'"
_STEMMING = threading.Lock()


def stem_words(words: Collection[str]) -> dict[str, str]:
    """Each word as the search index would hold it: `retries` is `retri`."""
    asked = list(words)
    with _STEMMING:
        db = _open_stemmer()
        db.execute("BEGIN")
        try:
            db.executemany("INSERT INTO asked (rowid, word) VALUES (?, ?)", enumerate(asked))
            rows = db.execute("SELECT doc, term FROM stems WHERE offset = 0").fetchall()
        finally:
            db.execute("ROLLBACK")
    return {asked[index]: term for index, term in rows}


@lru_cache
def _open_stemmer() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    try:
        db.execute(
            f"CREATE VIRTUAL TABLE asked USING fts5(word, content='', columnsize=0, {TOKENIZER})"
        )
    except sqlite3.OperationalError as error:
        db.close()
        # Every search stems its words first, so the cache never takes this for damage.
        raise MachineError(reasons.NO_FTS5(version=sqlite3.sqlite_version)) from error
    atexit.register(db.close)
    db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(asked, instance)")
    return db
