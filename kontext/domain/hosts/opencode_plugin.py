"""The plugin that gives OpenCode hooks. It sends `kontext hook` the events that others send."""

import hashlib

MARK = "// Written by `kontext connect opencode --write --hooks`"

SOURCE = (
    MARK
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

EARLIER_FINGERPRINTS = frozenset({"e0c4690153686ac6"})
"""Of what releases have written. Any other text has a person's edit, and is never replaced."""


def fingerprint(text: str) -> str:
    """It survives a change of line ends or indentation."""
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:16]
