"""Sparse, partial, shallow and reftable clones, and names that are not UTF-8."""

import os
import re
import subprocess

import pytest

from tests.integration.faults.shop import answers, done, governing, titles, workspace
from tests.integration.mcp_client import Server
from tests.integration.program import answer, kontext
from tests.repos import commit, entry, git, save

pytestmark = pytest.mark.slow


@pytest.fixture
def new_git(monkeypatch):
    if folder := os.environ.get("KONTEXT_TEST_NEW_GIT"):
        monkeypatch.setenv("PATH", folder, prepend=os.pathsep)
    if b"ref-format" not in subprocess.run(["git", "init", "-h"], capture_output=True).stdout:
        is_required = os.environ.get("KONTEXT_TEST_REQUIRE_TOOLS") == "1"
        (pytest.fail if is_required else pytest.skip)(
            "KONTEXT_TEST_NEW_GIT needs git 2.45 or later"
        )


@pytest.fixture(params=["usual git", "new git"])
def either_git(request):
    if request.param == "new git":
        request.getfixturevalue("new_git")


def clone(shop, *options):
    git(shop, "config", "uploadpack.allowFilter", "true")
    copy = shop.parent / "clone/shop"
    git(shop, "clone", "--quiet", "--recurse-submodules", *options, shop.as_uri(), copy)
    return copy


def assert_promotes(root):
    made = workspace(root).capture("decision", "A day", supersedes=["sessions"], promote=True)
    [promoted] = done(made).entries
    assert git(root, "status", "--porcelain").splitlines() == [
        f"A  {promoted.file}",
        "M  .ai/decisions/sessions.md",
    ]
    assert f"Decision: {promoted.id}" in done(workspace(root).prepare_commit()).trailers


def test_reftable_answers_as_files_do_and_is_never_stale(shop, new_git):
    copy = clone(shop, "--ref-format=reftable")
    git(copy / "pricing", "switch", "--quiet", "main")
    opened = workspace(copy)
    expected = answers(workspace(shop))
    found = repr(answers(opened)).replace(str(copy), str(shop))
    assert found == repr(expected)
    git(copy, "switch", "--quiet", "--create", "next")
    assert done(opened.brief()).repo.branch == "next"
    commit(copy, "Add", entry("tokens", "Tokens are opaque", "api/**"))
    assert [each.marks for each in done(opened.brief(["api/a.py"])).governing] == [[]]
    git(copy, "worktree", "add", "--quiet", "../topic")
    assert done(opened.log(at="HEAD", dir="../topic")).repo.branch == "topic"
    assert_promotes(copy)


def narrow(root, *options):
    git(root, "update-index", "--refresh")  # git keeps files that look changed, as copies do
    git(root, "sparse-checkout", "set", *options)


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_reports_no_false_deletions(shop, either_git, index):
    narrow(shop, index, ".ai")
    assert not (shop / "web").exists()
    assert governing(shop, "web/login.py") == ["kx:cookies", "kx:sessions"]
    assert not done(workspace(shop).prepare_commit()).files
    assert not done(workspace(shop).check()).problems
    assert done(workspace(shop).why("web/login.py")).commits[0].subject == "Shorten sessions"
    assert_promotes(shop)


def test_a_store_outside_the_sparse_cone_is_read_from_head(shop):
    narrow(shop, "--sparse-index", "web")
    assert not (shop / ".ai").exists()
    assert [re.sub("@.*", "", ref) for ref in governing(shop, "web/login.py")] == [
        "kx:cookies",
        "kx:sessions",
    ]
    done(workspace(shop).capture("learning", "Clocks drift"))
    assert titles(shop) == ["Clocks drift"]


def objects(root):
    return sorted((root / ".git/objects").rglob("*.pack"))


@pytest.mark.parametrize("filter", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_nothing_and_blames_nobody_wrongly(shop, either_git, filter):
    commit(shop, "Rethink", entry("sessions", "Sessions last a minute", "web/**"))
    copy = clone(shop, f"--filter={filter}")
    opened, before = workspace(copy), objects(copy)
    assert governing(copy, "web/login.py") == ["kx:cookies", "kx:sessions"]
    why = done(opened.why("web/login.py:1"))
    assert not why.blame and "partial_clone" in [note.code for note in why.notes]
    assert done(opened.search("shorten")).hits
    assert "an hour" not in str(opened.log(at="HEAD~1").value_or(""))
    assert objects(copy) == before
    assert_promotes(copy)

    git(copy, "archive", "HEAD~1", ".ai")  # which fetches
    assert "an hour" in str(done(opened.log(at="HEAD~1")))
    assert "an hour" in str(done(workspace(copy).log(at="HEAD~1")))


def test_a_shallow_clone_says_so_until_it_is_deepened(shop):
    copy = clone(shop, "--depth=1")
    opened = workspace(copy)
    assert [note.code for note in done(opened.why("web/login.py:1")).notes] == ["shallow"]
    assert [note.code for note in done(opened.drift()).notes] == ["shallow"]
    assert len(done(opened.search("begin", kinds=["commit"])).hits) == 1  # the submodule's
    git(copy, "fetch", "--quiet", "--unshallow")
    why = done(opened.why("web/login.py:1"))
    assert [each.subject for each in why.blame] == ["Begin"] and not why.notes
    assert len(done(opened.search("begin", kinds=["commit"])).hits) == 2
    assert len(done(opened.drift(base="HEAD~1")).entries) == 2


def test_names_that_are_not_utf8_are_routed_explained_and_opened_as_printed(shop):
    odd = os.fsdecode(b"caf\xe9")
    try:
        root = shop.rename(shop.with_name(odd))
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    files = {f"web/{odd}.py": "x\n", f"{odd}/{odd}.md": "# Zebras\n", f"{odd}/README.md": "Hi.\n"}
    git(root, "switch", "--quiet", "--create", odd)
    git(root, "mv", "pricing", f"{odd}-pricing")
    commit(root, "Add Latin names", files | entry(odd, "Zebras are striped", "web/**"))
    opened = workspace(root)

    assert answer(root, "route", f"web/{odd}.py")["routes"][0]["path"] == f"web/{odd}.py"
    assert "Add Latin names" in kontext(root, "why", f"web/{odd}.py:1").stdout
    assert done(opened.brief(["src/round.py"])).repo.relation == "submodule"
    assert len(done(opened.log(at=odd)).entries) == 3
    assert len(done(opened.drift(base="main")).entries) == 1
    assert not done(opened.status()).problems
    done(opened.capture("note", odd, odd, [f"web/{odd}.py"], tags=[odd], promote=True))
    done(opened.confirm([odd]))
    done(opened.challenge(odd, odd))
    save(root, {f"{odd}/new.md": ""})
    with Server(root) as server:
        assert "kx:caf%E9" in server.text("ctx_brief", focus="web")
        assert "cents" in server.text("ctx_brief", focus="src/round.py")
        server.text("ctx_prepare_commit")
        assert server.request("resources/list")["result"]["resources"]
        refs = re.findall(r"^- (\S+)", server.text("ctx_search", query="zebras"), re.MULTILINE)
        assert len(refs) == 2
        for ref in refs:
            assert "Zebras" in server.text("ctx_read", uri=ref)
