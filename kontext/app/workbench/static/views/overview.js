// A project's plan, assets, tasks and activity, above the composer that starts a task.
import { html, useState } from "../vendor/htm-preact.js";
import { useDraft } from "../lib/draft.js";
import { capitalised, number } from "../lib/format.js";
import { useAction, useRecords } from "../lib/hooks.js";
import { go } from "../lib/place.js";
import { IconButton } from "../parts/icons.js";
import { InlineEdit } from "../parts/inline-edit.js";
import { Problem } from "../parts/messages.js";
import { Assets } from "./assets.js";
import { Composer, focusComposer } from "./composer.js";
import { Activity, Tasks } from "./logs.js";
import { Plan } from "./plan.js";

const PANELS = { plan: Plan, assets: Assets, tasks: Tasks, activity: Activity };
const TABS = Object.keys(PANELS);

function Heading({ project }) {
  const [isRenaming, setRenaming] = useState(false);
  const action = useAction();
  const change = (name, values) => action.run(name, { project: project.id, ...values });

  return html`<div class="line heading">
      ${
        isRenaming
          ? html`<${InlineEdit}
            label="Project name"
            text=${project.name}
            onSave=${(name) => change("project configure", { name })}
            onDone=${() => setRenaming(false)}
          />`
          : html`<h1 class="grow">${project.name}</h1>
            ${
              !project.archived &&
              html`<${IconButton} icon="edit" label="Rename" onClick=${() => setRenaming(true)} />
              <button class="quiet" onClick=${() => change("project archive")}>Archive</button>`
            }`
      }
    </div>
    <${Problem} error=${action.error} />`;
}

function Tabs({ current, counts, onChoose }) {
  function onKeyDown(event) {
    const at = TABS.indexOf(current);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    const name = TABS.at(to % TABS.length);
    onChoose(name);
    document.getElementById(`tab-${name}`).focus();
  }

  const tab = (name) =>
    html`<button
      id="tab-${name}"
      role="tab"
      aria-selected=${String(name === current)}
      aria-controls="tab-panel"
      tabindex=${name === current ? 0 : -1}
      onClick=${() => onChoose(name)}
    >
      ${capitalised(name)}
      ${
        counts[name] > 0 &&
        html`<span class="count" aria-hidden="true">${number(counts[name])}</span>`
      }
    </button>`;

  return html`<div class="tabs" role="tablist" aria-label="Project" onKeyDown=${onKeyDown}>
    ${TABS.map(tab)}
  </div>`;
}

export function Overview({ project, tab }) {
  const current = TABS.includes(tab) ? tab : "plan";
  const draft = useDraft(project.id);
  const tasks = useRecords("task list", { project: project.id });
  const counts = {
    plan: project.todos.filter((todo) => !todo.done).length,
    assets: project.assets.length,
    tasks: tasks.data?.tasks.length,
  };

  function onRefer(chip) {
    draft.addChips([chip]);
    focusComposer();
  }

  const choose = (name) => go({ project: project.id, tab: name }, { replace: true });
  return html`<div class="scroller">
      <div class="column stack">
        <${Heading} project=${project} />
        <${Tabs} current=${current} counts=${counts} onChoose=${choose} />
        <section id="tab-panel" class="stack" role="tabpanel" aria-labelledby="tab-${current}">
          <${PANELS[current]} ...${{ project, tasks, onRefer }} />
        </section>
      </div>
    </div>
    ${!project.archived && html`<${Composer} ...${{ project, draft }} />`}`;
}
