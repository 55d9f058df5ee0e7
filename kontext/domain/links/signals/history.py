"""A commit that cites or changes the entry also touched the file. No diff is read for this."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence

from kontext.domain.links.citations import MOST_ENTRIES_OF_A_COMMIT
from kontext.domain.links.scores import Score, Scores
from kontext.domain.links.signals.protocol import CheckoutFacts, LinkCommit, Rows, Signal, Support

_SMALL_COMMIT = 10  # A commit of up to this many files counts in full.
_CHANGE_WORTH = 0.25  # Changing an entry is worth less than citing it, as it is done in passing.
_DILUTION = 0.25  # Each commit counts less by this power of the file's number of commits.
_FIRM = 0.1  # Less comes from a sweeping commit, or one of very many.
_PLACE_WORTH = 0.2  # With no other support, a proposed path takes three small commits.


def make_link_commit(
    files: Sequence[str], cites: Sequence[str], entries: Container[str]
) -> LinkCommit:
    changes = [file for file in files if file in entries]
    return LinkCommit([f for f in files if f not in entries] if changes else files, cites, changes)


def _weigh_commit(commit: LinkCommit) -> Mapping[str, float]:
    """How firmly a commit ties each of its files to each entry."""
    worth = dict.fromkeys(commit.changes, _CHANGE_WORTH) | dict.fromkeys(commit.cites, 1.0)
    if not commit.files or len(worth) > MOST_ENTRIES_OF_A_COMMIT:
        return {}
    focus = min(1, _SMALL_COMMIT / len(commit.files))
    return {entry: each * focus / len(worth) for entry, each in worth.items()}


def _score_commits(commits: Sequence[LinkCommit], place: str) -> Scores:
    """`commits` are the newest that touched the place, including those about no entry."""
    weights: dict[str, float] = {}
    citing: Counter[str] = Counter()
    changing: Counter[str] = Counter()
    for commit in commits:
        for entry, weight in _weigh_commit(commit).items():
            weights[entry] = weights.get(entry, 0) + weight
            (citing if entry in commit.cites else changing)[entry] += 1
    # A file that every commit touches is not about each commit's subject.
    dilution = len(commits) ** _DILUTION
    return {
        entry: Score(
            weight / dilution,
            _describe_commits(citing[entry], changing[entry], place),
            weight / dilution >= _FIRM,
        )
        for entry, weight in weights.items()
    }


def _describe_commits(citing: int, changing: int, place: str) -> str:
    if citing == 1:
        return f"a commit that cites it changed this {place}"
    if citing:
        return f"{citing} commits that cite it changed this {place}"
    commits = "a commit" if changing == 1 else f"{changing} commits"
    return f"{commits} changed both it and this {place}"


def _find_places(entry: str, checkout: CheckoutFacts, _: Rows) -> Iterator[Support]:
    for commit in checkout.commits:
        if entry in commit.cites and (weight := _weigh_commit(commit).get(entry)):
            for file in commit.files:
                detail = f"a commit that cites it changed `{file}`"
                yield Support(file, weight * _PLACE_WORTH, detail)


SIGNAL = Signal(
    "history",
    score_file=lambda file, *_: _score_commits(file.commits, "file"),
    score_folder=lambda folder, _: _score_commits(folder.commits, "folder"),
    find_places=_find_places,
    half_a_case=0.2,  # A file's only commit scores 1 if it is small and cites only this entry.
    is_direct=True,
)
