"""Warm MCP calls with 10,000 candidates waiting."""

import kontext
from benchmarks import fixtures
from benchmarks.measuring import times_in_turn
from benchmarks.notes import note
from benchmarks.report import Table, amount
from benchmarks.server import Server
from kontext.adapters.state.inbox import InboxStore
from kontext.domain.inbox.state_owner import StateOwner
from kontext.domain.routing.git_dirs import GitDirs

INTERACTIVE_MS = 250
_FIRST = 10_000  # past the numbers of the entries


def _fill(root, count):
    """One real capture, then its like in a single transaction. Returns each one's id and note."""
    dirs = GitDirs(str(root), f"{root}/.git", f"{root}/.git")
    store = InboxStore(StateOwner([(dirs, ())], dirs))
    model = store.get(kontext.open(root).unwrap().capture("learning", "First").unwrap().id)
    waiting = [(f"c{number:07}", note(_FIRST + number)) for number in range(count - 1)]
    store.put(
        model._replace(
            id=id,
            draft=model.draft._replace(title=n.title, body=n.body, paths=(f"{n.module}/**",)),
        )
        for id, n in waiting
    )
    assert len(kontext.open(root).unwrap().inbox().unwrap().items) == count
    return waiting


def _calls(server, waiting):
    def act(action, offset):
        def on_one(number):
            id, held = waiting[offset + number]
            server.call("ctx_inbox", held.title, action=action, ids=[id])

        return on_one

    def capture(number):
        new = note(50_000 + number)
        said = {"kind": "learning", "title": new.title, "body": new.body}
        server.call("ctx_capture", "inbox:", **said, paths=[new.module])

    def search(number):
        _, held = waiting[number]
        server.call("ctx_search", held.title, query=held.keyword)

    return {
        "List": lambda _: server.call("ctx_inbox", waiting[-1][1].title),
        "Show": act("show", 0),
        "Capture": capture,
        "Drop": act("drop", 100),
        "Promote": act("promote", 200),
        "Brief": lambda n: server.call("ctx_brief", note(n).id, focus=[note(n).module]),
        "Search, after those changes": search,
        "Search again": search,
        "Prepare commit": lambda _: server.call("ctx_prepare_commit", "inbox:"),
    }


def run(bench):
    count = bench.size(10_000)
    root = fixtures.with_files(bench.folder / "home", 1000)
    waiting = _fill(root, count)
    with Server(root) as server:
        calls = _calls(server, waiting)
        medians = dict(zip(calls, times_in_turn(calls.values(), bench.rounds(7)), strict=True))
    slow = [name for name, taken in medians.items() if taken > INTERACTIVE_MS]
    return Table(
        (f"With {count:,} candidates", "Measured", "Target"),
        [
            (name, amount(taken, "ms"), f"≤ {INTERACTIVE_MS} ms" + " **missed**" * (name in slow))
            for name, taken in medians.items()
        ],
        tuple(f"{name}: {medians[name]:.0f} ms > {INTERACTIVE_MS}" for name in slow),
    )
