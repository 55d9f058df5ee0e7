"""Use cases of projects and tasks. Nothing here is imported until one is asked for."""
