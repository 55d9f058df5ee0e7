// What came of an action, where it is in view however the page is scrolled.

import { useAction } from "../lib/hooks.js";
import { html, useState } from "../vendor/htm-preact.js";
import { IconButton } from "./icons.js";
import { Problem, Remark } from "./messages.js";

const MOST_SHOWN = 3;
let count = 0;

/**
 * A notice has `text`, and perhaps the name and values of its `undo`; or it has an `error`.
 * Any later event may outdate one, so it lasts only until the next. One with an undo lasts until
 * that is done, by its button or another.
 */
export function useNotices() {
  const [notices, setNotices] = useState(/** @type {(Notice & { id: number })[]} */ ([]));
  /** @param {(notice: Notice & { id: number }) => unknown} isKept */
  const keep = (isKept) => setNotices((old) => (old.every(isKept) ? old : old.filter(isKept)));
  /** @param {Notice} notice */
  const announce = (notice) =>
    setNotices((old) =>
      [...old.filter((each) => each.undo), { ...notice, id: ++count }].slice(-MOST_SHOWN),
    );
  /** @param {number} [id] */
  const dismiss = (id) => keep((each) => id && each.id !== id);
  /** @param {unknown[]} [done] the name and values of an operation that has just succeeded */
  const outdate = (done) =>
    keep((each) => each.undo && JSON.stringify(each.undo) !== JSON.stringify(done));
  return { notices, announce, dismiss, outdate };
}

/** @param {Notice & { onDismiss: () => void }} props */
function Notice({ text = "", undo, error, onDismiss }) {
  const action = useAction({ announces: true });
  const close = html`<${IconButton} icon="close" label="Dismiss" onClick=${onDismiss} />`;
  const takeBack = () => undo && action.run(undo[0], undo[1]);
  if (error) return html`<${Problem} error=${error}>${close}<//>`;
  return html`<${Remark} text=${text}>
    ${undo && html`<button onClick=${takeBack}>Undo</button>`} ${close}
  <//>`;
}

/** @param {{ notices: (Notice & { id: number })[], dismiss: (id: number) => void }} props */
export const Notices = ({ notices, dismiss }) =>
  notices.length > 0 &&
  html`<section class="notices" aria-label="Notices">
    ${notices.map(
      (each) => html`<${Notice} key=${each.id} ...${each} onDismiss=${() => dismiss(each.id)} />`,
    )}
  </section>`;
