import shutil

import pytest

import kontext
from kontext.domain.projects.context import REFERENCE_BYTES
from tests.repos import commit, git, new_repo, save


class Shelf:
    """A project in a checkout, and the text that its tasks are given."""

    def __init__(self, root):
        self.workspace = kontext.open(root).unwrap()
        self.project = self.workspace.project_create("Invoices").unwrap().project.id

    def add(self, path, **options):
        return self.workspace.project_add_asset(self.project, path, **options)

    def task(self, *assets):
        ids = [asset.id for asset in assets]
        return self.workspace.task_create(self.project, "Go", refs=ids).map(lambda it: it.task.id)

    def given(self, task):
        return [one.text for one in self.workspace.task_context(task).unwrap().references]

    def assets(self):
        return self.workspace.project_show(self.project).unwrap().project.assets


def forget(root, revision):
    git(root, "reset", "--hard", revision)
    git(root, "reflog", "expire", "--expire=now", "--all")
    git(root, "gc", "--prune=now")


@pytest.mark.parametrize("options", [(), ("--object-format=sha256",)])
def test_a_pin_survives_rewritten_history_a_replace_ref_and_a_moved_clone(tmp_path, options):
    root = new_repo(tmp_path / "before", options=options)
    pinned = commit(root, "Say", {"é a.md": "First.\n"})
    shelf = Shelf(root)
    asset = shelf.add("é a.md").unwrap().asset
    task = shelf.task(asset).unwrap()
    forget(root, "HEAD~")
    commit(root, "Say again", {"é a.md": "Second.\n"})
    git(root, "replace", asset.blob, "HEAD:é a.md")
    moved = kontext.open(root.rename(tmp_path / "after")).unwrap()
    reference = moved.task_context(task).unwrap().references[0]
    assert "First." in reference.text and reference.revision == pinned
    assert moved.project_show(shelf.project).unwrap().project.assets[0].has_newer


def test_a_pin_outlives_the_worktree_whose_submodule_held_it(estate):
    git(estate.topic, "submodule", "update", "--init", "billing")
    commit(estate.topic / "billing", "Draft", {"draft.md": "Only here.\n"})
    shelf = Shelf(estate.topic / "billing")
    asset = shelf.add("draft.md").unwrap().asset
    task = shelf.task(asset).unwrap()
    git(estate.app, "worktree", "remove", "--force", "--force", estate.topic)
    forget(estate.app, "HEAD")
    shelf.workspace = kontext.open(estate.app).unwrap()
    assert "Only here." in shelf.given(task)[0]
    assert (
        shelf.workspace.project_update(shelf.project, asset.id).failure().code
        == "no_latest_revision"
    )


def test_a_pin_moves_only_on_update_and_a_task_keeps_its_text_and_brief(estate):
    shelf = Shelf(estate.app)
    asset = shelf.add("billing/lib/invoice.py").unwrap().asset
    task = shelf.task(asset).unwrap()
    given = shelf.given(task)
    assert "two" in given[0] and "Money is integer cents" in given[1]
    commit(estate.billing, "Unrelated")
    assert not shelf.assets()[0].has_newer
    shutil.rmtree(estate.billing / ".ai")
    commit(estate.billing, "Change", {"lib/invoice.py": "changed\n"})

    again = shelf.add("lib/invoice.py", dir="billing").unwrap()
    assert (again.asset.id, again.asset.revision) == (asset.id, asset.revision)
    assert again.asset.has_newer and again.notes[0].code == "already_pinned"
    shelf.workspace.project_update(shelf.project, asset.id).unwrap()
    assert "changed" in shelf.given(shelf.task(asset).unwrap())[0]
    shelf.workspace.project_remove(shelf.project, asset.id).unwrap()
    assert shelf.given(task) == given and not shelf.assets()


def test_any_spelling_of_a_file_in_reach_can_be_pinned_and_a_sibling_is_left_untouched(estate):
    shelf = Shelf(estate.app)
    spellings = {
        "kx:billing/cents": "billing/.ai/decisions/cents.md",
        "kx:../sdk/timeouts": "../sdk/.ai/decisions/timeouts.md",
        "file:billing/NOTES.md#billing": "billing/NOTES.md",
        "lib/post.py:1": "billing/ledger/lib/post.py",
        str(estate.legacy / "web/login.py"): "../legacy/web/login.py",
    }
    assert {text: shelf.add(text).unwrap().asset.name for text in spellings} == spellings
    outside = shelf.add("client.py", dir="../sdk").unwrap()
    assert outside.notes[0].code == "pin_not_kept"
    assert "call" in shelf.given(shelf.task(outside.asset).unwrap())[0]
    assert not git(estate.sdk, "for-each-ref", "refs/kontext")
    assert shelf.workspace.project_list(dir="../sdk").failure().code == "outside_workspace"


def test_what_must_not_reach_a_model_is_refused_by_name(estate):
    token = "ghp_" + "a1B2c3" * 6
    committed = {
        "logo.png": b"\x89PNG\0\1",
        "server.pem": "text",
        "deploy.md": f"Use {token}",
        "long.md": "x" * (REFERENCE_BYTES + 1),
        "huge.md": "x" * 2**21,
        "edited.md": "Committed.",
    }
    commit(estate.app, "Add", committed)
    save(estate.app, {"new.md": "New.", "edited.md": "Edited."})
    expected = {
        **dict.fromkeys(["new.md", "edited.md", "absent.md"], "uncommitted_reference"),
        **dict.fromkeys([".env", "server.pem", "deploy.md", ".git/config"], "secret_reference"),
        **dict.fromkeys(["long.md", "huge.md"], "limit"),
        **dict.fromkeys(["web", "billing", "web/*.py", "git:HEAD"], "not_a_file"),
        "logo.png": "binary_reference",
        "NOTES.md": "ambiguous_path",
        "exit/client.py": "link",
        "../loose/file.txt": "no_owner",
    }
    shelf = Shelf(estate.app)
    for path, code in expected.items():
        refusal = shelf.add(path).failure()
        assert (refusal.code, path in refusal.message) == (code, True), refusal
        assert token not in str(refusal)
    assert not shelf.assets() and not git(estate.app, "for-each-ref", "refs/kontext")
    assert shelf.add("edited.md", at="--all").failure().code == "unknown_revision"
    asset = shelf.add("edited.md", at="HEAD").unwrap().asset
    commit(estate.app, "Leak", {"edited.md": token})
    assert (
        shelf.workspace.project_update(shelf.project, asset.id).failure().code == "secret_reference"
    )


def test_a_task_that_is_too_large_is_not_created(tmp_path):
    files = {f"{n}.md": str(n) * REFERENCE_BYTES for n in range(4)}
    shelf = Shelf(new_repo(tmp_path, files))
    refusal = shelf.task(*(shelf.add(name).unwrap().asset for name in files)).failure()
    assert refusal.code == "limit" and "3.md" in refusal.message
    assert not shelf.workspace.task_list().unwrap().tasks
