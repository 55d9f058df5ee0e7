"""Drift over random histories with merges, against a model that keeps each commit's ancestors."""

from hypothesis import given, settings
from hypothesis import strategies as st
from pyrsistent import pvector

from kontext.domain.history.commit import Commit
from kontext.domain.knowledge.confirmations import Confirmation
from kontext.domain.knowledge.freshness import WatchedEntry
from kontext.domain.records.entry import Entry
from kontext.domain.review.drift import CommitRange, add_submodule_files, find_drifted_entries

NOW = "2026-05-04T00:00:00Z"
ENTRIES = [Entry(f"{n}.md", n, "decision", n, paths=pvector([f"{n}/**"])) for n in "ab"]
files = st.lists(st.sampled_from(["a/x", "a/y", "b/x", "ab/x", "a.md", "b.md"]), max_size=3)
numbers = st.integers(0, 6)


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.sets(numbers, max_size=2), files), min_size=1, max_size=7),
    numbers,
    st.lists(st.tuples(st.sampled_from("ab"), numbers, st.sampled_from("-10")), max_size=2),
)
def test_a_change_drifts_unless_an_edit_or_confirmation_descends_from_it(commits, cut, confirmed):
    history, reached = [], {}
    for n, (picks, changed) in enumerate(commits):
        parents = sorted({f"c{pick % n}" for pick in picks}) if n else []
        reached[f"c{n}"] = {f"c{n}"}.union(*(reached[parent] for parent in parents))
        history.insert(0, Commit(f"c{n}", parents=parents, time=NOW, files=changed))
    cut %= len(history)
    later, inside = history[:cut], history[cut:]
    span = CommitRange(inside[0].id, {c.id: c.parents for c in history}, inside, later, [])
    log = [
        Confirmation(NOW, id, "verify", f"c{at % len(history)}", "Tester", outcome, "")
        for id, at, outcome in confirmed
    ]
    watches = [
        WatchedEntry(entry, [each for each in log if each.id == entry.id]) for entry in ENTRIES
    ]

    expected = []
    for entry, confirmations, _ in watches:
        looks = [change.id for change in history if entry.file in change.files]
        looks += [each.commit for each in confirmations if each.outcome != "0"]
        unseen = [c for c in inside if not any(c.id in reached[look] for look in looks)]
        touched = [[f for f in c.files if f.startswith(f"{entry.id}/")] for c in unseen]
        if guilty := list(filter(None, touched)):
            expected.append((entry, len(guilty), sorted(set().union(*guilty))))
    assert find_drifted_entries(span, span.changes(NOW), watches) == expected


@settings(max_examples=40)
@given(files, files, files)
def test_what_a_gitlink_brings_or_takes_away_counts_as_changed(own, brought, undone):
    tip = Commit("tip", parents=[], time=NOW, files=[*own, "module"])
    span = CommitRange(
        "tip", {"tip": []}, [tip], [], [Commit("gone", parents=[], time=NOW, files=undone)]
    )
    [change] = add_submodule_files(span.changes(NOW), {"module": brought, "unmoved": ["x"]})
    assert set(change.files) == {*tip.files, *undone, *(f"module/{file}" for file in brought)}
