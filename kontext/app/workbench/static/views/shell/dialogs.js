// What the address opens over the page: a reference, a project's item, or a message's context.

import { shortenRevision, truncate } from "../../lib/format.js";
import { useAnswer, useRecords } from "../../lib/hooks.js";
import { navigate } from "../../lib/place.js";
import { Dialog } from "../../parts/dialog.js";
import { Problem } from "../../parts/messages.js";
import { Reference } from "../../parts/references.js";
import { Verbatim } from "../../parts/verbatim.js";
import { html, useState } from "../../vendor/htm-preact.js";

/**
 * Passes typed digits on as they are. The server reads them, and refuses anything else by name.
 * @param {unknown} digits
 */
const asNumber = (digits) => /** @type {number} */ (digits);

/** @param {{ place: Place, onClose: () => void }} props */
function ReferenceDialog({ place: { open = "", from }, onClose }) {
  const { data, error } = useAnswer("open", { uri: open, dir: from });
  return html`<${Dialog} title=${data?.ref ?? open} onClose=${onClose} isWide>
    <${Problem} error=${error} />
    ${data?.entry && html`<p><${Reference} to=${data.entry}>Open it as an entry<//></p>`}
    ${data && html`<${Verbatim} text=${data.text} />`}
  <//>`;
}

/**
 * The title comes with the text, so the two cannot be of different revisions.
 * @param {{ place: Place, onClose: () => void }} props
 */
function ItemDialog({ place: { project = "", task = "", item = "", message, revision }, onClose }) {
  const { data, error } = useRecords(
    message ? "task pinned-text" : "project pinned-text",
    message
      ? { id: task, number: asNumber(message), item }
      : { project, item, revision: asNumber(revision) },
  );
  const title = data?.revision ? `${data.name} at ${shortenRevision(data.revision)}` : data?.name;
  return html`<${Dialog} title=${truncate(title ?? "Reference", 200)} onClose=${onClose} isWide>
    <${Problem} error=${error} />
    ${data && html`<${Verbatim} text=${data.text} />`}
  <//>`;
}

/** @param {{ place: Place, onClose: () => void }} props */
function ContextDialog({ place, onClose }) {
  const [number, setNumber] = useState("");
  const { data, error } = useAnswer("task context", {
    id: place.task,
    number: asNumber(number || undefined),
  });
  /** @param {FieldEvent} event */
  const onInput = (event) => setNumber(event.target.value);
  /**
   * @param {string} name
   * @param {string} text
   */
  const part = (name, text) => html`<h3>${name}</h3><${Verbatim} text=${text} />`;

  return html`<${Dialog} title="What the agent is given" onClose=${onClose} isWide>
    <div class="stack tight">
      <label class="line start">
        With message
        <input type="number" min="1" placeholder="first" value=${number} onInput=${onInput} />
      </label>
      <${Problem} error=${error} />
      ${
        data && [
          part("System context", data.system),
          data.references.map((reference) => part(`Attached: ${reference.name}`, reference.text)),
          part("Message", data.message),
        ]
      }
    </div>
  <//>`;
}

/** @param {{ place: Place }} props */
export function AddressedDialog({ place }) {
  const { open, from, item, message, revision, context, ...beneath } = place;
  const Shown = open ? ReferenceDialog : item ? ItemDialog : context && ContextDialog;
  const onClose = () =>
    navigate(open ? { ...place, open: null, from: null } : beneath, { replace: true });
  return Shown ? html`<${Shown} place=${place} onClose=${onClose} />` : null;
}
