// Paths that are proposed for entries that have none, or whose files were renamed.

import { capitalise, truncate } from "../../lib/format.js";
import { AppContext, useAction, useRecords } from "../../lib/hooks.js";
import { Disclosure } from "../../parts/disclosure.js";
import { Empty, MessageText, Pending } from "../../parts/messages.js";
import { PagedList } from "../../parts/paged-list.js";
import { Reference } from "../../parts/references.js";
import { html, useContext, useState } from "../../vendor/htm-preact.js";
import { NumberedTitle } from "./entry.js";

/** @param {{ link: ProposedLink, checkout: Checkout, isDismissed?: boolean }} props */
function Proposal({ link, checkout, isDismissed = false }) {
  const { announce, refreshCheckouts } = useContext(AppContext);
  const action = useAction({ announces: true });
  const [unticked, setUnticked] = useState(/** @type {string[]} */ ([]));
  const paths = link.paths.map((each) => each.path);
  const without = paths.filter((path) => unticked.includes(path));
  const isEmptied = link.paths.every((it) => without.includes(it.path) || !it.because.length);

  /** @param {Values<"link decide">["verdict"]} verdict */
  async function decide(verdict) {
    const values = { ref: link.ref, dir: checkout.root };
    const shown = verdict === "restore" ? {} : { paths, without };
    if (!(await action.run("link decide", { ...values, verdict, ...shown }))) return;
    const subject = `the paths of “${truncate(link.title)}” in ${checkout.name}`;
    if (verdict === "accept") {
      announce({ text: `Wrote and staged ${subject}.` });
      refreshCheckouts();
    } else if (verdict === "dismiss") {
      /** @type {Call} */
      const undo = ["link decide", { ...values, verdict: "restore" }];
      announce({ text: `Dismissed ${subject}.`, undo });
    }
  }

  /** @param {ProposedLink["paths"][number]} item */
  function row({ path, because }) {
    const isOut = without.includes(path);
    const toggle = () =>
      setUnticked(isOut ? without.filter((it) => it !== path) : [...without, path]);
    const here = path.endsWith("**") ? "this folder" : "this file";
    /** @param {string} reason */
    const line = (reason) =>
      html`<p class="meta">
        <${MessageText} text=${capitalise(reason.replace(`\`${path}\``, here))} />
      </p>`;
    return html`<div key=${path} class="proposed-path">
      <label class="line">
        <input
          type="checkbox"
          checked=${!isOut}
          disabled=${isDismissed || !checkout.can_change || !because.length}
          onChange=${toggle}
        />
        <code>${path}</code>
      </label>
      ${(because.length ? because : ["As before"]).map(line)}
    </div>`;
  }

  const buttons = isDismissed
    ? html`<button onClick=${() => decide("restore")}>Restore</button>`
    : html`<button disabled=${isEmptied || action.isBusy} onClick=${() => decide("accept")}>
        Accept
      </button>
      <button class="quiet" onClick=${() => decide("dismiss")}>Dismiss</button>`;
  return html`<li class="proposal">
    <div class="grow stack tight">
      <${Reference} class="plain" to=${link.ref}>
        <strong><${NumberedTitle} number=${link.number} title=${link.title} /></strong>
      <//>
      ${link.paths.map(row)}
    </div>
    ${checkout.can_change && buttons}
  </li>`;
}

/** @param {{ checkout: Checkout }} props */
export function ProposedLinks({ checkout }) {
  const { data, error } = useRecords("link list", { dir: checkout.root });
  if (!data) return html`<${Pending} error=${error} words="Reading code and history…" />`;
  /** @param {ProposedLink} link */
  const open = (link) => html`<${Proposal} key=${link.ref} ...${{ link, checkout }} />`;
  /** @param {ProposedLink} link */
  const dismissed = (link) =>
    html`<${Proposal} key=${link.ref} isDismissed ...${{ link, checkout }} />`;

  return html`${
    data.links.length
      ? html`<p class="meta">Accepting writes the ticked paths into the entry, to govern them.</p>
        <${PagedList} aria-label="Proposed links" items=${data.links} row=${open} />`
      : html`<${Empty} title="No links to propose">
        Paths are proposed for entries that have none, from the code and commits that cite them.
      <//>`
  }
    ${
      data.dismissed.length > 0 &&
      html`<${Disclosure} summary="Dismissed (${data.dismissed.length})">
        <${PagedList} aria-label="Dismissed links" items=${data.dismissed} row=${dismissed} />
      <//>`
    }`;
}
