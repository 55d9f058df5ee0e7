from pathlib import Path

import pytest

import kontext
from tests import shops
from tests.repos import save


class Shop:
    """A superproject with the submodule `lib`, and the worktree `fox`."""

    checkouts = ("lib", ".")

    def __init__(self, base):
        self.root, self.fox = base / "shop", base / "shop.worktrees/fox"
        self.workspace = kontext.open(self.root).unwrap()

    def add(self, name, **options):
        return Path(self.workspace.worktree_add(name, **options).unwrap().worktree.root)

    def work(self, root, line=2):
        """Commit a change in both checkouts."""
        for path in self.checkouts:
            shops.edit_line(root / path, line, root.name)
        return shops.commit_everything(root, self.checkouts)

    def read(self, root):
        return shops.read_state(root, self.checkouts)

    def land(self, **options):
        result = self.workspace.worktree_land("fox", **options)
        assert result.value_or(None), result
        return list(result.unwrap().landed)

    def refuse(self, command, *arguments, **options):
        """The refusal of a command that must leave the main checkout as it was."""
        before = self.read(self.root)
        refusal = getattr(self.workspace, f"worktree_{command}")(*arguments, **options).failure()
        assert self.read(self.root) == before
        return refusal

    def install_hook(self, git_dir, name, script):
        hook = self.root / git_dir / "hooks" / name
        save(hook.parent, {name: f"#!/bin/sh\n{script}\n"})
        hook.chmod(0o755)
        return hook


@pytest.fixture(scope="session")
def pristine_shop(tmp_path_factory, private_environment):
    """A worktree's links are absolute, so each test's copy is made at the place of the original."""
    base = tmp_path_factory.mktemp("shop").resolve()
    shops.build_shop(base / "now", Shop.checkouts)
    Shop(base / "now").add("fox")
    return shops.copy_folder(base / "now", base / "pristine")


@pytest.fixture
def shop(pristine_shop):
    return Shop(shops.copy_folder(pristine_shop, pristine_shop.with_name("now")))
