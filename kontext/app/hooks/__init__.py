"""`kontext hook`, which agent hosts and git run.

An agent waits for a hook at every tool call, so `main` first offers the event to a running
`kontext mcp`, where `serving` takes it. In either process, `events` reads it and stops if it names
no file. For an edit of `pricing/src/round.ts`, `agent` replies with the governing entries that the
session has not been told yet. `turn` follows a turn. Where there are rules, `edit_check` judges
each edit, and `turn_check` all that the turn has changed. `git_main` and `git` hold the commit
hooks.
"""
