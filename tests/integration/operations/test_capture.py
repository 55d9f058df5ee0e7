import shutil

import pytest

import kontext
from tests.integration.program import answer, error
from tests.repos import add_submodule, commit, entry, git, new_repo


def opened(root, **options):
    return kontext.open(root, **options).unwrap()


def capture(root, title, *paths, **options):
    return opened(root).capture("learning", title, "Because.", paths, **options).unwrap()


def titles(root, **options):
    return [item.title for item in opened(root).inbox(**options).unwrap().items]


@pytest.mark.parametrize(
    ("given", "owner", "kept"),
    [
        ("lib/invoice.py:2", "billing", "lib/invoice.py"),
        ("billing/lib", "billing", "/lib"),
        ("billing/lib/**", "billing", "lib/**"),
        ("billing", "billing", "**"),
        (".trees/topic/web/login.py", "topic", "web/login.py"),
        ("../sdk/client.py", "sdk", "/client.py"),
        ("*.sql", "app", "*.sql"),
        ("web", "app", "web"),
        ("/web", "app", "/web"),
    ],
)
def test_a_capture_goes_to_its_owner_in_that_owners_spelling(estate, given, owner, kept):
    made = capture(estate.app, "Found", given)
    assert (made.repo.root, made.paths, made.notes) == (str(getattr(estate, owner)), [kept], [])
    assert (made.moved, titles(getattr(estate, owner))) == (owner != "app", ["Found"])
    assert "Because." in answer(estate.app, "read", made.ref)["text"]


def test_a_capture_that_stays_says_why_and_which_dir_would_move_it(estate):
    cases = [
        (
            ["lib/invoice.py", "web/login.py"],
            ["billing/lib/invoice.py", "web/login.py"],
            "different owners",
            "dir: billing",
        ),
        (["theme/site.css"], ["theme/site.css"], "theme has no store", "dir: theme"),
        ([".trees/topic/web/new.py"], ["web/new.py"], "No file matches", "dir: .trees/topic"),
        ([".trees/topic/billing/lib"], ["billing/lib"], "not checked out", "submodule update"),
        (["NOTES.md"], ["NOTES.md"], "several submodules", "theme/NOTES.md"),
        ([str(estate.loose / "file.txt")], ["../loose/file.txt"], "in no checkout", "`dir`"),
    ]
    for given, kept, *said in cases:
        made = capture(estate.app, "Stays", *given)
        assert (made.moved, made.paths) == (False, kept)
        assert all(words in made.notes[0].message for words in said), made.notes
    assert capture(estate.app, "Sent", "theme/new.css", dir="theme").paths == ["/new.css"]
    assert opened(estate.loose).capture("note", "Lost", "", ["x.py"]).failure().code == "no_owner"


def test_bad_captures_are_refused_and_leave_nothing(estate):
    bad = {
        "unknown_kind": ["--kind", "rumour"],
        "not_found": ["--supersedes", "nope"],
        "other_checkout": ["--supersedes", "kx:billing/cents"],
        "limit": ["--body", "x" * 70_000],
        "bad_argument": ["--review-by", "01/02/2027"],
    }
    for code, flags in bad.items():
        assert (
            error(estate.app, "capture", "--kind", "note", "--title", "T", *flags)["code"] == code
        )
    assert titles(estate.app, all=True) == []


def test_secrets_are_redacted_and_related_entries_named(estate):
    key = "AKIA" + "Q7RT" * 4
    flags = ["--kind", "decision", "--title", f"Sessions use {key}", "--body", "-"]
    made = answer(estate.app, "capture", *flags, stdin=f"Key: {key}")
    assert [e["ref"] for e in made["related"]] == ["kx:sessions"] and made["notes"][0][
        "code"
    ] == "redacted"
    assert all(
        key.encode() not in file.read_bytes() for file in (estate.app / ".git/kontext").iterdir()
    )


def test_notes_reach_briefs_and_search_with_their_worktree_named(estate):
    made = capture(estate.app, "Passkeys need a fallback", ".trees/topic/web/login.py")
    text = opened(estate.app).brief(["web"]).unwrap().text
    assert f"{made.ref} [learning] Passkeys need a fallback (in worktree topic" in text
    assert made.ref not in opened(estate.app).brief(["billing"]).unwrap().text
    assert [hit.ref for hit in opened(estate.app).search("fallback").unwrap().hits] == [made.ref]
    assert (titles(estate.app), titles(estate.app, all=True)) == ([], ["Passkeys need a fallback"])
    assert opened(estate.app).prepare_commit().unwrap().candidates == []
    assert made.ref in opened(estate.app).promote([made.id]).failure().hint


def test_a_note_outlives_its_worktree_and_a_namesake_does_not_inherit_it(estate):
    git(estate.topic, "submodule", "update", "--init")
    capture(estate.topic, "Outer", "web")
    capture(estate.topic, "Inner", "billing/lib")
    git(estate.app, "worktree", "move", estate.legacy, estate.base / "moved")
    assert (titles(estate.app), titles(estate.billing)) == ([], [])
    git(estate.app, "worktree", "remove", "--force", estate.topic)
    git(estate.app, "worktree", "add", estate.topic, "topic")
    assert (titles(estate.app), titles(estate.billing)) == (["Outer"], ["Inner"])
    [orphan] = opened(estate.topic).inbox().unwrap().items
    assert orphan.root is None
    opened(estate.app).inbox("move", [orphan.id]).unwrap()
    assert (titles(estate.app), titles(estate.topic)) == (["Outer"], [])


def test_notes_survive_moving_the_clone_and_becoming_a_submodule(tmp_path):
    home = new_repo(tmp_path / "home", {".ai/kontext.toml": ""})
    origin = new_repo(tmp_path / "origin", {"a.py": ""})
    git(home, "clone", origin, "inner")
    capture(home / "inner", "Early", "a.py")
    add_submodule(home, origin, "inner")
    moved = shutil.move(home, tmp_path / "moved")
    assert titles(moved, all=True) == ["Early"]


def test_edit_move_drop_and_restore(estate):
    app, made = estate.app, capture(estate.app, "Rough", "billing/lib/new.py")
    assert capture(app, "Rough", "billing/lib/new.py").id == made.id
    answer(app, "inbox", "edit", made.id, "--title", "Polished", "--kind", "rule")
    [moved] = answer(app, "inbox", "move", made.id, "--to", "billing")["items"]
    assert (moved["kind"], moved["paths"], moved["ref"]) == (
        "convention",
        ["lib/new.py"],
        f"inbox:billing/{made.id}",
    )
    answer(app, "inbox", "drop", moved["ref"])
    assert (titles(estate.billing), titles(estate.billing, closed=True)) == ([], ["Polished"])
    answer(app, "inbox", "restore", moved["ref"])
    assert answer(estate.billing, "inbox", "show", made.id)["items"][0]["body"] == "Because."
    assert error(app, "inbox", "drop", "nope")["code"] == "not_found"


def test_every_change_is_confined_however_its_target_is_named(estate):
    commit(estate.sdk, "Check", entry("checked", "Checked", verify="touch ran"))
    note = capture(estate.app, "Theirs", "../sdk/client.py")
    own = capture(estate.app, "Ours")
    workspace = opened(estate.app)
    for dir in ("../sdk", str(estate.sdk), "billing/../../sdk", "exit", "tmp/stray"):
        attempts = [
            workspace.inbox(dir=dir),
            workspace.inbox("move", [own.id], to=dir),
            workspace.promote([note.id], dir=dir),
            workspace.prepare_commit(dir=dir),
            workspace.prepare_commit(retire=[f"kx:{dir}/checked"]),
            workspace.confirm([f"kx:{dir}/checked"]),
            workspace.verify(["checked"], dir=dir),
            workspace.trust([f"kx:{dir}/checked"], yes=True),
            workspace.capture("note", "T", promote=True, dir=dir),
        ]
        assert {attempt.failure().code for attempt in attempts} == {"outside_workspace"}, dir
    for path in ("../sdk/client.py", "exit/client.py"):
        assert (
            workspace.capture("note", "T", "", [path], promote=True).failure().code
            == "outside_workspace"
        )
    assert (titles(estate.sdk), titles(estate.app)) == (["Theirs"], ["Ours"])
    assert git(estate.sdk, "status", "--porcelain") == ""
    assert opened(estate.app, allow=[estate.sdk]).promote([note.ref]).unwrap().entries


def test_a_private_note_is_never_promoted_or_shown_outside(estate):
    made = answer(estate.sdk, "capture", "--kind", "note", "--title", "Mine", "--private")
    assert "private" in error(estate.sdk, "promote", made["id"])["message"]
    assert answer(estate.sdk, "prepare-commit")["candidates"] == []
    assert error(estate.app, "read", f"inbox:../sdk/{made['id']}")["code"] == "outside_workspace"
    assert "Mine" not in answer(estate.app, "brief", "--dir", "../sdk")["text"]


def test_related_has_paraphrases_on_its_paths_and_nothing_that_is_merely_there(tmp_path):
    files = entry("cents", "Store money as whole cents", "cart/**", "Floats drift.")
    files |= entry("badge", "The cart badge is blue", "cart/**")
    files |= entry("logs", "Logs are stored for a week", "ops/**")
    workspace = opened(new_repo(tmp_path, files | {"cart/sum.py": "", "ops/run.py": ""}))

    def file(title, path="cart/sum.py"):
        return workspace.capture("decision", title, "Agreed.", [path]).unwrap()

    assert [e.ref for e in file("Cart prices are saved in integer cents").related] == ["kx:cents"]
    first = file("Retry failed payments three times", "cart/**")
    assert first.related == [] == file("Retry failed payments three times", "cart/**").related
    again = file("A payment is retried at most thrice")
    assert [(e.ref, e.status) for e in again.related] == [(first.ref, "pending")]
    assert f"Related: {first.ref} [pending] Retry" in str(again)
    assert file("A payment is retried at most thrice", "ops/run.py").related == []
