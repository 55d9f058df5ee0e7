// Confirming, challenging or retiring an entry.

import { findCheckoutName } from "../../lib/checkouts.js";
import { capitalise, truncate } from "../../lib/format.js";
import { AppContext, handleSubmit, useAction, useFirstSeen } from "../../lib/hooks.js";
import { useUnsaved } from "../../lib/unsaved.js";
import { GrowingField } from "../../parts/inline-edit.js";
import { html, useContext, useLayoutEffect, useRef } from "../../vendor/htm-preact.js";

const INACTIVE = ["superseded", "deprecated", "rejected"];
/** @type {Verdict[]} */
const VERDICTS = ["confirm", "challenge", "retire"];
const QUESTIONS = {
  confirm: "What did you check?",
  challenge: "What shows that it no longer holds?",
  retire: "Why is it retired?",
};
/** @type {Record<Verdict, (title: string, where: string, file: string) => string>} */
const RESULTS = {
  confirm: (title, where) => `Confirmed “${title}” in ${where}. Commit its confirmations log.`,
  challenge: (title, where) => `Challenged “${title}” in ${where}.`,
  retire: (title, where, file) => `Retired “${title}” in ${where}: \`${file}\` is staged.`,
};

/**
 * Gives a function that passes a verdict and announces what came of it.
 * @param {() => void} [onConflict]
 * @returns {(values: Values<"knowledge judge">) => Promise<unknown>}
 */
export function useJudge(onConflict) {
  const { announce, checkouts, refreshCheckouts } = useContext(AppContext);
  const action = useAction({ announces: true, onConflict });
  return async (values) => {
    const answer = await action.run("knowledge judge", values);
    if (!answer) return null;
    const where = findCheckoutName(checkouts, answer.root);
    announce({ text: RESULTS[values.verdict](truncate(answer.title), where, answer.file) });
    refreshCheckouts();
    return answer;
  };
}

/**
 * @param {{
 *   verdict: Verdict,
 *   reason: string,
 *   onReason: (reason: string) => void,
 *   onSubmit: () => void,
 *   onCancel: () => void,
 * }} props
 */
function Reason({ verdict, reason, onReason, onSubmit, onCancel }) {
  /** @type {Ref<HTMLTextAreaElement>} */
  const field = useRef();
  useLayoutEffect(() => field.current.focus(), [verdict]);
  return html`<form class="line" onSubmit=${handleSubmit(onSubmit)}>
    <${GrowingField}
      fieldRef=${field}
      aria-label=${QUESTIONS[verdict]}
      placeholder=${QUESTIONS[verdict]}
      required=${verdict === "challenge"}
      value=${reason}
      onInput=${(event) => onReason(event.target.value)}
      onEscape=${onCancel}
    />
    <button class="primary">${capitalise(verdict)}</button>
    <button type="button" class="quiet" onClick=${onCancel}>Cancel</button>
  </form>`;
}

/** @param {WholeEntry} props */
export function Verdicts({ entry, version }) {
  const [kept, keep] = /** @type {Unsaved<{ verdict: Verdict, reason: string }>} */ (
    useUnsaved(`verdict on ${entry.root}/${entry.file}`)
  );
  const { seen, renew } = useFirstSeen(version);
  const judge = useJudge(renew);
  if (INACTIVE.includes(entry.status)) return null;

  async function submit() {
    if (kept && (await judge({ ref: entry.ref, ...kept, seen }))) keep(null);
  }

  /** @param {Verdict} verdict */
  const begin = (verdict) =>
    html`<button
      data-refocus=${verdict === "confirm" || null}
      onClick=${() => keep({ verdict, reason: "" })}
    >
      ${capitalise(verdict)}
    </button>`;

  return html`<div>
    ${
      kept
        ? html`<${Reason}
          ...${kept}
          onReason=${(reason) => keep({ ...kept, reason })}
          onSubmit=${submit}
          onCancel=${() => keep(null)}
        />`
        : html`<div class="line">${VERDICTS.map(begin)}</div>`
    }
  </div>`;
}
