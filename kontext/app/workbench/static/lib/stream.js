// The one stream that keeps the page current. It is read with fetch, which can carry the token.
import { useLayoutEffect, useRef, useState } from "../vendor/htm-preact.js";
import { request } from "./api.js";
import { useListener } from "./hooks.js";

const PAGE_ITEMS = 40;
const LONGEST_PAUSE_MS = 5000;

async function* serverEvents(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const blocks = (rest + read.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const [, name, data] = block.match(/^event: (\w+)\ndata: (.*)$/s);
      yield [name, JSON.parse(data)];
    }
  }
}

/** Reconnects until the server says that it is closing, or no longer knows the token. */
async function follow(query, signal, on) {
  for (let failures = 0; !signal.aborted; failures++) {
    try {
      const response = await request(`events?${query()}`, { signal });
      if (response.status === 401) return on("connection", "restarted");
      for await (const [name, data] of serverEvents(response)) {
        if (signal.aborted) return;
        if (name === "closing") return on("connection", "stopped");
        failures = 0;
        on(name, data);
      }
    } catch {
      // Dropped: the loop tries again.
    }
    if (!signal.aborted && failures) on("connection", "lost");
    const pause = Math.min(250 * 2 ** failures, LONGEST_PAUSE_MS);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

function withFrame(conversation, frame) {
  const known = new Map([...(conversation?.items ?? []), ...frame.items].map((it) => [it.id, it]));
  return { ...frame, items: frame.order.map((id) => known.get(id)) };
}

export function useStream(task, onPulse) {
  const [connection, setConnection] = useState("open");
  const [asking, setAsking] = useState([]);
  const [told, setTold] = useState({});
  const [attempt, setAttempt] = useState(0);
  const [isHidden, setHidden] = useState(false);
  const { conversation, refusal } = told.task === task ? told : {};
  const size = useRef();
  const more = useRef(0);
  size.current = Math.max(conversation?.items.length ?? 0, PAGE_ITEMS);

  function on(name, data) {
    if (name === "connection") setConnection(data);
    if (name === "refused") setTold({ task, refusal: data.error });
    if (name === "conversation") {
      more.current = 0;
      setTold((old) => ({ task, conversation: withFrame(old.conversation, data) }));
    }
    if (name === "pulse") {
      setConnection("open");
      setAsking(data.asking);
      onPulse();
    }
  }

  // A browser allows six connections to a host, so a hidden tab with nothing to watch lets go.
  const isResting = isHidden && !conversation?.phase;
  useLayoutEffect(() => {
    if (isResting) return;
    const controller = new AbortController();
    const query = () =>
      new URLSearchParams({ task: task ?? "", size: size.current + more.current });
    follow(query, controller.signal, on);
    return () => controller.abort();
  }, [task, attempt, isResting]);

  const reconnect = () => setAttempt((count) => count + 1);
  useListener(document, "visibilitychange", () => setHidden(document.hidden));
  useListener(window, "storage", (event) => event.key === "token" && reconnect());

  function showEarlier() {
    more.current = 2 * PAGE_ITEMS;
    reconnect();
  }

  return { connection, asking, conversation, refusal, showEarlier };
}
