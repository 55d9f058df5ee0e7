"""`kontext demo`."""

import os
import shlex

import click

from kontext.adapters.errors import MachineError
from kontext.app.brief.brief import BriefRequest
from kontext.app.cli.commands import refuse
from kontext.app.cli.example import build_example
from kontext.app.cli.terminal import echo
from kontext.app.reading.route import RouteRequest
from kontext.app.session import open_session
from kontext.app.table import perform

_PATHS = [
    "src/cart.ts",
    "pricing/src/round.ts:2",
    "src/round.ts",
    "../shop-guests/src/cart.ts",
    "../http/retry.py",
]


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path())
@click.pass_obj
def demo(start: str, folder: str) -> None:
    """Build a small example in DIR and show routing in it.

    The example is an application with a submodule, inherited conventions, a second worktree and
    a sibling clone.
    """
    try:
        home = build_example(os.path.realpath(os.path.join(start, folder)), os.environ)
    except MachineError as error:
        refuse(error.refusal)
    session = open_session(home, os.environ).unwrap()
    click.secho(f"$ cd {shlex.quote(home)}", bold=True)
    click.secho(f"\n$ kontext route {' '.join(_PATHS)}", bold=True)
    echo(str(perform(session, RouteRequest(_PATHS)).unwrap()))
    click.secho("\n$ kontext brief --focus pricing/src", bold=True)
    echo(str(perform(session, BriefRequest(["pricing/src"])).unwrap()))
