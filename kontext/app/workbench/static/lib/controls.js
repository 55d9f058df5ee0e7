// Behaviour that all controls share: repeated presses are ignored, and the focus is never lost.

/** @param {Event} event */
const getTarget = (event) => /** @type {Element} */ (event.target);

/** The first click of a double one may remove its row, and put the next under the pointer. */
export function ignoreRepeatedPresses() {
  let wasOnButton = false;

  /** @param {Event} event */
  function swallow(event) {
    event.preventDefault();
    event.stopPropagation();
  }

  /** @param {MouseEvent} event */
  function onClick(event) {
    if (event.detail < 2) wasOnButton = Boolean(getTarget(event).closest("button, [role=option]"));
    else if (wasOnButton) swallow(event);
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.repeat && event.key === "Enter" && getTarget(event).matches("button")) swallow(event);
  }

  addEventListener("mousedown", (event) => event.detail > 1 && onClick(event), true);
  addEventListener("click", onClick, true);
  addEventListener("keydown", onKeyDown, true);
}

/**
 * When the focused control disappears or is disabled, the focus moves to its container, or to the
 * one element in that container that has `data-refocus`.
 */
export function keepFocus() {
  /** @type {HTMLElement[]} */
  let focusPath = [];
  addEventListener("focusin", (event) => {
    focusPath = /** @type {HTMLElement[]} */ (event.composedPath());
  });

  function recover() {
    const [last, ...ancestors] = focusPath;
    if (!last || (last.checkVisibility() && !("disabled" in last && last.disabled))) return;
    if (document.activeElement !== document.body && document.activeElement !== last) return;
    const holder = ancestors.find((each) => each.checkVisibility?.());
    const isPage = !holder || holder.matches("html, body, #page, .stage");
    const group = isPage || holder.matches("ul") ? null : (holder.closest("form") ?? holder);
    const marked = group?.querySelectorAll("[data-refocus]") ?? [];
    const next = marked.length === 1 ? marked[0] : isPage ? document.querySelector("main") : holder;
    if (!(next instanceof HTMLElement)) return;
    if (next.tabIndex < 0) next.tabIndex = -1;
    next.focus({ preventScroll: true });
  }

  const changes = { subtree: true, childList: true, attributeFilter: ["disabled", "hidden"] };
  new MutationObserver(recover).observe(document.body, changes);
}
