"""Which branch lends its store to a branch that has none."""

from collections.abc import Mapping


def lenders(branches: Mapping[str, str], main_branch: str | None) -> list[tuple[str, str]]:
    """Names and commits, best first: a remote's default, the main worktree's, then any."""
    defaults = [
        target
        for name, target in sorted(branches.items(), key=lambda b: ("/origin/" not in b[0], b[0]))
        if name.startswith("refs/remotes/") and name.endswith("/HEAD")
    ]
    usual = [f"refs/heads/{name}" for name in (main_branch, "main", "master") if name]
    return [
        (name.split("/", 2)[2], branches[name])
        for name in dict.fromkeys([*defaults, *usual, *sorted(branches)])
        if name in branches and not branches[name].startswith("refs/")
    ]
