// A project's todos.

import { handleSubmit } from "../../lib/hooks.js";
import { makeEdit, useUnsaved } from "../../lib/unsaved.js";
import { IconButton } from "../../parts/icons.js";
import { GrowingField, InlineEdit } from "../../parts/inline-edit.js";
import { Empty, Problem } from "../../parts/messages.js";
import { PagedList } from "../../parts/paged-list.js";
import { html, useEffect, useState } from "../../vendor/htm-preact.js";
import { useProjectAction } from "./context.js";

/**
 * @param {{ todo: Todo, edit: Edit, action: ProjectAction, onRefer: (chip: Chip) => void }} props
 */
function Todo({ todo, edit, action: { canChange, change, remove }, onRefer }) {
  const [isDone, setDone] = useState(todo.done); // ticked at once, ahead of the server
  useEffect(() => setDone(todo.done), [todo.done]);

  async function toggle() {
    setDone(!isDone);
    const status = isDone ? "open" : "done";
    if (!(await change("edit-todo", { todo: todo.id, status }))) setDone(isDone);
  }

  if (edit.isOpen && canChange) return html`<li><${InlineEdit} label="Todo" edit=${edit} /></li>`;
  const refer = () => onRefer({ kind: "todo", id: todo.id, name: todo.text });
  const reword = () => edit.type(todo.text);
  return html`<li>
    <label class="line grow todo">
      <input type="checkbox" checked=${isDone} disabled=${!canChange} onChange=${toggle} />
      <span>${todo.text}</span>
    </label>
    ${
      canChange &&
      html`<span class="row-actions">
      <${IconButton} icon="at" label="Use in a task" onClick=${refer} />
      <${IconButton} icon="edit" label="Edit todo" data-refocus onClick=${reword} />
      <${IconButton} icon="close" label="Delete todo" onClick=${() => remove(todo.id, todo.text)} />
    </span>`
    }
  </li>`;
}

/** @param {{ project: Project }} props */
function NewTodo({ project }) {
  const [text, keep] = /** @type {Unsaved<string>} */ (useUnsaved(`new todo of ${project.id}`));
  const action = useProjectAction();

  async function add() {
    keep(null); // now, so that the next todo can be typed while this one is saved
    if (await action.change("add-todo", { text: text ?? "" })) return;
    keep((typed) => [text, typed].filter(Boolean).join("\n"));
  }

  return html`<form class="line" onSubmit=${handleSubmit(add)}>
      <${GrowingField}
        aria-label="New todo"
        placeholder="Add a todo"
        required
        value=${text ?? ""}
        onInput=${(event) => keep(event.target.value || null)}
      />
      <button>Add todo</button>
    </form>
    <${Problem} error=${action.error} />`;
}

/** @param {{ project: Project, onRefer: (chip: Chip) => void }} props */
export function Plan({ project, onRefer }) {
  const action = useProjectAction({ announces: true });
  const [edits, keepEdits] = /** @type {Unsaved<Record<string, TypedText>>} */ (
    useUnsaved(`todo edits of ${project.id}`)
  );

  /**
   * @param {string} id
   * @returns {Unsaved<TypedText>}
   */
  function selectUnsaved(id) {
    /** @param {Update<TypedText>} change */
    function keep(change) {
      keepEdits((all) => {
        const { [id]: old = null, ...others } = all ?? {};
        const next = typeof change === "function" ? change(old) : change;
        return next ? { ...others, [id]: next } : Object.keys(others).length ? others : null;
      });
    }
    return [edits?.[id] ?? null, keep];
  }

  // A todo that was deleted elsewhere keeps its open editor, which then adds it anew.
  const deleted = Object.keys(edits ?? {})
    .filter((id) => action.canChange && !project.todos.some((todo) => todo.id === id))
    .map((id) => ({ id, text: "", done: false, isDeleted: true }));
  const todos = deleted.length ? [...project.todos, ...deleted] : project.todos;

  /** @param {Todo} todo */
  function row(todo) {
    /**
     * @param {string} text
     * @param {string} seen
     */
    async function store(text, seen) {
      const answer = await (todo.isDeleted
        ? action.change("add-todo", { text })
        : action.change("edit-todo", { todo: todo.id, text, seen }));
      return answer && text.trim();
    }
    const edit = makeEdit(selectUnsaved(todo.id), todo.text, store);
    return html`<${Todo} key=${todo.id} ...${{ todo, edit, action, onRefer }} />`;
  }

  /** @param {Todo} todo */
  const isWanted = (todo) => edits?.[todo.id];
  return html`
    ${
      todos.length
        ? html`<${PagedList} aria-label="Todos" items=${todos} ...${{ row, isWanted }} />`
        : html`<${Empty} title="No todos yet">
          Write down the steps. Any of them can start a task.
        <//>`
    }
    ${action.canChange && html`<${NewTodo} key="add" project=${project} />`}
  `;
}
