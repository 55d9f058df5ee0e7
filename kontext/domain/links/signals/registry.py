"""Every signal, and asking all of them about a file or a folder."""

from collections.abc import Mapping

from kontext.domain.links.citations import LinkableEntries
from kontext.domain.links.non_citations import is_changelog
from kontext.domain.links.scores import SignalScores
from kontext.domain.links.signals import citations, history, mentions, neighbours, words
from kontext.domain.links.signals.protocol import (
    NOTHING,
    FileFacts,
    FolderFacts,
    Lookup,
    Rows,
)

# A link gives its reasons in this order.
SIGNALS = (
    citations.SIGNAL,
    mentions.SIGNAL,
    history.SIGNAL,
    neighbours.SIGNAL,
    words.SIGNAL,
)


def score_file(
    file: FileFacts, entries: LinkableEntries, lookups: Mapping[str, Lookup] = NOTHING
) -> SignalScores:
    """`lookups` has, by kind, what was found in the signals' tables."""
    if is_changelog(file.path):  # It changes with everything, and has the words of everything.
        return {}
    return {
        signal.kind: signal.score_file(file, entries, lookups.get(signal.kind, Lookup()))
        for signal in SIGNALS
    }


def score_folder(folder: FolderFacts, rows: Mapping[str, Rows] = NOTHING) -> SignalScores:
    return {
        signal.kind: signal.score_folder(folder, rows.get(signal.kind, NOTHING))
        for signal in SIGNALS
        if signal.score_folder
    }
