"""Finding leads: quotations that may be worth an entry, with the files that they concern.

There are three sources, which score their leads on one scale. `history` reads commits, with
`lessons` and `dependencies`. `documents` reads the rules in files such as AGENTS.md. `conversation`
and `sessions` read transcripts. `leads` ranks them all, and `listing` drops those that are already
recorded and words the rest. For example:

    lesson = find_lesson("Use a queue instead of a lock\\n\\nThe lock caused a deadlock.")
    lesson.kind  # "choice"
"""
