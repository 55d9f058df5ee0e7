// The box in which a task is started or continued.

import { truncate } from "../../lib/format.js";
import { isComposing } from "../../lib/hooks.js";
import { Chips } from "../../parts/chips.js";
import { Icon, IconButton } from "../../parts/icons.js";
import { Problem, Remark } from "../../parts/messages.js";
import { html, useRef, useState } from "../../vendor/htm-preact.js";
import { useProjectAction } from "../project/context.js";
import { NoAgent } from "../welcome/setup.js";
import { useMention } from "./mention.js";
import { usePicker } from "./picker.js";
import { useSending } from "./sending.js";
import { removeAt, resolveTypedPaths, trimWord } from "./typed-paths.js";

const WAYS_ON = "Correct it, or send again to leave it as plain text.";

export const focusComposer = () => document.getElementById("message")?.focus();

/**
 * Without `task`, it starts one. Its children are the choices that stand beneath the message.
 * @param {{
 *   project: Project,
 *   task?: string,
 *   draft: Draft,
 *   handover?: TaskSettings | null,
 *   isRunning?: boolean,
 *   onStop?: () => void,
 *   onSent?: () => void,
 * } & Children} props
 */
export function Composer({ project, task, draft, handover, isRunning, onStop, onSent, children }) {
  /** @type {Ref<HTMLTextAreaElement>} */
  const box = useRef();
  const isInComposition = useRef(false);
  const additions = useRef(/** @type {Set<Promise<boolean>>} */ (new Set())).current;
  const isSending = useRef(false);
  const [isBusy, setBusy] = useState(false);
  const [question, setQuestion] = useState("");
  const sending = useSending({ project, task, draft, handover, onSent });
  const pinning = useProjectAction();
  const keepText = () => draft.change({ text: box.current.value });
  const mention = useMention(box, keepText, keepPlain);
  const picker = usePicker(project, mention.query, pick);
  const invitation = task ? "Write a follow-up" : "Describe a task";
  const canSend = draft.text.trim() !== "" && !isBusy;

  /** @param {string} word */
  function keepPlain(word) {
    draft.change({ plain: [...(draft.read().plain ?? []), trimWord(word)] });
  }

  /** @param {Suggestion} option */
  function pick(option) {
    const { kind, name, detail } = option;
    mention.complete(kind === "todo" ? `“${truncate(name)}”` : detail || name);
    const addition = attach(option).finally(() => additions.delete(addition));
    additions.add(addition);
  }

  /** @param {Suggestion} option */
  async function attach(option) {
    const { kind, id, name } = option;
    const chip = id ? { kind, id, name } : await pin(option);
    if (chip) draft.addChip(chip);
    return Boolean(chip);
  }

  /**
   * Adds an option from the library to the project, and gives its chip.
   * @param {Suggestion} option
   */
  async function pin({ kind, path = "" }) {
    const item =
      kind === "skill"
        ? (await pinning.change("add-skill", { path }))?.skill
        : (await pinning.change("add-asset", { path }))?.asset;
    return item && { kind: kind === "skill" ? kind : "asset", id: item.id, name: item.name };
  }

  /**
   * The text to send, once each path that was typed after an `@` is attached or left plain.
   * @param {DraftFields} written
   */
  async function attachTypedPaths(written) {
    const { files, doubts } = await resolveTypedPaths(project, written);
    for (const [word, file] of files) {
      if (!(await attach(file))) return null;
      draft.change({ text: removeAt(draft.read().text, word) });
    }
    const asked = doubts.length ? `${doubts.join(" ")} ${WAYS_ON}` : "";
    const isSettled = !asked || asked === question; // sending again answers the question
    setQuestion(isSettled ? "" : asked);
    return isSettled ? [...files.keys()].reduce(removeAt, written.text) : null;
  }

  // A message that is sent while a file is being added goes with that file, or not at all.
  async function send() {
    const written = draft.read();
    if (isSending.current || !written.text.trim()) return;
    mention.end();
    isSending.current = true;
    setBusy(true);
    const text = (await Promise.all(additions)).every(Boolean) && (await attachTypedPaths(written));
    if (text) await sending.send(text);
    isSending.current = false;
    setBusy(false);
  }

  /** @param {Event & Partial<Pick<InputEvent, "data" | "inputType" | "isComposing">>} event */
  function onTyped(event) {
    if (event.type === "compositionend") isInComposition.current = false;
    const isSettled = !event.isComposing && !isInComposition.current;
    keepText();
    setQuestion("");
    mention.onTyped(
      isSettled && event.inputType !== "insertFromPaste" ? (event.data ?? null) : null,
    );
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const open = mention.hasEnded() ? null : picker;
    if (isComposing(event) || isInComposition.current || open?.takeKey(event)) return;
    if (event.key === "Escape" && mention.query !== null) mention.cancel();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    if (open?.holdsEnter) mention.end();
    else send();
  }

  /** @param {Chip} chip */
  function removeChip(chip) {
    draft.change({ chips: draft.chips.filter((each) => each.id !== chip.id) });
    box.current.focus();
  }

  return html`<section class="column dock" aria-label="Composer">
    ${!task && html`<${NoAgent} isFolded />`}
    <div key="composer" class="composer">
      ${picker?.view}
      <${Chips} chips=${draft.chips} onRemove=${removeChip} />
      <textarea
        key="message"
        id="message"
        data-refocus
        ref=${box}
        rows="2"
        aria-label="Message"
        placeholder="${invitation}. Type @ to refer to a todo, an asset or a skill."
        value=${draft.text}
        onInput=${onTyped}
        onKeyDown=${onKeyDown}
        onKeyUp=${mention.follow}
        onClick=${mention.follow}
        onBlur=${() => document.hasFocus() && mention.end()}
        oncompositionstart=${() => (isInComposition.current = true)}
        oncompositionend=${onTyped}
        ...${picker?.field}
      ></textarea>
      <div class="line controls">
        <div class="line wrapping grow">
          <${IconButton}
            icon="at"
            label="@ Add a reference"
            aria-haspopup="listbox"
            aria-expanded=${String(Boolean(picker))}
            onMouseDown=${(event) => event.preventDefault()}
            onClick=${picker ? mention.cancel : mention.begin}
          />
          ${children}
          ${isRunning && draft.text && html`<span class="meta">It will wait for this turn.</span>`}
        </div>
        ${
          isRunning &&
          html`<button key="stop" onClick=${onStop}><${Icon} name="stop" />Stop</button>`
        }
        <button key="send" class="primary" disabled=${!canSend} onClick=${send}>
          <${Icon} name="send" />Send
        </button>
      </div>
    </div>
    ${question && html`<${Remark} text=${question} />`}
    <${Problem} error=${sending.error ?? pinning.error} />
  </section>`;
}
