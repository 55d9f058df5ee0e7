// Where a task stands, said beneath its conversation, with the way to carry on.

import { formatDuration } from "../../lib/format.js";
import { Empty, Problem, Remark } from "../../parts/messages.js";
import { html, useEffect, useState } from "../../vendor/htm-preact.js";
import { TaskAgentChoice } from "../composer/choices.js";

const LONG_SILENCE_SECONDS = 15;

/**
 * Agents retry a model that is failing for minutes, and say nothing of it.
 * @param {Conversation} conversation
 * @param {number} seconds
 */
function describeSilence({ task, phase, items }, seconds) {
  if (phase !== "working" || seconds < LONG_SILENCE_SECONDS) return null;
  const silence = `Nothing from ${task.agent} for ${formatDuration(seconds)}.`;
  const last = items.at(-1);
  return last?.type === "tool" && last.status === "in_progress"
    ? `${silence} Its last tool is still running.`
    : `${silence} Its model may be slow, or it may be retrying one that is rate-limited or down.`;
}

/** @param {{ words: string, conversation: Conversation }} props */
function Progress({ words, conversation }) {
  const [now, setNow] = useState(Date.now);
  const [began] = useState(now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  /** @param {number} time */
  const since = (time) => Math.round((now - time) / 1000);
  const silence = describeSilence(conversation, since(conversation.heard * 1000));
  return html`<p class="line progress">
      <span role="status">${words}</span>
      <span class="meta" aria-hidden="true">
        ${since(began) > 1 && formatDuration(since(began))}
      </span>
    </p>
    ${silence && html`<p class="meta" aria-live="off">${silence}</p>`}`;
}

/** @param {Conversation} conversation */
function describeProgress({ task, phase, history }) {
  if (phase) {
    return {
      starting: `Starting ${task.agent ?? "the agent"}…`,
      working: "Working…",
      asking: "Waiting for your permission…",
      stopping: "Stopping…",
      unknown: "The workbench does not answer, so what became of this turn is not known.",
    }[phase];
  }
  if (history === "loading" && task.session && task.state !== "running")
    return `Loading the conversation from ${task.agent}…`;
  if (task.state === "running")
    return "Running in another process. Its answer shows when the turn ends.";
  return null;
}

/**
 * `canRun` is false while the project is archived.
 * @param {{
 *   conversation: Conversation,
 *   canRun: boolean,
 *   draft: Draft,
 *   onRun: () => void,
 *   onReload: () => void,
 * }} props
 */
export function TaskStatus({ conversation, canRun, draft, onRun, onReload }) {
  const { task, history, refusal, items } = conversation;
  const progress = describeProgress(conversation);
  if (progress && conversation.phase === "unknown") return html`<${Remark} text=${progress} />`;
  if (progress) return html`<${Progress} words=${progress} conversation=${conversation} />`;

  /** @param {string} label */
  const run = (label) =>
    canRun &&
    task.can_run &&
    html`<span class="line">
      ${task.can_change_agent && html`<${TaskAgentChoice} ...${{ task, draft }} />`}
      <button onClick=${onRun}>${label}</button>
    </span>`;

  function renderEnding() {
    if (task.state === "failed") {
      return html`<${Problem} error=${{ message: task.reason ?? "" }}>${run("Retry")}<//>`;
    }
    if (task.state === "cancelled") {
      return html`<${Remark} text=${task.outcome ?? "The task was stopped."}>${run("Retry")}<//>`;
    }
    if (task.state === "pending") {
      return html`<${Remark} text="This task is empty so far: no agent has started on it.">
        ${run("Run")}
      <//>`;
    }
    if (task.can_run) return null; // the message that waits has its own button
    if (task.outcome) return html`<${Remark} text=${task.outcome} />`;
    return (
      history === "ready" &&
      !items.length &&
      html`<${Empty} title="This conversation is empty">No agent has any history for this task.<//>`
    );
  }

  const loadError =
    typeof history === "object"
      ? { ...history.error, message: `The history could not be loaded. ${history.error.message}` }
      : null;
  return html`<${Problem} error=${loadError}><button onClick=${onReload}>Load again</button><//>
    <${Problem} error=${refusal?.error} />
    ${renderEnding()}`;
}
