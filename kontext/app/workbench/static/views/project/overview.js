// A project's plan, assets, tasks and activity, above the composer that starts a task.

import { useRecords } from "../../lib/hooks.js";
import { navigate } from "../../lib/place.js";
import { makeEdit, useUnsaved } from "../../lib/unsaved.js";
import { IconButton } from "../../parts/icons.js";
import { InlineEdit } from "../../parts/inline-edit.js";
import { Problem } from "../../parts/messages.js";
import { describePanel, Tabs } from "../../parts/tabs.js";
import { html } from "../../vendor/htm-preact.js";
import { NewTaskChoices } from "../composer/choices.js";
import { Composer, focusComposer } from "../composer/composer.js";
import { useDraft } from "../composer/draft.js";
import { Assets } from "./assets.js";
import { useProjectAction } from "./context.js";
import { Activity, Tasks } from "./history.js";
import { Plan } from "./plan.js";

/**
 * @typedef {{ project: Project, tasks: Query<"task list">, onRefer: (chip: Chip) => void }} Panel
 * @type {Record<string, (props: Panel) => Child>}
 */
const PANELS = { plan: Plan, assets: Assets, tasks: Tasks, activity: Activity };
const TABS = Object.keys(PANELS);

/** @param {{ project: Project }} props */
function Heading({ project }) {
  const action = useProjectAction();
  /**
   * @param {string} name
   * @param {string} seen
   */
  const store = async (name, seen) =>
    (await action.change("configure", { name, seen }))?.project.name;
  const edit = makeEdit(useUnsaved(`name of ${project.id}`), project.name, store);
  const rename = () => edit.type(project.name);

  return html`<div class="line heading">
      ${
        edit.isOpen && action.canChange
          ? html`<${InlineEdit} label="Project name" edit=${edit} />`
          : html`<h1 class="grow">${project.name}</h1>
            ${
              action.canChange &&
              html`<${IconButton} icon="edit" label="Rename" data-refocus onClick=${rename} />
              <button class="quiet" onClick=${() => action.change("archive")}>Archive</button>`
            }`
      }
    </div>
    <${Problem} error=${action.error} />`;
}

/** @param {{ project: Project, tab?: string }} props */
export function Overview({ project, tab = "" }) {
  const current = TABS.includes(tab) ? tab : "plan";
  const draft = useDraft(project.id);
  const tasks = useRecords("task list", { project: project.id });
  const counts = {
    plan: project.todos.filter((todo) => !todo.done).length,
    assets: project.assets.length,
    tasks: tasks.data?.tasks.length,
  };

  /** @param {Chip} chip */
  function onRefer(chip) {
    draft.addChip(chip);
    focusComposer();
  }

  /** @param {string} name */
  const choose = (name) => navigate({ project: project.id, tab: name }, { replace: true });
  return html`<div class="scroller">
      <div class="column stack">
        <${Heading} project=${project} />
        <${Tabs} label="Project" names=${TABS} onChoose=${choose} ...${{ current, counts }} />
        <section class="stack" ...${describePanel(current)}>
          <${PANELS[current]} ...${{ project, tasks, onRefer }} />
        </section>
      </div>
    </div>
    ${
      !project.archived &&
      html`<${Composer} ...${{ project, draft }}><${NewTaskChoices} draft=${draft} /><//>`
    }`;
}
