// Finding an entry or a file in the checkouts, and pinning it.

import { handleSubmit, isComposing, useAnswer } from "../../lib/hooks.js";
import { useOptions } from "../../parts/combobox.js";
import { Dialog } from "../../parts/dialog.js";
import { Icon } from "../../parts/icons.js";
import { Outcome, Problem } from "../../parts/messages.js";
import { html, useState } from "../../vendor/htm-preact.js";
import { useProjectAction } from "./context.js";

const PLACEHOLDERS = {
  asset: "Search entries and files, or type a path",
  skill: "Find a SKILL.md",
};

/**
 * Searches the library, and puts an exact path first. With a `search` of null, nothing is asked.
 * @param {string | null} search
 */
export function useLibrary(search, skills = false) {
  const values = search === null ? null : { search, skills };
  const { data, error, isCurrent } = useAnswer("project library", values, 0, {
    keepsPrevious: true,
  });
  /** @param {{ name: string }} item */
  const isExact = (item) => item.name === search?.trim();
  const options = (data?.items ?? [])
    .toSorted((one, other) => Number(isExact(other)) - Number(isExact(one)))
    .map((item) => ({
      kind: item.kind,
      name: item.title ?? item.name,
      detail: item.title && item.name,
      path: `${item.root}/${item.path}`,
    }));
  return { options, error, isCurrent };
}

/**
 * @param {{
 *   kind: "asset" | "skill",
 *   add: (path: string) => void,
 *   error?: Refusal,
 *   onClose: () => void,
 * }} props
 */
function LibraryDialog({ kind, add, error, onClose }) {
  const [query, setQuery] = useState("");
  const library = useLibrary(query, kind === "skill");
  const { field, list, takeKey } = useOptions({
    label: "Entries and files",
    start: -1,
    query,
    options: library.options,
    onPick: (option) => option.path && add(option.path),
  });
  // Unless an option was chosen, the path is added exactly as typed, and never a similar one.
  const addTyped = () => query.trim() && add(query.trim());

  return html`<${Dialog} title="Library" onClose=${onClose} isWide>
    <form class="stack library" onSubmit=${handleSubmit(addTyped)}>
      <input
        role="combobox"
        aria-label="Path or search"
        aria-expanded="true"
        autocomplete="off"
        placeholder=${PLACEHOLDERS[kind]}
        value=${query}
        onInput=${(event) => setQuery(event.target.value)}
        onKeyDown=${(event) => void (isComposing(event) || takeKey(event))}
        ...${field}
      />
      ${list}
      <${Problem} error=${error ?? library.error} />
      <footer class="line">
        <p class="meta grow" role="status">
          ${library.isCurrent && !library.options.length && "Nothing here matches. "}
          Choose one, or type a whole path in any checkout, or a <code>kx:</code> reference.
        </p>
        <button class="primary" disabled=${!query.trim()}>Add</button>
      </footer>
    </form>
  <//>`;
}

/** @param {{ kind: "asset" | "skill" }} props */
export function AddFromLibrary({ kind }) {
  const [isOpen, setOpen] = useState(false);
  const action = useProjectAction();
  const onClose = () => setOpen(false);

  /** @param {string} path */
  async function add(path) {
    if (await action.change(`add-${kind}`, { path })) onClose();
  }

  return html`<button class="start" onClick=${() => setOpen(true)}>
    <${Icon} name="add" />Add ${kind}
  </button>
    ${
      isOpen
        ? html`<${LibraryDialog} error=${action.error} ...${{ kind, add, onClose }} />`
        : html`<${Outcome} action=${{ notes: action.notes }} />`
    }`;
}
