import os

import pytest

import kontext
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.session import open_session
from kontext.app.sharing.inheritance import read_inheritance
from kontext.domain.routing.confinement import Effect
from tests.repos import add_submodule, commit, entry, git, new_repo

SUBJECTS = {
    "cited": "Prices are integer cents.",
    "mentioned": "A `ThumbnailCropper` makes them.",
    "history": "Mail goes through the outbox.",
    "neighbours": "A flag has an owner.",
    "words": "Each webhook payload has an HMAC signature.",
}
RECORDS = {
    f"peps/pep-{number:04}.md": f"# {kind}\n\nStatus: Accepted\n\n## Decision\n\n{body}\n"
    for number, (kind, body) in enumerate(SUBJECTS.items(), 101)
}


def make_heir(folder, how, records):
    source = new_repo(folder / "handbook", records)
    root = new_repo(folder / "service", entry("own", "Own", "own/**"))
    if how == "pin":
        add_submodule(root, source, "org")
        commit(root, "Inherit", {".ai/kontext.toml": '[[inherit]]\nfrom = "org"\n'})
        git(root, "submodule", "deinit", "--force", "org")
    else:
        for each in (source, root):
            git(each, "remote", "add", "origin", f"https://git.example.com/acme/{each.name}")
    return root


@pytest.mark.parametrize("how", ["pin", "next door"])
def test_every_signal_links_an_inherited_entry(tmp_path, how):
    root = make_heir(tmp_path, how, RECORDS)
    commit(root, "Do as PEP 103 says", {"history/a.py": "size = 1\n"})
    files = {
        "cited/a.py": "# PEP 101\n",
        "mentioned/a.py": "class ThumbnailCropper:\n    pass\n",
        "words/a.py": "check(webhook, payload, hmac, signature)\n",
    }
    commit(root, "Add", files)
    commit(root, "Add", {f"neighbours/{n}.py": "# PEP 104\n" * (n != "a") for n in "abcd"})
    workspace = kontext.open(root).unwrap()
    for kind in SUBJECTS:
        first = workspace.brief([f"{kind}/a.py"]).unwrap().related[0]
        assert (first.title, first.because[0].kind) == (kind, kind)
    assert [each.title for each in workspace.why("history/a.py").unwrap().entries] == ["history"]


@pytest.mark.parametrize("how", ["pin", "next door"])
def test_a_hook_out_of_time_leaves_a_source_to_the_next_and_never_has_a_part(tmp_path, how):
    records = {f"adr/{n:04}-rule.md": "# Rule\n\nStatus: Accepted\n" for n in range(1, 251)}
    root = make_heir(tmp_path, how, records)

    def count_inherited(seconds):
        session = open_session(root, os.environ).unwrap()._replace(indexing_seconds=seconds)
        with Call(session, Effect.READ) as call:
            call.began -= 3600
            found = read_inheritance(call, read_knowledge(call, call.home))
            assert len(found.heir.catalog.entries) == 1
            return [len(source.catalog.entries) for source in found.sources]

    assert [count_inherited(1), count_inherited(1)] == [[], []]
    assert count_inherited(1 if how == "pin" else None) == [250]


def test_why_lists_an_inherited_entry_once_though_its_own_commits_cite_it(tmp_path):
    file, text = "adr/0004-cents.md", "# Cents\n\nStatus: Accepted\n"
    root = make_heir(tmp_path, "next door", {file: text})
    commit(tmp_path / "handbook", "Clarify ADR-4", {file: text + "\nAlways.\n"})
    why = kontext.open(root).unwrap().why("kx:../handbook/0004-cents").unwrap()
    assert [each.file for each in (*why.entries, *why.related)] == [file]
