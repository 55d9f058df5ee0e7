"""Giving a project assets, skills and connectors, and updating them to latest."""

from __future__ import annotations

from dataclasses import KW_ONLY
from functools import partial
from typing import Literal

from returns.result import Failure, Result

from kontext.adapters.state.project_store import ProjectStore
from kontext.adapters.state.project_tables import ProjectTransaction
from kontext.adapters.user_settings import read_user_settings
from kontext.app.call import Call
from kontext.app.projects.answers import (
    AssetAnswer,
    ProjectAnswer,
    ShownPin,
    SkillAnswer,
    show_pin,
)
from kontext.app.projects.edit import edit_project
from kontext.app.projects.keeping import edit_keeping_pins
from kontext.app.projects.pins import PinnableFile, find_latest, find_pinnable
from kontext.app.projects.store import open_projects_in
from kontext.app.requests import A_co, Request, argument
from kontext.domain.projects import editing, reasons
from kontext.domain.projects.editing import Edit
from kontext.domain.projects.project import (
    Connector,
    Pinned,
    Project,
    Todo,
    is_skill_file,
)
from kontext.domain.refusals import Note, Refusal
from kontext.domain.routing.confinement import may_change


class _PinRequest(Request[A_co]):
    project: str = argument("The project's id.", positional=True)
    path: str = argument("A path in any checkout, `file:PATH` or `kx:ID`.", positional=True)
    _: KW_ONLY
    at: str | None = argument(
        "Pin this revision of the file's checkout, and not HEAD.", default=None
    )

    def _pin(self, call: Call, kind: Literal["asset", "skill"]) -> Result[ShownPin, Refusal]:
        return Result.do(
            show_pin(call, item)
            for store in _open_own_projects(call)
            for _ in store.project(self.project).bind(editing.require_active)
            for file in find_pinnable(call, self.path, self.at)
            for item in self._add(call, store, file, kind)
        )

    def _add(
        self,
        call: Call,
        store: ProjectStore,
        file: PinnableFile,
        kind: Literal["asset", "skill"],
    ) -> Result[Pinned, Refusal]:
        if kind == "skill" and not is_skill_file(file.pin.path):
            return Failure(reasons.NOT_A_SKILL(name=file.name))

        def add(project: Project, transaction: ProjectTransaction) -> Edit:
            item = Pinned(transaction.new_id(kind), file.name, file.pin)
            return (editing.add_asset if kind == "asset" else editing.add_skill)(project, item)

        def find_added(project: Project) -> Pinned:
            items = project.assets if kind == "asset" else project.configuration.skills
            item = editing.find_pinned_file(items, file.pin)
            assert item is not None
            if item.pin.blob != file.pin.blob:
                advice = f"Update it to latest with `kontext project update {project.id} {item.id}`"
                call.notes.add(
                    Note("already_pinned", f"{item.name} keeps its earlier pin. {advice}.")
                )
            return item

        return edit_keeping_pins(call, store, self.project, add).map(find_added)


class AddAssetRequest(_PinRequest[AssetAnswer]):
    def run(self, call: Call) -> Result[AssetAnswer, Refusal]:
        return self._pin(call, "asset").map(lambda pin: AssetAnswer(pin))


class AddSkillRequest(_PinRequest[SkillAnswer]):
    def run(self, call: Call) -> Result[SkillAnswer, Refusal]:
        return self._pin(call, "skill").map(lambda pin: SkillAnswer(pin))


class AddConnectorRequest(Request[ProjectAnswer]):
    project: str = argument("The project's id.", positional=True)
    name: str = argument("Its name in your settings.", positional=True)

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        def add(project: Project) -> Edit:
            return _find_connector(call, self.name).bind(
                lambda new: editing.add_connector(project, new)
            )

        return edit_project(call, self.project, add)


class UpdateRequest(Request[ProjectAnswer]):
    project: str = argument("The project's id.", positional=True)
    item: str = argument("An asset's or skill's id, or a connector's name.", positional=True)

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        return edit_project(call, self.project, partial(self._update, call))

    def _update(self, call: Call, project: Project) -> Edit:
        def update(item: Todo | Pinned | Connector) -> Edit:
            if isinstance(item, Todo):
                what = "asset, skill or connector"
                return Failure(reasons.NO_ITEM(project=project.id, what=what, id=item.id))
            if isinstance(item, Connector):
                return _find_connector(call, item.name).bind(
                    lambda c: editing.update_connector(project, c)
                )
            return find_latest(call, item.name, item.pin).bind(
                lambda file: editing.move_pin(project, item.id, file.pin, file.name)
            )

        return editing.find_item(project, self.item).bind(update)


def _open_own_projects(call: Call) -> Result[ProjectStore, Refusal]:
    """A `dir` outside the workspace only says where the file is: the project is still home's."""
    is_ours = call.base is not None and may_change(call.relations(), call.base)
    place = call.dir if is_ours or call.home is None else None
    return call.target_at(place).bind(lambda checkout: open_projects_in(call, checkout))


def _find_connector(call: Call, name: str) -> Result[Connector, Refusal]:
    return Result.do(
        server.connector
        for settings in read_user_settings(call.session.environment)
        for server in settings.server(name)
    )
