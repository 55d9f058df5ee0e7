// One entry: its text, its marks and relations, the files that it concerns, and its evidence.

import { findCheckoutName } from "../../lib/checkouts.js";
import { formatNumber } from "../../lib/format.js";
import { AppContext, useAnswer, useRecords } from "../../lib/hooks.js";
import { Link } from "../../lib/place.js";
import { Disclosure } from "../../parts/disclosure.js";
import { MessageText, Outcome, Pending, Problem, Time } from "../../parts/messages.js";
import {
  locateReference,
  Markdown,
  OriginContext,
  Reference,
  renderReferences,
} from "../../parts/references.js";
import { Verbatim } from "../../parts/verbatim.js";
import { html, useContext } from "../../vendor/htm-preact.js";
import { Verdicts } from "./verdicts.js";

const FILES_IN_VIEW = 8;
const QUIET_MARKS = ["superseded", "deprecated", "rejected", "uncommitted"];

/** @param {{ marks: string[] }} props */
export const Marks = ({ marks }) =>
  marks.map(
    (mark) =>
      html`<span class="badge ${QUIET_MARKS.includes(mark) ? "" : "asking"}">${mark}</span>`,
  );

/**
 * A title that opens with its record's number does not get it twice.
 * @param {{ number: string, title: string }} props
 */
export const NumberedTitle = ({ number, title }) =>
  number && !title.toLowerCase().startsWith(number.toLowerCase())
    ? html`<span class="number">${number}</span> ${title}`
    : title;

/**
 * @param {Entry} entry
 * @param {Checkout[]} checkouts
 */
export const describeEntry = ({ kind, root, date }, checkouts) =>
  [kind, findCheckoutName(checkouts, root), date].filter(Boolean).join(" · ");

/** @param {{ entry: Entry, stated: StatedFields, titles: WholeEntry["titles"] }} props */
function Facts({ entry, stated, titles }) {
  /** @param {string[]} refs */
  const related = (refs) =>
    refs.map((ref) => html`<${Reference} to=${ref}>${titles[ref] ?? ref}<//>`);
  /** @param {string} text */
  const code = (text) => html`<code>${text}</code>`;
  const facts = {
    Paths: entry.paths.map(code),
    Supersedes: related(entry.supersedes),
    "Superseded by": related(entry.superseded_by),
    Extends: related(stated.extends),
    Tags: stated.tags.join(", "),
    Author: stated.author,
    "Review by": stated.review_by,
    Verify: stated.verify && [code(stated.verify)],
    Forbids: stated.forbid.map(code),
    Requires: stated.require.map(code),
    "Changes with": stated.changes_with.map(code),
    File: [html`<${Reference} to=${stated.file}>${entry.file}<//>`],
  };
  /** @param {[string, Maybe<string | Child[]>]} fact */
  const fact = ([name, value]) => !!value?.length && html`<dt>${name}</dt><dd>${value}</dd>`;
  return html`<dl class="facts">${Object.entries(facts).map(fact)}</dl>`;
}

/** @param {{ title: string, files: Answer<"knowledge files">["linked"], count?: number }} props */
function FileList({ title, files, count = files.length }) {
  /** @param {(typeof files)[number]} item */
  const row = ({ path, ref, because: [reason] }) =>
    html`<li key=${path}>
      <code>${ref ? html`<${Reference} to=${ref}>${path}<//>` : path}</code>
      ${reason && html` <span class="meta"><${MessageText} text=${reason} /></span>`}
    </li>`;
  const unlisted = count - files.length;
  const summary = html`<h3>${title}</h3><span class="count">${formatNumber(count)}</span>`;
  return (
    count > 0 &&
    html`<${Disclosure} summary=${summary} startsOpen=${count <= FILES_IN_VIEW}>
      <ul class="listed" aria-label=${title}>${files.map(row)}</ul>
      ${unlisted > 0 && html`<p class="meta">And ${formatNumber(unlisted)} more.</p>`}
    <//>`
  );
}

/** @param {WholeEntry} props */
function Files({ entry, version }) {
  const { data, error } = useAnswer("knowledge files", { ref: entry.ref }, version);
  if (!data) return html`<${Pending} error=${error} words="Finding its files…" />`;
  const count = data.governed_count;
  const matchesNothing = entry.paths.length > 0 && !count;
  return html`${matchesNothing && html`<p class="meta">Its paths match no tracked file.</p>`}
    <${FileList} title="Files that it governs" files=${data.governed} count=${count} />
    <${FileList} title="Files that it is linked to" files=${data.linked} />`;
}

/** @param {Omit<WholeEntry, "stated"> & { stated: StatedFields }} props */
function Evidence({ entry, stated, quotes, confirmations }) {
  /** @param {string} id */
  const commit = (id) =>
    html`<${Link} to=${locateReference(`git:${id}`, entry.root)}><code>${id}</code><//>`;
  /** @param {string} text */
  function source(text) {
    if (Object.hasOwn(quotes, text)) {
      return quotes[text]
        ? html`<${Reference} to=${quotes[text]}><code>${text}</code><//>`
        : html`<code>${text}</code> <span class="badge asking">no longer in the code</span>`;
    }
    if (text.startsWith("git:")) return commit(text.slice(4));
    return /^https?:\/\//.test(text)
      ? html`<a href=${text} target="_blank" rel="noopener noreferrer">${text}</a>`
      : renderReferences(text);
  }
  /** @param {(typeof confirmations)[number]} confirmation */
  const confirmation = ({ time, who, outcome, reason }) =>
    html`${outcome === "0" ? "Its check failed" : "Confirmed"}${who !== "-" && ` by ${who}`}${" "}
      <${Time} time=${time} />${reason && reason !== "-" && `: ${reason}`}`;
  const rows = [
    ...stated.external_refs.map(source),
    ...stated.commits.map(commit),
    ...confirmations.toReversed().map(confirmation),
  ];
  return (
    rows.length > 0 &&
    html`<${Disclosure} summary=${html`<h3>Evidence</h3>`} startsOpen>
      <ul class="listed" aria-label="Evidence">${rows.map((row) => html`<li>${row}</li>`)}</ul>
    <//>`
  );
}

/** @param {{ reference: string, place: Place }} props */
export function Entry({ reference, place }) {
  const { checkouts } = useContext(AppContext);
  const { data, error } = useRecords("knowledge show", { ref: reference, dir: place.of });
  const list = { ...place, entry: null, of: null };
  const back = html`<${Link} class="back" to=${list}>All entries<//>`;
  if (!data) return html`<div class="column stack">${back}<${Problem} error=${error} /></div>`;

  const { entry, challenges } = data;
  const stated = /** @type {StatedFields} */ (data.stated);
  const folder = `${entry.root}/${entry.file}`.replace(/\/[^/]*$/, "");
  /** @param {string} why */
  const challenge = (why) =>
    html`<div class="callout"><p><strong>Challenged:</strong> ${why}</p></div>`;

  return html`<article class="column stack" aria-label="Entry">
    ${back}
    <header class="stack tight">
      <h2>${entry.title}</h2>
      <p class="line wrapping meta">
        ${describeEntry(entry, checkouts)}<code>${entry.ref}</code>
        ${entry.status === "accepted" && html`<span class="badge completed">accepted</span>`}
        <${Marks} marks=${entry.marks} />
      </p>
    </header>
    <${Outcome} action=${data} />
    ${challenges.map(challenge)}
    ${data.can_change && html`<${Verdicts} key="verdicts" ...${data} />`}
    <${Facts} ...${data} stated=${stated} />
    <${OriginContext.Provider} value=${entry.root}>
      ${
        data.html === null
          ? html`<${Verbatim} text=${data.text} />`
          : html`<${Markdown} rendered=${data.html} folder=${folder} />`
      }
    <//>
    <${Evidence} ...${data} stated=${stated} />
    <${Files} ...${data} />
  </article>`;
}
