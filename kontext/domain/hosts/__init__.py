"""Agent hosts: the programs in which coding agents run.

Each host has one module, which defines a `host.Host` with all that is particular to it, and a line
in `registry`. The other modules work from that record. `server_edits`, `hook_edits` and
`connections` plan what `connect` writes. `events` reads what a hook is sent, with `shell` and
`named_files` finding the files in it, and `hook_context` words the reply. For example:

    sent = {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"path": "a.py"}}
    event = parse_event("claude", sent)  # event.files == ("a.py",)
    format_reply(event, "Amounts round to even.")  # JSON in the shape that the sender reads
"""
