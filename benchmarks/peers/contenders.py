"""Each server with a copy of the notes, and its own words for searching and writing."""

import json
import os
import shutil

from benchmarks import fixtures
from benchmarks.peers import installing
from benchmarks.server import Server
from tests.repos import save


def _as_files(notes):
    return {path: text for note in notes for path, text in note.as_entry().items()}


class Kontext:
    name = "kontext"

    def __init__(self, home, notes, _):
        self._root = fixtures.repository(home / "notes", fixtures.sources(100) | _as_files(notes))
        self._environment = {"HOME": str(home), "PATH": os.environ["PATH"]}  # to find git

    def server(self):
        return Server(self._root, environment=self._environment)

    def search(self, server, query, expecting):
        return server.call("ctx_search", expecting, query=query)

    def write(self, server, note):
        said = {"title": note.title, "body": note.body, "paths": [note.module]}
        server.call("ctx_capture", "Filed as inbox:", kind="decision", **said)


class BasicMemory:
    name = f"basic-memory {installing.BASIC_MEMORY_VERSION}"

    def __init__(self, home, notes, installs):
        # It skips hidden folders, so the notes come out of `.ai`.
        save(home / "notes", {p.removeprefix(".ai/"): t for p, t in _as_files(notes).items()})
        self._home = home
        self._command = (installing.basic_memory_venv(installs) / "bin/basic-memory", "mcp")
        self._environment = {
            "HOME": str(home),
            "BASIC_MEMORY_HOME": str(home / "notes"),
            "BASIC_MEMORY_AUTO_UPDATE": "false",
            "BASIC_MEMORY_NO_PROMOS": "1",  # its analytics too
            "BASIC_MEMORY_CLOUD_PROMO_OPT_OUT": "true",
            "BASIC_MEMORY_FORCE_LOCAL": "true",
            "BASIC_MEMORY_EXPLICIT_ROUTING": "true",
            "BASIC_MEMORY_LOGFIRE_ENABLED": "false",
            "BASIC_MEMORY_LOGFIRE_SEND_TO_LOGFIRE": "false",
            "BASIC_MEMORY_DEFAULT_SEARCH_TYPE": "text",
            "FASTMCP_CHECK_FOR_UPDATES": "off",
            "FASTMCP_SHOW_SERVER_BANNER": "false",
            "FASTMCP_TELEMETRY_MODE": "off",
            "HF_HUB_OFFLINE": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "LITELLM_LOCAL_MODEL_COST_MAP": "true",
        }

    def server(self):
        return Server(self._home, self._command, self._environment)

    def search(self, server, query, expecting):
        return server.call("search_notes", expecting, query=query)

    def write(self, server, note):
        server.call("write_note", "Created", title=note.title, content=note.body, directory="new")


class ServerMemory:
    name = f"server-memory {installing.SERVER_MEMORY_VERSION}"

    def __init__(self, home, notes, installs):
        lines = (json.dumps({"type": "entity", **self._entity(note)}) for note in notes)
        save(home, {"memory.jsonl": "\n".join(lines)})
        modules = installing.server_memory_prefix(installs) / "node_modules"
        script = modules / "@modelcontextprotocol/server-memory/dist/index.js"
        self._home, self._command = home, (shutil.which("node"), script)
        self._environment = {"HOME": str(home), "MEMORY_FILE_PATH": str(home / "memory.jsonl")}

    @staticmethod
    def _entity(note):
        facts = [note.body, f"{note.module}/**"]
        return {"name": note.title, "entityType": "decision", "observations": facts}

    def server(self):
        return Server(self._home, self._command, self._environment)

    def search(self, server, query, expecting):
        return server.call("search_nodes", expecting, query=query)

    def write(self, server, note):
        server.call("create_entities", note.title, entities=[self._entity(note)])
