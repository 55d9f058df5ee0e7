// An unsent message: its text, its chips, and the agent and checkout that were chosen for it.
import { readUnsaved, updateUnsaved, useUnsaved } from "../../lib/unsaved.js";

/** @type {DraftFields} */
const EMPTY = { text: "", chips: [] };
/** @param {string} owner */
const makeKey = (owner) => `draft for ${owner}`;

/**
 * @param {Chip[]} chips
 * @param {Chip[]} added
 */
const mergeChips = (chips, added) => [
  ...new Map([...chips, ...added].map((chip) => [chip.id, chip])).values(),
];

/**
 * Gives null for an empty draft, so that it is removed from storage.
 * @param {DraftFields} draft
 */
function dropIfEmpty(draft) {
  const { chips, plain, ...others } = draft;
  return chips.length || Object.values(others).some(Boolean) ? draft : null;
}

/** @param {string} owner */
export function useDraft(owner) {
  const [kept, keep] = /** @type {Unsaved<DraftFields>} */ (useUnsaved(makeKey(owner)));
  /** @param {(draft: DraftFields) => Partial<DraftFields>} change */
  const update = (change) =>
    keep((stored) => dropIfEmpty({ ...EMPTY, ...stored, ...change(stored ?? EMPTY) }));

  /** @param {Message} message */
  function takeBack(message) {
    update(({ text, chips }) => ({
      text: [message.text, text].filter(Boolean).join("\n\n"),
      chips: mergeChips(chips, message.chips),
    }));
  }

  /**
   * Removes what was sent. Anything typed meanwhile stays, or moves to `nextOwner`'s draft.
   * @param {string | false} nextOwner
   */
  function clearSent(nextOwner) {
    update(({ text, chips, sent }) => {
      if (!sent) return {}; // another tab has done it
      const rest = {
        text: text.replace(sent.message, "").trimStart(),
        chips: chips.filter((chip) => !sent.refs.includes(chip.id)),
      };
      if (nextOwner) updateUnsaved(makeKey(nextOwner), dropIfEmpty(rest));
      return { ...(nextOwner ? EMPTY : rest), sent: null, plain: [] };
    });
  }

  return {
    ...EMPTY,
    ...kept,
    /** @param {Partial<DraftFields>} changes */
    change: (changes) => update(() => changes),
    /** @param {Chip} chip */
    addChip: (chip) => update(({ chips }) => ({ chips: mergeChips(chips, [chip]) })),
    /** The draft as it is now, which after an `await` may be newer than this object. */
    read: () => /** @type {DraftFields} */ ({ ...EMPTY, ...readUnsaved(makeKey(owner)) }),
    takeBack,
    clearSent,
  };
}
