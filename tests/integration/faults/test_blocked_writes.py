"""A held index.lock and a full disk: a refusal that names the cause, and a retry that finishes."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from returns.pipeline import is_successful

from tests.integration.faults.machine import Child, cap_file_size, with_own_mounts
from tests.integration.faults.shop import (
    answers,
    copy_of,
    done,
    files_of,
    refusal,
    titles,
    workspace,
)
from tests.repos import git, save

pytestmark = pytest.mark.slow

TITLE = "Sessions last a day"


def capture(root, **options):
    body = "People work long hours. " * 2000
    return workspace(root).capture("decision", TITLE, body, supersedes=["sessions"], **options)


def assert_promoted_once(root):
    [added, marked] = sorted(git(root, "status", "--porcelain", "-uall").splitlines())
    assert added.startswith("A ") and added.endswith("-sessions-last-a-day.md")
    assert marked == "M  .ai/decisions/sessions.md"
    assert (root / added[3:]).read_text().count("People work long hours.") == 2000
    assert titles(root) == []


def test_a_held_index_lock_is_named_and_left_alone(shop):
    save(shop, {".git/index.lock": "theirs"})
    assert refusal(capture(shop, promote=True)).code == "index_locked"
    assert refusal(workspace(shop).prepare_commit(retire=["cookies"])).code == "index_locked"
    assert git(shop, "status", "--porcelain") == ""
    assert (shop / ".git/index.lock").read_text() == "theirs"
    assert titles(shop) == [TITLE]
    assert done(workspace(shop).prepare_commit()).candidates

    (shop / ".git/index.lock").unlink()
    done(capture(shop, promote=True))
    assert_promoted_once(shop)


@pytest.mark.parametrize("size", [0, 1000, 40_000, 200_000])
def test_promotion_that_meets_a_file_size_limit_is_finished_by_a_retry(shop, size):
    save(shop, {f"many/{'long' * 50}{number}": "" for number in range(1000)})  # a large index
    git(shop, "add", "many")
    git(shop, "commit", "--quiet", "--message", "Grow")
    note = done(capture(shop))

    def work():
        cap_file_size(size)
        return refusal(workspace(shop).promote([note.id])).code

    assert Child(work).result() in ("io_error", "git_failed")
    assert titles(shop) == [TITLE]
    done(workspace(shop).promote([note.id]))
    assert_promoted_once(shop)


def test_reads_need_no_room_at_all(shop, pristine_shop):
    expected = answers(workspace(shop))
    copy_of(pristine_shop, shop)
    assert Child(lambda: cap_file_size(0) or answers(workspace(shop))).result() == expected


def test_notes_are_still_read_when_nothing_can_be_written(shop):
    done(capture(shop))
    assert Child(lambda: cap_file_size(0) or titles(shop)).result() == [TITLE]


def test_a_confirmation_that_does_not_fit_leaves_no_half_line(shop):
    log = "# padding\n" * 20_000
    save(shop, {".ai/confirmations.log": log})

    def work():
        cap_file_size(len(log) + 10)
        return refusal(workspace(shop).confirm(["cookies"])).code

    assert Child(work).result() == "io_error"
    assert (shop / ".ai/confirmations.log").read_text() == log


def fill_and_retry(original, disk):
    """Runs where `disk` is a small file system of its own."""
    codes = set()
    for free in range(0, 400_000, 49_152):
        shop = copy_of(original, disk / "shop")
        done(workspace(shop).capture("learning", "Clocks drift", visibility="private"))
        before = files_of(shop)
        (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - free))
        attempt = capture(shop, promote=True)
        codes.add("done" if is_successful(attempt) else attempt.failure().code)
        assert all(files_of(shop)[name] for name in before)
        assert "Clocks drift" in titles(shop)
        assert done(workspace(shop).brief(["pricing/src"])).repo.relation == "submodule"
        (disk / "ballast").unlink()
        done(capture(shop, promote=True))
        [kept] = done(workspace(shop).inbox()).items
        done(workspace(shop).inbox("drop", [kept.id]))
        assert_promoted_once(shop)
    assert {"io_error", "done"} <= codes <= {"io_error", "git_failed", "done"}, codes


def test_a_disk_that_fills_at_any_point_loses_nothing(pristine_shop, tmp_path):
    script = 'mount -t tmpfs -o size=4m tmpfs "$1" && exec "$2" -m "$3" "$4" "$1"'
    module = "tests.integration.faults.test_blocked_writes"
    arguments = [tmp_path, sys.executable, module, pristine_shop]
    command = [*with_own_mounts(tmp_path), "sh", "-c", script, "sh", *arguments]
    subprocess.run(command, cwd=Path(__file__).parents[3], check=True, timeout=120)


def test_output_that_cannot_be_written_is_an_error_and_no_traceback(shop, tmp_path):
    with open(tmp_path / "output", "wb") as output:
        finished = subprocess.run(
            ["kontext", "log"],
            cwd=shop,
            stdout=output,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: cap_file_size(0),
            text=True,
        )
    assert finished.returncode == 1
    assert "File too large" in finished.stderr and "Traceback" not in finished.stderr


if __name__ == "__main__":
    fill_and_retry(*map(Path, sys.argv[1:]))
