"""Which commits of a history say the most about why the code is as it is."""

import re
from collections.abc import Collection, Iterator, Sequence
from enum import Enum, auto

from kontext.domain.history import messages
from kontext.domain.history.commit import Commit
from kontext.domain.history.lineage import find_originals, normalize_subject

IGNORE_REVS_FILE = ".git-blame-ignore-revs"

_HIGHEST = 5
_FIELD = re.compile(r"^(?:[A-Za-z][\w-]*+ ?: *+\S++|(?:Fixes|Closes|Resolves) \S++)$", re.MULTILINE)
_GIVES_A_REASON = re.compile(
    r"\b(?:because|so that|instead of|rather than|in order to|otherwise|due to|decided?)\b", re.I
)
_FIXES = re.compile(
    r"\b(?:(?:bug|hot)?fix(?:e[sd])?|bug|regression|crash\w*+|leak\w*+|race|deadlock|hang|prevent"
    r"|avoid|reject|work ?around|security|CVE)\b",
    re.IGNORECASE,
)
_TRACKED = re.compile(r"[#!]\d|\b(?:gh|[A-Z]{2,}+)-\d\d")
_SLIGHT = re.compile(r"\b(?:typo|spelling|grammar|lint|flake8\b)|^(?:Revert \")?Bump ", re.I)


class LineRelation(Enum):
    """What a change has to do with the lines that were asked about."""

    BLAMED = auto()  # it, or a copy of it, was the last to change some of them
    OWN = auto()
    ELSEWHERE = auto()  # it changed only other lines of the file


def parse_ignored_revisions(text: str, id_length: int) -> list[str]:
    """The whole ids in an ignore list. git would give up at the first line that is not one."""
    names = (line.partition("#")[0].strip().lower() for line in text.split("\n"))
    return [name for name in names if len(name) == id_length and re.fullmatch("[0-9a-f]+", name)]


def group_copies(commits: Sequence[Commit], sources: Sequence[Commit] = ()) -> list[list[Commit]]:
    """Group commits, given newest first, into changes: each an original and then its copies.

    `sources` are commits from elsewhere that some of them may be copies of.
    """
    known = {commit.id: commit for commit in [*sources, *reversed(commits)]}
    original = find_originals(list(known.values()))
    changes: dict[str, list[Commit]] = {}
    for commit in commits:
        change = changes.setdefault(original[commit.id], [known[original[commit.id]]])
        change += [commit] if commit.id != original[commit.id] else []
    return list(changes.values())


def rank_changes(
    changes: Sequence[Sequence[Commit]], citing: Collection[str], ignored: Collection[str] = ()
) -> list[Commit]:
    """The originals that are not routine: reverts and explained fixes first, else as given.

    `citing` are the commits whose trailers name an entry, and `ignored` those that blame skips.
    """
    worths = {change[0].id: _score_change(change, citing, ignored) for change in changes}
    # A second attempt ranks with its revert, or a reader would think that the revert still stands.
    worths |= {id: _HIGHEST for id in _find_second_attempts(changes) if worths[id] > 0}
    telling = (change[0] for change in changes if worths[change[0].id])
    return sorted(telling, key=lambda commit: -worths[commit.id])


def _find_second_attempts(changes: Sequence[Sequence[Commit]]) -> Iterator[str]:
    """Of changes given newest first, those whose subject an earlier revert quotes."""
    undone: set[str] = set()
    for commit, *_ in reversed(changes):
        if undone and _strip_ticket(commit.message) in undone:
            yield commit.id
        if quoted := messages.find_reverted_subject(commit.message):
            undone.add(_strip_ticket(quoted))


def _strip_ticket(message: str) -> str:
    """A revert of a merge quotes the pull request's title, which often adds a `[TICKET-1]`."""
    return re.sub(r" *\[\w++-\d++\]:? *", "", normalize_subject(message))


def choose_line_history(
    changes: Sequence[Sequence[Commit]],
    telling: Sequence[Commit],
    blamed: Collection[str],
    touching: Collection[str] | None,
    most: int,
) -> list[tuple[Commit, LineRelation]]:
    """Of a file's `telling` changes, those `touching` some of its lines, and then the others.

    `touching` is None where that is not known. Blame has rows of its own, so it takes at most half
    of the places from the lines' earlier changes.
    """

    def bearing(change: Sequence[Commit]) -> LineRelation:
        if any(each.id in blamed for each in change):
            return LineRelation.BLAMED
        is_own = touching is None or any(each.id in touching for each in change)
        return LineRelation.OWN if is_own else LineRelation.ELSEWHERE

    bearings = {change[0].id: bearing(change) for change in changes}
    last, earlier, others = (
        [commit for commit in telling if bearings[commit.id] is wanted]
        for wanted in (LineRelation.BLAMED, LineRelation.OWN, LineRelation.ELSEWHERE)
    )
    kept = {c.id for c in [*earlier[: most // 2], *last, *earlier[most // 2 :]][:most]}
    chosen = [*(commit for commit in telling if commit.id in kept), *others][:most]
    return [(commit, bearings[commit.id]) for commit in chosen]


def is_whole_change(subject: str) -> bool:
    """Whether it says that it fixes something, or names its issue or its pull request."""
    return bool(_TRACKED.search(subject) or _FIXES.search(subject))


def _score_change(
    change: Sequence[Commit], citing: Collection[str], ignored: Collection[str]
) -> int:
    """How much a change tells about the code, from 0 for routine work to 5."""
    original, message = change[0], change[0].message
    names_an_entry = original.id in citing
    if not names_an_entry and (
        any(each.id in ignored for each in change)
        or messages.is_by_bot(original.author, message)
        or messages.is_reformatting(message, len(original.files))
    ):
        return 0
    is_slight = _SLIGHT.search(messages.read_subject(message)) or messages.names_a_style_tool(
        message
    )
    if is_slight and not names_an_entry:
        return 1
    is_fix = _FIXES.search(messages.read_subject(message)) is not None
    is_explained = any(_is_explained(each.message) for each in change)
    if messages.is_revert(message) or (is_fix and is_explained):
        return _HIGHEST
    if names_an_entry or is_explained:
        return 4 if names_an_entry else 3
    return 2 if is_fix else 0 if messages.has_template(message) else 1


def _is_explained(message: str) -> bool:
    # A squash lists its commits' subjects, which explain nothing.
    said = re.sub(r"(?m)^\* .*", "", _FIELD.sub("", messages.read_explanation(message)))
    return len(said.split()) >= 5 or bool(
        _GIVES_A_REASON.search(f"{messages.read_subject(message)} {said}")
    )
