// Each kind of item in a conversation.

import { capitalise, formatDuration, formatNumber } from "../../lib/format.js";
import { Disclosure } from "../../parts/disclosure.js";
import { Icon, IconButton } from "../../parts/icons.js";
import { MessageText, StateBadge } from "../../parts/messages.js";
import { Markdown } from "../../parts/references.js";
import { Arguments, Diff, Output, Verbatim } from "../../parts/verbatim.js";
import { html, useState } from "../../vendor/htm-preact.js";
import { FileDiff } from "./changes.js";

/** @type {Record<string, [icon: string, verb: string]>} */
const TOOL_KINDS = {
  read: ["read", "Read"],
  search: ["search", "Search"],
  fetch: ["search", "Fetch"],
  edit: ["edit", "Edit"],
  delete: ["edit", "Delete"],
  move: ["edit", "Move"],
  execute: ["tool", "Run"],
};
/** @type {Record<string, string>} */
const STEP_STATES = { pending: "pending", in_progress: "running" };
/** @type {Record<string, string>} */
const ENDINGS = { completed: "Worked", cancelled: "Stopped", failed: "Failed" };
const SHOWN_IMAGES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/**
 * Nothing is pending or running once its turn is over.
 * @param {string} status
 * @param {boolean} isLive
 */
function decideState(status, isLive) {
  if (!Object.hasOwn(STEP_STATES, status)) return status;
  return isLive ? STEP_STATES[status] : "unfinished";
}

/** @param {{ item: ItemOf<"tool">, task: Task, turn: number | null, isLive: boolean }} props */
export function Tool({ item, task, turn, isLive }) {
  const [icon, verb] = Object.hasOwn(TOOL_KINDS, item.kind) ? TOOL_KINDS[item.kind] : ["tool"];
  const state = decideState(item.status, isLive);
  const title = item.title || item.kind;
  const summary = html`<${Icon} name=${icon} />
    ${verb && !title.startsWith(verb) && html`<span class="verb">${verb}</span>`}
    <span class="clipped grow">${title}</span>
    <${StateBadge} state=${state} label=${state === "completed" ? "Done" : undefined} />`;

  // An agent that overwrites a file may say nothing of what was there.
  const lacksDiff = icon === "edit" && state === "completed" && !item.diff && item.paths.length > 0;
  /** @param {string} path */
  const renderTurnDiff = (path) =>
    turn &&
    html`<span class="meta">What this turn changed in the file</span>
      <${FileDiff} task=${task.id} path=${path} turn=${turn} />`;
  const output = item.diff ? item.output.replace(item.diff, "").trim() : item.output;
  const input = item.input && html`<${Arguments} text=${item.input} />`;

  return html`<${Disclosure} kind="card tool-${icon}" summary=${summary}>
    ${item.diff && html`<${Diff} text=${item.diff} />`}
    ${lacksDiff && item.paths.map(renderTurnDiff)}
    ${
      input &&
      (icon === "edit" && (item.diff || item.paths.length)
        ? html`<${Disclosure} kind="meta" summary="Input">${input}<//>`
        : html`<span class="meta">Input</span>${input}`)
    }
    ${output && html`<span class="meta">Result</span><${Output} text=${output} />`}
    ${!input && !item.output && !lacksDiff && html`<p class="meta">The agent gave no details.</p>`}
  <//>`;
}

/** @param {{ item: ItemOf<"answer"> }} props */
export function Answer({ item }) {
  const [isCopied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(item.text).then(() => setCopied(true), Boolean);
  return html`<article class="answer" aria-label="Agent">
    <${Markdown} rendered=${item.html} />
    <${IconButton}
      icon=${isCopied ? "check" : "copy"}
      label=${isCopied ? "Copied" : "Copy as Markdown"}
      onClick=${copy}
      onBlur=${() => setCopied(false)}
    />
  </article>`;
}

/** @param {{ item: ItemOf<"reasoning"> }} props */
export const Reasoning = ({ item }) =>
  html`<${Disclosure} kind="reasoning" summary="Reasoning">
    <${Markdown} rendered=${item.html} />
  <//>`;

/** @param {{ item: ItemOf<"attachment"> }} props */
export function Attachment({ item: { name, mime_type, text, data } }) {
  const summary = html`<${Icon} name="asset" />
    <span class="clipped grow">Attachment: ${name}</span>
    <span class="meta">${mime_type}</span>`;
  return html`<${Disclosure} kind="card" summary=${summary}>
    ${text && html`<${Verbatim} text=${text} />`}
    ${
      data &&
      SHOWN_IMAGES.includes(mime_type) &&
      html`<img alt=${name} src="data:${mime_type};base64,${data}" />`
    }
    ${
      data &&
      html`<a download=${name} href="data:application/octet-stream;base64,${data}">Download</a>`
    }
    ${!text && !data && html`<p class="meta">The agent gave only its name.</p>`}
  <//>`;
}

/** @param {{ item: ItemOf<"plan">, isLive: boolean }} props */
export const Plan = ({ item, isLive }) =>
  html`<section class="card stack tight boxed" aria-label="The agent’s plan">
    <strong>The agent’s plan</strong>
    ${item.steps.map(
      ({ text, status }) =>
        html`<div class="line">
          <span class="grow">${text}</span><${StateBadge} state=${decideState(status, isLive)} />
        </div>`,
    )}
  </section>`;

/**
 * @param {{
 *   item: ItemOf<"permission">,
 *   isAsked: boolean,
 *   onAnswer: (question: string, option: string) => void,
 * }} props
 */
export function Permission({ item, isAsked, onAnswer }) {
  /** @param {(typeof item.options)[number]} option */
  const choice = (option) =>
    html`<button
      class=${option.kind === "allow_once" ? "primary" : ""}
      onClick=${() => onAnswer(item.id, option.id)}
    >
      ${option.name}
    </button>`;
  const label = /allowed|denied/.test(item.answer ?? "") ? undefined : "Not answered";
  const details = item.input && html`<${Arguments} text=${item.input} />`;
  const lead = isAsked ? "The agent asks for permission: " : "Permission: ";
  return html`<div
    class="card stack tight boxed ${isAsked ? "question" : ""}"
    role="group"
    aria-label="Permission request"
  >
    <div class="line">
      <${Icon} name="shield" />
      <span class="grow">${lead}<strong>${item.title}</strong></span>
      ${!isAsked && html`<${StateBadge} state=${item.answer ?? "unanswered"} label=${label} />`}
    </div>
    ${details && (isAsked ? details : html`<${Disclosure} kind="meta" summary="What was asked">${details}<//>`)}
    ${isAsked && html`<div class="line wrapping">${item.options.map(choice)}</div>`}
  </div>`;
}

/** @param {{ item: ItemOf<"user"> }} props */
export function TurnStart({ item: { model, mode, has_grants } }) {
  const facts = [
    model && `model ${model}`,
    mode && `mode ${mode}`,
    has_grants && "your “always allow” holds",
  ].filter(Boolean);
  return facts.length > 0 && html`<p class="meta">${capitalise(facts.join(" · "))}</p>`;
}

/** @param {{ item: ItemOf<"notice"> }} props */
export const Notice = ({ item }) =>
  html`<div class="callout ${item.severity === "error" ? "danger" : ""}">
    <p><${MessageText} text=${item.text} /></p>
  </div>`;

/**
 * Some agents count only the last of a turn's requests to the model. A cost is the session's.
 * @param {ItemOf<"usage">} usage
 */
function describeUsage({ input_tokens, output_tokens, context_used, context_size, ...usage }) {
  const tokens =
    input_tokens &&
    `${formatNumber(input_tokens)} tokens in, ${formatNumber(output_tokens ?? 0)} out`;
  return [
    tokens && (usage.is_of_last_request ? `last request: ${tokens}` : tokens),
    context_used &&
      context_size &&
      `context ${formatNumber(context_used)} of ${formatNumber(context_size)}`,
    usage.cost && `${formatNumber(usage.cost)} ${usage.currency} so far`,
  ];
}

/**
 * The reason for the last failure is left out, since the task's status shows it beside Retry.
 * @param {{ item: ItemOf<"end">, usage: ItemOf<"usage"> | null, isLast: boolean }} props
 */
export function TurnEnd({ item, usage, isLast }) {
  const verb = ENDINGS[item.state];
  const reason = !isLast && item.reason;
  const time = `${item.state === "completed" ? "for" : "after"} ${formatDuration(item.seconds)}`;
  const facts = [item.seconds ? `${verb} ${time}` : verb, ...(usage ? describeUsage(usage) : [])];
  return html`<p class="meta turn-end">
    ${facts.filter(Boolean).join(" · ")}
    ${reason && html`<br /><${MessageText} text=${reason} />`}
  </p>`;
}
