"""Rows in the shapes that the hosts write, for the rules that need no real host."""

import json
from itertools import count

_ids = map(str, count())


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


class ClaudeRows:
    def __init__(self, folder):
        self.folder = str(folder)

    def row(self, role, content, **more):
        return [{"type": role, "cwd": self.folder, "message": {"content": content}, **more}]

    def begin(self):
        return [{"type": "queue-operation", "content": "No, never read the bookkeeping."}]

    def user(self, text):
        reminder = "<system-reminder>No, never quote a reminder.</system-reminder>"
        return self.row("user", [{"type": "text", "text": t} for t in (reminder, text)])

    def reply(self, text):
        return self.row("assistant", [{"type": "text", "text": text}])

    def call(self, tool, given, output, **result):
        use = {"type": "tool_use", "id": (id := next(_ids)), "name": tool, "input": given}
        result |= {"type": "tool_result", "tool_use_id": id, "content": output}
        return self.row("assistant", [use]) + self.row("user", [result])

    def edit(self, file, output="Done"):
        return self.call("Edit", {"file_path": f"{self.folder}/{file}"}, output)

    def run(self, command, status, output=""):
        said = f"Exit code {status}\n{output}" if status else output
        return self.call("Bash", {"command": command}, said, is_error=bool(status))

    def refuse(self, command, words=""):
        said = "The user doesn't want to proceed with this tool use. The tool use was rejected. "
        said += f"To tell you how to proceed, the user said:\n{words}" if words else "STOP."
        return self.call("Bash", {"command": command}, said, is_error=True)

    def interrupt(self):
        return self.row("user", [{"type": "text", "text": "[Request interrupted by user]"}])

    def injected(self, text):
        return [
            *self.row("user", text, isMeta=True),
            *self.row("user", text, isSidechain=True),
            *self.row("user", text, isCompactSummary=True),
            *self.row("user", f"<local-command-stdout>{text}</local-command-stdout>"),
            *self.row("user", f"Stop hook feedback:\n{text}"),
        ]


class CodexRows:
    def __init__(self, folder):
        self.folder = str(folder)

    def item(self, kind, **fields):
        return [{"type": "response_item", "payload": {"type": kind, **fields}}]

    def begin(self):
        return [{"type": "session_meta", "payload": {"cwd": self.folder, "source": "cli"}}]

    def user(self, text, role="user"):
        return self.item("message", role=role, content=[{"type": "input_text", "text": text}])

    def reply(self, text):
        return self.user(text, "assistant")

    def edit(self, file, output="Done"):
        patch = json.dumps(f"*** Begin Patch\n*** Update File: {file}\n+x\n*** End Patch")
        script = f"await tools.apply_patch({patch})"
        call = self.item("custom_tool_call", call_id=(id := next(_ids)), name="exec", input=script)
        return call + self.item("custom_tool_call_output", call_id=id, output=output)

    def shell(self, command, output):
        id, given = next(_ids), json.dumps({"cmd": command})
        call = self.item("function_call", call_id=id, name="exec_command", arguments=given)
        return call + self.item("function_call_output", call_id=id, output=output)

    def run(self, command, status, output=""):
        return self.shell(command, f"Process exited with code {status}\nOutput:\n{output}")

    def refuse(self, command):
        return self.shell(command, "exec command rejected by user")

    def interrupt(self):
        event = {"type": "event_msg", "payload": {"type": "turn_aborted", "reason": "interrupted"}}
        return [event, *self.user("<turn_aborted>The user interrupted.</turn_aborted>")]

    def injected(self, text):
        return [
            *self.user(text, "developer"),
            *self.user(f"# AGENTS.md instructions for x\n\n<INSTRUCTIONS>{text}</INSTRUCTIONS>"),
            *self.user(f'<hook_prompt hook_run_id="1">{text}</hook_prompt>'),
        ]


class GeminiRows:
    def __init__(self, folder):
        self.folder = str(folder)

    def record(self, kind, content, **more):
        record = {"id": next(_ids), "type": kind, "content": content, **more}
        return [record, {"$set": {}}, dict(record)]  # it is written again whenever it changes

    def begin(self):
        return [{"projectHash": "0", "kind": "main"}]

    def user(self, text):
        files = ["\n--- Content from referenced files ---", "No, never quote a file."]
        return self.record("user", [{"text": each} for each in (text, *files)])

    def reply(self, text):
        return self.record("gemini", text)

    def call(self, tool, given, status, **response):
        call = {"id": next(_ids), "name": tool, "args": given}
        result = [{"functionResponse": {"response": response}}]
        return [
            *self.record("gemini", "", toolCalls=[call | {"status": "scheduled"}]),
            *self.record("gemini", "", toolCalls=[call | {"status": status, "result": result}]),
            *self.record("user", result),
        ]

    def edit(self, file, output="Done"):
        return self.call(
            "replace", {"file_path": f"{self.folder}/{file}"}, "success", output=output
        )

    def run(self, command, status, output=""):
        said = f"Output: {output}" + f"\nExit Code: {status}" * bool(status)
        said += "\nProcess Group PGID: 7"
        return self.call("run_shell_command", {"command": command}, "success", output=said)

    def refuse(self, command):
        error = "[Operation Cancelled] Reason: User denied execution."
        return self.call("run_shell_command", {"command": command}, "cancelled", error=error)

    def interrupt(self):
        return self.record("info", "Request cancelled.")

    def compact(self, kept):
        summary, thanks = "No, never a summary.", "Got it. Thanks for the additional context!"
        said = [("user", summary), ("gemini", thanks), ("user", kept)]
        copies = [self.record(kind, [{"text": text}])[0] for kind, text in said]
        return [{"$set": {"sessionId": "a"}}, *copies, {"$patch": {"removeIds": []}}]

    def injected(self, text):
        return self.user(f"<session_context>\n{text}\n</session_context>")
