"""Output for a terminal: colour, a table of routes, the topology as a tree, a progress bar."""

from __future__ import annotations

import os
import re
import time
from typing import TYPE_CHECKING

import click

from kontext.app.answers import Answer
from kontext.domain.routing.paths import list_parent_folders, strip_folder
from kontext.domain.text import fit_line

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress, TaskID

    from kontext.app.reading.route import Routing
    from kontext.app.setup.status import Status

_PARTS = re.compile(
    r"(?P<bold>^(?:#+|From) .*)|(?P<yellow>^(?:Note|Problem):)"
    r"|(?P<cyan>\b(?:kx|git|inbox|file):\S+)(?P<marks> \[[^]\n]*\])?",
    re.MULTILINE,
)
_MOST_TABLE_ROWS = 200

_PATIENCE_SECONDS = 0.3


def show(answer: Answer) -> None:
    # Types are matched by name, since importing their modules would slow every other command.
    draw = {"Status": _draw_status, "Routing": _draw_routes}.get(type(answer).__name__)
    if draw is None or len(getattr(answer, "routes", ())) > _MOST_TABLE_ROWS:
        echo(str(answer))
        return
    from rich.console import Console

    draw(Console(markup=False, emoji=False, highlight=False), answer)  # type: ignore[operator]
    for note in answer.notes:
        echo(f"Note: {fit_line(note.message)}")


def echo(text: str) -> None:
    """Print with headings, references and marks picked out, where colour is wanted."""
    click.echo(text if os.environ.get("NO_COLOR") else _PARTS.sub(_style_part, text))


def _style_part(part: re.Match[str]) -> str:
    if part["bold"]:
        return click.style(part["bold"], bold=True)
    if part["yellow"]:
        return click.style(part["yellow"], fg="yellow")
    marks = click.style(part["marks"], fg="yellow") if part["marks"] else ""
    return click.style(part["cyan"], fg="cyan") + marks


def _draw_routes(console: Console, routing: Routing) -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading, style in [
        ("Path", ""),
        ("Owner", "cyan"),
        ("Relation", ""),
        ("There", ""),
        ("Basis", "dim"),
    ]:
        table.add_column(heading, style=style, overflow="fold")
    for route in routing.routes:
        cells = (route.input, route.owner, route.relation, route.path, route.basis)
        table.add_row(*(fit_line(cell or "-") for cell in cells))
    console.print(table)
    for refusal in dict.fromkeys(filter(None, (route.note for route in routing.routes))):
        echo(f"Note: {refusal}")
    for line in list(routing._lines())[len(routing.routes) :]:
        echo(line)


def _draw_status(console: Console, status: Status) -> None:
    from rich.text import Text
    from rich.tree import Tree

    from kontext.app.setup.status import describe_holdings, describe_submodule

    def label(name: str, state: str, has_store: bool) -> Text:
        colour = "green" if has_store else "dim"
        return Text.assemble((fit_line(name), "bold"), " ", (fit_line(state), colour))

    if status.clones:  # a folder of clones is shown as a plain list
        echo("\n".join(status._lines()))
        return
    state = describe_holdings(status.repo.branch, status.has_store, status.entries)
    nodes = {"": Tree(label(status.repo.root, state, status.has_store), guide_style="dim")}
    for each in status.submodules:
        outer = next(folder for folder in list_parent_folders(each.path) if folder in nodes)
        shown = label(strip_folder(outer, each.path), describe_submodule(each), each.has_store)
        nodes[each.path] = nodes[outer].add(shown)
    worktrees = nodes[""].add(Text("other worktrees", "italic")) if status.worktrees else nodes[""]
    for other in status.worktrees:
        worktrees.add(
            label(other.root, describe_holdings(other.branch, other.has_store), other.has_store)
        )
    console.print(nodes[""])
    for line in list(status._lines())[1 + len(status.submodules) + len(status.worktrees) :]:
        echo(line)


class ProgressLine:
    """Nothing is drawn, or imported, for a call that ends quickly."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _PATIENCE_SECONDS
        self._shown: tuple[Progress, TaskID] | None = None

    def __call__(self, doing: str, done: int, total: int) -> None:
        doing = fit_line(doing).replace("[", "\\[")  # a folder's name is not rich's markup
        if self._shown is None and time.monotonic() >= self._due:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._shown = bar, bar.add_task(doing)
            bar.start()
        if self._shown is not None:
            bar, task = self._shown
            bar.update(task, description=doing, completed=done, total=total, refresh=True)

    def __enter__(self) -> ProgressLine:
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown is not None:
            self._shown[0].stop()
