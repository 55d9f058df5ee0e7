from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kontext.adapters.cache.stemmer import stem_words
from kontext.domain.links.citations import LinkableEntries, get_citation_table
from kontext.domain.links.signals import words
from kontext.domain.links.signals.protocol import FileFacts, LinkCommit, Lookup
from kontext.domain.links.signals.registry import score_file
from tests.properties.links.samples import catalog_of, record

CATALOG = catalog_of([record("adr/0001-x.md")])
ENTRIES = LinkableEntries(CATALOG, get_citation_table(CATALOG))
TEXTS = {
    "retry": "A `RetryPolicy` backs off with jitter.",
    "video": "视频生成任务进入队列",
    "russian": "Повторный платёж отклоняет шлюз.",
    "polish": "Każdą płatność księguje żądanie.",
} | {f"other{n}": f"Nothing about anything, number{n}." for n in range(5)}


@given(st.text("ADR-01 \n", max_size=12))
def test_without_an_index_only_citations_speak(text):
    found = score_file(FileFacts("a.py", text), ENTRIES)
    assert {kind for kind, scores in found.items() if scores} <= {"cited"}


@given(st.integers(1, 150), st.integers(1, 50))
def test_a_larger_commit_never_counts_for_more(size, more):
    def worth(files):
        commit = LinkCommit([f"f{n}" for n in range(files)], ["a"], [])
        return score_file(FileFacts("f0", "", commits=[commit]), ENTRIES)["history"]["a"].amount

    assert worth(size + more) <= worth(size) and worth(150) < worth(1) / 10


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("def retry_policies(jitter): ...", {"retry": "retry_policies, retry, policies"}),
        ("# 提交视频生成任务", {"video": "频生, 视频, 生成"}),
        ("# Шлюз отклоняет платеж", {"russian": "шлюз, платеж, отклоняет"}),
        ("# Żądanie księguje płatność", {"polish": "żądanie, płatność, księguje"}),
        ("def ksieguje(zadanie, platnosc): ...", {"polish": "zadanie, platnosc, ksieguje"}),
        ("def hsv_to_rgb(hue): return jitter", {}),
    ],
)
def test_words_match_across_spellings_and_languages(text, expected):
    table, entry = words.SIGNAL.table, replace(record("x.md"), title="")
    rows = table.build({k: table.read_entry(entry, v, stem_words) for k, v in TEXTS.items()}, ())
    file = FileFacts("a.py", text)
    lookups = {"words": Lookup(table.ask(file, stem_words), rows, len(TEXTS))}
    found = score_file(file, ENTRIES, lookups)["words"]
    assert {k: v.detail.removeprefix("shares the words ") for k, v in found.items()} == expected
