"""Running a task in an agent over ACP.

For `kontext task run ID`, `admission` checks that it can run, and `launch` turns the user's
settings into the agent's command and session. `runner` then sends the task's queued messages turn
by turn, passes the agent's events to a terminal or the page, and records how each turn ended.
Between turns, `keeping` holds the agent. `history` has it replay the conversation.
"""
