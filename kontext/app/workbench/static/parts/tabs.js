// Tabs, worked by the pointer or the arrow keys, and the panel that they choose.

import { capitalise, formatNumber } from "../lib/format.js";
import { html } from "../vendor/htm-preact.js";

/** @param {string} current */
export const describePanel = (current) => ({
  id: "tab-panel",
  role: "tabpanel",
  "aria-labelledby": `tab-${current}`,
});

/**
 * @param {{
 *   label: string,
 *   names: string[],
 *   current: string,
 *   counts?: Record<string,
 *   number | undefined>,
 *   onChoose: (name: string) => void,
 * }} props
 */
export function Tabs({ label, names, current, counts = {}, onChoose }) {
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const at = names.indexOf(current);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    const name = names[(to + names.length) % names.length];
    onChoose(name);
    document.getElementById(`tab-${name}`)?.focus();
  }

  /** @param {string} name */
  const tab = (name) =>
    html`<button
      id="tab-${name}"
      role="tab"
      aria-selected=${String(name === current)}
      aria-controls="tab-panel"
      tabindex=${name === current ? 0 : -1}
      onClick=${() => onChoose(name)}
    >
      ${capitalise(name)}
      ${
        !!counts[name] &&
        html`<span class="count" aria-hidden="true">${formatNumber(counts[name])}</span>`
      }
    </button>`;

  return html`<div class="tabs" role="tablist" aria-label=${label} onKeyDown=${onKeyDown}>
    ${names.map(tab)}
  </div>`;
}
