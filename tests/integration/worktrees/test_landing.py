"""`worktree land`: what it moves, what stops it, and how it is finished."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import kontext
from tests import shops
from tests.repos import add_submodule, commit, entry, git, new_repo, save
from tests.shops import FILE, holds, read_head, read_status

slow, variant = pytest.mark.slow, pytest.mark.variant
TOKEN = "ghp_" + "q8Zr4Lm2Vb7Nc1Xd5Kf9Hs3Jt6Wy0PaEuIo12"


def test_landings_take_turns_and_merge_their_pins(shop):
    git(shop.root / "lib", "checkout", "--detach")
    made = [shop.work(shop.fox), shop.work(shop.add("owl"), 12)]
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(shop.workspace.worktree_land, ["fox", "owl"]))
    for name, result, commits in zip(("fox", "owl"), results, made, strict=True):
        inner, outer = result.unwrap().landed
        assert (inner.owner, inner.branch) == (str(shop.root / "lib"), name)
        assert (outer.branch, git(inner.owner, "rev-parse", name)) == ("main", inner.after)
        assert all(holds(shop.root / path, commit) for path, commit in commits.items())
    assert git(shop.root / "lib", "branch", "--show-current") == read_status(shop.root) == ""
    assert shop.land() == []


def test_a_target_that_is_checked_out_nowhere(shop):
    git(shop.root, "branch", "release")
    made, before = shop.work(shop.fox), shop.read(shop.root)
    assert [it.branch for it in shop.land(into="release")] == ["fox", "release"]
    assert git(shop.root, "rev-parse", "release") == made["."] and shop.read(shop.root) == before
    assert git(shop.root / "lib", "rev-parse", "fox") == made["lib"]
    shop.workspace.worktree_remove("fox").unwrap()


def test_a_message_commits_deepest_first_and_a_dry_run_nothing(shop):
    shop.work(shop.root, 12)
    git(shop.fox, "merge", "main")  # which leaves `lib` behind its pin
    (shop.fox / ".gitignore").unlink()
    save(shop.fox, {"lib/new.txt": "new\n"})
    assert "lib/new.txt" in shop.refuse("land", "fox").message
    before = shop.read(shop.fox)
    foreseen = shop.workspace.worktree_land("fox", message="Mend", dry_run=True).unwrap()
    assert [it.after for it in foreseen.landed] == [None, None]
    assert str(foreseen).startswith("Would commit:\n- .gitignore\n- lib/new.txt\nWould land:")
    assert shop.read(shop.fox) == before
    shop.land(message="Mend")
    assert git(shop.root / "lib", "log", "-2", "--format=%s") == "Mend\nWork"
    assert read_status(shop.fox) == read_status(shop.root) == ""


def test_a_message_commits_no_secret(shop):
    commit(shop.fox, "Meant", {"old.py": f"a = '{TOKEN}'\n", ".npmrc": "fund=false\n"})
    harmless = {".env.example": "A=\n", "test_a.py": "password = 'Xk29fLq0pzW'\n"}
    harmless |= {"old.py": f"b = 1\na = '{TOKEN}'\n"}
    tokens = {"lib/a.py": f"\nsend('{TOKEN}')\n", ".npmrc": f"_authToken={TOKEN}\n"}
    save(shop.fox, harmless | tokens | {"prod.env": "A=1\n", "lib/id_rsa": ""})
    git(shop.fox, "add", "prod.env")
    before = shop.read(shop.fox)
    foreseen, refusal = (
        shop.refuse("land", "fox", message="M", dry_run=it) for it in (True, False)
    )
    assert foreseen == refusal and refusal.code == "secret_found" and shop.read(shop.fox) == before
    assert refusal.message.endswith(
        ": .npmrc:1 (github-token), lib/a.py:2 (github-token), lib/id_rsa (a credential file), "
        "prod.env (a credential file)."
    )
    git(shop.fox, "commit", "-m", "Meant too")
    (shop.fox / "lib/id_rsa").unlink()
    save(shop.fox, {".ai/kontext.toml": '[secrets]\nallow = ["ghp_q8*"]\n'})
    assert len(shop.land(message="Mend")) == 2


def test_a_submodule_that_a_merge_left_behind_is_no_work(shop):
    pin = shop.work(shop.root)["lib"]
    git(shop.fox, "merge", "main")
    git(shop.fox, "commit", "--allow-empty", "-m", "Work")
    assert len(shop.land()) == 1 and read_head(shop.fox / "lib") == pin


@slow
def test_an_edit_that_stops_a_submodule_from_catching_up_is_kept(shop):
    shop.work(shop.root)
    git(shop.fox, "merge", "main")
    save(shop.fox, {f"lib/{FILE}": "line 0\n"})
    before = shop.read(shop.fox)
    assert FILE in shop.refuse("land", "fox", message="Shorten").message
    assert shop.read(shop.fox) == before


@pytest.mark.parametrize("message", [None, pytest.param("Resolve", marks=variant)])
def test_a_conflict_that_is_resolved_in_its_submodule_lands(shop, message):
    for root in (shop.fox, shop.root):
        shops.edit_line(root / "lib", 2, root.name)
        shops.commit_everything(root, shop.checkouts)
    assert shop.refuse("land", "fox").code == "conflict"
    git(shop.fox / "lib", "merge", git(shop.fox, "rev-parse", "main:lib"), check=False)
    resolved = commit(shop.fox / "lib", "Resolve", {FILE: "both\n"})
    assert len(shop.land(message=message, dry_run=True)) == 2
    shop.land(message=message)
    assert read_head(shop.root / "lib") == resolved
    assert read_status(shop.fox) == read_status(shop.root) == ""


def test_the_users_merge_driver_settles_a_conflict(shop):
    shop.work(shop.fox)
    shop.work(shop.root)
    assert f"lib/{FILE}, {FILE}" in shop.refuse("land", "fox").message
    for path in shop.checkouts:
        git(shop.fox / path, "config", "merge.mine.driver", "true")
        info = git(shop.fox / path, "rev-parse", "--path-format=absolute", "--git-path", "info")
        save(info, {"attributes": "* merge=mine\n"})
    shop.land()
    assert "fox" in (shop.root / "lib" / FILE).read_text()


@slow
@pytest.mark.parametrize(
    "case", ["ignored", "folder", "hidden edit", "unpinned", "rebase", "own ignored"]
)
def test_nothing_is_overwritten(shop, case):
    shop.work(shop.fox)
    giver, holder = (shop.root, shop.fox) if case == "own ignored" else (shop.fox, shop.root)
    save(giver, {"lib/a.log": "committed\n"})
    git(giver / "lib", "add", "--force", "a.log")
    shops.commit_everything(giver, shop.checkouts)
    if case == "hidden edit":
        git(holder, "update-index", "--skip-worktree", FILE)
        shops.edit_line(holder, 22, "mine")
    elif case == "unpinned":
        commit(holder / "lib", "Mine")
    elif case == "rebase":
        git(holder, "rebase", "--exec", "false", "HEAD~", check=False)
    else:
        save(holder, {"lib/a.log/inner" if case == "folder" else "lib/a.log": "mine\n"})
    code = "worktree_in_the_way" if case == "own ignored" else "target_in_the_way"
    assert shop.refuse("land", "fox").code == code
    assert shop.refuse("land", "fox", dry_run=True).code == code


@slow
def test_a_submodule_that_a_file_replaces_is_not_deleted(shop):
    git(shop.fox, "rm", "lib")
    commit(shop.fox, "A file instead", {"lib": "text\n"})
    shops.edit_line(shop.root / "lib", 2, "mine")
    assert shop.refuse("land", "fox").code == "target_in_the_way"


@slow
@pytest.mark.parametrize("path", ["lib/plain.txt", pytest.param("lib", marks=variant)])
def test_plain_files_replace_a_submodule_that_holds_no_work(shop, path):
    commit(owl := shop.add("owl"), "Other work", {"owl.txt": ""})
    git(shop.fox, "rm", "lib")
    files = {path: "text\n"} | ({} if path == "lib" else {f"lib/{FILE}": "plain\n"})
    save(shop.fox, files)
    git(shop.fox, "add", "lib")
    assert [it.branch for it in shop.land(message="Inline", dry_run=True)] == ["main"]
    assert [it.branch for it in shop.land(message="Inline")] == ["main"]
    shop.workspace.worktree_land("owl").unwrap()
    for root in (shop.root, owl):
        assert {it: (root / it).read_text() for it in files} == files
        assert read_status(root) == "" and not (root / "lib/.git").exists()


def test_a_dry_run_names_a_new_submodule_that_is_not_committed(shop):
    late = new_repo(shop.root.with_name("late"))
    git(shop.fox, "-c", "protocol.file.allow=always", "submodule", "add", late, "late")
    foreseen, landed = (shop.land(message="Pin it", dry_run=it) for it in (True, False))
    assert len(foreseen) == 2 and foreseen[0] == landed[0]


def test_the_gates(shop):
    commit(shop.root, "Rule", entry("no-eval", "No eval", '"*.py"', forbid="['eval']"))
    commit(shop.fox, "Harm", {"a.py": "eval(text)\n"})
    assert "a.py:1" in shop.refuse("land", "fox").message
    commit(shop.fox, "Mend", {"a.py": "pass\n"})
    refusal = shop.refuse("land", "fox", check='ls .ai; echo "$GIT_CONFIG_KEY_0"; exit 3')
    assert refusal.code == "check_failed" and "decisions user.name" in refusal.message
    save(shop.fox, entry("no-eval", "No eval", status="deprecated") | {"a.py": "eval(text)\n"})
    [note] = shop.workspace.worktree_land("fox", message="Retire it").unwrap().notes
    assert "no-eval: 1 rule lifted, letting 1 violation through" in note.message


def test_a_review_that_could_not_check_stops_it(shop):
    commit(shop.root, "Rule", entry("no-eval", "No eval", '"*.py"', forbid="['(']"))
    commit(shop.fox, "Work", {"a.py": "pass\n"})
    refusal = shop.refuse("land", "fox")
    assert refusal.code == "review_failed" and "could not be checked" in refusal.message


@slow
def test_a_failing_hook_aborts_the_merge_and_a_repeat_goes_on(shop):
    shop.work(shop.fox)
    shop.work(shop.root, 12)
    hook = shop.install_hook(".git", "commit-msg", "echo Not today >&2; exit 1")
    assert "Not today" in shop.refuse("land", "fox").message
    assert read_status(shop.fox) == " M lib"
    hook.unlink()
    assert len(shop.land()) == 2


def test_a_lock_of_somebody_elses_is_left_alone(shop):
    made = shop.work(shop.fox)
    (lock := shop.root / ".git/index.lock").touch()
    for _ in range(2):
        assert shop.workspace.worktree_land("fox").failure().code == "landing_interrupted"
    assert shop.refuse("remove", "fox", discard=True).code == "landing_interrupted"
    lock.unlink()
    assert [it.after for it in shop.land()] == list(made.values())
    assert read_status(shop.root) == ""


@variant
@pytest.mark.parametrize("place", ["shop.worktrees/fox", "shop/lib", "shop"])
def test_a_kill_while_git_holds_its_locks(shop, place):
    made = shop.work(shop.fox)
    shop.work(shop.root, 12)
    script = f'case "$1 $PWD $(cat)" in "prepared "*/{place}\\ *refs/heads/*) kill -9 0; esac'
    hooks = [
        shop.install_hook(it, "reference-transaction", script)
        for it in (".git", ".git/modules/lib")
    ]
    command = ["kontext", "worktree", "land", "fox"]
    assert subprocess.run(command, cwd=shop.root, start_new_session=True).returncode == -9
    assert shops.list_locks(shop.root)
    for hook in hooks:
        hook.unlink()
    shop.land()
    assert all(holds(shop.root / path, commit) for path, commit in made.items())
    assert read_status(shop.root) == read_status(shop.fox) == "" and not shops.list_locks(shop.root)


@slow
@pytest.mark.parametrize("is_merging", [True, False])
def test_a_kill_while_files_are_written(shop, is_merging):
    files = {".gitattributes": "z.txt filter=fatal\n", "a/new.txt": "new\n", "z.txt": "z\n"}
    giver, taker = (shop.root, shop.fox) if is_merging else (shop.fox, shop.root)
    commit(shop.root, "Attributes", {".gitattributes": files[".gitattributes"]})
    git(shop.fox, "merge", "main")
    shop.work(shop.fox, 12)
    shops.edit_line(giver, 2, "given")
    commit(giver, "Give", files)
    git(shop.root, "config", "filter.fatal.smudge", f"[ $PWD != {taker} ] || kill -9 0; cat")
    command = ["kontext", "worktree", "land", "fox"]
    assert subprocess.run(command, cwd=shop.root, start_new_session=True).returncode == -9
    assert (taker / "a/new.txt").exists() and shops.list_locks(shop.root)
    git(shop.root, "config", "--unset", "filter.fatal.smudge")
    save(shop.root, {"later.txt": "written after the kill\n"})
    shop.land()
    assert read_head(shop.root) == read_head(shop.fox) and (taker / "z.txt").exists()
    assert (read_status(shop.root), read_status(shop.fox)) == ("?? later.txt", "")


@slow
def test_a_file_that_cannot_be_written_whole(shop):
    commit(shop.fox, "Large", {"a.txt": "small\n", "large.txt": "x" * 3_000_000})
    limited = ["sh", "-c", "ulimit -f 2000; kontext worktree land fox"]
    said = subprocess.run(limited, cwd=shop.root, capture_output=True, text=True).stderr
    assert "landing_interrupted" in said and read_status(shop.root) == ""
    shop.land()
    assert read_head(shop.root) == read_head(shop.fox)


@slow
def test_a_new_submodule_and_a_pin_that_went_back(shop):
    old = read_head(shop.root / "lib")
    newer = shop.work(shop.root)["lib"]
    owl = shop.add("owl")
    git(shop.fox, "merge", "main")
    shop.workspace.worktree_init("fox").unwrap()
    assert read_head(shop.fox / "lib") == newer
    add_submodule(shop.fox, new_repo(shop.root.with_name("late")), "late")
    git(shop.fox / "lib", "checkout", old)
    made = commit(shop.fox / "late", "Work", {"late.txt": "late\n"})
    commit(shop.fox, "Pin both")
    commit(owl, "Other work", {"owl.txt": ""})
    shop.land()
    shop.workspace.worktree_land("owl").unwrap()
    for root in (shop.root, owl):
        assert (read_head(root / "late"), read_head(root / "lib"), read_status(root)) == (
            made,
            old,
            "",
        )
    assert git(shop.root / "lib", "rev-parse", "main") == newer


@slow
def test_a_new_submodule_of_a_submodule_is_one_that_git_updates(shop):
    add_submodule(shop.fox / "lib", new_repo(shop.root.with_name("late")), "late")
    shop.land(message="Pin it")
    assert git(shop.root / "lib", "submodule", "status").startswith(" ")


def test_squashed_work_does_not_land_twice(shop):
    commit(shop.fox, "Work", {"fox.txt": "fox\n"})
    squashed = commit(shop.root, "The same work", {"fox.txt": "fox\n"})
    assert shop.land() == [] and read_head(shop.root) == squashed


def test_a_gitlink_that_nobody_could_check_out_is_refused(shop):
    new_repo(shop.fox / "lib/vendor", {"a.txt": "a\n"})
    shops.commit_everything(shop.fox, shop.checkouts)
    refusal = shop.refuse("land", "fox")
    assert refusal.code == "pin_missing" and "vendor" in refusal.message


def test_an_edit_that_git_is_told_to_skip_is_in_the_way(shop):
    commit(shop.fox, "Work", {"fox.txt": ""})
    shop.work(shop.root)
    git(shop.fox, "update-index", "--skip-worktree", FILE)
    shops.edit_line(shop.fox, 20, "hidden")
    before = shop.read(shop.fox)
    assert shop.refuse("land", "fox").code == "worktree_in_the_way"
    assert shop.read(shop.fox) == before


@slow
def test_a_submodule_moves_with_all_that_is_in_it_and_goes_if_that_is_nothing(tmp_path):
    root = shops.build_shop(tmp_path.resolve())
    workspace = kontext.open(root).unwrap()
    fox, owl = (
        Path(workspace.worktree_add(name).unwrap().worktree.root) for name in ("fox", "owl")
    )
    shops.edit_line(fox / "lib/deep", 2, "fox")
    (fox / "vendor").mkdir()
    git(fox, "mv", "lib", "vendor/lib")
    shops.edit_line(root / "lib/deep", 22, "mine")
    assert workspace.worktree_land("fox", message="Move").failure().code == "target_in_the_way"
    git(root / "lib/deep", "checkout", FILE)
    save(root, {"lib/deep/.env": "mine"})
    commit(owl, "Work", {"owl.txt": ""})
    for name in ("fox", "owl"):
        assert not workspace.worktree_land(name).unwrap().notes
    for each in (root, owl):
        assert "fox" in (each / "vendor/lib/deep" / FILE).read_text()
        assert read_status(each) == "" and not (each / "lib").exists()
    assert git(root / "vendor/lib/deep", "branch", "--show-current") == "main"

    git(owl, "rm", "vendor/lib")
    [note] = workspace.worktree_land("owl", message="Delete").unwrap().notes
    assert note.code == "submodule_left" and (root / "vendor/lib/deep/.env").read_text() == "mine"
    commit(fox, "Work", {"fox.txt": ""})
    assert not workspace.worktree_land("fox").unwrap().notes and not (fox / "vendor").exists()


@variant
@pytest.mark.parametrize("place", ["shop.worktrees/fox", "shop"])
def test_a_kill_before_a_moved_submodule_has_followed(shop, place):
    mover, other = (shop.fox, shop.root) if place == "shop" else (shop.root, shop.fox)
    git(mover, "mv", "lib", "moved")
    commit(mover, "Move")
    commit(other, "Work", {"other.txt": ""})
    hook = shop.install_hook(".git", "post-merge", f"case $PWD in */{place}) kill -9 0; esac")
    command = ["kontext", "worktree", "land", "fox"]
    assert subprocess.run(command, cwd=shop.root, start_new_session=True).returncode == -9
    hook.unlink()
    shop.land()
    assert read_status(other) == "" and (other / "moved" / FILE).exists()


def test_a_deleted_submodule_leaves_the_target_and_keeps_its_repository(shop):
    git(shop.fox, "rm", "lib")
    shop.land(message="Delete")
    assert read_status(shop.root) == "" and not (shop.root / "lib").exists()
    assert git(shop.root, "--git-dir=.git/modules/lib", "branch", "--list", "main")


@pytest.mark.parametrize("is_ours", [True, pytest.param(False, marks=variant)])
def test_a_pin_that_one_side_took_back_conflicts_with_one_that_went_on(shop, is_ours):
    shop.work(shop.fox)
    shop.land()
    back, on = (shop.fox, shop.root) if is_ours else (shop.root, shop.fox)
    git(back / "lib", "checkout", "HEAD~")
    commit(back, "Take it back")
    commit(on / "lib", "Go on", {"new.txt": ""})
    commit(on, "Pin it")
    [overlap] = shop.workspace.worktree_list().unwrap().overlaps
    assert (overlap.file, overlap.conflict) == ("lib", True)
    assert shop.refuse("land", "fox").code == "conflict"
    assert shop.refuse("remove", "fox").code == "not_landed"


def test_what_the_check_has_changed_does_not_land_unchecked(shop):
    shop.work(shop.fox)
    refusal = shop.refuse("land", "fox", check=f"echo mended >lib/{FILE}")
    assert refusal.code == "uncommitted_changes" and f"lib/{FILE}" in refusal.message
    refusal = shop.refuse("land", "fox", message="Mend", check="git commit --allow-empty -m More")
    assert refusal.code == "uncommitted_changes"
    shop.land(check="touch report.txt")


def test_files_that_git_does_not_show_never_pass_for_landed(shop):
    git(shop.root, "worktree", "add", owl := shop.root / "owl")
    save(owl, {"lib/new.txt": "new\n"})
    new_repo(owl / "tool", {"a.txt": "a\n"})
    main, _, listed = shop.workspace.worktree_list().unwrap().worktrees
    assert (listed.changed, listed.landed, main.changed) == (["lib", "tool"], False, [])
    [note] = shop.workspace.worktree_land("owl", message="Add").unwrap().notes
    assert "tool" in note.message and (shop.root / "lib/new.txt").exists()
    assert shop.refuse("remove", "owl").message.endswith(": tool.")


def test_a_workspace_that_is_a_submodule_is_told_where_the_worktrees_are(shop):
    inside = kontext.open(shop.fox / "lib").unwrap()
    for command in ("init", "land", "remove", "restore"):
        refusal = getattr(inside, f"worktree_{command}")("fox").failure()
        assert refusal.code == "outside_workspace" and refusal.message.startswith(f"{shop.fox} ")


def test_an_ignored_link_to_a_folder_is_in_the_way_and_hides_nothing_else(shop):
    save(shop.root, {"cache.log/a": "theirs", ".env": "theirs"})
    git(shop.root, "add", "--force", "cache.log", ".env")
    commit(shop.root, "Track them")
    commit(shop.fox, "Work", {"fox.txt": "", ".env": "mine"})
    save(shared := shop.root.with_name("shared"), {"a": "mine"})
    (shop.fox / "cache.log").symlink_to(shared)
    refusal = shop.refuse("land", "fox")
    assert refusal.code == "worktree_in_the_way" and ".env, cache.log" in refusal.message


def test_an_ignored_file_is_in_the_way_where_a_merge_follows_a_renamed_folder(shop):
    git(shop.root, "config", "merge.directoryRenames", "true")
    commit(shop.root, "Add a folder", {"old/a.txt": "a\n"})
    git(shop.fox, "merge", "main")
    git(shop.fox, "mv", "old", "new")
    commit(shop.fox, "Rename it", {"new/.env": "mine"})
    save(shop.root, {"old/.env": "theirs"})
    git(shop.root, "add", "--force", "old")
    commit(shop.root, "Add to it")
    assert shop.refuse("land", "fox").code == "worktree_in_the_way"
    assert (shop.fox / "new/.env").read_text() == "mine"


def test_a_tracked_link_can_become_a_folder(shop):
    (shop.root / "link").symlink_to("lib")
    commit(shop.root, "Link")
    git(shop.fox, "merge", "main")
    (shop.fox / "link").unlink()
    commit(shop.fox, "Copy", {f"link/{FILE}": "copy"})
    shop.land()
    assert (shop.root / "lib" / FILE).read_text() == shops.LINES
