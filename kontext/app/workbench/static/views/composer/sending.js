// Sending a draft exactly once, even if the server's reply is lost.

import { call } from "../../lib/api.js";
import { describeProblem } from "../../lib/errors.js";
import { AppContext, useAction } from "../../lib/hooks.js";
import { navigate } from "../../lib/place.js";
import { latestActivity } from "../../lib/stream.js";
import { useContext, useEffect, useRef, useState } from "../../vendor/htm-preact.js";

/**
 * The draft notes what was sent until a reply comes. If none does, the server is asked whether it
 * has the message: whenever its records change, and before anything is sent again.
 * @param {{
 *   project: Project,
 *   task?: string,
 *   draft: Draft,
 *   handover?: TaskSettings | null,
 *   onSent?: () => void,
 * }} options
 */
export function useSending({ project, task, draft, handover, onSent }) {
  const { announce, version } = useContext(AppContext);
  const action = useAction();
  const isSender = useRef(false); // other tabs show the same draft, and stay where they are
  const [isSettled, setSettled] = useState(false);

  /** @param {string} id */
  function finish(id) {
    draft.clearSent(!task && id);
    setSettled(true);
    if (isSender.current && task) onSent?.();
    else if (isSender.current) navigate({ project: project.id, task: id });
    isSender.current = false;
  }

  /** Whether an earlier message turns out to have been received. */
  async function settle() {
    const sent = draft.read().sent;
    if (!sent) return false;
    const { message, after } = sent;
    const receipt = await call("task receipt", { project: project.id, id: task, message, after });
    if (receipt.error || !receipt.task) return false;
    if (draft.read().sent?.after === after) finish(receipt.task);
    return true;
  }

  useEffect(() => void (action.isBusy || settle()), [version, action.error]);
  useEffect(() => {
    if (action.error && action.error.code !== "unreachable") draft.change({ sent: null });
  }, [action.error]);

  /** @param {string} text */
  async function send(text) {
    isSender.current = true;
    if (await settle()) return;
    const { chips, agent, mode, model, dir, worktree } = draft.read();
    const message = { message: text, refs: chips.map((chip) => chip.id) };
    const choices = { project: project.id, agent, mode, model, dir, worktree };
    draft.change({ sent: { ...message, after: latestActivity } });
    setSettled(false);
    const answer = await (task
      ? action.run("task send", { id: task, ...message, ...handover })
      : action.run("task start", { ...choices, ...message }));
    if (!answer) return;
    finish(answer.task.id);
    if (answer.notes.length) announce({ text: answer.notes.map(describeProblem).join(" ") });
  }

  return { send, error: isSettled ? undefined : action.error };
}
