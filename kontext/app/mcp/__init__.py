"""The MCP server.

`service` makes a tool of each operation that the table gives a tool name: `BriefRequest` becomes
`ctx_brief`, with its fields as the schema and its docstring as the description. `prompts` holds
what the server tells a model, and `adapters.mcp_server` speaks the protocol.
"""
