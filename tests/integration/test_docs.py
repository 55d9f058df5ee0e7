"""The manual's examples run, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.integration.program import kontext

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    found = re.findall(
        r"^(<!-- not run: [^\n]+ -->\n)?```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S
    )
    return [code for excuse, written_in, code in found if written_in == language and not excuse]


def has_examples(page):
    return any(examples(page, language) for language in ("sh", "python", "console"))


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_examples_run_in_the_demo(page, tmp_path):
    assert kontext(tmp_path, "demo", ".").returncode == 0

    def run(command, folder):
        finished = subprocess.run(
            command,
            cwd=folder,
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
            timeout=60,
        )
        assert finished.returncode == 0, finished.stdout + finished.stderr
        return finished.stdout

    for session in examples(page, "console"):
        command, _, shown = session.removeprefix("$ ").partition("\n")
        assert run(["bash", "-c", command], tmp_path / "shop").startswith(
            shown.removesuffix("\n...\n")
        )
    run(["bash", "-eo", "pipefail", "-c", "".join(examples(page, "sh"))], tmp_path / "shop")
    run([sys.executable, "-c", "".join(examples(page, "python"))], tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
