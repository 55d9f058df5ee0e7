import pytest

from kontext.domain.search.query import classify_intent


@pytest.mark.parametrize(
    ("query", "intent"),
    [
        ("Why don't carts expire?", "reason"),
        ("the rationale for expiring carts", "reason"),
        ("checkout crashes on an empty cart", "trouble"),
        ("the total doesn\u2019t include tax", "trouble"),
        ("How do I handle payment errors?", "anything"),
        ("should we retry a failed payment?", "anything"),
        ("cart expiry", "anything"),
        ("prečo košík vyprší?", "anything"),
    ],
)
def test_a_question_says_what_it_is_after(query, intent):
    assert classify_intent(query) == intent
