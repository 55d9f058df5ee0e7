"""What the model is given of a text, and what its answer may do to the order of the words."""

from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.search.meaning import NearText, fuse_rankings, split_into_passages
from kontext.domain.search.ranking import ScoredText
from kontext.domain.search.units import SearchUnit

texts = st.lists(st.tuples(st.floats(0.01, 50), st.floats(-0.2, 1)), min_size=1, max_size=6)


def order(rows, words_matched=1):
    """`rows` has a score by words, or None, and a cosine for each document. The query has two."""
    scored = (ScoredText(n, 0, score, words_matched) for n, (score, _) in enumerate(rows) if score)
    by_words = sorted(scored, key=lambda each: -each.score)
    near = [NearText(n, 0, cosine) for n, (_, cosine) in enumerate(rows)]
    units = dict.fromkeys(range(len(rows)), SearchUnit("doc", "", "", ""))
    return [each.unit for each in fuse_rankings(by_words, near, units, 2)]


@given(st.integers(0, 2000))
def test_every_word_of_a_text_is_in_some_passage(count):
    words = [f"w{n}" for n in range(count)]
    found = split_into_passages(SearchUnit("doc", "Title", "", " ".join(words)))
    assert set(words) <= set(" ".join(found).split())
    assert all(each.startswith("Title.") for each in found)


def test_a_commits_passage_has_no_numbers_and_no_marks():
    subjects = ["resolves #1 Expire carts (PR #2)", "[3.9] fix(shop): Expire carts (#1) (#2)"]
    found = [
        split_into_passages(SearchUnit("commit", subject, "a-branch", "They pile up."))
        for subject in subjects
    ]
    assert found == [["Expire carts. They pile up."]] * 2


def test_a_huge_text_has_few_passages_and_short_ones():
    for body in ("word " * 200_000, "x" * 1_000_000, ("x" * 500 + " ") * 2000):
        found = split_into_passages(SearchUnit("decision", "Title", "", body))
        assert len(found) <= 31 and max(map(len, found)) <= 1200


@given(texts)
def test_no_match_is_lost_and_one_that_is_better_both_ways_leads(rows):
    found = order(rows)
    assert sorted(found) == list(range(len(rows)))
    for place, unit in enumerate(found):
        score, cosine = rows[unit]
        assert not any(rows[n][0] > score * 1.01 and rows[n][1] >= cosine for n in found[place:])


@given(texts)
def test_the_best_match_stays_first_if_it_has_every_word(rows):
    assert rows[order(rows, words_matched=2)[0]][0] == max(score for score, _ in rows)


def test_a_text_with_no_word_must_be_close_and_can_pass_a_stray_match():
    assert order([(5, 0.05), (None, 0.7), (None, 0.2)]) == [1, 0]
