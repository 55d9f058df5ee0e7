// The Knowledge view: the entries of every checkout, and what is proposed for them.

import { formatCount, formatNumber, KINDS, toOptions } from "../../lib/format.js";
import { AppContext, useAnswer } from "../../lib/hooks.js";
import { Link, navigate, useTitle } from "../../lib/place.js";
import { Choice } from "../../parts/choice.js";
import { Empty, Outcome, Problem } from "../../parts/messages.js";
import { describePanel, Tabs } from "../../parts/tabs.js";
import { html, useContext, useEffect, useState } from "../../vendor/htm-preact.js";
import { NoStore } from "../welcome/setup.js";
import { describeEntry, Entry, Marks, NumberedTitle } from "./entry.js";
import { Leads } from "./leads.js";
import { ProposedLinks } from "./proposed-links.js";

const PAGE_ROWS = 50;
const STATUSES = ["accepted", "proposed", "superseded", "deprecated", "rejected"];
/**
 * @param {Place} place
 * @param {keyof Place} name
 * @returns {(value: string | null) => void}
 */
const makeSetter = (place, name) => (value) =>
  navigate({ ...place, [name]: value }, { replace: true });

/** @param {{ label: string, found: Answer<"knowledge list">, place: Place }} props */
function Rows({ label, found: { entries, numbers }, place }) {
  const { checkouts } = useContext(AppContext);
  /** @param {Entry} entry */
  const row = (entry) =>
    html`<li key=${entry.ref}>
      <${Link}
        class="destination"
        to=${{ ...place, entry: entry.ref, of: null }}
        aria-current=${entry.ref === place.entry && !place.of ? "true" : null}
      >
        <span><${NumberedTitle} number=${numbers[entry.ref]} title=${entry.title} /></span>
        <span class="line wrapping meta">
          ${describeEntry(entry, checkouts)}
          <${Marks} marks=${entry.marks} />
        </span>
      <//>
    </li>`;
  return html`<ul class="destinations" aria-label=${label}>${entries.map(row)}</ul>`;
}

/** @param {{ place: Place, checkout?: Checkout }} props */
function SearchResults({ place, checkout }) {
  const { survey, version, refreshCheckouts } = useContext(AppContext);
  const [limit, setLimit] = useState(PAGE_ROWS);
  const { q: search = "", kind, status } = place;
  // The address may hold any kind or status. The server refuses those that it does not know.
  const values = /** @type {Values<"knowledge list">} */ ({
    search,
    kind,
    status,
    checkout: place.checkout,
    limit,
  });
  const listVersion = `${survey.data?.version} ${version}`;
  const { data, error, isCurrent } = useAnswer("knowledge list", values, listVersion, {
    keepsPrevious: true,
  });
  const isShort = isCurrent && search.trim() && data && data.total < PAGE_ROWS;
  const more = useAnswer(
    "knowledge list",
    isShort ? { ...values, in_text: true } : null,
    listVersion,
  );
  // The list comes from the server's last look at the checkouts, which is then renewed.
  useEffect(() => void (data && refreshCheckouts()), [Boolean(data)]);
  if (!data) return html`<${Problem} error=${error} />`;

  const hasNoEntries = !(data.total || search || kind || status);
  const others = more.data?.total ?? 0;
  const isSearching = !isCurrent || (isShort && !more.data && !more.error);
  const count = formatCount(data.total + others, "entry", "entries");
  const noStore =
    checkout &&
    html`<${NoStore} key=${checkout.root} checkout=${checkout} isFolded=${!hasNoEntries} />`;
  return html`${!search && noStore}
    <p class="meta padded" role="status">${isSearching && !data.total ? "Searching…" : count}</p>
    <${Rows} label="Entries" found=${data} place=${place} />
    ${
      data.total > data.entries.length &&
      html`<button class="quiet more" onClick=${() => setLimit(limit + 2 * PAGE_ROWS)}>
        Show more (${formatNumber(data.total - data.entries.length)} left)
      </button>`
    }
    ${
      others > 0 &&
      more.data &&
      html`<p class="meta padded">With such words in their text</p>
        <${Rows} label="Entries by their text" found=${more.data} place=${place} />`
    }
    <${Outcome} action=${data} />
    ${
      hasNoEntries &&
      html`<${Empty} title="No entries yet">Promote a candidate, or accept a lead.<//>`
    }`;
}

/** @param {{ place: Place, checkout?: Checkout }} props */
function Entries({ place, checkout }) {
  return html`<div class="shelf ${place.entry ? "reading" : ""}" ...${describePanel("entries")}>
    <section class="finder" aria-label="Find entries">
      <input
        type="search"
        aria-label="Search entries"
        placeholder="Search entries"
        value=${place.q ?? ""}
        onInput=${(event) => makeSetter(place, "q")(event.target.value)}
      />
      <div class="line">
        <${Choice}
          label="Kind"
          value=${place.kind}
          options=${[["", "Every kind"], ...toOptions(KINDS)]}
          onChange=${makeSetter(place, "kind")}
        />
        <${Choice}
          label="Status"
          value=${place.status}
          options=${[["", "Active"], ["any", "Any status"], ...toOptions(STATUSES)]}
          onChange=${makeSetter(place, "status")}
        />
      </div>
      <div class="scroller stack tight"><${SearchResults} ...${{ place, checkout }} /></div>
    </section>
    <div class="scroller reader" key=${place.entry}>
      ${
        place.entry
          ? html`<${Entry} reference=${place.entry} place=${place} />`
          : html`<p class="meta unchosen">Choose an entry to read it.</p>`
      }
    </div>
  </div>`;
}

/** @param {{ place: Place, checkout?: Checkout }} props */
function Proposals({ place, checkout }) {
  const List = place.tab === "links" ? ProposedLinks : Leads;
  return html`<div class="scroller" ...${describePanel(place.tab ?? "")}>
    <div class="column stack">
      ${checkout && html`<${List} key=${checkout.root} checkout=${checkout} />`}
    </div>
  </div>`;
}

/** @type {Record<string, typeof Entries>} */
const PANELS = { entries: Entries, links: Proposals, leads: Proposals };
const TABS = Object.keys(PANELS);

/** @param {{ place: Place }} props */
export function Knowledge({ place }) {
  const checkouts = useContext(AppContext).checkouts.filter((each) => each.checked_out);
  const current = place.tab && TABS.includes(place.tab) ? place.tab : "entries";
  const checkout = checkouts.find((each) => each.root === (place.checkout ?? checkouts[0].root));
  const options = checkouts.map(({ root, name }) => [root, name]);
  // Only entries are listed for all checkouts at once.
  const allowsEveryCheckout = current === "entries";
  /** @param {string} tab */
  const choose = (tab) =>
    navigate({ view: "knowledge", checkout: place.checkout, tab }, { replace: true });
  useTitle("Knowledge");

  return html`<main class="knowledge" tabindex="-1">
    <header class="topbar">
      <h1>Knowledge</h1>
      <${Tabs} label="Knowledge" names=${TABS} current=${current} onChoose=${choose} />
      <${Choice}
        label="Checkout"
        value=${allowsEveryCheckout ? place.checkout : (checkout?.root ?? place.checkout)}
        options=${allowsEveryCheckout ? [["", "Every checkout"], ...options] : options}
        onChange=${makeSetter(place, "checkout")}
      />
    </header>
    <${PANELS[current]} ...${{ place, checkout }} />
  </main>`;
}
