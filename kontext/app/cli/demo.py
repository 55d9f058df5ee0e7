"""`kontext demo`, and the repositories that it builds."""

import os
import shlex
from collections.abc import Mapping
from textwrap import indent

import click

from kontext.adapters.errors import MachineError
from kontext.adapters.git.scaffold import Scaffold
from kontext.app.answers import Answer
from kontext.app.brief.brief import BriefRequest
from kontext.app.cli.commands import refuse
from kontext.app.cli.terminal import echo
from kontext.app.requests import Request
from kontext.app.session import open_session
from kontext.app.table import perform
from kontext.app.worktrees.listing import WorktreeListRequest

_STEPS: list[tuple[str, str, Request[Answer]]] = [
    (
        "What has the team decided about this file? The file that you ask about is the focus.\n"
        "Each `kx:` line is an entry, a Markdown file in git that `kontext read` opens. Those\n"
        "marked inherited come from the submodule `org` and from the repository next door.",
        "brief --focus src/webhooks.ts",
        BriefRequest(["src/webhooks.ts"]),
    ),
    (
        "Who else is changing it? Another agent is, in its own worktree.",
        "worktree list",
        WorktreeListRequest(),
    ),
    (
        "The submodule `pricing` answers for its own files, and `shop` adds what it knows.\n"
        "`dir: pricing` tells an agent how to ask that repository. You would type `--dir pricing`.",
        "brief --focus pricing/src",
        BriefRequest(["pricing/src"]),
    ),
]
_INHERIT = {".ai/kontext.toml": '[[inherit]]\nfrom = "org"\n'}


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path())
@click.pass_obj
def demo(start: str, folder: str) -> None:
    """Build a small example in DIR and show kontext at work in it.

    The example is an application with a submodule, inherited conventions, a second worktree, a
    sibling clone, and its organisation's records in a repository next door.
    """
    try:
        home = _build_example(os.path.realpath(os.path.join(start, folder)), os.environ)
    except MachineError as error:
        refuse(error.refusal)
    session = open_session(home, os.environ).unwrap()
    click.secho(f"$ cd {shlex.quote(home)}", bold=True)
    for caption, command, request in _STEPS:
        click.secho("\n" + indent(caption, "# "), dim=True)
        click.secho(f"$ kontext {command}", bold=True)
        echo(str(perform(session, request).unwrap()))
    click.secho("\n# Hooks tell an agent all this unasked. See `kontext connect --help`.", dim=True)


def _write_decision(name: str, title: str, paths: str, why: str) -> dict[str, str]:
    text = f'---\ntitle: {title}\nstatus: accepted\npaths: ["{paths}"]\n---\n\n{why}\n'
    return {f".ai/decisions/{name}.md": text}


def _write_webhooks(argument: str) -> dict[str, str]:
    code = f"export const deliver = (body, {argument}) => post(sign(body), {argument});"
    return {"src/webhooks.ts": f"// See ADR-0001.\n{code}\n"}


_PRICING = {
    "AGENTS.md": "All rounding goes through src/round.ts.\n",
    "src/round.ts": "export const cents = (amount: number) =>\n  roundHalfEven(amount * 100);\n",
} | _write_decision(
    "ties-to-even",
    "Ties round to the even cent",
    "src/**",
    "Rounding ties upward overstated a month's revenue, because every half cent went one way.",
)
_SHOP = (
    {"src/cart.ts": "export const cart = [];\n"}
    | _write_webhooks("url")
    | _write_decision(
        "server-carts", "Carts live on the server", "src/**", "People switch devices."
    )
    | _write_decision(
        "pricing-review",
        "Finance reviews every pricing update",
        "pricing/**",
        "Moving the submodule changes what customers pay.",
    )
)
_GUESTS = _write_decision(
    "guest-checkout", "Guests can check out", "src/**", "Sign-up lost us orders."
)
_HTTP = {"retry.py": "ATTEMPTS = 3\n"} | _write_decision(
    "idempotent-retries", "Only idempotent requests are retried", "retry.py", "A POST ran twice."
)
_CONVENTIONS = _write_decision(
    "utc", "Times are stored in UTC", "*.ts", "Two services disagreed about when a sale ended."
)
_HANDBOOK = {
    "adr/0001-webhooks-are-signed.md": (
        "# 1. Webhooks are signed\n\n## Status\n\nAccepted\n\n## Decision\n\n"
        "Every webhook carries an HMAC of its body, because a forged one once refunded an order.\n"
    )
}


def _build_example(folder: str, environment: Mapping[str, str]) -> str:
    """Build the repositories in an empty or new folder, and return home's root."""
    with Scaffold(folder, environment) as scaffold:
        scaffold.repository(
            "pricing-upstream", "Round ties to even, so that sums are unbiased", _PRICING
        )
        scaffold.repository("http", "Retry idempotent requests", _HTTP)
        scaffold.repository("shop", "Keep carts on the server", _SHOP)
        scaffold.add_submodule("shop", "../pricing-upstream", "pricing")
        scaffold.commit("shop", "Add pricing", {})
        scaffold.repository("conventions", "Store times in UTC", _CONVENTIONS)
        scaffold.add_submodule("shop", "../conventions", "org")
        scaffold.commit("shop", "Inherit the conventions", _INHERIT)
        scaffold.repository("handbook", "Sign every webhook", _HANDBOOK)
        for name in ("shop", "handbook"):  # One owner is all that makes the handbook a source.
            scaffold.add_remote(name, f"https://git.example.com/acme/{name}.git")
        scaffold.add_worktree("shop", "guests", "../shop-guests")
        scaffold.commit("shop-guests", "Let guests check out", _GUESTS | _write_webhooks("guest"))
        scaffold.commit("shop", "Retry webhooks", _write_webhooks("retries"))
    return f"{folder}/shop"
