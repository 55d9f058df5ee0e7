"""Entries, where they live, and what they govern."""
