"""The steps of a scripted reply, and their server-sent events in OpenAI's two wire formats."""

import json
import re
import threading
from dataclasses import dataclass, field
from uuid import uuid4

INPUT_TOKENS, OUTPUT_TOKENS = 120, 7


@dataclass
class Say:
    text: str


@dataclass
class Think:
    text: str


@dataclass
class Call:
    tool: str
    arguments: dict


@dataclass
class Hang:
    """Hold the stream open until `release` is set or the agent hangs up."""

    release: threading.Event = field(default_factory=threading.Event)


@dataclass
class Fail:
    message: str
    status: int = 400  # agents retry a 5xx for minutes


def _words(text):
    return re.findall(r"\s*\S+|\s+", text)


def chat_stream(steps):
    def chunk(delta, finish=None, **more):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        body = {"id": "chat", "object": "chat.completion.chunk", "choices": [choice], **more}
        return f"data: {json.dumps(body)}\n\n"

    yield chunk({"role": "assistant"})
    calls = 0
    for step in steps:
        match step:
            case Say(text):
                yield from (chunk({"content": word}) for word in _words(text))
            case Think(text):
                yield from (chunk({"reasoning_content": word}) for word in _words(text))
            case Call(tool, arguments):
                function = {"name": tool, "arguments": json.dumps(arguments)}
                call = {"index": calls, "id": uuid4().hex, "type": "function", "function": function}
                calls += 1
                yield chunk({"tool_calls": [call]})
            case Hang():
                yield step
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    yield chunk({}, "tool_calls" if calls else "stop", usage=usage)
    yield "data: [DONE]\n\n"


def responses_stream(steps):
    def event(name, **fields):
        body = {"type": f"response.{name}", **fields}
        return f"event: response.{name}\ndata: {json.dumps(body)}\n\n"

    yield event("created", response={"id": "response"})
    for step in steps:
        item = {"id": uuid4().hex}
        match step:
            case Say(text):
                item |= {"type": "message", "role": "assistant", "content": []}
                yield event("output_item.added", item=item)
                yield from (event("output_text.delta", delta=word) for word in _words(text))
                item["content"] = [{"type": "output_text", "text": text}]
            case Think(text):
                item |= {"type": "reasoning", "summary": []}
                yield event("output_item.added", item=item)
                yield event("reasoning_summary_text.delta", delta=text, summary_index=0)
                item["summary"] = [{"type": "summary_text", "text": text}]
            case Call(tool, arguments):
                item |= {"type": "function_call", "call_id": uuid4().hex, "name": tool}
                item["arguments"] = json.dumps(arguments)
            case Hang():
                yield step
                continue
        yield event("output_item.done", item=item)
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = INPUT_TOKENS + OUTPUT_TOKENS
    yield event("completed", response={"id": "response", "usage": usage})
