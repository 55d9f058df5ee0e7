"""The GitHub Action's script and the SARIF, against their own checkers."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from markdown_it import MarkdownIt

import kontext
from tests.repos import commit, entry, git, new_repo

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
SARIF_SCHEMA = "tests/schemas/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"


def need(is_there, advice):
    if not is_there:
        is_required = os.environ.get("KONTEXT_TEST_REQUIRE_TOOLS") == "1"
        (pytest.fail if is_required else pytest.skip)(advice)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    rule = entry("no-pickle", "Never load pickles", "src/**", forbid="[pickle]", verify="'false'")
    root = new_repo(tmp_path_factory.mktemp("app"), rule)
    git(root, "update-ref", "refs/remotes/origin/main", "HEAD")
    commit(root, "Harm", {"src/é b.py": "pickle\npickle  # kontext: allow no-pickle\n"})
    return root


def test_the_sarif_is_valid(app):
    need((ROOT / SARIF_SCHEMA).exists(), "npm install --ignore-scripts --prefix tests/schemas")
    schema, workspace = json.loads((ROOT / SARIF_SCHEMA).read_text()), kontext.open(app).unwrap()
    for base, count in {"origin/main": 2, "HEAD": 0}.items():
        log = json.loads(str(workspace.review(base=base, format="sarif").unwrap()))
        jsonschema.validators.validator_for(schema)(schema).validate(log)
        assert len(log["runs"][0]["results"]) == count


def test_actionlint_passes_the_workflows_and_the_actions_steps(tmp_path):
    need(shutil.which("actionlint"), "micromamba install --channel conda-forge actionlint")
    # actionlint reads an action's inputs where a workflow uses it, but its steps only in a job.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    as_workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    (tmp_path / "action.yml").write_text(yaml.safe_dump(as_workflow))
    files = [tmp_path / "action.yml", *(ROOT / ".github/workflows").iterdir()]
    linted = subprocess.run(["actionlint", *files], cwd=ROOT, capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")


def run_action(checkout, temp, *, installs=False, **inputs):
    """Run its steps as a runner does, with this Python's kontext in place of pip's install."""
    temp.mkdir()
    summary = temp / "summary.md"
    given = {"BASE": "", "BEFORE": "", "CHECKOUT": ".", "FAIL": "true", "VERIFY": ""} | inputs
    runner = {"RUNNER_TEMP": temp, "GITHUB_WORKSPACE": checkout, "GITHUB_STEP_SUMMARY": summary}
    runner |= {"GITHUB_BASE_REF": "main", "GITHUB_ACTION_PATH": "--help"}
    # Settings that a workflow's earlier steps may have left, and that name the working directory.
    runner |= {"PYTHONPATH": ".", "PATH": f".{os.pathsep}{os.environ['PATH']}"}
    environment = os.environ | {name: str(value) for name, value in runner.items()} | given

    def run(step):
        folder = step.get("working-directory", ".").replace("${{ runner.temp }}", str(temp))
        script = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        return subprocess.run(
            script, cwd=checkout / folder, env=environment, capture_output=True, text=True
        )

    install, review = ACTION["runs"]["steps"]
    if installs:
        assert run(install).returncode == 0
        shutil.rmtree(temp / "kontext")
    (temp / "kontext").symlink_to(sys.prefix)
    return run(review), summary.read_text()


def test_the_action_annotates_sums_up_and_fails(app, tmp_path):
    ran, summary = run_action(app, tmp_path / "temp", VERIFY="no-pickle\n")
    assert (ran.returncode, ran.stderr) == (1, "")
    assert ran.stdout.startswith("::error file=src/é b.py,line=1,title=kx%3Ano-pickle Never load")
    assert summary.startswith("## kontext review: 1 violation and 1 failed command")


def test_the_action_finds_its_base_or_says_that_it_cannot(tmp_path):
    origin = new_repo(tmp_path / "origin", entry("quiet", "Quiet", "src/**", forbid="[print]"))
    git(origin, "checkout", "-qb", "change")
    proposed = commit(origin, "Harm", {"src/a.py": "print()\n"})
    git(origin, "checkout", "-qb", "merge", "main")
    git(origin, "merge", "--no-ff", "-m", "Merge", "change")
    git(tmp_path, "clone", "-q", "--depth=2", origin.as_uri(), "runner")
    ran, _ = run_action(tmp_path / "runner", tmp_path / "merge", PROPOSED=proposed)
    assert (ran.returncode, "file=src/a.py" in ran.stdout) == (1, True)

    git(origin, "checkout", "-q", "main")
    target = {"PROPOSED": proposed, "GITHUB_EVENT_NAME": "pull_request_target"}
    ran, summary = run_action(origin, tmp_path / "target", **target)
    assert (ran.returncode, "does not hold the pull request" in summary) == (1, True)
    forced = {"GITHUB_BASE_REF": "", "BEFORE": "1" * 40, "FAIL": "false"}
    ran, summary = run_action(origin, tmp_path / "forced", **forced)
    assert (ran.returncode, "Could not check" in ran.stdout, "1111" in summary) == (0, True, True)


def test_the_action_runs_nothing_of_the_checkout(tmp_path):
    root, mark = new_repo(tmp_path / "app"), tmp_path / "ran"
    git(root, "update-ref", "refs/remotes/origin/main", "HEAD")
    modules = ("venv", "pip", "logging", "json", "kontext", "sitecustomize")
    programs = ("python3", "git", "tee")
    commit(root, "Harm", {f"{name}.py": f"open({str(mark)!r}, 'w')\n" for name in modules})
    commit(root, "More harm", dict.fromkeys(programs, f"#!/bin/sh\n: >'{mark}'\n"))
    for name in programs:
        (root / name).chmod(0o755)
    ran, _ = run_action(root, tmp_path / "temp", installs=True)
    assert (ran.returncode, mark.exists()) == (0, False), ran.stderr


def test_what_check_says_stays_text_in_the_summary(tmp_path):
    root = new_repo(tmp_path / "app")
    git(root, "update-ref", "refs/remotes/origin/main", "HEAD")
    commit(
        root,
        "Harm",
        {".ai/decisions/<img src=x>.md": "---\ntitle: A\npaths: [a]\nforbid: ['(']\n---\n"},
    )
    ran, summary = run_action(root, tmp_path / "temp")
    page = MarkdownIt().render(summary)
    assert ran.returncode == 1 and "&lt;img src=x&gt;" in page and "<img" not in page
