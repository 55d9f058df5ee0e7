// A search field over a list of options, worked by the arrow keys and Enter.
import { html, useLayoutEffect, useRef, useState } from "../vendor/htm-preact.js";
import { isComposing, useId } from "../lib/hooks.js";
import { Icon } from "./icons.js";

const STEPS = { ArrowDown: 1, ArrowUp: -1 };

/**
 * Each option has `kind`, `name` and perhaps `detail`. With `start` at -1 none is active until an
 * arrow is pressed, and Enter is left to the form.
 */
export function Combobox({ label, listLabel, query, options, start = 0, ...handlers }) {
  const { onQuery, onPick, onKey, placeholder } = handlers;
  const id = useId();
  const field = useRef();
  const [moved, setMoved] = useState(null);
  const active = Math.min(moved ?? start, options.length - 1);

  // At once, so that the next key of a fast typist lands here.
  useLayoutEffect(() => field.current.focus(), []);
  useLayoutEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active, query]);

  function onKeyDown(event) {
    if (isComposing(event)) return;
    if (event.key in STEPS && options.length) {
      const next = active + STEPS[event.key];
      setMoved(next < 0 ? options.length - 1 : next % options.length);
    } else if (event.key === "Enter" && active >= 0) {
      onPick(options[active]);
    } else {
      return onKey?.(event);
    }
    event.preventDefault();
  }

  function onInput(event) {
    setMoved(null);
    onQuery(event.target.value);
  }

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

  return [
    html`<input
      ref=${field}
      role="combobox"
      aria-label=${label}
      aria-controls=${id}
      aria-expanded="true"
      aria-autocomplete="list"
      aria-activedescendant=${active >= 0 ? `${id}-${active}` : null}
      autocomplete="off"
      ...${{ placeholder, value: query, onInput, onKeyDown }}
    />`,
    html`<ul id=${id} class="options" role="listbox" tabindex="-1" aria-label=${listLabel}>
      ${options.map(option)}
    </ul>`,
  ];
}
