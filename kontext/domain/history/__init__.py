"""What a repository's branches and commits say.

Adapters read history as `Commit` values. `messages` tells from a message whether a commit is a
revert, a backport, a reformatting or a bot's. `lineage` uses that to join the commits that are one
change, and `ranking` orders changes by how much they explain. `default_branch` holds the one rule
for which branch is the default one.

    fix = Commit("a1", "Fix the poll (#7)")
    backport = Commit("b2", "[3.9] Fix the poll (#7) (#9)")
    find_originals([fix, backport])  # {"a1": "a1", "b2": "a1"}
"""
