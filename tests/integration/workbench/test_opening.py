"""How the browser gets the token, which no other user of the machine may see."""

import signal
import stat
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from tests.integration.agents.bench import eventually

pytestmark = pytest.mark.slow


def start(bench, program="browser"):
    """The workbench, its address, and the arguments that the browser was given."""
    browser = bench.root.parent / program
    given = browser.with_name("given")
    browser.write_text(f'#!/bin/sh\necho "$@" > {given}.new; mv {given}.new {given}\n')
    browser.chmod(0o755)
    bench.environment["BROWSER"] = str(browser)
    server = bench.start("workbench", "--port", "0")
    address = server.stdout.readline().strip()
    eventually(given.exists)
    return server, address, given.read_text().strip()


def file_of(uri):
    return Path(unquote(urlsplit(uri).path))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_token_is_in_a_private_file_that_ends_with_the_server(bench, number):
    server, address, given = start(bench)
    file = file_of(given)
    assert address.partition("token=")[2] not in given and address in file.read_text()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert file.parent == Path(bench.environment["HOME"]) and not file.name.startswith(".")
    server.send_signal(number)
    eventually(lambda: not file.exists())


def test_a_browser_of_windows_gets_a_path_that_windows_can_open(bench):
    bench.environment["WSL_DISTRO_NAME"] = "Ubuntu"
    _, _, given = start(bench, "chrome.exe")
    assert given.startswith(f"file://wsl.localhost/Ubuntu{bench.environment['HOME']}/")


def test_the_file_leads_to_the_page_and_is_gone_once_it_has(page, bench):
    _, _, given = start(bench)
    page.goto(given)
    projects = page.get_by_role("navigation", name="Projects")
    projects.get_by_text("Till").wait_for()
    assert not file_of(given).exists() and "token" not in page.url
    page.reload()
    projects.get_by_text("Till").wait_for()
