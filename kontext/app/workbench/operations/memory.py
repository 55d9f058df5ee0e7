"""What the page's operations remember from one request to the next."""

from dataclasses import dataclass, field

from kontext.app.call import Call
from kontext.app.workbench.survey import Survey
from kontext.domain.projects.agents import Agent, Menus
from kontext.domain.projects.editing import Removal


@dataclass
class PageMemory:
    survey: Survey | None = None
    removals: dict[tuple[str, str], Removal] = field(default_factory=dict)  # by project and item
    menus: dict[tuple[Agent, str], Menus] = field(default_factory=dict)  # by agent and checkout


def get_page_memory(call: Call) -> PageMemory:
    assert isinstance(call.session.memory, PageMemory)
    return call.session.memory
