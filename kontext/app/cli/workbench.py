"""`kontext workbench`."""

import os
from contextlib import closing
from importlib.util import find_spec

import click

from kontext.app.cli.commands import refuse, this_session
from kontext.domain.projects import reasons
from kontext.domain.results import is_successful
from kontext.domain.text import one_line


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="Listen on this port of 127.0.0.1; 0 takes any that is free.",
)
@click.option("--no-open", is_flag=True, help="Only print the address, and open no browser.")
def workbench(port: int | None, no_open: bool) -> None:
    """Serve the page for projects and tasks, on this machine only."""
    if not all(map(find_spec, ("acp", "starlette", "uvicorn"))):
        refuse(reasons.NO_WORKBENCH())
    from kontext.adapters.browser import Handover
    from kontext.app.workbench.server import serve

    def announce(address: str) -> None:
        click.echo(address)
        click.echo("Ctrl-C stops the workbench, and the agents that it started.", err=True)
        try:
            if not no_open:
                handover.open_browser(address)
        except OSError as error:
            cause = one_line(str(error))
            click.echo(f"No browser was opened: {cause}. Open the address yourself.", err=True)

    with closing(Handover(os.environ)) as handover:
        served = this_session().bind(lambda session: serve(session, port, announce, handover.close))
    if not is_successful(served):
        refuse(served.failure())
