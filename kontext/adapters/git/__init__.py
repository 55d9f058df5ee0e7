"""Everything that is asked of git. No pygit2 object leaves this package."""
