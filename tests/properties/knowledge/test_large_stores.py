"""The short cuts for large stores give the answers of the long way round."""

from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st
from pyrsistent import pvector

from kontext.domain.knowledge.catalog import Catalog, Record
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import FileIndex, compile_glob

NAMES = ["abc", "abc.py", "xabc", "[id]"]
# As in a history, a name may be both a file and a folder.
FILES = ["/".join(parts) for depth in (1, 2, 3) for parts in product(NAMES, repeat=depth)]
pieces = st.sampled_from([*NAMES, "*", "**", "*.py", "?abc", "[ax]abc", "{abc,x*}", r"a\bc*"])
patterns = st.lists(pieces, min_size=1, max_size=3).map("/".join)


@settings(max_examples=60)
@given(st.lists(patterns, max_size=5), st.booleans())
def test_the_index_selects_what_each_pattern_covers(asked, is_built):
    index = FileIndex(FILES)
    for number in range(60 * is_built):
        assert not index.has_match(f"**/absent{number}")
    for pattern in asked:
        covered = set(filter(compile_glob(pattern).covers, FILES))
        assert (index.select(pattern), index.has_match(pattern)) == (covered, bool(covered))


@given(st.lists(st.integers(0, 5), min_size=1, max_size=6))
def test_an_entry_is_in_a_circle_if_its_successors_lead_back_to_it(successor):
    entries = [
        Entry(f"d/e{n}.md", f"e{n}", "decision", "T", superseded_by=pvector([f"e{newer}"]))
        for n, newer in enumerate(successor)
    ]
    catalog = Catalog(Record(entry.file, entry) for entry in entries)
    for start, entry in enumerate(entries):
        walk = [start]
        while walk[-1] < len(successor) and len(walk) < 8:
            walk.append(successor[walk[-1]])
        assert catalog.is_in_circle(entry) == (start in walk[1:] and walk[1] != start)
