import pytest

from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.record_reader import read_record
from kontext.domain.records.editing.in_place import mark_retired
from kontext.domain.records.entry import STATUSES
from kontext.domain.records.languages import list_spellings
from kontext.domain.records.status.statements import recognize_status
from tests.properties.records.test_adr import REST, read


@pytest.mark.parametrize("status", STATUSES)
def test_every_word_of_the_table_has_its_meaning(status):
    for word in list_spellings(status):
        assert {
            recognize_status(word),
            recognize_status(f"✅ **{word.upper()}** (2024-01-02)"),
        } == {status}


@pytest.mark.parametrize(
    ("head", "status", "successors"),
    [
        ("## Status\n\nAccepted\n\nSuperseded by [8. X](0008-x.md)", "superseded", ["0008-x"]),
        ("## Status\n\nAccepted. Superseded by ADR-8", "superseded", ["8"]),
        ("## Status\n\nAccepted\n\nSuperseded [8](0008-x.md)", "superseded", ["0008-x"]),
        ("## Status\n\nAccepted\n\nSuperseded [6](0006-x.md)", "accepted", []),
        ("## Status\n\nAccepted\n\nSuperseded designs are in ADR-8.", "accepted", []),
        ("## Status\n\nAccepted\n\nSuperseded by events, the cron job went.", "accepted", []),
        ("## Status\n\nAccepted\n\nSuperseded by ADR-8 for reads only", "accepted", ["8"]),
        ("## Status\n\nAccepted (its limit superseded by ADR-8)", "accepted", ["8"]),
        ("## Status\n\nSuperseded by:\n\n- [X](0008-x/README.md)", "superseded", ["0008-x"]),
        ("## Status\n\nSuperseded (see ADR-8)", "superseded", ["8"]),
        ("- Status: superseded by\n  [8](0008-x.md)", "superseded", ["0008-x"]),
        ("- Status: accepted\n- Superseded by: ADR-8", "superseded", ["8"]),
        ("- Status: accepted\n- Superseded by: https://a.test/0008-x.md", "superseded", ["0008-x"]),
        ("- Status: accepted\n- Superseded by: N.A.", "accepted", []),
        ("## Status\n\nAkzeptiert\n\nErsetzt durch ADR-8", "superseded", ["8"]),
        ("## Status\n\nAkzeptiert\n\nErsetzt ADR-6", "accepted", []),
        ("## Статус\n\nЗаменено на ADR-8", "superseded", ["8"]),
        ("## 状态：已被 ADR-8 取代", "superseded", ["8"]),
        ("- ステータス: [ADR-8](0008-x.md) により置き換え", "superseded", ["0008-x"]),
        ("## 상태 (Status)\n\nADR-8로 대체됨", "superseded", ["8"]),
        ("## Status\n\nNicht akzeptiert", "Nicht akzeptiert", []),
        ("## ステータス\n\n採用しない", "採用しない", []),
        ("## 🚦 Status\n\nShelved", "Shelved", []),
        ("## :memo: Estado / Status\n\nRechazada", "rejected", []),
        ("📌 **Statut** : rejeté", "rejected", []),
        ("## Staða\n\nRejected", "rejected", []),
        ("Why we cache.\n\n> Status: Shelved", "Shelved", []),
        ("## Status\n\n> **Rejected**", "rejected", []),
        ("## Status\n\n> Proposed, accepted or rejected: write one of them here.", "accepted", []),
        ("> Status: proposed | rejected", "accepted", []),
        ("## Statut de la décision\n\nSuspendu", "Suspendu", []),
        ("## 当前状态\n\n搁置", "搁置", []),
        ("## Status codes\n\nWe return 429 when the queue is full.", "accepted", []),
        ("## Status\n\n❌", "❌", []),
        ("> **Date:** 2024-01-01 | **Status:** Shelved", "Shelved", []),
        ("> Status:\n> Rejected", "rejected", []),
        ("**Status** - Rejected", "rejected", []),
        ("<b>Status:</b> Rejected", "rejected", []),
        ("The HTTP status: gone", "accepted", []),
        ("## Metadaten\n\n- Status: Abgelehnt", "rejected", []),
        ("## Status\n\n- 2023-01-01 Proposed\n- 2023-02-01 Accepted", "accepted", []),
        (
            "## Status\n\n- 2024-01-02: Superseded by ADR-8\n- 2023-01-01: Accepted",
            "superseded",
            ["8"],
        ),
        ("## Status\n\nAccepted\n\nDeprecated on 2024-01-02.", "deprecated", []),
        ("## Status\n\nAccepted\n\n- 2023-01-01 Draft\n- 2023-01-05 Proposed", "accepted", []),
        ("## Status\n\nAccepted\n\n2024-01-02: Superseded by ADR-8 for reads only", "accepted", []),
        ("## Status\n\n> Rejected because it costs too much.", "rejected", []),
        ("> Status: one of proposed, accepted, rejected", "accepted", []),
        ("`Status: Shelved`", "Shelved", []),
        ("Date: 2024-01-02\n\n`Rejected`", "rejected", []),
        ("> [!WARNING]\n> **Deprecated**: use the queue.", "deprecated", []),
        ("> **Note:** Superseded by [8](0008-x.md)", "superseded", ["0008-x"]),
        ("**Rejected:** Redis, as it costs too much.", "accepted", []),
        ("We cache.\n\nDeprecated: the `--fast` flag.", "accepted", []),
        ("## Status\n\n### Rejected", "rejected", []),
        ("## Status\n\nAccepted, then reverted", "deprecated", []),
        ("## Status\n\nAccepted\n\n> Superseded by [8](0008-x.md)", "superseded", ["0008-x"]),
        ("## Status\n\nAccepted\n\n> Superseded by [ADR-8](0008-example.md)", "accepted", []),
        ("## Status\n\nAccepted\n\n> Write:\n> Superseded by [8](0008-x.md)", "accepted", []),
        ("## Status\n\nActive review", "proposed", []),
        ("## Status\n\nAccepted\n\n⚠️ Superseded by ADR-8", "superseded", ["8"]),
        ("## Statut\n\nRemplacé par l'ADR-8", "superseded", ["8"]),
    ],
)
def test_a_stated_status_holds(head, status, successors):
    entry = read(f"# 7. Cache\n\n{head}{REST}")
    assert (entry.status, entry.superseded_by) == (status, successors)


@pytest.mark.parametrize("title", ["", "title: T\n"])
@pytest.mark.parametrize(
    "stated", ["meta:\n  status: obsolete", "adr: {status: obsolete, n: 7}", "deprecated: true"]
)
def test_a_site_generators_status_holds(title, stated):
    assert read(f"---\n{title}{stated}\n---\n# T").status == "deprecated"
    assert read(f"---\n{title}status: accepted\n{stated}\n---\n# T").status == "accepted"


@pytest.mark.parametrize("sidecar", [b"\0", b"title: T\nstatus withdrawn\n", FileError.IS_LINK])
def test_a_record_whose_sidecar_cannot_be_read_is_not_taken_for_accepted(sidecar):
    folder = EntryFolder("keps", "decision", holds_adrs=True)
    record = read_record("keps/7-t/README.md", b"# T\n", folder, sidecar)
    assert record.entry is None
    assert "YAML file beside it" in record.findings[0].message


@pytest.mark.parametrize("key", ["files", "globs", "applyTo", "affects"])
def test_other_tools_keys_mean_paths(key):
    assert read(f"---\nestado: aceptado\n{key}: src/**, *.sql\n---\n# T").paths == [
        "src/**",
        "*.sql",
    ]
    assert read(f"---\npaths: a\n{key}: b\n---\n# T").paths == ["a"]


ELSEWHERE = [
    "<table>\n<tr><td> Owner </td><td> Ann </td>\n<tr><td> Status </td><td> Draft </td></tr>",
    "<table>\n  <tr>\n    <th>Status</th>\n    <td>\n      <b>Draft</b>\n    </td>\n  </tr>",
    "<table><tr><th>Owner</th><th>Status</th></tr>\n<tr><td>Ann</td><td>Draft</td></tr></table>",
    "<h2>Status</h2>\nDraft",
    '!!! note "Status"\n    Draft',
    "```yaml\nAuthor: Ann\nStatus: Draft\n```",
    "## Status\n\n```\nDraft\n```",
    "1. Context:\n   * Two ways:\n2. Status:\n   * Draft",
]


@pytest.mark.parametrize("head", ELSEWHERE)
def test_a_status_in_html_a_fence_or_a_list_is_read_and_edited_in_place(head):
    text = f"# 7. Cache\n\n{head}{REST}"
    assert read(text).status == "proposed"
    edited = mark_retired("adr/0007-cache.md", text.encode(), "2026-01-02", "", adr=True).unwrap()
    assert edited.decode().startswith(text.replace("Draft", "Deprecated"))


@pytest.mark.parametrize(
    "head",
    [
        "<table><tr><th>Way</th><th>Status</th></tr><tr><td>A</td><td>Rejected</td></tr>"
        "<tr><td>B</td><td>Draft</td></tr></table>",
        "<table></table>",
        "```yaml\nstatus: rejected\n```",
        "A reply looks like this:\n\n```yaml\ndate: 2026-01-02\nstatus: rejected\n```",
        "1. Status:\n2. Rejected",
    ],
)
def test_the_status_of_something_else_decides_nothing(head):
    assert read(f"# 7. Cache\n\n{head}{REST}").raw_status == ""


@pytest.mark.parametrize(
    ("tag", "status", "successors"),
    [
        ("[SUPERSEDED BY ADR-8]", "superseded", ["8"]),
        ("[Superseded by ADR-8] for now ✅", "superseded", ["8"]),
        ("[Abgelehnt]", "rejected", []),
        ("[PLANNED - after the move]", "PLANNED - after the move", []),
        ("[Draft mode]", "accepted", []),
    ],
)
def test_a_tag_in_the_title_is_its_status(tag, status, successors):
    entry = read(f"# 7. Cache {tag}{REST}")
    assert (entry.status, entry.superseded_by) == (status, successors)


@pytest.mark.parametrize("stated", ["Draft", "Waiting for a budget"])
def test_nothing_in_an_archive_is_active(stated):
    text = f"# T\n\nStatus: {stated}\n".encode()
    record = read_record("adr/archive/7-t.md", text, EntryFolder("adr", "decision", True))
    assert record.entry.status == "deprecated"


@pytest.mark.parametrize(
    ("implementation", "status"),
    [("superseded", "superseded"), ("abandoned", "rejected"), ("pending", "accepted")],
)
def test_an_accepted_record_ends_with_its_implementation(implementation, status):
    text = f"---\nstatus: accepted\nimplementation: {implementation}\n---\n# Cache\n"
    folder = EntryFolder("adr", "decision", holds_adrs=True)
    assert read_record("adr/0007-x.md", text.encode(), folder).entry.status == status


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("# Meta\n\n- RFC Name: Warm caches\n- Status: Draft\n\n# Summary\n", "Warm caches"),
        ("# **Meta**\n\n- Name: Warm caches\n- Status: Draft\n", "Warm caches"),
        ("# RFC Template\n\nStatus: Draft\n", "Cache pages"),
        ("Title: Warm caches\nStatus: Draft\n\n## Checklist\n", "Warm caches"),
        ("Status: Draft\n\n## Problem\n\nIt is slow.\n", "Cache pages"),
    ],
)
def test_the_heading_of_a_first_section_is_no_title(text, title):
    folder = EntryFolder("rfcs", "decision", holds_adrs=True)
    entry = read_record("rfcs/rfc-007-cache-pages.md", text.encode(), folder).entry
    assert (entry.title, entry.status) == (title, "proposed")


def test_the_fields_under_meta_are_no_summary():
    what = "Caches are warmed before each deploy."
    text = f"# Meta\n- Name: Warm\n- Start Date: 2024-01-02\n- Status: Done\n\n# What\n\n{what}\n"
    folder = EntryFolder("rfcs", "decision", holds_adrs=True)
    assert read_record("rfcs/0007-x.md", text.encode(), folder).entry.summary == what


@pytest.mark.parametrize(
    ("statement", "status"),
    [
        ("Filed, 2024-01-02; Approved 2024-02-03", "accepted"),
        ("Accepted 2024-01-02; withdrawn on 2024-02-03.", "rejected"),
        ("Superseded (2024-02-03); Accepted (2024-01-02)", "superseded"),
        ("Accepted 2024-01-02; Reviewed 2024-02-03", "accepted"),
        ("Accepted 2024-01-02; rejected 2024-02-03 for the app", "accepted"),
        ("Filed 2024-01-02; Parked 2024-02-03", None),
        ("Depreciated", "deprecated"),
    ],
)
def test_the_latest_of_dated_steps_decides(statement, status):
    assert recognize_status(statement) == status


PROSE = "Each worker polls the queue twice a second and keeps its own cache."


@pytest.mark.parametrize(
    ("text", "is_stated"),
    [
        (f"## Current status\n\n{PROSE}", False),
        ("## Design\n" + "\nText.\n" * 30 + f"\n### Status\n\n{PROSE}", False),
        (f"## Status\n\n{PROSE}", True),
        (f"### Status\n\n{PROSE}", True),
        ("## Current status\n\nShelved", True),
        ("## Current status\n\nThe team no longer works that way in any service.", True),
        ("## Current status\n\nAfter the outage in May the plan was abandoned.", True),
    ],
)
def test_prose_about_the_software_is_no_status(text, is_stated):
    folder = EntryFolder("adr", "decision", holds_adrs=True)
    entry = read_record("adr/0007-x.md", f"# X\n\n{text}\n".encode(), folder).entry
    assert bool(entry.raw_status) == is_stated


def test_a_title_that_only_repeats_the_files_name_yields_to_the_heading():
    text = "---\ntitle: QIP0007\n---\n# QIP 7 - Warm caches\n\nStatus: Draft\n"
    folder = EntryFolder("rfcs", "decision", holds_adrs=True)
    assert read_record("rfcs/QIP0007.md", text.encode(), folder).entry.title == "Warm caches"
