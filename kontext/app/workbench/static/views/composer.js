// The box in which a task is started or continued.
import { html, useContext, useMemo, useRef, useState } from "../vendor/htm-preact.js";
import { Shared, isComposing, useAction } from "../lib/hooks.js";
import { go } from "../lib/place.js";
import { Chips } from "../parts/chips.js";
import { Icon, IconButton } from "../parts/icons.js";
import { Problem } from "../parts/messages.js";
import { Picker, referencesOf } from "./picker.js";

export const focusComposer = () => document.getElementById("message")?.focus();

export function AgentChoice({ value, onChange }) {
  const { agents = [], default_agent } = useContext(Shared).choices.data ?? {};
  const chosen = value ?? default_agent ?? "";
  const choose = (event) => onChange(event.target.value);
  return html`<select class="bare" aria-label="Agent" onChange=${choose}>
    ${!chosen && html`<option selected disabled>No agent found</option>`}
    ${agents.map(
      ({ name, installed }) =>
        html`<option key=${name} value=${name} selected=${name === chosen}>
          ${name}${installed ? "" : " (not found)"}
        </option>`,
    )}
  </select>`;
}

function CheckoutChoice({ onChange }) {
  const checkouts = useContext(Shared).checkouts.filter((each) => each.checked_out !== false);
  const choose = (event) => onChange(event.target.value);
  const option = ({ root, name }) => html`<option key=${root} value=${root}>in ${name}</option>`;
  return (
    checkouts.length > 1 &&
    html`<select class="bare" aria-label="Checkout" onChange=${choose}>
      ${checkouts.map(option)}
    </select>`
  );
}

/** Takes away an `@` that was just typed at the start of a word, and says whether there was one. */
function takeAt(box, typed) {
  const caret = box.selectionStart;
  const isTrigger = /^[@＠]$/.test(typed) && /(^|[\s([{])[@＠]$/.test(box.value.slice(0, caret));
  if (isTrigger) box.setRangeText("", caret - 1, caret, "end");
  return isTrigger;
}

export function Composer({ project, task, draft, isRunning, onStop, onSent }) {
  const box = useRef();
  const isInComposition = useRef(false);
  const [isPicking, setPicking] = useState(false);
  const [agent, setAgent] = useState(null);
  const [dir, setDir] = useState(null);
  const action = useAction();
  const references = useMemo(() => referencesOf(project), [project]);
  const invitation = task ? "Write a follow-up" : "Describe a task";
  const canSend = draft.text.trim() !== "" && !action.isBusy;

  async function send() {
    if (!canSend) return;
    const message = { message: draft.text, refs: draft.chips.map((chip) => chip.id) };
    const answer = await (task
      ? action.run("task send", { id: task, ...message })
      : action.run("task start", { project: project.id, agent, dir, ...message }));
    if (!answer) return;
    draft.clear(message.message);
    if (task) onSent();
    else go({ project: project.id, task: answer.task.id });
  }

  function onTyped(event) {
    if (event.type === "compositionend") isInComposition.current = false;
    const isSettled = !event.isComposing && !isInComposition.current;
    const isPasted = event.inputType === "insertFromPaste";
    if (isSettled && !isPasted && takeAt(box.current, event.data)) setPicking(true);
    draft.change({ text: box.current.value });
  }

  function onKeyDown(event) {
    if (event.key !== "Enter" || event.shiftKey) return;
    if (isComposing(event) || isInComposition.current) return;
    event.preventDefault();
    send();
  }

  function closePicker({ refocus = true } = {}) {
    setPicking(false);
    if (refocus) box.current.focus();
  }

  function addChip(chip) {
    draft.addChips([chip]);
    closePicker();
  }

  function removeChip(chip) {
    draft.change({ chips: draft.chips.filter((each) => each !== chip) });
    box.current.focus();
  }

  function typeInstead(text) {
    box.current.setRangeText(text, box.current.selectionEnd, box.current.selectionEnd, "end");
    draft.change({ text: box.current.value });
    closePicker();
  }

  return html`<section class="column dock" aria-label="Composer">
    <${Problem} error=${action.error} />
    <div class="composer">
      ${
        isPicking &&
        html`<${Picker}
        key="picker"
        ...${{ project, references }}
        onPick=${addChip}
        onPlainAt=${() => typeInstead("@")}
        onEscape=${(query) => typeInstead(`@${query}`)}
        onClose=${closePicker}
      />`
      }
      <${Chips} chips=${draft.chips} onRemove=${removeChip} />
      <textarea
        id="message"
        ref=${box}
        rows="2"
        aria-label="Message"
        placeholder="${invitation}. Type @ to refer to a todo, an asset or a skill."
        value=${draft.text}
        readonly=${Boolean(action.isBusy)}
        onInput=${onTyped}
        onKeyDown=${onKeyDown}
        oncompositionstart=${() => (isInComposition.current = true)}
        oncompositionend=${onTyped}
      ></textarea>
      <div class="line">
        <${IconButton}
          icon="at"
          label="@ Add a reference"
          aria-haspopup="listbox"
          aria-expanded=${String(isPicking)}
          onMouseDown=${(event) => event.preventDefault()}
          onClick=${() => (isPicking ? closePicker() : setPicking(true))}
        />
        ${!task && html`<${AgentChoice} value=${agent} onChange=${setAgent} />`}
        ${!task && html`<${CheckoutChoice} onChange=${setDir} />`}
        <span class="meta grow">${isRunning && draft.text && "It will wait for this turn."}</span>
        ${
          isRunning &&
          html`<button key="stop" onClick=${onStop}><${Icon} name="stop" />Stop</button>`
        }
        <button key="send" class="primary" disabled=${!canSend} onClick=${send}>
          <${Icon} name="send" />Send
        </button>
      </div>
    </div>
  </section>`;
}
