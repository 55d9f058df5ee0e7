"""A read-only git directory, no git program, unreadable files and the C locale."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.integration.faults.machine import with_own_mounts, without_privilege
from tests.integration.faults.shop import done, governing, refusal, titles, workspace
from tests.integration.mcp_client import Server
from tests.integration.program import answer, error, kontext
from tests.repos import commit, entry, save

pytestmark = pytest.mark.slow


@pytest.fixture(params=["permissions", "mount"])
def make_read_only(request, shop):
    """Gives the start of a command for which the git directory is read-only."""

    def by_permissions():
        subprocess.run(["chmod", "-R", "a-w", shop / ".git"], check=True)
        return without_privilege()

    def by_mount():
        script = 'mount --bind .git .git && mount -o remount,bind,ro .git && exec "$@"'
        return [*with_own_mounts(shop), "sh", "-c", script, "sh"]

    yield by_permissions if request.param == "permissions" else by_mount
    subprocess.run(["chmod", "-R", "u+w", shop / ".git"], check=True)


@pytest.mark.parametrize("is_used", [False, True], ids=["fresh", "used"])
def test_a_read_only_git_directory_stops_only_writes(shop, make_read_only, is_used):
    if is_used:
        done(workspace(shop).capture("learning", "Clocks drift"))
    save(shop, entry("sessions", "Sessions last a fortnight", "web/**"))
    with Server(shop, prefix=make_read_only()) as server:
        assert "a fortnight" in server.text("ctx_brief", focus="web/login.py")
        assert "kx:pricing/cents" in server.text("ctx_brief", focus="src/round.py")
        assert "kx:sessions" in server.text("ctx_search", query="fortnight")
        assert "Shorten sessions" in server.text("ctx_why", target="web/login.py:2")
        assert ("Clocks drift" in server.text("ctx_inbox")) == is_used
        assert "1 file changed" in server.text("ctx_prepare_commit")
        refused = server.call("ctx_capture", kind="learning", title="More")
        assert refused.is_error and "io_error" in refused.text and ".git/kontext" in refused.text


def test_a_read_only_git_directory_sends_a_change_to_its_tool(shop, make_read_only):
    note = done(workspace(shop).capture("learning", "Clocks drift"))
    prefix = make_read_only()
    for arguments, tool in [
        (["capture", "--kind", "learning", "--title", "More"], "ctx_capture"),
        (["promote", note.id], "ctx_prepare_commit"),
        (["confirm", "sessions"], "ctx_confirm"),
    ]:
        ran = subprocess.run([*prefix, "kontext", *arguments], cwd=shop, capture_output=True)
        assert ran.returncode == 1 and b"sandbox" in ran.stderr and tool.encode() in ran.stderr
    subprocess.run([*prefix, "kontext", "export", "claude", "--write"], cwd=shop, check=True)
    assert list(shop.glob(".claude/rules/kontext/*.md"))


def test_an_entry_that_was_forbidden_to_one_process_is_read_by_the_next(shop):
    (shop / ".ai/decisions/cookies.md").chmod(0)
    command = [*without_privilege(), "kontext", "status", "--json"]
    status = json.loads(subprocess.run(command, cwd=shop, capture_output=True).stdout)
    assert status["entries"] == 1
    assert "cookies.md:1: permission denied" in status["problems"][0]["message"]
    if os.geteuid() != 0:
        (shop / ".ai/decisions/cookies.md").chmod(0o644)
    assert governing(shop, "web/login.py") == ["kx:cookies", "kx:sessions"]


def test_without_git_all_that_needs_no_history_is_answered(shop, monkeypatch):
    expected = str(done(workspace(shop).route(["src/round.py"])))
    (shop / ".git/kontext/cache.sqlite3").unlink()
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(Path(sys.executable).parent / "absent"))
        opened = workspace(shop)
    assert str(done(opened.route(["src/round.py"]))) == expected
    assert [each.ref for each in done(opened.brief(["web/login.py"])).governing] == [
        "kx:cookies",
        "kx:sessions",
    ]
    assert len(done(opened.log(at="HEAD")).entries) == 2
    assert "cookies" in done(opened.read("docs/guide.md")).text
    for partial in (done(opened.search("sessions")), done(opened.why("web/login.py:2"))):
        assert "kx:sessions" in str(partial)
        assert [note.code for note in partial.notes] == ["git_missing"]
    assert [problem.code for problem in done(opened.status()).problems] == ["git_missing"]
    assert done(opened.check()).passed

    note = done(opened.capture("learning", "Clocks drift"))
    for result in (opened.promote([note.id]), opened.prepare_commit(), opened.drift()):
        assert refusal(result).code == "git_missing"
    assert titles(shop) == ["Clocks drift"]
    assert "Shorten sessions" in str(done(workspace(shop).search("shorten")))


def test_the_c_locale_changes_nothing(shop):
    commit(shop, "Ouvrir le café", {"café/é.py": ""} | entry("zażółć", "Café ☕", "café/**"))
    # Left alone, Python would switch to UTF-8 by itself.
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    shown = kontext(shop, "brief", "--focus", "café/é.py", env=environment).stdout
    assert "## Governs the focus\n- kx:zażółć Café ☕" in shown
    answer(shop, "capture", "--kind", "note", "--title", "Żółw 亀", env=environment)
    assert titles(shop) == ["Żółw 亀"]
    with Server(shop, env=environment) as server:
        assert "Ouvrir le café" in server.text("ctx_why", target="café/é.py")


def test_a_start_directory_that_is_gone_is_refused_by_name(shop):
    (shop / "gone").mkdir()
    assert error(shop / "gone", "brief", preexec_fn=(shop / "gone").rmdir)["code"] == "bad_dir"
