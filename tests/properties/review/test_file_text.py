"""Texts that git does not compare: their decoding, and their added lines against a naive count."""

import random
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.review.file_text import compare_lines, decode_leniently

LINES = ["x = 1", "", "eval(text)", "# Загрузка данных", "// 読み込みは禁止です", "sep = '\0'"]
ENCODINGS = ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be"]
lines = st.lists(st.sampled_from(LINES), max_size=8)


def join(some):
    return "".join(f"{line}\n" for line in some)


@given(lines, st.sampled_from(ENCODINGS))
def test_text_reads_the_same_in_any_encoding(some, encoding):
    text = join([*some, "eval(text)"])
    assert decode_leniently(text.encode(encoding)) == text


def test_noise_is_binary():
    assert not any(decode_leniently(random.Random(n).randbytes(500)) for n in range(100))


@given(lines, lines)
def test_a_line_is_added_or_removed_as_its_count_changes(old, new):
    added, removed = compare_lines(join(old), join(new))
    assert all(new[number - 1] + "\n" == text for number, text in added)
    assert Counter(text[:-1] for _, text in added) == Counter(new) - Counter(old)
    assert Counter(removed) == Counter(old) - Counter(new)
