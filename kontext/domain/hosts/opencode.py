"""OpenCode. It has no hooks, so a plugin sends `kontext hook` events in the common form."""

from kontext.domain.hosts.host import (
    COMMON_MOMENTS,
    AgentPreset,
    Dialect,
    HooksFile,
    Host,
    Moment,
    Plugin,
    ToolNames,
)

_MARK = "// Written by `kontext connect opencode --write --hooks`"

_SOURCE = (
    _MARK
    + """, which leaves an edited file as it is.
import { execFile } from "node:child_process";

export const Kontext = async ({ directory }) => {
  // Where kontext is absent or fails, the answer is empty.
  const ask = (name, session, fields) =>
    new Promise((resolve) => {
      const event = { hook_event_name: name, session_id: session, cwd: directory, ...fields };
      const hook = ["hook", "--host", "opencode"];
      const child = execFile("kontext", hook, { timeout: 30000 }, (_, out) => resolve(out));
      child.stdin?.on("error", () => {}).end(JSON.stringify(event));
    })
      .then((out) => JSON.parse(out).hookSpecificOutput.additionalContext)
      .catch(() => "");

  // The system prompt is made anew for each request, so each session's brief is kept.
  const briefs = new Map();
  const start = (session, source) => briefs.set(session, ask("SessionStart", session, { source }));
  const brief = (session) => {
    if (!briefs.has(session)) start(session, "startup");
    return briefs.get(session);
  };

  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = sessionID && (await brief(sessionID));
      if (text) system.push(text);
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      await brief(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\\n");
      const text = await ask("UserPromptSubmit", sessionID, { prompt });
      if (!text) return;
      const id = `${parts.at(-1).id}k`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!["read", "edit", "write", "apply_patch", "bash"].includes(tool)) return;
      const text = await ask("PostToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (text) result.output += `\\n\\n${text}`;
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.compacted") start(properties.sessionID, "compact");
      if (type === "session.idle") await ask("Stop", properties.sessionID);
    },
  };
};
"""
)

_PLUGIN = Plugin(_MARK, _SOURCE, earlier_fingerprints=frozenset({"e0c4690153686ac6"}))

HOST = Host(
    name="opencode",
    title="OpenCode",
    files=("opencode.jsonc", "opencode.json"),
    next_step="Start OpenCode here.",
    servers_key="mcp",
    server_type="local",
    has_one_command_list=True,
    hooks=HooksFile(".opencode/plugins/kontext.js", "opencode", {}, layout=_PLUGIN),
    dialect=Dialect(
        {name: at for name, at in COMMON_MOMENTS.items() if at is not Moment.BEFORE_TOOL},
        is_asked_before_tools=False,
        may_send_copies=False,  # A second start means that the plugin has lost the brief.
    ),
    tools=ToolNames(paths=("filePath",)),
    agent=AgentPreset(("opencode", "acp"), "npm install -g opencode-ai", 1, dialect="opencode"),
)
