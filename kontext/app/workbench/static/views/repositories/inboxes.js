// The candidates that agents captured, to be read, promoted or dropped.

import { findCheckoutName } from "../../lib/checkouts.js";
import { addNotes } from "../../lib/errors.js";
import { capitalise, formatNumber, truncate } from "../../lib/format.js";
import { AppContext, useAction, useAnswer, useFirstSeen, useRecords } from "../../lib/hooks.js";
import { Link } from "../../lib/place.js";
import { Disclosure } from "../../parts/disclosure.js";
import { Empty, Problem, Time } from "../../parts/messages.js";
import { PagedList } from "../../parts/paged-list.js";
import { Markdown, OriginContext, Reference } from "../../parts/references.js";
import { html, useContext, useState } from "../../vendor/htm-preact.js";
import { useJudge } from "../knowledge/verdicts.js";
import { WritingProblem } from "../welcome/setup.js";

/**
 * @param {Checkout[]} checkouts
 * @param {Candidate} candidate
 */
const nameOwner = (checkouts, { root }) =>
  root ? findCheckoutName(checkouts, root) : "a worktree that is gone";

/**
 * What promoting does beyond adding the text, shown without unfolding.
 * @param {Candidate} item
 */
function renderEffects(item) {
  /** @param {string[]} ids */
  const entries = (ids) =>
    ids.map((id) => html`<${Reference} to="kx:${id.replace(/^kx:/, "")}">${id}<//> `);
  /** @param {string[]} texts */
  const codes = (texts) => texts.map((text) => html`<code>${text}</code> `);
  const effects = {
    Summary: item.summary,
    Status: item.status !== "accepted" && item.status,
    Supersedes: entries(item.supersedes),
    Extends: entries(item.extends),
    "Review by": item.review_by,
    Verify: item.verify && codes([item.verify]),
    Forbids: codes(item.forbid),
    Requires: codes(item.require),
    "Changes with": codes(item.changes_with),
  };
  return Object.entries(effects)
    .filter(([, value]) => value && value.length > 0)
    .map(([name, value]) => html`<span class="effect">${name}: ${value}</span>`);
}

/** @param {{ item: Candidate }} props */
function Body({ item }) {
  const text = [item.body, item.quoted && "## Evidence", item.quoted].filter(Boolean).join("\n\n");
  const { data, error } = useAnswer("markdown", { text });
  return html`${data && html`<${Markdown} rendered=${data.html} />`}<${Problem} error=${error} />`;
}

/** @param {{ item: Candidate }} props */
function Candidate({ item }) {
  const { announce, checkouts, refreshCheckouts } = useContext(AppContext);
  // The list refreshes by itself, so the person may have read only the version first shown.
  const now = JSON.stringify(item);
  const { seen, renew } = useFirstSeen(now);
  const [refusals, setRefusals] = useState(0);
  const action = useAction({ announces: true, handles: "no_store", onConflict });
  const judge = useJudge();
  const owner = nameOwner(checkouts, item);
  const isPrivate = item.visibility === "private";
  const isEdited = seen !== now && item.state === "open";
  const facts = [item.kind, `in ${owner}`, isPrivate && "private", item.paths.join(", ")];

  function onConflict() {
    renew();
    setRefusals(refusals + 1); // a new key opens the disclosure, to show the new text
  }

  /** @param {"promote" | "drop" | "restore"} name */
  async function act(name, also = "") {
    const values = { action: name, ids: [item.ref], seen: name === "promote" ? seen : null };
    const answer = await action.run("inbox", values);
    const done = answer?.items[0];
    const subject = `“${truncate(item.title)}” in ${owner}`;
    if (!done) return;
    if (name === "promote") {
      const text = `Promoted ${subject}: \`${done.file}\` is staged, for you to commit.${also}`;
      announce({ text: addNotes(text, answer) });
      refreshCheckouts();
    } else if (name === "drop") {
      /** @type {Call} */
      const undo = ["inbox", { action: "restore", ids: [item.ref] }];
      announce({ text: `Dropped ${subject}.`, undo });
    }
  }

  /**
   * @param {string} label
   * @param {() => void} onClick
   * @param {string} [look]
   */
  const button = (label, onClick, look) =>
    html`<button class=${look} disabled=${action.isBusy} onClick=${onClick}>${label}</button>`;
  function buttons() {
    if (item.state === "dropped") return button("Restore", () => act("restore"));
    const drop = button("Drop", () => act("drop"), "quiet");
    if (item.kind !== "challenge")
      return [!isPrivate && button("Promote", () => act("promote")), drop];
    /** @param {Verdict} verdict */
    const verdictButton = (verdict) =>
      button(capitalise(verdict), () => judge({ ref: item.ref, verdict }));
    return [verdictButton("retire"), verdictButton("confirm"), drop];
  }

  const summary = html`<span class="grow">
    <strong>${item.title}</strong>
    <span class="meta">
      ${facts.filter(Boolean).join(" · ")} · <${Time} time=${item.created} />
    </span>
    ${renderEffects(item)}
    ${isEdited && html`<span class="newer">Edited since it was first shown here.</span>`}
  </span>`;

  return html`<li class="proposal candidate">
    <${OriginContext.Provider} value=${item.root}>
      <${Disclosure} key=${refusals} kind="grow" summary=${summary} startsOpen=${refusals > 0}>
        <${Body} item=${item} />
        ${
          item.kind === "challenge" &&
          html`<${Link} to=${{ view: "knowledge", entry: item.ref }}>Read the challenged entry<//>`
        }
      <//>
    <//>
    ${buttons()}
    <${WritingProblem}
      error=${action.error}
      root=${item.root}
      onRetry=${(also) => act("promote", also)}
    />
  </li>`;
}

/** @param {Candidate} item */
const row = (item) => html`<${Candidate} key=${item.id} item=${item} />`;

function Dropped() {
  const { data, error } = useRecords("inbox", { action: "list", all: true, closed: true });
  const items = data?.items.filter((item) => item.state === "dropped").reverse();
  if (items?.length)
    return html`<${PagedList} aria-label="Dropped candidates" ...${{ items, row }} />`;
  return items ? html`<p class="meta">None.</p>` : html`<${Problem} error=${error} />`;
}

/** @param {{ inbox: Query<"inbox waiting">, onLoadAll: () => void }} props */
export const Inboxes = ({ inbox: { data, error }, onLoadAll }) =>
  html`<section class="stack" aria-labelledby="inboxes">
    <h2 id="inboxes">Inboxes</h2>
    <${Problem} error=${error} />
    ${
      !!data?.items.length &&
      html`<${PagedList} aria-label="Candidates" items=${data.items} row=${row} />`
    }
    ${
      data &&
      data.total > data.items.length &&
      html`<button class="quiet more" onClick=${onLoadAll}>
        Load all ${formatNumber(data.total)} candidates
      </button>`
    }
    ${
      data?.items.length === 0 &&
      html`<${Empty} title="The inboxes are empty">
        What agents capture waits here for your review.
      <//>`
    }
    <${Disclosure} key="dropped" summary="Dropped candidates"><${Dropped} /><//>
  </section>`;
