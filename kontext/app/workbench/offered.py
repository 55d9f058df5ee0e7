"""The operations that the page may ask for, by the names in their addresses."""

from collections.abc import Mapping

from kontext.app.answers import Answer
from kontext.app.requests import Request
from kontext.app.table import CHANGE, OPERATIONS, READ, Operation
from kontext.app.workbench.operations import as_seen, entry, knowledge, links, review, texts, undo
from kontext.domain.routing.confinement import Effect

BY_NAME = {operation.name: operation for operation in OPERATIONS}
_AS_THEY_ARE = (
    *("brief", "capture", "learn", "route", "status"),
    *("task changes", "task configure", "task context", "task list", "task withdraw"),
    *(name for name in BY_NAME if name.startswith("project ")),
)

FROM_THE_TABLE: Mapping[str, Operation] = {
    **{name: BY_NAME[name] for name in _AS_THEY_ARE},
    "setup init": BY_NAME["init"],
    "setup connect": BY_NAME["connect"],
}

# These take the place of any of the table's that have the same name.
OWN: Mapping[str, tuple[Effect, type[Request[Answer]]]] = {
    "checkouts": (READ, knowledge.CheckoutsRequest),
    "inbox": (CHANGE, as_seen.SeenInboxRequest),
    "knowledge list": (READ, knowledge.EntriesRequest),
    "knowledge show": (READ, entry.EntryRequest),
    "knowledge files": (READ, entry.EntryFilesRequest),
    "knowledge judge": (CHANGE, entry.JudgeRequest),
    "learn reopen": (CHANGE, undo.ReopenLeadRequest),
    "link list": (READ, links.ProposalsRequest),
    "link decide": (CHANGE, links.DecideLinkRequest),
    "open": (READ, texts.OpenRequest),
    "project configure": (CHANGE, as_seen.SeenConfigureRequest),
    "project edit-todo": (CHANGE, as_seen.SeenEditTodoRequest),
    "project pinned-text": (READ, texts.ProjectItemRequest),
    "project remove": (CHANGE, undo.UndoableRemoveRequest),
    "project put-back": (CHANGE, undo.PutBackRequest),
    "task review": (READ, review.TaskReviewRequest),
    "task resend": (CHANGE, undo.ResendRequest),
    "task pinned-text": (READ, texts.MessageItemRequest),
}
