"""Keeping knowledge true: the rules that a change breaks, invalid entries, and drift.

`base` chooses where a change starts, and `change` holds its added lines with the knowledge on both
sides. If an entry has `forbid: toFixed`, `rules` finds each added line that matches in its paths,
even if the change deletes that entry, and `excuses` takes out those that only moved. `unchecked`
lists whatever kept a rule from being applied. `report` and `entry_changes` describe the outcome,
which `formats` writes for CI and `warnings` for an agent.
"""
