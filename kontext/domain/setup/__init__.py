"""Starting a store in a checkout that has none.

`first_store` refuses if another branch or worktree has one, and otherwise plans the files. In a
repository with ADRs in `docs/adr`, the new `.ai/kontext.toml` names that folder for decisions.
"""
