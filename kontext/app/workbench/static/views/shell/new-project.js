// Starting a project. What was typed outlasts the dialog, until it is cancelled.

import { capitalise } from "../../lib/format.js";
import { AppContext, handleSubmit, useAction } from "../../lib/hooks.js";
import { navigate } from "../../lib/place.js";
import { useUnsaved } from "../../lib/unsaved.js";
import { Dialog } from "../../parts/dialog.js";
import { Problem } from "../../parts/messages.js";
import { html, useContext } from "../../vendor/htm-preact.js";

/** @type {{ name: string, template: string, instructions: string | null }} */
const BLANK = { name: "", template: "empty", instructions: null };

/** @param {{ onClose: () => void }} props */
export function NewProject({ onClose }) {
  const { choices } = useContext(AppContext);
  const [kept, keep] = /** @type {Unsaved<typeof BLANK>} */ (useUnsaved("new project"));
  const { name, template, instructions } = kept ?? BLANK;
  /** @param {Partial<typeof BLANK>} changes */
  const set = (changes) => keep((old) => ({ ...(old ?? BLANK), ...changes }));
  const action = useAction();
  const templates = choices.data?.templates ?? [];
  const suggested = templates.find((each) => each.name === template)?.instructions ?? "";

  function discard() {
    keep(null);
    onClose();
  }

  async function create() {
    if (action.isBusy) return;
    const answer = await action.run("project create", { name, template, instructions });
    if (!answer) return;
    discard();
    navigate({ project: answer.project.id });
  }

  /** @param {(typeof templates)[number]} each */
  const choice = (each) =>
    html`<div class="choice" onClick=${() => set({ template: each.name })}>
      <label class="line">
        <input
          type="radio"
          name="template"
          aria-describedby="about-${each.name}"
          checked=${each.name === template}
          onChange=${() => set({ template: each.name })}
        />
        ${capitalise(each.name)}
      </label>
      <span id="about-${each.name}" class="meta">${each.summary}</span>
    </div>`;

  return html`<${Dialog} title="New project" onClose=${onClose}>
    <form class="stack" onSubmit=${handleSubmit(create)}>
      <label class="field">
        Name
        <input required value=${name} onInput=${(event) => set({ name: event.target.value })} />
      </label>
      <fieldset>
        <legend>Template</legend>
        ${templates.map(choice)}
      </fieldset>
      <label class="field">
        Instructions
        <textarea
          rows="3"
          placeholder="Given to every task’s agent as system context"
          value=${instructions ?? suggested}
          onInput=${(event) => set({ instructions: event.target.value })}
        ></textarea>
      </label>
      <${Problem} error=${action.error ?? choices.error} />
      <footer class="line end">
        <button type="button" class="quiet" onClick=${discard}>Cancel</button>
        <button class="primary">Create project</button>
      </footer>
    </form>
  <//>`;
}
