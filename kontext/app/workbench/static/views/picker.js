// What `@` opens: the project's todos, assets and skills, and failing those the library.
import { html, useMemo, useState } from "../vendor/htm-preact.js";
import { folded, number } from "../lib/format.js";
import { useAction } from "../lib/hooks.js";
import { Combobox } from "../parts/combobox.js";
import { Problem } from "../parts/messages.js";
import { useLibrary } from "./library.js";

const MOST_SHOWN = 30;

/** Everything that a message can refer to, each with the text that a search looks in. */
export function referencesOf({ assets, skills, todos }) {
  const reference = (kind, id, name) => ({ kind, id, name, words: folded(`${name} ${kind}`) });
  return [
    ...assets.map((asset) => reference("asset", asset.id, asset.name)),
    ...skills.map((skill) => reference("skill", skill.id, skill.name)),
    ...todos.map((todo) => reference("todo", todo.id, todo.text)),
  ];
}

function matching(references, query) {
  const words = folded(query).split(/\s+/).filter(Boolean);
  return references.filter((each) => words.every((word) => each.words.includes(word)));
}

function summary(query, found, fromLibrary) {
  if (found > MOST_SHOWN)
    return `The first ${MOST_SHOWN} of ${number(found)}. Type to narrow them.`;
  if (found) return "↑ ↓ to move, Enter to choose, Esc to close, @ for a plain @";
  if (fromLibrary) return "From the library. Choosing one adds it to the project.";
  return query ? "Nothing matches." : "The project has nothing yet. Type to search the library.";
}

export function Picker({ project, references, onPick, onPlainAt, onEscape, onClose }) {
  const [query, setQuery] = useState("");
  const action = useAction();
  const found = useMemo(() => matching(references, query), [references, query]);
  const library = useLibrary(query.trim() && !found.length ? query : null);
  const fromLibrary = library.isCurrent ? library.options : [];

  async function pick({ kind, id, name, path }) {
    if (id) return onPick({ kind, id, name });
    const as = kind === "skill" ? "skill" : "asset";
    const answer = await action.run(`project add-${as}`, { project: project.id, path });
    if (answer) onPick({ kind: as, id: answer[as].id, name: answer[as].name });
  }

  function onKey(event) {
    if (event.key === "Escape" && query) onEscape(query);
    else if (event.key === "Escape" || (event.key === "Backspace" && !query)) onClose();
    else if (event.key === "@" && !query) onPlainAt();
    else if (event.key !== "Enter") return;
    event.preventDefault();
  }

  function onfocusout({ currentTarget, relatedTarget }) {
    if (!currentTarget.contains(relatedTarget) && document.hasFocus()) onClose({ refocus: false });
  }

  return html`<div class="picker" tabindex="-1" onfocusout=${onfocusout}>
    <${Combobox}
      label="Search references"
      listLabel="Todos, assets and skills"
      placeholder="Search todos, assets and skills"
      query=${query}
      options=${found.length ? found.slice(0, MOST_SHOWN) : fromLibrary}
      onQuery=${setQuery}
      onPick=${pick}
      onKey=${onKey}
    />
    <${Problem} error=${action.error} />
    <p class="meta" role="status">${summary(query, found.length, fromLibrary.length)}</p>
  </div>`;
}
