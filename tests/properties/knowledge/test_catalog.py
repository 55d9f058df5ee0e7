import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyrsistent import pvector

from kontext.domain.history.commit import Commit
from kontext.domain.knowledge.catalog import Catalog, Record
from kontext.domain.knowledge.confirmations import Confirmation, parse_confirmations
from kontext.domain.knowledge.file_gate import check_off_limits
from kontext.domain.knowledge.freshness import WatchedEntry, find_unseen_changes
from kontext.domain.records.entry import Entry


def made(file, **fields):
    lists = {name: pvector(value) for name, value in fields.items() if isinstance(value, list)}
    return Entry(
        file, file.rpartition("/")[2].removesuffix(".md"), "decision", "T", **fields | lists
    )


def catalog_of(*entries):
    return Catalog(Record(entry.file, entry) for entry in entries)


@given(
    st.sets(
        st.tuples(st.sampled_from("xyz"), st.sampled_from(["a", "ab", "0001-a", "0001-b", "1"]))
    )
)
def test_every_label_finds_its_own_entry(places):
    catalog = catalog_of(*(made(f"{folder}/{stem}.md") for folder, stem in places))
    for entry in catalog.entries:
        assert catalog.find(catalog.label(entry), "/r", "", whole=True).unwrap() == entry


def test_a_prefix_or_number_opens_an_entry_but_a_change_takes_no_prefix():
    catalog = catalog_of(
        made("adr/0007-cents.md"), made("d/cache-keys.md"), made("d/cache-size.md")
    )
    assert {
        catalog.find(n, "/r", "", whole=False).unwrap().id for n in ("7", "ADR-0007", "0007-c")
    } == {"0007-cents"}
    assert (
        "kx:sub/cache-keys, kx:sub/cache-size"
        in catalog.find("cache", "/r", "sub", whole=False).failure().hint
    )
    assert "kx:cache-keys" in catalog.find("cache-k", "/r", "", whole=True).failure().hint


@pytest.mark.parametrize(
    ("successor", "expected"),
    [
        ("accepted", "superseded"),
        ("superseded", "superseded"),
        ("proposed", "accepted"),
        ("rejected", "accepted"),
        ("odd", "accepted"),
    ],
)
def test_only_a_successor_that_was_accepted_replaces(successor, expected):
    old = made("adr/0010-old.md")
    assert (
        catalog_of(old, made("adr/new.md", status=successor, supersedes=["0010"])).status(old)
        == expected
    )


def test_a_catalog_cannot_be_changed_through_anything_that_it_hands_out():
    old, new = made("d/old.md"), made("d/new.md", supersedes=["old"])
    catalog = catalog_of(old, new)
    with pytest.raises(AttributeError):
        catalog.active = []
    with pytest.raises(TypeError):
        catalog.records["d/other.md"] = None
    handed_out = [catalog.entries, catalog.active, catalog.general, catalog.namesakes("old")]
    for entries in [*handed_out, catalog.successors(old), catalog.predecessors(new)]:
        with pytest.raises(TypeError):
            entries[0] = None


@given(st.sets(st.sampled_from("abc")), st.sets(st.sampled_from("abc")), st.booleans())
def test_another_checkouts_view_leaves_the_catalog_as_it_was(shown, replaced, is_warm):
    entries = {name: made(f"d/000{n}-{name}.md") for n, name in enumerate("abc", 1)}
    catalog = catalog_of(*entries.values())
    if is_warm:
        assert catalog.general and catalog.namesakes("1")
    seen = catalog.as_seen([entries[n] for n in shown], {entries[n].file for n in replaced})
    assert seen.active == seen.general == [entries[n] for n in sorted(shown - replaced)]
    assert list(seen.namesakes("1")) == [entries["a"]]
    assert catalog.active == catalog.general == list(entries.values())


@st.composite
def histories(draw):
    changes = []
    for number in range(draw(st.integers(1, 12))):
        parents = (
            draw(st.sets(st.integers(0, number - 1), min_size=1, max_size=2)) if number else []
        )
        files = draw(st.sets(st.sampled_from(["one.md", "two.md", "src/a", "lib/b"])))
        changes.append(
            Commit(
                f"c{number}",
                parents=[f"c{parent}" for parent in parents],
                time="2026",
                files=sorted(files),
            )
        )
    return changes[::-1]


@given(histories(), st.data())
def test_unseen_changes_are_those_that_no_edit_or_confirmation_descends_from(history, data):
    by_id = {change.id: change for change in history}

    def ancestors(commit):
        return {commit}.union(*map(ancestors, by_id[commit].parents))

    confirmed = data.draw(st.sampled_from(history)).id
    watches = [
        WatchedEntry(made("one.md", paths=["src/**"])),
        WatchedEntry(
            made("two.md", paths=["src", "b"]),
            [Confirmation("2027", "two", "read", confirmed, "", "-", "")],
        ),
    ]
    governed = [{"src/a"}, {"src/a", "lib/b"}]
    for watch, files, unseen in zip(
        watches, governed, find_unseen_changes(history, watches), strict=True
    ):
        looks = [c.id for c in history if watch.entry.file in c.files] + [
            c.commit for c in watch.confirmations
        ]
        seen = set().union(*map(ancestors, looks))
        assert unseen == [c for c in history if files & set(c.files) and c.id not in seen]


@given(st.text(), st.text())
def test_a_confirmation_is_one_line_of_seven_fields(who, reason):
    line = Confirmation("2026-01-01T00:00:00Z", "id", "read", "c", who, "-", reason).line()
    assert (line.count("\t"), len(line.splitlines())) == (6, 1)
    assert list(parse_confirmations(f"# note\n<<<<<<< ours\n{line}")) == ["id"]


def test_the_gate_keeps_out_secrets_and_nothing_else():
    kept_out = [
        ".env",
        "a/.ENV.local",
        "prod.env",
        ".git/config",
        "a/.GIT/x",
        "k.pem",
        "id_rsa",
        ".npmrc",
        ".aws/config",
        "credentials.json",
        "../x",
        "/etc/passwd",
    ]
    served = [
        ".env.example",
        "id_rsa.pub",
        "docs/credentials.md",
        "src/env.py",
        ".github/ci.yml",
        "keys.ts",
    ]
    assert [path for path in [*kept_out, *served] if check_off_limits(path)] == kept_out
