"""Review, drift, the brief, news and the fallback store agree on the default branch."""

import pytest

import kontext
from tests.integration.operations.test_inheritance import governing
from tests.repos import commit, entry, git, new_repo

BAD = "import pickle\n"
RULE = entry("no-pickle", "No pickle", "src/**", forbid="[pickle]")


def start(tmp_path, name="main"):
    root = new_repo(tmp_path / "origin", RULE | {"src/a.py": ""})
    git(root, "branch", "-M", name)
    return root


def work(root, *start_point):
    """Two commits on a new branch, of which the first breaks the rule. Gives where they began."""
    git(root, "checkout", "-b", "change", *start_point)
    base = git(root, "rev-parse", "HEAD").strip()
    commit(root, "Break", {"src/mine.py": BAD})
    commit(root, "Harmless", {"src/b.py": "y = 1\n"})
    git(root, "branch", "a-backup")
    return base


def clone(origin, *options, remote="origin"):
    """Without the remote's HEAD, as in CI."""
    root = origin.with_name("clone")
    git(origin.parent, "clone", "--origin", remote, *options, origin.as_uri(), root)
    git(root, "remote", "set-head", remote, "--delete")
    return root


def at(root):
    return kontext.open(root).unwrap()


def assert_starts_at(root, base):
    review = at(root).review().unwrap()
    assert (review.base, [each.file for each in review.violations]) == (base, ["src/mine.py"])
    assert at(root).drift().unwrap().base == base


@pytest.mark.parametrize("name", ["trunk", "develop"])
def test_a_usual_name_needs_no_remote(tmp_path, name):
    root = start(tmp_path, name)
    assert_starts_at(root, work(root))


@pytest.mark.parametrize(
    "name, remote", [("trunk", "origin"), ("develop", "gitlab"), ("only-one", "origin")]
)
def test_a_clone_with_no_remote_head_and_no_local_copy(tmp_path, name, remote):
    origin = start(tmp_path, name)
    root = clone(origin, remote=remote)
    base = work(root)
    git(root, "branch", "-D", name)
    commit(origin, "Decide", entry("new", "New", "src/**"))
    git(root, "-c", f"remote.{remote}.followRemoteHEAD=never", "fetch", remote)
    assert_starts_at(root, base)
    assert [f"new on {remote}/{name}"] in governing(root).values()


def test_any_remotes_head_outranks_the_usual_names(tmp_path):
    origin = start(tmp_path)
    git(origin, "checkout", "-b", "next")
    commit(origin, "Theirs", {"src/theirs.py": BAD})
    root = clone(origin, remote="gitlab")
    git(root, "remote", "set-head", "gitlab", "next")
    assert_starts_at(root, work(root))


def test_an_unusual_name_is_unchecked_until_it_is_configured(tmp_path):
    root = start(tmp_path, "stable")
    base = work(root)
    assert "init.defaultBranch" in at(root).review().unwrap().unchecked[0].reason
    assert "init.defaultBranch" in at(root).drift().failure().hint
    git(root, "config", "init.defaultBranch", "stable")
    assert_starts_at(root, base)


def test_a_shallow_clone_of_the_branch_alone_is_unchecked(tmp_path):
    work(origin := start(tmp_path))
    assert "default" in at(clone(origin, "--depth=2")).review().unwrap().unchecked[0].reason


def test_a_stale_local_main_brings_in_no_teammates_file(tmp_path):
    root = clone(origin := start(tmp_path))
    commit(origin, "Theirs", {"src/theirs.py": BAD})
    git(root, "fetch")
    assert_starts_at(root, work(root, "origin/main"))


def test_unpushed_commits_are_the_work_of_main_and_not_of_a_branch(tmp_path):
    root = clone(origin := start(tmp_path))
    commit(root, "Earlier", {"src/earlier.py": BAD})
    commit(root, "Decide", entry("no-eval", "No eval", "src/**", forbid="[eval]"))
    assert [each.file for each in at(root).review().unwrap().violations] == ["src/earlier.py"]
    assert_starts_at(root, work(root))
    # Once the two copies of main diverge, the rules of both bind the branch.
    commit(origin, "Decide", entry("no-exec", "No exec", "src/**", forbid="[exec]"))
    git(root, "fetch")
    commit(root, "More", {"src/mine.py": "eval(exec)\n"})
    broken = {each.ref for each in at(root).review().unwrap().violations}
    assert broken == {"kx:no-eval", "kx:no-exec"}


def test_a_branch_with_no_store_is_shown_the_default_branchs(tmp_path):
    root = start(tmp_path, "trunk")
    git(root, "checkout", "-b", "a-backup")
    commit(root, "Try", entry("trial", "Trial", "src/**"))
    git(root, "checkout", "--orphan", "bare")
    git(root, "rm", "-rf", ".ai")
    commit(root, "Start again")
    brief = str(at(root).brief(focus=["src/a.py"]).unwrap())
    assert "branch trunk" in brief and "Trial" not in brief
