// An open project: its overview or one of its tasks, with the configuration beside it.

import { useAction, useListener, useRecords } from "../../lib/hooks.js";
import { Link, useTitle } from "../../lib/place.js";
import { IconButton } from "../../parts/icons.js";
import { Problem, Remark } from "../../parts/messages.js";
import { html, useEffect, useState } from "../../vendor/htm-preact.js";
import { Task } from "../task/task.js";
import { Configuration } from "./configuration.js";
import { ProjectContext } from "./context.js";
import { Overview } from "./overview.js";

const WIDE = matchMedia("(min-width: 1100px)");

/** @param {{ project: Project, task: Maybe<string> }} props */
function Breadcrumb({ project, task }) {
  const slash = html`<span aria-hidden="true">${" / "}</span>`;
  /** @param {string} words */
  const renderCurrent = (words) =>
    html`<li class="clipped" aria-current="page">${slash}${words}</li>`;
  const toProject = html`<li class="clipped">
    ${slash}<${Link} to=${{ project: project.id, tab: "tasks" }}>${project.name}<//>
  </li>`;
  return html`<nav class="breadcrumb grow" aria-label="Breadcrumb">
    <ol>
      <li><${Link} to=${{}}>Projects<//></li>
      ${task ? [toProject, renderCurrent(task)] : renderCurrent(project.name)}
    </ol>
  </nav>`;
}

/** @param {{ place: Place, stream: Stream, onUnknown: () => void }} props */
export function Project({ place, stream, onUnknown }) {
  const { data, error, adopt } = useRecords("project show", { project: place.project ?? "" });
  const [isPanelOpen, setPanelOpen] = useState(WIDE.matches);
  useListener(WIDE, "change", () => setPanelOpen(WIDE.matches));
  const action = useAction();
  const project = data?.project;
  const task = stream.conversation?.task;
  useTitle(task?.title, project?.name);
  useEffect(() => {
    if (error?.code === "unknown_project") onUnknown();
  }, [error]);

  if (!project)
    return html`<main class="welcome" tabindex="-1"><${Problem} error=${error} /></main>`;
  const restore = () => action.run("project restore", { project: project.id });

  function closePanel() {
    setPanelOpen(false);
    document.getElementById("panel-toggle")?.focus();
  }

  const page = html`<div class="project">
    <main tabindex="-1">
      <header class="topbar">
        <${Breadcrumb} project=${project} task=${task?.title ?? (place.task && "Task")} />
        <${IconButton}
          id="panel-toggle"
          icon="panel"
          label="Configuration panel"
          aria-expanded=${String(isPanelOpen)}
          onClick=${() => setPanelOpen(!isPanelOpen)}
        />
      </header>
      ${
        project.archived &&
        html`<${Remark} text="This project is archived: it can be read, but not changed or run.">
        <button onClick=${restore}>Restore</button>
      <//>`
      }
      <${Problem} error=${action.error} />
      ${
        place.task
          ? html`<${Task} key=${place.task} id=${place.task} ...${{ place, project, stream }} />`
          : html`<${Overview} project=${project} tab=${place.tab} />`
      }
    </main>
    <${Configuration}
      isOverlay=${!WIDE.matches}
      project=${project}
      task=${task}
      isOpen=${isPanelOpen}
      onClose=${closePanel}
    />
  </div>`;
  return html`<${ProjectContext.Provider} value=${{ project, adopt }}>${page}<//>`;
}
