"""The `kontext` command. A run builds, and imports, only the subcommand that it names."""

from importlib import import_module

import click

from kontext._version import __version__
from kontext.app.cli.commands import build_command
from kontext.app.cli.help import format_example, write_jobs
from kontext.app.table import OPERATIONS

# Commands that serve, stream or converse rather than answer: their modules and summaries.
_STANDALONE = {
    "mcp": ("standalone:mcp", "Serve the tools to an agent over stdio."),
    "hook": ("standalone:hook", "Answer a coding agent's event, or act as a git hook."),
    "task run": ("tasks:run", "Start a task in an agent, or retry it."),
    "task send": ("tasks:send", "Continue a task's conversation."),
    "task history": ("tasks:history", "Show a task's conversation, loaded from its agent."),
    "workbench": ("standalone:workbench", "Open a local web page for entries, projects and tasks."),
    "demo": ("demo:demo", "Build a small example in DIR and show kontext at work in it."),
    "completion": ("standalone:completion", "Print the script that completes commands in a shell."),
}
_GROUPS: dict[str, str] = {
    "hooks": "Have git check entries and name them in commit messages.",
    "semantic": "Search by meaning too, with a small local model.",
    "worktree": "Give each agent its own working copy, and merge their work.",
    "project": "Gather what a piece of work needs.",
    "task": "Hand an agent a job, with instructions and files to read.",
}


def _load_command(name: str) -> click.Command | None:
    if name in _STANDALONE:
        module, _, attribute = _STANDALONE[name][0].partition(":")
        command: click.Command = getattr(import_module(f"kontext.app.cli.{module}"), attribute)
        return command
    return next((build_command(each) for each in OPERATIONS if each.name == name), None)


class _Commands(click.Group):
    """The table's operations and the standalone commands whose names begin with this group's."""

    def __init__(self, *arguments: object, prefix: str = "", **options: object) -> None:
        super().__init__(*arguments, **options)  # type: ignore[arg-type]
        self._prefix = prefix

    def _summaries(self) -> dict[str, str]:
        named = {operation.name: operation.summary for operation in OPERATIONS}
        named |= {name: summary for name, (_, summary) in _STANDALONE.items()}
        summaries = {}
        for name, summary in named.items():
            if name.startswith(self._prefix):
                word, _, rest = name.removeprefix(self._prefix).partition(" ")
                summaries[word] = _GROUPS[self._prefix + word] if rest else summary
        return summaries

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._summaries())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = self._prefix + cmd_name
        if name in _GROUPS:
            return _Commands(cmd_name, prefix=f"{name} ", help=_GROUPS[name])
        if command := _load_command(name):
            command.epilog = format_example(name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if not self._prefix:
            return write_jobs(formatter, self._summaries())
        with formatter.section("Commands"):
            return formatter.write_dl(list(self._summaries().items()))


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Start with `kontext demo example`. `kontext COMMAND --help` has an example of each.",
)
@click.option("-C", "start", metavar="DIR", default=".", help="Run as if started in DIR.")
@click.version_option(__version__, message="kontext %(version)s")
@click.pass_context
def kontext(ctx: click.Context, start: str) -> None:
    """Team knowledge in git, answered from the repository that owns the paths.

    An entry is one decision, convention or pitfall, kept as a Markdown file.
    """
    ctx.obj = start
