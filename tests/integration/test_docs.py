"""The manual's examples run, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.integration.program import kontext
from tests.repos import isolated_environment

ROOT = Path(__file__).parents[2]
GUIDES = sorted((ROOT / "docs/guides").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]

# A command goes on after a backslash. What it prints lasts until the next command.
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", re.M)
ID_OR_DATE = re.compile(r"\b(?:n?[0-9a-f]{10,40}|\d{4}-\d\d-\d\d)\b")


def list_blocks(page, *languages):
    found = re.findall(
        r"^(<!-- not run: [^\n]+ -->\n)?```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S
    )
    return [
        (language, code) for excuse, language, code in found if language in languages and not excuse
    ]


def join_blocks(page, language):
    return "".join(code for _, code in list_blocks(page, language))


def run(command, folder, **options):
    finished = subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=120,
        **options,
    )
    assert finished.returncode == 0, finished.stdout
    return finished.stdout


def is_shown_by(printed, shown):
    """Whether the two are the same, but for ids, dates, and any text that a `…` stands for."""
    printed, shown = (ID_OR_DATE.sub("*", text) for text in (printed, shown))
    return re.fullmatch(".*".join(map(re.escape, shown.split("…"))), printed, re.S) is not None


def replay(blocks, folder, home):
    """Type the blocks into one shell. An `sh` block must succeed, and print nothing."""
    steps = []
    for language, code in blocks:
        steps += (
            COMMAND.findall(code) if language == "console" else [(f"set -e\n{code}set +e\n", "")]
        )
    # A newcomer has told git a name, and none of the other settings that the tests have.
    (home / ".gitconfig").write_text("[user]\nname = You\nemail = you@example.invalid\n")
    environment = isolated_environment(home) | {"GIT_CONFIG_COUNT": "0"}
    script = "".join(f"{command}printf '\\0'\n" for command, _ in steps)
    output = run(["bash", "-c", script], folder, env=environment).replace(str(home), "/home/you")
    for (command, shown), printed in zip(steps, output.split("\0")[:-1], strict=True):
        assert is_shown_by(printed, shown), f"$ {command}{printed}\nThe page shows:\n{shown}"


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.name)
def test_a_guide_prints_what_it_shows(guide, tmp_path):
    replay(list_blocks(guide, "sh", "console"), tmp_path, home=tmp_path)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if list_blocks(page, "sh", "python", "console")],
    ids=lambda page: page.name,
)
def test_examples_run_in_the_demo(page, tmp_path):
    assert kontext(tmp_path, "demo", ".").returncode == 0
    replay(list_blocks(page, "console"), tmp_path / "shop", home=tmp_path)
    run(["bash", "-eo", "pipefail", "-c", join_blocks(page, "sh")], tmp_path / "shop")
    run([sys.executable, "-c", join_blocks(page, "python")], tmp_path)


@pytest.mark.parametrize("page", PAGES + GUIDES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
