// A modal dialog. The browser keeps focus inside it, and gives focus back when it closes.
import { html, useLayoutEffect, useRef } from "../vendor/htm-preact.js";
import { IconButton } from "./icons.js";

/** @param {{ title: string, onClose: () => void, isWide?: boolean } & Children} props */
export function Dialog({ title, onClose, isWide, children }) {
  /** @type {Ref<HTMLDialogElement>} */
  const dialog = useRef();
  useLayoutEffect(() => {
    const element = dialog.current;
    element.showModal();
    /** @type {HTMLElement | null} */ (element.querySelector("input, textarea"))?.focus();
    return () => element.close();
  }, []);

  const width = isWide ? "wide" : "";
  return html`<dialog ref=${dialog} class=${width} aria-label=${title} onclose=${onClose}>
    <header>
      <h2>${title}</h2>
      <${IconButton} icon="close" label="Close" onClick=${onClose} />
    </header>
    ${children}
  </dialog>`;
}
