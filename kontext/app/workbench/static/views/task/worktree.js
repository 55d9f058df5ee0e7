// A task's branch, where its work meets other worktrees', and landing or discarding it.

import { addNotes } from "../../lib/errors.js";
import { formatCount } from "../../lib/format.js";
import { AppContext, handleSubmit, useAction } from "../../lib/hooks.js";
import { Dialog } from "../../parts/dialog.js";
import { Disclosure } from "../../parts/disclosure.js";
import { Icon } from "../../parts/icons.js";
import { OutcomeBadge, Problem } from "../../parts/messages.js";
import { PagedList } from "../../parts/paged-list.js";
import { html, useContext, useState } from "../../vendor/htm-preact.js";

/** @typedef {{ task: Task, worktree: Worktree, onClose: () => void }} DialogProps */

/** @param {{ label: string, action: ActionState, onClose: () => void }} props */
const Footer = ({ label, action, onClose }) =>
  html`<${Problem} error=${action.error} />
    <footer class="line end">
      <button type="button" class="quiet" onClick=${onClose}>Cancel</button>
      <button class="primary" disabled=${action.isBusy}>${label}</button>
    </footer>`;

/** @param {DialogProps} props */
function LandDialog({ task, worktree, onClose }) {
  const { announce, refreshCheckouts } = useContext(AppContext);
  const action = useAction();
  const [message, setMessage] = useState(task.title);

  async function land() {
    const answer = await action.run("task land", {
      id: task.id,
      message: worktree.dirty ? message : null,
    });
    if (!answer) return;
    const places = answer.landed.map((each) => `\`${each.branch}\` in ${each.owner}`);
    const order = places.length > 1 ? ` Push in this order: ${places.join(", ")}.` : "";
    const text = `Landed on \`${worktree.target}\`. Nothing was pushed.${order}`;
    announce({ text: addNotes(text, answer) });
    refreshCheckouts();
    onClose();
  }

  return html`<${Dialog} title="Land on ${worktree.target}" onClose=${onClose}>
    <form class="stack" onSubmit=${handleSubmit(land)}>
      <p>
        This merges <code>${worktree.target}</code> into the task’s worktree and reviews the result.
        If that passes, <code>${worktree.target}</code> moves forward to it.
      </p>
      ${
        worktree.dirty &&
        html`<label class="field">
          Commit message for its uncommitted work
          <input required value=${message} onInput=${(event) => setMessage(event.target.value)} />
        </label>`
      }
      <${Footer} label="Land" ...${{ action, onClose }} />
    </form>
  <//>`;
}

/** @param {DialogProps} props */
function DiscardDialog({ worktree, onClose }) {
  const { announce, refreshCheckouts } = useContext(AppContext);
  const action = useAction();
  const { root, landed } = worktree;

  async function discard() {
    const answer = await action.run("worktree remove", { which: root, discard: !landed });
    if (!answer) return;
    const text = addNotes("The worktree was removed.", answer);
    announce({ text, undo: ["worktree restore", { name: root }] });
    refreshCheckouts();
    onClose();
  }

  const title = landed ? "Remove the worktree" : "Discard this work";
  return html`<${Dialog} title=${title} onClose=${onClose}>
    <form class="stack" onSubmit=${handleSubmit(discard)}>
      <p>
        This removes <code>${root}</code> and its branch${!landed && ", whose work has not landed"}.
        It can be restored for 30 days.
      </p>
      <${Footer} label=${landed ? "Remove" : "Discard"} ...${{ action, onClose }} />
    </form>
  <//>`;
}

/** @param {{ place: TaskWorktree }} props */
function Overlaps({ place: { root, overlaps } }) {
  const items = overlaps
    .map(({ roots, branches, file, conflict }) => {
      const other = 1 - roots.indexOf(root);
      return { path: file, conflict, other: branches[other] ?? roots[other] };
    })
    .sort((a, b) => Number(b.conflict) - Number(a.conflict));
  const conflicts = items.filter((each) => each.conflict).length;
  const summary = html`<span>${formatCount(items.length, "overlap")} with other branches</span>
    ${conflicts > 0 && html`<span class="badge failed">${formatCount(conflicts, "conflict")}</span>`}`;
  /** @param {(typeof items)[number]} item */
  const row = ({ path, other, conflict }) =>
    html`<li key="${other} ${path}">
      <code class="clipped grow" title=${path}>${path}</code>
      <span class="meta clipped">${other}</span>
      <span class="badge ${conflict ? "failed" : ""}">${conflict ? "Conflicts" : "Both changed"}</span>
    </li>`;
  return html`<${Disclosure} summary=${summary}>
    <${PagedList} aria-label="Overlaps" items=${items} row=${row} />
  <//>`;
}

/** @param {{ task: Task, place: TaskWorktree, isRunning: boolean }} props */
export function WorktreeBar({ task, place, isRunning }) {
  const [asked, setAsked] = useState("");
  const { worktree, outcome } = place;
  const dialog = worktree && { task, worktree, onClose: () => setAsked("") };
  /**
   * @param {string} name
   * @param {string} label
   */
  const ask = (name, label) =>
    html`<button disabled=${isRunning} onClick=${() => setAsked(name)}>${label}</button>`;
  const goal = place.is_its_own && worktree?.target;

  return html`<section class="worktree-bar" aria-label="Worktree">
    <div class="line">
      <${Icon} name="branch" />
      <span class="clipped" title=${place.root}>
        ${worktree ? html`<code>${worktree.branch ?? "No branch"}</code>` : "Its worktree is gone"}
        ${goal && html`<span class="meta"> for ${goal}</span>`}
      </span>
      <span class="grow"><${OutcomeBadge} outcome=${outcome} /></span>
      ${goal && !worktree.landed && ask("land", "Land")}
      ${place.is_its_own && ask("discard", outcome ? "Remove worktree" : "Discard")}
    </div>
    ${place.overlaps.length > 0 && html`<${Overlaps} place=${place} />`}
    ${dialog && asked === "land" && html`<${LandDialog} ...${dialog} />`}
    ${dialog && asked === "discard" && html`<${DiscardDialog} ...${dialog} />`}
  </section>`;
}
