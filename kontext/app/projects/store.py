"""Opening the store of a checkout's projects."""

from returns.result import Result

from kontext.adapters.state.project_store import ProjectStore
from kontext.app.call import Call
from kontext.app.knowledge.state import find_state_owner, find_submodules_with_state
from kontext.domain.refusals import Refusal
from kontext.domain.routing.confinement import Effect, confine
from kontext.domain.routing.router import locate_root
from kontext.domain.routing.topology import Checkout


def open_projects(call: Call) -> Result[ProjectStore, Refusal]:
    return call.target().bind(lambda checkout: open_projects_in(call, checkout))


def open_projects_in(call: Call, checkout: Checkout) -> Result[ProjectStore, Refusal]:
    """Projects are as private as private notes: outside the workspace they are not even read."""

    def store(_: Checkout) -> ProjectStore:
        owner = find_state_owner(call, checkout)
        return ProjectStore(
            owner, find_submodules_with_state(call, owner), call.session.environment
        )

    return confine(call.relations(), Effect.CHANGE, locate_root(checkout)).map(store)
