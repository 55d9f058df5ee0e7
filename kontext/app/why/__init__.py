"""The `why` operation.

`why` decides whether its argument is a path, an entry, a commit, a range or a topic. For `kontext
why src/cart.ts:40`, `history` blames the line and walks the file's log, the domain chooses the
commits that explain most, and `answer` shows them with the governing entries.
"""
