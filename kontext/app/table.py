"""The one table of operations. The CLI, the MCP server, the library and the page all use it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from returns.result import Failure, Result

from kontext.adapters.errors import MachineError
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.requests import Request, validate_request
from kontext.domain.refusals import is_successful
from kontext.domain.routing.confinement import Effect

if TYPE_CHECKING:
    from kontext.app.session import Session
    from kontext.domain.refusals import Refusal

A = TypeVar("A", bound=Answer)
READ, NOTE, CHANGE = Effect.READ, Effect.NOTE, Effect.CHANGE


class Operation(NamedTuple):
    name: str  # the CLI's command; two words make a subcommand
    effect: Effect
    request: str  # the class, by name within this package, so that a call imports only its own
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
    Operation("brief", READ, "brief.brief.BriefRequest",
              "Show what the team has decided about some files or a topic.", "ctx_brief"),
    Operation("search", READ, "search.search.SearchRequest",
              "Find entries, documents, commits and notes by their words.", "ctx_search"),
    Operation("why", READ, "why.why.WhyRequest",
              "Explain a path, some lines, a commit or a topic.", "ctx_why"),
    Operation("read", READ, "reading.read.ReadRequest",
              "Open an entry, a file, a commit or a note.", "ctx_read"),
    Operation("log", READ, "brief.log.LogRequest",
              "List decisions or other entries, and what replaced what.", "ctx_log"),
    Operation("route", READ, "reading.route.RouteRequest",
              "Say which repository each path belongs to, and why.", "ctx_route"),
    Operation("capture", NOTE, "inbox.capture.CaptureRequest",
              "Note something learnt. It waits in the inbox for review.", "ctx_capture",
              edits=True),
    Operation("inbox", CHANGE, "inbox.inbox.InboxRequest",
              "List, show, edit, move, drop or restore the waiting notes.", "ctx_inbox",
              edits=True),
    Operation("promote", CHANGE, "inbox.promote.PromoteRequest",
              "Turn notes from the inbox into entries, and stage them."),
    Operation("prepare-commit", CHANGE, "inbox.prepare_commit.PrepareCommitRequest",
              "Show what bears on the next commit, or --retire an entry.", "ctx_prepare_commit",
              edits=True),
    Operation("challenge", NOTE, "inbox.challenge.ChallengeRequest",
              "Note that an entry no longer holds.", "ctx_challenge"),
    Operation("confirm", CHANGE, "review.confirm.ConfirmRequest",
              "Record that entries still hold.", "ctx_confirm"),
    Operation("verify", CHANGE, "review.confirm.VerifyRequest",
              "Run the approved commands that test whether entries hold.", "ctx_verify",
              runs_commands=True),
    Operation("trust", CHANGE, "review.confirm.TrustRequest",
              "Approve the commands that `verify` may run in this clone."),
    Operation("review", READ, "review.review.ReviewRequest",
              "Check a change against the entries' rules and quoted code.", "ctx_review"),
    Operation("drift", READ, "review.drift.DriftRequest",
              "List entries whose code changed without them.", "ctx_drift"),
    Operation("link", READ, "links.link.LinkRequest",
              "Propose paths for entries that have none, and mend renamed ones."),
    Operation("check", READ, "review.check.CheckRequest",
              "Validate entries and scan them for secrets."),
    Operation("status", READ, "setup.status.StatusRequest",
              "Show the repositories, what is wrong, and how to fix it."),
    Operation("init", CHANGE, "setup.init.InitRequest",
              "Start keeping entries here, in .ai/ or your own folder."),
    Operation("inherit", CHANGE, "sharing.inherit.InheritRequest",
              "Let another repository's entries apply to this one."),
    Operation("learn", CHANGE, "learn.learn.LearnRequest",
              "Suggest new entries from history, documents and sessions.", "ctx_learn"),
    Operation("connect", CHANGE, "setup.connect.ConnectRequest",
              "Set up a coding agent, such as Claude Code, to use kontext."),
    Operation("export", READ, "sharing.export.ExportRequest",
              "Write the accepted entries as a coding agent's rules files."),
    Operation("hooks install", CHANGE, "setup.git_hooks.InstallRequest",
              "Install the git hooks, and keep those that are there."),
    Operation("hooks uninstall", CHANGE, "setup.git_hooks.UninstallRequest",
              "Remove the git hooks, and put back those that were there."),
    Operation("hooks status", CHANGE, "setup.git_hooks.HooksStatusRequest",
              "Show which git hooks run kontext."),
    Operation("semantic on", CHANGE, "search.semantic.OnRequest",
              "Fetch the model or take its folder, and embed entries and documents."),
    Operation("semantic off", CHANGE, "search.semantic.OffRequest",
              "Search by words alone."),
    Operation("semantic status", CHANGE, "search.semantic.SemanticStatusRequest",
              "Show whether search goes by meaning, and how many texts have vectors."),
    Operation("worktree add", CHANGE, "worktrees.adding.WorktreeAddRequest",
              "Make a worktree on a new branch, with its submodules."),
    Operation("worktree init", CHANGE, "worktrees.adding.WorktreeInitRequest",
              "Check out a worktree's submodules from this clone's own objects."),
    Operation("worktree list", READ, "worktrees.listing.WorktreeListRequest",
              "Show what each worktree has changed, and where they meet.", "ctx_worktrees"),
    Operation("worktree land", CHANGE, "worktrees.landing.WorktreeLandRequest",
              "Bring a worktree's work onto its target, submodules first."),
    Operation("worktree remove", CHANGE, "worktrees.removal.WorktreeRemoveRequest",
              "Remove a worktree and its branch, and keep what was there for 30 days."),
    Operation("worktree restore", CHANGE, "worktrees.removal.WorktreeRestoreRequest",
              "Bring a removed worktree back."),
    Operation("project create", CHANGE, "projects.edit.ProjectCreateRequest",
              "Start a project, empty or from a template."),
    Operation("project list", READ, "projects.browse.ProjectListRequest",
              "List or search projects."),
    Operation("project show", READ, "projects.browse.ProjectShowRequest",
              "Show a project, and which of its pins have a newer revision."),
    Operation("project choices", READ, "projects.choices.ChoicesRequest",
              "List the templates, and your agents and connectors."),
    Operation("project agent", CHANGE, "projects.choices.AgentRequest",
              "Start an agent to list its modes and models."),
    Operation("project library", READ, "projects.pins.LibraryRequest",
              "Find entries and files to add as assets or skills."),
    Operation("project configure", CHANGE, "projects.edit.ConfigureRequest",
              "Change a project's instructions or name."),
    Operation("project add-todo", CHANGE, "projects.edit.AddTodoRequest",
              "Add a todo."),
    Operation("project edit-todo", CHANGE, "projects.edit.EditTodoRequest",
              "Reword a todo, tick it off or reopen it."),
    Operation("project add-asset", CHANGE, "projects.assets.AddAssetRequest",
              "Pin a committed file or entry."),
    Operation("project add-skill", CHANGE, "projects.assets.AddSkillRequest",
              "Pin a committed SKILL.md."),
    Operation("project add-connector", CHANGE, "projects.assets.AddConnectorRequest",
              "Give new tasks an MCP server from your settings."),
    Operation("project update", CHANGE, "projects.assets.UpdateRequest",
              "Update an asset, a skill or a connector to latest."),
    Operation("project remove", CHANGE, "projects.edit.RemoveRequest",
              "Remove a todo, an asset, a skill or a connector."),
    Operation("project activity", READ, "projects.browse.ActivityRequest",
              "Show every change to a project and its tasks."),
    Operation("project archive", CHANGE, "projects.edit.ArchiveRequest",
              "Put a project away."),
    Operation("project restore", CHANGE, "projects.edit.RestoreRequest",
              "Bring an archived project back."),
    Operation("task create", CHANGE, "tasks.edit.TaskCreateRequest",
              "Write a task, and fix what it refers to."),
    Operation("task list", READ, "tasks.browse.TaskListRequest",
              "List tasks."),
    Operation("task show", READ, "tasks.browse.TaskShowRequest",
              "Show a task's state and messages."),
    Operation("task context", READ, "tasks.browse.ContextRequest",
              "Show exactly what a task's model is given.", "ctx_task"),
    Operation("task changes", READ, "tasks.changes.ChangesRequest",
              "List the files that changed during a task's turns, or show their diffs."),
    Operation("task queue", CHANGE, "tasks.edit.QueueRequest",
              "Add a follow-up without starting an agent."),
    Operation("task configure", CHANGE, "tasks.edit.TaskConfigureRequest",
              "Choose the agent's mode and model for a task's coming turns."),
    Operation("task withdraw", CHANGE, "tasks.edit.WithdrawRequest",
              "Take back a queued or failed message."),
    Operation("task cancel", CHANGE, "tasks.edit.CancelRequest",
              "Stop a task, whichever process runs it."),
    Operation("task report", CHANGE, "tasks.edit.ReportRequest",
              "Record the state of a task that you run by your own means."),
)

# Only the workbench page offers these. There, each takes the place of any above with its name.
PAGE_OPERATIONS = (
    Operation("checkouts", READ, "workbench.operations.knowledge.CheckoutsRequest",
              "List the checkouts that the page shows."),
    Operation("inbox", CHANGE, "workbench.operations.edits.SeenInboxRequest",
              "List candidates, or act on one unless it has changed since it was shown."),
    Operation("inbox waiting", READ, "workbench.operations.waiting.WaitingRequest",
              "List the first open candidates, and count all of them."),
    Operation("knowledge list", READ, "workbench.operations.knowledge.EntriesRequest",
              "Find entries in all the checkouts."),
    Operation("knowledge show", READ, "workbench.operations.entry.EntryRequest",
              "Show one entry in full."),
    Operation("knowledge files", READ, "workbench.operations.entry.EntryFilesRequest",
              "List the files that an entry governs or is linked to."),
    Operation("knowledge judge", CHANGE, "workbench.operations.entry.JudgeRequest",
              "Confirm, challenge or retire an entry."),
    Operation("learn", CHANGE, "workbench.operations.leads.OwnLeadsRequest",
              "List, dismiss or restore leads, with their paths as their owners spell them."),
    Operation("learn accept", NOTE, "workbench.operations.leads.AcceptLeadRequest",
              "Capture a lead as it was worded, or write it as an entry."),
    Operation("link list", READ, "workbench.operations.links.ProposalsRequest",
              "List the proposed paths, apart from the dismissed ones."),
    Operation("link decide", CHANGE, "workbench.operations.links.DecideLinkRequest",
              "Accept, dismiss or restore one entry's proposed paths."),
    Operation("open", READ, "workbench.operations.texts.OpenRequest",
              "Show the whole text behind a reference."),
    Operation("project agent", CHANGE, "workbench.operations.composing.RememberedAgentRequest",
              "List an agent's modes and models, as the server remembers them."),
    Operation("project configure", CHANGE, "workbench.operations.edits.SeenConfigureRequest",
              "Change instructions or a name, unless they have changed since they were shown."),
    Operation("project edit-todo", CHANGE, "workbench.operations.edits.SeenEditTodoRequest",
              "Change a todo, unless it has changed since it was shown."),
    Operation("project pinned-text", READ, "workbench.operations.texts.ProjectItemRequest",
              "Show the text of a project's todo, asset or skill."),
    Operation("project remove", CHANGE, "workbench.operations.edits.UndoableRemoveRequest",
              "Remove an item, and remember it so that it can be put back."),
    Operation("project put-back", CHANGE, "workbench.operations.edits.PutBackRequest",
              "Undo the removal of an item."),
    Operation("task review", READ, "workbench.operations.review.TaskReviewRequest",
              "Review the files that a task changed."),
    Operation("task worktrees", READ, "workbench.operations.worktrees.TaskWorktreesRequest",
              "Show tasks' branches and overlaps, and what became of their work."),
    Operation("task land", CHANGE, "workbench.operations.worktrees.TaskLandRequest",
              "Land the work in a task's worktree."),
    Operation("task receipt", READ, "workbench.operations.composing.ReceiptRequest",
              "Find the task that has a message whose reply was lost."),
    Operation("task resend", CHANGE, "workbench.operations.edits.ResendRequest",
              "Queue a message that a stop has set aside."),
    Operation("task pinned-text", READ, "workbench.operations.texts.MessageItemRequest",
              "Show the text that a message's reference was given with."),
)
# fmt: on

_BY_REQUEST = {
    f"kontext.app.{operation.request}": operation for operation in OPERATIONS + PAGE_OPERATIONS
}


def operation_of(kind: type) -> Operation:
    return _BY_REQUEST[f"{kind.__module__}.{kind.__name__}"]


def perform(session: Session, request: Request[A]) -> Result[A, Refusal]:
    """Check the arguments, and run the operation on a fresh topology under its effect class."""
    operation = operation_of(type(request))
    return validate_request(request).bind(lambda tidy: _run(session, operation, tidy))


def _replace_old_refs(call: Call) -> None:
    """Any write upgrades the refs with which 0.1.0 kept pins in its checkout and the submodules."""
    from kontext.adapters.git.pins import replace_old_refs

    if call.base:
        top = call.relations().outermost(call.base)
        for checkout in (top, *call.submodule_checkouts(top)):
            if is_successful(call.admit(checkout)):
                call.notes.attempt(partial(replace_old_refs, call.repository(checkout).git), None)


def _run(session: Session, operation: Operation, request: Request[A]) -> Result[A, Refusal]:
    call = None
    try:
        with Call(session, request.effect(operation.effect)) as call:
            answer = call.enter(request.dir).bind(request.run)
            if is_successful(answer):
                if call.effect is CHANGE:
                    _replace_old_refs(call)
                return answer.map(lambda it: replace(it, notes=request.select_notes(call)))
            from kontext.app.refusals import suggest_checkouts

            refusal = suggest_checkouts(call, request.dir, answer.failure())
    except MachineError as error:
        refusal = error.refusal
    from kontext.app.refusals import explain_sandbox

    tool = "ctx_prepare_commit" if operation.name == "promote" else operation.tool
    return Failure(explain_sandbox(call, tool, refusal) if call else refusal)
