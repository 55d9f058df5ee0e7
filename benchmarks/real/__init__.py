"""Search on real repositories: how often it finds the answer, and what a first one costs.

    python -m benchmarks.real CLONES [--model FOLDER]

CLONES holds a clone of each repository in `repositories.txt`, named as on GitHub.
"""

import subprocess
from pathlib import Path
from typing import NamedTuple

from kontext.adapters.git.history import Commit
from kontext.domain.history.messages import read_plain_subject
from kontext.domain.search.units import make_commit_unit
from tests.repos import git


class Question(NamedTuple):
    repository: str
    half: str
    kind: str
    text: str
    answers: str


def read_rows(file):
    lines = file.read_text(encoding="utf-8").splitlines()
    return [line.split(" | ") for line in lines if not line.startswith("#")]


def questions():
    return [Question(*row) for row in read_rows(Path(__file__).with_name("questions.txt"))]


def checkouts(clones, folder):
    """Each repository at its commit, by name. The clones themselves are left alone."""
    found = {}
    for origin, commit in read_rows(Path(__file__).with_name("repositories.txt")):
        name = origin.partition("/")[2]
        root = found[name] = folder / name
        for step in (
            ["clone", "--quiet", "--shared", "--no-checkout", clones / name, root],
            ["-C", root, "checkout", "--quiet", "--detach", commit],
        ):
            if subprocess.run(["git", *step]).returncode:
                raise SystemExit(f"{clones / name} must be a clone of {origin} that has {commit}.")
    return found


def rank(workspace, question):
    """Where the first answer stands among the hits, from 1, or None.

    A commit is known by its subject, since a backport or the merge of the labelled one
    answers as well.
    """
    answers, hits = question.answers.split(), workspace.search(question.text).unwrap().hits
    if hits and question.kind == "commit":
        answers = [_subject(hits[0].root, commit) for commit in answers]
    return next((n for n, hit in enumerate(hits, 1) if _name(workspace, hit) in answers), None)


def _name(workspace, hit):
    scheme, _, rest = hit.ref.partition(":")
    if scheme == "kx":
        return workspace.read(hit.ref, level=1).unwrap().text.rpartition("File: file:")[2]
    return read_plain_subject(hit.title) if scheme == "git" else rest.partition("#")[0]


def _subject(root, commit):
    message = git(root, "show", "--no-patch", "--format=%B", commit)
    parents = git(root, "rev-parse", f"{commit}^@").split()
    unit = make_commit_unit(Commit(commit, message, parents=parents), allowed=())
    return read_plain_subject(unit.title)
