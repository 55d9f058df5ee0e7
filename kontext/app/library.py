"""The library's workspace: one method for each operation of the table."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from returns.result import Result

from kontext.adapters.git.pool import CAPACITY
from kontext.app.inbox.capture import Captured, CaptureRequest, ChallengeRequest
from kontext.app.inbox.promote import Promoted, PromoteRequest
from kontext.app.inbox.tend import InboxItems, InboxRequest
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
from kontext.app.reviewing.check import Checked, CheckRequest
from kontext.app.reviewing.confirm import ConfirmRequest, TrustRequest, Verdicts, VerifyRequest
from kontext.app.reviewing.drift import Drift, DriftRequest
from kontext.app.reviewing.prepare import CommitReport, PrepareCommitRequest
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

    def capture(
        self,
        kind: str,
        title: str,
        body: str = "",
        paths: Sequence[str] = (),
        *,
        tags: Sequence[str] = (),
        summary: str = "",
        supersedes: Sequence[str] = (),
        extends: Sequence[str] = (),
        status: str = "accepted",
        visibility: str = "team",
        review_by: str | None = None,
        verify: str | None = None,
        promote: bool = False,
        dir: str | None = None,
    ) -> Result[Captured, Refusal]:
        """File something learnt in the inbox of the checkout that owns `paths`."""
        request = CaptureRequest(
            kind=kind,
            title=title,
            body=body,
            paths=paths,
            tags=tags,
            summary=summary,
            supersedes=supersedes,
            extends=extends,
            status=status,
            visibility=visibility,
            review_by=review_by,
            verify=verify,
            promote=promote,
            dir=dir,
        )
        return perform(self._session, request)

    def inbox(
        self,
        action: str = "list",
        ids: Sequence[str] = (),
        *,
        all: bool = False,
        closed: bool = False,
        to: str | None = None,
        kind: str | None = None,
        title: str | None = None,
        body: str | None = None,
        paths: Sequence[str] = (),
        tags: Sequence[str] = (),
        supersedes: Sequence[str] = (),
        extends: Sequence[str] = (),
        summary: str | None = None,
        status: str | None = None,
        visibility: str | None = None,
        review_by: str | None = None,
        verify: str | None = None,
        dir: str | None = None,
    ) -> Result[InboxItems, Refusal]:
        """List, show, edit, move, drop, restore or promote candidates."""
        texts = (kind, title, body, paths, tags, supersedes, extends, summary)
        terms = (status, visibility, review_by, verify)
        request = InboxRequest(action, ids, all, closed, to, *texts, *terms, dir)
        return perform(self._session, request)

    def promote(self, ids: Sequence[str], *, dir: str | None = None) -> Result[Promoted, Refusal]:
        """Write candidates as entries and stage them."""
        return perform(self._session, PromoteRequest(ids, dir))

    def prepare_commit(
        self,
        *,
        promote: Sequence[str] = (),
        drop: Sequence[str] = (),
        retire: Sequence[str] = (),
        dir: str | None = None,
    ) -> Result[CommitReport, Refusal]:
        """What the next commit should know and carry."""
        return perform(self._session, PrepareCommitRequest(promote, drop, retire, dir))

    def challenge(self, id: str, why: str, *, dir: str | None = None) -> Result[Captured, Refusal]:
        """Note that an entry no longer holds."""
        return perform(self._session, ChallengeRequest(id, why, dir))

    def confirm(
        self, ids: Sequence[str], *, reason: str = "", dir: str | None = None
    ) -> Result[Verdicts, Refusal]:
        """Record that entries still hold."""
        return perform(self._session, ConfirmRequest(ids, reason, dir))

    def verify(
        self, ids: Sequence[str], *, timeout: int = 60, dir: str | None = None
    ) -> Result[Verdicts, Refusal]:
        """Run entries' trusted commands. A command that fails is an answer, not a refusal."""
        return perform(self._session, VerifyRequest(ids, timeout, dir))

    def trust(
        self, ids: Sequence[str], *, yes: bool = False, dir: str | None = None
    ) -> Result[Verdicts, Refusal]:
        """Pin entries' commands. Without `yes` it refuses, quoting the command to be approved."""
        return perform(self._session, TrustRequest(ids, yes, dir))

    def drift(self, *, base: str | None = None, dir: str | None = None) -> Result[Drift, Refusal]:
        """The entries whose paths changed since `base` without them."""
        return perform(self._session, DriftRequest(base, dir=dir))

    def check(self, *, staged: bool = False, dir: str | None = None) -> Result[Checked, Refusal]:
        """Validate entries and scan them for secrets."""
        return perform(self._session, CheckRequest(staged, dir))

    def status(self, *, dir: str | None = None) -> Result[Status, Refusal]:
        """The topology and its problems."""
        return perform(self._session, StatusRequest(dir))
