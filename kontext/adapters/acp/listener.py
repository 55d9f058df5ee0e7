"""Passing an agent's updates and permission requests on to kontext's callbacks."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from acp import schema

from kontext.adapters.acp.updates import Translator
from kontext.domain.projects.conversation import Ask, Permission, Tell, refusing_option


class Listener:
    """The client's side of the protocol. It offers the agent no files and no terminal."""

    def __init__(self, *, allows_always: bool) -> None:
        self._allows_always = allows_always
        self.fault: asyncio.Future[Exception] = asyncio.Future()
        self.translator = Translator("history")
        self.tell: Tell = lambda _: None
        self.ask: Ask | None = None
        self.questions: set[asyncio.Future[str | None]] = set()

    @contextmanager
    def noting_faults(self) -> Iterator[None]:
        """The SDK only logs what a callback raises, and the turn would go on as if all was well."""
        try:
            yield
        except Exception as error:
            if not self.fault.done():
                self.fault.set_result(error)
            raise

    async def session_update(self, session_id: str, update: object, **_: object) -> None:
        with self.noting_faults():
            if (event := self.translator.event(update)) is not None:
                self.tell(event)

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: object,
    ) -> schema.RequestPermissionResponse:
        with self.noting_faults():
            offered = [one for one in options if self._allows_always or one.kind != "allow_always"]
            return await self._put_question(self.translator.permission(tool_call, offered))

    async def _put_question(self, permission: Permission) -> schema.RequestPermissionResponse:
        self.tell(permission)
        chosen, is_answered = None, False
        if self.ask is not None:
            question = asyncio.ensure_future(self.ask(permission))
            self.questions.add(question)
            try:
                await asyncio.wait([question])
            finally:
                self.questions.discard(question)
                question.cancel()
            if is_answered := not question.cancelled():
                named = [option for option in permission.options if option.id == question.result()]
                chosen = named[0] if named else refusing_option(permission)
        allowed = chosen is not None and chosen.kind.startswith("allow")
        if is_answered:
            self.tell(replace(permission, answer="allowed" if allowed else "denied"))
        else:
            self.tell(replace(permission, answer="unanswered"))
        return schema.RequestPermissionResponse(
            outcome=schema.DeniedOutcome(outcome="cancelled")
            if chosen is None
            else schema.AllowedOutcome(outcome="selected", option_id=chosen.id)
        )

    def stop_asking(self) -> None:
        self.ask = None
        for question in self.questions:
            question.cancel()
