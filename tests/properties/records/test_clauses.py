import pytest

from kontext.domain.links.clauses import choose_clause
from kontext.domain.records.clauses import list_clauses
from kontext.domain.records.formats.protocol import read_outline
from kontext.domain.records.parse import parse_entry

FILE = "docs/adr/0007-shop.md"
ITEMS = """The shop keeps these rules:

- `shop/prices.py` holds cents.
- `SessionStore` forgets after an hour.
- Nothing in `shop/export/` is buffered.
- `shop/export/pdf.py` embeds its fonts."""
PARTS = "### D1: Cents\n\nNo floats.\n\n### D2: Hours\n\nThey end.\n\n### D3: Fonts\n\nEmbedded."
LEAD = "The shop keeps these rules: "


@pytest.mark.parametrize(
    ("decision", "path", "text", "told"),
    [
        (ITEMS, "src/shop/prices.py", "", LEAD + "`shop/prices.py` holds cents."),
        (ITEMS, "a.py", "class SessionStore:", LEAD + "`SessionStore` forgets after an hour."),
        (ITEMS, "shop/export/csv.py", "", LEAD + "Nothing in `shop/export/` is buffered."),
        (ITEMS, "shop/export/pdf.py", "", LEAD + "`shop/export/pdf.py` embeds its fonts."),
        (ITEMS, "workshop/prices.py", "", ""),
        (PARTS, "a.py", "# ADR-0007 D2", "D2: Hours: They end."),
        (PARTS, "a.py", "# ADR-0017 D2", ""),
        ("- `a.py` is small.\n- `a.py` is pure.\n- `a.py` is typed.", "a.py", "", ""),
    ],
)
def test_a_file_gets_the_clause_that_is_closest_to_it(decision, path, text, told):
    data = f"# Shop\n\n## Decision\n\n{decision}\n".encode()
    entry = parse_entry(FILE, data, "decision", adr=True).unwrap().entry
    clauses = list_clauses(entry, read_outline(FILE, data, adr=True).sections())
    assert choose_clause(FILE, clauses, path, text) == told
