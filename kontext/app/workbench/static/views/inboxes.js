// The candidates that agents captured, to be read, promoted or dropped.
import { html, useContext, useState } from "../vendor/htm-preact.js";
import { nameOfCheckout } from "../lib/checkouts.js";
import { Shared, useAction, useAnswer } from "../lib/hooks.js";
import { Icon } from "../parts/icons.js";
import { Empty, Markdown, Problem, Remark, Time } from "../parts/messages.js";
import { Paged } from "../parts/paged.js";

/** What promoting does beyond adding the text, shown without unfolding. */
function effectsOf(item) {
  const effects = {
    Summary: item.summary,
    Status: item.status !== "accepted" && item.status,
    Supersedes: item.supersedes.join(", "),
    Extends: item.extends.join(", "),
    "Review by": item.review_by,
    Verify: item.verify && html`<code>${item.verify}</code>`,
  };
  return Object.entries(effects)
    .filter(([, value]) => value)
    .map(([name, value]) => html`<span class="effect">${name}: ${value}</span>`);
}

function Candidate({ item, act }) {
  const { checkouts } = useContext(Shared);
  const [isOpen, setOpen] = useState(false);
  const body = useAnswer("markdown", isOpen ? { text: item.body } : null);
  const owner = item.root ? nameOfCheckout(checkouts, item.root) : "a worktree that is gone";
  const isPrivate = item.visibility === "private";
  const facts = [item.kind, `in ${owner}`, isPrivate && "private", item.paths.join(", ")];

  return html`<li class="candidate">
    <details class="folded grow" onToggle=${(event) => setOpen(event.target.open)}>
      <summary>
        <${Icon} name="chevron" />
        <span class="grow">
          <strong>${item.title}</strong>
          <span class="meta">
            ${facts.filter(Boolean).join(" · ")} · <${Time} time=${item.created} />
          </span>
          ${effectsOf(item)}
        </span>
      </summary>
      ${body.data && html`<div><${Markdown} rendered=${body.data.html} /></div>`}
      <${Problem} error=${body.error} />
    </details>
    ${
      item.state === "open"
        ? html`${!isPrivate && html`<button onClick=${() => act("promote", item)}>Promote</button>`}
          <button class="quiet" onClick=${() => act("drop", item)}>Drop</button>`
        : html`<span class="badge completed">Staged</span>`
    }
  </li>`;
}

export function Inboxes({ inbox: { data, error } }) {
  const action = useAction();
  const [last, setLast] = useState(null);

  async function act(name, item) {
    const answer = await action.run("inbox", { action: name, ids: [item.ref] });
    setLast(answer && { name, item: answer.items[0] });
  }

  const row = (item) => html`<${Candidate} key=${item.id} item=${item} act=${act} />`;
  return html`<section class="stack" aria-labelledby="inboxes">
    <h2 id="inboxes">Inboxes</h2>
    <${Problem} error=${action.error ?? error} />
    ${
      last?.name === "promote" &&
      html`<${Remark} text=${`Promoted: \`${last.item.file}\` is staged, for you to commit.`} />`
    }
    ${
      last?.name === "drop" &&
      html`<${Remark} text="The candidate was dropped.">
      <button onClick=${() => act("restore", last.item)}>Undo</button>
    <//>`
    }
    ${
      data?.items.length > 0 &&
      html`<${Paged} aria-label="Candidates" items=${data.items} row=${row} />`
    }
    ${
      data?.items.length === 0 &&
      html`<${Empty} title="The inboxes are empty">
        What agents capture waits here for your review.
      <//>`
    }
  </section>`;
}
