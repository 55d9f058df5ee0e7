"""An agent's process, seen through the supervisor that ends all that the agent has started."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Mapping, Sequence

from kontext.adapters.processes import Supervision
from kontext.adapters.supervisor import GRACE_SECONDS

_ENDING_SECONDS = GRACE_SECONDS + 2
_STDERR_KEPT = 2000


class AgentProcess:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin is not None and process.stdout is not None
        self.input, self.output = process.stdin, process.stdout
        self._process = process
        self._stderr = b""
        self._draining = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        """An agent whose stderr nobody reads blocks once the pipe is full."""
        assert self._process.stderr is not None
        while chunk := await self._process.stderr.read(65536):
            self._stderr = (self._stderr + chunk)[-_STDERR_KEPT:]

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None

    async def exited(self) -> None:
        # `wait` would also wait for the pipes, which a child of the agent may hold open.
        while self.is_alive:
            await asyncio.sleep(0.05)

    async def _exits_soon(self) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.exited(), _ENDING_SECONDS)

    async def last_words(self) -> str:
        """How the process ended, and the end of what it wrote to stderr."""
        await self._exits_soon()
        await asyncio.wait([self._draining], timeout=0.2)
        match self._process.returncode:
            case None:
                how = "it closed its output"
            case status if status < 0:
                how = f"it was killed by signal {-status}"
            case status:
                how = f"it exited with status {status}"
        said = " ".join(self._stderr.decode(errors="replace").split())[-300:]
        return f"{how}: {said.rstrip('.')}." if said else f"{how}."

    async def wait_until_gone(self) -> None:
        await self._exits_soon()
        await asyncio.wait([self._draining], timeout=0.2)
        self._draining.cancel()


@contextlib.asynccontextmanager
async def start_process(
    command: Sequence[str], folder: str, environment: Mapping[str, str]
) -> AsyncIterator[AgentProcess]:
    with contextlib.closing(Supervision()) as supervision:
        child = await asyncio.create_subprocess_exec(
            *supervision.program,
            cwd=folder,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            pass_fds=supervision.descriptors,
            start_new_session=True,
        )
        agent = AgentProcess(child)
        try:
            supervision.begin(command, environment)
            yield agent
        finally:
            agent.input.close()
            supervision.close()
            await agent.wait_until_gone()
