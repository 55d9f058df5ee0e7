import pickle
from dataclasses import replace
from unicodedata import normalize

from hypothesis import given
from hypothesis import strategies as st

import kontext
from kontext import Topology
from kontext.domain.routing.paths import add_disk_spellings, find_listed_spelling
from tests.blueprints import blueprints, imagine

names = st.text("aAéÉžß가.", min_size=1, max_size=4)
forms = st.sampled_from(["NFC", "NFD"])
cases = st.sampled_from([str, str.upper, str.lower, str.swapcase])


@given(blueprints(unusable=True))
def test_where_case_is_ignored_every_spelling_gets_the_disks_own(plan):
    topology = imagine(plan, ignores_case=True)
    received = Topology.from_json(topology.to_json()).unwrap()
    assert received == topology == pickle.loads(pickle.dumps(topology))
    spelt = kontext.route(imagine(plan), [f"/w/{place}" for place in plan.places()])
    shouted = kontext.route(received, [f"/w/{place.upper()}" for place in plan.places()])
    assert [replace(route, input="", note=None) for route in shouted] == [
        replace(route, input="", note=None) for route in spelt
    ]


@given(names, forms, forms, cases)
def test_a_name_is_found_in_any_case_and_form(name, stored_form, asked_form, case):
    stored = normalize(stored_form, name)
    assert find_listed_spelling(normalize(asked_form, case(name)), ["other", stored]) == stored


@given(st.lists(names, min_size=1), forms)
def test_names_that_the_disk_tells_apart_keep_their_own_case(listed, form):
    for name in listed:
        assert find_listed_spelling(name, listed) == name
        assert find_listed_spelling(normalize(form, name), listed) == name


def test_git_s_word_on_a_file_passes_to_another_spelling_only_if_its_own_is_gone():
    decomposed = normalize("NFD", "café.md")
    assert add_disk_spellings({"café.md": 1}, [decomposed])[decomposed] == 1
    assert decomposed not in add_disk_spellings({"café.md": 1}, ["café.md", decomposed])
    assert "cafe.md" not in add_disk_spellings({"café.md": 1}, ["cafe.md"])
