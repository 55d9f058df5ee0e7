// The page's own messages: refusals, notes, empty lists and states.

import { describeProblem } from "../lib/errors.js";
import { capitalise, formatAge } from "../lib/format.js";
import { AppContext } from "../lib/hooks.js";
import { html, useContext } from "../vendor/htm-preact.js";
import { Icon } from "./icons.js";
import { renderReferences } from "./references.js";

/**
 * kontext's messages put commands and names in backticks.
 * @param {{ text: string }} props
 */
export const MessageText = ({ text }) =>
  text
    .split("`")
    .map(renderReferences)
    .map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));

/** @param {{ error: Maybe<Refusal> } & Children} props */
export const Problem = ({ error, children }) =>
  error &&
  html`<div class="callout danger" role="alert">
    <${Icon} name="alert" />
    <p><${MessageText} text=${describeProblem(error)} /></p>
    ${children}
  </div>`;

/**
 * Stands in for an answer that is still loading, or was refused.
 * @param {{ error: Maybe<Refusal>, words: string }} props
 */
export const Pending = ({ error, words }) =>
  error ? html`<${Problem} error=${error} />` : html`<p class="meta">${words}</p>`;

/** @param {{ text: string } & Children} props */
export const Remark = ({ text, children }) =>
  html`<div class="callout" role="status">
    <p><${MessageText} text=${text} /></p>
    ${children}
  </div>`;

/**
 * What came of a `useAction`, if there is anything to say.
 * @param {{ action: ActionState }} props
 */
export const Outcome = ({ action }) => [
  html`<${Problem} error=${action.error} />`,
  action.notes?.map((note) => html`<${Remark} text=${describeProblem(note)} />`),
];

/** @param {{ title: string } & Children} props */
export const Empty = ({ title, children }) =>
  html`<div class="empty">
    <strong>${title}</strong>
    <p>${children}</p>
  </div>`;

/**
 * Only the server knows whether something is still running.
 * @param {{ state: string, label?: string }} props
 */
export function StateBadge({ state, label = capitalise(state) }) {
  const isUnknown = useContext(AppContext).connection !== "open" && state === "running";
  return isUnknown
    ? html`<span class="badge state">Unknown</span>`
    : html`<span class="badge state ${state}">${label}</span>`;
}

/**
 * What became of the work in a task's worktree.
 * @param {{ outcome: Maybe<string> }} props
 */
export const OutcomeBadge = ({ outcome }) =>
  outcome &&
  html`<span class="badge ${outcome === "landed" ? "completed" : ""}">${capitalise(outcome)}</span>`;

/** @param {{ time: string }} props */
export const Time = ({ time }) =>
  html`<time class="meta" datetime=${time} title=${new Date(time).toLocaleString()}>
    ${formatAge(time)}
  </time>`;
