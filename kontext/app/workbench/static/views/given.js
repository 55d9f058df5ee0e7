// Exactly what a task's model was given with one of its messages.
import { html, useState } from "../vendor/htm-preact.js";
import { useAnswer } from "../lib/hooks.js";
import { Dialog } from "../parts/dialog.js";
import { Problem } from "../parts/messages.js";
import { Verbatim } from "../parts/verbatim.js";

export function Given({ task, onClose }) {
  const [number, setNumber] = useState(null);
  const { data, error } = useAnswer("task context", { id: task.id, number: number || null });
  const onInput = (event) => setNumber(event.target.value);
  const part = (name, text) => html`<h3>${name}</h3><${Verbatim} text=${text} />`;

  return html`<${Dialog} title="What the agent is given" onClose=${onClose} isWide>
    <div class="stack tight">
      <label class="line start">
        With message
        <input type="number" min="1" placeholder="first" value=${number} onInput=${onInput} />
      </label>
      <${Problem} error=${error} />
      ${
        data && [
          part("System context", data.system),
          data.references.map((reference) => part(`Attached: ${reference.name}`, reference.text)),
          part("Message", data.message),
        ]
      }
    </div>
  <//>`;
}
