// A project's pinned files, and the row that an asset and a skill share.
import { html, useState } from "../vendor/htm-preact.js";
import { shortRevision } from "../lib/format.js";
import { useAction, useAnswer } from "../lib/hooks.js";
import { Dialog } from "../parts/dialog.js";
import { Icon, IconButton } from "../parts/icons.js";
import { Empty, Outcome, Problem } from "../parts/messages.js";
import { Paged } from "../parts/paged.js";
import { Verbatim } from "../parts/verbatim.js";
import { AddFromLibrary } from "./library.js";

function PinnedText({ project, pin, onClose }) {
  const place = { project: project.id, item: pin.id, revision: project.revision };
  const { data, error } = useAnswer("project pinned-text", place);
  const title = `${pin.name} at ${shortRevision(pin.revision)}`;
  return html`<${Dialog} title=${title} onClose=${onClose} isWide>
    <${Problem} error=${error} />
    ${data && html`<${Verbatim} text=${data.text} />`}
  <//>`;
}

/** Without `change`, the item can only be looked at. */
export const Upkeep = ({ id, name, hasNewer, change, children }) =>
  html`${
    change &&
    html`<span class="row-actions">
      ${children}
      <${IconButton}
        icon="close"
        label="Remove ${name} from the project"
        onClick=${() => change("project remove", { item: id })}
      />
    </span>`
  }
    ${
      hasNewer &&
      html`<span class="newer">
      A newer revision exists.
      ${
        change &&
        html`<button class="link" onClick=${() => change("project update", { item: id })}>
        Update to latest
      </button>`
      }
    </span>`
    }`;

export function PinRow({ kind, project, pin, change, onRefer }) {
  const [isOpen, setOpen] = useState(false);
  const { id, name } = pin;
  const refer = () => onRefer({ kind, id, name });
  return html`<li>
    <${Icon} name=${kind} />
    <button class="plain clipped grow" title=${name} onClick=${() => setOpen(true)}>${name}</button>
    <code class="meta" title="Pinned at ${pin.revision}">${shortRevision(pin.revision)}</code>
    <${Upkeep} hasNewer=${pin.has_newer} ...${{ id, name, change }}>
      ${onRefer && html`<${IconButton} icon="at" label="Use in a task" onClick=${refer} />`}
    <//>
    ${isOpen && html`<${PinnedText} ...${{ project, pin }} onClose=${() => setOpen(false)} />`}
  </li>`;
}

export function Assets({ project, onRefer }) {
  const action = useAction();
  const change =
    !project.archived && ((name, values) => action.run(name, { project: project.id, ...values }));
  const row = (pin) =>
    html`<${PinRow} key=${pin.id} kind="asset" ...${{ project, pin, change, onRefer }} />`;

  return html`
    ${
      project.assets.length
        ? html`<${Paged} aria-label="Assets" items=${project.assets} row=${row} />`
        : html`<${Empty} title="No assets yet">
          An asset is a file or an entry from any checkout, pinned at the commit that you chose.
        <//>`
    }
    <${Outcome} action=${action} />
    ${change && html`<${AddFromLibrary} key="add" kind="asset" project=${project} />`}
  `;
}
