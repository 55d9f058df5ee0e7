"""A stand-in model on loopback: it records what agents send and answers from a script.

    with StandInModel() as model:
        model.script([Think("hm"), Call("bash", {"command": "ls"})], [Say("Done.")])
        ...
        model.requests[0].system, .user, .tool_results

Each scripted reply answers one request. After the script, every request gets `DEFAULT_ANSWER`.
"""

import json
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.agents.wire import STREAMS, Call, Fail, Hang, Say, Think, gemini_stream

__all__ = ["DEFAULT_ANSWER", "Call", "Fail", "Hang", "Request", "Say", "StandInModel", "Think"]

DEFAULT_ANSWER = "Understood."
PATIENCE_SECONDS = 90


@dataclass
class Request:
    """One request, in OpenAI's or Anthropic's wire formats. Gemini's has only `text`."""

    body: dict
    dropped: threading.Event = field(default_factory=threading.Event)  # the agent hung up on it

    def _said_by(self, *roles):
        items = self.body.get("messages") or self.body.get("input") or []
        return "\n".join(_text(item["content"]) for item in items if item.get("role") in roles)

    @property
    def text(self):
        """All that the model is given, in any format, but for the list of tools."""
        return "\n".join(_strings({key: self.body[key] for key in self.body.keys() - {"tools"}}))

    @property
    def system(self):
        given = _text(self.body.get("instructions") or self.body.get("system"))
        return given + "\n" + self._said_by("system", "developer")

    @property
    def user(self):
        return self._said_by("user")

    @property
    def assistant(self):
        return self._said_by("assistant")

    @property
    def tool_results(self):
        outputs = [_text(item["output"]) for item in self.body.get("input", []) if "output" in item]
        return "\n".join([self._said_by("tool"), *outputs])

    @property
    def tools(self):
        return [tool.get("function", tool).get("name") for tool in self.body.get("tools", [])]

    @property
    def asks_for_title(self):
        """Agents name their sessions with a request of their own, which is no part of a turn."""
        wants_json = "format" in self.body.get("text", {})
        return wants_json or not self.body.get("tools")


def _text(content):
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content)
    return content or ""


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


class StandInModel:
    def __init__(self):
        self.requests = []
        self.on_request = lambda request: None  # runs before the request is answered
        self.closed = threading.Event()
        self._replies = deque()
        self._arrived = threading.Condition()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies):
        """Queue replies, each a list of `Think`, `Say`, `Call`, `Hang`, or one `Fail`."""
        self._replies.extend(replies)

    def wait_for(self, count):
        """The `count`th request, once it has come."""
        with self._arrived:
            came = self._arrived.wait_for(lambda: len(self.requests) >= count, PATIENCE_SECONDS)
        assert came, f"the model got {len(self.requests)} requests, not {count}"
        return self.requests[count - 1]

    def reply_to(self, request):
        if request.asks_for_title:
            return [Say("A title")]
        self.on_request(request)
        with self._arrived:
            self.requests.append(request)
            self._arrived.notify_all()
            return self._replies.popleft() if self._replies else [Say(DEFAULT_ANSWER)]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        path = self.path.partition("?")[0]
        if path.endswith(":generateContent"):  # Gemini asks for a summary, which is no turn
            [frame] = gemini_stream([Say("<state_snapshot>So far.</state_snapshot>")])
            self._begin(200, "application/json")
            return self.wfile.write(frame.removeprefix("data: ").encode())
        stream = next((each for end, each in STREAMS.items() if path.endswith(end)), None)
        if stream is None:  # a count of tokens, or the like
            return self._refuse(Fail("the stand-in has no such route", 404))
        steps = self.server.model.reply_to(request)
        try:
            if steps and isinstance(steps[0], Fail):
                self._refuse(steps[0])
            else:
                self._stream(stream(steps))
        except OSError:
            request.dropped.set()

    def _refuse(self, failure):
        self._begin(failure.status, "application/json")
        error = {"message": failure.message, "type": "invalid_request_error"}
        self.wfile.write(json.dumps({"error": error}).encode())

    def _stream(self, frames):
        self._begin(200, "text/event-stream")
        for frame in frames:
            if isinstance(frame, Hang):
                # Only a write shows that the other side has gone.
                while not (frame.release.wait(0.05) or self.server.model.closed.is_set()):
                    self.wfile.write(b": waiting\n\n")
            else:
                self.wfile.write(frame.encode())

    def _begin(self, status, content_type):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def log_message(self, *_):
        pass
