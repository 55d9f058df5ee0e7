// Finding an entry or a file in the checkouts, and pinning it.
import { html, useState } from "../vendor/htm-preact.js";
import { submitting, useAction, useAnswer } from "../lib/hooks.js";
import { Combobox } from "../parts/combobox.js";
import { Dialog } from "../parts/dialog.js";
import { Icon } from "../parts/icons.js";
import { Outcome, Problem } from "../parts/messages.js";

const PLACEHOLDERS = {
  asset: "Search entries and files, or type a path",
  skill: "Find a SKILL.md",
};

/** Options for a combobox. With a `search` of null, nothing is asked. */
export function useLibrary(search, skills = false) {
  const { data, asked, error } = useAnswer(
    "project library",
    search === null ? null : { search, skills },
  );
  const options = (data?.items ?? []).map((item) => ({
    kind: item.kind,
    name: item.title ?? item.name,
    detail: item.title && item.name,
    path: `${item.root}/${item.path}`,
  }));
  return { options, error, isCurrent: asked?.search === search };
}

function LibraryDialog({ kind, add, error, onClose }) {
  const [query, setQuery] = useState("");
  const library = useLibrary(query, kind === "skill");
  // What was typed may be a path that the list lacks, such as one in a sibling clone.
  const isSole = library.isCurrent && library.options.length === 1;
  const addTyped = () => query.trim() && add(isSole ? library.options[0].path : query.trim());

  return html`<${Dialog} title="Library" onClose=${onClose} isWide>
    <form class="stack library" onSubmit=${submitting(addTyped)}>
      <${Combobox}
        label="Path or search"
        listLabel="Entries and files"
        placeholder=${PLACEHOLDERS[kind]}
        start=${-1}
        query=${query}
        options=${library.options}
        onQuery=${setQuery}
        onPick=${(option) => add(option.path)}
      />
      <${Problem} error=${error ?? library.error} />
      <footer class="line">
        <p class="meta grow" role="status">
          ${library.isCurrent && !library.options.length && "Nothing here matches. "}
          A path in any other checkout, or a <code>kx:</code> reference, works too.
        </p>
        <button class="primary" disabled=${!query.trim()}>Add</button>
      </footer>
    </form>
  <//>`;
}

export function AddFromLibrary({ kind, project }) {
  const [isOpen, setOpen] = useState(false);
  const action = useAction();
  const onClose = () => setOpen(false);

  async function add(path) {
    if (await action.run(`project add-${kind}`, { project: project.id, path })) onClose();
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
