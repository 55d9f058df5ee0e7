"""One agent process and the one session that kontext holds in it."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, TypeVar, cast

import acp
from acp import schema
from acp.connection import StreamEvent
from pydantic import ValidationError
from returns.result import Failure, Result, Success

from kontext._version import __version__
from kontext.adapters.acp import launch as codex
from kontext.adapters.acp import opencode
from kontext.adapters.acp.launch import Launch, build_prompt_blocks, build_session_arguments
from kontext.adapters.acp.offers import OpenedSession, find_offer, list_login_methods, read_in_use
from kontext.adapters.acp.opencode import OpenCodeServer
from kontext.adapters.acp.process import AgentProcess, start_process
from kontext.adapters.acp.updates import Listener, Translator, unwrap_error
from kontext.domain.projects import reasons
from kontext.domain.projects.agents import TOPICS, Agent, Menus, Preference, Topic
from kontext.domain.projects.context import Context
from kontext.domain.projects.conversation import Ask, Event, Notice, Tell
from kontext.domain.projects.opencode_permissions import Permissions
from kontext.domain.projects.task import State
from kontext.domain.refusals import Refusal, is_successful

T = TypeVar("T")

_SETUP_SECONDS = 120.0
_FAREWELL_SECONDS = 3.0
_LOGIN_REQUIRED = acp.RequestError.auth_required().code
_CUT_SHORT = {
    "max_tokens": "the model reached its token limit.",
    "max_turn_requests": "the turn reached its limit of model requests.",
    "refusal": "the model refused to continue.",
}

# The SDK logs a traceback for each message that it does not know; unhandled, that goes to stderr.
logging.getLogger("acp").addHandler(logging.NullHandler())


class AgentSession:
    def __init__(
        self, launch: Launch, process: AgentProcess, server: OpenCodeServer | None
    ) -> None:
        self.id = ""
        self.launch, self._process, self._name = launch, process, launch.agent.name
        # OpenCode's "always" outranks every rule, and so would lift the user's denials.
        self._listener = Listener(launch.checkout, keeps_grants=launch.must_ask)
        self._server = server
        self._relay: asyncio.Task[None] | None = None
        self._usage_in_reply: object = None
        self._older_models: object = None
        self._has_finished = self._has_echoed_error = self._is_spent = False
        self._in_use: dict[Topic, str] = {}
        self._abilities = schema.AgentCapabilities()
        self._logins = ""
        self._opened: OpenedSession = schema.LoadSessionResponse()
        self._turn: asyncio.Future[Result[schema.PromptResponse, Refusal]] | None = None
        self._connection = acp.connect_to_agent(
            cast(acp.Client, self._listener),
            process.input,
            process.output,
            use_unstable_protocol=True,
            observers=[self._observe],
        )

    async def greet(self) -> Result["AgentSession", Refusal]:
        def remember(reply: schema.InitializeResponse) -> Result[AgentSession, Refusal]:
            if (theirs := reply.protocol_version) != (ours := acp.PROTOCOL_VERSION):
                return Failure(reasons.OTHER_PROTOCOL(name=self._name, theirs=theirs, ours=ours))
            self._abilities = reply.agent_capabilities or self._abilities
            self._logins = "; ".join(list_login_methods(reply, self.launch.agent.command))
            return Success(self)

        client = schema.Implementation(name="kontext", version=__version__)
        # Claude Code names its ways to log in only to a client that can pass a command on.
        able = schema.ClientCapabilities(
            auth=schema.AuthCapabilities(terminal=True),
            # Without notices, Codex and Claude Code send their warnings as their models' words.
            session=schema.ClientSessionCapabilities(
                token_usage=schema.TokenUsageCapabilities(), notices=schema.NoticeCapabilities()
            ),
        )
        hello = self._connection.initialize(acp.PROTOCOL_VERSION, able, client)
        return (await self._call(hello)).bind(remember)

    def shortcoming(self, context: Context) -> Refusal | None:
        """A refusal if the agent lacks a capability that the context or a connector needs."""
        abilities = self._abilities
        if context.instructs and self.launch.agent.dialect == "acp" and not self._takes_system():
            return reasons.NO_SYSTEM_CHANNEL(name=self._name)
        prompts = abilities.prompt_capabilities or schema.PromptCapabilities()
        if context.references and not prompts.embedded_context:
            return reasons.AGENT_LACKS(name=self._name, ability="take attached text")
        transports = abilities.mcp_capabilities or schema.McpCapabilities()
        if any(server.connector.url for server in self.launch.servers) and not transports.http:
            return reasons.AGENT_LACKS(name=self._name, ability="reach a connector over HTTP")
        return None

    async def begin(self) -> Result[str, Refusal]:
        reply = await self._call(self._connection.new_session(**self._build_setting()))
        return reply.map(lambda new: self._keep_session(new.session_id, new))

    @property
    def can_replay(self) -> bool:
        return bool(self._abilities.load_session)

    async def load(self, id: str) -> Result[list[Event], Refusal]:
        """Reopen a session, and give what the agent replays of it."""
        if not self.can_replay:
            return await self._resume(id)
        replayed: list[Event] = []
        self._listener.tell = replayed.append
        reply = await self._call(
            self._connection.load_session(session_id=id, **self._build_setting())
        )
        self._raise_fault()
        # A notice is about this opening, such as Codex's that it has gone back to its own model.
        said: list[Event] = [event for event in replayed if not isinstance(event, Notice)]
        return reply.map(lambda old: self._keep_session(id, old)).map(lambda _: said)

    async def _resume(self, id: str) -> Result[list[Event], Refusal]:
        if self._get_session_abilities().resume is None:
            return Failure(reasons.AGENT_LACKS(name=self._name, ability="reopen a session"))
        reply = await self._call(self._connection.resume_session(id, **self._build_setting()))
        return reply.map(lambda old: self._keep_session(id, old)).map(lambda _: [])

    @property
    def menus(self) -> Menus:
        """As they were when the session was opened."""
        return Menus(*(find_offer(self._opened, it, self._older_models).menu for it in TOPICS))

    @property
    def in_use(self) -> Preference:
        """The mode and the model that the next turn would run with."""
        return Preference(*(self._in_use.get(m.topic, m.current) for m in self.menus))

    @property
    def has_worked(self) -> bool:
        """Whether this process has been given a turn."""
        return self._turn is not None

    @property
    def has_grants(self) -> bool:
        """Whether the user has told it to always allow something."""
        return self._listener.has_grants

    async def switch(self, topic: Topic, id: str) -> Result[object, Refusal]:
        menu, option = find_offer(self._opened, topic, self._older_models)
        # A mode is set even if it seems to hold, because a change of model may have moved it.
        if id not in menu.ids or (topic == "model" and id == self.in_use.model):
            return Success(None)
        # Claude Code's "always allow" is a silent change of mode, which setting one would undo.
        if topic == "mode" and self.has_grants and id == self.in_use.mode:
            return Success(None)
        self._in_use[topic] = id
        switched = await self._set(topic, option, id)
        self._is_spent |= not is_successful(switched)
        return switched

    async def _set(self, topic: Topic, option: str | None, id: str) -> Result[object, Refusal]:
        if option is None and topic == "model":  # The SDK has no method for the older list.
            asked = {"sessionId": self.id, "modelId": id}
            return await self._call(self._connection._conn.send_request("session/set_model", asked))
        if option is None:
            return await self._call(self._connection.set_session_mode(self.id, id))
        return await self._call(self._connection.set_config_option(option, self.id, id))

    async def prompt(
        self, context: Context, prefix: str, tell: Tell, ask: Ask
    ) -> Result[State, Refusal]:
        """Send the message and wait for the turn to end. Event ids start with `prefix`."""
        listener = self._listener
        self._is_spent, self._usage_in_reply = True, None
        self._has_finished = self._has_echoed_error = False
        listener.translator = Translator(prefix, self.launch.checkout)
        listener.tell, listener.ask = tell, ask
        if self._server is not None:
            self._relay = asyncio.create_task(self._relay_questions(self._server))
        turn = self._connection.prompt(self.id, build_prompt_blocks(context))
        self._turn = asyncio.ensure_future(self._call(turn, patience=None))
        # Waiting cancels nothing, so `close` can let the agent wind up a turn that is given up.
        either: list[asyncio.Future[Any]] = [self._turn, listener.fault]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        self._raise_fault()
        ended = self._turn.result().bind(self._end_turn)
        self._is_spent = ended != Success("completed")
        return ended

    @property
    def is_ready(self) -> bool:
        """Whether it can take another turn: it lives, and all that it has done went well."""
        is_sound = self._process.is_alive and not self._listener.fault.done()
        return bool(self.id) and is_sound and not self._is_spent

    def rest(self) -> None:
        """Between turns nobody watches or can be asked, so an agent that works on is spent."""

        def notice_work(event: Event) -> None:
            self._is_spent |= not isinstance(event, Notice)

        self._stop_relaying()
        self._listener.stop_asking()
        self._listener.tell = notice_work

    def _stop_relaying(self) -> None:
        if self._relay is not None:
            self._relay.cancel()

    @property
    def has_answered(self) -> bool:
        """Whether the agent has acted on the message, even if its turn has not come to an end."""
        translator = self._listener.translator
        # Codex and Claude Code pass their model's error on as if it were a reply.
        errors = (translator.broken or self._has_echoed_error) and not translator.has_held_error
        return self._has_finished or translator.has_tools or translator.pieces > errors

    async def plan_asking(self) -> Result[dict[str, Permissions], Refusal]:
        assert self._server is not None
        try:
            return Success(await self._server.plan_asking())
        except (OSError, ValueError) as error:
            return Failure(reasons.RULES_UNREADABLE(name=self._name, cause=error))

    def _end_turn(self, reply: schema.PromptResponse) -> Result[State, Refusal]:
        translator = self._listener.translator
        self._has_finished = reply.stop_reason == "end_turn" and not translator.broken
        if translator.usage.input_tokens is None:
            with contextlib.suppress(ValidationError):
                translator.count_tokens(schema.Usage.model_validate(self._usage_in_reply))
        for call in translator.stop_tools() if reply.stop_reason == "cancelled" else ():
            self._listener.tell(call)
        usage = translator.usage
        # OpenCode counts the last request only, and may make others even if it calls no tool.
        if self.launch.agent.dialect == "opencode":
            usage = replace(usage, is_of_last_request=True)
        if usage.input_tokens or usage.context_used:
            self._listener.tell(usage)
        if reply.stop_reason == "cancelled":
            return Success("cancelled")
        if reply.stop_reason in _CUT_SHORT:
            return self._fail(_CUT_SHORT[reply.stop_reason])
        return self._fail(translator.last_words) if translator.broken else Success("completed")

    def _observe(self, event: StreamEvent) -> None:
        """Keep what the schema has no field for: a turn's tokens, and the older list of models.

        Only here do replies and updates come in their order, which tells the mode and model in use.
        """
        result, params = event.message.get("result"), event.message.get("params")
        self._in_use |= read_in_use(params.get("update") if isinstance(params, dict) else result)
        if isinstance(result, dict) and "stopReason" in result:
            self._usage_in_reply = result.get("usage")
        if isinstance(result, dict) and "models" in result:
            self._older_models = result["models"]

    async def _relay_questions(self, server: OpenCodeServer) -> None:
        with contextlib.suppress(Exception), self._listener.noting_faults():  # `prompt` raises it
            await server.relay_questions(self.id, self._listener)

    def _raise_fault(self) -> None:
        if self._listener.fault.done():
            raise self._listener.fault.result()

    async def close(self) -> None:
        """Cancel any running turn, then close the session and the connection."""
        try:
            if self._turn is not None and not self._turn.done():
                for call in self._listener.translator.stop_tools():
                    self._listener.tell(call)
                await self._call(self._connection.cancel(self.id), _FAREWELL_SECONDS)
                self._listener.stop_asking()
                await asyncio.wait([self._turn], timeout=_FAREWELL_SECONDS)
            self._listener.stop_asking()
            # Codex keeps a cancelled turn's shell commands running until the session is closed.
            if self.id and self._get_session_abilities().close is not None:
                await self._call(self._connection.close_session(self.id), _FAREWELL_SECONDS)
        finally:
            self._stop_relaying()
            await self._connection.close()

    def _keep_session(self, id: str, opened: OpenedSession) -> str:
        self.id, self._opened = id, opened
        return id

    def _get_session_abilities(self) -> schema.SessionCapabilities:
        return self._abilities.session_capabilities or schema.SessionCapabilities()

    def _takes_system(self) -> bool:
        offered = self._get_session_abilities().system_prompt is not None
        return offered and self.launch.agent.dialect == "acp"

    def _build_setting(self) -> dict[str, Any]:
        return build_session_arguments(self.launch, with_system=self._takes_system())

    def _fail(self, cause: str) -> Result[Any, Refusal]:
        return Failure(reasons.AGENT_ERROR(name=self._name, cause=unwrap_error(cause)))

    async def _call(
        self, request: Awaitable[T], patience: float | None = _SETUP_SECONDS
    ) -> Result[T, Refusal]:
        """The reply to a request, unless the agent refuses, dies or stays silent."""
        reply = asyncio.ensure_future(request)
        death = asyncio.ensure_future(self._process.exited())
        either: list[asyncio.Future[Any]] = [reply, death]
        try:
            await asyncio.wait(either, timeout=patience, return_when=asyncio.FIRST_COMPLETED)
            if reply.done():
                return Success(reply.result())
            if not death.done():
                return self._fail(f"it did not answer within {patience:.0f} seconds.")
        except acp.RequestError as error:
            words = self._listener.translator.last_words.strip()
            self._has_echoed_error |= error.code == _LOGIN_REQUIRED or (
                bool(words) and words in _explain_error(error)
            )
            if error.code != _LOGIN_REQUIRED:
                return self._fail(_explain_error(error))
            reason = reasons.LOGIN_NEEDED if self._logins else reasons.LOGIN_NEEDED_SOMEHOW
            said = unwrap_error(_explain_error(error)).rstrip(".")
            return Failure(reason(name=self._name, said=said, ways=self._logins))
        except ValidationError as error:
            if not error.title.endswith("Response"):
                raise  # kontext's own request is at fault
            return self._fail("its answer does not follow the Agent Client Protocol.")
        except OSError:
            pass  # the pipe is closed, and the process can say why
        finally:
            reply.cancel()
            death.cancel()
        return self._fail(await self._process.last_words())


@contextlib.asynccontextmanager
async def connect(launch: Launch) -> AsyncIterator[Result[AgentSession, Refusal]]:
    """Start the agent, and afterwards end it and all that it has started."""
    planned: Result[dict[str, Permissions], Refusal] = Success({})
    if launch.must_ask:
        # Only OpenCode can say what the user's rules are, and it takes new ones only as it starts.
        async with _start(launch, {}) as first:
            planned = (
                await first.unwrap().plan_asking()
                if is_successful(first)
                else Failure(first.failure())
            )
    if not is_successful(planned):
        yield Failure(planned.failure())
        return
    async with _start(launch, planned.unwrap()) as outcome:
        yield outcome


def read_menus(
    agent: Agent, checkout: str, environment: Mapping[str, str]
) -> Result[Menus, Refusal]:
    """`ask_for_menus`, for a caller that cannot await."""
    inquiry = ask_for_menus(Launch(agent, checkout, environment))
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # a caller of the library, whose own loop cannot be entered again
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, inquiry).result()
    return asyncio.run(inquiry)


@contextlib.asynccontextmanager
async def _start(
    launch: Launch, permissions: Mapping[str, Permissions]
) -> AsyncIterator[Result[AgentSession, Refusal]]:
    agent = launch.agent
    async with contextlib.AsyncExitStack() as stack:
        outcome: Result[AgentSession, Refusal]
        try:
            environment = codex.add_codex_variables({**launch.environment, **agent.environment})
            if agent.dialect == "opencode":
                instructed = opencode.configure_opencode(launch.system, permissions, environment)
                environment = stack.enter_context(instructed)
            server = OpenCodeServer(launch.checkout, environment) if launch.must_ask else None
            command = agent.command if server is None else server.add_address(agent.command)
            started = start_process(command, launch.checkout, environment)
            process = await stack.enter_async_context(started)
        except (OSError, ValueError) as error:
            outcome = Failure(reasons.AGENT_MISSING(name=agent.name, cause=error))
        else:
            session = AgentSession(launch, process, server)
            stack.push_async_callback(session.close)
            outcome = await session.greet()
        yield outcome


def _explain_error(error: acp.RequestError) -> str:
    data = error.data
    details = data.get("details") or data.get("message") if isinstance(data, dict) else data
    return f"{error}: {details}" if details and str(details) not in str(error) else str(error)


async def ask_for_menus(launch: Launch) -> Result[Menus, Refusal]:
    """Start an agent only to learn its modes and its models. No model is called."""
    async with connect(launch) as connected:
        if not is_successful(connected):
            return Failure(connected.failure())
        session = connected.unwrap()
        return (await session.begin()).map(lambda _: session.menus)
