import shutil
import sys

import pytest

import kontext
from kontext.domain.projects.context import REFERENCE_BYTES
from tests.repos import (
    add_submodule,
    commit,
    entry,
    git,
    list_objects,
    list_published,
    new_repo,
    save,
)


class PinProject:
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


def list_refs(root):
    return [ref for ref in git(root, "for-each-ref").split() if ref.startswith("refs/kontext")]


@pytest.mark.parametrize("options", [(), ("--object-format=sha256",)])
def test_a_pin_survives_rewritten_history_a_replace_ref_and_a_moved_clone(tmp_path, options):
    root = new_repo(tmp_path / "before", options=options)
    pinned = commit(root, "Say", {"é a.md": "First.\n"})
    pins = PinProject(root)
    asset = pins.add("é a.md").unwrap().asset
    task = pins.task(asset).unwrap()
    forget(root, "HEAD~")
    assert asset.blob not in list_published(root) and pinned not in list_objects(root)
    git(root, "fsck", "--strict")
    commit(root, "Say again", {"é a.md": "Second.\n"})
    git(root, "replace", asset.blob, "HEAD:é a.md")
    moved = kontext.open(root.rename(tmp_path / "after")).unwrap()
    reference = moved.task_context(task).unwrap().references[0]
    assert "First." in reference.text and reference.revision == pinned
    assert moved.project_show(pins.project).unwrap().project.assets[0].has_newer


def test_a_text_is_kept_until_no_project_or_task_refers_to_it(tmp_path):
    root = new_repo(tmp_path)
    commit(root, "Say", {f"{name}.md": name for name in ("shared", "sent", "moved", "removed")})
    pins, other = PinProject(root), PinProject(root)
    assets = [pins.add(f"{it}.md").unwrap().asset for it in ("shared", "sent", "removed", "moved")]
    other.add("shared.md").unwrap()
    pins.task(assets[1]).unwrap()
    git(root, "reset", "--hard", "HEAD~")
    commit(root, "Say again", {"moved.md": "Newer."})
    for asset in assets[:3]:
        pins.workspace.project_remove(pins.project, asset.id).unwrap()
    pins.workspace.project_update(pins.project, assets[3].id).unwrap()
    forget(root, "HEAD")
    assert [asset.blob in list_objects(root) for asset in assets] == [True, True, False, False]


def test_a_text_is_kept_for_a_task_that_is_made_while_its_asset_is_removed(tmp_path):
    root = new_repo(tmp_path / "shop")
    commit(root, "Say", {"a.md": "First.\n"})
    pins = PinProject(root)
    asset = pins.add("a.md").unwrap().asset
    git(root, "reset", "--hard", "HEAD~")
    # The filter runs after the task has read its project, and before it is saved.
    removal = f"'{sys.executable}' -m kontext -C '{root}' project remove {pins.project} {asset.id}"
    commit(root, "Filter", {".gitattributes": "b.md filter=remove\n", "b.md": "Other.\n"})
    git(root, "config", "filter.remove.smudge", f"{removal} >&2; cat")
    made = pins.workspace.task_create(pins.project, "Read", refs=[asset.id], worktree=True)
    forget(root, "HEAD")
    assert not pins.assets() and "First." in pins.given(made.unwrap().task.id)[0]


@pytest.mark.parametrize("is_packed", [False, True])
def test_a_write_replaces_the_refs_of_the_first_release(tmp_path, is_packed):
    root = new_repo(tmp_path / "shop")
    add_submodule(root, new_repo(tmp_path / "origin"), "lib")
    pinned = commit(root / "lib", "Say", {"a.md": "First.\n"})
    pins = PinProject(root)
    task = pins.task(asset := pins.add("lib/a.md").unwrap().asset).unwrap()
    git(root / "lib", "update-ref", "-d", *list_refs(root / "lib"))
    git(root / "lib", "update-ref", f"refs/kontext/pins/{pinned}", pinned)
    git(root / "lib", "reset", "--hard", "HEAD~")
    save(root, {"spare.md": "A copy.\n"})
    spare = git(root, "hash-object", "-w", "spare.md")
    git(root, "update-ref", f"refs/kontext/blobs/{spare}", spare)
    for each in (root, root / "lib") if is_packed else ():
        git(each, "pack-refs", "--all")

    assert "First." in pins.given(task)[0] and git(root, "for-each-ref", "refs/kontext")
    pins.workspace.project_add_todo(pins.project, "Upgrade").unwrap()
    for each, blob in ((root, spare), (root / "lib", asset.blob)):
        forget(each, "HEAD")
        assert blob in list_objects(each) - list_published(each)
    assert "First." in pins.given(task)[0] and pinned not in list_objects(root / "lib")


def test_a_pin_outside_the_workspace_holds_while_its_text_is_anywhere_there(tmp_path):
    pins, lib = PinProject(new_repo(tmp_path / "shop")), new_repo(tmp_path / "lib")
    commit(lib, "Say", {"a.md": "First.\n"})
    task = pins.task(asset := pins.add("../lib/a.md").unwrap().asset).unwrap()
    git(lib, "commit", "--amend", "-m", "Say it better")
    forget(lib, "HEAD")
    (lib / "a.md").unlink()
    assert "First." in pins.given(task)[0]
    forget(lib, "HEAD~")
    save(lib, {"a.md": "First.\n"})
    assert "First." in pins.given(task)[0]
    commit(lib, "Say again", {"a.md": "Second.\n"})
    refusal = pins.workspace.task_context(task).failure()
    assert f"`kontext project update {pins.project} {asset.id}`" in str(refusal)
    pins.workspace.project_update(pins.project, asset.id).unwrap()
    assert "Second." in pins.given(pins.task(asset).unwrap())[0]


def test_a_pin_outlives_the_worktree_whose_submodule_held_it(estate):
    git(estate.topic, "submodule", "update", "--init", "billing")
    commit(estate.topic / "billing", "Draft", {"draft.md": "Only here.\n"})
    pins = PinProject(estate.topic / "billing")
    asset = pins.add("draft.md").unwrap().asset
    task = pins.task(asset).unwrap()
    git(estate.app, "worktree", "remove", "--force", "--force", estate.topic)
    forget(estate.app, "HEAD")
    pins.workspace = kontext.open(estate.app).unwrap()
    assert "Only here." in pins.given(task)[0]
    assert (
        pins.workspace.project_update(pins.project, asset.id).failure().code == "no_latest_revision"
    )


def test_a_pin_moves_only_on_update_and_a_task_keeps_its_text_and_brief(estate):
    pins = PinProject(estate.app)
    asset = pins.add("billing/lib/invoice.py").unwrap().asset
    task = pins.task(asset).unwrap()
    given = pins.given(task)
    assert "two" in given[0] and "Money is integer cents" in given[1]
    commit(estate.billing, "Unrelated")
    assert not pins.assets()[0].has_newer
    shutil.rmtree(estate.billing / ".ai")
    commit(estate.billing, "Change", {"lib/invoice.py": "changed\n"})

    again = pins.add("lib/invoice.py", dir="billing").unwrap()
    assert (again.asset.id, again.asset.revision) == (asset.id, asset.revision)
    assert again.asset.has_newer and again.notes[0].code == "already_pinned"
    pins.workspace.project_update(pins.project, asset.id).unwrap()
    assert "changed" in pins.given(pins.task(asset).unwrap())[0]
    pins.workspace.project_remove(pins.project, asset.id).unwrap()
    assert pins.given(task) == given and not pins.assets()


def test_any_spelling_of_a_file_in_reach_can_be_pinned_and_a_sibling_is_left_untouched(estate):
    pins = PinProject(estate.app)
    spellings = {
        "kx:billing/cents": "billing/.ai/decisions/cents.md",
        "kx:../sdk/timeouts": "../sdk/.ai/decisions/timeouts.md",
        "file:billing/NOTES.md#billing": "billing/NOTES.md",
        "lib/post.py:1": "billing/ledger/lib/post.py",
        str(estate.legacy / "web/login.py"): "../legacy/web/login.py",
    }
    assert {text: pins.add(text).unwrap().asset.name for text in spellings} == spellings
    outside = pins.add("client.py", dir="../sdk").unwrap()
    assert outside.notes[0].code == "pin_not_kept"
    assert "call" in pins.given(pins.task(outside.asset).unwrap())[0]
    assert not list_refs(estate.sdk)
    assert pins.workspace.project_list(dir="../sdk").failure().code == "outside_workspace"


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
    pins = PinProject(estate.app)
    for path, code in expected.items():
        refusal = pins.add(path).failure()
        assert (refusal.code, path in refusal.message) == (code, True), refusal
        assert token not in str(refusal)
    assert not pins.assets() and not list_refs(estate.app)
    assert pins.add("edited.md", at="--all").failure().code == "unknown_revision"
    asset = pins.add("edited.md", at="HEAD").unwrap().asset
    commit(estate.app, "Leak", {"edited.md": token})
    assert (
        pins.workspace.project_update(pins.project, asset.id).failure().code == "secret_reference"
    )


@pytest.mark.parametrize("digits", [7, 12, 40])
@pytest.mark.parametrize("name", ["kx:rule", "file:.ai/decisions/rule.md"])
def test_a_reference_is_pinned_at_the_commit_that_it_names(tmp_path, name, digits):
    root = new_repo(tmp_path)
    then = commit(root, "Decide", entry("rule", "Rule", body="As it was."))
    commit(root, "Reword", entry("rule", "Rule", body="As it is."))
    pins = PinProject(root)
    asset = pins.add(f"{name}@{then[:digits]}").unwrap().asset
    assert "As it was." in pins.given(pins.task(asset).unwrap())[0]


def test_a_task_that_is_too_large_is_not_created(tmp_path):
    files = {f"{n}.md": str(n) * REFERENCE_BYTES for n in range(4)}
    pins = PinProject(new_repo(tmp_path, files))
    refusal = pins.task(*(pins.add(name).unwrap().asset for name in files)).failure()
    assert refusal.code == "limit" and "3.md" in refusal.message
    assert not pins.workspace.task_list().unwrap().tasks
