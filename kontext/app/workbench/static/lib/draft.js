// An unsent message and its chips, kept through reloads and restarts until it is sent.
import { useRef, useState } from "../vendor/htm-preact.js";
import { ofThisClone, recall, remember } from "./storage.js";

const EMPTY = { text: "", chips: [] };

export function useDraft(owner) {
  const key = ofThisClone(`draft for ${owner}`);
  const [draft, setDraft] = useState(() => recall(key) ?? EMPTY);
  const latest = useRef(draft); // for changes that are made after waiting for the server

  // Stored at once, since a first message's composer is gone by the time that it is cleared.
  function change(changes) {
    const next = (latest.current = { ...latest.current, ...changes });
    remember(key, next.text || next.chips.length ? next : null);
    setDraft(next);
  }

  function addChips(added) {
    const byId = new Map([...latest.current.chips, ...added].map((chip) => [chip.id, chip]));
    change({ chips: [...byId.values()] });
  }

  function takeBack(messages) {
    const texts = [...messages, latest.current].map((each) => each.text);
    change({ text: texts.filter(Boolean).join("\n\n") });
    addChips(messages.flatMap((each) => each.chips));
  }

  // Messages that were taken back while this one was on its way stand before it, and stay.
  function clear(sent) {
    const text = latest.current.text.slice(0, -sent.length).trimEnd();
    change(text ? { text } : EMPTY);
  }

  return { ...draft, change, addChips, takeBack, clear };
}
