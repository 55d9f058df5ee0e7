"""The library's workspace: one method for each operation of the table."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Iterable
from typing import Concatenate, ParamSpec, TypeVar, cast

from returns.result import Result

from kontext.adapters.git.repository import CAPACITY
from kontext.app.answers import Answer
from kontext.app.brief.brief import BriefRequest
from kontext.app.brief.log import LogRequest
from kontext.app.inbox.capture import CaptureRequest
from kontext.app.inbox.challenge import ChallengeRequest
from kontext.app.inbox.inbox import InboxRequest
from kontext.app.inbox.prepare_commit import PrepareCommitRequest
from kontext.app.inbox.promote import PromoteRequest
from kontext.app.learn.learn import LearnRequest
from kontext.app.links.link import LinkRequest
from kontext.app.projects.assets import (
    AddAssetRequest,
    AddConnectorRequest,
    AddSkillRequest,
    UpdateRequest,
)
from kontext.app.projects.browse import ActivityRequest, ProjectListRequest, ProjectShowRequest
from kontext.app.projects.choices import AgentRequest, ChoicesRequest
from kontext.app.projects.edit import (
    AddTodoRequest,
    ArchiveRequest,
    ConfigureRequest,
    EditTodoRequest,
    ProjectCreateRequest,
    RemoveRequest,
    RestoreRequest,
)
from kontext.app.projects.pins import LibraryRequest
from kontext.app.reading.read import ReadRequest
from kontext.app.reading.route import RouteRequest
from kontext.app.requests import Request
from kontext.app.review.check import CheckRequest
from kontext.app.review.confirm import ConfirmRequest, TrustRequest, VerifyRequest
from kontext.app.review.drift import DriftRequest
from kontext.app.review.review import ReviewRequest
from kontext.app.search.search import SearchRequest
from kontext.app.search.semantic import OffRequest, OnRequest, SemanticStatusRequest
from kontext.app.session import Session, StrPath, open_session
from kontext.app.setup.connect import ConnectRequest
from kontext.app.setup.git_hooks import HooksStatusRequest, InstallRequest, UninstallRequest
from kontext.app.setup.init import InitRequest
from kontext.app.setup.status import StatusRequest
from kontext.app.sharing.export import ExportRequest
from kontext.app.sharing.inherit import InheritRequest
from kontext.app.table import operation_of, perform
from kontext.app.tasks.browse import ContextRequest, TaskListRequest, TaskShowRequest
from kontext.app.tasks.changes import ChangesRequest
from kontext.app.tasks.edit import (
    CancelRequest,
    QueueRequest,
    ReportRequest,
    TaskConfigureRequest,
    TaskCreateRequest,
    WithdrawRequest,
)
from kontext.app.why.why import WhyRequest
from kontext.app.worktrees.adding import WorktreeAddRequest, WorktreeInitRequest
from kontext.app.worktrees.landing import WorktreeLandRequest
from kontext.app.worktrees.listing import WorktreeListRequest
from kontext.app.worktrees.removal import WorktreeRemoveRequest, WorktreeRestoreRequest
from kontext.domain.refusals import Refusal

P = ParamSpec("P")
A = TypeVar("A", bound=Answer)


def open(
    start: StrPath = ".", *, allow: Iterable[StrPath] = (), cache_size: int = CAPACITY
) -> Result[Workspace, Refusal]:
    """A workspace whose home is the checkout around `start`.

    `allow` adds the checkouts beneath those folders to the ones that may be changed.
    `cache_size` is how many checkouts' knowledge is kept in memory.
    """
    folders = [allow] if isinstance(allow, str | os.PathLike) else allow
    return open_session(start, os.environ, folders, cache_size).map(Workspace)


def _make_method(
    request: Callable[P, Request[A]],
) -> Callable[Concatenate[Workspace, P], Result[A, Refusal]]:
    """A method that takes the request's fields, for the type checker and for `inspect` alike."""

    def method(self: Workspace, /, *args: P.args, **kwargs: P.kwargs) -> Result[A, Refusal]:
        return perform(self._session, request(*args, **kwargs))

    operation = operation_of(cast("type", request))
    fields = sorted(inspect.signature(request).parameters.values(), key=lambda p: p.name == "dir")
    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    method.__name__ = operation.name.replace(" ", "_").replace("-", "_")
    method.__qualname__, method.__doc__ = f"Workspace.{method.__name__}", operation.summary
    vars(method)["__signature__"] = inspect.Signature([own, *fields])
    return method


class Workspace:
    """Made by `kontext.open`. Safe to share between threads; it holds no file between calls."""

    def __init__(self, _session: Session) -> None:
        self._session = _session

    brief = _make_method(BriefRequest)
    search = _make_method(SearchRequest)
    why = _make_method(WhyRequest)
    read = _make_method(ReadRequest)
    log = _make_method(LogRequest)
    route = _make_method(RouteRequest)
    capture = _make_method(CaptureRequest)
    inbox = _make_method(InboxRequest)
    promote = _make_method(PromoteRequest)
    prepare_commit = _make_method(PrepareCommitRequest)
    challenge = _make_method(ChallengeRequest)
    confirm = _make_method(ConfirmRequest)
    verify = _make_method(VerifyRequest)
    trust = _make_method(TrustRequest)
    review = _make_method(ReviewRequest)
    drift = _make_method(DriftRequest)
    link = _make_method(LinkRequest)
    check = _make_method(CheckRequest)
    status = _make_method(StatusRequest)
    init = _make_method(InitRequest)
    inherit = _make_method(InheritRequest)
    learn = _make_method(LearnRequest)
    connect = _make_method(ConnectRequest)
    export = _make_method(ExportRequest)
    hooks_install = _make_method(InstallRequest)
    hooks_uninstall = _make_method(UninstallRequest)
    hooks_status = _make_method(HooksStatusRequest)
    semantic_on = _make_method(OnRequest)
    semantic_off = _make_method(OffRequest)
    semantic_status = _make_method(SemanticStatusRequest)
    worktree_add = _make_method(WorktreeAddRequest)
    worktree_init = _make_method(WorktreeInitRequest)
    worktree_list = _make_method(WorktreeListRequest)
    worktree_land = _make_method(WorktreeLandRequest)
    worktree_remove = _make_method(WorktreeRemoveRequest)
    worktree_restore = _make_method(WorktreeRestoreRequest)
    project_create = _make_method(ProjectCreateRequest)
    project_list = _make_method(ProjectListRequest)
    project_show = _make_method(ProjectShowRequest)
    project_choices = _make_method(ChoicesRequest)
    project_agent = _make_method(AgentRequest)
    project_library = _make_method(LibraryRequest)
    project_configure = _make_method(ConfigureRequest)
    project_add_todo = _make_method(AddTodoRequest)
    project_edit_todo = _make_method(EditTodoRequest)
    project_add_asset = _make_method(AddAssetRequest)
    project_add_skill = _make_method(AddSkillRequest)
    project_add_connector = _make_method(AddConnectorRequest)
    project_update = _make_method(UpdateRequest)
    project_remove = _make_method(RemoveRequest)
    project_activity = _make_method(ActivityRequest)
    project_archive = _make_method(ArchiveRequest)
    project_restore = _make_method(RestoreRequest)
    task_create = _make_method(TaskCreateRequest)
    task_list = _make_method(TaskListRequest)
    task_show = _make_method(TaskShowRequest)
    task_context = _make_method(ContextRequest)
    task_changes = _make_method(ChangesRequest)
    task_queue = _make_method(QueueRequest)
    task_configure = _make_method(TaskConfigureRequest)
    task_withdraw = _make_method(WithdrawRequest)
    task_cancel = _make_method(CancelRequest)
    task_report = _make_method(ReportRequest)
