"""git changes the checkout in the middle of a call. The next call must see where it ended."""

import itertools
import shutil
import sys

import pytest
from returns.pipeline import is_successful

from kontext.app.answers import as_json
from tests.integration.faults.machine import Child
from tests.integration.faults.shop import copy_of, done, governing, titles, workspace
from tests.repos import commit, entry, git

pytestmark = pytest.mark.slow

_LOOKS = ("open", "os.scandir", "os.listdir", "subprocess.Popen", "sqlite3.connect")
_MOMENTS = 3


@pytest.fixture
def base(shop):
    """`topic` is a worktree, and `other` a branch whose entry conflicts with its own."""
    git(shop, "switch", "--quiet", "--create", "other")
    git(shop, "rm", "--quiet", ".ai/decisions/cookies.md", "docs/guide.md")
    commit(shop, "Lengthen sessions", entry("sessions", "Sessions last a week", "web/**"))
    git(shop, "switch", "--quiet", "main")
    git(shop, "worktree", "add", "--quiet", shop.parent / "topic")
    commit(shop.parent / "topic", "Cut", entry("sessions", "Sessions last a minute", "web/**"))
    return shop.parent


DISTURBANCES = {
    "switch": ["switch", "other"],
    "rebase": ["rebase", "--strategy-option=theirs", "other"],
    "conflict": ["merge", "other"],
    "gc": ["gc", "--prune=now"],
    "removal": ["worktree", "remove", "--force", "."],
}


def ask(opened):
    results = [
        opened.brief(["../topic/web/login.py"]),
        opened.search("sessions", dir="../topic"),
        opened.why("../topic/web/login.py:2"),
        opened.log(at="HEAD", dir="../topic"),
        opened.drift(dir="../topic"),
        opened.status(dir="../topic"),
    ]
    return [as_json(each.unwrap() if is_successful(each) else each.failure()) for each in results]


def disturbed(base, command, moment):
    """How many looks at the disk the calls took, with git run just before one of them."""
    looks, opened = itertools.count(), workspace(base / "shop")

    def watch(event, _):
        if event in _LOOKS and next(looks) == moment:
            git(base / "topic", *command, check=False)

    sys.addaudithook(watch)
    note = opened.capture("learning", "Clocks drift", dir="../topic")
    ask(opened)
    total = next(looks)
    assert total > moment

    afterwards = ask(opened)
    (base / "shop/.git/kontext/cache.sqlite3").unlink()
    assert afterwards == ask(workspace(base / "shop"))
    assert titles(base / "shop") == ["Clocks drift"] * is_successful(note)
    return total


@pytest.mark.parametrize("name", DISTURBANCES)
def test_a_call_survives_git_and_leaves_nothing_stale(base, tmp_path_factory, name):
    saved = copy_of(base, tmp_path_factory.mktemp("saved"))
    ask(workspace(base / "shop"))  # so that imports do not count as looks

    def attempt(moment):
        copy_of(saved, base)
        return Child(lambda: disturbed(base, DISTURBANCES[name], moment)).result()

    total = attempt(-1)
    for part in range(_MOMENTS):
        attempt(total * (2 * part + 1) // (2 * _MOMENTS + 1))


def test_a_conflicted_entry_is_named_and_hides_no_other(base):
    topic = base / "topic"
    commit(topic, "Add", entry("tokens", "Tokens are opaque", "web/**"))
    git(topic, "merge", "other", check=False)
    assert governing(topic, "web/login.py") == ["kx:tokens"]
    [problem] = done(workspace(topic).status()).problems
    assert "sessions.md" in problem.message and "conflict" in problem.message
    assert not done(workspace(topic).check()).passed
    assert "conflict" in str(done(workspace(topic).prepare_commit()))


def test_a_workspace_outlives_its_own_home(base):
    opened = workspace(base / "topic")
    done(opened.capture("learning", "Clocks drift"))
    shutil.rmtree(base / "topic")
    assert opened.brief().failure().code == "no_owner"
    assert done(opened.brief([str(base / "shop/web")])).governing
    assert titles(base / "shop") == ["Clocks drift"]
