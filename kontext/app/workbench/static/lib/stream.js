// The one stream that keeps the page current. It is read with fetch, which can carry the token.
import { useLayoutEffect, useRef, useState } from "../vendor/htm-preact.js";
import { request } from "./api.js";
import { useListener } from "./hooks.js";

const PAGE_ITEMS = 40;
const LONGEST_PAUSE_MS = 5000;

/** The number of the last change to a project or a task that the page has been told of. */
export let latestActivity = 0;

/**
 * @param {Response} response
 * @returns {AsyncGenerator<StreamEvent>}
 */
async function* readEvents(response) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const blocks = (rest + read.value).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const block of blocks) {
      const [, name, data] = block.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
      yield/** @type {StreamEvent} */ ([name, JSON.parse(data)]);
    }
  }
}

/**
 * Reconnects until the server says that it is closing, or no longer knows the token.
 * @param {() => URLSearchParams} query
 * @param {AbortSignal} signal
 * @param {(...event: StreamEvent) => void} on
 */
async function follow(query, signal, on) {
  for (let failures = 0; !signal.aborted; failures++) {
    try {
      const response = await request(`events?${query()}`, { signal });
      if (response.status === 401) return on("connection", "restarted");
      for await (const event of readEvents(response)) {
        if (signal.aborted) return;
        if (event[0] === "closing") return on("connection", "stopped");
        failures = 0;
        on(...event);
      }
    } catch {
      // Dropped: the loop tries again.
    }
    if (!signal.aborted && failures) on("connection", "lost");
    const pause = Math.min(250 * 2 ** failures, LONGEST_PAUSE_MS);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/**
 * @param {Conversation | undefined} conversation
 * @param {Conversation} frame
 * @returns {Conversation}
 */
function applyFrame(conversation, frame) {
  const known = new Map([...(conversation?.items ?? []), ...frame.items].map((it) => [it.id, it]));
  return { ...frame, items: frame.order.flatMap((id) => known.get(id) ?? []) };
}

/**
 * Without the server, nothing says that an agent is still at work, and nobody hears an answer.
 * @param {Conversation} conversation
 * @returns {Conversation}
 */
function cutOff(conversation) {
  const isInDoubt = Boolean(conversation.phase) || conversation.task.state === "running";
  const history = conversation.history === "loading" ? "unknown" : conversation.history;
  return { ...conversation, history, phase: isInDoubt ? "unknown" : null, questions: [] };
}

/**
 * @param {string | undefined} task
 * @param {() => void} onPulse
 */
export function useStream(task, onPulse) {
  const [connection, setConnection] = useState(/** @type {Connection} */ ("open"));
  const [asking, setAsking] = useState(/** @type {string[]} */ ([]));
  const [received, setReceived] = useState(
    /** @type {{ task?: string, conversation?: Conversation, refusal?: Refusal }} */ ({}),
  );
  const [attempt, setAttempt] = useState(0);
  const [isHidden, setHidden] = useState(false);
  const { conversation, refusal } = received.task === task ? received : {};
  const size = useRef(PAGE_ITEMS);
  const extraItems = useRef(0);
  size.current = Math.max(conversation?.items.length ?? 0, PAGE_ITEMS);

  /** @type {(...event: StreamEvent) => void} */
  const on = (name, data) => {
    if (name === "connection") setConnection(data);
    if (name === "refused") setReceived({ task, refusal: data.error });
    if (name === "conversation") {
      extraItems.current = 0;
      setReceived((old) => ({ task, conversation: applyFrame(old.conversation, data) }));
    }
    if (name === "pulse") {
      setConnection("open");
      setAsking(data.asking);
      latestActivity = data.activity ?? latestActivity;
      onPulse();
    }
  };

  // A browser allows six connections to a host, so a hidden tab disconnects unless an agent runs.
  const isPaused = isHidden && !conversation?.phase;
  useLayoutEffect(() => {
    if (isPaused) return;
    const controller = new AbortController();
    const query = () =>
      new URLSearchParams({ task: task ?? "", size: String(size.current + extraItems.current) });
    follow(query, controller.signal, on);
    return () => controller.abort();
  }, [task, attempt, isPaused]);

  const reconnect = () => setAttempt((count) => count + 1);
  useListener(document, "visibilitychange", () => setHidden(document.hidden));
  useListener(window, "storage", (event) => event.key === "token" && reconnect());

  function showEarlier() {
    extraItems.current = 2 * PAGE_ITEMS;
    reconnect();
  }

  const isOpen = connection === "open";
  return {
    connection,
    asking: isOpen ? asking : [],
    conversation: isOpen ? conversation : conversation && cutOff(conversation),
    refusal,
    showEarlier,
  };
}
