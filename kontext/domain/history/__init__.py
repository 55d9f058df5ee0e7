"""What a repository's branches and commits say."""
