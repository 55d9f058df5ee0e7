"""The file cites the entry. This signal alone is certain, so ranking always keeps its links."""

from collections import Counter
from collections.abc import Iterator, Mapping

from kontext.domain.links.citations import LinkableEntries
from kontext.domain.links.scores import Score, Scores
from kontext.domain.links.signals.protocol import (
    CheckoutFacts,
    FileFacts,
    FolderFacts,
    Lookup,
    Rows,
    Signal,
    Support,
)

CITED = "cited"
_MOST_FOR_A_FOLDER = 5  # A wide folder cites nearly everything, so only its most cited count.


def score_citations(lines: Mapping[str, int]) -> Scores:
    """`lines` has the first line at which each entry is cited."""
    return {entry: Score(1.0, f"cited at line {line}") for entry, line in lines.items()}


def _score_file(file: FileFacts, entries: LinkableEntries, _: Lookup) -> Scores:
    lines = entries.find_cited(file.text, file.path)
    scores = dict(score_citations(lines))
    if entries.settle and lines:
        literal = entries._replace(settle=None).find_cited(file.text, file.path)
        for entry in lines.keys() - literal.keys():
            scores[entry] = Score(1.0, f"{scores[entry].detail} by its former number")
    return scores


def _score_folder(folder: FolderFacts, _: Rows) -> Scores:
    counts: Counter[str] = Counter()
    first: dict[str, str] = {}
    for file, entries in sorted(folder.citations.items()):
        for entry in entries:
            counts[entry] += 1
            first.setdefault(entry, file)
    return {
        entry: Score(n, f"cited in `{first[entry]}`" + (f" and {n - 1} more" if n > 1 else ""))
        for entry, n in counts.most_common(_MOST_FOR_A_FOLDER)
    }


def _find_places(entry: str, checkout: CheckoutFacts, _: Rows) -> Iterator[Support]:
    for file, citing in checkout.citing_files.items():
        if entry in citing.entries:
            yield Support(file, 1 / len(citing.entries), f"`{file}` cites it")


SIGNAL = Signal(
    CITED,
    score_file=_score_file,
    score_folder=_score_folder,
    find_places=_find_places,
    half_a_case=0.0,
    is_direct=True,
)
