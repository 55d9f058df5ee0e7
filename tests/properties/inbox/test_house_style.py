"""A team's habit is a format string. The next file must be the one that the habit would give."""

from hypothesis import given, settings
from hypothesis import strategies as st
from pyrsistent import pmap

from kontext.domain.inbox.house_style import HouseStyle, infer_house_style, name_new_file
from kontext.domain.knowledge.catalog import Catalog, Record
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.settings import KindSettings, Settings
from kontext.domain.records.entry import Entry

HABITS = ["{n:04}-{s}", "{n:03}_{s}", "ADR-{n:03}-{s}", "2026-05-{n:02}-{s}", "202605{n:02}-{s}"]
PACKAGES = {"docs/adr": "", "web/docs/adr": "web/", "web/app/adr": "web/app/", "api/adr": "api/"}


def catalog_of(files, style="nygard"):
    return Catalog(Record(f, Entry(f, f, "decision", "Title", style=style)) for f in files)


@settings(max_examples=60)
@given(
    st.sampled_from(HABITS),
    st.sets(st.integers(1, 20), min_size=1, max_size=4),
    st.sampled_from(["nygard", "madr", "table"]),
)
def test_a_new_record_continues_the_series(habit, numbers, style):
    files = [f"adr/{habit.format(n=n, s='old')}.md" for n in numbers]
    folders = [EntryFolder("adr", "decision", holds_adrs=True)]
    house = infer_house_style("decision", [], Settings(), folders, catalog_of(files, style), False)
    following = max(numbers) + 1
    file, _ = name_new_file(
        house, "new", f"2026-05-{following:02}", [*files, "other/0099-x.md"], []
    )
    assert (file, house.style) == (f"adr/{habit.format(n=following, s='new')}.md", style)


@settings(max_examples=60)
@given(
    st.sets(st.sampled_from(sorted(PACKAGES))),
    st.lists(st.sampled_from(["web/a", "web/app/b", "api/c", "website/d"]), max_size=2),
    st.booleans(),
)
def test_the_configured_folder_wins_and_then_the_innermost_package(others, governed, is_configured):
    places = sorted({"docs/adr", *others})
    kinds = {"decision": KindSettings(path=places[0])} if is_configured else {}
    house = infer_house_style(
        "decision",
        governed,
        Settings(kinds=pmap(kinds)),
        [EntryFolder(place, "decision", holds_adrs=True) for place in places],
        catalog_of(f"{place}/0001-old.md" for place in places),
        False,
    )
    holding = [p for p in places if all(g.startswith(PACKAGES[p]) for g in governed or ["x"])]
    innermost = max(holding, key=lambda place: len(PACKAGES[place]))
    assert house.entry_folder.path == (places[0] if is_configured else innermost)


names = st.sets(st.sampled_from(["new", "NEW", "new-2", "New-3", "old"]))


@settings(max_examples=40)
@given(names, names)
def test_a_new_name_is_free_even_where_case_is_ignored(stems, ids):
    house = HouseStyle(EntryFolder("notes", "learning"), "frontmatter", "none", "")
    file, _ = name_new_file(house, "new", "2026-05-04", [f"any/{stem}.md" for stem in stems], ids)
    used = {name.lower() for name in stems | ids}
    free = [name for name in ("new", "new-2", "new-3", "new-4") if name not in used]
    assert file == f"notes/{free[0]}.md"
