"""Keeping knowledge true: validation, drift and what a commit should carry."""
