"""A request that only the page can make."""

from dataclasses import replace
from typing import TypeVar

from returns.result import Failure, Result

from kontext.adapters.errors import MachineError
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.requests import Request, validated
from kontext.app.workbench.hub import Hub
from kontext.domain.refusals import Refusal
from kontext.domain.routing.confinement import Effect

A = TypeVar("A", bound=Answer)


class PageCall(Call):
    """A call that can also reach what the server holds between requests."""

    def __init__(self, hub: Hub, effect: Effect) -> None:
        super().__init__(hub.session, effect)
        self.hub = hub


def hub_of(call: Call) -> Hub:
    assert isinstance(call, PageCall)
    return call.hub


def perform_own(hub: Hub, effect: Effect, request: Request[A]) -> Result[A, Refusal]:
    try:
        with PageCall(hub, request.effect(effect)) as call:
            return Result.do(
                replace(answer, notes=call.notes(answer.notes))
                for tidy in validated(request)
                for entered in call.enter(tidy.dir)
                for answer in tidy.run(entered)
            )
    except MachineError as error:
        return Failure(error.refusal)
