"""The operations on projects: their instructions, todos, assets, skills and connectors."""
