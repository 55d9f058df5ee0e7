// The whole page: projects on the left, and the chosen place beside them.
import { html, useEffect, useMemo, useState } from "../vendor/htm-preact.js";
import { checkoutsOf } from "../lib/checkouts.js";
import { Shared, useAnswer, useListener } from "../lib/hooks.js";
import { go, usePlace } from "../lib/place.js";
import { useStream } from "../lib/stream.js";
import { IconButton } from "../parts/icons.js";
import { Remark } from "../parts/messages.js";
import { NewProject, Welcome } from "./new-project.js";
import { Project } from "./project.js";
import { Repositories } from "./repositories.js";
import { Sidebar } from "./sidebar.js";

const CONNECTION_TROUBLE = {
  lost: "The connection to the workbench was lost. Reconnecting…",
  stopped:
    "The workbench has stopped. Run `kontext workbench`, and open the address that it prints.",
  restarted: "The workbench was restarted. Open the new address that it printed.",
};

function useCounter() {
  const [count, setCount] = useState(0);
  return [count, () => setCount((old) => old + 1)];
}

export function App() {
  const place = usePlace();
  const [version, refresh] = useCounter();
  const [visits, countVisit] = useCounter();
  const [isCreating, setCreating] = useState(false);
  const [notice, setNotice] = useState(null);
  const stream = useStream(place.task, refresh);
  const { asking, connection, conversation, refusal } = stream;
  const isInRepositories = place.view === "repositories";
  const status = useAnswer("status", {}, isInRepositories ? `${visits} ${version}` : visits);
  const choices = useAnswer("project choices", {}, visits);
  const checkouts = useMemo(() => checkoutsOf(status.data), [status.data]);

  // Commits, captures and settings change behind the page's back, while the person is elsewhere.
  useListener(window, "focus", () => {
    if (connection !== "open") return;
    countVisit();
    refresh();
  });
  useListener(window, "popstate", () => setNotice(null));

  function leave(to, why) {
    go(to, { replace: true });
    setNotice(why);
  }

  useEffect(() => {
    const owner = conversation?.task.project;
    if (refusal?.code === "unknown_task") {
      leave({ project: place.project }, `The task \`${place.task}\` was not found.`);
    } else if (owner && owner !== place.project) {
      go({ project: owner, task: place.task }, { replace: true });
    }
  }, [refusal, conversation?.task.project, place.project]);

  const onCreate = () => setCreating(true);
  const onUnknown = () => leave({}, `The project \`${place.project}\` was not found.`);
  const shared = { version, refresh, asking, checkouts, choices };

  return html`<${Shared.Provider} value=${shared}>
    <button class="skip" onClick=${() => document.querySelector("main").focus()}>
      Skip to content
    </button>
    <${Sidebar} place=${place} onCreate=${onCreate} />
    <div class="stage">
      ${connection !== "open" && html`<${Remark} text=${CONNECTION_TROUBLE[connection]} />`}
      ${
        notice &&
        html`<${Remark} text=${notice}>
        <${IconButton} icon="close" label="Dismiss" onClick=${() => setNotice(null)} />
      <//>`
      }
      ${
        isInRepositories
          ? html`<${Repositories} status=${status} />`
          : place.project
            ? html`<${Project} key=${place.project} ...${{ place, stream, onUnknown }} />`
            : html`<${Welcome} onCreate=${onCreate} />`
      }
    </div>
    ${isCreating && html`<${NewProject} onClose=${() => setCreating(false)} />`}
  <//>`;
}
