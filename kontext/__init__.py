"""Team knowledge in git, answered from the repository that owns the paths.

The names in `__all__` are the library. Each is imported when first used, so this import is cheap.
"""

import sys

from kontext._version import __version__

TYPE_CHECKING = False  # A hook that a server answers has no time to import `typing`.
if TYPE_CHECKING:
    from kontext.app.answers import Answer
    from kontext.app.brief.brief import Brief
    from kontext.app.brief.log import Log
    from kontext.app.inbox.capture import Captured
    from kontext.app.inbox.inbox import InboxItems
    from kontext.app.inbox.prepare_commit import CommitReport
    from kontext.app.inbox.promote import Promoted
    from kontext.app.learn.learn import Leads
    from kontext.app.library.topology import overlaps, plan, route, snapshot
    from kontext.app.library.workspace import Workspace, open
    from kontext.app.links.link import Links
    from kontext.app.projects.answers import AssetAnswer, ProjectAnswer, SkillAnswer, TodoAnswer
    from kontext.app.projects.browse import ActivityLog, ProjectList
    from kontext.app.projects.choices import AgentOffer, Choices
    from kontext.app.projects.pins import Library
    from kontext.app.reading.read import Reading
    from kontext.app.reading.route import Routing
    from kontext.app.review.check import Checked
    from kontext.app.review.confirm import Verdicts
    from kontext.app.review.drift import Drift
    from kontext.app.review.review import Review
    from kontext.app.search.search import Search
    from kontext.app.search.semantic import Semantic
    from kontext.app.setup.connect import Connected
    from kontext.app.setup.git_hooks import GitHooks
    from kontext.app.setup.init import Initialized
    from kontext.app.setup.status import Status
    from kontext.app.sharing.export import Exported
    from kontext.app.sharing.inherit import Inherited
    from kontext.app.tasks.browse import TaskAnswer, TaskContext, TaskList
    from kontext.app.tasks.changes import TaskChanges
    from kontext.app.why.answer import Why
    from kontext.app.worktrees.adding import WorktreeAnswer
    from kontext.app.worktrees.landing import Landing
    from kontext.app.worktrees.listing import WorktreeList
    from kontext.app.worktrees.removal import Removed
    from kontext.domain.refusals import Note, Refusal
    from kontext.domain.routing.routes import Group, Route
    from kontext.domain.routing.topology import Checkout, Declaration, Topology
    from kontext.domain.worktrees.claims import ClaimOverlap

__all__ = [
    "ActivityLog",
    "AgentOffer",
    "Answer",
    "AssetAnswer",
    "Brief",
    "Captured",
    "Checked",
    "Checkout",
    "Choices",
    "ClaimOverlap",
    "CommitReport",
    "Connected",
    "Declaration",
    "Drift",
    "Exported",
    "GitHooks",
    "Group",
    "InboxItems",
    "Inherited",
    "Initialized",
    "Landing",
    "Leads",
    "Library",
    "Links",
    "Log",
    "Note",
    "ProjectAnswer",
    "ProjectList",
    "Promoted",
    "Reading",
    "Refusal",
    "Removed",
    "Review",
    "Route",
    "Routing",
    "Search",
    "Semantic",
    "SkillAnswer",
    "Status",
    "TaskAnswer",
    "TaskChanges",
    "TaskContext",
    "TaskList",
    "TodoAnswer",
    "Topology",
    "Verdicts",
    "Why",
    "Workspace",
    "WorktreeAnswer",
    "WorktreeList",
    "__version__",
    "open",
    "overlaps",
    "plan",
    "route",
    "snapshot",
]

_HOMES = {
    "app.answers": "Answer",
    "app.brief.brief": "Brief",
    "app.brief.log": "Log",
    "app.inbox.capture": "Captured",
    "app.inbox.inbox": "InboxItems",
    "app.inbox.prepare_commit": "CommitReport",
    "app.inbox.promote": "Promoted",
    "app.learn.learn": "Leads",
    "app.library.topology": "overlaps plan route snapshot",
    "app.library.workspace": "Workspace open",
    "app.links.link": "Links",
    "app.projects.answers": "AssetAnswer ProjectAnswer SkillAnswer TodoAnswer",
    "app.projects.browse": "ActivityLog ProjectList",
    "app.projects.choices": "AgentOffer Choices",
    "app.projects.pins": "Library",
    "app.reading.read": "Reading",
    "app.reading.route": "Routing",
    "app.review.check": "Checked",
    "app.review.confirm": "Verdicts",
    "app.review.drift": "Drift",
    "app.review.review": "Review",
    "app.search.search": "Search",
    "app.search.semantic": "Semantic",
    "app.setup.connect": "Connected",
    "app.setup.git_hooks": "GitHooks",
    "app.setup.init": "Initialized",
    "app.setup.status": "Status",
    "app.sharing.export": "Exported",
    "app.sharing.inherit": "Inherited",
    "app.tasks.browse": "TaskAnswer TaskContext TaskList",
    "app.tasks.changes": "TaskChanges",
    "app.why.answer": "Why",
    "app.worktrees.adding": "WorktreeAnswer",
    "app.worktrees.listing": "WorktreeList",
    "app.worktrees.landing": "Landing",
    "app.worktrees.removal": "Removed",
    "domain.refusals": "Note Refusal",
    "domain.routing.routes": "Group Route",
    "domain.routing.topology": "Checkout Declaration Topology",
    "domain.worktrees.claims": "ClaimOverlap",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for module, names in _HOMES.items():
            if name in names.split():
                if sys.platform == "win32" and module.startswith("app."):
                    raise ImportError("kontext does not run on Windows itself: use it in WSL.")
                return getattr(import_module(f"kontext.{module}"), name)
        raise AttributeError(f"module 'kontext' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
