// An unsent message and its chips, kept through reloads and restarts until it is sent.
import { useState } from "../vendor/htm-preact.js";
import { ofThisClone, recall, remember } from "./storage.js";

export const EMPTY_DRAFT = { text: "", chips: [] };

export function useDraft(owner) {
  const key = ofThisClone(`draft for ${owner}`);
  const [draft, setDraft] = useState(() => recall(key) ?? EMPTY_DRAFT);

  // Stored at once, since a first message's composer is gone by the time that it is cleared.
  function change(changes) {
    const next = { ...draft, ...changes };
    remember(key, next.text || next.chips.length ? next : null);
    setDraft(next);
  }

  return [draft, change];
}

export const withChips = (chips, added) => [
  ...new Map([...chips, ...added].map((chip) => [chip.id, chip])).values(),
];
