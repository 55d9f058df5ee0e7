"""An MCP server over stdio. The client is bare JSON-RPC, so that it adds next to no time."""

import json
import os
import re
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from benchmarks.measuring import expect

_PATIENCE_SECONDS = 1200


class Server:
    """Ready, with its tools listed, once it is entered."""

    def __init__(self, folder, command=("kontext", "mcp"), environment=None):
        self._options = {"args": command, "cwd": folder, "env": environment}
        self._requests = 0

    def __enter__(self):
        self._log = tempfile.TemporaryFile()
        self._process = subprocess.Popen(
            **self._options, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log
        )
        self._watchdog = threading.Timer(_PATIENCE_SECONDS, self._process.kill)
        self._watchdog.start()
        try:
            client = {"name": "benchmark", "version": "1"}
            self._ask(
                "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client
            )
            self._send(method="notifications/initialized")
            assert self._ask("tools/list")["tools"]
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._watchdog.cancel()
        try:
            self._process.communicate(timeout=20)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._log.close()

    def call(self, tool, expecting, **arguments):
        result = self._ask("tools/call", name=tool, arguments=arguments)
        text = "".join(block.get("text", "") for block in result["content"])
        if result.get("isError"):
            raise AssertionError(f"{tool} refused {arguments}: {text}")
        return expect(expecting, text)

    def megabytes(self):
        return self._status("VmRSS")

    def peak_megabytes(self):
        return self._status("VmHWM")

    def open_files(self):
        return len(os.listdir(f"/proc/{self._process.pid}/fd"))

    def processor_ticks(self):
        fields = Path(f"/proc/{self._process.pid}/stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) + int(fields[12])  # in user and in kernel mode

    def _status(self, field):
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+) kB", status)[1]) * 1024 / 1e6

    def _send(self, **message):
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()

    def _ask(self, method, **parameters):
        self._requests += 1
        self._send(id=self._requests, method=method, params=parameters)
        for message in map(json.loads, self._process.stdout):
            if "method" in message:  # a notification
                continue
            if "error" in message:
                raise AssertionError(f"{method}: {message['error']}")
            return message["result"]
        self._log.seek(0)
        raise AssertionError(f"The server ended: {self._log.read().decode()[-2000:]}")


def await_rest(servers):
    """Until none of them has used the processor for a tenth of a second."""
    before = None
    while before != (now := [server.processor_ticks() for server in servers]):
        before = now
        time.sleep(0.1)
