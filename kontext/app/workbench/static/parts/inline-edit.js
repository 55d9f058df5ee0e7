// A text changed in place: Enter saves, and Escape leaves it as it was.

import { handleSubmit, isComposing } from "../lib/hooks.js";
import { html, useLayoutEffect, useRef } from "../vendor/htm-preact.js";
import { Verbatim } from "./verbatim.js";

/**
 * A field that grows with its text. Enter submits its form, and Shift+Enter starts a line.
 * @param {{
 *   fieldRef?: Ref<HTMLTextAreaElement>,
 *   onEscape?: () => void,
 * } & Attributes<HTMLTextAreaElement>} props
 */
export function GrowingField({ fieldRef, onEscape, ...attributes }) {
  /** @param {KeyEvent} event */
  function onKeyDown(event) {
    if (isComposing(event)) return;
    if (event.key === "Escape") onEscape?.();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    event.target.closest("form")?.requestSubmit();
  }

  const all = { ref: fieldRef, onKeyDown, ...attributes };
  return html`<textarea class="lines" rows="1" ...${all} />`;
}

/** @param {{ edit: Edit }} props */
export const EditConflict = ({ edit }) =>
  edit.hasConflict &&
  html`<div class="callout overtaken" role="status">
    <p>This was changed while you were editing it. It now says:</p>
    <${Verbatim} text=${edit.saved || "(nothing)"} />
    <button type="button" onClick=${edit.replace}>Replace it with mine</button>
  </div>`;

/** @param {{ label: string, edit: Edit }} props */
export function InlineEdit({ label, edit }) {
  /** @type {Ref<HTMLTextAreaElement>} */
  const field = useRef();
  useLayoutEffect(() => {
    if (!edit.isChanged) field.current.select();
  }, []);

  return html`<form class="stack tight grow" onSubmit=${handleSubmit(edit.save)}>
    <div class="line">
      <${GrowingField}
        fieldRef=${field}
        aria-label=${label}
        value=${edit.text}
        onInput=${(event) => edit.type(event.target.value)}
        onEscape=${edit.discard}
      />
      <button>Save</button>
      <button type="button" class="quiet" onClick=${edit.discard}>Cancel</button>
    </div>
    <${EditConflict} edit=${edit} />
  </form>`;
}
