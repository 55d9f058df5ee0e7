"""The `worktree` commands: the only ones that commit.

`finding` resolves the worktree that a command names, and its target. Each other module gathers a
snapshot for one command, has `domain/worktrees` decide, and carries the plan out.
"""
