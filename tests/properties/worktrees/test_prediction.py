"""A predicted conflict is a real one and the reverse. The oracle commits, and runs `git merge`."""

import os
import shutil
from pathlib import Path
from random import Random

import pytest

from kontext.adapters.git.directories import find_checkout_at
from kontext.adapters.git.prediction import Predictor
from kontext.adapters.git.repository import OpenRepositories, Pool
from kontext.adapters.git.work import read_work
from tests.repos import add_submodule, commit, git, isolated_environment, new_repo, save

CHECKOUTS = ["sub/deep", "sub", "."]  # deepest first
NAMES = ["a", "b", "dir/c"]
FILES = {name: "".join(f"{name} line {n}\n" for n in range(12)) for name in NAMES}


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """A superproject and a worktree of it, with a copy from which each test starts."""
    base = tmp_path_factory.mktemp("prediction").resolve()
    with pytest.MonkeyPatch.context() as patch:
        for name, value in isolated_environment(base).items():
            patch.setenv(name, value)
        plain = ["--template="]
        add_submodule(
            new_repo(base / "sub", FILES, plain), new_repo(base / "deep", FILES, plain), "deep"
        )
        ours, theirs = new_repo(base / "live/ours", FILES, plain), base / "live/theirs"
        add_submodule(ours, base / "sub", "sub")
        git(ours, "worktree", "add", "--quiet", theirs)
        git(theirs, "submodule", "--quiet", "update", "--init", "--recursive")
        shutil.copytree(base / "live", base / "kept", ignore=shutil.ignore_patterns("*.sample"))
        yield base


@pytest.fixture
def pair(template):
    shutil.rmtree(template / "live")
    shutil.copytree(template / "kept", template / "live")
    return template / "live/ours", template / "live/theirs"


def predict(question, *roots, in_a_batch=False, **options):
    repositories = OpenRepositories(Pool(dict(os.environ)))
    works = [read_work(repositories, find_checkout_at(str(root))) for root in roots]
    with Predictor(**options) as predictor:
        commits = tuple(map(predictor.snapshot, works))
        if in_a_batch:
            predictor.prepare_merges(works[0].git, [commits[::-1], commits[:1] * 2, commits])
        answer = getattr(predictor, question)(works[0].git, *commits)
    repositories.release_all()
    return answer


def edit(file, number, text):
    lines = file.read_text().splitlines() + [""] * (number + 1 - len(file.read_text().splitlines()))
    file.write_text("\n".join([*lines[:number], text, *lines[number + 1 :], ""]))


def change_at_random(random, root, checkouts):
    for _ in range(random.randint(2, 4)):
        checkout = root / random.choice(checkouts)
        file = checkout / random.choice(NAMES)
        match random.choice(["edit"] * 4 + ["add", "delete", "move", "move folder", "commit"]):
            case "edit" if file.is_file():
                edit(file, random.choice([1, 2, 9]), random.choice(["same", root.name]))
            case "add" if not (checkout / "new").exists():
                save(checkout, {random.choice(["new", "new/inner", "dir/new"]): root.name})
            case "delete" if file.is_file():
                file.unlink()
            case "move" if file.is_file():
                file.rename(checkout / random.choice(["x", "y"]))
            case "move folder" if (checkout / "dir").exists() and not (checkout / "moved").exists():
                (checkout / "dir").rename(checkout / "moved")
            case "commit":
                commit(checkout, root.name)


def commit_all(root):
    for checkout in CHECKOUTS:
        if git(root / checkout, "status", "--porcelain"):
            commit(root / checkout, root.name)


def merge_really(ours, theirs):
    """The files that are left unmerged in any checkout."""
    found = set()
    for checkout in CHECKOUTS:
        git(
            ours / checkout,
            "fetch",
            "--quiet",
            "--no-recurse-submodules",
            theirs / checkout,
            "HEAD",
        )
    for checkout in reversed(CHECKOUTS):
        git(ours / checkout, "merge", "--no-edit", "FETCH_HEAD", check=False)
        unmerged = git(ours / checkout, "diff", "--name-only", "--diff-filter=U").split()
        found |= {str(Path(checkout, name.partition("~")[0])) for name in unmerged}
    return sorted(found - set(CHECKOUTS))


SEEDS = int(os.environ.get("KONTEXT_TEST_SEEDS", "8"))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_predicted_conflicts_are_those_of_a_real_merge(pair, seed):
    random = Random(seed)
    checkouts = random.sample(CHECKOUTS, random.randint(1, 2))
    for root in pair:
        change_at_random(random, root, checkouts)
    predicted = predict("find_conflicts", *pair, in_a_batch=seed % 2)
    for root in pair:
        commit_all(root)
    assert predicted == merge_really(*pair)


def test_a_squash_has_landed_even_once_its_lines_have_changed_again(pair):
    ours, theirs = pair
    for file in ("a", "sub/deep/a"):
        edit(theirs / file, 1, "work")
        edit(ours / file, 1, "work")
    commit_all(theirs)
    commit_all(ours)
    assert predict("has_landed", theirs, ours)
    for file in ("a", "sub/deep/a"):
        edit(ours / file, 1, "later")
    commit_all(ours)
    assert predict("has_landed", theirs, ours)
    edit(theirs / "sub/deep/a", 9, "uncommitted")
    assert not predict("has_landed", theirs, ours)
    assert predict("list_changes", theirs, ours) == {"a": "M", "sub/deep/a": "M"}


def test_drivers_and_filters_run_only_when_asked_for(pair):
    ours, theirs = pair
    ran = ours.parent / "ran"
    git(ours, "config", "merge.mine.driver", f"touch {ran}")
    git(ours, "config", "filter.mine.clean", f"touch {ran}; cat")
    save(ours, {".git/info/attributes": "a merge=mine filter=mine\n"})
    edit(ours / "a", 1, "ours")
    edit(theirs / "a", 1, "theirs")
    assert predict("find_conflicts", *pair, in_a_batch=True) == []
    assert not predict("has_landed", *pair) and not ran.exists()
    assert predict("find_conflicts", *pair, use_drivers=True) == [] and ran.exists()
    (theirs / "a").unlink()  # no driver is asked about that
    assert predict("find_conflicts", *pair) == ["a"]


def test_gits_own_drivers_apply(pair):
    for root in pair:
        save(root, {".gitattributes": "a merge=union\nb merge=binary\nc merge=undefined\n"})
        edit(root / "a", 1, root.name)
        edit(root / "b", 1 if root == pair[0] else 9, root.name)
        edit(root / "dir/c", 1, root.name)
    predicted = predict("find_conflicts", *pair, in_a_batch=True)
    for root in pair:
        commit_all(root)
    assert predicted == merge_really(*pair) == ["b", "dir/c"]
