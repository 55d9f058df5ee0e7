// The box in which a task is started or continued.

import { describeProblem } from "../../lib/errors.js";
import { AppContext, isComposing, useAction } from "../../lib/hooks.js";
import { navigate } from "../../lib/place.js";
import { Chips } from "../../parts/chips.js";
import { Icon, IconButton } from "../../parts/icons.js";
import { Problem } from "../../parts/messages.js";
import { html, useContext, useEffect, useRef, useState } from "../../vendor/htm-preact.js";
import { useProjectAction } from "../project/context.js";
import { NoAgent } from "../welcome/setup.js";
import { useMention } from "./mention.js";
import { usePicker } from "./picker.js";

export const focusComposer = () => document.getElementById("message")?.focus();

/**
 * Without `task`, it starts one. Its children are the choices that stand beneath the message.
 * @param {{
 *   project: Project,
 *   task?: string,
 *   draft: Draft,
 *   isRunning?: boolean,
 *   onStop?: () => void,
 *   onSent?: () => void,
 * } & Children} props
 */
export function Composer({ project, task, draft, isRunning, onStop, onSent, children }) {
  /** @type {Ref<HTMLTextAreaElement>} */
  const box = useRef();
  const isInComposition = useRef(false);
  const [isSendWanted, setSendWanted] = useState(false);
  const { announce } = useContext(AppContext);
  const sending = useAction();
  const pinning = useProjectAction();
  const keepText = () => draft.change({ text: box.current.value });
  const mention = useMention(box, keepText);
  const picker = usePicker(project, mention.query, pick);
  const invitation = task ? "Write a follow-up" : "Describe a task";
  const canSend = draft.text.trim() !== "" && !sending.isBusy;

  /** @param {Suggestion} option */
  async function pick(option) {
    const removeWords = mention.take();
    const { kind, id, name } = option;
    const chip = id ? { kind, id, name } : await pin(option);
    if (!chip) return;
    removeWords();
    draft.addChip(chip);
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

  async function send() {
    if (!canSend) return;
    mention.end();
    if (pinning.isBusy) return setSendWanted(true);
    const message = { message: draft.text, refs: draft.chips.map((chip) => chip.id) };
    const { agent, mode, model, dir, worktree } = draft;
    const choices = { project: project.id, agent, mode, model, dir, worktree };
    const answer = await (task
      ? sending.run("task send", { id: task, ...message })
      : sending.run("task start", { ...choices, ...message }));
    if (!answer) return;
    draft.clear(message, !task && answer.task.id);
    if (task) onSent?.();
    else navigate({ project: project.id, task: answer.task.id });
    if (answer.notes.length) announce({ text: answer.notes.map(describeProblem).join(" ") });
  }

  // A message that was sent while a file was being added goes with that file, or not at all.
  useEffect(() => {
    if (!isSendWanted || pinning.isBusy) return;
    setSendWanted(false);
    if (!pinning.error) send();
  }, [isSendWanted, pinning.isBusy]);

  /** @param {Event & Partial<Pick<InputEvent, "data" | "inputType" | "isComposing">>} event */
  function onTyped(event) {
    if (event.type === "compositionend") isInComposition.current = false;
    const isSettled = !event.isComposing && !isInComposition.current;
    keepText();
    mention.onTyped(
      isSettled && event.inputType !== "insertFromPaste" ? (event.data ?? null) : null,
    );
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (isComposing(event) || isInComposition.current || picker?.takeKey(event)) return;
    if (event.key === "Escape" && mention.query !== null) mention.cancel();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    if (picker?.holdsEnter) mention.end();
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
    <${Problem} error=${sending.error ?? pinning.error} />
  </section>`;
}
