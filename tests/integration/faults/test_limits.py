"""Every limit, in a gigabyte of address space: it is named, and the other entries are served."""

import json
import os
import stat

import pytest

from tests.integration.faults.machine import cap_memory
from tests.integration.faults.shop import done, titles, workspace
from tests.integration.mcp_client import Server
from tests.integration.program import answer, error, kontext
from tests.repos import commit, entry, git, new_repo, save

pytestmark = pytest.mark.slow

CAPPED = {"preexec_fn": cap_memory}
MEBIBYTE = 2**20

_LAUGHS = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
PAST_A_LIMIT = {
    "large": ("title: Large\n---\n" + "x" * MEBIBYTE, "1 MiB"),
    "aliases": (f"a0: &a0 [x]\n{_LAUGHS}tags: *a11\n---\n", "alias"),
    "tags": ("tags: !!python/object/apply:os.getcwd []\n---\n", "tag"),
    "nesting": (f"tags: {'[' * 100_000}{']' * 100_000}\n---\n", "limit"),
    "braces": (f"paths: ['{'{a,b}' * 40}']\n---\n", "1,000"),
    "range": ("paths: ['{1..99999999999}']\n---\n", "1,000"),
    "nested-braces": (f"paths: ['{'{a,' * 900}{'}' * 900}']\n---\n", "1,000"),
    "long-braces": (f"paths: ['{'{a,b}' * 9}{'*?' * 2000}']\n---\n", "1 MiB"),
    "long-path": (f"paths: [{'a/' * 3000}]\n---\n", "4 KiB"),
}


def test_entries_past_a_limit_are_named_and_hide_no_other(shop):
    folder = shop / ".ai/decisions"
    save(folder, {f"{name}.md": f"---\n{text}" for name, (text, _) in PAST_A_LIMIT.items()})
    commit(shop, "Overdo it")
    causes = {name: cause for name, (_, cause) in PAST_A_LIMIT.items()}
    os.mkfifo(folder / "pipe.md")
    (folder / "endless.md").symlink_to("/dev/zero")
    with open(folder / "sparse.md", "wb") as file:
        file.truncate(8 * 2**30)
    causes |= {"pipe": "not a regular file", "endless": "symlink", "sparse": "1 MiB"}

    problems = [problem["message"] for problem in answer(shop, "status", **CAPPED)["problems"]]
    for name, cause in causes.items():
        [said] = [message for message in problems if f"/{name}.md:" in message]
        assert cause in said.partition(".md:")[2]
    assert kontext(shop, "check", **CAPPED).returncode == 1
    with Server(shop, **CAPPED) as server:
        brief = server.text("ctx_brief", focus="web/login.py")
        assert "kx:sessions" in brief and f"{len(causes)} unreadable files" in brief
        assert "kx:sessions" in server.text("ctx_brief", focus="web/login.py", at="HEAD")
        assert "kx:sessions" in server.text("ctx_search", query="sessions")
        for name in ("pipe", "endless", "sparse"):
            assert server.call("ctx_read", uri=f".ai/decisions/{name}.md").is_error
        server.text("ctx_capture", kind="decision", title="Pipe", promote=True)


@pytest.mark.parametrize("kind", [stat.S_IFIFO, stat.S_IFCHR], ids=["pipe", "device"])
def test_special_files_are_never_opened(shop, kind):
    (shop / "docs/guide.md").unlink()
    for name in (
        ".ai/kontext.toml",
        ".ai/confirmations.log",
        ".ai/decisions/x.md",
        "docs/guide.md",
    ):
        try:
            os.mknod(shop / name, kind | 0o644, os.stat("/dev/zero").st_rdev)
        except PermissionError:
            pytest.skip("only root can make a device")
    assert "kx:sessions" in kontext(shop, "search", "sessions", **CAPPED).stdout
    assert "kx:sessions" in kontext(shop, "brief", "--focus", "web", **CAPPED).stdout
    assert "not a regular file" in error(shop, "confirm", "sessions", **CAPPED)["message"]


BACKTRACKING = [
    "*a" * 40 + "b",
    "*?" * 40 + "b",
    "*[a-c]" * 40 + "b",
    "**/a/" * 30 + "b",
    "**/*a*/" * 30 + "b",
    "*/**/" * 30 + "b",
    "+(a|aa)" * 20 + "b",
    "{*a,a*}" * 9 + "b",
    "[" * 2000,
    "*/" * 2000 + "b",
]


def test_globs_that_would_backtrack_are_matched(shop):
    flat, deep = "a" * 200 + "bc", "a/" * 80 + "bc"
    files = {flat: "", deep: ""}
    for number, pattern in enumerate(BACKTRACKING):
        files |= entry(f"slow{number}", "Slow", json.dumps(pattern))
    commit(shop, "Add globs", files)
    focus = [word for path in (flat, deep, "a/a/a", "web") for word in ("--focus", path)]
    governing = [each["id"] for each in answer(shop, "brief", *focus, **CAPPED)["governing"]]
    assert "sessions" in governing and "slow0" not in governing
    assert answer(shop, "check", **CAPPED)["checked"] == len(BACKTRACKING) + 2


WITHIN_THE_LIMIT = {
    "quotes": ">" * 500_000,
    "brackets": "[" * 500_000,
    "links": "[a](" * 200_000,
    "emphasis": "*a _" * 200_000,
    "lists": "".join(f"{' ' * depth}- a\n" for depth in range(1000)),
    "headings": "# a\n" * 10_000,
    "word": "aB" * 400_000,
}


@pytest.mark.variant
def test_awkward_markdown_within_the_limit_is_served(shop):
    for name, text in WITHIN_THE_LIMIT.items():
        save(shop, {f"docs/{name}.md": text} | entry(name, "Oddities", "web/**", text))
    with Server(shop, **CAPPED) as server:
        assert server.text("ctx_search", query="oddities").count("- kx:") == len(WITHIN_THE_LIMIT)
        for name in WITHIN_THE_LIMIT:
            assert len(server.text("ctx_read", uri=f"docs/{name}.md", level=1)) < 100_000


def test_a_long_chain_of_supersession_is_followed(shop):
    for number in range(700):
        save(shop, entry(f"link{number}", f"Link {number}", supersedes=f"link{number + 1}"))
    assert answer(shop, "search", "link 600", **CAPPED)["hits"][0]["ref"] == "kx:link0"
    [dangling] = done(workspace(shop).check()).problems
    assert "link700" in dangling.message


def test_a_huge_confirmations_log_is_named_and_passed_over(shop):
    save(shop, {".ai/confirmations.log": "2026\ta\t\t\t\n" * 2_000_000})
    brief = answer(shop, "brief", "--focus", "web", **CAPPED)
    assert brief["governing"] and "confirmations.log" in brief["notes"][0]["message"]


def test_arguments_past_a_limit_are_refused_by_name(shop):
    commit(shop, "Add", {"docs/large.md": "# Sessions\n" + "x" * MEBIBYTE})
    note = {"kind": "learning", "title": "Too much"}
    with Server(shop, **CAPPED) as server:
        for tool, arguments, limit in [
            ("ctx_capture", note | {"body": "x" * 65_537}, "64 KiB"),
            ("ctx_capture", note | {"body": "x" * 20 * MEBIBYTE}, "64 KiB"),
            ("ctx_capture", note | {"paths": ["a/" * 2049]}, "4 KiB"),
            ("ctx_capture", note | {"paths": ["{a,b}" * 40]}, "1,000"),
            ("ctx_challenge", {"id": "cookies", "why": "x" * 65_537}, "64 KiB"),
            ("ctx_route", {"paths": ["a"] * 1001}, "1,000"),
            ("ctx_brief", {"focus": ["a"] * 1001}, "1,000"),
            ("ctx_read", {"uri": "a/" * 2049}, "4 KiB"),
            ("ctx_read", {"uri": "docs/large.md"}, "1 MiB"),
            ("ctx_why", {"target": "a/" * 2049}, "4 KiB"),
            ("ctx_log", {"dir": "a/" * 2049}, "4 KiB"),
        ]:
            reply = server.call(tool, **arguments)
            assert reply.is_error and limit in reply.text, (tool, reply.text[-200:])
        assert server.text("ctx_route", paths=["a"] * 1000).count("[missing]") == 1000
        assert "4 KiB" in server.text("ctx_route", paths=["a/" * 2049])
        assert "1 MiB" in server.text("ctx_search", query="sessions " * 100_000)
        assert "kx:sessions" in server.text("ctx_brief", focus=["{a,b}" * 40, "web"])
    assert titles(shop) == []


def test_a_capture_that_is_within_its_limit_can_be_read_once_promoted(shop):
    made = workspace(shop).capture("learning", "\x1b" * 20_000, "é" * 20_000, promote=True)
    assert len(done(made).entries) == 1


def test_submodules_past_eight_levels_are_named_and_left_out(tmp_path):
    roots = [tmp_path.joinpath("top", *["in"] * depth) for depth in range(10)]
    for depth, root in reversed(list(enumerate(roots))):
        declared = {".gitmodules": '[submodule "in"]\npath = in\nurl = ./in\n'} if depth < 9 else {}
        new_repo(root, declared | entry(f"level{depth}", f"Level {depth}"))
    assert git(roots[0], "ls-files", "--stage", "in").startswith("160000")
    status = answer(roots[0], "status", **CAPPED)
    assert len(status["submodules"]) == 8
    assert "limit of 8 levels" in status["problems"][0]["message"]
    assert len(done(workspace(roots[0]).search("level", kinds=["decision"])).hits) == 9
