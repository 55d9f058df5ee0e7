// References: removable above the composer, and fixed on a sent message. Each opens its text.

import { shortenRevision } from "../lib/format.js";
import { Link, readPlace } from "../lib/place.js";
import { html } from "../vendor/htm-preact.js";
import { Icon, IconButton } from "./icons.js";

/**
 * `message` is the number of the message that they were fixed on.
 * @param {{ chips: Chip[], message?: number | null, onRemove?: (chip: Chip) => void }} props
 */
export const Chips = ({ chips, message, onRemove }) =>
  chips.length > 0 &&
  html`<ul class="chips" aria-label=${onRemove ? "Chosen references" : "References"}>
    ${chips.map(
      (chip) =>
        html`<li class="chip" key=${chip.id} title="${chip.kind}: ${chip.name}">
          <${Icon} name=${chip.kind} />
          <${Link} class="plain clipped" to=${{ ...readPlace(), item: chip.id, message }}>
            ${chip.name}
          <//>
          ${
            onRemove
              ? html`<${IconButton}
                icon="close"
                label="Remove ${chip.name}"
                onClick=${() => onRemove(chip)}
              />`
              : chip.revision && html`<code class="meta">${shortenRevision(chip.revision)}</code>`
          }
        </li>`,
    )}
  </ul>`;
