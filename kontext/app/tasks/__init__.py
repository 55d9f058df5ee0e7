"""The operations on tasks that need no agent. `app.agents` runs them.

For `kontext task create`, `edit` composes the first message from the project's pins, `messages`
adds the brief for its files, and the task is saved. `browse` and `changes` later show what the
agent was given, and what it changed.
"""
