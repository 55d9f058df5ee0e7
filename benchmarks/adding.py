"""`worktree add` on 10,000 files, with two submodules and ten worktrees."""

from benchmarks import fixtures
from benchmarks.measuring import core_imports, expect, output_of, times_in_turn
from benchmarks.report import Comparison, compared
from tests.repos import git

TARGET = 1.25


def run(bench):
    held = {name: fixtures.sources(bench.size(1000)) for name in ("one", "two")}
    root = fixtures.repository(bench.folder / "app", fixtures.sources(bench.size(8000)), held)

    def add(name):
        expect("is ready", output_of("kontext", "worktree", "add", f"k{name}", cwd=root))

    def add_with_git(number):
        tree = bench.folder / f"g{number}"
        git(root, "worktree", "add", "-b", tree.name, tree)
        git(tree, "submodule", "update", "--init", "--recursive")
        git(tree, "submodule", "foreach", "--recursive", f"git checkout -b {tree.name}")

    for number in range(bench.size(10)):
        add(f"-earlier-{number}")
    added, plain, imports = times_in_turn([add, add_with_git, core_imports], bench.rounds(7))
    against = "`git worktree add`, `submodule update` and a branch in each + core imports"
    return compared([Comparison("`worktree add`", added, against, plain + imports, TARGET)])
