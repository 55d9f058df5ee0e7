import pytest
from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.links.citations import CitationTable, find_citations
from tests.properties.links.samples import record

FILES = {
    n: f"docs/adr/{n:04}-keep-the-{word}.md" for n, word in enumerate(["abc", "def", "ghi"], 2)
}
TABLE = CitationTable([*map(record, FILES.values()), record(".ai/decisions/use-json.md")])
FORMS = ["ADR-{n:04}", "adr {n}", "(ADR#{n})", "ADR_{n:03}:", "{file}", "kx:{id}", "see {id}."]
FORMS += ["kx:{n}", "[[{id}]]", "ADR\u2011{n:04}", "Decision {n:04}"]


def cited(text, table=TABLE, path="src/a.py"):
    return list(find_citations(text, table, path))


@given(st.lists(st.none() | st.tuples(st.sampled_from(list(FILES)), st.sampled_from(FORMS))))
def test_every_form_is_found_with_its_first_line(lines):
    def written(n, form):
        return "# " + form.format(n=n, file=FILES[n], id=FILES[n][9:-3])

    expected = {}
    for number, line in enumerate(lines, 1):
        if line:
            expected.setdefault(FILES[line[0]], number)
    text = "\n".join(written(*line) if line else "total = 2 - 3" for line in lines)
    assert list(find_citations(text, TABLE).items()) == list(expected.items())


@pytest.mark.parametrize(
    "text",
    [
        "quadrant 2, squadr 3",
        "ADR-2026-01-02",
        "ADR 2.5 and adr-2f00",
        "https://example.org/other/adr/0002",
        "their ADR-2",
        "docs/adr/0002-some-other-title.md",
        "we use-json here",
        "ADR-9",
        "decision 2 of 3",
        "kx:2-phase",
    ],
)
def test_a_look_alike_is_no_citation(text):
    assert cited(text) == []


@pytest.mark.parametrize(
    ("text", "numbers"),
    [("ADRs 2, 3 and 4", [2, 3, 4]), ("ADR-0002/0004", [2, 4]), ("ADR-2, 3 retries", [2])],
)
def test_a_list_is_read_to_its_end(text, numbers):
    assert cited(text) == [FILES[n] for n in numbers]


def test_a_short_name_needs_its_number_or_brackets():
    files = ["adr/0009-queues.md", ".ai/decisions/use-json.md"]
    table = CitationTable(list(map(record, files)))
    assert cited("0009-queues and [[use-json]]", table) == files
    assert cited("db/migrations/0009-queues.md", table) == []


def test_a_shared_number_means_the_nearest_record_or_none():
    files = ["web/adr/0001-a.md", "api/adr/0001-b.md", "api/adr/archive/0001-c.md"]
    table = CitationTable(list(map(record, files)))
    assert cited("ADR-1", table, "api/x.py") == ["api/adr/0001-b.md"]
    assert cited("ADR-1", table, "tools/x.py") == []


def test_another_series_is_cited_by_its_own_label():
    files = ["teps/0007-run-steps-apart/README.md", "rfcs/0822-mail.md"]
    table = CitationTable(list(map(record, files)))
    assert cited("TEP-0007", table) == cited(f"see {files[0]}", table) == files[:1]
    assert cited("RFC 822 and ADR-7", table) == []
