"""Giving a project assets, skills and connectors, and updating them to latest."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Literal

from returns.result import Failure, Result

from kontext.adapters.sqlite.projects import Ledger
from kontext.adapters.user_settings import read_user_settings
from kontext.app.call import Call
from kontext.app.projects import pinning
from kontext.app.projects.arguments import project_argument
from kontext.app.projects.changing import edit_project
from kontext.app.projects.desk import Desk, desk_of, open_desk
from kontext.app.projects.pinning import Candidate
from kontext.app.projects.project_answers import (
    AssetAnswer,
    ProjectAnswer,
    ShownPin,
    SkillAnswer,
    show_pin,
    show_project,
)
from kontext.app.requests import Request, argument, dir_argument
from kontext.domain.projects import editing, reasons
from kontext.domain.projects.activity import Change
from kontext.domain.projects.editing import Edit
from kontext.domain.projects.project import Connector, Pinned, Project, Todo, is_skill_file
from kontext.domain.refusals import Note, Refusal
from kontext.domain.routing.confinement import may_change
from kontext.domain.routing.router import Location


@dataclass(frozen=True)
class _PinRequest:
    project: str = project_argument()
    path: str = argument("A path in any checkout, `file:PATH` or `kx:ID`.", positional=True)
    at: str | None = argument("Pin this revision of the file's checkout, and not HEAD.", None)
    dir: str | None = dir_argument()

    def _pin(self, call: Call, kind: Literal["asset", "skill"]) -> Result[ShownPin, Refusal]:
        return Result.do(
            show_pin(call, item)
            for dir in call.place_of(self.dir)
            for desk in _desk_beside(call, dir)
            for _ in desk.project(self.project).bind(editing.active)
            for candidate in pinning.find_candidate(call, self.path, dir, self.at)
            for item in self._add(call, desk, candidate, kind)
        )

    def _add(
        self, call: Call, desk: Desk, candidate: Candidate, kind: Literal["asset", "skill"]
    ) -> Result[Pinned, Refusal]:
        if kind == "skill" and not is_skill_file(candidate.pin.path):
            return Failure(reasons.NOT_A_SKILL(name=candidate.name))

        def add(project: Project, ledger: Ledger) -> Edit:
            item = Pinned(ledger.new_id(kind), candidate.name, candidate.pin)
            added = (editing.add_asset if kind == "asset" else editing.add_skill)(project, item)
            return added.map(lambda change: _kept(call, desk, candidate, change))

        def held(project: Project) -> Pinned:
            items = project.assets if kind == "asset" else project.configuration.skills
            item = editing.holding(items, candidate.pin)
            assert item is not None
            if item.pin.blob != candidate.pin.blob:
                advice = f"`kontext project update {project.id} {item.id}` moves it to latest"
                call.note(Note("already_pinned", f"{item.name} keeps its earlier pin: {advice}."))
            return item

        return desk.edit(self.project, add).map(held)


@dataclass(frozen=True)
class AddAssetRequest(_PinRequest, Request[AssetAnswer]):
    def run(self, call: Call) -> Result[AssetAnswer, Refusal]:
        return self._pin(call, "asset").map(AssetAnswer)


@dataclass(frozen=True)
class AddSkillRequest(_PinRequest, Request[SkillAnswer]):
    def run(self, call: Call) -> Result[SkillAnswer, Refusal]:
        return self._pin(call, "skill").map(SkillAnswer)


@dataclass(frozen=True)
class AddConnectorRequest(Request[ProjectAnswer]):
    project: str = project_argument()
    name: str = argument("Its name in your settings.", positional=True)
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        def add(project: Project) -> Edit:
            return _defined(call, self.name).bind(lambda new: editing.add_connector(project, new))

        return edit_project(call, self.dir, self.project, add)


@dataclass(frozen=True)
class UpdateRequest(Request[ProjectAnswer]):
    project: str = project_argument()
    item: str = argument("An asset's or skill's id, or a connector's name.", positional=True)
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        return Result.do(
            show_project(call, updated)
            for desk in open_desk(call, self.dir)
            for updated in desk.edit(self.project, partial(self._update, call, desk))
        )

    def _update(self, call: Call, desk: Desk, project: Project, _: Ledger) -> Edit:
        def update(item: Todo | Pinned | Connector) -> Edit:
            if isinstance(item, Todo):
                what = "asset, skill or connector"
                return Failure(reasons.NO_ITEM(project=project.id, what=what, id=item.id))
            if isinstance(item, Connector):
                return _defined(call, item.name).bind(
                    lambda c: editing.update_connector(project, c)
                )
            return Result.do(
                _kept(call, desk, candidate, change)
                for candidate in pinning.latest(call, item.name, item.pin)
                for change in editing.move_pin(project, item.id, candidate.pin)
            )

        return editing.item_named(project, self.item).bind(update)


def _desk_beside(call: Call, dir: Location | None) -> Result[Desk, Refusal]:
    """A `dir` outside the workspace only says where the file is: the project is still home's."""
    is_ours = dir is not None and dir.checkout is not None and may_change(call.atlas, dir.checkout)
    place = dir if is_ours or call.atlas.home is None else None
    return call.target_at(place).bind(lambda checkout: desk_of(call, checkout))


def _kept(call: Call, desk: Desk, candidate: Candidate, change: Change[Project]) -> Change[Project]:
    """The ref is written before the pin is saved, so that no saved pin lacks one."""
    if change.happenings:
        pinning.keep(call, desk, candidate)
    return change


def _defined(call: Call, name: str) -> Result[Connector, Refusal]:
    return Result.do(
        server.connector
        for settings in read_user_settings(call.session.environment)
        for server in settings.server(name)
    )
