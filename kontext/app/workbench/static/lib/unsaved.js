// Typed text, kept through reloads and restarts until it is saved or discarded.
import { useReducer } from "../vendor/htm-preact.js";
import { useListener } from "./hooks.js";
import { readStored, scopeKey, writeStored } from "./storage.js";

/** @param {string} name */
export const readUnsaved = (name) => readStored(scopeKey(name));

/**
 * Applies a change to what is stored now, so that one tab does not overwrite another's typing.
 * @template T
 * @param {string} name
 * @param {Update<T>} change
 */
export function updateUnsaved(name, change) {
  const key = scopeKey(name);
  writeStored(key, change instanceof Function ? change(readStored(key)) : change);
}

/**
 * Like `useState`, but stored in the browser and shared by its tabs. It starts as null.
 * @template T
 * @param {string} name
 * @returns {Unsaved<T>}
 */
export function useUnsaved(name) {
  const key = scopeKey(name);
  const [, rerender] = useReducer((count) => count + 1, 0);
  useListener(window, "storage", (event) => event.key === key && rerender());

  /** @param {Update<T>} change */
  function keep(change) {
    updateUnsaved(name, change);
    rerender();
  }

  return [readStored(key), keep];
}

/**
 * An edit of a saved text. `kept` holds what was typed, and the text that it was typed over.
 * `store` is given both, and returns the text as it was saved, or nothing if it was refused.
 * @param {Unsaved<TypedText>} unsaved
 * @param {string} saved
 * @param {(text: string, seen: string) => Promise<Maybe<string>>} store
 */
export function makeEdit([kept, keep], saved, store) {
  const text = kept?.text ?? saved;
  const isChanged = text.trim() !== saved;

  /** @param {string} seen */
  async function save(seen) {
    const stored = isChanged ? await store(text, seen) : saved;
    if (typeof stored !== "string") return;
    keep((now) => (now && now.text !== text ? { ...now, seen: stored } : null));
  }

  return {
    text,
    saved,
    isChanged,
    isOpen: kept !== null,
    hasConflict: isChanged && kept !== null && kept.seen !== saved,
    /** @param {string} typed */
    type: (typed) => keep({ text: typed, seen: isChanged && kept ? kept.seen : saved }),
    discard: () => keep(null),
    save: () => save(kept?.seen ?? saved),
    replace: () => save(saved),
  };
}
