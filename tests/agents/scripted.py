"""A small ACP agent for what real ones cannot be made to do on request. Run it as a program.

Its arguments switch abilities off: `no-system`, `no-attachments`, `no-load`, `no-greeting`,
`no-login`. `version-2` changes its protocol; `modes` and `odd-modes` give it a list of modes.
`older` resumes a session in place of loading it, and lists its models in the older way.
Like OpenCode, it reopens a session with the model that was last set.
A message's first word picks its behaviour. Everything that it is sent is appended to $AGENT_LOG.
"""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from subprocess import PIPE

LOG = Path(os.environ["AGENT_LOG"])
TRANSCRIPT = LOG.with_suffix(".transcript")
MODEL = LOG.with_suffix(".model")
begun = []  # a new session takes the place of the old one once it gets a message
OPTIONS = [
    {"optionId": "yes", "name": "Allow", "kind": "allow_once"},
    {"optionId": "never", "name": "Never", "kind": "reject_always"},
    {"optionId": "no", "name": "Reject", "kind": "reject_once"},
]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def receive():
    line = sys.stdin.readline()
    if not line:
        sys.exit()
    with LOG.open("a") as log:
        log.write(json.dumps(json.loads(line) | {"pid": os.getpid(), "cwd": os.getcwd()}) + "\n")
    return json.loads(line)


def update(name, live=True, **fields):
    params = {"sessionId": "only", "update": {"sessionUpdate": name, **fields}}
    with TRANSCRIPT.open("a") as transcript:
        transcript.write(json.dumps(params) + "\n")
    if live:
        send(method="session/update", params=params)


def say(text):
    update("agent_message_chunk", content={"type": "text", "text": text})


def show_everything():
    print("not JSON", flush=True)
    print("x" * 300_000, file=sys.stderr)
    update("from_a_later_protocol")
    update("agent_thought_chunk", content={"type": "text", "text": "Pondering"})
    update("plan", entries=[{"content": "Look", "priority": "low", "status": "pending"}])
    update("tool_call", toolCallId="t", title="Edit \x1b[2Ja", kind="edit", rawInput={"path": "a"})
    diff = {"type": "diff", "path": "a", "oldText": "old", "newText": "new"}
    update("tool_call_update", toolCallId="t", status="completed", content=[diff])
    update("agent_message_chunk", content={"type": "image", "mimeType": "image/png", "data": "AA"})
    update("notice", severity="warning", title="Low on credit")
    update("usage_update", used=10, size=100, cost={"amount": 0.5, "currency": "EUR"})
    for _ in range(2):
        update("token_usage", usage={"totalTokens": 5, "inputTokens": 3, "outputTokens": 2})
    say("Red \x1b[31m\ud83d alert")


def turn(prompt):
    if begun and begun.pop():
        TRANSCRIPT.write_text("")
    for block in prompt:
        update("user_message_chunk", live=False, content=block)
    match prompt[0]["text"].split()[0]:
        case "everything":
            show_everything()
        case "ask":
            call = {"toolCallId": "t", "title": "Delete it all"}
            params = {"sessionId": "only", "toolCall": call, "options": OPTIONS}
            send(id="question", method="session/request_permission", params=params)
            while (reply := receive()).get("id") != "question":
                pass
            if "optionId" not in reply["result"]["outcome"]:
                return "cancelled"
            say(f"You chose {reply['result']['outcome']['optionId']}.")
        case "wait":
            say("Waiting.")
            while not LOG.with_suffix(".go").exists():
                time.sleep(0.02)
        case "write":  # PATH WORDS, as an agent that does not say what it overwrites
            _, path, words = prompt[0]["text"].split(maxsplit=2)
            for kind in ("read", "edit"):
                place = {
                    "kind": kind,
                    "title": path,
                    "locations": [{"path": os.path.abspath(path)}],
                }
                update("tool_call", toolCallId=kind, status="completed", **place)
            Path(path).write_text(words + "\n")
            say("Written.")
        case "work":  # like OpenCode, it says that the command completed
            update("tool_call", toolCallId="t", title="make", kind="execute", status="in_progress")
            while receive().get("method") != "session/cancel":
                pass
            aborted = {"metadata": {"exit": None, "output": "User aborted the command"}}
            update("tool_call_update", toolCallId="t", status="completed", rawOutput=aborted)
            return "cancelled"
        case "deaf":
            child = subprocess.Popen(["sleep", "300"])
            say(f"Child {child.pid}.")
            child.wait()
        case "spawn":  # a command that leaves its session and its parent, and ignores SIGTERM
            script = "trap '' TERM; sleep 300 & echo $!"
            child = subprocess.Popen(["sh", "-c", script], start_new_session=True, stdout=PIPE)
            say(f"{int(child.stdout.readline())}\n")
            time.sleep(300)
        case "crash":
            subprocess.Popen(["sleep", "300"])  # it keeps the pipes open
            sys.exit("out of cheese")
        case "brood":
            LOG.with_suffix(".brooding").touch()
            time.sleep(300)
        case "falter":
            say("Half of it.")
            sys.exit("out of breath")
        case "linger":  # it speaks again after its turn
            threading.Timer(0.5, say, ["One more thing."]).start()
        case "ramble":
            return "max_tokens"
        case _:
            say("Fine.")
    return "end_turn"


def opened(current="small"):
    if "older" in sys.argv:
        models = [{"modelId": size, "name": size} for size in ("small", "large")]
        return {"models": {"currentModelId": "small", "availableModels": models}}
    ids = ["bold", "default"] * ("modes" in sys.argv) + ["bold", "shy"] * ("odd-modes" in sys.argv)
    modes = {"currentModeId": "bold", "availableModes": [{"id": id, "name": id} for id in ids]}
    sizes = [{"value": size, "name": f"\x1b[2J{size}"} for size in ("small", "large")]
    model = {"id": "size", "name": "Size", "category": "model", "type": "select"}
    model |= {"currentValue": current, "options": [{"group": "g", "name": "G", "options": sizes}]}
    return {"modes": modes, "configOptions": [model]} if ids else {}


def answer(method, params):
    match method:
        case "initialize" if "no-greeting" in sys.argv:
            return {"unrelated": True}
        case "initialize":
            abilities = {
                "loadSession": "no-load" not in sys.argv,
                "promptCapabilities": {"embeddedContext": "no-attachments" not in sys.argv},
                "sessionCapabilities": {} if "no-system" in sys.argv else {"systemPrompt": {}},
            }
            if "older" in sys.argv:
                abilities["loadSession"] = False
                abilities["sessionCapabilities"]["resume"] = {}
            version = 2 if "version-2" in sys.argv else 1
            login = {"id": "key", "name": "A key", "description": "Set AGENT_KEY."}
            return {
                "protocolVersion": version,
                "agentCapabilities": abilities,
                "authMethods": [login],
            }
        case "session/new":
            begun.append(True)
            return {"sessionId": "only", **opened()}
        case "session/load":
            for line in TRANSCRIPT.read_text().splitlines():
                send(method="session/update", params=json.loads(line))
            return opened(MODEL.read_text() if MODEL.exists() else "small")
        case "session/resume":
            return opened()
        case "session/set_config_option":
            MODEL.write_text(params["value"])
            return {"configOptions": []}
        case "session/prompt" if params["prompt"][0]["text"] not in ("count", "everything"):
            return {"stopReason": turn(params["prompt"])}
        case "session/prompt":
            usage = {"totalTokens": 30, "inputTokens": 20, "outputTokens": 10}
            return {"stopReason": turn(params["prompt"]), "usage": usage}
    return {}


if __name__ == "__main__":
    while request := receive():
        if request.get("method") == "session/new" and "no-login" in sys.argv:
            send(id=request["id"], error={"code": -32000, "message": "Authentication required"})
        elif "id" in request and "method" in request:
            send(id=request["id"], result=answer(request["method"], request["params"]))
