// The list of projects, and the way to the Repositories view.
import { html, useContext, useState } from "../vendor/htm-preact.js";
import { ago, counted } from "../lib/format.js";
import { Shared, useRecords } from "../lib/hooks.js";
import { Link } from "../lib/place.js";
import { Icon } from "../parts/icons.js";
import { Problem, State } from "../parts/messages.js";
import { Paged } from "../parts/paged.js";
import { ThemeSwitch } from "../parts/theme.js";

export function Sidebar({ place, onCreate }) {
  const { asking, checkouts } = useContext(Shared);
  const [search, setSearch] = useState("");
  const [all, setAll] = useState(false);
  const { data, error } = useRecords("project list", { search, all });
  const running = useRecords("task list", { state: "running" }).data?.tasks ?? [];

  function row(project) {
    const tasks = running.filter((task) => task.project === project.id);
    const isAsking = tasks.some((task) => asking.includes(task.id));
    return html`<li key=${project.id}>
      <${Link}
        to=${{ project: project.id }}
        class="destination"
        aria-current=${project.id === place.project ? "page" : null}
      >
        <span class="clipped">${project.name}</span>
        <span class="meta">
          ${
            project.archived
              ? "Archived"
              : isAsking
                ? html`<${State} state="asking" label="Needs permission" />`
                : tasks.length
                  ? html`<${State} state="running" label="${tasks.length} running" />`
                  : `${counted(project.tasks, "task")} · ${ago(project.updated)}`
          }
        </span>
      <//>
    </li>`;
  }

  return html`<nav class="sidebar" aria-label="Projects">
    <div class="brand">
      <img src="/static/icon.svg" alt="" width="22" height="22" />
      <strong>kontext</strong>
      <span class="meta clipped grow" title=${checkouts[0]?.root}>${checkouts[0]?.name}</span>
      <${ThemeSwitch} />
    </div>
    <button onClick=${onCreate}><${Icon} name="add" />New project</button>
    <input
      type="search"
      aria-label="Search projects"
      placeholder="Search projects"
      value=${search}
      onInput=${(event) => setSearch(event.target.value)}
    />
    <div class="scroller">
      <${Problem} error=${error} />
      ${data && html`<${Paged} class="destinations" items=${data.projects} row=${row} />`}
      ${
        data?.projects.length === 0 &&
        html`<p class="meta padded">${search ? "No project matches." : "No projects yet."}</p>`
      }
    </div>
    <label class="line meta padded">
      <input type="checkbox" checked=${all} onChange=${() => setAll(!all)} />Show archived
    </label>
    <${Link}
      to=${{ view: "repositories" }}
      class="destination line"
      aria-current=${place.view === "repositories" ? "page" : null}
    >
      <${Icon} name="branch" />Repositories
    <//>
  </nav>`;
}
