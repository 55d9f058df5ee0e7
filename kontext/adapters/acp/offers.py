"""What an agent says that it offers: modes, models and ways to log in."""

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from acp import schema
from pydantic import BaseModel, Field, ValidationError

from kontext.domain.projects.agents import TOPICS, Menu, MenuItem, Topic

OpenedSession = (
    schema.NewSessionResponse | schema.LoadSessionResponse | schema.ResumeSessionResponse
)


class Offer(NamedTuple):
    menu: Menu
    option: str | None = (
        None  # the configuration option that sets it, unless the topic has a method
    )


class _ListedModel(BaseModel):
    id: str = Field(alias="modelId")
    name: str | None = None
    description: str | None = None


class _ModelList(BaseModel):
    """The protocol's older list of models, which agents still send and the SDK drops."""

    current: str = Field(alias="currentModelId")
    available: list[_ListedModel] = Field(alias="availableModels")


class _Setting(BaseModel):
    id: str
    category: str | None = None
    value: object = Field(None, alias="currentValue")


class _State(BaseModel):
    mode: str = Field("", alias="currentModeId")
    options: list[_Setting] = Field([], alias="configOptions")


def find_offer(reply: OpenedSession, topic: Topic, older_models: object) -> Offer:
    """Configuration options replace the protocol's older lists, where there are both."""
    for option in reply.config_options or ():
        if isinstance(option, schema.SessionConfigOptionSelect) and (
            (option.category or option.id) == topic
        ):
            return Offer(Menu(topic, tuple(_list_items(option)), option.current_value), option.id)
    if topic == "mode" and (modes := reply.modes) is not None:
        items = (MenuItem(one.id, one.name, one.description or "") for one in modes.available_modes)
        return Offer(Menu(topic, tuple(items), modes.current_mode_id))
    return Offer(_read_model_list(older_models) if topic == "model" else Menu(topic))


def read_in_use(sent: object) -> dict[Topic, str]:
    """The mode and the model that a raw reply or update says are in use, if it names them."""
    try:
        state = _State.model_validate(sent)
    except ValidationError:
        return {}
    found = {it.category or it.id: it.value for it in state.options} | (
        {"mode": state.mode} if state.mode else {}
    )
    return {topic: id for topic in TOPICS if isinstance(id := found.get(topic), str)}


def _read_model_list(sent: object) -> Menu:
    try:
        models = _ModelList.model_validate(sent)
    except ValidationError:
        return Menu("model")
    items = (MenuItem(it.id, it.name or it.id, it.description or "") for it in models.available)
    return Menu("model", tuple(items), models.current)


def _list_items(option: schema.SessionConfigOptionSelect) -> Iterator[MenuItem]:
    for part in option.options:
        for one in part.options if isinstance(part, schema.SessionConfigSelectGroup) else [part]:
            yield MenuItem(one.value, one.name, one.description or "")


def list_login_methods(
    greeting: schema.InitializeResponse, command: Sequence[str]
) -> Iterator[str]:
    for method in greeting.auth_methods or ():
        how = (method.description or "").strip().rstrip(".")
        # The SDK also takes a method that states no type for one of the terminal.
        if isinstance(method, schema.TerminalAuthMethod) and "type" in method.model_fields_set:
            variables = [
                f"{name}={shlex.quote(value)}" for name, value in (method.env or {}).items()
            ]
            how = f"run `{' '.join([*variables, shlex.join([*command, *(method.args or ())])])}`"
        yield f"{method.name} ({how})" if how else method.name
