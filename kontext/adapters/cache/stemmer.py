"""The one stemmer: SQLite's Porter stemmer, run in memory on any list of words."""

import atexit
import sqlite3
import threading
from collections.abc import Collection, Sequence
from functools import lru_cache
from operator import itemgetter

from kontext.adapters.errors import MachineError
from kontext.domain import reasons

TOKENIZER = "tokenize = 'porter unicode61 remove_diacritics 2'"
_STEMMING = threading.Lock()
_MOST_KNOWN = 20_000
_known: dict[str, str] = {}  # The texts of one repository share most of their words.


def stem_words(words: Collection[str]) -> dict[str, str]:
    """Each word as the search index would hold it: `retries` is `retri`."""
    with _STEMMING:
        if len(_known) > _MOST_KNOWN:
            _known.clear()
        if new := [word for word in words if word not in _known]:
            _known.update(dict.fromkeys(new, "") | _ask_stemmer(new))
        stems = sorted(((word, _known[word]) for word in words), key=itemgetter(1))
    return {word: stem for word, stem in stems if stem}


def _ask_stemmer(asked: Sequence[str]) -> dict[str, str]:
    db = _open_stemmer()
    db.execute("BEGIN")
    try:
        db.executemany("INSERT INTO asked (rowid, word) VALUES (?, ?)", enumerate(asked))
        rows = db.execute("SELECT doc, term FROM stems WHERE offset = 0").fetchall()
    finally:
        db.execute("ROLLBACK")
    return {asked[index]: term for index, term in rows}


def _close_stemmer(db: sqlite3.Connection) -> None:
    with _STEMMING:  # A server that is ending may still be building an index.
        db.close()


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
    atexit.register(_close_stemmer, db)
    db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(asked, instance)")
    return db
