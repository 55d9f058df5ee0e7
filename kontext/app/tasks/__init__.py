"""The operations on tasks that need no agent. `app.agents` runs them."""
