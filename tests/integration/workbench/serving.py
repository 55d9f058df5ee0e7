"""`kontext workbench` as a user starts it, and the browser that opens it."""

import http.client
import json
import shutil
import signal
from contextlib import closing, contextmanager
from urllib.parse import parse_qs, urlsplit

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
PATIENCE_SECONDS = 60


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        arguments = ["--disable-gpu", "--disable-quic"]
        with closing(playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)) as made:
            yield made


class Server:
    def __init__(self, bench, port=0):
        self.process = bench.start("workbench", "--no-open", "--port", str(port))
        bench.callback(self.stop)
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.stderr.read()
        parts = urlsplit(self.address)
        self.port, [self.token] = parts.port, parse_qs(parts.query)["token"]

    def at(self, **place):
        return self.address + "".join(f"&{name}={value}" for name, value in place.items())

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        status = self.process.wait(PATIENCE_SECONDS)
        assert "Traceback" not in (said := self.process.stderr.read()), said
        return status

    def request(self, method, path, body=None, **headers):
        """With the token, unless `Authorization` is given."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        usual = {"Authorization": f"Bearer {self.token}", "Connection": "close"}
        connection.request(method, path, body, usual | headers)
        return connection.getresponse()

    def call(self, operation, **values):
        path = "/api/" + operation.replace(" ", "/")
        with self.request("POST", path, json.dumps(values)) as response:
            return json.load(response)

    def frame(self, task, condition):
        """The first frame of a new stream that meets the condition."""
        with self.request("GET", f"/api/events?task={task}") as stream:
            for line in stream:
                if line == b"event: conversation\n":
                    frame = json.loads(stream.readline().removeprefix(b"data: "))
                    if condition(frame):
                        return frame
        raise AssertionError("the stream ended first")
