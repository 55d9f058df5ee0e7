// A summary that unfolds. What it hides is drawn, and asked for, only once it is open.
import { html, useState } from "../vendor/htm-preact.js";
import { Icon } from "./icons.js";

/** @param {{ kind?: string, summary: Child, startsOpen?: boolean } & Children} props */
export function Disclosure({ kind = "", summary, startsOpen = false, children }) {
  const [isOpen, setOpen] = useState(startsOpen);
  /** @param {FieldEvent<HTMLDetailsElement>} event */
  const onToggle = (event) => setOpen(event.target.open);
  return html`<details class="folded ${kind}" open=${isOpen} onToggle=${onToggle}>
    <summary><${Icon} name="chevron" />${summary}</summary>
    ${isOpen && html`<div class="stack tight">${children}</div>`}
  </details>`;
}
