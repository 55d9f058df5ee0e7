"""A server answers hooks as they would answer themselves, and its faults cost them nothing."""

import itertools
import json
import os
import shutil
import signal
import socket
import stat
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from kontext.adapters import hook_client, hook_listener
from kontext.adapters.cache import activity_log
from kontext.adapters.cache.file import Cache, limit_lock_wait
from kontext.adapters.git import program
from kontext.adapters.hook_listener import find_servers
from kontext.app.hooks.events import answer_alone
from tests.integration.mcp_client import Server
from tests.integration.program import answer, kontext
from tests.repos import add_submodule, commit, entry, git, new_repo, save

FILES = (
    entry("no-pickle", "Never load pickles", "src/**", forbid="[pickle]")
    | entry("cents", "Invoice totals are whole cents", "docs/**", "Round invoice totals to cents.")
    | {"src/a.py": "a = 1\n", "docs/b.md": "# B\n"}
)
SERIAL = itertools.count()


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Only this test's servers are candidates."""
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
def app(tmp_path):
    return new_repo(tmp_path / "app", FILES)


def make_event(root, name="PreToolUse", session="s", **fields):
    fields = fields or {"tool_name": "Edit", "tool_input": {"file_path": "src/a.py"}}
    event = {"hook_event_name": name, "session_id": session, "cwd": str(root)} | fields
    return json.dumps(event | {"tool_use_id": f"use{next(SERIAL)}"})


def hook(root, event=None, **options):
    finished = kontext(root, "hook", "--host", "claude", stdin=event or make_event(root), **options)
    assert (finished.returncode, finished.stderr) == (0, "")
    return finished.stdout


def list_sockets():
    return [Path(each) for each in hook_client.list_sockets(os.environ, "")]


def count_answered():
    return sum(server.answered for server in find_servers(os.environ, ""))


def await_truth(look):
    deadline = time.monotonic() + 60
    while not look():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_server_answers_from_a_private_socket_that_ends_with_it(app):
    assert answer(app, "status")["agent_hooks"]["answered_by"] == "hook"
    with Server(app) as server:
        [path] = list_sockets()
        assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700
        environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1", "UNRELATED": "1"}
        ran = kontext(app, "hook", "--host", "claude", stdin=make_event(app), env=environment)
        assert "kx:no-pickle" in ran.stdout
        assert not any(f" {name}\n" in ran.stderr for name in ("json", "typing", "socket"))
        shown = {"answered_by": "server", "pid": server.process.pid, "answered": 1}
        assert answer(app, "status")["agent_hooks"] == shown
        with mock.patch.object(hook_client, "__version__", "99"):
            assert not list_sockets()
    assert not path.exists()
    for number in (signal.SIGTERM, signal.SIGINT):
        with Server(app, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as server:
            server.process.send_signal(number)
            assert (server.process.wait(60), list_sockets()) == (-number, [])


def test_a_caller_with_other_settings_or_another_git_answers_by_itself(app, tmp_path):
    organisation = new_repo(tmp_path / "far/org", entry("logs", "Log as JSON", "src/**"))
    setting = f"[[inherit]]\nfrom = '{organisation}'\nunder = '{app}'\n"
    wrapper = f'#!/bin/sh\nexec {shutil.which("git")} "$@"\n'
    save(tmp_path, {"other/kontext/settings.toml": setting, "bin/git": wrapper})
    (tmp_path / "bin/git").chmod(0o755)
    with Server(app):
        other = os.environ | {"XDG_CONFIG_HOME": str(tmp_path / "other")}
        assert "Log as JSON" in hook(app, env=other)
        assert "has another git" in kontext(app, "status", env=other).stdout
        other = os.environ | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
        assert "kx:no-pickle" in hook(app, make_event(app, session="t"), env=other)
        if shutil.which("unshare") and not subprocess.run(["unshare", "-m", "true"]).returncode:
            command = ["unshare", "-m", "kontext", "hook", "--host", "claude"]
            told = subprocess.check_output(command, input=make_event(app, session="u"), text=True)
            assert "kx:no-pickle" in told
        assert count_answered() == 0
        usual = os.environ | {"XDG_CONFIG_HOME": str(tmp_path / ".config")}
        assert "Log as JSON" not in hook(app, make_event(app, session="v"), env=usual)
        assert count_answered() == 1


def make_command(root):
    return make_event(root, tool_name="Bash", tool_input={"command": "cat src/a.py"})


def count_commands(root):
    return (root / ".git/kontext/activity").read_text().count('"before"')


def test_a_hung_or_killed_server_costs_no_answer_and_counts_nothing(app):
    with Server(app) as server:
        hook(app, make_event(app, "UserPromptSubmit", prompt="Go on"))
        server.process.send_signal(signal.SIGSTOP)
        assert "kx:no-pickle" in hook(app, make_command(app))
        assert not list_sockets()  # so the next hook does not wait
        server.process.send_signal(signal.SIGCONT)
        await_truth(list_sockets)
        assert (count_answered(), count_commands(app)) == (1, 1)
        server.process.kill()
        server.process.wait()
        assert list_sockets() and "kx:no-pickle" in hook(app, make_event(app, session="t"))
        assert not list_sockets()


def test_an_event_whose_reply_is_lost_is_taken_back_and_answered_once(app):
    def pass_on_all_but_the_reply(listening, real):
        with listening.accept()[0] as caller:
            sent = hook_client.ask_server(str(real), caller.recv(65_536))
            for write in sent[hook_client.WRITE]:
                caller.sendall(hook_client.encode_frame(hook_client.WRITE, write))
            return sent[hook_client.REPLY][0]

    with Server(app), ThreadPoolExecutor() as pool:
        hook(app, make_event(app, "UserPromptSubmit", prompt="Go on"))
        [path] = list_sockets()
        real, between = path.with_name(f"real-{path.name}"), path.with_name(f"new-{path.name}")
        os.link(path, real)
        with socket.create_server(str(between), family=socket.AF_UNIX) as listening:
            between.replace(path)
            lost = pool.submit(pass_on_all_but_the_reply, listening, real)
            told = hook(app, make_command(app))
        real.replace(path)
        assert "kx:no-pickle" in told and told.strip() == lost.result()
        assert count_commands(app) == 1 and not hook(app, make_command(app))


def test_a_server_that_lives_but_cannot_answer_lets_the_hook_go(tmp_path):
    log, freed = str(tmp_path / "activity"), threading.Event()

    def answer_late(*_event):
        """It is stuck between announcing a row and writing it."""
        with mock.patch.object(os, "makedirs", lambda *_, **__: freed.wait(60)):
            activity_log.append_row([log], "s", "", "before")
        return "late"

    def offer():
        return hook_client.offer_event("claude", b"{}", "/", os.environ)

    with closing(hook_listener._Listener(answer_late, os.environ, "/")) as listener:
        listener.bind()
        threading.Thread(target=listener.accept_callers, daemon=True).start()
        with mock.patch.object(threading.Thread, "start", side_effect=RuntimeError("none is left")):
            assert offer() == (None, [])
        await_truth(lambda: list_sockets() and not listener._callers)
        with mock.patch.object(hook_listener, "_LONGEST_SECONDS", 0.1):
            assert offer()[0] is None
        freed.set()
        await_truth(lambda: not listener._callers)
    assert not activity_log.read_rows(log)


def test_a_process_that_ends_lets_a_background_thread_finish_stemming():
    """Closing SQLite's connection under it may crash the process."""
    script = """if True:
        import atexit, threading, time
        atexit.register(lambda: thread.join())
        from kontext.adapters.cache.stemmer import stem_words
        class SlowWord(str):
            def __conform__(self, _protocol):
                begun.set()
                time.sleep(0.2)
        begun = threading.Event()
        words = [SlowWord("retries"), "cents"]
        thread = threading.Thread(target=lambda: print(stem_words(words)["retries"]), daemon=True)
        thread.start()
        begun.wait()
    """
    assert subprocess.check_output([sys.executable, "-c", script], timeout=60) == b"retri\n"


def test_a_server_remembers_no_more_than_a_hook_where_the_cache_is_unusable(app):
    save(app, {".git/kontext": "not a folder"})

    def hear(session):
        compaction = make_event(app, "PreCompact", session, trigger="auto")
        events = [make_event(app, session=session), compaction, make_event(app, session=session)]
        return [hook(app, event) for event in events]

    with Server(app):
        served = hear("s")
        assert count_answered() == 3
    assert served == hear("t") and "kx:no-pickle" in served[-1]


def test_a_cache_that_stays_open_waits_for_a_lock_as_long_as_each_call_wants(tmp_path):
    def ask():
        waited = cache.use(lambda db: db.execute("PRAGMA busy_timeout").fetchone()[0])
        cache.rest()
        return waited

    with closing(Cache(str(tmp_path), str(tmp_path))) as cache:
        usual = ask()
        with limit_lock_wait(1):
            assert ask() == 1000
        assert ask() == usual > 1000


def test_hooks_wait_for_the_entries_that_a_server_is_reading_for_their_folder(app, tmp_path):
    """The first hook's git is held back until the server has let the unrelated hook go."""
    other = new_repo(tmp_path / "other", FILES)
    held = f'[ "$2" = {app.resolve()} ] && touch held && until [ -e go ]; do sleep 0.05; done'
    wrapper = f'#!/bin/sh\n(cd {tmp_path}; {held})\nexec {shutil.which("git")} "$@"\n'
    save(tmp_path, {"bin/git": wrapper})
    (tmp_path / "bin/git").chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}

    def offer(root, session):
        event = make_event(root, session=session).encode()
        return hook_client.offer_event("claude", event, "/", environment)[0]

    with Server(app, env=environment), ThreadPoolExecutor() as pool:
        try:
            await_truth((tmp_path / "held").exists)
            waiting = [pool.submit(offer, app, session) for session in "st"]
            assert [offer(other, "u") for _ in range(6)] == [None] * 6
        finally:
            (tmp_path / "go").touch()
        assert all("kx:no-pickle" in (each.result() or "") for each in waiting)


def test_a_server_builds_the_indexes_before_the_first_hook(app, tmp_path):
    untouched = new_repo(tmp_path / "work/a-stranger", {"a.py": "a = 1\n"})
    app = app.rename(tmp_path / "work/app")
    commit(app, "Cite", {"tools/pay.py": "# kx:cents\n"})
    cache = app / ".git/kontext/cache.sqlite3"
    with Server(app.parent):
        await_truth(lambda: cache.exists() and b"table subjects" in cache.read_bytes())
        assert not (untouched / ".git/kontext").exists()
        with ThreadPoolExecutor(8) as pool:
            events = [make_event(app) for _ in range(8)]
            told = list(pool.map(lambda event: hook(app, event), events))
    assert sum("kx:no-pickle" in each for each in told) == 1


PATHS = st.sampled_from(["src/a.py", "src/new.py", "docs/b.md", "sub/lib/c.py"])
PROMPTS = st.sampled_from(["Look at src/a.py", "Round the invoice totals to whole cents", "Go on"])
CALLERS = st.tuples(st.sampled_from("st"), st.sampled_from([".", ".", "sub", ".."]))
STEPS = st.one_of(
    st.tuples(st.just("edit"), CALLERS, PATHS, st.sampled_from(["x = 1\n", "pickle.load(f)\n"])),
    st.tuples(st.just("command"), CALLERS, PATHS),
    st.tuples(st.just("prompt"), CALLERS, PROMPTS),
    st.tuples(st.just("event"), CALLERS, st.sampled_from(["Stop", "PreCompact", "SubagentStart"])),
    st.tuples(st.just("entry"), st.sampled_from(["cents", "new"]), PATHS, st.integers(0, 2)),
    st.tuples(st.sampled_from(["commit", "reset", "settings", "lose the cache"])),
)


def take_step(root, send, kind, *details):
    def tell(name, **fields):
        session, folder = details[0]
        return send(make_event(root / folder, name, session, **fields)).replace(
            str(root.parent), ""
        )

    if kind == "edit":
        call = {"tool_name": "Write", "tool_input": {"file_path": str(root / details[1])}}
        before = tell("PreToolUse", **call)
        save(root, {details[1]: details[2]})
        return before, tell("PostToolUse", **call)
    if kind == "command":
        call = {"tool_name": "Bash", "tool_input": {"command": f"cat {root / details[1]}"}}
        return tell("PreToolUse", **call), tell("PostToolUse", **call)
    if kind == "prompt":
        return tell("UserPromptSubmit", prompt=details[1])
    if kind == "event":
        return tell(details[1], trigger="auto")
    if kind == "entry":
        save(root, entry(details[0], f"Version {details[2]}", details[1]))
    elif kind == "settings":
        save(root, {".ai/kontext.toml": "[brief]\nsession_tokens = 200\n"})
    elif kind == "commit":
        git(root, "add", "--all")
        git(root, "commit", "--allow-empty", "--message", "Work")
    elif kind == "reset":
        git(root, "reset", "--hard")
    else:
        (root / ".git/kontext/cache.sqlite3").unlink(missing_ok=True)
    return None


@pytest.mark.slow
def test_the_reply_is_the_same_with_and_without_a_server(app, tmp_path):
    inner = entry("pure", "The library does no I/O", "lib/**") | {"lib/c.py": "c = 1\n"}
    add_submodule(app, new_repo(tmp_path / "origin", inner), "sub")
    served, running = [], ExitStack()

    def send_alone(event, abandoned=()):
        return answer_alone("claude", event.encode(), "/", abandoned)

    def send_to_server(event):
        reply, abandoned = hook_client.offer_event("claude", event.encode(), "/", os.environ)
        served.append(reply)
        return send_alone(event, abandoned) if reply is None else reply

    @settings(
        max_examples=int(os.environ.get("KONTEXT_TEST_EXAMPLES", 3)),
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.lists(STEPS, min_size=24, max_size=24), st.integers(8, 18))
    def compare(steps, stopped_at):
        folder = tmp_path / f"run{next(SERIAL)}"
        one, other = (shutil.copytree(app, folder / side / "work/app") for side in "ab")
        for number, step in enumerate(steps):
            if number == stopped_at:
                running.close()
            elif number == stopped_at + 3:
                running.enter_context(Server(one))
            assert take_step(one, send_to_server, *step) == take_step(other, send_alone, *step)

    with running:
        running.enter_context(Server(tmp_path / "origin"))
        compare()
    assert None in served and sum("kx:" in (reply or "") for reply in served) > 5


def test_each_variable_that_reaches_git_and_can_change_an_answer_chooses_the_server():
    of_new_commits = ("GIT_AUTHOR_", "GIT_COMMITTER_")  # A hook commits nothing.
    usual = hook_client.name_environment({})
    for name in set(program._INHERITED).difference(of_new_commits):
        assert hook_client.name_environment({name: "1"}) != usual, name
