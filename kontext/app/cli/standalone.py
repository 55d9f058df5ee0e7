"""The commands that are no operation: `mcp`, `workbench`, `hook` and `completion`.

`kontext hook` usually skips click. It comes here only for its help, and after `-C`.
"""

import gc
import os
import sys
from contextlib import closing
from importlib.util import find_spec

import click
from click.shell_completion import get_completion_class

from kontext.app.cli.commands import open_cli_session, refuse
from kontext.app.hooks.main import run_hook
from kontext.app.session import open_session
from kontext.domain.projects import reasons
from kontext.domain.refusals import is_successful
from kontext.domain.text import fit_line


@click.command()
@click.option(
    "--allow", multiple=True, metavar="DIR", help="Add the checkouts beneath DIR to the workspace."
)
@click.pass_obj
def mcp(start: str, allow: tuple[str, ...]) -> None:
    """Serve the tools to an agent over stdio."""
    # A host that fails to expand `${workspaceFolder}` shows no error; the model can be told.
    unexpanded = [given for given in (start, *allow) if "${" in given and not os.path.isdir(given)]
    warning = (
        f"The client did not expand {', '.join(unexpanded)}, so it is ignored."
        if unexpanded
        else ""
    )
    allowed = [given for given in allow if given not in unexpanded]
    opened = open_session("." if start in unexpanded else start, os.environ, allowed)
    if not is_successful(opened):
        refuse(opened.failure())
    gc.disable()  # the SDK and the operations are many objects, and all of them stay
    from kontext.adapters.mcp_server import serve
    from kontext.app.hooks.serving import HookServer
    from kontext.app.mcp.service import build_service

    served, hooks = build_service(opened.unwrap(), warning), HookServer(opened.unwrap())
    gc.freeze()
    gc.enable()
    with hooks.run():
        serve(served, hooks.give_way)


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="Listen on this port of 127.0.0.1; 0 takes any that is free.",
)
@click.option("--no-open", is_flag=True, help="Only print the address, and open no browser.")
def workbench(port: int | None, no_open: bool) -> None:
    """Open a web page for entries, projects and tasks, on this machine only."""
    if not all(map(find_spec, ("acp", "starlette", "uvicorn"))):
        refuse(reasons.NO_WORKBENCH())
    from kontext.adapters.browser import RedirectFile
    from kontext.app.workbench.server import serve

    def announce(address: str) -> None:
        click.echo(address)
        click.echo("Ctrl-C stops the workbench, and the agents that it started.", err=True)
        try:
            if not no_open:
                handover.open_browser(address)
        except OSError as error:
            cause = fit_line(str(error))
            click.echo(f"No browser was opened: {cause}. Open the address yourself.", err=True)

    with closing(RedirectFile(os.environ)) as handover:
        served = open_cli_session().bind(
            lambda session: serve(session, port, announce, handover.close)
        )
    if not is_successful(served):
        refuse(served.failure())


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="--host HOST | GIT_HOOK")
@click.pass_obj
def hook(start: str, arguments: tuple[str, ...]) -> None:
    """Answer an agent host's event, or act as a git hook.

    With --host and the name of a host, read the event on standard input, print the context to
    add, and always exit 0. `kontext connect HOST --hooks` sets that up.

    GIT_HOOK is pre-commit, prepare-commit-msg or commit-msg, followed by git's arguments.
    `kontext hooks install` sets those up.
    """
    sys.exit(run_hook(list(arguments), start))


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands in a shell.

    For bash, add this to ~/.bashrc: eval "$(kontext completion bash)"
    """
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(ctx.find_root().command, {}, "kontext", "_KONTEXT_COMPLETE").source())
