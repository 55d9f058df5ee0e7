// Text that is shown as it is: documents, and what tools were given and gave back.
import { html } from "../vendor/htm-preact.js";
import { renderReferences } from "./references.js";

// biome-ignore lint/suspicious/noControlCharactersInRegex: ESC starts each sequence.
const TERMINAL_ESCAPES = /\u001b\[[0-9;?]*[A-Za-z]/g;
/** @type {Record<string, string>} */
const LINE_CLASSES = { "+": "added", "-": "removed", "@": "hunk" };

/** @param {{ text: string }} props */
export const Verbatim = ({ text }) =>
  html`<pre class="verbatim" tabindex="0">${renderReferences(text)}</pre>`;

/** @param {{ text: string }} props */
export function Diff({ text }) {
  /** @param {string} each */
  const line = (each) => html`<span class=${LINE_CLASSES[each[0]]}>${each}</span>`;
  return html`<pre class="verbatim diff" tabindex="0">${text.split(/^/m).map(line)}</pre>`;
}

/**
 * Arguments come as one line of JSON, in which a command or a file's text is hard to judge.
 * @param {string} line
 */
function expandArguments(line) {
  if (!line.startsWith('{"')) return line;
  try {
    const lines = Object.entries(JSON.parse(line)).map(([name, value]) => {
      const text = typeof value === "string" ? value : JSON.stringify(value);
      return `${name}:${text.includes("\n") ? "\n" : " "}${text}`;
    });
    return lines.join("\n");
  } catch {
    return line;
  }
}

/** @param {{ text: string }} props */
export function Arguments({ text }) {
  const [first, ...rest] = text.split("\n");
  return html`<${DiffOrText} text=${[expandArguments(first), ...rest].join("\n")} />`;
}

/** @param {{ text: string }} props */
export const Output = ({ text }) =>
  html`<${DiffOrText} text=${text.replace(TERMINAL_ESCAPES, "")} />`;

/** @param {{ text: string }} props */
const DiffOrText = ({ text }) => html`<${/^@@ -\d/m.test(text) ? Diff : Verbatim} text=${text} />`;
