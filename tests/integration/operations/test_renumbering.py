import os
import subprocess
from unittest.mock import patch

import pytest

import kontext
from tests.integration.operations.test_inherited_links import make_heir
from tests.repos import commit, git, new_repo, save

BODIES = {
    "retries": "A failed call is tried three times, and each pause is twice as long.",
    "cents": "Every price is a whole number, since floats drift in long sums.",
    "outbox": "Mail waits in a table until a worker has delivered it.",
}
RETRY = "# Wait longer after each failure (ADR-7)\n"


def record(file, title):
    return {f"docs/adr/{file}.md": f"# {title}\n\nStatus: Accepted\n\n{BODIES[title]}\n"}


def move(root, old, new, files=()):
    git(root, "mv", f"docs/adr/{old}.md", f"docs/adr/{new}.md")
    commit(root, "Move", files)


def cited(root, *files):
    workspace = kontext.open(root).unwrap()
    found = (workspace.brief([file]).unwrap().related for file in files)
    return [[e.title for e in each if e.because[0].kind == "cited"] for each in found]


@pytest.mark.parametrize("titled", [True, False])
def test_a_number_means_the_record_that_had_it_when_the_line_was_written(tmp_path, titled):
    old, moved, new = (
        ("0007-retries", "0009-retries", "0007-cents") if titled else ("ADR-7", "ADR-9", "ADR-7")
    )
    stale = dict.fromkeys(["left.py", "wrapped.py", "edited.py", "mended.py"], RETRY)
    split = "# The pauses between deliveries double, as ADR-7 has it\n"
    root = new_repo(tmp_path, record(old, "retries") | stale | {"whole.py": f"a = 1\n{split}"})
    commit(root, "Pause as ADR-7 says", {"said.py": "a = 1\n"})
    commit(root, "Pause\n\nDecision: 7", {"trailed.py": "a = 1\n"})
    move(root, old, moved, {"mended.py": RETRY.replace("7", "9")})
    assert cited(root, "left.py") == [["retries"]]
    commit(root, "Price as ADR-7 says", record(new, "cents") | {"new.py": "# No floats: ADR-7\n"})
    wrapped = "# Wait longer after each\n# failure (ADR-7).\n"
    commit(root, "Tidy", {"wrapped.py": wrapped, "whole.py": "a = 1\n", "part.py": split})
    save(root, {"edited.py": wrapped, "unsaved.py": "# ADR-7\n"})
    assert cited(root, *stale, "part.py") == [["retries"]] * 5
    assert cited(root, "new.py", "unsaved.py") == [["cents"]] * 2
    workspace = kontext.open(root).unwrap()
    assert "cited at line 1 by its former number" in workspace.brief(["left.py"]).unwrap().text
    for file in ("said.py", "trailed.py"):
        assert [each.title for each in workspace.why(file).unwrap().entries] == ["retries"]
        assert [each.title for each in workspace.brief([file]).unwrap().related] == ["retries"]


def test_records_that_swap_numbers_keep_the_comments_that_were_updated_with_them(tmp_path):
    price = "# Prices are whole numbers (ADR-8)\n"
    records = record("0007-retries", "retries") | record("0008-cents", "cents")
    root = new_repo(tmp_path, records | {"both.py": RETRY + price, "left.py": price})
    git(root, "mv", "docs/adr/0008-cents.md", "docs/adr/0007-cents.md")
    swapped = RETRY.replace("7", "8") + price.replace("8", "7")
    move(root, "0007-retries", "0008-retries", {"both.py": swapped})
    related = kontext.open(root).unwrap().brief(["both.py"]).unwrap().related
    lines = {each.title: each.because[0].detail for each in related}
    assert lines == {"retries": "cited at line 1", "cents": "cited at line 2"}
    assert cited(root, "left.py") == [["cents"]]


@pytest.mark.parametrize("is_mended", [True, False])
def test_a_shared_number_is_given_only_where_something_tells_the_records_apart(tmp_path, is_mended):
    root = new_repo(tmp_path, record("0007-cents", "cents") | {"first.py": "# ADR-7\n"})
    commit(root, "Add", record("0007-retries", "retries") | {"with.py": RETRY})
    commit(root, "Add", {"about.py": "# Sum cents, ADR-7\n", "vague.py": "# As in ADR-7\n"})
    move(
        root,
        "0007-retries",
        "0009-retries",
        {"with.py": RETRY.replace("7", "9")} if is_mended else {},
    )
    assert cited(root, "first.py", "with.py", "about.py") == [["cents"], ["retries"], ["cents"]]
    assert cited(root, "vague.py") == [["cents"] * is_mended]


def test_a_removed_record_cites_nothing_and_a_retitled_one_is_still_cited(tmp_path):
    records = record("0007-retries", "retries") | record("0008-outbox", "outbox")
    root = new_repo(tmp_path, records | {"old.py": RETRY, "mail.py": "# ADR-8\n"})
    move(root, "0008-outbox", "0008-deferred-mail")
    git(root, "rm", "docs/adr/0007-retries.md")
    commit(root, "Remove")
    commit(root, "Add", record("0007-cents", "cents") | {"new.py": "# ADR-7\n"})
    assert cited(root, "old.py", "mail.py", "new.py") == [[], ["outbox"], ["cents"]]


def test_an_inherited_number_is_read_as_the_source_had_it_at_the_time(tmp_path, monkeypatch):
    def set_year(year):
        for role in ("AUTHOR", "COMMITTER"):
            monkeypatch.setenv(f"GIT_{role}_DATE", f"{year}-01-01T00:00:00Z")

    set_year(2020)
    records = record("0007-retries", "retries") | record("0008-outbox", "outbox")
    root = make_heir(tmp_path, "next door", records | record("0001-mail", "outbox"))
    commit(root, "Add", {"old.py": RETRY})
    set_year(2021)
    move(source := tmp_path / "handbook", "0007-retries", "0009-retries")
    commit(source, "Add", record("0007-cents", "cents"))
    commit(root, "Add", {"new.py": "# No floats: ADR-7\n"})
    assert cited(root, "old.py", "new.py") == [["retries"], ["cents"]]
    citing = kontext.open(source).unwrap().why("kx:0009-retries").unwrap().cited_by
    assert [each.path for each in citing] == ["old.py"]


@pytest.mark.parametrize(("removed", "expected"), [("0007*", ["cents"]), ("*", [])])
def test_a_record_rewritten_under_its_number_is_cited_unless_all_were(tmp_path, removed, expected):
    records = record("0007-retries", "retries") | record("0008-outbox", "outbox")
    root = new_repo(tmp_path, records | {"old.py": RETRY})
    git(root, "rm", f"docs/adr/{removed}.md")
    commit(root, "Rewrite", record("0007-cents", "cents"))
    assert cited(root, "old.py") == [expected]


@pytest.mark.parametrize("name", ["0007-backoff", "0009-retries"])
def test_a_record_is_cited_before_its_move_is_committed(tmp_path, name):
    commit(root := new_repo(tmp_path), "Add", record("0007-retries", "retries") | {"old.py": RETRY})
    (root / "docs/adr/0007-retries.md").rename(root / f"docs/adr/{name}.md")
    assert cited(root, "old.py") == [["retries"]]
    git(root, "add", "--all")
    save(root, record("0010-outbox", "outbox"))
    assert cited(root, "old.py") == [["retries"]]


def test_a_new_record_has_no_line_dated_again(tmp_path):
    root = new_repo(tmp_path, record("0007-retries", "retries") | {"old.py": RETRY})
    move(root, "0007-retries", "0009-retries")
    blamed = []
    for added in (record("0007-cents", "cents"), record("0010-outbox", "outbox")):
        commit(root, "Add", added)
        with patch("subprocess.Popen", wraps=subprocess.Popen) as started:
            assert cited(root, "old.py") == [["retries"]]
        blamed.append(any("blame" in each.args[0] for each in started.call_args_list))
    assert blamed == [True, False]


def test_a_partial_clone_dates_a_line_by_its_file(tmp_path):
    origin = new_repo(tmp_path / "origin", record("0007-retries", "retries") | {"old.py": RETRY})
    move(origin, "0007-retries", "0009-retries")
    commit(origin, "Add", record("0007-cents", "cents") | {"new.py": "# ADR-7\n"})
    commit(origin, "Edit", {"old.py": f"{RETRY}a = 1\n", "new.py": "# ADR-7\na = 1\n"})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", origin.as_uri(), "clone")
    assert cited(tmp_path / "clone", "old.py", "new.py") == [[], ["cents"]]


@pytest.mark.parametrize("is_inherited", [False, True])
@pytest.mark.parametrize(
    ("interim", "title", "expected"),
    [("txt", "retries", ["retries"]), ("", "retries", ["retries"]), ("", "cents", [])],
    ids=["through another format", "deleted and restored", "deleted and replaced"],
)
def test_an_untitled_file_that_left_is_known_again_by_its_title(
    tmp_path, is_inherited, interim, title, expected
):
    first = record("ADR-7", "retries") | record("ADR-8", "outbox")
    root = make_heir(tmp_path, "next door", first) if is_inherited else new_repo(tmp_path, first)
    owner, file = tmp_path / "handbook" if is_inherited else root, "docs/adr/ADR-7.md"
    commit(root, "Add", {"old.py": RETRY})
    git(owner, *(("mv", file, "docs/adr/ADR-7.txt") if interim else ("rm", file)))
    commit(owner, "Take away")
    git(owner, "rm", "--ignore-unmatch", "docs/adr/ADR-7.txt")
    with patch.dict(os.environ, GIT_COMMITTER_DATE="2090-01-01T00:00:00Z"):
        commit(owner, "Bring", record("ADR-7", title))
    assert cited(root, "old.py") == [expected]
