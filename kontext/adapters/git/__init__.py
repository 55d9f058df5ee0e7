"""Everything that speaks to git. No other package spells out a git command.

`directories` finds a checkout's git directories from plain files, and a `Repository` is opened on
them. Its `objects` read refs, trees and blobs from the git program or from pygit2, whichever is
quicker. Its `git` runs the program with the repository's own filters and pagers switched off, and
the other modules build history, diffs, the index and worktrees on that. Answers are cached under
the stamps of the files that they depend on, so a warm call usually starts no process.

    default = find_default_branch(repository)
    fork = find_fork_from_default(repository, default)
    commits = history.read_range(repository.git, f"{fork}..HEAD", most=50)
"""
