// Starting a project, and what the page shows while none is open.
import { html, useContext, useState } from "../vendor/htm-preact.js";
import { capitalised } from "../lib/format.js";
import { Shared, submitting, useAction } from "../lib/hooks.js";
import { go } from "../lib/place.js";
import { useTitle } from "../lib/title.js";
import { Dialog } from "../parts/dialog.js";
import { Problem } from "../parts/messages.js";

export function Welcome({ onCreate }) {
  useTitle();
  return html`<main class="welcome" tabindex="-1">
    <h1>Give an agent exactly what the work needs</h1>
    <ol>
      <li>
        <strong>Gather.</strong> A project holds instructions, a plan and files from any checkout.
      </li>
      <li>
        <strong>Refer.</strong> Type <kbd>@</kbd> to hand over a todo, a skill or a pinned file.
      </li>
      <li><strong>Follow.</strong> The agent answers here, in a session that is its own.</li>
    </ol>
    <button class="primary" onClick=${onCreate}>Start a project</button>
  </main>`;
}

export function NewProject({ onClose }) {
  const { choices } = useContext(Shared);
  const [name, setName] = useState("");
  const [template, setTemplate] = useState("empty");
  const [instructions, setInstructions] = useState(null);
  const action = useAction();
  const templates = choices.data?.templates ?? [];
  const suggested = templates.find((each) => each.name === template)?.instructions ?? "";

  async function create() {
    if (action.isBusy) return;
    const answer = await action.run("project create", { name, template, instructions });
    if (!answer) return;
    onClose();
    go({ project: answer.project.id });
  }

  const choice = (each) =>
    html`<div class="choice" onClick=${() => setTemplate(each.name)}>
      <label class="line">
        <input
          type="radio"
          name="template"
          aria-describedby="about-${each.name}"
          checked=${each.name === template}
          onChange=${() => setTemplate(each.name)}
        />
        ${capitalised(each.name)}
      </label>
      <span id="about-${each.name}" class="meta">${each.summary}</span>
    </div>`;

  return html`<${Dialog} title="New project" onClose=${onClose}>
    <form class="stack" onSubmit=${submitting(create)}>
      <label class="field">
        Name <input required value=${name} onInput=${(event) => setName(event.target.value)} />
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
          onInput=${(event) => setInstructions(event.target.value)}
        ></textarea>
      </label>
      <${Problem} error=${action.error ?? choices.error} />
      <footer class="line end">
        <button type="button" class="quiet" onClick=${onClose}>Cancel</button>
        <button class="primary">Create project</button>
      </footer>
    </form>
  <//>`;
}
