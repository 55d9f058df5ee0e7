"""The modes and models that an agent offers, and which of them a turn runs with."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from returns.result import Failure, Result, Success

from kontext.domain.projects import reasons
from kontext.domain.refusals import Refusal

Topic = Literal["mode", "model"]

OPENCODE_ASKING_MODE = "ask-first"  # kontext adds it, since OpenCode has none of its own
# The protocol does not say what a mode permits. These are the ids under which Codex, and then
# Claude Code and Gemini CLI, ask before they edit.
_ASKING_MODES = (OPENCODE_ASKING_MODE, "read-only", "default", "ask")


class Preference(NamedTuple):
    """A mode's and a model's id. An empty one leaves the choice open."""

    mode: str = ""
    model: str = ""

    def over(self, other: "Preference") -> "Preference":
        return Preference(self.mode or other.mode, self.model or other.model)


@dataclass(frozen=True, slots=True)
class MenuItem:
    id: str
    name: str
    description: str = ""


class Menu(NamedTuple):
    topic: Topic
    items: tuple[MenuItem, ...] = ()
    current: str = ""

    @property
    def ids(self) -> list[str]:
        return [item.id for item in self.items]


def asking_mode(modes: Menu) -> str:
    """The mode that is known to ask before it edits, or an empty string."""
    return next((id for id in _ASKING_MODES if id in modes.ids), "")


def default_of(menu: Menu) -> str:
    return (asking_mode(menu) if menu.topic == "mode" else "") or menu.current


def pick(agent: str, menu: Menu, wanted: str) -> Result[str, Refusal]:
    """The id to run with. One that the agent does not offer is refused, and never replaced."""
    if not wanted or wanted == menu.current or wanted in menu.ids:
        return Success(wanted or default_of(menu))
    reason = reasons.NOT_ON_MENU if menu.items else reasons.NO_MENU
    return Failure(reason(name=agent, topic=menu.topic, given=wanted, ids=", ".join(menu.ids)))
