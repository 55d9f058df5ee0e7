"""The user's own hook runs, at whichever step installing or uninstalling is killed."""

import itertools
import os
import signal
import subprocess
import sys

import pytest

from kontext.app.session import open_session
from kontext.app.setup.git_hooks import InstallRequest, UninstallRequest
from kontext.app.table import perform
from tests.integration.faults.machine import Child
from tests.repos import new_repo, save

pytestmark = pytest.mark.slow

OWN = "#!/bin/sh\nexit 7\n"
STEPS = ("os.rename", "os.link", "os.symlink", "os.remove")


def run(root, request):
    return perform(open_session(root, os.environ).unwrap(), request).unwrap()


def is_killed(root, request, at):
    def work():
        steps = itertools.count()

        def count(event, _):
            if event in STEPS and next(steps) == at:
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(count)
        run(root, request)

    return Child(work).result() == signal.SIGKILL


@pytest.mark.parametrize("is_link", [False, True])
def test_no_kill_leaves_the_users_hook_absent(tmp_path, is_link):
    root = new_repo(tmp_path, {".ai/kontext.toml": "", "own": OWN})
    hook = root / ".git/hooks/pre-commit"
    hook.symlink_to("../../own") if is_link else save(root, {hook: OWN})
    hook.chmod(0o755)
    for at in itertools.count():
        was_killed = is_killed(root, InstallRequest(), at)
        assert subprocess.run([hook], cwd=root).returncode == 7
        if at % 2:
            assert not run(root, InstallRequest()).notes
        assert not run(root, UninstallRequest()).notes
        assert (hook.read_text(), hook.is_symlink()) == (OWN, is_link)
        assert not (root / ".git/hooks.before-kontext").exists()
        if not was_killed:
            break
    assert at > 3


def test_no_kill_leaves_it_absent_when_an_edited_shim_is_removed(tmp_path):
    root = new_repo(tmp_path, {".ai/kontext.toml": ""})
    hook = root / ".git/hooks/pre-commit"
    save(root, {hook: OWN})
    hook.chmod(0o755)
    for at in range(3):
        run(root, InstallRequest())
        hook.write_text(hook.read_text() + "true\n")
        is_killed(root, UninstallRequest(), at)
        assert subprocess.run([hook], cwd=root).returncode == 7
