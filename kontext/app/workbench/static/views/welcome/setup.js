// What a first start may lack: an agent to run, a store, and a host that is connected to it.

import { AppContext, useAction, useRecords } from "../../lib/hooks.js";
import { Choice } from "../../parts/choice.js";
import { Disclosure } from "../../parts/disclosure.js";
import { MessageText, Outcome, Problem } from "../../parts/messages.js";
import { Diff } from "../../parts/verbatim.js";
import { html, useContext, useState } from "../../vendor/htm-preact.js";

/** @param {string[]} files */
const listFiles = (files) => files.map((file) => `\`${file}\``).join(" and ");

export function NoAgent({ isFolded = false }) {
  const { choices, refreshCheckouts } = useContext(AppContext);
  if (!choices.data || choices.data.agents.some((agent) => agent.installed)) return null;
  const { agents, settings_file } = choices.data;
  /** @param {(typeof agents)[number]} item */
  const row = ({ program, install }) =>
    html`<li>
      <code><strong>${program}</strong></code>
      ${install && html`<br /><code>${install}</code>`}
    </li>`;

  const summary = "No agent is installed";
  return html`<${Disclosure} kind="card setup" startsOpen=${!isFolded} summary=${summary}>
    <p>A task needs one of these programs on your <code>PATH</code>:</p>
    <ul class="stack tight">${agents.map(row)}</ul>
    <p class="meta">Or give the command of another in <code>${settings_file}</code>.</p>
    <button class="start" onClick=${refreshCheckouts}>Look again</button>
  <//>`;
}

/**
 * The change is shown first, and written only on request.
 * @param {{ checkout: Checkout }} props
 */
function Connect({ checkout }) {
  const hosts = useContext(AppContext).survey.data?.hosts ?? {};
  const [name, setName] = useState(/** @type {string | null} */ (null));
  const host = /** @type {Values<"setup connect">["host"]} */ (name);
  const values = { host, hooks: true, dir: checkout.root };
  const { data, error } = useRecords("setup connect", name ? values : null);
  const action = useAction();
  const changes = data?.changes.filter((change) => change.diff) ?? [];
  const write = () => action.run("setup connect", { ...values, write: true });
  const options = [["", "Choose a host"], ...Object.keys(hosts).map((host) => [host, host])];

  return html`<div class="line wrapping">
      <span>Connect the agent that you use outside this page:</span>
      <${Choice} label="Host" value=${name} options=${options} onChange=${setName} />
    </div>
    ${changes.length > 0 && html`<button class="start" onClick=${write}>Connect ${name}</button>`}
    ${changes.map((change) => html`<${Diff} text=${change.diff} />`)}
    ${
      data &&
      !changes.length &&
      html`<p role="status"><${MessageText} text="${name} is connected. ${hosts[host]}" /></p>`
    }
    <${Problem} error=${action.error ?? error} />
    <${Outcome} action=${{ notes: data?.notes }} />`;
}

/**
 * Why an entry was not written. If that is for want of a store, it offers to start one and retry.
 * The retry is given a sentence for its notice.
 * @param {{ error: Maybe<Refusal>, root: Maybe<string>, onRetry: (also: string) => void }} props
 */
export function WritingProblem({ error, root, onRetry }) {
  const { refreshCheckouts } = useContext(AppContext);
  const action = useAction();

  async function start() {
    const answer = await action.run("setup init", { dir: root });
    if (!answer) return;
    refreshCheckouts();
    onRetry(answer.files.length ? ` Commit the store’s ${listFiles(answer.files)} too.` : "");
  }

  if (action.isBusy) return html`<p class="meta" role="status">Starting a store…</p>`;
  return html`<${Problem} error=${action.error ?? error}>
    ${
      error?.code === "no_store" &&
      html`<button type="button" onClick=${start}>Start a store and write it</button>`
    }
  <//>`;
}

/**
 * It stays once the store has been started, for the step that comes next.
 * @param {{ checkout: Checkout, isFolded?: boolean }} props
 */
export function NoStore({ checkout, isFolded = false }) {
  const { refreshCheckouts } = useContext(AppContext);
  const [files, setFiles] = useState(/** @type {string | null} */ (null));
  const action = useAction();
  if (!files && (checkout.has_store || !checkout.can_change)) return null;

  async function start() {
    const answer = await action.run("setup init", { dir: checkout.root });
    if (answer) setFiles(listFiles(answer.files));
    refreshCheckouts();
  }

  const summary = `${checkout.name} has ${files ? "a store now" : "no store"}`;
  return html`<${Disclosure} kind="card setup" startsOpen=${!isFolded} summary=${summary}>
    ${
      files
        ? html`<p role="status"><${MessageText} text="Wrote ${files}, for you to commit." /></p>`
        : html`<p>A store keeps decisions, conventions and pitfalls as Markdown in git.</p>
          ${checkout.entries > 0 && html`<p>Its records stay where they are.</p>`}
          <button class="start" onClick=${start}>Start a store</button>`
    }
    <${Outcome} action=${action} />
    <${Connect} checkout=${checkout} />
  <//>`;
}
