// What `@` opens: the project's todos, assets and skills, and failing those the library.

import { foldText, formatNumber } from "../../lib/format.js";
import { useOptions } from "../../parts/combobox.js";
import { html, useMemo, useRef } from "../../vendor/htm-preact.js";
import { useLibrary } from "../project/library.js";

const MOST_SHOWN = 30;
const KEYS = ["Enter", "Tab"];

/**
 * Everything that a message can refer to, each with the text that a search looks in.
 * @param {Project} project
 */
function listReferences({ assets, skills, todos }) {
  /**
   * @param {string} kind
   * @param {string} id
   * @param {string} name
   */
  const reference = (kind, id, name) => ({ kind, id, name, words: foldText(`${name} ${kind}`) });
  return [
    ...assets.map((asset) => reference("asset", asset.id, asset.name)),
    ...skills.map((skill) => reference("skill", skill.id, skill.name)),
    ...todos.map((todo) => reference("todo", todo.id, todo.text)),
  ];
}

/**
 * @param {ReturnType<typeof listReferences>} references
 * @param {string} query
 */
function filterReferences(references, query) {
  const words = foldText(query).split(/\s+/).filter(Boolean);
  return references.filter((each) => words.every((word) => each.words.includes(word)));
}

/**
 * @param {string} query
 * @param {number} found
 * @param {ReturnType<typeof useLibrary>} library
 */
function describeMatches(query, found, library) {
  if (found > MOST_SHOWN)
    return `The first ${MOST_SHOWN} of ${formatNumber(found)}. Type to narrow them.`;
  if (found) return "↑ ↓ to move, Enter or Tab to choose, Esc to close, @ for a plain @";
  if (!query) return "The project has nothing yet. Type to search the library.";
  if (!library.isCurrent) return "Searching the library…";
  return library.options.length
    ? "From the library. Choosing one adds it to the project."
    : "Nothing matches.";
}

/**
 * Closed while `query` is null, and once the words have run on past anything that matches.
 * @param {Project} project
 * @param {string | null} query
 * @param {(option: Suggestion) => void} onPick
 */
export function usePicker(project, query, onPick) {
  const references = useMemo(() => listReferences(project), [project]);
  const found = useMemo(
    () => (query === null ? [] : filterReferences(references, query)),
    [project, query],
  );
  /** @type {Ref<string | null>} */
  const unmatchedPrefix = useRef(null); // a longer query cannot match where this one did not
  if (!query?.startsWith(unmatchedPrefix.current ?? "")) unmatchedPrefix.current = null;
  const isSearched = Boolean(query) && !found.length && unmatchedPrefix.current === null;
  const library = useLibrary(isSearched ? query : null);
  const fromLibrary = library.isCurrent ? library.options : [];
  if (isSearched && library.isCurrent && !fromLibrary.length) unmatchedPrefix.current = query;

  const options = found.length ? found.slice(0, MOST_SHOWN) : fromLibrary;
  const label = "Todos, assets and skills";
  const { field, list, takeKey } = useOptions({ label, query, options, keys: KEYS, onPick });
  const cannotMatch = unmatchedPrefix.current !== null && !found.length;
  if (query === null || (cannotMatch && /\s/.test(query))) return null;
  const status = describeMatches(
    query,
    found.length,
    cannotMatch ? { ...library, isCurrent: true } : library,
  );

  return {
    field,
    takeKey,
    // Enter does not send while one word may still become a reference. After a space, it does.
    holdsEnter: !/\s/.test(query),
    view: html`<div class="picker" onMouseDown=${(event) => event.preventDefault()}>
      ${list}
      <p class="meta" role="status">${status}</p>
    </div>`,
  };
}
