"""What is told for the message of a commit that cites a record, and for routine requests.

The checkout ends before those commits, so that kontext can learn nothing from them.
"""

import random
import re
import statistics
from collections import Counter
from pathlib import Path

from benchmarks.links.projects import score_precision, score_reach
from benchmarks.measuring import output_of
from benchmarks.real import read_rows
from tests.repos import git

SAMPLE, PER_RECORD, FEWEST_WORDS = 40, 4, 5
TRAILER = re.compile(r"^\w+(-\w+)+: .*", re.MULTILINE)
POINTER = re.compile(r"\w/|://|#\d|\w\.(go|js|json|md|py|rs|rst|toml|ts|txt|ya?ml)\b")


def _make_prompt(message, citation):
    """The first two paragraphs, without citations, trailers, paths, URLs and issue numbers."""
    opening = TRAILER.sub("", "\n".join(message.split("\n\n")[:2]))
    kept = [word for word in citation.sub("", opening).split() if not POINTER.search(word)]
    return " ".join(word for word in kept if re.search(r"\w", word))


def sample_prompts(checkout):
    """Prompts with their labels. A commit that edits a record would only repeat its words."""
    project, root = checkout.project, checkout.root
    span = ("--no-merges", f"{project.earlier}..{project.commit}")
    commits = re.findall(r"(\w+) ([^\0]*)", git(root, "log", "-z", "--format=%H %B", *span))
    editing = ""
    if project.has_own_records:
        editing = git(root, "rev-list", "--full-history", *span, "--", *project.folders.split())
    random.Random(0).shuffle(commits)
    labels, uses, subjects = {}, Counter(), set()
    for commit, message in commits:
        prompt, subject = _make_prompt(message, project.citation), message.partition("\n")[0]
        is_repeat = subject in subjects or prompt in labels or subject.startswith("Revert ")
        is_clear = len(prompt.split()) >= FEWEST_WORDS and len(project.find_numbers(message)) < 3
        if len(labels) < SAMPLE and is_clear and not is_repeat and commit not in editing:
            found = checkout.find_labels(message, commit)
            if found and all(uses[ref] < PER_RECORD for ref in found):
                labels[prompt] = found
                uses.update(found)
                subjects.add(subject)
    return labels


def measure_prompts(checkout):
    labels = sample_prompts(checkout)
    chores = [chore for (chore,) in read_rows(Path(__file__).with_name("chores.txt"))]
    # A hook may not have the time to build the index.
    output_of("kontext", "brief", "--focus", "README.md", cwd=checkout.root)
    told = {
        prompt: checkout.send_hook("UserPromptSubmit", f"prompt {number}", prompt=prompt)
        for number, prompt in enumerate([*labels, *chores])
    }
    return len(labels), {
        "Found": score_reach(labels, told),
        "Precision": score_precision(labels, told),
        "Chores": statistics.mean(not told[chore] for chore in chores),
    }
