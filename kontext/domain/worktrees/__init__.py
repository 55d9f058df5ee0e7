"""Several agents on one superproject, with a worktree each.

`naming` says which worktree a word names and what its target is. `landing` and `removal` turn a
snapshot of a worktree and its submodules into a plan, or into a refusal from `reasons`.
`overlaps` says where two worktrees' changes meet, `telling` what an agent hears of that, and
`claims` where planned paths could.

    worktree = choose_worktree("fox", "/work/shop/fox", worktrees).unwrap()
"""
