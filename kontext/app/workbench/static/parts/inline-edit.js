// One line of text, changed in place: Enter saves, and Escape leaves it as it was.
import { html, useLayoutEffect, useRef, useState } from "../vendor/htm-preact.js";
import { submitting } from "../lib/hooks.js";

export function InlineEdit({ label, text, onSave, onDone }) {
  const [value, setValue] = useState(text);
  const field = useRef();
  useLayoutEffect(() => field.current.select(), []);
  const save = async () => (value === text || (await onSave(value))) && onDone();

  return html`<form class="line grow" onSubmit=${submitting(save)}>
    <input
      ref=${field}
      aria-label=${label}
      value=${value}
      onInput=${(event) => setValue(event.target.value)}
      onKeyDown=${(event) => event.key === "Escape" && onDone()}
    />
    <button>Save</button>
    <button type="button" class="quiet" onClick=${onDone}>Cancel</button>
  </form>`;
}
