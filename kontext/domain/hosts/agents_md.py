"""Any agent that reads AGENTS.md and can run a command."""

from kontext.domain.hosts.host import Host

# Every release has written this text, so any other between the marks is a person's. If it changes,
# `server_edits` must learn to recognise and replace this one.
_INSTRUCTIONS = """## Team knowledge

- Before you edit, run `kontext brief --focus PATH` (MCP: `ctx_brief`) for the decisions that
  govern that path. `kontext search QUERY` and `kontext why PATH` find more.
- Record what the next person should know: `kontext capture --kind decision --title T --body B
  --path PATH`.
- Before you commit, run `kontext prepare-commit`."""

HOST = Host(
    name="agents-md",
    title="AGENTS.md",
    files=("AGENTS.md",),
    next_step="Agents that read AGENTS.md will now call the `kontext` command.",
    instructions=_INSTRUCTIONS,
)
