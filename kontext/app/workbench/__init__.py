"""The local page for knowledge, projects and tasks: its server here, its assets in `static`.

`server` listens on loopback only. A click such as "add todo" is posted as an action, which runs
through the table like any other request. `hub` holds the running conversations in memory, and
`stream` sends their events to each open page.
"""
