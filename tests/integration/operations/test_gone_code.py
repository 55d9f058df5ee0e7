"""A record whose code was deleted is marked, and any sign of life counts for it."""

import pytest

import kontext
from tests.repos import commit, git, new_repo

FAX = "`FaxGateway` in `legacy/fax.py` holds each fax until midnight."
SYMBOL = "`FaxGateway` holds each fax until midnight."
CODE = "class FaxGateway:\n    hour = 0\n    queue = []\n"


def list_marks(root, decision, after, before=("legacy/fax.py",)):
    record = {
        "docs/adr/0002-faxes.md": f"# Faxes\n\nStatus: accepted\n\n## Decision\n\n{decision}\n"
    }
    new_repo(root, record | dict.fromkeys(before, CODE) | {"src/main.py": "size = 1\n"})
    git(root, "rm", "-q", "--ignore-unmatch", "legacy/fax.py")
    commit(root, "Tidy", {"README.md": "FaxGateway was here.\n", **after})
    [entry] = kontext.open(root).unwrap().log().unwrap().entries
    return list(entry.marks)


@pytest.mark.parametrize("decision", [FAX, SYMBOL])
def test_a_record_whose_code_was_deleted_is_marked_until_it_is_back(tmp_path, decision):
    assert list_marks(tmp_path, decision, {}) == ["code gone"]
    commit(tmp_path, "Fax again", {"src/main.py": CODE})
    assert not kontext.open(tmp_path).unwrap().log().unwrap().entries[0].marks


@pytest.mark.parametrize(
    ("decision", "after"),
    [
        (FAX, {"src/main.py": "from vendor import FaxGateway\n"}),
        (FAX, {"src/main.py": "# ADR-0002\n"}),
        (FAX, {"src/fax.rs": "fn main() {}\n"}),
        (FAX + " So does `src/main.py`.", {}),
        ("`legacy/fax.py` holds each fax until midnight.", {"src/telex.py": CODE}),
        (SYMBOL, {"src/main.py": "from vendor import FaxGateway\n"}),
        (SYMBOL, {"legacy/fax.py": CODE.replace("FaxGateway", "FaxSender")}),
        ("We will remove `legacy/fax.py`.", {}),
        ("Queues are bounded, such as the one in `legacy/fax.py`.", {}),
    ],
)
def test_a_record_that_may_be_alive_is_not_marked(tmp_path, decision, after):
    assert list_marks(tmp_path, decision, after) == []


@pytest.mark.parametrize("decision", [FAX, SYMBOL])
def test_code_that_was_never_here_is_not_gone(tmp_path, decision):
    assert list_marks(tmp_path, decision, {}, before=()) == []
