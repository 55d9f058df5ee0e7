"""The library's workspace: one method for each operation of the table."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Iterable
from typing import Concatenate, ParamSpec, TypeVar, cast

from returns.result import Result

from kontext.adapters.git.pool import CAPACITY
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
from kontext.app.review.confirm import ConfirmRequest
from kontext.app.review.drift import DriftRequest
from kontext.app.review.review import ReviewRequest
from kontext.app.review.verify import TrustRequest, VerifyRequest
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


def _method(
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

    brief = _method(BriefRequest)
    search = _method(SearchRequest)
    why = _method(WhyRequest)
    read = _method(ReadRequest)
    log = _method(LogRequest)
    route = _method(RouteRequest)
    capture = _method(CaptureRequest)
    inbox = _method(InboxRequest)
    promote = _method(PromoteRequest)
    prepare_commit = _method(PrepareCommitRequest)
    challenge = _method(ChallengeRequest)
    confirm = _method(ConfirmRequest)
    verify = _method(VerifyRequest)
    trust = _method(TrustRequest)
    review = _method(ReviewRequest)
    drift = _method(DriftRequest)
    link = _method(LinkRequest)
    check = _method(CheckRequest)
    status = _method(StatusRequest)
    init = _method(InitRequest)
    inherit = _method(InheritRequest)
    learn = _method(LearnRequest)
    connect = _method(ConnectRequest)
    export = _method(ExportRequest)
    hooks_install = _method(InstallRequest)
    hooks_uninstall = _method(UninstallRequest)
    hooks_status = _method(HooksStatusRequest)
    semantic_on = _method(OnRequest)
    semantic_off = _method(OffRequest)
    semantic_status = _method(SemanticStatusRequest)
    project_create = _method(ProjectCreateRequest)
    project_list = _method(ProjectListRequest)
    project_show = _method(ProjectShowRequest)
    project_choices = _method(ChoicesRequest)
    project_agent = _method(AgentRequest)
    project_library = _method(LibraryRequest)
    project_configure = _method(ConfigureRequest)
    project_add_todo = _method(AddTodoRequest)
    project_edit_todo = _method(EditTodoRequest)
    project_add_asset = _method(AddAssetRequest)
    project_add_skill = _method(AddSkillRequest)
    project_add_connector = _method(AddConnectorRequest)
    project_update = _method(UpdateRequest)
    project_remove = _method(RemoveRequest)
    project_activity = _method(ActivityRequest)
    project_archive = _method(ArchiveRequest)
    project_restore = _method(RestoreRequest)
    task_create = _method(TaskCreateRequest)
    task_list = _method(TaskListRequest)
    task_show = _method(TaskShowRequest)
    task_context = _method(ContextRequest)
    task_changes = _method(ChangesRequest)
    task_queue = _method(QueueRequest)
    task_configure = _method(TaskConfigureRequest)
    task_withdraw = _method(WithdrawRequest)
    task_cancel = _method(CancelRequest)
    task_report = _method(ReportRequest)
