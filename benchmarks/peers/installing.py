"""Installing the peers, which is the only step that uses the network."""

import shutil
import subprocess
import sys

BASIC_MEMORY_VERSION = "0.24.1"
SERVER_MEMORY_VERSION = "2026.8.31"


def basic_memory_venv(folder):
    return folder / f"basic-memory-{BASIC_MEMORY_VERSION}"


def server_memory_prefix(folder):
    return folder / f"server-memory-{SERVER_MEMORY_VERSION}"


def _run(program, *arguments):
    if not shutil.which(program):
        sys.exit(f"The peers need {program}, which was not found. See --help.")
    if subprocess.run([program, *arguments], stdout=sys.stderr).returncode:
        sys.exit(f"Installing the peers failed at: {program} {' '.join(map(str, arguments))}")


def _basic_memory(venv, python):
    _run(python, "-m", "venv", venv)
    pip = (venv / "bin/python", "-m", "pip", "--quiet", "--disable-pip-version-check")
    _run(*pip, "install", f"basic-memory=={BASIC_MEMORY_VERSION}")
    # No setting switches off its semantic search, which downloads a model. Without this
    # extension it takes its own keyword-only path.
    _run(*pip, "uninstall", "--yes", "sqlite-vec")


def _server_memory(prefix, _):
    package = f"@modelcontextprotocol/server-memory@{SERVER_MEMORY_VERSION}"
    _run("npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", package)


def install(folder, python):
    steps = {basic_memory_venv(folder): _basic_memory, server_memory_prefix(folder): _server_memory}
    for place, step in steps.items():
        if not (finished := place / "installed").exists():
            step(place, python)
            finished.touch()
