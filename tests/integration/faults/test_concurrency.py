"""Many agents at once, on one server or on one clone."""

import os
from contextlib import ExitStack

import pytest

from tests.integration.faults.machine import Child, cap_memory
from tests.integration.faults.shop import done, titles, workspace
from tests.integration.mcp_client import Server, finish
from tests.repos import commit, git

pytestmark = pytest.mark.slow


def together(works):
    """Their results, from a process each, all released at one moment."""
    gate, opener = os.pipe()
    children = [Child(lambda work=work: os.read(gate, 1) and work()) for work in works]
    os.write(opener, bytes(len(children)))
    os.close(gate)
    os.close(opener)
    return [child.result() for child in children]


def test_eight_processes_capturing_into_a_new_inbox_lose_nothing(shop):
    topic = shop.parent / "topic"
    git(shop, "worktree", "add", "--quiet", topic)

    def capture(agent):
        opened = workspace(topic)
        for number in range(5):
            done(opened.capture("learning", f"Note {agent}.{number}"))
        return done(opened.capture("learning", "Known to all")).id

    ids = together([lambda agent=agent: capture(agent) for agent in range(8)])
    assert len(set(ids)) == 1
    notes = done(workspace(topic).inbox()).items
    wanted = [f"Note {agent}.{number}" for agent in range(8) for number in range(5)]
    assert sorted(note.title for note in notes) == ["Known to all", *wanted]
    assert {note.root for note in notes} == {str(topic)}


def test_promotions_at_once_take_different_numbers_and_are_all_staged(shop):
    record = "# 1. Record decisions\n\n## Status\n\nAccepted\n\n## Decision\n\nWe will.\n"
    git(shop, "rm", "-r", "--quiet", ".ai")
    commit(shop, "Use records", {"docs/adr/0001-record-decisions.md": record})
    ids = [done(workspace(shop).capture("decision", f"Choice {n}")).id for n in range(4)]

    def promote(id):
        return done(workspace(shop).promote([id])).entries[0].file

    files = together([lambda id=id: promote(id) for id in ids * 2])
    assert files[:4] == files[4:]
    assert sorted(file[9:13] for file in files[:4]) == ["0002", "0003", "0004", "0005"]
    assert git(shop, "status", "--porcelain").splitlines() == [f"A  {f}" for f in sorted(files[:4])]


def test_confirmations_at_once_each_get_a_whole_line(shop):
    def confirm(reason):
        done(workspace(shop).confirm(["cookies"], reason=reason))

    together([lambda reason=reason: confirm(reason) for reason in "abcdefgh"])
    lines = (shop / ".ai/confirmations.log").read_text().splitlines()
    assert sorted(line.split("\t")[6] for line in lines) == list("abcdefgh")


def test_sixteen_calls_at_once_each_get_their_own_answer_in_a_gigabyte(shop):
    calls = [
        ("ctx_brief", {"focus": "src/round.py"}),
        ("ctx_search", {"query": "sessions"}),
        ("ctx_why", {"target": "web/login.py:2"}),
        ("ctx_log", {"at": "HEAD~1"}),
    ]
    with Server(shop, preexec_fn=cap_memory) as server:
        started = [server.start(tool, **arguments) for tool, arguments in calls * 4]
        replies = list(map(finish, started))
        assert not any(reply.is_error for reply in replies), replies
        assert replies == [server.call(tool, **arguments) for tool, arguments in calls] * 4

        wanted = [f"Note {number:02}" for number in range(16)]
        started = [server.start("ctx_capture", kind="note", title=t, promote=True) for t in wanted]
        for title, reply in zip(wanted, map(finish, started), strict=True):
            assert f"[uncommitted] {title}" in reply.text
    assert len(git(shop, "diff", "--cached", "--name-only").splitlines()) == 16


@pytest.mark.variant
def test_eight_servers_share_one_clone(shop):
    with ExitStack() as stack:
        starting = [Server(shop) for _ in range(8)]
        servers = [stack.enter_context(server) for server in starting]
        started = [
            pending
            for number, server in enumerate(servers)
            for pending in (
                server.start("ctx_search", query="sessions"),
                server.start("ctx_capture", kind="note", title=f"Zebra {number}"),
                server.start("ctx_brief", focus="web"),
            )
        ]
        assert not [reply for reply in map(finish, started) if reply.is_error]
        for server in servers:
            assert server.text("ctx_search", query="zebra").count("inbox:") == 8
    assert titles(shop) == [f"Zebra {number}" for number in range(8)]
    assert not done(workspace(shop).status()).problems
