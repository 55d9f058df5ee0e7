// A conversation's items in order, followed by the messages that the agent has not shown.
import { html } from "../vendor/htm-preact.js";
import { ITEMS, UserMessage } from "./items.js";

/** As recorded, except while its agent starts, and when no run is left to send it. */
function deliveryOf({ number }, { task, phase, unanswered }) {
  const waiting = Object.keys(unanswered).filter((n) => /queued|failed/.test(unanswered[n]));
  if (phase === "starting" && String(number) === waiting[0]) return "sending";
  const isStill = !phase && task.state !== "running";
  return isStill && unanswered[number] === "queued" ? "unsent" : unanswered[number];
}

export function Transcript({ conversation, onAnswer, onTakeBack }) {
  const { items, phase, questions, unseen } = conversation;
  const turnStart = items.findLastIndex((item) => item.type === "user");
  let lastNumber = null;

  function said(key, message) {
    const delivery = deliveryOf(message, conversation);
    return html`<${UserMessage} ...${{ key, message, delivery, onTakeBack }} />`;
  }

  function drawn(item, index) {
    if (item.type === "user") {
      const isRetry = item.number !== null && item.number === lastNumber;
      lastNumber = item.number;
      return isRetry
        ? html`<p key=${item.id} class="meta divider">Sent again</p>`
        : said(item.id, item);
    }
    const Item = ITEMS[item.type];
    const facts = {
      usage: items[index - 1]?.type === "usage" ? items[index - 1] : null,
      isLive: Boolean(phase) && index > turnStart,
      isLast: index === items.length - 1 && conversation.task.state === "failed",
      isAsked: questions.includes(item.id),
    };
    return Item && html`<${Item} key=${item.id} item=${item} onAnswer=${onAnswer} ...${facts} />`;
  }

  // Busy while words arrive, so that a screen reader reads an answer once and not at every word.
  const isBusy = String(phase === "working");
  return html`<div class="stack" role="log" aria-label="Conversation" aria-busy=${isBusy}>
    ${[...items.map(drawn), ...unseen.map((each) => said(each.number, each))]}
  </div>`;
}
