"""Entries as text: reading what people write, and writing in their style."""
