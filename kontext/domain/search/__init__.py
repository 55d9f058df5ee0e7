"""Finding knowledge by its words."""
