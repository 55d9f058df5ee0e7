"""The library's workspace: one method for each operation of the table."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from returns.result import Result

from kontext.adapters.git.pool import CAPACITY
from kontext.app.library_projects import ProjectMethods
from kontext.app.library_setup import SetupMethods
from kontext.app.operations import perform
from kontext.app.reading.brief import Brief, BriefRequest
from kontext.app.reading.log import Log, LogRequest
from kontext.app.reading.read import Reading, ReadRequest
from kontext.app.reading.route import RouteRequest, Routing
from kontext.app.reading.search import Search, SearchRequest
from kontext.app.reading.status import Status, StatusRequest
from kontext.app.reading.why import Why, WhyRequest
from kontext.app.session import Session, StrPath, open_session
from kontext.domain.refusals import Refusal


def open(
    start: StrPath = ".", *, allow: Iterable[StrPath] = (), cache_size: int = CAPACITY
) -> Result[Workspace, Refusal]:
    """A workspace whose home is the checkout around `start`.

    `allow` adds the checkouts beneath those folders to the ones that may be changed.
    `cache_size` is how many checkouts' knowledge is kept in memory.
    """
    folders = [allow] if isinstance(allow, str | os.PathLike) else allow
    return open_session(start, os.environ, folders, cache_size).map(Workspace)


class Workspace(SetupMethods, ProjectMethods):
    """Made by `kontext.open`. Safe to share between threads; it holds no file between calls."""

    def __init__(self, _session: Session) -> None:
        self._session = _session

    def route(
        self,
        paths: Sequence[str] = (),
        *,
        exact: bool = False,
        plan: bool = False,
        dir: str | None = None,
    ) -> Result[Routing, Refusal]:
        """Which checkout owns each path, and why."""
        return perform(self._session, RouteRequest(paths, exact, plan, dir))

    def brief(
        self,
        focus: Sequence[str] = (),
        *,
        budget_tokens: int | None = None,
        at: str | None = None,
        dir: str | None = None,
    ) -> Result[Brief, Refusal]:
        """What governs some paths or a topic, within a budget."""
        return perform(self._session, BriefRequest(focus, budget_tokens, at, dir))

    def search(
        self, query: str, *, kinds: Sequence[str] = (), limit: int = 10, dir: str | None = None
    ) -> Result[Search, Refusal]:
        """Entries, documents, commits and notes, by their words."""
        return perform(self._session, SearchRequest(query, kinds, limit, dir))

    def why(self, target: str, *, dir: str | None = None) -> Result[Why, Refusal]:
        """The entries and history behind a path, some lines, a commit or a topic."""
        return perform(self._session, WhyRequest(target, dir))

    def read(
        self,
        uri: str,
        *,
        level: int = 2,
        offset: int = 0,
        at: str | None = None,
        dir: str | None = None,
    ) -> Result[Reading, Refusal]:
        """Open a reference or a path."""
        return perform(self._session, ReadRequest(uri, level, offset, at, dir))

    def log(
        self,
        *,
        kind: str | None = None,
        all: bool = False,
        paths: Sequence[str] = (),
        limit: int | None = None,
        at: str | None = None,
        dir: str | None = None,
    ) -> Result[Log, Refusal]:
        """A checkout's entries, or those that govern `paths`."""
        return perform(self._session, LogRequest(kind, all, paths, limit, at, dir))

    def status(self, *, dir: str | None = None) -> Result[Status, Refusal]:
        """The topology and its problems."""
        return perform(self._session, StatusRequest(dir))
