"""Projects, their tasks, and what a task hands to an agent.

A project (`project`) is changed by the functions of `editing`, and a task (`task`) by those of
`lifecycle`. Each takes a frozen value, and returns a refusal or the new value with its log entries.
The caller saves both in one transaction. `context` builds what the model is given, and
`conversation` describes what comes back.

    added = editing.add_todo(project, "todo-1", "Write the test").unwrap()
    added.value.todos[-1].text  # "Write the test"
    added.events[0].action  # "added"
"""
