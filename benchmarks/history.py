"""`why path:line` on 20,000 commits, against asking git by hand."""

from benchmarks import fixtures
from benchmarks.fixtures import BUSY_FILE, FIRST_SUBJECT
from benchmarks.measuring import cli, expect, times_in_turn
from benchmarks.report import Comparison, compared
from benchmarks.server import Server
from tests.repos import git

TARGET = 1.5


def run(bench):
    root = fixtures.with_history(bench.folder / "home", bench.size(20_000))
    line, blamed = f"{BUSY_FILE}:1", git(root, "rev-list", "--max-parents=0", "HEAD")[:7]

    def ask_git(_):
        expect(blamed, git(root, "blame", "-L", "1,1", "--", BUSY_FILE))
        expect(FIRST_SUBJECT, git(root, "log", "--", BUSY_FILE))

    with Server(root) as server:
        actions = [
            lambda _: server.call("ctx_why", blamed, target=line),
            cli(root, "why", line, expecting=blamed),
            ask_git,
        ]
        warm, command, by_hand = times_in_turn(actions, bench.rounds(9))
    return compared(
        Comparison(f"{name} `why path:line`", taken, "`git blame -L`, `git log`", by_hand, TARGET)
        for name, taken in {"MCP": warm, "CLI": command}.items()
    )
