"""Records and rules files where teams really keep them."""

import re

import pytest

from tests.integration.operations.test_store import ADR, listed
from tests.integration.program import answer, kontext
from tests.repos import commit, git, new_repo, save

ONE, TWO = ADR.format(1, "One", "Accepted"), ADR.format(2, "Two", "Accepted")
RST = "1. One\n======\n\nStatus\n------\n\nAccepted\n"


def promoted(root, *options):
    return answer(root, "capture", "--kind", "decision", "--title", "New", "--promote", *options)


def test_every_document_is_a_record_or_is_said_to_be_passed_over(tmp_path):
    records = {
        "docs/adr/0001-one.md": ONE,
        "docs/adr/0002-two/README.md": TWO,
        "docs/adr/archive/0001-old.md": ONE,
        "docs/adr/unnumbered.md": "# U\n\nStatus: shelved\n",
        "rfcs/0010-a/README.md": "# A\n\n**Status:** implementable\n",
        "rfcs/storage/11-alone.md": "# B\n\n**Status:** parked\n",
    }
    others = {
        "docs/adr/README.md": "# Records\n",
        "docs/adr/0002-two/figures.md": "# Figures\n\nStatus: draft\n",
        "docs/adr/0003-three.docx": "x",
        "docs/adr/reviews/ADR-001.md": ONE,
        "docs/plans/ADR-001-plan.md": "# ADR-001 plan\n\nStatus: draft\n",
    }
    folders = ["tests/data/adr", "archive/docs/adr", "notes/minutes"]
    root = new_repo(tmp_path, records | others | {f"{f}/ADR-001-x.md": ONE for f in folders})
    found, status = listed(root, "--all"), answer(root, "status")
    assert set(found) == set(records)
    assert found["docs/adr/archive/0001-old.md"]["status"] == "deprecated"
    assert {each["path"] for each in status["passed_over"]} == {*others, *folders}
    assert "0001-one" in answer(root, "read", "1")["text"]


def test_a_lone_record_counts_and_a_second_name_for_it_is_no_problem(tmp_path):
    records = {"adr/0001-a.md": "# A\n\n## Decision\n\nSo.", "rfcs/0002-b.md": "Status: parked\n"}
    root = new_repo(tmp_path, records)
    (root / "adr/0001-old-name.md").symlink_to("0001-a.md")
    status = answer(root, "status")
    assert (set(listed(root)), status["problems"]) == (set(records), [])
    assert [each["path"] for each in status["passed_over"]] == ["adr/0001-old-name.md"]


def test_a_status_beside_a_proposal_is_read_and_followed(tmp_path):
    record, sidecar = "keps/node/2400-swap/README.md", "keps/node/2400-swap/kep.yaml"
    text = "# KEP-2400: Swap\n\n## Status\n\nThe node's status gains a field.\n"
    root = new_repo(tmp_path, {record: text, sidecar: "status: provisional\nstage: alpha\n"})
    assert listed(root)[record]["status"] == "proposed"
    save(root, {sidecar: "stage: alpha\nstatus: withdrawn\n"})
    assert listed(root, "--all")[record]["status"] == "rejected"


def test_a_series_is_read_past_its_zeros(tmp_path):
    records = {"design/099-a.md": ONE, "design/100-b.md": TWO, "peps/pep-3107.rst": RST}
    records["text/1000-c.md"] = "---\nstage: discontinued\n---\n# C\n"
    others = {"peps/pep-3107/README.rst": "Figures\n=======\n", "adr/0000-vorlage.md": ONE}
    root = new_repo(tmp_path, records | others | {"rfcs/0001-x.md": "# No status\n"})
    assert set(listed(root, "--all")) == set(records)
    assert "rfcs" in {each["path"] for each in answer(root, "status")["passed_over"]}


def test_one_setting_adds_and_excludes_folders(tmp_path):
    files = {"design/queue.md": "# Queue mail\n", "docs/adr/0001-a.md": ONE}
    files |= {"docs/adr/old/0002-b.md": TWO, "other/adr/0001-c.md": ONE}
    setting = '[store]\nrecords = ["design", "!docs/adr/old", "!other"]\n'
    root = new_repo(tmp_path, files | {".ai/kontext.toml": setting})
    assert set(listed(root)) == {"design/queue.md", "docs/adr/0001-a.md"}


def test_the_setting_can_name_the_root(tmp_path):
    files = {"queue.md": ONE, "mail.md": TWO, "notes.md": "# Notes\n", "src/cache.md": ONE}
    root = new_repo(tmp_path, files | {"README.md": "# Hello\n\nStatus: beta\n"})
    assert not listed(root)
    save(root, {".kontext.toml": '[store]\nrecords = ["."]\n'})
    assert set(listed(root)) == {"queue.md", "mail.md"}
    assert answer(root, "status")["problems"] == []
    assert promoted(root) and len(listed(root)) == 3


def test_a_broken_record_is_named_and_a_vague_date_is_not(tmp_path):
    vague = ONE.replace("\n\n", "\n\nDate: January, 2026\n\n", 1)
    broken = "= Two\n\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"
    root = new_repo(tmp_path, {"adr/0001-a.md": vague, "adr/0002-b.adoc": broken})
    [problem] = answer(root, "status")["problems"]
    assert "adr/0002-b.adoc:3" in problem["message"]
    assert set(listed(root)) == {"adr/0001-a.md"}


@pytest.mark.parametrize(
    ("old", "text", "new"),
    [
        ("docs/adr/ARCH-0001-one.md", ONE, "docs/adr/ARCH-0002-new.md"),
        ("docs/adr/0001-one/index.md", ONE, "docs/adr/0002-new/index.md"),
        ("docs/decisions/0001-one.rst", RST, "docs/decisions/0002-new.rst"),
        ("0001-one.md", ONE, "0002-new.md"),
    ],
)
def test_a_promoted_record_joins_the_series_and_supersedes_in_it(tmp_path, old, text, new):
    root = new_repo(tmp_path, {old: text})
    [entry] = promoted(root, "--supersedes", "1")["entries"]
    assert entry["file"] == new
    assert listed(root, "--all")[old]["superseded_by"] == [entry["ref"]]
    commit(root, "Decide anew")
    assert "New" in answer(root, "read", "2")["text"]
    assert not answer(root, "inbox")["items"]


def test_a_subfolders_series_sets_no_example(tmp_path):
    root = new_repo(tmp_path, {"adr/ADR-0001-a.md": ONE, "adr/web/ADR-Web-0002-b.md": TWO})
    assert promoted(root)["entries"][0]["file"] == "adr/ADR-0003-new.md"


@pytest.mark.parametrize("has_store", [True, False])
def test_of_two_folders_the_one_written_to_last_is_chosen(tmp_path, has_store):
    files = {"upstream/adr/0001-a.md": ONE, "upstream/adr/0002-b.md": TWO}
    root = new_repo(tmp_path, files | ({".ai/kontext.toml": ""} if has_store else {}))
    commit(root, "Decide", {"docs/fork/adr/0001-c.md": ONE})
    if not has_store:
        assert answer(root, "init")["adopted"] == "docs/fork/adr"
    result = promoted(root)
    assert result["entries"][0]["file"] == "docs/fork/adr/0002-new.md"
    assert any("written to last" in note["message"] for note in result["notes"]) == has_store


def test_a_sparse_checkout_reads_records_outside_its_cone(tmp_path):
    root = new_repo(tmp_path, {"src/a.py": "", "docs/adr/0001-one.md": ONE, ".ai/kontext.toml": ""})
    git(root, "sparse-checkout", "set", "src", ".ai")
    assert listed(root)["docs/adr/0001-one.md"]["marks"] == []
    assert "That." in answer(root, "read", "1")["text"]


def test_an_exclusion_is_captured_as_one(tmp_path):
    root = new_repo(tmp_path, {"src/a.py": "", "src/gen/b.py": "", ".ai/kontext.toml": ""})
    [entry] = promoted(root / "src", "--path", "./**", "--path", "!gen/**")["entries"]
    assert entry["paths"] == ["src/**", "!src/gen/**"]
    assert not answer(root, "brief", "--focus", "src/gen/b.py")["governing"]
    assert not answer(root, "check")["problems"]


def test_each_hosts_rules_apply_by_its_own_field(tmp_path):
    def rule(fields):
        return f"---\n{fields}\n---\nDo so.\n"

    applying = {
        "GEMINI.md": "x",
        ".cursorrules": "x",
        "web/AGENTS.override.md": "x",
        "web/.cursor/rules/a.mdc": rule("globs: app/**"),
        ".kiro/steering/a.md": rule("inclusion: fileMatch\nfileMatchPattern: '*.tsx'"),
        ".windsurf/rules/a.md": rule("trigger: always_on\nglobs: '*.py'"),
        ".clinerules/a.md": rule("paths:\n  - web/**"),
        "team/shared/a.md": "x",
    }
    others = {
        "api/.claude/rules/b.md": "x",
        "web/.claude/rules/b.md": rule("paths: ['**/*.tsx', '!app/**']"),
        ".clinerules/workflows/b.md": "x",
        ".kiro/steering/b.md": rule("inclusion: manual"),
        ".windsurf/rules/b.md": rule("trigger: glob\nglobs: '*.py'"),
    }
    root = new_repo(tmp_path / "app", applying | others | {"web/app/form.tsx": ""})
    save(tmp_path, {"outside.md": "x"})
    (root / ".claude").mkdir()
    links = {".claude/rules": "../team/shared", "CLAUDE.md": "GEMINI.md"}
    for link, target in (
        links | {"AGENTS.md": "../outside.md", "web/CLAUDE.md": "CLAUDE.md"}
    ).items():
        (root / link).symlink_to(target)
    commit(root, "Share the rules")
    for at in ((), ("--at", "HEAD")):
        text = answer(root, "brief", "--focus", "web/app/form.tsx", *at)["text"]
        assert set(re.findall(r"file:([^\s,@]+)", text)) == set(applying)


def test_proposals_are_found_by_the_name_of_their_series(tmp_path):
    records = ["cep-0007.md", "jep/201/README.md", "docs/decision-records-adrs/nr-1-x.md"]
    others = ["cep-0000.md", "notes/pep-484.md"]
    root = new_repo(tmp_path, dict.fromkeys(records + others, "# X\n\nStatus: Final\n"))
    assert set(listed(root)) == set(records)


def test_a_chapter_with_a_status_does_not_make_a_manual_a_folder_of_records(tmp_path):
    chapters = {
        "manual/01-intro.md": "# Intro\n",
        "manual/02-ui.md": "# UI\n\nStatus: active\n",
        "design/01-intro.md": "# Intro\n",
        "design/02-queue.md": "# Queue\n\nStatus: active\n\n## Decision\n\nOne queue.\n",
    }
    assert set(listed(new_repo(tmp_path, chapters))) == {"design/02-queue.md"}


def test_a_labelled_series_is_read_past_its_zeros(tmp_path):
    records = dict.fromkeys(["rfc-099-a.md", "rfc-100-b.md", "wips/wip-0001.md"], ONE)
    others = dict.fromkeys(["rfc-2024-01-02.md", "notes/rfc-2616.md"], ONE)
    assert set(listed(new_repo(tmp_path, records | others))) == set(records)


def test_dated_designs_at_the_top_are_records_if_they_state_a_status(tmp_path):
    records = dict.fromkeys(["designs/2024-01-02-a.md", "design/20240102.b.md"], ONE)
    others = {"designs/2024-01-03-c.md": "# C\n", "docs/design/2024-01-02-d.md": ONE}
    assert set(listed(new_repo(tmp_path, records | others))) == set(records)


def test_a_folder_that_is_named_and_titled_as_an_adr_needs_no_status(tmp_path):
    records = {"docs/net/adr002-tls/README.md": "---\ntitle: ADR 002 - TLS\n---\nUse it.\n"}
    others = {"docs/net/adr003-figures/README.md": "# Figures\n"}
    assert set(listed(new_repo(tmp_path, records | others))) == set(records)


def test_a_withdrawn_folder_and_a_sites_old_versions_hold_nothing_current(tmp_path):
    current, withdrawn = "rfcs/0001-a.md", "rfcs/withdrawn/0002-b.md"
    files = [current, withdrawn, "versioned_docs/version-1/adr/0001-a.md"]
    found = listed(new_repo(tmp_path, dict.fromkeys(files, ONE)), "--all")
    statuses = {file: entry["status"] for file, entry in found.items()}
    assert statuses == {current: "accepted", withdrawn: "rejected"}


def test_status_points_to_records_in_a_folder_that_nothing_suggests(tmp_path):
    records = dict.fromkeys(["doc/queue/index.md", "doc/mail.md", "doc/web/forms.md"], ONE)
    others = dict.fromkeys(
        ["guide/c.md", "tests/a.md", ".github/a.md", "templates/template.md"], ONE
    )
    others |= {
        "BLANK-ADR.md": ONE,
        "guide/a.md": "# A\n",
        "guide/b.md": "# B\n",
        "plans/a.md": "Status: draft\n",
    }
    root = new_repo(tmp_path, records | others)
    status = answer(root, "status")
    assert ([each["path"] for each in status["passed_over"]], status["entries"]) == (["doc"], 0)
    assert "[store] records" in kontext(root, "status").stdout
    save(root, {".ai/kontext.toml": '[store]\nrecords = ["doc"]\n'})
    assert (set(listed(root)), answer(root, "status")["passed_over"]) == (set(records), [])
    save(root, {".ai/kontext.toml": '[store]\nrecords = ["!doc"]\n'})
    assert ["excluded" in each["why"] for each in answer(root, "status")["passed_over"]] == [True]


def test_proposals_are_found_in_a_folder_for_each_stage(tmp_path):
    done, rejected = "docs/proposals-done/202401-a.md", "docs/proposals-rejected/202402-b.md"
    found = listed(new_repo(tmp_path, {done: ONE, rejected: TWO}), "--all")
    assert [found[file]["status"] for file in (done, rejected)] == ["accepted", "rejected"]


def test_status_points_to_a_series_that_states_no_status(tmp_path):
    series = [f"spec-000{number}/index.md" for number in range(3)]
    chapters = [f"book/part-0{number}.md" for number in range(3)]
    status = answer(new_repo(tmp_path, dict.fromkeys(series + chapters, "# A\n")), "status")
    assert [each["path"] for each in status["passed_over"]] == series


def test_proposals_are_found_by_the_label_of_their_series(tmp_path):
    records = {"wkep004/proposal.rst": RST, "open/QIP0002.md": TWO}
    records |= {"XIPs/XIP1200.md": "# A\n\nStatus: parked\n", "XIPs/rejected/XIP1201.md": TWO}
    others = ["notes/XIP1559.md", "plan/step001.md", "tips/tip1.md"]
    found = listed(new_repo(tmp_path, records | dict.fromkeys(others, ONE)), "--all")
    assert set(found) == set(records)
    assert found["XIPs/rejected/XIP1201.md"]["status"] == "rejected"


def test_a_jekyll_collection_of_records_is_read(tmp_path):
    assert set(listed(new_repo(tmp_path, {"_adr/4/index.md": ONE}))) == {"_adr/4/index.md"}


def test_status_names_each_dated_file_at_the_root_that_states_a_status(tmp_path):
    dated = {f"202403{day}-x.md": "# X\n\n* State: Cleared to build\n" for day in range(10, 25)}
    posts = {f"blog/2024-03-1{day}-x.md": "---\nstatus: published\n---\n# X\n" for day in range(4)}
    status = answer(new_repo(tmp_path, dated | posts), "status")
    assert {each["path"] for each in status["passed_over"]} == set(dated)


def test_templates_and_examples_are_no_decisions(tmp_path):
    records = ["0000-template-literals", "0004-example", "0005-template-example", "ADRXXX-use-nats"]
    others = ["ADRXXX-template", "DRNNN-template", "000-template-generic"]
    root = new_repo(tmp_path, {f"adr/{n}.md": ONE for n in [*records, *others, "0000-example"]})
    assert set(listed(root)) == {f"adr/{name}.md" for name in records}


def test_a_copy_of_a_folders_record_is_no_second_record(tmp_path):
    files = ["adr/0001-a/README.md", "adr/0001-a/index.md", "adr/0002-b/README.md"]
    root = new_repo(tmp_path, dict.fromkeys(files, ONE))
    assert set(listed(root)) == set(files[1:])
    assert [each["path"] for each in answer(root, "status")["passed_over"]] == files[:1]


def test_record_zero_is_no_record_if_its_title_says_template(tmp_path):
    text = "---\ntitle: ADR template\nstatus: draft\n---\n"
    root = new_repo(tmp_path, {"adr/0/index.md": text, "adr/7/index.md": text})
    assert set(listed(root)) == {"adr/7/index.md"}
    assert "template" in answer(root, "status")["passed_over"][0]["why"]
