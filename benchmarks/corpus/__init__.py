"""An imaginary parcel carrier's knowledge, and model-labelled questions about it."""

from pathlib import Path
from typing import NamedTuple

from tests.repos import commit, entry, new_repo


class Question(NamedTuple):
    group: str
    half: str
    text: str
    answer: str


def _rows(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line.split(" | ") for line in lines if not line.startswith("#")]


def questions():
    return [Question(*row) for row in _rows("questions.txt")]


def files():
    """Each file's text and the name that answers call it by, by its path."""
    found = {}
    for kind, id, title, body in _rows("entries.txt"):
        # Numbered, since the names are for the labels' reader and would be extra words to match.
        [(path, text)] = entry(f"e{len(found)}", title, body=body, folder=f"{kind}s").items()
        found[path] = (text, id)
    for path, title, heading, section in _rows("documents.txt"):
        so_far, _ = found.get(path, (f"# {title}\n", path))
        found[path] = (f"{so_far}\n## {heading}\n\n{section}\n", path)
    return found


def commits():
    """Each message by its subject."""
    return {subject: f"{subject}\n\n{body}" for subject, body in _rows("commits.txt")}


def build(root):
    new_repo(root, {path: text for path, (text, _) in files().items()})
    for message in commits().values():
        commit(root, message)
    return root
