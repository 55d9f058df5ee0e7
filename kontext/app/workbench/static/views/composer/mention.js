// The `@words` being typed in a message. Choosing a reference puts its name in their place.
import { useLayoutEffect, useRef, useState } from "../../vendor/htm-preact.js";

const AT = /^[@＠]$/;
const AFTER_A_WORD = /^[ .,;:!?)\]}]$/;
const WORD_START = /(^|[\s([{])$/;

/**
 * `onChange` is called whenever this has changed the text in `box`, and `onPlain` with a word that
 * follows an `@` and is meant as plain text.
 * @param {Ref<HTMLTextAreaElement>} box
 * @param {() => void} onChange
 * @param {(word: string) => void} onPlain
 */
export function useMention(box, onChange, onPlain) {
  const [mention, setMention] = useState(
    /** @type {{ at: number, query: string, isPlain?: boolean } | null} */ (null),
  ); // where its `@` is, and the `query` after that
  const spaceEnd = useRef(-1); // of the space that was put after a name

  /**
   * @param {number} start
   * @param {number} end
   * @param {string} text
   * @param {SelectionMode} [caret]
   */
  function replace(start, end, text, caret = "preserve") {
    box.current.setRangeText(text, start, end, caret);
    onChange();
  }

  /** The mention ends when the caret leaves it, or its line. */
  function follow() {
    const { value, selectionStart, selectionEnd } = box.current;
    setMention((old) => {
      if (!old || selectionStart <= old.at || selectionStart !== selectionEnd) return null;
      const query = value.slice(old.at + 1, selectionStart);
      if (!AT.test(value[old.at]) || /^\s|\n/.test(query)) return null;
      if (old.isPlain && /\s/.test(query)) return null;
      return query === old.query ? old : { ...old, query };
    });
  }

  /** @param {string | null} typed */
  function onTyped(typed) {
    const at = box.current.selectionStart - 1;
    if (at === spaceEnd.current && AFTER_A_WORD.test(typed ?? "")) replace(at - 1, at, "");
    spaceEnd.current = -1;
    if (!AT.test(typed ?? "")) return follow();
    if (mention?.at === at - 1) {
      setMention({ ...mention, isPlain: true });
      replace(at, at + 1, ""); // typing `@@` gives one plain `@`
    } else if (WORD_START.test(box.current.value.slice(0, at))) setMention({ at, query: "" });
    else follow();
  }

  function begin() {
    const { value, selectionEnd } = box.current;
    const gap = WORD_START.test(value.slice(0, selectionEnd)) ? "" : " ";
    box.current.focus();
    replace(selectionEnd, selectionEnd, `${gap}@`, "end");
    setMention({ at: selectionEnd + gap.length, query: "" });
  }

  /**
   * Ends the mention, with `name` in place of its words.
   * @param {string} name
   */
  function complete(name) {
    const { value, selectionStart } = box.current;
    const space = /^[\s.,;:!?)\]}]/.test(value.slice(selectionStart)) ? "" : " ";
    replace(mention?.at ?? selectionStart, selectionStart, name + space, "end");
    spaceEnd.current = space ? box.current.selectionStart : -1;
    end();
  }

  let hasEnded = false; // since the page was last drawn, which a quick second key may not wait for
  function end() {
    hasEnded = true;
    setMention(null);
  }

  function cancel() {
    if (mention?.query) setMention({ ...mention, isPlain: true });
    else if (mention) {
      replace(mention.at, mention.at + 1, "");
      end();
    }
  }

  useLayoutEffect(() => void (mention?.isPlain && onPlain(mention.query)), [mention]);
  const query = mention && !mention.isPlain ? mention.query : null;
  return { query, begin, onTyped, follow, complete, end, cancel, hasEnded: () => hasEnded };
}
