// Which agent takes a task, in which mode, with which model, and where it works.

import { baseName } from "../../lib/format.js";
import { AppContext, useAction, useRecords } from "../../lib/hooks.js";
import { Choice } from "../../parts/choice.js";
import { html, useContext } from "../../vendor/htm-preact.js";

/** @param {{ value: Maybe<string>, onChange: (agent: string | null) => void }} props */
function AgentChoice({ value, onChange }) {
  const { agents = [], default_agent } = useContext(AppContext).choices.data ?? {};
  const chosen = value ?? default_agent;
  /** @param {(typeof agents)[number]} agent */
  const words = ({ name, installed, program }) =>
    installed ? name : `${name} (${baseName(program)} not found)`;
  return html`<${Choice}
    label="Agent"
    value=${chosen}
    missing=${chosen ? null : "No agent found"}
    options=${agents.map((agent) => [agent.name, words(agent)])}
    onChange=${onChange}
  />`;
}

/** @param {{ value: Maybe<string>, onChange: (root: string | null) => void }} props */
function CheckoutChoice({ value, onChange }) {
  const usable = useContext(AppContext).checkouts.filter((each) => each.can_change);
  const options = usable.map(({ root, name }, index) => [index ? root : "", `in ${name}`]);
  return (
    (usable.length > 1 || Boolean(value)) &&
    html`<${Choice} label="Checkout" ...${{ value, options, onChange }} />`
  );
}

/**
 * Only an agent knows what it offers. The server remembers that once the agent has run, and
 * otherwise starts it on request.
 * @param {TaskSettings & { onChange: (settings: TaskSettings) => void }} props
 */
function ModeAndModel({ agent, mode, model, dir, onChange }) {
  const usual = useContext(AppContext).choices.data?.default_agent;
  const name = agent ?? usual;
  const action = useAction({ announces: true });
  const offer = useRecords("project agent", name ? { name, dir } : null).data;
  if (!name) return null;
  const ask = () => action.run("project agent", { name, dir, may_start: true });

  /**
   * @param {"mode" | "model"} topic
   * @param {string} label
   * @param {Maybe<string>} value
   */
  function menu(topic, label, value) {
    const items = offer?.[`${topic}s`] ?? [];
    const usual = items.find((item) => item.id === offer?.[`default_${topic}`])?.name;
    const options = [
      ["", usual ? `Usual: ${usual}` : `Usual ${topic}`],
      ...items.map((item) => [item.id, item.name || item.id]),
    ];
    /** @param {string | null} id */
    const choose = (id) => onChange({ [topic]: id });
    return (
      (items.length > 0 || Boolean(value)) &&
      html`<${Choice} ...${{ label, value, options }} onChange=${choose} />`
    );
  }

  if (!offer) {
    const chosen = [mode, model].filter(Boolean).join(" · ") || "Mode and model";
    return html`<button class="quiet small" disabled=${action.isBusy} onClick=${ask}>
      ${action.isBusy ? `Asking ${name}…` : chosen}
    </button>`;
  }
  const menus = [menu("mode", "Mode", mode), menu("model", "Model", model)];
  return menus.some(Boolean) ? menus : html`<span class="meta">No modes or models to choose</span>`;
}

/** @param {{ draft: Draft }} props */
export function NewTaskChoices({ draft }) {
  const { agent, mode, model, dir, worktree, change } = draft;
  /** @param {string | null} agent */
  const chooseAgent = (agent) => change({ agent, mode: null, model: null });
  return html`<${AgentChoice} value=${agent} onChange=${chooseAgent} />
    <${ModeAndModel} ...${{ agent, mode, model, dir }} onChange=${change} />
    <${CheckoutChoice} value=${dir} onChange=${(dir) => change({ dir })} />
    <label class="line meta toggle" title="On a new branch, from the checkout’s last commit">
      <input
        type="checkbox"
        checked=${Boolean(worktree)}
        onChange=${(event) => change({ worktree: event.target.checked })}
      />
      New worktree
    </label>`;
}

/**
 * What goes with a message or a retry if the draft hands the task to another agent, which has its
 * own modes and models.
 * @param {Maybe<Task>} task
 * @param {Draft} draft
 */
export function readHandover(task, { agent, mode, model }) {
  if (!task?.can_change_agent || !agent || agent === task.agent) return null;
  return { agent, mode: mode ?? "", model: model ?? "" };
}

/** @param {{ task: Task, draft: Draft }} props */
export function TaskAgentChoice({ task, draft }) {
  const usual = useContext(AppContext).choices.data?.default_agent;
  /** @param {string | null} agent */
  const choose = (agent) =>
    draft.change({
      agent: agent === (task.agent ?? usual) ? null : agent,
      mode: null,
      model: null,
    });
  return html`<${AgentChoice} value=${draft.agent ?? task.agent} onChange=${choose} />`;
}

/**
 * A change holds from the task's next turn.
 * @param {{ task: Task, draft: Draft }} props
 */
export function TaskChoices({ task, draft }) {
  const action = useAction({ announces: true });
  const handover = readHandover(task, draft);
  /** @param {TaskSettings} choice */
  function onChange(choice) {
    const [[topic, chosen]] = Object.entries(choice);
    if (handover) draft.change(choice);
    else action.run("task configure", { id: task.id, [topic]: chosen ?? "" });
  }
  const { agent, mode, model } = handover ?? task;
  return html`<${ModeAndModel} dir=${task.checkout} ...${{ agent, mode, model, onChange }} />`;
}
