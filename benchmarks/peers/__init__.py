"""kontext beside two other memory servers, on the same notes."""

import time
from contextlib import ExitStack
from functools import partial

from benchmarks.measuring import medians_in_turn, milliseconds, times_in_turn
from benchmarks.notes import note
from benchmarks.peers.contenders import BasicMemory, Kontext, ServerMemory
from benchmarks.report import Table, amount
from benchmarks.server import await_rest

LEAD_OVER_BASIC_MEMORY = {"Search": 2, "Write": 5, "Start": 5}
_INDEXING_SECONDS = 900


def _await_notes(contender, server, notes):
    """Until each one is found by its keyword: basic-memory indexes in the background."""
    deadline = time.monotonic() + _INDEXING_SECONDS
    for each in notes:
        while each.title not in contender.search(server, each.keyword, ""):
            if time.monotonic() > deadline:
                raise AssertionError(f"{contender.name} never found {each.title!r}")
            time.sleep(1)


def _start(contender, _):
    with ExitStack() as running:
        return milliseconds(running.enter_context, contender.server())


def _warm(bench, contenders, notes):
    rounds = bench.rounds(40)
    written = [note(len(notes) + number) for number in range(1 + rounds)]

    def search(contender, server, number):
        contender.search(server, notes[number].keyword, notes[number].title)

    def write(contender, server, number):
        contender.write(server, written[number])

    def write_at_rest(*arguments):
        """Work that one server goes on doing after it has answered must not slow the next."""
        await_rest(servers)
        return milliseconds(write, *arguments)

    with ExitStack() as running:
        servers = [running.enter_context(each.server()) for each in contenders]
        pairs = list(zip(contenders, servers, strict=True))
        await_rest(servers)
        found = {
            "Search": times_in_turn([partial(search, *pair) for pair in pairs], rounds),
            "Write": medians_in_turn([partial(write_at_rest, *pair) for pair in pairs], rounds),
        }
        for pair in pairs:
            _await_notes(*pair, written)
        return found | {"Memory": [server.megabytes() for server in servers]}


def run(bench):
    notes = [note(number) for number in range(bench.size(1000))]
    contenders = [
        kind(bench.folder / kind.__name__, notes, bench.peers)
        for kind in (Kontext, BasicMemory, ServerMemory)
    ]
    for contender in contenders:
        with contender.server() as server:
            _await_notes(contender, server, notes)
            await_rest([server])
    starts = medians_in_turn([partial(_start, each) for each in contenders], bench.rounds(5), 0)
    rows, misses = [], []
    for name, (ours, *theirs) in ({"Start": starts} | _warm(bench, contenders, notes)).items():
        unit, lead = "MB" if name == "Memory" else "ms", LEAD_OVER_BASIC_MEMORY.get(name)
        is_missed = lead is not None and theirs[0] < lead * ours
        target = f"≥ {lead}×" + " **missed**" * is_missed if lead else ""
        cells = (f"{amount(value, unit)} ({value / ours:.2f}×)" for value in theirs)
        rows.append((name, amount(ours, unit), *cells, target))
        misses += [f"{name}: {theirs[0] / ours:.2f} < {lead}"] if is_missed else []
    names = (each.name for each in contenders)
    return Table((f"{len(notes):,} notes", *names, "Target, basic-memory"), rows, tuple(misses))
