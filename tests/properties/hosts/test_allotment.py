from hypothesis import given
from hypothesis import strategies as st
from pyrsistent import pvector

from kontext.adapters.cache.stemmer import stem_words
from kontext.domain.hosts.allotment import Claim, choose_texts
from kontext.domain.hosts.hook_context import (
    Allowance,
    Bearing,
    HookContext,
    HookLine,
    tell_entries,
)
from kontext.domain.links.shared_subjects import score_shared_subjects
from kontext.domain.records.entry import Entry

ENTRY = Entry("a.md", "a", "decision", "A")
claims = st.builds(
    Claim, st.just(ENTRY), st.integers(10, 90), st.integers(0, 300), *map(st.just, (1, False, True))
)


@given(st.lists(claims, min_size=1, max_size=40), st.sets(st.integers(0, 39), max_size=3))
def test_texts_fit_the_file_and_its_subject_comes_first(claims, on_subject):
    shared = {n: n + 1 for n in on_subject if n < len(claims)}
    chosen = choose_texts(claims, 1, lambda _: shared)
    titles, texts = sum(each.title for each in claims), sum(claims[n].text for n in chosen)
    assert texts <= max(1100 - titles, 800)
    assert not shared or max(shared) in chosen
    if titles + sum(each.text for each in claims) <= 1100:
        assert len(chosen) == len(claims)


@given(st.integers(0, 200), st.integers(1, 30_000))
def test_a_rule_is_told_however_many_titles_there_are_and_whatever_is_left(titles, budget):
    items = [HookLine(str(n), "v", "- " + "title " * 8, has_text=False) for n in range(titles)]
    rule = HookLine("rule", "v", "- No pickles", Bearing.EVERYWHERE, is_rule=True, has_text=False)
    answer, _ = tell_entries(HookContext(("Heading",)), [*items, rule], Allowance(budget), {})
    assert "These hold everywhere:\n- No pickles" in answer.lines and len(str(answer)) < 1400
    assert len(answer.lines) - 2 + answer.waiting + answer.withheld == titles


def test_a_subject_is_shared_by_name_or_text_and_not_by_what_all_entries_say():
    titles = ["Retries have owners", "Fonts have owners", "Maps have owners", "Keep it small"]
    tags = [(), (), (), ("uploads",)]
    entries = [
        Entry("a.md", "a", "decision", t, tags=pvector(g))
        for t, g in zip(titles, tags, strict=True)
    ]

    def find(path, text):
        return sorted(score_shared_subjects(entries, {path: text}, stem_words))

    assert find("src/font.py", "") == [1] and find("src/upload.py", "") == [3]
    assert find("src/a.py", "def retry(owner):\n    retry(owner)  # not a map\n") == [0]
    assert find("src/owners.py", "") == []
