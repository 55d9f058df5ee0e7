"""Which of several entries that all apply to some files are about what those files are about."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain

from kontext.domain.links.signals.words import count_terms
from kontext.domain.links.source_files import take_written_start
from kontext.domain.records.entry import Entry
from kontext.domain.routing.paths import basename, dirname, strip_extension
from kontext.domain.search.words import Stemmer

_NAME_WORTH = 5  # A word of the file's name counts as this many uses, and no word counts as more.
_SUMMARY_WORTH = 0.25  # beside a word of the title or the tags
_LEAST_SCORE = 2.0  # That is a title's word, twice in the file.
_SHARE_OF_THE_BEST = 0.4
_COMMON = 3  # A word that more than a third of the entries have is the subject of none.


def score_shared_subjects(
    entries: Sequence[Entry], texts: Mapping[str, str], stem: Stemmer
) -> dict[int, float]:
    """By position, how far each entry shares the subject of the files. `texts` is by path."""
    used: Counter[str] = Counter()
    for path, text in texts.items():
        name = f"{basename(dirname(path))} {basename(strip_extension(path))}"
        terms = count_terms(name, _NAME_WORTH, take_written_start(text), stem)
        used |= Counter({term: min(times, _NAME_WORTH) for term, (times, _) in terms.items()})
    weights = [_weigh_terms(" ".join([e.title, *e.tags]), e.summary, stem) for e in entries]
    users, most = Counter(chain.from_iterable(weights)), max(len(entries) // _COMMON, 1)
    scores = [
        sum(weight * used[term] for term, weight in each.items() if users[term] <= most)
        for each in weights
    ]
    least = max(_LEAST_SCORE, max(scores, default=0) * _SHARE_OF_THE_BEST)
    return {n: score for n, score in enumerate(scores) if score >= least}


@lru_cache(1024)  # A server is asked about the same broad entries for file after file.
def _weigh_terms(heading: str, summary: str, stem: Stemmer) -> Mapping[str, float]:
    of_summary = dict.fromkeys(count_terms("", 1, summary, stem), _SUMMARY_WORTH)
    return of_summary | dict.fromkeys(count_terms("", 1, heading, stem), 1.0)
