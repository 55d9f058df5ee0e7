// Each kind of item in a conversation.
import { html, useState } from "../vendor/htm-preact.js";
import { duration, number } from "../lib/format.js";
import { Chips } from "../parts/chips.js";
import { Icon, IconButton } from "../parts/icons.js";
import { Markdown, State, Words } from "../parts/messages.js";
import { Arguments, Output, Verbatim } from "../parts/verbatim.js";

const DELIVERIES = { queued: "Queued", unsent: "Not sent", failed: "Not answered" };
const STEP_STATES = { pending: "pending", in_progress: "running" };
const SHOWN_IMAGES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

export function UserMessage({ message, delivery, onTakeBack }) {
  const state = DELIVERIES[delivery];
  return html`<article class="said ${state ? delivery : ""}" aria-label="You">
    <div class="bubble">
      <${Chips} chips=${message.chips} />
      <p>${message.text}</p>
    </div>
    ${
      state &&
      html`<footer class="line meta">
      ${state}
      ${
        onTakeBack &&
        html`<button class="link" onClick=${() => onTakeBack(message)}>Withdraw and edit</button>`
      }
    </footer>`
    }
  </article>`;
}

function Answer({ item }) {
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

const Folded = ({ kind, summary, children }) =>
  html`<details class="folded ${kind}">
    <summary><${Icon} name="chevron" />${summary}</summary>
    <div class="stack tight">${children}</div>
  </details>`;

const Reasoning = ({ item }) =>
  html`<${Folded} kind="reasoning" summary="Reasoning"><${Markdown} rendered=${item.html} /><//>`;

function Tool({ item, isLive }) {
  const unfinished = STEP_STATES[item.status];
  const state = unfinished ? (isLive ? unfinished : "unfinished") : item.status;
  const summary = html`<${Icon} name="tool" />
    <span class="clipped grow">${item.title || item.kind}</span>
    <${State} state=${state} label=${state === "completed" ? "Done" : undefined} />`;
  return html`<${Folded} kind="card" summary=${summary}>
    ${item.input && html`<span class="meta">Input</span><${Arguments} text=${item.input} />`}
    ${item.output && html`<span class="meta">Result</span><${Output} text=${item.output} />`}
    ${!item.input && !item.output && html`<p class="meta">The agent gave no details.</p>`}
  <//>`;
}

function Attachment({ item: { name, mime_type, text, data } }) {
  const summary = html`<${Icon} name="asset" />
    <span class="clipped grow">Attachment: ${name}</span>
    <span class="meta">${mime_type}</span>`;
  return html`<${Folded} kind="card" summary=${summary}>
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

const Plan = ({ item }) =>
  html`<section class="card stack tight boxed" aria-label="The agent’s plan">
    <strong>The agent’s plan</strong>
    ${item.steps.map(
      ({ text, status }) =>
        html`<div class="line">
          <span class="grow">${text}</span><${State} state=${STEP_STATES[status] ?? status} />
        </div>`,
    )}
  </section>`;

function Permission({ item, isAsked, onAnswer }) {
  const choice = (option) =>
    html`<button
      class=${option.kind === "allow_once" ? "primary" : ""}
      onClick=${() => onAnswer(item.id, option.id)}
    >
      ${option.name}
    </button>`;
  const lead = isAsked ? "The agent asks for permission: " : "Permission: ";
  return html`<div
    class="card stack tight boxed ${isAsked ? "question" : ""}"
    role="group"
    aria-label="Permission request"
  >
    <div class="line">
      <${Icon} name="shield" />
      <span class="grow">${lead}<strong>${item.title}</strong></span>
      ${item.answer && html`<${State} state=${item.answer} />`}
    </div>
    ${isAsked && item.input && html`<${Arguments} text=${item.input} />`}
    ${isAsked && html`<div class="line wrapping">${item.options.map(choice)}</div>`}
  </div>`;
}

const Notice = ({ item }) =>
  html`<div class="callout ${item.severity === "error" ? "danger" : ""}"><p>${item.text}</p></div>`;

function usageFacts({ input_tokens, output_tokens, context_used, context_size, cost, currency }) {
  return [
    input_tokens && `${number(input_tokens)} tokens in`,
    output_tokens && `${number(output_tokens)} out`,
    context_used && context_size && `context ${number(context_used)} of ${number(context_size)}`,
    cost && `${number(cost)} ${currency}`,
  ];
}

/** The last failure's reason is left to the notice that offers the retry. */
function TurnEnd({ item, usage, isLast }) {
  const verb = { completed: "Worked for", cancelled: "Stopped after", failed: "Failed after" };
  const facts = [
    `${verb[item.state]} ${duration(item.seconds)}`,
    ...(usage ? usageFacts(usage) : []),
  ];
  return html`<p class="meta turn-end">
    ${facts.filter(Boolean).join(" · ")}
    ${item.reason && !isLast && html`<br /><${Words} text=${item.reason} />`}
  </p>`;
}

export const ITEMS = {
  answer: Answer,
  attachment: Attachment,
  end: TurnEnd,
  notice: Notice,
  permission: Permission,
  plan: Plan,
  reasoning: Reasoning,
  tool: Tool,
};
