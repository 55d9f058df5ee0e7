"""The orders that ranking promises, on small indexes built by counting words."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from kontext.domain.search.query import Clause, Probe
from kontext.domain.search.ranking import (
    Contender,
    IndexSection,
    Posting,
    order_contenders,
    score_texts,
)

CATEGORIES = ["entry", "inbox", "doc", "commit"]  # best first; a section's key is its position
words = st.text("abcx", max_size=5)  # each letter is a word
corpora = st.lists(st.tuples(st.integers(0, 3), words, words), max_size=6)


def search(query, texts, bonus=""):
    """`texts` holds a section, a title and a body for each unit."""
    postings = {
        Probe(word, "exact", 1.0): [
            Posting(unit, section, len(title + body), title.count(word), 0, body.count(word))
            for unit, (section, title, body) in enumerate(texts)
            if word in title + body
        ]
        for word in query + bonus
    }
    sections = {}
    for key, category in enumerate(CATEGORIES):
        lengths = [len(title + body) for section, title, body in texts if section == key]
        sections[key] = IndexSection(category, len(lengths), sum(lengths))
    return score_texts(
        [Clause([probe], probe.term in bonus) for probe in postings], postings, sections
    )


@given(corpora)
def test_every_text_with_the_only_word_is_found_and_they_go_by_category(texts):
    hits = search("a", texts, bonus="c")
    has = ["a" in title + body for _, title, body in texts]
    assert sorted(hit.unit for hit in hits) == [unit for unit, found in enumerate(has) if found]
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert [hit.section for hit in hits] == sorted(hit.section for hit in hits)


@given(corpora)
def test_one_common_word_of_two_finds_a_text_only_in_its_title(texts):
    found = {hit.unit for hit in search("ab", texts)}
    counts = Counter(word for _, title, body in texts for word in set(title + body))
    for unit, (_, title, body) in enumerate(texts):
        has = set(title + body) & set("ab")
        if len(has) == 2 or has & set(title):
            assert unit in found
        elif all(counts[word] >= 3 for word in has):
            assert unit not in found


def test_a_word_that_many_subjects_have_finds_no_commit_alone():
    texts = [(2, "a", ""), *[(3, "a", "")] * 10, *[(3, "x", "")] * 30]
    assert [hit.unit for hit in search("ab", texts)] == [0]


def test_a_commit_that_matches_well_leads_an_entry_that_matches_in_passing():
    texts = [(0, "x", "xxaxxbxx"), (3, "ab", ""), (0, "ab", "")]
    assert [hit.unit for hit in search("ab", texts)] == [2, 1, 0]


@given(st.integers(1, 5000), st.integers(1, 200))
def test_a_title_leads_any_body_however_long_its_own_text_is(length, mentions):
    texts = [(0, "ab", "x" * length), (0, "", "ab" * mentions)]
    assert [hit.unit for hit in search("ab", texts)] == [0, 1]


@settings(max_examples=60)
@given(st.lists(words, max_size=5), st.integers(1, 200))
def test_titles_short_texts_more_words_and_rare_words_score_higher(bodies, mentions):
    for query, better, worse in [
        ("a", ("a", "x" * 50), ("", "a" * mentions)),
        ("a", ("", "a"), ("", "a" + "x" * mentions)),
        ("ab", ("", "ab"), ("", "ax")),
        ("az", ("", "z"), ("", "a")),
    ]:
        texts = [(0, *better), (0, *worse), *((0, "", body) for body in ["a", *bodies])]
        scores = {hit.unit: hit.score for hit in search(query, texts)}
        assert scores[0] > scores.get(1, 0)


hits = st.tuples(st.integers(1, 4), st.sampled_from(CATEGORIES), st.sampled_from("fg"))


@settings(max_examples=60)
@given(st.lists(hits, max_size=7))
def test_a_file_shows_its_two_best_and_only_an_entry_with_no_successor_sinks(rows):
    sections = [Contender(f"{n}", *row) for n, row in enumerate(rows)]
    entries = [Contender("old", 3, "entry", "old", False, True)]
    entries += [Contender("dead", 3, "entry", "dead", False), Contender("live", 2, "entry", "live")]
    order = order_contenders(sections + entries)
    assert order == order_contenders(reversed(sections + entries))
    assert order.index("old") < order.index("live") < order.index("dead")

    expected, shown = [], Counter()
    for each in sorted(sections, key=lambda s: (-s.score, CATEGORIES.index(s.category))):
        shown[each.document] += 1
        expected += [each.ref] * (shown[each.document] <= 2)
    assert {ref for ref in order if ref.isdigit()} == set(expected)
    assert order_contenders(sections)[:1] == expected[:1]


def test_a_run_of_commits_lets_a_close_entry_through():
    commits = [Contender(f"c{n}", 10, "commit", f"c{n}") for n in range(5)]
    assert (
        order_contenders([*commits, Contender("entry", 8.5, "entry", "entry")]).index("entry") == 2
    )


def score_one(clauses, section, counts):
    """`counts` has, by term, how often one text has it in its title and in its body."""
    postings = {
        probe: [Posting(0, section, 50, counts[probe.term][0], 0, counts[probe.term][1])]
        for clause in clauses
        for probe in clause.probes
    }
    sections = {section: IndexSection(CATEGORIES[section], 9, 450)}
    return score_texts(clauses, postings, sections)[0].score


def test_a_vague_word_counts_in_full_only_in_an_entrys_title():
    def is_discounted(section, counts):
        plain, vague = (
            score_one([Clause([Probe("a", "exact", 1.0)], is_vague=it)], section, {"a": counts})
            for it in (False, True)
        )
        return vague < plain

    assert not is_discounted(0, (1, 0)) and is_discounted(0, (0, 1)) and is_discounted(3, (1, 0))


def test_a_synonym_in_the_title_takes_nothing_from_the_word_in_the_body():
    itself, synonym = Probe("a", "exact", 1.0), Probe("b", "exact", 0.55)
    counts = {"a": (0, 2), "b": (1, 1)}
    alone, both = (score_one([Clause(it)], 0, counts) for it in ([itself], [itself, synonym]))
    assert both > alone
