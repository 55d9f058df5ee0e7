// Where the person is: the view, its filters, and what is open over it, kept in the address.
import { html, useContext, useEffect, useLayoutEffect, useState } from "../vendor/htm-preact.js";
import { AppContext, useListener } from "./hooks.js";
import { readStored, scopeKey, writeStored } from "./storage.js";

/** @returns {Place} */
export const readPlace = () => Object.fromEntries(new URLSearchParams(location.search));

/** @param {Destination} place */
export function formatAddress(place) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(place)) if (value) query.set(name, String(value));
  return query.size ? `/?${query}` : "/";
}

/** @param {Destination} place */
export function navigate(place, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", formatAddress(place));
  dispatchEvent(new PopStateEvent("popstate"));
}

/** A restarted server's address names no place, so it leads to the one that was last open. */
export function resumePlace() {
  const last = readStored(scopeKey("place"));
  if (last && !location.search) navigate(last, { replace: true });
}

export function usePlace() {
  const [place, setPlace] = useState(readPlace);
  useListener(window, "popstate", () => setPlace(readPlace()));
  useLayoutEffect(() => writeStored(scopeKey("place"), place), [place]);
  return place;
}

/** @param {MouseEvent} event */
export const isPlainClick = (event) => !(event.ctrlKey || event.metaKey || event.shiftKey);

/** @param {{ to: Destination } & Children & Attributes} props */
export function Link({ to, children, ...attributes }) {
  /** @param {MouseEvent} event */
  function follow(event) {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    navigate(to);
  }
  return html`<a href=${formatAddress(to)} onClick=${follow} ...${attributes}>${children}</a>`;
}

/**
 * Sets the tab's title, which also tells a person in another tab that an agent is waiting.
 * @param {...Maybe<string>} parts
 */
export function useTitle(...parts) {
  const isAsked = useContext(AppContext).asking.length > 0;
  const title = [isAsked && "Permission needed", ...parts, "kontext"].filter(Boolean).join(" · ");
  useEffect(() => {
    document.title = title;
  }, [title]);
}
