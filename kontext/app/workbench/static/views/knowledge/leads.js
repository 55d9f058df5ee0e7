// What history, documents and past conversations suggest recording, to accept or dismiss.

import { findCheckoutName } from "../../lib/checkouts.js";
import { addNotes } from "../../lib/errors.js";
import { KINDS, toOptions, truncate } from "../../lib/format.js";
import { AppContext, handleSubmit, useAction, useRecords } from "../../lib/hooks.js";
import { useUnsaved } from "../../lib/unsaved.js";
import { Choice } from "../../parts/choice.js";
import { Disclosure } from "../../parts/disclosure.js";
import { Empty, MessageText, Outcome, Pending } from "../../parts/messages.js";
import { Reference } from "../../parts/references.js";
import {
  html,
  useContext,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
} from "../../vendor/htm-preact.js";
import { WritingProblem } from "../welcome/setup.js";

const PAGE_LEADS = 20;

/** @typedef {{ kind: string, title: string, body: string, paths: string }} EntryDraft */

/** @param {Lead} lead */
function removeTitle({ source, title, quote }) {
  const [first, ...rest] = quote.split("\n");
  const isTitle = first === title || (source === "history" && title && first.includes(title));
  return isTitle ? rest.join("\n").trim() : quote;
}

/**
 * A conversation's words reach an entry only if the person types them there.
 * @param {Lead} lead
 */
const makeDraft = (lead) => ({
  kind: lead.source === "documents" ? "convention" : "learning",
  title: lead.source === "sessions" ? "" : lead.title,
  body: lead.source === "sessions" ? "" : removeTitle(lead),
  paths: lead.paths.join("\n"),
});

/**
 * @param {{
 *   draft: EntryDraft,
 *   keep: (draft: EntryDraft | null) => void,
 *   root: string,
 *   action: ActionState,
 *   onAccept: (promote: boolean, also?: string) => void,
 * }} props
 */
function EntryForm({ draft, keep, root, action, onAccept }) {
  const owner = findCheckoutName(useContext(AppContext).checkouts, root);
  /** @type {Ref<HTMLInputElement>} */
  const first = useRef();
  useLayoutEffect(() => first.current.focus(), []);
  /**
   * @param {keyof EntryDraft} name
   * @returns {Attributes<HTMLInputElement | HTMLTextAreaElement>}
   */
  const bindField = (name) => ({
    value: draft[name],
    onInput: (event) => keep({ ...draft, [name]: event.target.value }),
  });
  /** @param {ClickEvent} event */
  const stage = (event) => event.target.closest("form")?.reportValidity() && onAccept(true);

  return html`<form class="stack tight wording" onSubmit=${handleSubmit(() => onAccept(false))}>
    <label class="field">The claim <input ref=${first} required ...${bindField("title")} /></label>
    <label class="field">Why <textarea rows="4" ...${bindField("body")}></textarea></label>
    <label class="field">
      Paths in ${owner}, one on each line
      <textarea rows="2" ...${bindField("paths")}></textarea>
    </label>
    <${WritingProblem} error=${action.error} root=${root} onRetry=${(also) => onAccept(true, also)} />
    <div class="line wrapping">
      <${Choice}
        label="Kind"
        value=${draft.kind}
        options=${toOptions(KINDS)}
        onChange=${(kind) => kind && keep({ ...draft, kind })}
      />
      <button class="primary" disabled=${action.isBusy}>Add to the inbox</button>
      <button type="button" disabled=${action.isBusy} onClick=${stage}>Write and stage</button>
      <button type="button" class="quiet" onClick=${() => keep(null)}>Cancel</button>
    </div>
  </form>`;
}

/** @param {{ lead: Lead, checkout: Checkout }} props */
function Quotation({ lead, checkout }) {
  const { checkouts } = useContext(AppContext);
  const { root } = lead.repo;
  const owner = root !== checkout.root && `in ${findCheckoutName(checkouts, root)}`;
  const facts = [lead.source, lead.date, owner, lead.paths.join(", ")].filter(Boolean).join(" · ");
  return html`<div class="grow stack tight">
    <p>
      ${lead.title && html`<strong>${lead.title}</strong><br />`}
      <span class="meta">
        ${facts}${lead.ref && html`${" · "}<${Reference} to=${lead.ref} />`}
      </span>
    </p>
    ${removeTitle(lead) && html`<blockquote>${removeTitle(lead)}</blockquote>`}
    <p class="meta"><${MessageText} text=${lead.reason} /></p>
  </div>`;
}

/**
 * @param {Lead} lead
 * @returns {["learn", Values<"learn">]}
 */
const makeRestoration = (lead) => ["learn", { restore: [lead.id], dir: lead.repo.root }];

/** @param {{ lead: Lead, checkout: Checkout, onClosed: () => void }} props */
function Lead({ lead, checkout, onClosed }) {
  const { announce, checkouts, refreshCheckouts } = useContext(AppContext);
  const [draft, keep] = /** @type {Unsaved<EntryDraft>} */ (useUnsaved(`lead ${lead.id}`));
  const action = useAction();
  const dismissing = useAction({ announces: true });
  const dir = lead.repo.root;
  const owner = findCheckoutName(checkouts, dir);

  /** @param {boolean} promote */
  async function onAccept(promote, also = "") {
    if (!draft) return;
    const values = { ...draft, paths: draft.paths.split("\n"), promote, lead: lead.id, dir };
    const answer = await action.run("learn accept", values);
    if (!answer) return;
    keep(null);
    onClosed();
    refreshCheckouts();
    const [written] = answer.entries;
    const subject = `“${truncate(draft.title)}”`;
    const text = written
      ? `Wrote ${subject} in ${owner}: \`${written.file}\` is staged, for you to commit.${also}`
      : `Added ${subject} to the inbox of ${owner}, under Repositories.`;
    announce({ text: addNotes(text, answer) });
  }

  async function dismiss() {
    if (!(await dismissing.run("learn", { dismiss: [lead.id], dir }))) return;
    onClosed();
    const text = `Dismissed “${truncate(lead.title || lead.quote)}” in ${owner}.`;
    announce({ text, undo: makeRestoration(lead) });
  }

  return html`<li class="proposal">
    <${Quotation} ...${{ lead, checkout }} />
    ${
      draft
        ? html`<${EntryForm} root=${dir} ...${{ draft, keep, action, onAccept }} />`
        : checkout.can_change &&
          html`<button data-refocus onClick=${() => keep(makeDraft(lead))}>Accept</button>
          <button class="quiet" onClick=${dismiss}>Dismiss</button>`
    }
  </li>`;
}

/**
 * A checkout's open leads, or its dismissed ones, with a button for more if there may be any.
 * @param {Checkout} checkout
 * @param {boolean} dismissed
 */
function useLeads(checkout, dismissed) {
  const [limit, setLimit] = useState(PAGE_LEADS);
  const values = { dir: checkout.root, limit, dismissed };
  const { data, error } = useRecords("learn", values, { keepsPrevious: true });
  const more =
    data?.leads.length === limit &&
    html`<button class="quiet more" onClick=${() => setLimit(limit + PAGE_LEADS)}>
      Show more
    </button>`;
  return { data, error, more };
}

/** @param {{ checkout: Checkout }} props */
function DismissedLeads({ checkout }) {
  const { data, error, more } = useLeads(checkout, true);
  const action = useAction({ announces: true });
  if (!data) return html`<${Pending} error=${error} words="Reading history and documents…" />`;
  if (!data.leads.length) return html`<p class="meta">None.</p>`;
  /** @param {Lead} lead */
  const row = (lead) =>
    html`<li key=${lead.id} class="proposal">
      <${Quotation} ...${{ lead, checkout }} />
      ${
        checkout.can_change &&
        html`<button onClick=${() => action.run(...makeRestoration(lead))}>Restore</button>`
      }
    </li>`;
  return html`<ul class="rows" aria-label="Dismissed leads">${data.leads.map(row)}</ul>${more}`;
}

/** @param {{ checkout: Checkout }} props */
export function Leads({ checkout }) {
  const { data, error, more } = useLeads(checkout, false);
  // A long history takes seconds to read again, and a closed lead should not wait for that.
  const [closed, setClosed] = useState(/** @type {string[]} */ ([]));
  useEffect(() => setClosed([]), [data]);
  if (!data) return html`<${Pending} error=${error} words="Reading history and documents…" />`;

  const leads = data.leads.filter((lead) => !closed.includes(lead.id));
  /** @param {Lead} lead */
  function row(lead) {
    const onClosed = () => setClosed((old) => [...old, lead.id]);
    return html`<${Lead} key=${lead.id} ...${{ lead, checkout, onClosed }} />`;
  }

  return html`<${Outcome} action=${data} />
    ${
      leads.length
        ? html`<p class="meta">These are quotations. Check each against today’s code first.</p>
          <ul class="rows" aria-label="Leads">${leads.map(row)}</ul>`
        : html`<${Empty} title="No leads">
          They come from reverts and explained fixes, rules in documents, and your corrections.
        <//>`
    }
    ${more}
    <${Disclosure} key="dismissed" summary="Dismissed leads">
      <${DismissedLeads} checkout=${checkout} />
    <//>`;
}
