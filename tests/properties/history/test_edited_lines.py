from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.history.edited_lines import UnchangedRun, map_to_committed_lines

EDITS = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2), st.integers(1, 3)), min_size=1)


@given(EDITS, st.data())
def test_lines_stand_for_themselves_or_for_what_they_replaced(edits, data):
    stands_for, runs, next_then = [], [], 1
    for removed, added, kept in edits:
        stands_for += [range(next_then, next_then + removed)] * added
        runs.append(UnchangedRun(next_then := next_then + removed, len(stands_for) + 1, kept))
        stands_for += [[n] for n in range(next_then, next_then + kept)]
        next_then += kept
    numbers = st.integers(1, len(stands_for))
    first, last = sorted(data.draw(st.tuples(numbers, numbers)))
    old = [n for each in stands_for[first - 1 : last] for n in each]
    assert map_to_committed_lines((first, last), runs) == ((old[0], old[-1]) if old else None)
