// A list that draws its first rows, and more on request.
import { html, useState } from "../vendor/htm-preact.js";
import { number } from "../lib/format.js";

const PAGE_ROWS = 50;

export function Paged({ items, row, ...attributes }) {
  const [shown, setShown] = useState(PAGE_ROWS);
  return [
    html`<ul class="rows" ...${attributes}>
      ${items.slice(0, shown).map(row)}
    </ul>`,
    items.length > shown &&
      html`<button class="quiet more" onClick=${() => setShown(shown + 2 * PAGE_ROWS)}>
        Show more (${number(items.length - shown)} left)
      </button>`,
  ];
}
