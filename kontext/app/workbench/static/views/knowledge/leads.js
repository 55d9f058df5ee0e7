// What history, documents and past conversations suggest recording, to accept or dismiss.

import { findCheckoutName } from "../../lib/checkouts.js";
import { KINDS, toOptions, truncate } from "../../lib/format.js";
import { AppContext, handleSubmit, useAction, useRecords } from "../../lib/hooks.js";
import { useUnsaved } from "../../lib/unsaved.js";
import { Choice } from "../../parts/choice.js";
import { Empty, MessageText, Outcome, Pending, Problem } from "../../parts/messages.js";
import { Reference } from "../../parts/references.js";
import {
  html,
  useContext,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
} from "../../vendor/htm-preact.js";

const PAGE_LEADS = 20;

/** @typedef {{ kind: string, title: string, body: string, paths: string }} EntryDraft */

/** @param {{ title: string, quote: string }} lead */
const removeTitle = ({ title, quote }) =>
  quote.startsWith(`${title}\n`) || quote === title ? quote.slice(title.length).trim() : quote;

/**
 * A conversation's words reach an entry only if the person types them there.
 * @param {Lead} lead
 */
const makeDraft = ({ source, title, quote, paths }) => ({
  kind: source === "documents" ? "convention" : "learning",
  title: source === "sessions" ? "" : title,
  body: source === "sessions" ? "" : removeTitle({ title, quote }),
  paths: paths.join("\n"),
});

/**
 * @param {{
 *   draft: EntryDraft,
 *   keep: (draft: EntryDraft | null) => void,
 *   hasStore: boolean,
 *   action: ActionState,
 *   onAccept: (promote: boolean) => void,
 * }} props
 */
function EntryForm({ draft, keep, hasStore, action, onAccept }) {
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
      Paths, one on each line <textarea rows="2" ...${bindField("paths")}></textarea>
    </label>
    <${Problem} error=${action.error} />
    <div class="line wrapping">
      <${Choice}
        label="Kind"
        value=${draft.kind}
        options=${toOptions(KINDS)}
        onChange=${(kind) => kind && keep({ ...draft, kind })}
      />
      <button class="primary" disabled=${action.isBusy}>Add to the inbox</button>
      <button type="button" hidden=${!hasStore} disabled=${action.isBusy} onClick=${stage}>
        Write and stage
      </button>
      <button type="button" class="quiet" onClick=${() => keep(null)}>Cancel</button>
    </div>
  </form>`;
}

/** @param {{ lead: Lead, checkout: Checkout, onClosed: () => void }} props */
function Lead({ lead, checkout, onClosed }) {
  const { announce, checkouts, refreshCheckouts } = useContext(AppContext);
  const [draft, keep] = /** @type {Unsaved<EntryDraft>} */ (useUnsaved(`lead ${lead.id}`));
  const accepting = useAction();
  const dismissing = useAction({ announces: true });
  const dir = lead.repo.root;
  const owner = findCheckoutName(checkouts, dir);
  const hasStore = checkouts.some((each) => each.root === dir && each.has_store);

  /** @param {boolean} promote */
  async function onAccept(promote) {
    if (!draft) return;
    const lines = draft.paths.split("\n").map((line) => line.trim());
    const paths = lines
      .filter(Boolean)
      .map((it) => (/^[!/]/.test(it) ? it : `${checkout.root}/${it}`));
    const answer = await accepting.run("capture", { ...draft, paths, promote, lead: lead.id, dir });
    if (!answer) return;
    keep(null);
    onClosed();
    refreshCheckouts();
    const [written] = answer.entries;
    const subject = `“${truncate(draft.title)}”`;
    announce({
      text: written
        ? `Wrote ${subject} in ${owner}: \`${written.file}\` is staged, for you to commit.`
        : `Added ${subject} to the inbox of ${owner}, under Repositories.`,
    });
  }

  async function dismiss() {
    if (!(await dismissing.run("learn", { dismiss: [lead.id], dir }))) return;
    onClosed();
    const text = `Dismissed “${truncate(lead.title || lead.quote)}” in ${owner}.`;
    announce({ text, undo: ["learn reopen", { id: lead.id, dir }] });
  }

  const facts = [lead.source, lead.date, lead.paths.join(", ")].filter(Boolean).join(" · ");
  return html`<li class="proposal">
    <div class="grow stack tight">
      <p>
        ${lead.title && html`<strong>${lead.title}</strong><br />`}
        <span class="meta">
          ${facts}${lead.ref && html`${" · "}<${Reference} to=${lead.ref} />`}
        </span>
      </p>
      ${removeTitle(lead) && html`<blockquote>${removeTitle(lead)}</blockquote>`}
      <p class="meta"><${MessageText} text=${lead.reason} /></p>
    </div>
    ${
      draft
        ? html`<${EntryForm} action=${accepting} ...${{ draft, keep, hasStore, onAccept }} />`
        : checkout.can_change &&
          html`<button data-refocus onClick=${() => keep(makeDraft(lead))}>Accept</button>
          <button class="quiet" onClick=${dismiss}>Dismiss</button>`
    }
  </li>`;
}

/** @param {{ checkout: Checkout }} props */
export function Leads({ checkout }) {
  const [limit, setLimit] = useState(PAGE_LEADS);
  const { data, error } = useRecords(
    "learn",
    { dir: checkout.root, limit },
    { keepsPrevious: true },
  );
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
    ${
      data.leads.length === limit &&
      html`<button class="quiet more" onClick=${() => setLimit(limit + PAGE_LEADS)}>
        Show more
      </button>`
    }`;
}
