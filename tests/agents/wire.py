"""The steps of a scripted reply, and their server-sent events in each vendor's wire format."""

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
    arguments: dict | str  # text is for a free-form tool, such as Codex's `apply_patch`
    namespace: str | None = None  # Codex keeps an MCP server's tools in one


@dataclass
class Hang:
    """Hold the stream open until `release` is set or the agent hangs up."""

    release: threading.Event = field(default_factory=threading.Event)


@dataclass
class Fill:
    """Tell Gemini that its context is nearly full, so that it compacts."""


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
            case Call(tool, str(text)):
                item |= {"type": "custom_tool_call", "call_id": uuid4().hex, "name": tool}
                item["input"] = text
            case Call(tool, arguments, namespace):
                item |= {"type": "function_call", "call_id": uuid4().hex, "name": tool}
                item |= {"arguments": json.dumps(arguments), "namespace": namespace}
            case Hang():
                yield step
                continue
        yield event("output_item.done", item=item)
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = INPUT_TOKENS + OUTPUT_TOKENS
    yield event("completed", response={"id": "response", "usage": usage})


def messages_stream(steps):
    """Anthropic's format."""

    def event(name, **fields):
        return f"event: {name}\ndata: {json.dumps({'type': name, **fields})}\n\n"

    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "content": []}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    yield event("message_start", message=message | {"model": "stand-in", "usage": usage})
    blocks = 0
    for step in steps:
        match step:
            case Say(text):
                block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
            case Think(text):
                block = {"type": "thinking", "thinking": "", "signature": "signed"}
                delta = {"type": "thinking_delta", "thinking": text}
            case Call(tool, arguments):
                block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": tool}
                block["input"] = {}
                delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
            case Hang():
                yield step
                continue
        yield event("content_block_start", index=blocks, content_block=block)
        yield event("content_block_delta", index=blocks, delta=delta)
        yield event("content_block_stop", index=blocks)
        blocks += 1
    stop = "tool_use" if any(isinstance(step, Call) for step in steps) else "end_turn"
    yield event("message_delta", delta={"stop_reason": stop}, usage=usage)
    yield event("message_stop")


def gemini_stream(steps):
    parts = [
        {"functionCall": {"name": step.tool, "args": step.arguments}}
        if isinstance(step, Call)
        else {"text": step.text, "thought": isinstance(step, Think)}
        for step in steps
        if step != Fill()
    ]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    used = 600_000 if Fill() in steps else INPUT_TOKENS
    usage = {"promptTokenCount": used, "candidatesTokenCount": OUTPUT_TOKENS}
    yield f"data: {json.dumps({'candidates': [candidate], 'usageMetadata': usage})}\n\n"


STREAMS = {
    "/chat/completions": chat_stream,
    "/responses": responses_stream,
    "/messages": messages_stream,
    ":streamGenerateContent": gemini_stream,
}
"""By how the request's path ends."""
