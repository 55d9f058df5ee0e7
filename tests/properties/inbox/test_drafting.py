"""Drafts are made of known words, blanks and a secret, so the tidy result can be predicted."""

from hypothesis import given, settings
from hypothesis import strategies as st
from returns.pipeline import is_successful

from kontext.domain.inbox.candidate import Draft
from kontext.domain.inbox.drafting import tidy_draft

SECRET = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5"
KINDS = {"decision": "decision", " ADRs": "decision", "gotcha": "learning", "wish": None}
DATES = {None: None, "2027-03-31": "2027-03-31", "31 March 2027": "2027-03-31"}
texts = st.lists(st.sampled_from(["one", "Łódź", "", "\n", "\r\n", SECRET]), max_size=3).map(
    " ".join
)


def texts_of(draft):
    return [draft.title, draft.body, draft.summary, draft.verify or "", *draft.paths, *draft.tags]


@settings(max_examples=60)
@given(texts, texts, texts, st.lists(texts, max_size=3), st.sampled_from(["true", SECRET]))
def test_tidying_takes_out_secrets_and_blanks_and_no_word(title, body, summary, tags, word):
    draft = Draft("decision", f"T {title}", body, (word, word), tuple(tags), summary, verify=word)
    tidied, redactions = tidy_draft(draft, []).unwrap()
    assert redactions == " ".join(texts_of(draft)).count(SECRET)
    assert SECRET not in repr(tidied)
    assert tidy_draft(tidied, []).unwrap() == (tidied, 0)

    allowed, redactions = tidy_draft(draft, [SECRET]).unwrap()
    assert (redactions, allowed.paths) == (0, (word,))
    assert [t.split() for t in texts_of(allowed)[:4]] == [t.split() for t in texts_of(draft)[:4]]
    assert {tuple(t.split()) for t in allowed.tags} == {tuple(t.split()) for t in tags} - {()}
    assert len(set(allowed.tags)) == len(allowed.tags)
    assert "\r" not in allowed.body
    assert all(line.isprintable() for line in [allowed.title, allowed.summary, *allowed.tags])


@given(
    st.sampled_from(list(KINDS)),
    st.sampled_from(["Title", " \n"]),
    st.sampled_from([*DATES, "soon", "03/04/2027"]),
    st.sampled_from([None, " true\n", "true\nfalse"]),
)
def test_a_draft_is_refused_exactly_when_a_field_is_unusable(kind, title, date, verify):
    tidied = tidy_draft(Draft(kind, title, review_by=date, verify=verify), [])
    is_usable = KINDS[kind] and title == "Title" and date in DATES and verify != "true\nfalse"
    assert is_successful(tidied) == bool(is_usable)
    if is_usable:
        draft, _ = tidied.unwrap()
        assert (draft.kind, draft.review_by) == (KINDS[kind], DATES[date])
