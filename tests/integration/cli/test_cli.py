"""The program as a whole: its terminal, its installation, and what it publishes."""

import inspect
import os
import pty
import re
import shlex
import subprocess
import sys
import sysconfig
import venv
import zipfile
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import kontext as library
from kontext.app.cli import terminal
from kontext.app.cli.main import kontext as root_command
from kontext.app.requests import list_parameters
from kontext.app.search.search import SearchRequest
from kontext.app.session import open_session
from kontext.app.table import OPERATIONS, perform
from tests.integration.program import answer, kontext
from tests.integration.snapshots import assert_matches_snapshot
from tests.repos import entry, new_repo

ROOT = Path(__file__).parents[3]


def on_a_terminal(folder, *arguments, typed=b""):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "200"}
    with subprocess.Popen(
        ["kontext", *arguments],
        cwd=folder,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=environment,
    ):
        os.close(theirs)
        os.write(ours, typed)
        screen = b""
        with suppress(OSError):  # how Linux reports the end of a terminal
            while chunk := os.read(ours, 4096):
                screen += chunk
    os.close(ours)
    return screen.decode()


def test_a_terminal_gets_a_tree_a_table_and_colour_and_a_pipe_gets_none(shared_estate):
    tree = re.sub(r"\x1b\[[\d;]*m", "", on_a_terminal(shared_estate.app, "status"))
    assert "├── billing (main): store, 1 entry\r\n│   └── ledger" in tree
    assert "Relation" in on_a_terminal(shared_estate.app, "route", "lib/post.py")
    assert "\x1b[36mkx:sessions" in on_a_terminal(shared_estate.app, "brief")
    assert all(
        "\x1b" not in kontext(shared_estate.app, name).stdout for name in ("status", "brief")
    )


def test_trust_shows_the_command_and_asks(tmp_path):
    root = new_repo(tmp_path, entry("rule", "Rule", verify="test -d .git"))
    assert "not_approved" in on_a_terminal(root, "trust", "rule", typed=b"n\n")
    assert "    test -d .git" in on_a_terminal(root, "trust", "rule", typed=b"y\n")
    assert answer(root, "verify", "rule")["results"][0]["outcome"] == "passed"


def test_exit_statuses_version_and_completion(tmp_path):
    assert kontext(tmp_path, "--version").stdout == f"kontext {library.__version__}\n"
    assert kontext(tmp_path, "brief", "--nope").returncode == 2
    refused = kontext(tmp_path, "-C", "nowhere", "brief")
    assert (refused.returncode, refused.stdout) == (1, "") and "`nowhere`" in refused.stderr
    asking = {
        "_KONTEXT_COMPLETE": "bash_complete",
        "COMP_WORDS": "kontext brief --fo",
        "COMP_CWORD": "2",
    }
    assert kontext(tmp_path, env=os.environ | asking).stdout == "plain,--focus\n"


def test_the_demo_leaves_a_folder_in_use_alone(tmp_path):
    (tmp_path / "mine").touch()
    assert "not empty" in kontext(tmp_path, "demo", ".").stderr and os.listdir(tmp_path) == ["mine"]


@pytest.mark.parametrize("command", [["brief", "--focus", "billing/lib"], ["search", "cents"]])
def test_a_warm_call_loads_nothing_heavy(shared_estate, command):
    for _ in range(2):
        imports = kontext(
            shared_estate.app, *command, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
        ).stderr
    loaded = set(re.findall(r"\| +([\w.]+)$", imports, re.M))
    assert "click" in loaded
    assert loaded.isdisjoint(
        {"pygit2", "mcp", "rich", "yaml", "markdown_it", "acp", "asyncio", "subprocess"}
    )


def test_the_wheel_works_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    [wheel] = tmp_path.glob("*.whl")
    venv.create(tmp_path / "user")
    [site] = tmp_path.glob("user/lib/*/site-packages")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    def run(*arguments):
        return subprocess.check_output(
            [tmp_path / "user/bin/python", *arguments], cwd=tmp_path, text=True
        )

    assert run("-c", "import kontext; print(kontext.__file__)").startswith(str(site))
    assert "kx:pricing/ties-to-even" in run("-m", "kontext", "demo", "example")
    sources = {
        path.relative_to(ROOT)
        for path in (ROOT / "kontext").rglob("*")
        if path.suffix not in ("", ".pyc")
    }
    assert Path("kontext/py.typed") in sources and all((site / path).exists() for path in sources)


def test_every_operation_is_a_method_with_its_arguments():
    for operation in OPERATIONS:
        method = getattr(library.Workspace, re.sub("[ -]", "_", operation.name))
        wanted = [parameter.name for parameter in list_parameters(operation.load())]
        assert ["self", *wanted] == list(inspect.signature(method).parameters), operation.name


def test_the_flags_change_only_on_purpose():
    def lines(command, name):
        context = click.Context(command)
        yield " ".join([name, *("/".join(parameter.opts) for parameter in command.params)])
        for inner in command.list_commands(context) if isinstance(command, click.Group) else ():
            yield from lines(command.get_command(context, inner), f"{name} {inner}")

    assert_matches_snapshot("commands.txt", "\n".join(lines(root_command, "kontext")) + "\n")


def test_help_has_every_command_under_a_job_and_an_example_that_parses():
    context = click.Context(root_command)
    listed = re.findall(r"^  (\w[\w-]+)  ", CliRunner().invoke(root_command, "-h").output, re.M)
    assert sorted(listed) == sorted(root_command.list_commands(context)) and listed[0] == "brief"
    for line in (ROOT / "tests/integration/published/commands.txt").read_text().splitlines():
        command, words = root_command, line.split()[1:]
        while isinstance(command, click.Group) and words and words[0][0] != "-":
            command = command.get_command(context, words.pop(0))
        if not isinstance(command, click.Group):
            name = " ".join(line.split()[: len(line.split()) - len(words)])
            example = command.get_help(context).splitlines()[-1].strip()
            assert example.startswith(name)
            command.make_context(name, shlex.split(example.removeprefix(name)))


def test_the_library_changes_only_on_purpose():
    def signature(function):
        bare = [
            p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()
        ]
        shown = str(inspect.Signature(bare)).replace(", *, _defect=None", "")
        return re.sub(r"_seen=ProbedPaths.*\)\)", "...)", shown)

    named = {name: getattr(library, name) for name in library.__all__ if name != "__version__"}
    answers = [name for name in named if library.Answer in getattr(named[name], "__mro__", ())]
    named |= {f"Workspace.{n}": m for n, m in inspect.getmembers(library.Workspace) if n[0] != "_"}
    # Programs read an answer's fields and never build one.
    shown = {name: signature(function) for name, function in named.items()}
    for name in answers:
        shown[name] = ": " + " ".join(
            sorted(f.name for f in fields(named[name]) if f.name[0] != "_")
        )
    assert_matches_snapshot("library.txt", "".join(f"{n}{text}\n" for n, text in shown.items()))


def test_long_work_reports_its_progress_and_a_terminal_draws_it(tmp_path, monkeypatch, capsys):
    root = new_repo(tmp_path, entry("rule", "Rule"))
    reports = []
    session = open_session(root, os.environ).unwrap()
    perform(
        session._replace(progress=lambda *report: reports.append(report)), SearchRequest("rule")
    ).unwrap()
    monkeypatch.setattr(terminal, "_PATIENCE_SECONDS", 0)
    monkeypatch.setenv("FORCE_COLOR", "1")
    with terminal.ProgressLine() as line:
        line(*reports[0])
    assert f"Indexing {root.name}" in capsys.readouterr().err
