// The right-hand panel: instructions, skills and connectors, now or at an earlier revision.
import { html, useContext, useEffect, useRef, useState } from "../vendor/htm-preact.js";
import { Shared, submitting, useAction, useAnswer } from "../lib/hooks.js";
import { Icon, IconButton } from "../parts/icons.js";
import { Outcome, Problem, Remark } from "../parts/messages.js";
import { PinRow, Upkeep } from "./assets.js";
import { AddFromLibrary } from "./library.js";

function Instructions({ saved, change }) {
  const [typed, setTyped] = useState(null);
  const [submitted, setSubmitted] = useState(null);
  const isChanged = typed !== null && typed.trim() !== saved;
  // The typed text stays until the saved one is back from the server, so the field never flickers.
  useEffect(() => {
    if (submitted === typed && !isChanged) setTyped(null);
  }, [saved, submitted]);

  const discard = () => setTyped(null);

  function save() {
    setSubmitted(typed);
    change("project configure", { instructions: typed });
  }

  return html`<form class="stack tight" onSubmit=${submitting(save)}>
    <h3><label for="instructions">Instructions</label></h3>
    <textarea
      id="instructions"
      rows="8"
      placeholder="Given to every new task’s agent as system context"
      readonly=${!change}
      value=${(change ? typed : null) ?? saved}
      onInput=${(event) => setTyped(event.target.value)}
    ></textarea>
    ${
      change &&
      html`<div class="line">
      <button class=${isChanged ? "primary" : ""} disabled=${!isChanged}>Save instructions</button>
      ${isChanged && html`<button type="button" class="quiet" onClick=${discard}>Discard</button>`}
    </div>`
    }
  </form>`;
}

function Connectors({ connectors, change }) {
  const { data, error } = useContext(Shared).choices;
  const unused =
    data?.connectors.filter((name) => !connectors.some((it) => it.name === name)) ?? [];
  const row = ({ name, url, command, has_newer }) =>
    html`<li key=${name}>
      <${Icon} name="connector" />
      <span class="clipped grow" title=${url || command.join(" ")}>${name}</span>
      <${Upkeep} id=${name} name=${name} hasNewer=${has_newer} change=${change} />
    </li>`;
  const offer = (name) =>
    html`<button class="start" onClick=${() => change("project add-connector", { name })}>
      <${Icon} name="add" />Add ${name}
    </button>`;

  return html`<section class="stack tight">
    <h3>Connectors</h3>
    ${
      connectors.length
        ? html`<ul class="rows">${connectors.map(row)}</ul>`
        : html`<p class="meta" title=${data?.settings_file}>
          None. These are MCP servers from your <code>settings.toml</code>.
        </p>`
    }
    ${change && unused.map(offer)}
    <${Problem} error=${error} />
  </section>`;
}

export function Configuration({ project, task, isOpen, isOverlay, onClose }) {
  const panel = useRef();
  useEffect(() => {
    if (isOpen && isOverlay) panel.current.querySelector("select").focus();
  }, [isOpen]);
  const [revision, setRevision] = useState(null);
  const earlier = useAnswer("project show", revision && { project: project.id, revision });
  const action = useAction();
  const shown = earlier.data?.project ?? project;
  const change =
    !revision &&
    !project.archived &&
    ((name, values) => action.run(name, { project: project.id, ...values }));
  const numbers = Array.from({ length: project.revision }, (_, index) => project.revision - index);
  const chosen = revision ?? project.revision;
  const skill = (pin) =>
    html`<${PinRow} key=${pin.id} kind="skill" project=${shown} ...${{ pin, change }} />`;
  const choose = ({ target }) => setRevision(target.selectedIndex ? Number(target.value) : null);

  return html`<aside
    ref=${panel}
    class="configuration"
    aria-label="Configuration"
    hidden=${!isOpen}
    onKeyDown=${(event) => event.key === "Escape" && !event.target.closest("dialog") && onClose()}
  >
    <header class="topbar">
      <h2 class="grow">Configuration</h2>
      <select class="bare" aria-label="Revision" value=${chosen} onChange=${choose}>
        ${numbers.map((each) => html`<option key=${each} value=${each}>Revision ${each}</option>`)}
      </select>
      <${IconButton} icon="close" label="Close the panel" onClick=${onClose} />
    </header>
    <div class="scroller stack">
      ${revision && html`<${Remark} text="This earlier revision can only be read." />`}
      ${
        task &&
        task.revision !== shown.revision &&
        html`<${Remark} text="The open task keeps revision ${task.revision}." />`
      }
      <${Problem} error=${earlier.error} />
      <${Outcome} action=${action} />
      <${Instructions} saved=${shown.instructions} change=${change} />
      <section class="stack tight">
        <h3>Skills</h3>
        ${
          shown.skills.length
            ? html`<ul class="rows">
              ${shown.skills.map(skill)}
            </ul>`
            : html`<p class="meta">None. A skill is a pinned <code>SKILL.md</code>.</p>`
        }
        ${change && html`<${AddFromLibrary} key="add" kind="skill" project=${project} />`}
      </section>
      <${Connectors} connectors=${shown.connectors} change=${change} />
    </div>
  </aside>`;
}
