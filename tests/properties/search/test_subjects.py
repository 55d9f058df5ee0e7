import pytest
from hypothesis import given
from hypothesis import strategies as st

from kontext.adapters.cache.stemmer import stem_words
from kontext.domain.knowledge.audience import find_left_out, select_paths
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.record_reader import read_record
from kontext.domain.search.subjects import choose_closest, read_prompt

CHORES = ["push it", "Update the changelog", "fix the failing unit test", "thanks, go ahead"]


@given(st.lists(st.sampled_from(CHORES), max_size=12), st.sampled_from([". ", "\n- ", "! "]))
def test_chores_have_no_subject_and_do_not_change_one(chores, joint):
    work = "Sign each webhook delivery"
    assert read_prompt(joint.join(chores), stem_words) is None
    both = read_prompt(joint.join([*chores, work]), stem_words)
    assert both.weights == read_prompt(work, stem_words).weights


@given(st.text())
def test_any_text_can_be_read_as_a_prompt(text):
    query = read_prompt(text, stem_words)
    assert query is None or min(query.weights.values()) > 0


@given(st.lists(st.floats(0.1, 2), max_size=8))
def test_at_most_the_three_best_are_chosen(scores):
    chosen = choose_closest((score, score) for score in scores)
    assert len(chosen) <= 3 and bool(chosen) == bool(scores)
    assert chosen == sorted(scores, reverse=True)[: len(chosen)]


@pytest.mark.parametrize(
    ("headers", "left_out"),
    [
        (["applies_to: [portal]", "applies_to: [Courier, portal]", 'applies_to: "*"'], [0]),
        (["applies_to: []", "applies_to: all", "applies_to: new tables"], []),
        (["applies_to: [acme/portal]", "repos: [https://example.com/acme/courier.git]"], [0]),
        (["repos: [acme/nats.go]", "repositories: [example.com/acme/portal]"], [0, 1]),
        (["repos: [portal, 'web-*']", "repos: [portal, 'cour*']", "repos: ['acme/*']"], [0]),
        (["components: [database]", "teams: [portal]"], []),
        (["components: [portal]", "components: [courier]", "date: 2026-01-01"], [0]),
        (["tags: [portal]", "tags: [courier]", "topic: portal", "topic: courier"], []),
    ],
)
def test_only_a_list_of_repositories_leaves_one_out(headers, left_out):
    folder = EntryFolder("adr", "decision", holds_adrs=True)
    catalog = Catalog(
        read_record(f"adr/{n}.md", f"---\n{header}\n---\n# Title\n".encode(), folder)
        for n, header in enumerate(headers)
    )
    assert find_left_out(catalog, ["example.com/acme/courier"]) == {f"adr/{n}.md" for n in left_out}


def test_a_folder_that_describes_a_repository_does_not_make_its_name_a_path():
    files = ["api/courier/openapi.yaml", "src/build.py"]
    pages = [f"adr/{n}.md" for n in range(8)]
    assert select_paths(["courier", "src"], [*files, *pages]) == ["src"]
    assert select_paths(["courier", "src"], [*files, pages[0]]) == ["courier", "src"]
