"""One user with one project: the library for setting up, and the real program for running."""

import json
import os
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import kontext
from tests.integration import program

INSTRUCTIONS = "Answer in Slovak."


def eventually(condition):
    """What the condition gives, once that is true."""
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return found


def processes():
    """The id, parent's id and group of each live process."""
    columns = "pid=,ppid=,pgid=,stat="
    rows = subprocess.check_output(["ps", "-A", "-o", columns], text=True).splitlines()
    return [tuple(map(int, row.split()[:3])) for row in rows if "Z" not in row.split()[3]]


def descendants(pid):
    children = [child for child, parent, _ in processes() if parent == pid]
    return children + [deeper for child in children for deeper in descendants(child)]


def is_gone(pid):
    """Whether a process has ended, and with it the group that it led."""
    return all(pid not in (each, group) for each, _, group in processes())


class Bench(ExitStack):
    def __init__(self, root, environment):
        super().__init__()
        self.root, self.environment = root, environment
        self.settings = Path(environment["HOME"], ".config/kontext/settings.toml")
        with mock.patch.dict(os.environ, environment, clear=True):
            self.workspace = kontext.open(root).unwrap()
        self.project = self.new_project(INSTRUCTIONS)

    def new_project(self, instructions):
        return self.workspace.project_create("Till", instructions=instructions).unwrap().project.id

    def define(self, line):
        self.settings.parent.mkdir(parents=True, exist_ok=True)
        with self.settings.open("a") as settings:
            settings.write(line + "\n")

    def define_agent(self, name, *command):
        self.define(f"agents.{name}.command = {json.dumps([*map(str, command)])}")

    def asset(self, path="spec.md"):
        return self.workspace.project_add_asset(self.project, path).unwrap().asset.id

    def task(self, message, *refs, project=None):
        created = self.workspace.task_create(project or self.project, message, refs=refs)
        return created.unwrap().task.id

    def show(self, task):
        return self.workspace.task_show(task).unwrap().task

    def deliveries(self, task):
        return [message.delivery for message in self.show(task).messages]

    def run(self, *arguments):
        return program.kontext(self.root, *arguments, env=self.environment)

    def answer(self, *arguments):
        return program.answer(self.root, *arguments, env=self.environment)

    def error(self, *arguments):
        return program.error(self.root, *arguments, env=self.environment)

    def start(self, *arguments, **streams):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            ["kontext", *arguments],
            cwd=self.root,
            env=self.environment,
            text=True,
            **pipes | streams,
        )
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def sent(self, method=None):
        """What the scripted agent has received."""
        log = Path(self.environment["AGENT_LOG"])
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [one for one in map(json.loads, lines) if method in (None, one.get("method"))]

    def release(self):
        """Let the scripted agent finish a turn that it was told to wait in."""
        Path(self.environment["AGENT_LOG"]).with_suffix(".go").touch()

    def lengthen_history(self, messages):
        """Add to what the scripted agent replays, as if it had been talked to directly."""
        transcript = Path(self.environment["AGENT_LOG"]).with_suffix(".transcript")
        with transcript.open("a") as lines:
            for number in range(messages):
                kind = "agent_message_chunk" if number % 2 else "user_message_chunk"
                content = {"type": "text", "text": f"Message {number}. " + "Some *words*. " * 30}
                update = {"sessionUpdate": kind, "content": content}
                print(json.dumps({"sessionId": "only", "update": update}), file=lines)
