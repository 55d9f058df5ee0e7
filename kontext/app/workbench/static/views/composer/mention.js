// The `@words` being typed in a message. They stay in its text until a reference takes their place.
import { useState } from "../../vendor/htm-preact.js";

const AT = /^[@＠]$/;
const WORD_START = /(^|[\s([{])$/;

/**
 * `onChange` is called whenever this has changed the text in `box`.
 * @param {Ref<HTMLTextAreaElement>} box
 * @param {() => void} onChange
 */
export function useMention(box, onChange) {
  const [mention, setMention] = useState(
    /** @type {{ at: number, query: string } | null} */ (null),
  ); // where its `@` is, and the `query` after that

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
      return query === old.query ? old : { ...old, query };
    });
  }

  /** @param {string | null} typed */
  function onTyped(typed) {
    const at = box.current.selectionStart - 1;
    if (!AT.test(typed ?? "")) return follow();
    if (mention?.at === at - 1) {
      setMention(null);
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

  /** Ends the mention, and gives a function that takes its words out, if they are still there. */
  function take() {
    const at = mention?.at ?? box.current.selectionStart;
    const words = box.current.value.slice(at, box.current.selectionStart);
    setMention(null);
    return () => box.current?.value.startsWith(words, at) && replace(at, at + words.length, "");
  }

  const end = () => setMention(null);
  const cancel = () => (!mention || box.current.selectionStart > mention.at + 1 ? end() : take()());
  return { query: mention?.query ?? null, begin, onTyped, follow, take, end, cancel };
}
