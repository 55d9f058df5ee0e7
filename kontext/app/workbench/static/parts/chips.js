// References: removable above the composer, and fixed on a sent message.
import { html } from "../vendor/htm-preact.js";
import { shortRevision } from "../lib/format.js";
import { Icon, IconButton } from "./icons.js";

export const Chips = ({ chips, onRemove }) =>
  chips.length > 0 &&
  html`<ul class="chips" aria-label=${onRemove ? "Chosen references" : "References"}>
    ${chips.map(
      (chip) =>
        html`<li class="chip" key=${chip.id} title="${chip.kind}: ${chip.name}">
          <${Icon} name=${chip.kind} />
          <span class="clipped">${chip.name}</span>
          ${
            onRemove
              ? html`<${IconButton}
                icon="close"
                label="Remove ${chip.name}"
                onClick=${() => onRemove(chip)}
              />`
              : chip.revision && html`<code class="meta">${shortRevision(chip.revision)}</code>`
          }
        </li>`,
    )}
  </ul>`;
