// The list of projects, and the way to the other views. On a narrow screen it folds into a bar.

import { formatAge, formatCount } from "../../lib/format.js";
import { AppContext, useRecords } from "../../lib/hooks.js";
import { Link } from "../../lib/place.js";
import { Icon, IconButton } from "../../parts/icons.js";
import { Problem, StateBadge } from "../../parts/messages.js";
import { PagedList } from "../../parts/paged-list.js";
import { ThemeSwitch } from "../../parts/theme.js";
import { html, useContext, useEffect, useState } from "../../vendor/htm-preact.js";

/** @param {{ project: Answer<"project list">["projects"][number], running: TaskRow[] }} props */
function ProjectSummary({ project, running }) {
  const { asking } = useContext(AppContext);
  const archived = project.archived && "Archived ";
  if (running.some((task) => asking.includes(task.id)))
    return html`${archived}<${StateBadge} state="asking" label="Needs permission" />`;
  if (running.length)
    return html`${archived}<${StateBadge} state="running" label="${running.length} running" />`;
  return archived || `${formatCount(project.tasks, "task")} · ${formatAge(project.updated)}`;
}

/**
 * @param {string} search
 * @param {number} archived
 */
function explainEmptyList(search, archived) {
  if (!archived) return search ? "No project matches." : "No projects yet.";
  const hidden = formatCount(archived, "archived project");
  return search ? `No project matches, but for ${hidden}.` : `No active projects, and ${hidden}.`;
}

/** @param {{ place: Place }} props */
function Projects({ place }) {
  const [search, setSearch] = useState("");
  const [all, setAll] = useState(false);
  const { data, error } = useRecords(
    "project list",
    { search, all: true },
    { keepsPrevious: true },
  );
  const tasks = useRecords("task list", { state: "running" }).data?.tasks ?? [];
  /** @param {{ id: string }} project */
  const runningIn = (project) => tasks.filter((task) => task.project === project.id);
  const listed = data?.projects.filter((each) => all || !each.archived || runningIn(each).length);

  /** @param {Answer<"project list">["projects"][number]} project */
  const row = (project) =>
    html`<li key=${project.id}>
      <${Link}
        to=${{ project: project.id }}
        class="destination"
        aria-current=${project.id === place.project ? "page" : null}
      >
        <span class="clipped">${project.name}</span>
        <span class="meta">
          <${ProjectSummary} project=${project} running=${runningIn(project)} />
        </span>
      <//>
    </li>`;

  return html`<input
      type="search"
      aria-label="Search projects"
      placeholder="Search projects"
      value=${search}
      onInput=${(event) => setSearch(event.target.value)}
    />
    <div class="scroller">
      <${Problem} error=${error} />
      ${listed && html`<${PagedList} class="destinations" items=${listed} row=${row} />`}
      ${
        listed?.length === 0 &&
        html`<p class="meta padded">${explainEmptyList(search, data?.projects.length ?? 0)}</p>`
      }
    </div>
    <label class="line meta padded">
      <input type="checkbox" checked=${all} onChange=${() => setAll(!all)} />Show archived
    </label>`;
}

/** @param {{ place: Place, onCreate: () => void }} props */
export function Sidebar({ place, onCreate }) {
  const [home] = useContext(AppContext).checkouts;
  const [isUnfolded, setUnfolded] = useState(false);
  useEffect(() => setUnfolded(false), [place]);
  /**
   * @param {string} view
   * @param {string} icon
   * @param {string} words
   */
  const destination = (view, icon, words) =>
    html`<${Link}
      to=${{ view }}
      class="destination line"
      aria-current=${place.view === view ? "page" : null}
    >
      <${Icon} name=${icon} />${words}
    <//>`;

  return html`<nav class="sidebar ${isUnfolded ? "unfolded" : ""}" aria-label="Projects">
    <div class="brand">
      <img src="/static/icon.svg" alt="" width="22" height="22" />
      <strong>kontext</strong>
      <span class="meta clipped grow" title=${home?.root}>${home?.name}</span>
      <${ThemeSwitch} />
      <${IconButton}
        id="menu"
        icon="menu"
        label="Menu"
        aria-expanded=${String(isUnfolded)}
        onClick=${() => setUnfolded(!isUnfolded)}
      />
    </div>
    <button onClick=${onCreate}><${Icon} name="add" />New project</button>
    <${Projects} place=${place} />
    <div>
      ${destination("knowledge", "book", "Knowledge")}
      ${destination("repositories", "branch", "Repositories")}
    </div>
  </nav>`;
}
