// How components read from the server and act on it.
import {
  createContext,
  useContext,
  useLayoutEffect,
  useRef,
  useState,
} from "../vendor/htm-preact.js";
import { call } from "./api.js";

/** @type {Context<AppState>} */
export const AppContext = createContext();

/**
 * An operation's latest answer, asked for again when `values` or `version` change. With `values` of
 * null, nothing is asked. An answer to earlier values is hidden at once, unless `keepsPrevious`
 * shows it until the next arrives, so that a list does not flicker while its search is typed.
 * @template {Operation} Name
 * @param {Name} name
 * @param {Maybe<Values<Name>>} values
 * @param {unknown} [version]
 * @returns {Query<Name>}
 */
export function useAnswer(name, values, version, { keepsPrevious = false } = {}) {
  const [state, setState] = useState(
    /** @type {{ data?: Answer<Name>, error?: Refusal, asked?: string }} */ ({}),
  );
  /** @type {{ next: Maybe<string>, isBusy: boolean }} */
  const queue = useRef({ next: null, isBusy: false }).current;
  const question = JSON.stringify([name, values]);

  // One request at a time: answers cannot overtake each other, and fast typing skips some.
  async function drain() {
    queue.isBusy = true;
    while (queue.next) {
      const asked = queue.next;
      queue.next = null;
      const [operation, given] = /** @type {[Name, Values<Name>]} */ (JSON.parse(asked));
      const answer = await call(operation, given);
      const { error } = answer;
      const isOffline = error?.code === "unreachable" || error?.code === "bad_token";
      setState((old) => {
        if (isOffline && old.data && old.asked === asked) return old;
        return answer.error ? { error, asked } : { data: answer, asked };
      });
    }
    queue.isBusy = false;
  }

  useLayoutEffect(() => {
    queue.next = values ? question : null;
    if (values && !queue.isBusy) drain();
  }, [question, version]);

  const isCurrent = state.asked === question;
  const { data, error } = values && (isCurrent || keepsPrevious) ? state : {};
  return { data, error, isCurrent, adopt: (data) => setState({ data, asked: question }) };
}

/**
 * Like `useAnswer`, but asked for again whenever the server's records may have changed.
 * @template {Operation} Name
 * @param {Name} name
 * @param {Maybe<Values<Name>>} values
 * @param {{ keepsPrevious?: boolean }} [options]
 */
export function useRecords(name, values, options) {
  return useAnswer(name, values, useContext(AppContext).version, options);
}

let actionsBegun = 0;

/**
 * `run` gives the answer, or null after a refusal, which `error` then holds. With `announces`, the
 * refusal becomes a notice instead, for a row that may be anywhere in a long list. A refusal whose
 * code the caller `handles` never does.
 * Its error and notes last until the person's next action, which may have dealt with them.
 * @param {ActionOptions} [options]
 */
export function useAction({ announces = false, handles, onConflict } = {}) {
  const { refresh, announce, outdate } = useContext(AppContext);
  const [state, setState] = useState(/** @type {ActionState & { begun?: number }} */ ({}));

  /**
   * @template {Operation} Name
   * @param {Name} name
   * @param {Values<Name>} values
   * @returns {Promise<Answer<Name> | null>}
   */
  async function run(name, values) {
    setState({ isBusy: true });
    actionsBegun++;
    outdate();
    const answer = await call(name, values);
    const { error, notes } = /** @type {ActionState} */ (answer);
    const isAnnounced = announces && !(handles && error?.code === handles);
    setState(isAnnounced ? {} : { error, notes, begun: actionsBegun });
    if (!error) outdate([name, values]);
    if (error && isAnnounced) announce({ error });
    if (error?.code === "changed_meanwhile") onConflict?.();
    // A refusal may mean that the page is behind.
    if (error?.code !== "unreachable") refresh();
    return answer.error ? null : answer;
  }

  return { ...(state.begun === actionsBegun ? state : {}), isBusy: state.isBusy, run };
}

/**
 * Keeps the first of a changing value, so that the server can refuse an action on something that
 * the person has not read. After `renew`, it moves on to the next value that differs.
 * @param {string} value
 */
export function useFirstSeen(value) {
  const state = useRef({ seen: value, isRenewed: false }).current;
  if (state.isRenewed && value !== state.seen)
    Object.assign(state, { seen: value, isRenewed: false });
  return { seen: state.seen, renew: () => (state.isRenewed = true) };
}

/**
 * @template {keyof PageEvents} Type
 * @param {EventTarget} target
 * @param {Type} type
 * @param {(event: PageEvents[Type]) => unknown} listener
 */
export function useListener(target, type, listener) {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    /** @param {Event} event */
    const relay = (event) => latest.current(/** @type {PageEvents[Type]} */ (event));
    target.addEventListener(type, relay);
    return () => target.removeEventListener(type, relay);
  }, [target, type]);
}

let ids = 0;
export const useId = () => useState(() => `id-${++ids}`)[0];

/**
 * @param {() => unknown} handler
 * @returns {(event: Event) => void}
 */
export const handleSubmit = (handler) => (event) => {
  event.preventDefault();
  handler();
};

/**
 * Safari ends a composition before the Enter that confirms it, and only the key code tells.
 * @param {KeyboardEvent} event
 */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;
