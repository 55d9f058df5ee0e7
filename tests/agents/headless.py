"""The agent hosts, run offline and without a terminal, and what each calls its tools."""

import json
import platform
import subprocess
import sys
from pathlib import Path

from tests.agents import offline
from tests.agents.wire import Call
from tests.repos import isolated_environment, save

_MACHINE = f"{sys.platform}-{'arm64' if platform.machine() in ('arm64', 'aarch64') else 'x64'}"


class HeadlessHost:
    """A host with a private home, which trusts one folder and talks to the stand-in model."""

    name: str
    program: str  # within node_modules
    options: tuple[str, ...]  # the prompt follows them

    def __init__(self, home, model, trusted):
        self.home, self.path = home, offline.MODULES / self.program
        offline.require(self.path.exists(), f"the real host {self.name}: {offline.INSTALL}")
        Path(home, "tmp").mkdir(parents=True)
        self.environment = isolated_environment(home) | {"SHELL": "/bin/bash"}
        self.environment |= {"TMPDIR": f"{home}/tmp"} | self.set_up(home, model.url, str(trusted))
        # Few users set git's variables, and Codex would give them to its hooks but not its server.
        self.environment = {k: v for k, v in self.environment.items() if not k.startswith("GIT_")}
        # Whatever else a host would fetch, it asks of the stand-in, which refuses.
        proxy = model.url.removesuffix("/v1")
        for name, value in {"http": proxy, "https": proxy, "no": "127.0.0.1"}.items():
            self.environment |= {f"{name}_proxy": value, f"{name}_proxy".upper(): value}

    def set_up(self, home, url, trusted):
        """Write the user's own settings, and give the variables that the host needs."""
        raise NotImplementedError

    def run(self, folder, *arguments):
        finished = subprocess.run(
            [self.path, *map(str, arguments)],
            cwd=folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=240,
        )
        assert finished.returncode == 0, finished.stdout + finished.stderr
        return finished.stdout + finished.stderr

    def ask(self, folder, prompt):
        return self.run(folder, *self.options, prompt)


class Claude(HeadlessHost):
    name, program = "claude", f"@anthropic-ai/claude-code-{_MACHINE}/claude"
    server = "kontext"

    @property
    def options(self):
        return ("--allowedTools", f"Read,Edit,Write,Bash,Agent,mcp__{self.server}", "-p")

    def set_up(self, home, url, trusted):
        off = ["DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING"]
        off.append("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")
        model = {"ANTHROPIC_BASE_URL": url.removesuffix("/v1"), "ANTHROPIC_API_KEY": "dummy"}
        return model | dict.fromkeys(off, "1")

    def read(self, file):
        return Call("Read", {"file_path": str(file)})

    def write(self, file, text="new\n"):
        return Call("Write", {"file_path": str(file), "content": text})

    def shell(self, command):
        return Call("Bash", {"command": command})

    def tool(self, name, **arguments):
        return Call(f"mcp__{self.server}__{name}", arguments)

    def subagent(self, prompt):
        given = {"description": "Look", "prompt": prompt, "subagent_type": "Explore"}
        return Call("Agent", given | {"run_in_background": False})

    def install_plugin(self, repository):
        self.run(self.home, "plugin", "marketplace", "add", repository)
        self.run(self.home, "plugin", "install", "kontext@kontext")
        self.server = "plugin_kontext_kontext"


class Codex(HeadlessHost):
    name, program = "codex", "@openai/codex/bin/codex.js"
    options = ("exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust")

    def set_up(self, home, url, trusted):
        variables = offline.codex(home, url).environment
        file = Path(home, ".codex/config.toml")
        # A model that Codex does not know gets no `apply_patch`.
        settings = file.read_text().replace('model = "stand-in"', 'model = "gpt-5.5"')
        trust = f'[projects."{trusted}"]\ntrust_level = "trusted"'
        file.write_text(f"{settings}\n{trust}\n")
        return variables

    def read(self, file):
        return self.shell(f"sed -n 1,80p {file}")  # it has no tool for reading

    def write(self, file):
        return Call("apply_patch", f"*** Begin Patch\n*** Add File: {file}\n+new\n*** End Patch\n")

    def shell(self, command):
        return Call("exec_command", {"cmd": command, "login": False})

    def tool(self, name, **arguments):
        return Call(name, arguments, "mcp__kontext")

    def install_plugin(self, repository):
        file = Path(self.home, ".codex/config.toml")
        on = file.read_text().replace("plugins = false", "plugins = true, remote_plugin = false")
        file.write_text(f"mcp_optional_startup_grace_ms = 60000\n{on}")  # a plugin cannot set it
        self.run(self.home, "plugin", "marketplace", "add", repository)
        self.run(self.home, "plugin", "add", "kontext@kontext")


class Gemini(HeadlessHost):
    name, program = "gemini", "@google/gemini-cli/bundle/gemini.js"
    options = ("--model", "gemini-2.5-pro", "--approval-mode", "yolo", "--prompt")

    def set_up(self, home, url, trusted):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        files = {"settings.json": settings, "trustedFolders.json": {trusted: "TRUST_FOLDER"}}
        save(Path(home, ".gemini"), {name: json.dumps(value) for name, value in files.items()})
        model = {"GOOGLE_GEMINI_BASE_URL": url.removesuffix("/v1"), "GEMINI_API_KEY": "dummy"}
        return model | {"GEMINI_CLI_NO_RELAUNCH": "true"}

    def read(self, file):
        return Call("read_file", {"file_path": str(file)})

    def write(self, file, text="new\n"):
        return Call("write_file", {"file_path": str(file), "content": text})

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def tool(self, name, **arguments):
        return Call(f"mcp_kontext_{name}", arguments)

    def subagent(self, prompt):
        return Call("invoke_agent", {"agent_name": "generalist", "prompt": prompt})

    def install_plugin(self, repository):
        self.run(self.home, "extensions", "link", repository / "plugins/gemini", "--consent")


class Copilot(HeadlessHost):
    name, program = "copilot", f"@github/copilot-{_MACHINE}/copilot"
    options = ("--allow-tool=kontext", "--allow-tool=write", "--allow-tool=shell", "-p")

    def set_up(self, home, url, trusted):
        save(home, {".copilot/config.json": json.dumps({"trustedFolders": [trusted]})})
        model = {"COPILOT_PROVIDER_BASE_URL": url, "COPILOT_PROVIDER_API_KEY": "dummy"}
        offline_only = {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}
        return model | offline_only | {"COPILOT_MODEL": "stand-in"}

    def read(self, file):
        return Call("view", {"path": str(file)})

    def write(self, file, text="new\n"):
        return Call("create", {"path": str(file), "file_text": text})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def tool(self, name, **arguments):
        return Call(f"kontext-{name}", arguments)

    def subagent(self, prompt):
        given = {"description": "Look", "name": "looker", "prompt": prompt}
        return Call("task", given | {"agent_type": "explore", "mode": "sync"})


class OpenCode(HeadlessHost):
    name, program = "opencode", f"opencode-{_MACHINE}/bin/opencode"
    options = ("run",)

    def set_up(self, home, url, trusted):
        variables = offline.opencode(home, url).environment
        del variables["OPENCODE_PURE"]  # which would keep it from loading plugins
        offline.skip_opencode_install(Path(trusted, ".opencode"))
        return variables

    def read(self, file):
        return Call("read", {"filePath": str(file)})

    def write(self, file, text="new\n"):
        return Call("write", {"filePath": str(file), "content": text})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def tool(self, name, **arguments):
        return Call(f"kontext_{name}", arguments)

    def subagent(self, prompt):
        return Call("task", {"description": "Look", "prompt": prompt, "subagent_type": "explore"})
