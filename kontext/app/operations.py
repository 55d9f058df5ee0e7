"""The one table of operations. The CLI, the MCP server and the library all go through it."""

from __future__ import annotations

from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from pyrsistent import pvector
from returns.result import Failure, Result

from kontext.adapters.faults import Fault
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.requests import Request, validated
from kontext.domain.routing.confinement import Effect

if TYPE_CHECKING:
    from kontext.app.session import Session
    from kontext.domain.refusals import Refusal

A = TypeVar("A", bound=Answer)
READ, NOTE, CHANGE = Effect.READ, Effect.NOTE, Effect.CHANGE


class Operation(NamedTuple):
    name: str  # the CLI's command; two words make a subcommand
    effect: Effect
    request: str  # the class, by name within `kontext.app`: a call imports only its own use case
    summary: str
    tool: str | None = None  # its name over MCP, where the request's docstring describes it
    edits: bool = False  # it may change or drop what is there, and not only add
    runs_commands: bool = False

    def load(self) -> type[Request[Answer]]:
        module, _, name = self.request.rpartition(".")
        kind: type[Request[Answer]] = getattr(import_module(f"kontext.app.{module}"), name)
        return kind


# fmt: off
OPERATIONS = (
    Operation("brief", READ, "reading.brief.BriefRequest",
              "Show what governs some paths or a topic.", "ctx_brief"),
    Operation("search", READ, "reading.search.SearchRequest",
              "Find entries, documents, commits and notes by their words.", "ctx_search"),
    Operation("why", READ, "reading.why.WhyRequest",
              "Explain a path, some lines, a commit or a topic.", "ctx_why"),
    Operation("read", READ, "reading.read.ReadRequest",
              "Open an entry, a file, a commit or a note.", "ctx_read"),
    Operation("log", READ, "reading.log.LogRequest",
              "List a checkout's entries and what superseded what.", "ctx_log"),
    Operation("route", READ, "reading.route.RouteRequest",
              "Say which checkout owns each path, and why.", "ctx_route"),
    Operation("capture", NOTE, "inbox.capture.CaptureRequest",
              "File something learnt in its owner's inbox.", "ctx_capture", edits=True),
    Operation("inbox", CHANGE, "inbox.tend.InboxRequest",
              "List, show, edit, move, drop or restore candidates.", "ctx_inbox", edits=True),
    Operation("promote", CHANGE, "inbox.promote.PromoteRequest",
              "Write candidates as entries and stage them."),
    Operation("prepare-commit", CHANGE, "reviewing.prepare.PrepareCommitRequest",
              "Report what the next commit should know and carry.", "ctx_prepare_commit",
              edits=True),
    Operation("challenge", NOTE, "inbox.capture.ChallengeRequest",
              "Note that an entry no longer holds.", "ctx_challenge"),
    Operation("confirm", CHANGE, "reviewing.confirm.ConfirmRequest",
              "Record that entries still hold.", "ctx_confirm"),
    Operation("verify", CHANGE, "reviewing.confirm.VerifyRequest",
              "Run entries' trusted verify commands.", "ctx_verify", runs_commands=True),
    Operation("trust", CHANGE, "reviewing.confirm.TrustRequest",
              "Approve entries' verify commands for this clone."),
    Operation("drift", READ, "reviewing.drift.DriftRequest",
              "List entries whose code changed without them.", "ctx_drift"),
    Operation("check", READ, "reviewing.check.CheckRequest",
              "Validate entries and scan them for secrets."),
    Operation("status", READ, "reading.status.StatusRequest",
              "Show the topology, what is wrong, and what mends it."),
    Operation("init", CHANGE, "setup.init.InitRequest",
              "Start a store, and list the commits that read like decisions."),
    Operation("connect", CHANGE, "setup.connect.ConnectRequest",
              "Register kontext with an agent host."),
    Operation("hooks install", CHANGE, "setup.git_hooks.InstallRequest",
              "Install the git hooks, and keep those that are there."),
    Operation("hooks uninstall", CHANGE, "setup.git_hooks.UninstallRequest",
              "Remove the git hooks, and put back those that were there."),
    Operation("hooks status", CHANGE, "setup.git_hooks.HooksStatusRequest",
              "Show which git hooks run kontext."),
    Operation("project create", CHANGE, "projects.changing.CreateRequest",
              "Start a project, empty or from a template."),
    Operation("project list", READ, "projects.browsing.ListRequest",
              "List or search projects."),
    Operation("project show", READ, "projects.browsing.ShowRequest",
              "Show a project, and which of its pins have a newer revision."),
    Operation("project choices", READ, "projects.choices.ChoicesRequest",
              "List the templates, and your agents and connectors."),
    Operation("project library", READ, "projects.pinnable.LibraryRequest",
              "Find entries and files to add as assets or skills."),
    Operation("project configure", CHANGE, "projects.changing.ConfigureRequest",
              "Change a project's instructions or name."),
    Operation("project add-todo", CHANGE, "projects.changing.AddTodoRequest",
              "Add a todo."),
    Operation("project edit-todo", CHANGE, "projects.changing.EditTodoRequest",
              "Reword a todo, tick it off or reopen it."),
    Operation("project add-asset", CHANGE, "projects.equipping.AddAssetRequest",
              "Pin a committed file or entry."),
    Operation("project add-skill", CHANGE, "projects.equipping.AddSkillRequest",
              "Pin a committed SKILL.md."),
    Operation("project add-connector", CHANGE, "projects.equipping.AddConnectorRequest",
              "Give new tasks an MCP server from your settings."),
    Operation("project update", CHANGE, "projects.equipping.UpdateRequest",
              "Update an asset, a skill or a connector to latest."),
    Operation("project remove", CHANGE, "projects.changing.RemoveRequest",
              "Remove a todo, an asset, a skill or a connector."),
    Operation("project activity", READ, "projects.browsing.ActivityRequest",
              "Show every change to a project and its tasks."),
    Operation("project archive", CHANGE, "projects.changing.ArchiveRequest",
              "Put a project away."),
    Operation("project restore", CHANGE, "projects.changing.RestoreRequest",
              "Bring an archived project back."),
    Operation("task create", CHANGE, "projects.task_writing.CreateRequest",
              "Write a task, and fix what it refers to."),
    Operation("task list", READ, "projects.task_reading.ListRequest",
              "List tasks."),
    Operation("task show", READ, "projects.task_reading.ShowRequest",
              "Show a task's state and messages."),
    Operation("task context", READ, "projects.task_reading.ContextRequest",
              "Show exactly what a task's model is given.", "ctx_task"),
    Operation("task queue", CHANGE, "projects.task_writing.QueueRequest",
              "Add a follow-up without starting an agent."),
    Operation("task withdraw", CHANGE, "projects.task_writing.WithdrawRequest",
              "Take back a queued or failed message."),
    Operation("task cancel", CHANGE, "projects.task_writing.CancelRequest",
              "Stop a task, whichever process runs it."),
    Operation("task report", CHANGE, "projects.task_writing.ReportRequest",
              "Record the state of a task that you run by your own means."),
)
# fmt: on

_BY_REQUEST = {f"kontext.app.{operation.request}": operation for operation in OPERATIONS}


def perform(session: Session, request: Request[A]) -> Result[A, Refusal]:
    """Check the arguments, and run the use case on a fresh topology under its effect class."""
    operation = _BY_REQUEST[f"{type(request).__module__}.{type(request).__name__}"]
    return validated(request).bind(lambda tidy: _run(session, tidy.effect(operation.effect), tidy))


def _run(session: Session, effect: Effect, request: Request[A]) -> Result[A, Refusal]:
    try:
        with Call(session, effect) as call:
            return request.run(call).map(
                lambda answer: replace(answer, notes=pvector(call.notes()))
            )
    except Fault as fault:
        return Failure(fault.refusal)
