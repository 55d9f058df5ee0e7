"""The `search` and `semantic` operations, and the matches that other features ask for.

For `kontext search "retry policy"`, `matches` feeds the index and asks it, `meaning` adds what a
model finds near if that is switched on, and the hits are shown without their secrets.
"""
