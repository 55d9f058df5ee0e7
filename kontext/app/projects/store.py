"""Opening the store of a checkout's projects."""

from returns.result import Result

from kontext.adapters.project_store import ProjectStore
from kontext.app.call import Call
from kontext.app.knowledge.state import state_owner_of, submodules_with_state
from kontext.domain.refusals import Refusal
from kontext.domain.routing.confinement import Effect, confine
from kontext.domain.routing.router import root_of
from kontext.domain.routing.topology import Checkout


def open_projects(call: Call) -> Result[ProjectStore, Refusal]:
    return call.target().bind(lambda checkout: projects_of(call, checkout))


def projects_of(call: Call, checkout: Checkout) -> Result[ProjectStore, Refusal]:
    """Projects are as private as private notes: outside the workspace they are not even read."""

    def store(_: Checkout) -> ProjectStore:
        owner = state_owner_of(call, checkout)
        return ProjectStore(owner, submodules_with_state(call, owner), call.session.environment)

    return confine(call.relations(), Effect.CHANGE, root_of(checkout)).map(store)
