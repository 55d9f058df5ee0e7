"""Team knowledge in git, answered from the repository that owns the paths."""

__version__ = "0.1.0"
