from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.links.ranking import choose_links_for_brief, choose_links_for_hook, rank_links
from kontext.domain.links.scores import Score
from kontext.domain.links.signals.registry import SIGNALS
from tests.properties.links.samples import catalog_of, record

ACTIVE = [f"adr/{n:04}-x.md" for n in range(1, 8)]
OLD, REJECTED, SCOPED = "adr/0008-old.md", "adr/0009-no.md", "adr/0010-scoped.md"
CATALOG = catalog_of(
    [
        *map(record, ACTIVE),
        record(OLD, "superseded", superseded_by=["1"]),
        record(REJECTED, "rejected"),
        record(SCOPED, paths=["web/**"]),
    ]
)
scores = st.dictionaries(
    st.sampled_from([*ACTIVE, OLD, REJECTED, SCOPED, "adr/deleted.md"]),
    st.builds(Score, st.sampled_from([0.001, 0.05, 0.3, 1.0, 4.0]), st.just("so")),
)
evidence = st.fixed_dictionaries({signal.kind: scores for signal in SIGNALS})


@given(evidence)
def test_the_cited_come_first_and_are_exactly_the_active_ones_or_their_successors(found):
    links = rank_links(found, CATALOG)
    expected = {ACTIVE[0] if file == OLD else file for file in found["cited"]} & {*ACTIVE, SCOPED}
    assert {link.entry for link in links[: len(expected)]} == expected
    assert [link.cited for link in links] == [n < len(expected) for n in range(len(links))]


@given(evidence)
def test_an_inferred_link_has_its_evidence_and_few_are_said(found):
    links = rank_links(found, CATALOG)
    for link in links:
        kinds = {reason.kind for reason in link.because} - {"cited"}
        assert link.because and link.entry in [*ACTIVE, SCOPED]
        assert all(link.entry in found[kind] for kind in kinds)
        assert link.entry != SCOPED or kinds <= {"mentioned", "history"}
    assert sum(not link.cited for link in choose_links_for_brief(links, ())) <= 3
    assert sum(not link.cited for link in choose_links_for_hook(links)) <= 2


@given(scores, st.sampled_from(["history", "neighbours"]))
def test_one_indirect_kind_never_interrupts_an_edit(found, kind):
    assert choose_links_for_hook(rank_links({kind: found}, CATALOG)) == []


def test_words_alone_interrupt_only_for_a_close_likeness_that_has_no_rival():
    def tell(*cosines):
        found = {file: Score(cosine, "so") for file, cosine in zip(ACTIVE, cosines, strict=False)}
        return [link.entry for link in choose_links_for_hook(rank_links({"words": found}, CATALOG))]

    assert (tell(0.3, 0.1), tell(0.3, 0.29), tell(0.13)) == ([ACTIVE[0]], [], [])


def test_a_link_is_firm_only_if_something_is_known_of_the_file_itself():
    def is_firm(**by_kind):
        [link] = rank_links({k: {ACTIVE[0]: score} for k, score in by_kind.items()}, CATALOG)
        return link.firm

    near, like = Score(0.2, "so"), Score(0.15, "so", is_firm=True)
    assert not is_firm(neighbours=near, words=Score(0.06, "so")) and not is_firm(words=like)
    assert is_firm(neighbours=near, words=like) and is_firm(words=like._replace(amount=0.3))
    assert not is_firm(neighbours=near._replace(detail=""), words=like)
    assert is_firm(mentioned=Score(1, "names `a/b.py`", is_firm=True))
    assert not is_firm(mentioned=Score(1, "names `a/`"), words=Score(0.06, "so"))
