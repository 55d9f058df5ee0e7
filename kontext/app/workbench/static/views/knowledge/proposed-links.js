// Paths that are proposed for entries that have none, or whose files were renamed.

import { truncate } from "../../lib/format.js";
import { AppContext, useAction, useRecords } from "../../lib/hooks.js";
import { Disclosure } from "../../parts/disclosure.js";
import { Empty, MessageText, Pending } from "../../parts/messages.js";
import { PagedList } from "../../parts/paged-list.js";
import { Reference } from "../../parts/references.js";
import { html, useContext } from "../../vendor/htm-preact.js";

/** @param {{ checkout: Checkout }} props */
export function ProposedLinks({ checkout }) {
  const { announce, refreshCheckouts } = useContext(AppContext);
  const { data, error } = useRecords("link list", { dir: checkout.root });
  const action = useAction({ announces: true });
  if (!data) return html`<${Pending} error=${error} words="Reading code and history…" />`;

  /**
   * @param {Values<"link decide">["verdict"]} verdict
   * @param {ProposedLink} link
   */
  async function decide(verdict, { ref, title, paths }) {
    const values = { ref, paths, dir: checkout.root };
    if (!(await action.run("link decide", { ...values, verdict }))) return;
    const subject = `the paths of “${truncate(title)}” in ${checkout.name}`;
    if (verdict === "accept") {
      announce({ text: `Wrote and staged ${subject}.` });
      refreshCheckouts();
    } else if (verdict === "dismiss") {
      /** @type {Call} */
      const undo = ["link decide", { ...values, verdict: "restore" }];
      announce({ text: `Dismissed ${subject}.`, undo });
    }
  }

  /**
   * @param {(link: ProposedLink) => Child} buttons
   * @returns {(link: ProposedLink) => Child}
   */
  const makeRowRenderer = (buttons) => (link) =>
    html`<li key=${link.ref} class="proposal">
      <div class="grow">
        <${Reference} class="plain" to=${link.ref}><strong>${link.title}</strong><//>
        <p class="line wrapping">${link.paths.map((path) => html`<code>${path}</code>`)}</p>
        <p class="meta">
          <${MessageText} text=${link.because.map((each) => each.detail).join("; ")} />
        </p>
      </div>
      ${checkout.can_change && buttons(link)}
    </li>`;
  const open = makeRowRenderer(
    (link) => html`<button onClick=${() => decide("accept", link)}>Accept</button>
      <button class="quiet" onClick=${() => decide("dismiss", link)}>Dismiss</button>`,
  );
  const dismissed = makeRowRenderer(
    (link) => html`<button onClick=${() => decide("restore", link)}>Restore</button>`,
  );

  return html`${
    data.links.length
      ? html`<p class="meta">Accepting writes the paths into the entry, to govern them.</p>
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
