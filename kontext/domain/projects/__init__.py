"""Projects, their tasks, and what a task hands to an agent."""
