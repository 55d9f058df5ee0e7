// A task inside its project: its conversation, or what it changed.

import { findCheckoutName } from "../../lib/checkouts.js";
import { formatNumber } from "../../lib/format.js";
import { AppContext, useAction, useAnswer, useListener } from "../../lib/hooks.js";
import { navigate } from "../../lib/place.js";
import { Problem, StateBadge } from "../../parts/messages.js";
import { OriginContext } from "../../parts/references.js";
import { describePanel, Tabs } from "../../parts/tabs.js";
import {
  html,
  useContext,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
} from "../../vendor/htm-preact.js";
import { readHandover, TaskChoices } from "../composer/choices.js";
import { Composer, focusComposer } from "../composer/composer.js";
import { useDraft } from "../composer/draft.js";
import { Changes } from "./changes.js";
import { TaskStatus } from "./status.js";
import { Transcript } from "./transcript.js";
import { WorktreeBar } from "./worktree.js";

const NEAR_PIXELS = 48;

/**
 * Keeps a log scrolled to its end while the reader is there, and otherwise holds it still.
 * `earlier` counts the items above the first that is shown.
 * @param {number} earlier
 */
function useFollowEnd(earlier) {
  /** @type {Ref<HTMLElement>} */
  const ref = useRef();
  const last = useRef({ top: 0, fromEnd: 0, isFollowing: true, earlier }).current;
  const [isAway, setAway] = useState(false);

  function onScroll() {
    const { scrollHeight, scrollTop, clientHeight } = ref.current;
    const isAtEnd = scrollHeight - scrollTop - clientHeight < NEAR_PIXELS;
    // Content that grows also moves the end away; only the reader scrolls up.
    if (isAtEnd || scrollTop < last.top) last.isFollowing = isAtEnd;
    Object.assign(last, { top: scrollTop, fromEnd: scrollHeight - scrollTop });
    setAway(!last.isFollowing);
  }

  function toEnd() {
    last.isFollowing = true;
    ref.current.scrollTop = ref.current.scrollHeight;
  }

  useLayoutEffect(() => {
    if (last.isFollowing) toEnd();
    else if (earlier < last.earlier)
      ref.current.scrollTop = ref.current.scrollHeight - last.fromEnd;
    last.earlier = earlier;
  });

  return { ref, onScroll, isAway, toEnd };
}

const TABS = ["conversation", "changes"];

/** @param {{ place: Place, conversation: Conversation } & Children} props */
function Facts({ place, conversation: { task, phase }, children }) {
  const { checkouts, refreshCheckouts } = useContext(AppContext);
  const isKnown = checkouts.some((each) => each.root === task.checkout);
  useEffect(() => void (isKnown || refreshCheckouts()), []); // it may be a new worktree
  const checkout = findCheckoutName(checkouts, task.checkout);
  const facts = [task.agent, `in ${checkout}`, `revision ${task.revision}`].filter(Boolean);
  return html`<div class="task-facts">
    <h1 class="unseen">${task.title}</h1>
    ${children}
    <div class="line grow">
      <span role="status" aria-label="Task state">
        <${StateBadge} state=${phase ? "running" : task.state} />
      </span>
      <span class="meta clipped grow" title=${task.checkout}>${facts.join(" · ")}</span>
      <button class="link" onClick=${() => navigate({ ...place, context: 1 })}>Show context</button>
    </div>
  </div>`;
}

/** @param {{ project: Project, stream: Stream, act: ActOnTask, draft: Draft }} props */
function Conversation({ project, stream: { conversation, refusal, showEarlier }, act, draft }) {
  const { ref, onScroll, isAway, toEnd } = useFollowEnd(conversation?.earlier ?? 0);
  const latest = conversation?.unseen.at(-1)?.number;
  useLayoutEffect(toEnd, [latest]);

  const handover = readHandover(conversation?.task, draft);
  const run = () => act("task run", { ...handover });

  /** @type {MessageActions} */
  const allActions = {
    run,
    async resend({ number }) {
      const { agent, ...choices } = handover ?? {};
      if (!agent || (await act("task configure", choices))) act("task resend", { number, agent });
    },
    async takeBack(message) {
      if (await act("task withdraw", { number: message.number })) draft.takeBack(message);
    },
  };
  const actions = project.archived ? null : allActions;

  const panel = describePanel("conversation");
  return html`<div class="scroller" ref=${ref} onScroll=${onScroll} ...${panel}>
    <div class="column stack">
      ${
        !!conversation?.earlier &&
        html`<button class="quiet more" onClick=${showEarlier}>
        Show earlier history (${formatNumber(conversation.earlier)} more)
      </button>`
      }
      ${
        conversation &&
        html`<${Transcript}
          ...${{ conversation, actions }}
          onAnswer=${(question, option) => act("task answer", { question, option })}
        >
          <${TaskStatus}
            conversation=${conversation}
            canRun=${!project.archived}
            draft=${draft}
            onRun=${run}
            onReload=${() => act("task reload")}
          />
        <//>`
      }
      <${Problem} error=${refusal} />
    </div>
    ${isAway && html`<button class="to-end" onClick=${toEnd}>Jump to the end</button>`}
  </div>`;
}

/** @param {{ id: string, place: Place, project: Project, stream: Stream }} props */
export function Task({ id, place, project, stream }) {
  const { conversation } = stream;
  const task = conversation?.task;
  const draft = useDraft(id);
  const action = useAction({ announces: true });
  const isRunning = Boolean(conversation?.phase) || task?.state === "running";
  const handover = readHandover(task, draft);
  useEffect(() => {
    if (task && draft.agent && !handover) draft.change({ agent: null, mode: null, model: null });
  }, [task?.agent, task?.can_change_agent]);
  const current = place.tab === "changes" && task ? "changes" : "conversation";
  const lastTool = conversation?.items.findLast(
    (item) => item.type === "tool" && item.status === "completed",
  )?.id;
  // During a turn this reads the whole checkout, so it is repeated after each tool only in its tab.
  const version = [useContext(AppContext).version, current === "changes" && lastTool].join();
  const changes = useAnswer("task changes", task && { id }, version);
  const [visits, setVisits] = useState(0); // other worktrees change while the page is away
  useListener(window, "focus", () => setVisits(visits + 1));
  const worktrees = useAnswer("task worktrees", task && { id }, `${version} ${visits}`);
  const worktree = worktrees.data?.tasks[0];
  const isGone = Boolean(worktree && !worktree.worktree);
  useLayoutEffect(focusComposer, []);

  /** @type {ActOnTask} */
  function act(name, values) {
    focusComposer(); // because the button that was pressed is about to disappear
    return action.run(name, /** @type {Values<typeof name>} */ ({ id, ...values }));
  }

  const stop = () => act("task stop");
  /** @param {string} tab */
  const choose = (tab) => navigate({ ...place, tab: tab === "changes" && tab }, { replace: true });
  // The agent that replays the history also tells its modes, which are then asked for again.
  const choicesKey = `choices ${conversation?.history === "loading"}`;
  const counts = { changes: changes.data?.files.length };

  return html`<${OriginContext.Provider} value=${task?.checkout}>
    ${
      conversation &&
      html`<${Facts} ...${{ place, conversation }}>
        <${Tabs} label="Task" names=${TABS} onChoose=${choose} ...${{ current, counts }} />
      <//>`
    }
    ${task && worktree && html`<${WorktreeBar} place=${worktree} ...${{ task, isRunning }} />`}
    ${
      task && current === "changes"
        ? html`<div key="changes" class="scroller" ...${describePanel("changes")}>
          <div class="column broad stack"><${Changes} ...${{ task, changes, version, isGone }} /></div>
        </div>`
        : html`<${Conversation} key="log" ...${{ project, stream, act, draft }} />`
    }
    ${
      project.archived || isGone
        ? isRunning && html`<div class="column dock"><button onClick=${stop}>Stop</button></div>`
        : html`<${Composer}
          key="composer"
          task=${id}
          onStop=${stop}
          onSent=${() => choose("conversation")}
          isRunning=${isRunning && conversation?.phase !== "unknown"}
          ...${{ project, draft, handover }}
        >
          ${task && html`<${TaskChoices} key=${choicesKey} ...${{ task, draft }} />`}
        <//>`
    }
  <//>`;
}
