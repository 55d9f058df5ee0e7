"""The operations on projects: their instructions, todos, assets, skills and connectors.

An edit opens the clone's store, and applies a rule of `domain.projects` in one transaction. For
`kontext project add-asset ID docs/api.md`, `pins` finds the file's committed version, and `keeping`
keeps that text from `git gc` before the pin is saved.
"""
