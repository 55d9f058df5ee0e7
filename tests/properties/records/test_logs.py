import pytest

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.forms import read_records
from kontext.domain.knowledge.layout import make_log
from kontext.domain.links.citations import find_citations, get_citation_table
from kontext.domain.records.logs import split_log


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("## 1. Brand\n### D-001: A\nx\n### D-002 — B\n#### Why\nx", ["D-001", "D-002"]),
        ("## Decision 1: A\nx\n```\n## Decision 2: B\n```", ["decision-1"]),
        ("## D-001: A\nx\n## D-001: B\nx\n## D-00X: Title\nx", ["D-001", "D-001-2"]),
        ("## 1. Use S3\nx\n## 2. Use UTF-8\nx", ["decision-1", "decision-2"]),
        ("## S3 for files\nx\n## Open questions\nx", ["s3-for-files"]),
        ("## 2026-02-01\n### Tabs\nx\n### Cents\nx", ["tabs", "cents"]),
        ("## 2026-02-01 - Tabs\n### Context\nx\n### Decision\nx", ["2026-02-01-tabs"]),
        ("[2026-02-01 10:00:00] - Tabs\n## Decision\nx\n## Rationale\nx", ["2026-02-01-tabs"]),
        ("## Decision\n*\n## Rationale\n*\n## Decision\n* Use tabs\n## Rationale\nx", ["use-tabs"]),
        ("We talked.", []),
    ],
)
def test_the_sections_that_are_decisions(text, names):
    assert [section.name for section in split_log(f"# Log\n\n{text}\n")] == names


def read_logs(*files):
    data = b"# Log\n\n## D-1: Tabs\n\nUse them.\n\n## D-2: Cents\n\nUse them.\n"
    return Catalog(r for f in files for r in read_records(f, data, make_log(f, is_guess=True)))


@pytest.mark.parametrize(
    ("text", "is_cited"),
    [
        *((text, True) for text in ("D-2", "Decision 2", "see D2", "DECISIONS.md#d-2")),
        *((text, False) for text in ("a[d-2]", "D2 = 0", "f(D2)", "decision_2", "ADR-2", "3D-2")),
    ],
)
def test_how_code_cites_a_section(text, is_cited):
    found = find_citations(text, get_citation_table(read_logs("DECISIONS.md")), "src/a.py")
    assert list(found) == ["DECISIONS.md#D-2"] * is_cited


def test_of_several_logs_the_line_says_which():
    catalog = read_logs("specs/cart/decision_log.md", "specs/mail/decision_log.md")
    table = get_citation_table(catalog)
    assert [entry.id for entry in catalog.entries][:2] == ["cart-D-1", "cart-D-2"]
    assert not find_citations("Decision 2", table, "a.py")
    assert [*find_citations("mail Decision 2", table, "a.py")] == ["specs/mail/decision_log.md#D-2"]
