// A small menu. A value that is not among its options is shown, and not replaced by the first.
import { html } from "../vendor/htm-preact.js";

/**
 * `options` are pairs of a value and its words. A `value` that they lack is shown as `missing`.
 * @param {{
 *   label: string,
 *   value: Maybe<string>,
 *   options: string[][],
 *   missing?: string | null,
 *   onChange: (value: string | null) => void,
 * }} props
 */
export function Choice({ label, value, options, missing, onChange }) {
  const chosen = value ?? "";
  const isKnown = options.some(([each]) => each === chosen);
  const all = isKnown ? options : [[chosen, missing ?? `${chosen} (not found)`], ...options];
  /** @param {FieldEvent<HTMLSelectElement>} event */
  const choose = (event) => onChange(event.target.value || null);
  /** @param {string[]} option */
  const option = ([each, words]) =>
    html`<option key=${each} value=${each} selected=${each === chosen}>${words}</option>`;
  return html`<select class="bare" aria-label=${label} onChange=${choose}>
    ${all.map(option)}
  </select>`;
}
