"""Comparing a source's entries with a prompt, and with the repository that inherits them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from kontext.adapters.cache.stemmer import stem_words
from kontext.adapters.links.index import LinkIndex
from kontext.app.call import Call
from kontext.app.knowledge.audience import read_repository_names
from kontext.app.links.gathering import make_time_limit, open_link_index, open_owner, use_link_index
from kontext.app.notes import attempt_quietly
from kontext.domain.brief.focus import Source
from kontext.domain.knowledge.audience import rank_by_nearness
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.search import subjects
from kontext.domain.sharing.inheritance import Inheritance

T = TypeVar("T")
_MOST_PATHS, _LONGEST_README, _TERMS_OF_A_REPOSITORY = 3000, 20_000, 400


def use_subject_table(
    call: Call,
    knowledge: CheckoutKnowledge,
    read: Callable[[LinkIndex], T],
    source: CheckoutKnowledge | None = None,
) -> T:
    """Like `use_link_index`, but all of the call's time goes to the table that prompts need."""
    reader, owner = call.reader(knowledge.view), open_owner(call, knowledge, source)

    def work(index: LinkIndex) -> T:
        if not index.has_subjects:
            from kontext.adapters.links.building import build_subject_table

            build_subject_table(index, make_time_limit(call, reader), call.session.progress)
        return read(index)

    return open_link_index(call, knowledge, owner, work)


def prepare_links(call: Call, inheritance: Inheritance) -> None:
    """Build the index ahead of the calls that will have no time to."""
    heir = inheritance.heir
    if heir.catalog.entries:  # A prompt comes before any file.
        attempt_quietly(partial(use_subject_table, call, heir, lambda _: None), None)
    for source in (None, *inheritance.sources):
        if (source or heir).catalog.entries:
            attempt_quietly(partial(use_link_index, call, heir, lambda _: None, source), None)


def score_prompt(
    call: Call,
    source: Source,
    prompt: subjects.Query,
    find_by_meaning: Callable[[], Mapping[str, float]],
) -> dict[str, float]:
    """The entries that are on a prompt's subject or that it cites, by file.

    Meaning is asked only if the words find nothing, since among records on one theme they choose
    better.
    """
    knowledge, catalog = source.knowledge, source.knowledge.catalog
    heir = source.inheritance.heir if source.inheritance and source.is_inherited else knowledge
    inherited = None if heir is knowledge else knowledge

    def score(index: LinkIndex) -> tuple[dict[str, float], list[str]]:
        cited = list(index.owner.linkable.find_cited(prompt.text))
        rows, count = index.read_subjects(prompt.weights)
        return subjects.score_by_words(prompt, rows, count), cited

    if not (read := attempt_quietly(lambda: use_subject_table(call, heir, score, inherited), None)):
        return {}
    by_words, cited = read
    scores = subjects.select_close_entries(by_words)
    if not scores and (closeness := find_by_meaning()):
        from kontext.domain.search.meaning import fuse_prompt_scores

        scores = subjects.select_close_entries(fuse_prompt_scores(by_words, closeness))
    if left_out := catalog.left_out.intersection(scores):
        for file in left_out - _list_cited_entries(call, heir, knowledge):
            del scores[file]
    return scores | dict.fromkeys(cited, subjects.CITED)


def _list_cited_entries(call: Call, heir: CheckoutKnowledge, source: CheckoutKnowledge) -> set[str]:
    """The source's entries that some file of the heir cites."""

    def read(index: LinkIndex) -> set[str]:
        return {file for citer in index.citers.values() for file in citer.entries}

    return attempt_quietly(
        lambda: use_link_index(call, heir, read, source, with_tables=False), set()
    )


def list_nearest_first(call: Call, heir: CheckoutKnowledge, source: CheckoutKnowledge) -> list[str]:
    """The files of the source's entries that concern the heir. The order is cached."""
    names = read_repository_names(call, heir.view)

    def rank(index: LinkIndex) -> list[str]:
        citations = [citer.entries for citer in index.citers.values()]
        return rank_by_nearness(source.catalog, names, citations, _compare_with_checkout(index))

    def recall(index: LinkIndex) -> list[str]:
        name = f"{heir.view.mode.value}:nearest:{source.view.root}"
        key = [index.moment, index.built, names]
        return index.reader.repository.cache.remember(name, key, lambda: rank(index))

    # What orders the list is built first, in case there is no time for the whole index.
    attempt_quietly(lambda: use_subject_table(call, heir, lambda _: None, source), None)
    ranked = attempt_quietly(
        lambda: use_link_index(call, heir, recall, source, with_tables=False), None
    )
    return rank_by_nearness(source.catalog, names, (), {}) if ranked is None else ranked


def _compare_with_checkout(index: LinkIndex) -> Mapping[str, float]:
    """A repository's subject is what its README and the names of its files say."""
    tracked = index.reader.tracked()
    readmes = [file for file in tracked if file.lower().partition(".")[0] == "readme"]
    texts = [index.reader.text(file)[:_LONGEST_README] for file in readmes[:1]]
    text = " ".join([*texts, *tracked[:: len(tracked) // _MOST_PATHS + 1]])
    query = subjects.read_description(text, stem_words, _TERMS_OF_A_REPOSITORY)
    compared = subjects.compare_entries(query, *index.read_subjects(query.weights))
    return {file: likeness.closeness for file, likeness in compared.items()}
