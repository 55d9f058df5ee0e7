"""The library's methods are typed from their requests."""

import subprocess
import sys
from pathlib import Path

import kontext
from kontext.app.answers import Report

PROGRAM = """
from typing import assert_type
import kontext

def use(workspace: kontext.Workspace) -> None:
    assert_type(workspace.brief(["src"], budget_tokens=9, dir="x").unwrap(), kontext.Brief)
    assert_type(workspace.capture("learning", "T", paths=["a"]).failure(), kontext.Refusal)
    assert_type(workspace.task_show("task-1").unwrap(), kontext.TaskAnswer)
    workspace.brief(["src"], "x")  # type: ignore[call-arg]
    workspace.brief(budget="9")  # type: ignore[call-arg]
    workspace.capture("learning")  # type: ignore[call-arg]
    workspace.search(3)  # type: ignore[arg-type]
"""


def test_a_type_checker_knows_each_methods_arguments_and_answer():
    """Under --strict, an `ignore` that hides no error is an error."""
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--config-file=",
        "--strict",
        "--follow-imports=silent",
    ]
    checked = subprocess.run(
        [*command, "-c", PROGRAM], cwd=Path(__file__).parents[3], capture_output=True, text=True
    )
    assert checked.returncode == 0, checked.stdout


def test_every_published_name_exists_and_every_answer_is_published():
    published = {getattr(kontext, name) for name in kontext.__all__}
    answers = {*kontext.Answer.__subclasses__(), *Report.__subclasses__()}
    # The page's own answers are no part of the library, and another test may have loaded them.
    answers = {each for each in answers if ".workbench." not in each.__module__}
    assert answers - {Report} <= published  # `Report` only says how some of them are printed.
