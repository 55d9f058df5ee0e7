// A conversation's items in order, followed by the messages that the agent has not shown.

import { Chips } from "../../parts/chips.js";
import { renderReferences } from "../../parts/references.js";
import { html } from "../../vendor/htm-preact.js";
import { TurnChanges } from "./changes.js";
import {
  Answer,
  Attachment,
  Notice,
  Permission,
  Plan,
  Reasoning,
  Tool,
  TurnEnd,
  TurnStart,
} from "./items.js";

/** @typedef {[label: string, action: keyof MessageActions]} Button */
/** @type {Button} */
const WITHDRAW = ["Withdraw and edit", "takeBack"];
/** @type {Button} */
const EDIT = ["Edit", "takeBack"];
/**
 * What stands beneath a message, by its delivery.
 * @type {Record<string, [words: string, ...buttons: Button[]]>}
 */
const FOOTERS = {
  queued: ["Queued", WITHDRAW],
  unsent: ["Not sent", ["Send", "run"], EDIT],
  behind: ["Not sent: it follows the message above", EDIT],
  aside: ["Not sent", ["Send", "resend"], EDIT],
  failed: ["Not answered", WITHDRAW],
};
/** @type {[string]} */
const KEPT_BY_THE_AGENT = ["Withdrawn, but the agent keeps it: its model still sees this message."];

/**
 * @param {{
 *   message: Message | ItemOf<"user">,
 *   delivery?: string,
 *   isInSession: boolean,
 *   actions: MessageActions | null,
 * }} props
 */
function UserMessage({ message, delivery = "", isInSession, actions }) {
  const isKept = isInSession && delivery === "withdrawn";
  const [words, ...buttons] = isKept ? KEPT_BY_THE_AGENT : (FOOTERS[delivery] ?? []);
  // Only a message that kontext has recorded, and so has a number, gets buttons.
  const unanswered = /** @type {Message} */ (message);
  /** @param {Button} button */
  const button = ([label, name]) =>
    html`<button class="link" onClick=${() => actions?.[name](unanswered)}>${label}</button>`;

  return html`<article class="said ${words ? delivery : ""}" aria-label="You">
    <div class="bubble">
      <${Chips} chips=${message.chips} message=${message.number} />
      <p>${renderReferences(message.text)}</p>
    </div>
    ${words && html`<footer class="line meta">${words} ${actions && buttons.map(button)}</footer>`}
  </article>`;
}

/**
 * A message's recorded delivery, adjusted while its agent starts, or when no run will send it.
 * @param {{ number: number | null, is_set_aside?: boolean }} message
 * @param {Conversation} conversation
 */
function decideDelivery({ number, is_set_aside }, { task, phase, unanswered }) {
  if (is_set_aside) return "aside";
  if (number === null) return undefined;
  const waiting = Object.keys(unanswered).filter((n) => /queued|failed/.test(unanswered[n]));
  if (phase === "starting" && String(number) === waiting[0]) return "sending";
  const isIdle = !phase && task.state !== "running";
  if (!isIdle || unanswered[number] !== "queued") return unanswered[number];
  return String(number) === waiting[0] ? "unsent" : "behind";
}

/**
 * How many unseen messages stand above the task's status, which is about the last of them.
 * @param {Conversation} conversation
 */
function countAboveStatus({ task, phase, unseen, unanswered }) {
  const isAtWork = Object.values(unanswered).some((each) => /sending|failed/.test(each));
  const isAboutNext = phase === "starting" || /failed|pending/.test(task.state);
  const next = unseen.findIndex((each) => each.delivery === "queued");
  const sent = unseen.findLastIndex((each) => !/queued|withdrawn/.test(each.delivery));
  return (isAboutNext && !isAtWork && next >= 0 ? next : sent) + 1;
}

/**
 * `actions` is null while the project is archived, and `children` is the task's status.
 * @param {{
 *   conversation: Conversation,
 *   actions: MessageActions | null,
 *   onAnswer: (question: string, option: string) => void,
 * } & Children} props
 */
export function Transcript({ conversation, actions, onAnswer, children }) {
  const { task, items, phase, questions, unseen } = conversation;
  const turnStart = items.findLastIndex((item) => item.type === "user");
  const shown = new Set();
  let turn = conversation.first_turn; // of the item that is being drawn

  /**
   * @param {string | number} key
   * @param {Message | ItemOf<"user">} message
   */
  function renderMessage(key, message, isInSession = false) {
    const delivery = decideDelivery(message, conversation);
    return html`<${UserMessage} ...${{ key, message, delivery, isInSession, actions }} />`;
  }

  /** @param {ItemOf<"user">} item */
  function renderTurnStart(item) {
    const isRepeated = item.number !== null && shown.has(item.number);
    const drawn = [
      renderTurnChanges(),
      isRepeated
        ? html`<p key=${item.id} class="meta divider">Sent again</p>`
        : renderMessage(item.id, item, true),
      html`<${TurnStart} key="${item.id} start" item=${item} />`,
    ];
    shown.add(item.number);
    turn = item.turn;
    return drawn;
  }

  const renderTurnChanges = () =>
    turn !== null &&
    task.turns_with_changes.includes(turn) &&
    html`<${TurnChanges} key="turn ${turn}" task=${task.id} turn=${turn} />`;

  /**
   * @param {Item} item
   * @param {number} index
   */
  function renderItem(item, index) {
    const key = item.id;
    const isLive = Boolean(phase) && phase !== "unknown" && index > turnStart;
    switch (item.type) {
      case "user":
        return renderTurnStart(item);
      case "answer":
        return html`<${Answer} ...${{ key, item }} />`;
      case "attachment":
        return html`<${Attachment} ...${{ key, item }} />`;
      case "notice":
        return html`<${Notice} ...${{ key, item }} />`;
      case "plan":
        return html`<${Plan} ...${{ key, item, isLive }} />`;
      case "reasoning":
        return html`<${Reasoning} ...${{ key, item }} />`;
      case "permission": {
        const isAsked = questions.includes(key);
        return html`<${Permission} ...${{ key, item, isAsked, onAnswer }} />`;
      }
      case "tool":
        return html`<${Tool} ...${{ key, item, task, turn, isLive }} />`;
      case "end": {
        const previous = items[index - 1];
        const usage = previous?.type === "usage" ? previous : null;
        const isLast =
          index === items.length - 1 && task.state === "failed" && task.reason === item.reason;
        return html`<${TurnEnd} ...${{ key, item, usage, isLast }} />`;
      }
      default:
        return null;
    }
  }

  const rest = unseen.map((each) => renderMessage(each.number, each));
  rest.splice(
    countAboveStatus(conversation),
    0,
    html`<div key="status" class="stack status">${children}</div>`,
  );
  // Busy while words arrive, so that a screen reader reads an answer once and not at every word.
  const isBusy = String(phase === "working");
  return html`<div class="stack" role="log" aria-label="Conversation" aria-busy=${isBusy}>
    ${[...items.flatMap(renderItem), renderTurnChanges(), ...rest]}
  </div>`;
}
