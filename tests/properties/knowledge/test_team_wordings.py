"""Series, statuses and supersession as teams word them."""

import pytest

from kontext.domain.history.commit import Commit
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.membership import select_records
from kontext.domain.knowledge.record_reader import read_record
from kontext.domain.learning.documents import find_rule_leads
from kontext.domain.learning.history import select_promising_commits
from kontext.domain.links.citations import find_citations, get_citation_table
from kontext.domain.links.written_paths import build_file_tree
from kontext.domain.review.validation import Rivals

FOLDER = EntryFolder("docs/adr", "decision", holds_adrs=True, is_guess=True)
FULL = "# Push mail\n\nStatus: accepted\n\n## Decision\n\nWe push.\n"
BARE = "# Keep it short\n\n## Context\n\nIt grew.\n\n## Decision\n\nEach fits a line.\n"


def read(files):
    records = [read_record(f"docs/adr/{n}.md", text.encode(), FOLDER) for n, text in files.items()]
    return Catalog(select_records({FOLDER: records}))


def statuses(files):
    catalog = read(files)
    return {entry.id: catalog.status(entry) for entry in catalog.entries}


def test_only_its_own_series_makes_a_note_of_a_file():
    files = {"ARCH-004-push": FULL, "GEN-004-short-comments": BARE, "ARCH-004-review": BARE}
    assert set(statuses(files)) == {"ARCH-004-push", "GEN-004-short-comments"}


def test_a_number_is_resolved_within_its_series():
    files = {"ADR-003-a": FULL, "RFC-003-b": FULL, "ADR-004-c": "# C\n\nSupersedes ADR-003\n"}
    assert [id for id, status in statuses(files).items() if status != "accepted"] == ["ADR-003-a"]
    assert [entry.id for entry in read(files).namesakes("RFC-3")] == ["RFC-003-b"]


def test_a_shared_number_cites_both_records_and_is_reported():
    catalog = read({"0004-jobs": FULL, "0004-tenants": BARE, "0005-x": "# X\n"})
    assert len(find_citations("# ADR-0004", get_citation_table(catalog), "src/a.py")) == 2
    assert [len([*Rivals(catalog).find_conflicts(e)]) for e in catalog.entries] == [1, 1, 0]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("# B\n\n**Supersedes ADR-0001** on the narrow point of delay.", "accepted"),
        ("# B\n\nSupersedes ADR-0001\nwith respect to delay.", "accepted"),
        ("# B\n\nSupersedes ADR-0001 (Push mail) only for phones.", "accepted"),
        ("# B\n\nSupersedes ADR-0001 for phones.", "accepted"),
        ("# B\n\nSupersedes: ADR-0001 (only its delay)", "accepted"),
        ("---\nsupersedes: ADR-0001 (in part)\n---\n# B", "accepted"),
        ("# B\n\nSupersedes ADR-0001 for the reasons below.", "superseded"),
        ("# B\n\nSupersedes ADR-0001 on 2026-01-02.", "superseded"),
        ("# B\n\nSupersedes ADR-0001 and ADR-0007 (in part).", "superseded"),
    ],
)
def test_superseding_one_point_leaves_the_rest(text, status):
    assert statuses({"0001-push": FULL, "0002-b": f"{text}\n"})["0001-push"] == status


@pytest.mark.parametrize(
    ("name", "text", "status"),
    [
        ("0002-q", "# Q\n\nStatus: Superseded by ADR-3 on the point of size", "accepted"),
        ("0002-q", "# Q\n\n**Status:** settled", "accepted"),
        ("0002-q", "---\nstage: recommended\n---\n# Q", "accepted"),
        ("0002-q", "# Q\n\nStatus: recommended", "recommended"),
        ("queues", "# Q\n\n## Agreement\n\nBounded.", "accepted"),
        ("GH-XXXX-bound-queues", "# Q\n\nBounded.", "accepted"),
        ("GH-XXXX-short-title", "# Q\n\nWrite here.", None),
    ],
)
def test_a_teams_own_wording(name, text, status):
    assert statuses({"GH-0011-push": FULL, name: f"{text}\n"}).get(name) == status


@pytest.mark.parametrize(
    ("rule", "paths"),
    [
        ("Always update `docs/api.md` when `routes.py` changes.", [["src/routes.py"]]),
        ("If you change `src/routes.py`, always update `docs/api.md`.", [["src/routes.py"]]),
        ("When you update `src/routes.py` always update `docs/api.md`.", [["src/routes.py"]]),
        ("Always update `docs/api.md` when a route changes.", []),
        ("Never edit `docs/api.md` if you are unsure.", [["docs/api.md"]]),
    ],
)
def test_a_rule_is_scoped_to_what_sets_it_off(rule, paths):
    tree = build_file_tree(["docs/api.md", "src/routes.py"])
    assert [lead.paths for lead in find_rule_leads("AGENTS.md", f"- {rule}\n", tree)] == paths


@pytest.mark.parametrize(
    ("later", "stays"),
    [("Share one pool (#9)", False), ('Reland "Share one pool"', False), ("Name the pool", True)],
)
def test_a_revert_whose_change_was_made_again_is_no_lead(later, stays):
    revert = 'Revert "Share one pool (#7)"\n\nIt deadlocked, because two threads took the lock.'
    commits = [
        Commit(id * 40, message=message, date="2026-01-02", files=["src/pool.py"])
        for id, message in (("b", later), ("a", revert))
    ]
    assert (commits[1] in select_promising_commits(commits, set())) == stays
