from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.search.vocabulary import get_usual_synonym, list_synonyms
from kontext.domain.search.words import Spellings, make_searchable


@given(st.text("aZC1_#+(`. \n-łé订单", max_size=12))
def test_word_by_word_a_text_is_spelt_as_it_is_whole(text):
    assert Spellings().of(text).split() == make_searchable(text).split()


def test_an_adverb_has_its_adjectives_synonyms_but_apply_is_no_app():
    assert list_synonyms("wrongly") == list_synonyms("wrong") != []
    assert (get_usual_synonym("apply"), list_synonyms("apply")) == ("apply", [])
