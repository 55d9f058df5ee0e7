"""The pull request behind a merge, whose own subject names only a branch."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kontext.domain.commit_messages import pull_numbers
from kontext.domain.history.commit import Commit
from kontext.domain.lineage import nearest, subject_key

_FORMS = (
    # GitHub, Bitbucket Cloud, GitLab and Gitea, in that order.
    r"Merge pull request (?P<number>#\d++) from (?:[^\s/]++/)?(?P<branch>\S++)",
    r"Merged in (?P<branch>\S++) \(pull request (?P<number>#\d++)\)",
    r"Merge branch '(?P<branch>\S+)' into '\S+'(?=\n.*\nSee merge request \S*?(?P<number>!\d++))",
    r"Merge pull request '(?P<title>[^\n]+)' \((?P<number>#\d++)\) from (?P<branch>\S++) into \S++",
)
_BOILERPLATE = re.compile(r"^(?:See merge request \S++$|Automatic merge from .*+)", re.MULTILINE)
_BRANCH_OF_A_BOT = re.compile(r"renovate/|(?:dependabot|greenkeeper|pyup|pre-commit-ci)[-/]")


class PullRequest(NamedTuple):
    title: str  # with its number, as a squashed one has it
    branch: str
    description: str

    @property
    def is_by_bot(self) -> bool:
        """The merge's author is whoever pressed the button, so only the branch can tell."""
        return _BRANCH_OF_A_BOT.match(self.branch) is not None


def merged_request(message: str, parents: Sequence[str]) -> PullRequest | None:
    """The pull request that a merge commit merged, if the forge put its title in the message."""
    if len(parents) < 2 or not message.startswith("Merge"):
        return None
    text = message.replace("\r", "")
    for form in _FORMS:
        if found := re.match(form + r"(?:\n|\Z)", text, re.DOTALL):
            rest = _BOILERPLATE.sub("", text[found.end() :]).strip()
            title, _, description = rest.partition("\n")
            if quoted := found.groupdict().get("title"):
                title, description = quoted, rest
            if title:
                return PullRequest(f"{title} ({found['number']})", found["branch"], description)
    return None


def commits_titled_alike(commits: Sequence[Commit], tips: Mapping[str, str]) -> dict[str, str]:
    """For each merge that is titled as one of its own commits, that commit.

    `commits` are oldest first, and `tips` has the last commit that each merge brought in. Any
    other is taken for its own if it came shortly before, and is of no other pull request.
    """
    subjects = {commit.id: subject_key(commit.message) for commit in commits}
    found = {merge: tip for merge, tip in tips.items() if subjects.get(tip) == subjects[merge]}
    unclaimed: dict[str, list[Commit]] = {}
    for commit in commits:
        if commit.id in tips:
            earlier = unclaimed.pop(subjects[commit.id], [])
            if own := nearest(earlier, commit.landed):
                found.setdefault(commit.id, own)
        elif not pull_numbers(commit.message):
            unclaimed.setdefault(subjects[commit.id], []).append(commit)
    return found
