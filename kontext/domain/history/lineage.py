"""Which commits are one change: an original, its backports, its cherry-picks and its merge.

Joining two different changes hides one of them, while missing a copy only repeats it. So commits
stay apart when there is doubt.
"""

import re
from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from kontext.domain.history import messages
from kontext.domain.history.commit import Commit
from kontext.domain.history.messages import find_pull_numbers

_MOST_SECONDS_APART = 90 * 24 * 60 * 60  # a subject such as "Fix CI" comes round again
_KEPT_OF_A_CUT_SUBJECT = 60  # GitHub cuts a title at about 70 characters, a branch's mark included
_UPGRADE = re.compile(r"\bbump \S++ from \S++ to \S")  # made anew for each branch, with no mark
_by_time = attrgetter("landed")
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


class _Aliases(NamedTuple):
    """The keys by which a commit is matched with its copies. Each list has its surest key first."""

    is_copy: bool
    known_as: Sequence[str]
    copy_of: Sequence[str]
    described_as: Sequence[str]  # its words, which another change may have at another time
    resembles: Sequence[str]
    undone_as: Sequence[str]  # what a revert may call it
    undoes: Sequence[str]


def find_originals(commits: Sequence[Commit]) -> dict[str, str]:
    """For commits given oldest first, the one that stands for each: itself, unless it is a copy.

    Where the original is not among them, its first copy stands for the others.
    """
    names = {commit.id: _list_aliases(commit) for commit in commits}
    bearers: dict[str, str] = {}
    namesakes: dict[str, list[Commit]] = defaultdict(list)
    found = {}
    for commit in sorted(commits, key=lambda each: names[each.id].is_copy):
        own = names[commit.id]
        named = (bearers.get(name) for name in own.copy_of)
        alike = (find_nearest(namesakes[words], commit.landed) for words in own.resembles)
        source = next(filter(None, chain(named, alike)), None)
        found[commit.id] = source or commit.id
        for words in () if source else own.described_as:
            insort(namesakes[words], commit, key=_by_time)
        for name in (*own.known_as, *own.copy_of):
            bearers.setdefault(name, found[commit.id])
    return _separate_second_attempts(names, found)


def normalize_subject(message: str) -> str:
    return messages.read_plain_subject(message).casefold().rstrip(".")


def find_nearest(namesakes: Sequence[Commit], moment: int) -> str | None:
    """The last commit up to a moment, or else the next, within 90 days. They are sorted by time."""
    after = bisect_right(namesakes, moment, key=_by_time)
    around = namesakes[max(after - 1, 0) : after + 1]
    return next(
        (each.id for each in around if abs(each.landed - moment) <= _MOST_SECONDS_APART), None
    )


def _list_aliases(commit: Commit) -> _Aliases:
    message, plain = commit.message, normalize_subject(commit.message)
    numbers = messages.find_pull_numbers(message)
    named = [source[:7] for source in messages.find_copied_commits(message)]
    named += [f"#{number}" for number in messages.find_copied_pulls(message)]
    # Of two numbers the first may be an issue's, so it counts only with the same subject.
    named += [f"#{number} {plain}" for number in numbers[:-1]]
    # An unmarked copy has the same pull request or the same message. One that was reworded still
    # begins alike, and has the same author and time.
    pull = [f"#{number}" for number in numbers[-1:]]
    same = [f"{number} {plain}" for number in pull]
    words = messages.read_explanation(message).split()
    text = [f"text {plain} {' '.join(words)}"] if len(words) >= 5 else []
    if (commit.author or commit.time) and len(plain.split()) >= 3:
        same.append(
            f"by {commit.time} {commit.author} {plain} {' '.join(words[:8] if text else ())}"
        )
    is_marked, is_cut = messages.is_marked_as_copy(message), plain.endswith("…")
    subject, start = f"subject {plain}", f"start {plain[:_KEPT_OF_A_CUT_SUBJECT]}"
    goes_by_subject = (is_marked and not named) or _UPGRADE.search(plain) is not None
    guesses = [start] if is_cut else [subject] if goes_by_subject else []
    # A revert may quote the whole of what it undoes, and is no copy of that.
    sort = "revert" if (is_revert := messages.is_revert(message)) else "change"
    return _Aliases(
        is_copy=is_marked or bool(named),
        known_as=[f"{sort} {name}" for name in (commit.id[:7], *pull)],
        copy_of=[f"{sort} {name}" for name in (*named, *same)],
        described_as=[subject, start, *(() if pull else text)],  # a pull request is distinct
        resembles=[*text, *guesses],
        undone_as=[commit.id[:7], subject, *pull],
        undoes=_list_reverted(message) if is_revert else (),
    )


def _list_reverted(message: str) -> list[str]:
    named = [id[:7] for id in messages.find_reverted_commits(message)]
    named += [f"#{number}" for number in messages.find_reverted_pulls(message)]
    quoted = messages.find_reverted_subject(message)
    return named or ([f"subject {normalize_subject(quoted)}"] if quoted else [])


def _separate_second_attempts(
    names: Mapping[str, _Aliases], original: Mapping[str, str]
) -> dict[str, str]:
    """A change that lands again after a revert counts anew, and stands for its later copies."""
    earlier: dict[str, str] = {}  # the original of each, by what a revert may call it
    standing: dict[str, str] = {}
    undone: set[str] = set()
    found = {}
    for commit, own in names.items():
        change = original[commit]
        if change not in standing or change in undone:
            standing[change] = commit if change in undone else change
            undone.discard(change)
            undone.update(earlier[target] for target in own.undoes if target in earlier)
        found[commit] = change if commit == change else standing[change]
        earlier |= dict.fromkeys(own.undone_as, change)
    return found


def parse_pull_request(message: str, parents: Sequence[str]) -> PullRequest | None:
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


def match_merges_to_commits(commits: Sequence[Commit], tips: Mapping[str, str]) -> dict[str, str]:
    """For each merge that is titled as one of its own commits, that commit.

    `commits` are oldest first, and `tips` has the last commit that each merge brought in. Any
    other is taken for its own if it came shortly before, and is of no other pull request.
    """
    subjects = {commit.id: normalize_subject(commit.message) for commit in commits}
    found = {merge: tip for merge, tip in tips.items() if subjects.get(tip) == subjects[merge]}
    unclaimed: dict[str, list[Commit]] = {}
    for commit in commits:
        if commit.id in tips:
            earlier = unclaimed.pop(subjects[commit.id], [])
            if own := find_nearest(earlier, commit.landed):
                found.setdefault(commit.id, own)
        elif not find_pull_numbers(commit.message):
            unclaimed.setdefault(subjects[commit.id], []).append(commit)
    return found
