"""Each dimension at full size against a tenth of it."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from benchmarks import fixtures
from benchmarks.measuring import cli, times_in_turn
from benchmarks.notes import note
from benchmarks.report import Comparison, Table, Tables, amount, compared
from benchmarks.server import Server

TARGET = 12
UNTOUCHED_TARGET = 1.5  # for a brief about one submodule, when only the others have multiplied


class Dimension(NamedTuple):
    name: str
    size: int
    build: Callable
    owner: str = ""  # the way to the checkout that is asked about
    asked: int = 7  # a note that it has
    brief_target: float = TARGET


DIMENSIONS = (
    Dimension("entries", 10_000, fixtures.with_entries),
    Dimension("submodules", 100, fixtures.with_submodules, "libs/s0/", 107, UNTOUCHED_TARGET),
    Dimension("worktrees", 50, fixtures.with_worktrees),
    Dimension("files", 100_000, fixtures.with_files),
    Dimension("commits", 20_000, fixtures.with_history),
)


class Strain(NamedTuple):
    """One command on the kind of store that is hardest for it."""

    name: str
    build: Callable
    command: Callable  # from the number of entries to the arguments
    expecting: str


def _confirm_all(count):
    return ["confirm", *(note(number).id for number in range(count))]


STRAINED_ENTRIES = 2000
STRAINS = (
    Strain("`drift`, one commit on them all", fixtures.with_one_wide_commit,
           lambda _: ["drift"], "kx:d00007"),
    Strain("`check`, `**/` globs", fixtures.with_floating_globs, lambda _: ["check"], "passed"),
    Strain("`confirm`, every id", fixtures.with_uncommitted_work, _confirm_all, "d00007 confirmed"),
    Strain("`search`, one supersession chain", fixtures.with_chain,
           lambda _: ["search", "cache prices"], "superseded by"),
    Strain("`check`, one supersession chain", fixtures.with_chain, lambda _: ["check"], "passed"),
    Strain("`prepare-commit`, no entry changed", fixtures.with_uncommitted_work,
           lambda _: ["prepare-commit"], "none staged"),
)  # fmt: skip


def _actions(dimension, root, server):
    asked = note(dimension.asked)
    file = dimension.owner + fixtures.source_file(dimension.asked % 100)
    governs = f"kx:{dimension.owner}d"
    return {
        "MCP brief": lambda _: server.call("ctx_brief", governs, focus=[file]),
        "MCP search": lambda _: server.call("ctx_search", asked.id, query=asked.title),
        "MCP why": lambda _: server.call("ctx_why", governs, target=f"{file}:1"),
        "CLI brief": cli(root, "brief", "--focus", file, expecting=governs),
        "CLI search": cli(root, "search", asked.title, expecting=asked.id),
        "CLI status": cli(root, "status", "--json", expecting='"has_store"'),
    }


def _measure(bench, dimension, roots):
    """The small size's figure and the large one's, by what was measured."""
    with ExitStack() as running:
        servers, found = [], {"First MCP brief": [], "First MCP search": []}
        for root in roots:
            # Each is asked as soon as it is up, since an idle server builds its indexes unasked.
            servers.append(running.enter_context(Server(root)))
            actions = _actions(dimension, root, servers[-1])
            for name, times in found.items():
                times += times_in_turn([actions[name.removeprefix("First ")]], rounds=1, warm_up=0)
        small, large = map(partial(_actions, dimension), roots, servers)
        for name in small:
            found[name] = times_in_turn([small[name], large[name]], bench.rounds(5))
        return found | {"Peak memory": [server.peak_megabytes() for server in servers]}


def _cell(each):
    growth = f"**{each.ratio:.1f}×, missed**" if each.is_missed else f"{each.ratio:.1f}×"
    return f"{amount(each.value, each.unit)} ({growth})"


def _strain(bench, strain):
    sizes = [bench.size(STRAINED_ENTRIES) // 10, bench.size(STRAINED_ENTRIES)]
    folder = bench.folder / f"strain-{STRAINS.index(strain)}"
    actions = [
        cli(strain.build(folder / str(n), n), *strain.command(n), expecting=strain.expecting)
        for n in sizes
    ]
    small, large = times_in_turn(actions, bench.rounds(3))
    return Comparison(f"{strain.name}: {sizes[1]:,} entries", large, "a tenth", small, TARGET)


def _dimensions(bench):
    columns, rows, misses = ["At full size (and against a tenth)"], {}, []
    for dimension in DIMENSIONS:
        sizes = [bench.size(dimension.size) // 10 or 1, bench.size(dimension.size)]
        roots = [dimension.build(bench.folder / f"{dimension.name}-{n}", n) for n in sizes]
        columns.append(f"{sizes[1]:,} {dimension.name}")
        for name, (small, large) in _measure(bench, dimension, roots).items():
            target = dimension.brief_target if name.endswith("brief") else TARGET
            unit = "MB" if name.endswith("memory") else "ms"
            growth = Comparison(name, large, "a tenth", small, target, unit)
            rows.setdefault(name, [name]).append(_cell(growth))
            if growth.is_missed:
                misses.append(f"{name} at {columns[-1]}: {growth.ratio:.3g} > {target}")
    return Table(tuple(columns), list(rows.values()), tuple(misses))


def run(bench):
    return Tables([_dimensions(bench), compared(_strain(bench, strain) for strain in STRAINS)])
