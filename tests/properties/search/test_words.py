from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.search.vocabulary import alternatives, usual_word
from kontext.domain.search.words import Spellings, searchable


@given(st.text("aZC1_#+(`. \n-łé订单", max_size=12))
def test_word_by_word_a_text_is_spelt_as_it_is_whole(text):
    assert Spellings().of(text).split() == searchable(text).split()


def test_an_adverb_has_its_adjectives_synonyms_but_apply_is_no_app():
    assert alternatives("wrongly") == alternatives("wrong") != []
    assert (usual_word("apply"), alternatives("apply")) == ("apply", [])
