"""Agents, driven over the Agent Client Protocol. Needs the `workbench` extra."""
