// A list of options beside a text field, worked from there by the arrow keys and Enter.

import { useId } from "../lib/hooks.js";
import { html, useLayoutEffect, useState } from "../vendor/htm-preact.js";
import { Icon } from "./icons.js";

/** @type {Record<string, number>} */
const STEPS = { ArrowDown: 1, ArrowUp: -1 };

/**
 * Each option has `kind`, `name` and perhaps `detail`. With `start` at -1 none is active until an
 * arrow is pressed, and `keys` choose. `field` has the text field's attributes, and `takeKey` says if it used a key.
 * @param {{
 *   label: string,
 *   query: string | null,
 *   options: Suggestion[],
 *   start?: number,
 *   keys?: string[],
 *   onPick: (option: Suggestion) => void,
 * }} options
 */
export function useOptions({ label, query, options, start = 0, keys = ["Enter"], onPick }) {
  const id = useId();
  const [moved, setMoved] = useState(
    /** @type {{ query?: string | null, to: number }} */ ({ to: 0 }),
  );
  const active = Math.min(moved.query === query ? moved.to : start, options.length - 1);
  useLayoutEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active, query]);

  /** @param {KeyboardEvent} event */
  function takeKey(event) {
    if (event.key in STEPS && options.length) {
      const next = active + STEPS[event.key];
      setMoved({ query, to: next < 0 ? options.length - 1 : next % options.length });
    } else if (keys.includes(event.key) && !event.shiftKey && active >= 0) onPick(options[active]);
    else return false;
    event.preventDefault();
    return true;
  }

  /**
   * @param {Suggestion} each
   * @param {number} index
   */
  const option = (each, index) =>
    html`<li
      id="${id}-${index}"
      role="option"
      aria-selected=${String(index === active)}
      onMouseDown=${(event) => event.preventDefault()}
      onClick=${() => onPick(each)}
    >
      <${Icon} name=${each.kind} />
      <span class="clipped">${each.name}</span>
      <span class="clipped meta grow">${each.detail}</span>
      <span class="meta">${each.kind}</span>
    </li>`;

  return {
    takeKey,
    field: {
      "aria-controls": id,
      "aria-autocomplete": "list",
      "aria-activedescendant": active >= 0 ? `${id}-${active}` : null,
    },
    list: html`<ul id=${id} class="options" role="listbox" tabindex="-1" aria-label=${label}>
      ${options.map(option)}
    </ul>`,
  };
}
