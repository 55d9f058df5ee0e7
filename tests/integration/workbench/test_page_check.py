"""scripts/check-page fails on each kind of mistake, inside `html` templates too."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agents.offline import require

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[3]
PAGE = "kontext/app/workbench/static"
HEADER = """\
import { call } from "./lib/api.js";
import { truncate } from "./lib/format.js";
import { useRecords } from "./lib/hooks.js";
import { Remark } from "./parts/messages.js";
import { html } from "./vendor/htm-preact.js";

"""
RIGHT = [
    'truncate("text");',
    'call("task list", { project: "a" });',
    'useRecords("task list", {}).data?.tasks[0].title;',
    'html`<${Remark} text="a" />`;',
    "html`<input onInput=${(event) => event.target.value} />`;",
]
WRONG = [
    'import("./lib/formt.js");',
    'import("./lib/format.js").then((it) => it.truncat);',
    "truncate(1);",
    'call("task lst", {});',
    'call("task list", { projet: "a" });',
    'call("task stop", {});',
    'useRecords("task list", {}).data?.tasks[0].titel;',
    'useRecords("task list", {}).data.tasks;',
    'html`<${Remark} text="a" txt="b" />`;',
    "html`<${Remark} />`;",
    "html`<${Remark} text=${1} />`;",
    "html`<input onInput=${(event) => event.target.valeu} />`;",
    "html`<dvi></dvi>`;",
]


@pytest.fixture
def check(tmp_path):
    """Runs the script on a copy of the page that has one more file."""
    require(
        (ROOT / "tests/page/node_modules").is_dir(), "the tools that scripts/check-page installs"
    )
    for folder in (PAGE, "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name in ("biome.jsonc", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/page").symlink_to(ROOT / "tests/page")
    (tmp_path / ".venv").symlink_to(sys.prefix)

    def run(name, text):
        (tmp_path / PAGE / name).write_text(text)
        done = subprocess.run([tmp_path / "scripts/check-page"], capture_output=True, text=True)
        assert done.returncode != 0
        return done.stdout + done.stderr

    return run


@pytest.mark.variant
def test_each_wrong_line_is_reported_and_no_right_one(check):
    said = check("added.js", HEADER + "\n".join(RIGHT + WRONG) + "\n")
    numbered = enumerate(RIGHT + WRONG, start=HEADER.count("\n") + 1)
    assert [line for number, line in numbered if f"/added.js({number}," in said] == WRONG, said


def test_lint_and_format_are_reported(check):
    said = check("added.css", "p {colr: red}\n")
    assert "noUnknownProperty" in said
    assert "added.css format" in said
