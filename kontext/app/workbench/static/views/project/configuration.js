// The right-hand panel: instructions, skills and connectors, now or at an earlier revision.

import { AppContext, handleSubmit, useAnswer } from "../../lib/hooks.js";
import { makeEdit, useUnsaved } from "../../lib/unsaved.js";
import { Icon, IconButton } from "../../parts/icons.js";
import { EditConflict } from "../../parts/inline-edit.js";
import { Problem, Remark } from "../../parts/messages.js";
import { html, useContext, useEffect, useRef, useState } from "../../vendor/htm-preact.js";
import { ItemActions, PinRow } from "./assets.js";
import { useProjectAction } from "./context.js";
import { AddFromLibrary } from "./library.js";

/** @param {{ project: Project, isFixed: boolean }} props */
function Instructions({ project, isFixed }) {
  const action = useProjectAction();
  /**
   * @param {string} instructions
   * @param {string} seen
   */
  const store = async (instructions, seen) =>
    (await action.change("configure", { instructions, seen }))?.project.instructions;
  const edit = makeEdit(useUnsaved(`instructions of ${project.id}`), project.instructions, store);
  const { isChanged } = edit;

  return html`<form class="stack tight" onSubmit=${handleSubmit(edit.save)}>
    <h3><label for="instructions">Instructions</label></h3>
    <textarea
      id="instructions"
      rows="8"
      data-refocus
      placeholder="Given to every new task’s agent as system context"
      readonly=${isFixed}
      value=${isFixed ? edit.saved : edit.text}
      onInput=${(event) => edit.type(event.target.value)}
      onBlur=${() => isFixed || isChanged || edit.discard()}
    ></textarea>
    ${
      !isFixed &&
      html`<div class="line">
          <button class=${isChanged ? "primary" : ""} disabled=${!isChanged}>
            Save instructions
          </button>
          <button type="button" class="quiet" hidden=${!isChanged} onClick=${edit.discard}>
            Discard
          </button>
        </div>
        <${Problem} error=${action.error} />
        <${EditConflict} edit=${edit} />`
    }
  </form>`;
}

/** @param {{ connectors: Project["connectors"], action: ProjectAction | null }} props */
function Connectors({ connectors, action }) {
  const { data, error } = useContext(AppContext).choices;
  const unused =
    data?.connectors.filter((name) => !connectors.some((it) => it.name === name)) ?? [];
  /** @param {Project["connectors"][number]} item */
  const row = ({ name, url, command, has_newer, is_gone }) =>
    html`<li key=${name}>
      <${Icon} name="connector" />
      <span class="clipped grow" title=${url || command.join(" ")}>${name}</span>
      <${ItemActions}
        id=${name}
        hasNewer=${has_newer}
        warning=${is_gone && "It is no longer in your settings, so its tasks cannot run."}
        ...${{ name, action }}
      />
    </li>`;
  /** @param {string} name */
  const offer = (name) =>
    html`<button class="start" onClick=${() => action?.change("add-connector", { name })}>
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
    ${action && unused.map(offer)}
    <${Problem} error=${error} />
  </section>`;
}

/**
 * `revision` is set for an earlier one.
 * @param {{ project: Project, revision: number | null }} props
 */
function Settings({ project, revision }) {
  const projectAction = useProjectAction({ announces: true });
  const action = !revision && projectAction.canChange ? projectAction : null;
  /** @param {Pin} pin */
  const skill = (pin) =>
    html`<${PinRow} key=${pin.id} kind="skill" ...${{ pin, revision, action }} />`;

  return html`<${Instructions} project=${project} isFixed=${!action} />
    <section class="stack tight">
      <h3>Skills</h3>
      ${
        project.skills.length
          ? html`<ul class="rows">${project.skills.map(skill)}</ul>`
          : html`<p class="meta">None. A skill is a pinned <code>SKILL.md</code>.</p>`
      }
      ${action && html`<${AddFromLibrary} key="add" kind="skill" />`}
    </section>
    <${Connectors} connectors=${project.connectors} action=${action} />`;
}

/**
 * @param {{
 *   project: Project,
 *   task?: Task,
 *   isOpen: boolean,
 *   isOverlay: boolean,
 *   onClose: () => void,
 * }} props
 */
export function Configuration({ project, task, isOpen, isOverlay, onClose }) {
  /** @type {Ref<HTMLElement>} */
  const panel = useRef();
  useEffect(() => {
    if (isOpen && isOverlay) panel.current.querySelector("select")?.focus();
  }, [isOpen]);
  const [revision, setRevision] = useState(/** @type {number | null} */ (null));
  const earlier = useAnswer("project show", revision ? { project: project.id, revision } : null);
  const shown = revision ? earlier.data?.project : project;
  const numbers = Array.from({ length: project.revision }, (_, index) => project.revision - index);
  const chosen = revision ?? project.revision;
  /** @param {FieldEvent<HTMLSelectElement>} event */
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
        task.revision !== chosen &&
        html`<${Remark} text="The open task keeps revision ${task.revision}." />`
      }
      <${Problem} error=${earlier.error} />
      ${shown && html`<${Settings} key="settings" project=${shown} revision=${revision} />`}
    </div>
  </aside>`;
}
