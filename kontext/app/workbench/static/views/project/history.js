// What has happened in a project: its tasks, and every change.

import { AppContext, useRecords } from "../../lib/hooks.js";
import { Link } from "../../lib/place.js";
import { readStored, writeStored } from "../../lib/storage.js";
import { Empty, OutcomeBadge, Problem, StateBadge, Time } from "../../parts/messages.js";
import { PagedList } from "../../parts/paged-list.js";
import { html, useContext, useState } from "../../vendor/htm-preact.js";

const ACTIVITY_ROWS = 100;
const HIDING = "hides landed tasks";

/** @param {{ project: Project, tasks: Query<"task list"> }} props */
export function Tasks({ project, tasks: { data, error } }) {
  const { asking } = useContext(AppContext);
  const worktrees = useRecords("task worktrees", { project: project.id }).data?.tasks ?? [];
  const outcomes = new Map(worktrees.map((each) => [each.id, each.outcome]));
  const [hides, setHides] = useState(Boolean(readStored(HIDING)));
  if (!data) return html`<${Problem} error=${error} />`;
  if (!data.tasks.length) {
    return html`<${Empty} title="No tasks yet">Write to an agent below to start the first.<//>`;
  }
  /** @param {TaskRow} task */
  const row = (task) =>
    html`<li key=${task.id}>
      <${Link} to=${{ project: project.id, task: task.id }} class="plain clipped grow">
        ${task.title}
      <//>
      <${OutcomeBadge} outcome=${outcomes.get(task.id)} />
      <${Time} time=${task.updated} />
      ${
        asking.includes(task.id)
          ? html`<${StateBadge} state="asking" label="Needs permission" />`
          : html`<${StateBadge} state=${task.state} />`
      }
    </li>`;

  function toggle() {
    writeStored(HIDING, !hides);
    setHides(!hides);
  }

  const open = data.tasks.filter((task) => task.state === "running" || !outcomes.get(task.id));
  const closed = data.tasks.length - open.length;
  return html`${
    closed > 0 &&
    html`<label class="line start meta">
      <input type="checkbox" checked=${hides} onChange=${toggle} />
      Hide landed and discarded (${closed})
    </label>`
  }
    <${PagedList} key="tasks" aria-label="Tasks" items=${hides ? open : data.tasks} row=${row} />`;
}

/** @param {{ project: Project }} props */
export function Activity({ project }) {
  const [limit, setLimit] = useState(ACTIVITY_ROWS);
  const values = { project: project.id, limit };
  const { data, error } = useRecords("project activity", values, { keepsPrevious: true });
  if (!data) return html`<${Problem} error=${error} />`;

  /** @param {(typeof data.activity)[number]} item */
  const row = ({ number, time, subject, action, detail }) =>
    html`<li key=${number}>
      <span class="subject">
        ${
          subject.startsWith("task-")
            ? html`<${Link} to=${{ project: project.id, task: subject }}>${subject}<//>`
            : subject
        }
      </span>
      <span class="grow"><strong>${action}</strong> ${detail}</span>
      <${Time} time=${time} />
    </li>`;
  return html`<ul class="rows activity" aria-label="Activity">
      ${data.activity.map(row)}
    </ul>
    ${
      data.activity.length === limit &&
      html`<button class="quiet more" onClick=${() => setLimit(limit + ACTIVITY_ROWS)}>
        Show more
      </button>`
    }`;
}
