// A list that draws its first rows, more on request, and any that are added while it is shown.

import { formatNumber } from "../lib/format.js";
import { html, useState } from "../vendor/htm-preact.js";

const PAGE_ROWS = 50;

/**
 * A row for which `isWanted` holds is drawn wherever it is.
 * @template {{ id?: string, ref?: string, path?: string }} T
 * @param {{
 *   items: T[],
 *   row: (item: T, index: number) => Child,
 *   isWanted?: (item: T) => unknown,
 * } & Attributes} props
 */
export function PagedList({ items, row, isWanted, ...attributes }) {
  const [shown, setShown] = useState(PAGE_ROWS);
  const [known] = useState(() => new Set(items.map((item) => item.id)));
  const later = items.slice(shown).filter((item) => !known.has(item.id) || isWanted?.(item));
  const drawn = [...items.slice(0, shown), ...later.slice(-PAGE_ROWS)];
  return [
    html`<ul class="rows" ...${attributes}>
      ${drawn.map(row)}
    </ul>`,
    items.length > drawn.length &&
      html`<button class="quiet more" onClick=${() => setShown(shown + 2 * PAGE_ROWS)}>
        Show more (${formatNumber(items.length - drawn.length)} left)
      </button>`,
  ];
}
