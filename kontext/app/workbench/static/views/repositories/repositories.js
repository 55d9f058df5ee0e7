// The checkouts: how they hang together, which one owns a path, and what waits in their inboxes.

import { findCheckoutName } from "../../lib/checkouts.js";
import { formatCount } from "../../lib/format.js";
import { AppContext, useRecords } from "../../lib/hooks.js";
import { Link, navigate, useTitle } from "../../lib/place.js";
import { Disclosure } from "../../parts/disclosure.js";
import { MessageText, Problem, Remark } from "../../parts/messages.js";
import { Verbatim } from "../../parts/verbatim.js";
import { html, useContext, useEffect, useState } from "../../vendor/htm-preact.js";
import { Inboxes } from "./inboxes.js";

const FIRST_CANDIDATES = 500;

/** @param {Checkout} checkout */
function renderEntryCount({ checked_out, has_store, entries }) {
  if (checked_out === false) return html`<span class="badge">Not checked out</span>`;
  if (!has_store && !entries) return html`<span class="badge">No knowledge</span>`;
  return html`<span class="badge completed">${formatCount(entries, "entry", "entries")}</span>`;
}

/**
 * @param {{
 *   checkouts: Checkout[],
 *   parent: string | null,
 *   owner: Maybe<string>,
 *   counts: Record<string, number>,
 * }} props
 * @returns {Child}
 */
function CheckoutTree({ checkouts, parent, owner, counts }) {
  const children = checkouts.filter((checkout) => checkout.parent === parent);

  /** @param {Checkout} checkout */
  function node(checkout) {
    const { root, name, relation, branch, checked_out } = checkout;
    const waiting = counts[root] ?? 0;
    const head = checked_out === false ? "" : ` · ${branch ?? "detached"}`;
    const attributes = {
      class: "node",
      title: root,
      "aria-current": root === owner ? "true" : null,
    };
    const card = html`<strong>${name}</strong>
      <span class="meta">${relation}${head}</span>
      <span class="line wrapping">
        ${renderEntryCount(checkout)}
        ${waiting > 0 && html`<span class="badge asking">${waiting} in inbox</span>`}
      </span>`;
    return html`<li key=${root} class=${relation}>
      ${
        checked_out
          ? html`<${Link} to=${{ view: "knowledge", checkout: root }} ...${attributes}>${card}<//>`
          : html`<div ...${attributes}>${card}</div>`
      }
      <${CheckoutTree} parent=${root} ...${{ checkouts, owner, counts }} />
    </li>`;
  }

  return children.length > 0 && html`<ul>${children.map(node)}</ul>`;
}

/** @param {{ route: Answer<"route">["routes"][number], checkouts: Checkout[] }} props */
function RouteResult({ route, checkouts }) {
  const { owner, relation, path, basis, exists, candidates, note } = route;
  const name = owner && findCheckoutName(checkouts, owner);
  return html`<p>
      ${
        owner
          ? html`Owned by <strong title=${owner}>${name}</strong>${` (${relation}), as `}
            <code>${path}</code>`
          : "No checkout owns this path."
      }
      <span class="meta">
        ${` · ${basis}`}${owner && exists === false && " · no such file yet"}
      </span>
    </p>
    ${candidates.length > 0 && html`<p class="meta">It could be: ${candidates.join(", ")}</p>`}
    ${note && html`<p class="meta"><${MessageText} text=${note} /></p>`}`;
}

/** @param {{ path: string }} props */
function Brief({ path }) {
  const { data, error } = useRecords("brief", { focus: [path] });
  return html`<section class="stack tight brief" aria-label="Brief">
    <span class="meta">What an agent is told about it</span>
    <${Problem} error=${error} />
    ${data && html`<${Verbatim} text=${data.text} />`}
  </section>`;
}

/** @param {{ place: Place }} props */
export function Repositories({ place }) {
  const { checkouts, survey, refreshCheckouts } = useContext(AppContext);
  const path = place.path ?? "";
  /** @param {string} path */
  const setPath = (path) => navigate({ ...place, path }, { replace: true });
  const status = useRecords("status", {});
  useEffect(() => void refreshCheckouts(), []);
  const routing = useRecords("route", path.trim() ? { paths: [path.trim()] } : null);
  const [limit, setLimit] = useState(/** @type {number | null} */ (FIRST_CANDIDATES));
  const inbox = useRecords("inbox waiting", { limit });
  const route = routing.data?.routes[0];
  const counts = inbox.data?.counts ?? {};
  /** @param {Refusal} problem */
  const remark = ({ message, hint = "" }) =>
    html`<${Remark} text=${message}>
      <${Disclosure} kind="remedy" summary="How to mend it, outside this page">
        <p><${MessageText} text=${hint} /></p>
      <//>
    <//>`;
  useTitle("Repositories");

  return html`<main class="scroller" tabindex="-1">
    <div class="column broad stack">
      <h1>Repositories</h1>
      <${Problem} error=${survey.error ?? status.error} />
      ${status.data?.problems.map(remark)}
      <label class="field">
        Route a path
        <input
          placeholder="Type a path to see its owner and its brief"
          autocomplete="off"
          value=${path}
          onInput=${(event) => setPath(event.target.value)}
        />
      </label>
      <div class="verdict" role="status">
        ${route && html`<${RouteResult} route=${route} checkouts=${checkouts} />`}
        <${Problem} error=${routing.error} />
      </div>
      ${path.trim() && html`<${Brief} path=${path.trim()} />`}
      <section key="topology" class="topology" aria-label="Topology" tabindex="0">
        <${CheckoutTree} parent=${null} owner=${route?.owner} ...${{ checkouts, counts }} />
      </section>
      <${Inboxes} inbox=${inbox} onLoadAll=${() => setLimit(null)} />
    </div>
  </main>`;
}
