import pytest

from kontext.domain.records.parse import parse_entry


def find_problems(fields, *, adr=False):
    data = f"---\ntitle: T\n{fields}\n---\n\nWhy.\n".encode()
    return parse_entry("t.md", data, "decision", adr=adr).unwrap().warnings


@pytest.mark.parametrize(
    ("fields", "key"),
    [
        *((f"{name}: [src/**]", "paths") for name in ("pahts", "pathes", "pths", "patjs")),
        *((f"{name}: rejected", "status") for name in ("stauts", "stats")),
        *((f"{name}: [old]", "supersedes") for name in ("supersede", "superceeds")),
        ("superseeded-by: new", "superseded_by"),
    ],
)
def test_a_misspelt_key_that_changes_what_binds_is_an_error_and_in_an_adr_a_warning(fields, key):
    for adr, severity in ((False, "error"), (True, "warning")):
        [found] = find_problems(fields, adr=adr)
        assert (found.severity, found.line) == (severity, 3) and f"write `{key}`" in found.message


@pytest.mark.parametrize(
    "fields",
    [
        *("path: src/**", "supercedes: old", "parts: [a/b]", "patch: a.diff", "pahts: []"),
        *(
            "stats: 3",
            "state: accepted",
            "stats: accepted",
            "superseded: 2024",
            "superseded_on: 2024",
        ),
        *("paths: [a]\npahts: [b]", "status: proposed\nstauts: rejected"),
    ],
)
def test_a_teams_own_key_passes(fields):
    assert not find_problems(fields)


def test_state_is_the_status_of_an_adr_and_a_mistake_in_a_store():
    assert not find_problems("state: rejected", adr=True)
    assert "write `status`" in find_problems("state: rejected")[0].message
