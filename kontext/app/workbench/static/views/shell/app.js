// The whole page: projects on the left, and the chosen place beside them.

import { nameCheckouts } from "../../lib/checkouts.js";
import { AppContext, useAnswer, useListener } from "../../lib/hooks.js";
import { navigate, readPlace, usePlace } from "../../lib/place.js";
import { useStream } from "../../lib/stream.js";
import { Remark } from "../../parts/messages.js";
import { Notices, useNotices } from "../../parts/notices.js";
import { html, useEffect, useMemo, useReducer, useState } from "../../vendor/htm-preact.js";
import { Knowledge } from "../knowledge/knowledge.js";
import { Project } from "../project/project.js";
import { Repositories } from "../repositories/repositories.js";
import { Welcome } from "../welcome/welcome.js";
import { AddressedDialog } from "./dialogs.js";
import { NewProject } from "./new-project.js";
import { Sidebar } from "./sidebar.js";

const CONNECTION_TROUBLE = {
  lost: "The connection to the workbench was lost. Reconnecting…",
  stopped:
    "The workbench has stopped. Run `kontext workbench`, and open the address that it prints.",
  restarted: "The workbench was restarted. Open the new address that it printed.",
};

const useCounter = () => useReducer((count) => count + 1, 0);

/**
 * @typedef {{ onCreate: () => void, onUnknown: () => void }} Callbacks
 * @param {Place} place
 * @returns {(props: { place: Place, stream: Stream } & Callbacks) => Child}
 */
function chooseView({ view, project }) {
  if (view === "knowledge") return Knowledge;
  if (view === "repositories") return Repositories;
  return project ? Project : Welcome;
}

export function App() {
  const place = usePlace();
  const [version, refresh] = useCounter();
  const [visits, refreshCheckouts] = useCounter();
  const [isCreating, setCreating] = useState(false);
  const { notices, dismiss, ...announcing } = useNotices();
  const stream = useStream(place.task, refresh);
  const { asking, connection, conversation, refusal } = stream;
  const survey = useAnswer("checkouts", {}, visits);
  const choices = useAnswer("project choices", {}, visits);
  const checkouts = useMemo(() => nameCheckouts(survey.data?.checkouts), [survey.data]);

  // Commits, captures and settings may have changed while the person was in another window.
  useListener(window, "focus", () => {
    if (connection !== "open") return;
    announcing.outdate();
    refreshCheckouts();
    refresh();
  });

  useListener(window, "popstate", () => {
    const next = readPlace();
    if (next.view !== place.view || next.project !== place.project || next.task !== place.task)
      dismiss();
    else if (next.tab !== place.tab || next.entry !== place.entry) announcing.outdate();
  });
  useEffect(() => void (connection === "open" && announcing.outdate()), [connection]);

  /**
   * @param {Destination} to
   * @param {string} text
   */
  function leave(to, text) {
    navigate(to, { replace: true });
    announcing.announce({ text });
  }

  useEffect(() => {
    const owner = conversation?.task.project;
    if (refusal?.code === "unknown_task") {
      leave({ project: place.project }, "That task was not found.");
    } else if (owner && owner !== place.project) {
      navigate({ ...place, project: owner }, { replace: true });
    }
  }, [refusal, conversation?.task.project, place.project]);

  const onCreate = () => setCreating(true);
  const onUnknown = () => leave({}, "That project was not found.");
  const View = chooseView(place);
  const shared = {
    version,
    refresh,
    refreshCheckouts,
    connection,
    asking,
    survey,
    checkouts,
    choices,
    ...announcing,
  };

  return html`<${AppContext.Provider} value=${shared}>
    <button class="skip" onClick=${() => document.querySelector("main")?.focus()}>
      Skip to content
    </button>
    <${Sidebar} place=${place} onCreate=${onCreate} />
    <div class="stage">
      ${connection !== "open" && html`<${Remark} text=${CONNECTION_TROUBLE[connection]} />`}
      <${View} key=${place.project ?? "view"} ...${{ place, stream, onCreate, onUnknown }} />
      <${Notices} notices=${notices} dismiss=${dismiss} />
    </div>
    <${AddressedDialog} place=${place} />
    ${isCreating && html`<${NewProject} onClose=${() => setCreating(false)} />`}
  <//>`;
}
