// How components read from the server and act on it.
import {
  createContext,
  useContext,
  useLayoutEffect,
  useRef,
  useState,
} from "../vendor/htm-preact.js";
import { call } from "./api.js";

/** `version` moves whenever records may have changed; `refresh` moves it. */
export const Shared = createContext({});

/** An operation's latest answer, asked for again when `values` or `version` change. */
export function useAnswer(name, values, version) {
  const [state, setState] = useState({});
  const queue = useRef({ next: null, isBusy: false }).current;

  // One request at a time: answers cannot overtake each other, and fast typing skips some.
  async function drain() {
    queue.isBusy = true;
    while (queue.next) {
      const asked = queue.next;
      queue.next = null;
      const answer = await call(name, asked);
      const { error } = answer;
      const isOffline = error?.code === "unreachable" || error?.code === "bad_token";
      setState((old) =>
        isOffline && old.data ? old : error ? { error } : { data: answer, asked },
      );
    }
    queue.isBusy = false;
  }

  useLayoutEffect(() => {
    queue.next = values;
    if (values && !queue.isBusy) drain();
  }, [JSON.stringify(values), version]);
  return values ? state : {};
}

export function useRecords(name, values) {
  return useAnswer(name, values, useContext(Shared).version);
}

/** `run` gives the answer, or null after a refusal, which `error` then holds. */
export function useAction() {
  const { refresh } = useContext(Shared);
  const [state, setState] = useState({});

  async function run(name, values) {
    setState({ isBusy: true });
    const answer = await call(name, values);
    setState({ error: answer.error, notes: answer.notes });
    if (answer.error) return null;
    refresh();
    return answer;
  }

  return { ...state, run };
}

export function useListener(target, type, listener) {
  const latest = useRef();
  latest.current = listener;
  useLayoutEffect(() => {
    const relay = (event) => latest.current(event);
    target.addEventListener(type, relay);
    return () => target.removeEventListener(type, relay);
  }, [target, type]);
}

let ids = 0;
export const useId = () => useState(() => `id-${++ids}`)[0];

export const submitting = (handler) => (event) => {
  event.preventDefault();
  handler();
};

/** Safari ends a composition before the Enter that confirms it, and only the key code tells. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;
