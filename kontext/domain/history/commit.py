"""A commit, as every feature that reads history sees it."""

from collections.abc import Sequence
from typing import NamedTuple


class Commit(NamedTuple):
    """A reader fills in only what it was asked for; `files` and `renames` cost a diff each."""

    id: str
    message: str = ""
    author: str = ""
    landed: int = 0  # when it was committed, in seconds
    parents: Sequence[str] = ()
    time: str = ""  # when it was written, in UTC and ISO 8601, which a rebase keeps
    written: int = 0  # the same moment, in seconds
    date: str = ""  # the day of that moment in the author's own time zone
    files: Sequence[str] = ()  # by their new names, and including those that it deleted
    renames: Sequence[tuple[str, str]] = ()  # each an old name and a new one
    deleted: Sequence[str] = ()  # It is read along with `renames`.

    @property
    def subject(self) -> str:
        """The first paragraph on one line, as git shows it."""
        return " ".join(self.message.strip().partition("\n\n")[0].split())
