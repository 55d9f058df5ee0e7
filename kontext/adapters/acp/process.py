"""An agent's process, in a group of its own that ends with it, and with kontext."""

import asyncio
import contextlib
import os
import signal
from collections.abc import AsyncIterator, Mapping, Sequence

_GRACE_SECONDS = 1.0
_STDERR_KEPT = 2000
# Its input closes however kontext ends. The pause lets the agent end the commands it started.
_WATCHDOG = 'read -r _; kill -s TERM -- "-$0"; sleep 2; kill -s KILL -- "-$0"'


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

    async def exited(self) -> None:
        # `wait` would also wait for the pipes, which a child of the agent may hold open.
        while self._process.returncode is None:
            await asyncio.sleep(0.05)

    async def _exits_soon(self) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.exited(), _GRACE_SECONDS)

    async def last_words(self) -> str:
        """How the process went away, and the end of what it wrote to stderr."""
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

    async def end(self) -> None:
        try:
            self.input.close()
            self._signal(signal.SIGTERM)
            await self._exits_soon()
        finally:
            self._signal(signal.SIGKILL)
        await self._exits_soon()
        await asyncio.wait([self._draining], timeout=0.2)
        self._draining.cancel()

    def _signal(self, number: signal.Signals) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)


@contextlib.asynccontextmanager
async def running(
    command: Sequence[str], folder: str, environment: Mapping[str, str]
) -> AsyncIterator[AgentProcess]:
    pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    child = await asyncio.create_subprocess_exec(
        *command,
        cwd=folder,
        env=environment,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        start_new_session=True,
    )
    agent = AgentProcess(child)
    watchdog = None
    try:
        watchdog = await asyncio.create_subprocess_exec(
            *("/bin/sh", "-c", _WATCHDOG, str(child.pid)),
            env={"PATH": os.defpath},
            stdin=pipe,
            stdout=nowhere,
            stderr=nowhere,
            start_new_session=True,
        )
        yield agent
    finally:
        try:
            await agent.end()
        finally:
            if watchdog is not None:
                with contextlib.suppress(ProcessLookupError):
                    watchdog.kill()
                await watchdog.wait()
