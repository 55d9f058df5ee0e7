// A project's todos.
import { html, useEffect, useState } from "../vendor/htm-preact.js";
import { submitting, useAction } from "../lib/hooks.js";
import { IconButton } from "../parts/icons.js";
import { InlineEdit } from "../parts/inline-edit.js";
import { Empty, Problem } from "../parts/messages.js";
import { Paged } from "../parts/paged.js";

function Todo({ todo, isFixed, change, onRefer }) {
  const [isEditing, setEditing] = useState(false);
  const [isDone, setDone] = useState(todo.done); // ticked at once, ahead of the server
  useEffect(() => setDone(todo.done), [todo.done]);
  const edit = (values) => change("project edit-todo", { todo: todo.id, ...values });

  async function toggle() {
    setDone(!isDone);
    if (!(await edit({ status: isDone ? "open" : "done" }))) setDone(isDone);
  }

  if (isEditing) {
    return html`<li>
      <${InlineEdit}
        label="Todo"
        text=${todo.text}
        onSave=${(text) => edit({ text })}
        onDone=${() => setEditing(false)}
      />
    </li>`;
  }
  const refer = () => onRefer({ kind: "todo", id: todo.id, name: todo.text });
  const remove = () => change("project remove", { item: todo.id });
  return html`<li>
    <label class="line grow todo">
      <input type="checkbox" checked=${isDone} disabled=${isFixed} onChange=${toggle} />
      <span>${todo.text}</span>
    </label>
    ${
      !isFixed &&
      html`<span class="row-actions">
      <${IconButton} icon="at" label="Use in a task" onClick=${refer} />
      <${IconButton} icon="edit" label="Edit todo" onClick=${() => setEditing(true)} />
      <${IconButton} icon="close" label="Delete todo" onClick=${remove} />
    </span>`
    }
  </li>`;
}

export function Plan({ project, onRefer }) {
  const [text, setText] = useState("");
  const action = useAction();
  const change = (name, values) => action.run(name, { project: project.id, ...values });

  async function add() {
    setText(""); // now, so that the next todo can be typed while this one is saved
    if (!(await change("project add-todo", { text }))) setText((typed) => typed || text);
  }

  const row = (todo) =>
    html`<${Todo} key=${todo.id} isFixed=${project.archived} ...${{ todo, change, onRefer }} />`;
  return html`
    ${
      project.todos.length
        ? html`<${Paged} aria-label="Todos" items=${project.todos} row=${row} />`
        : html`<${Empty} title="No todos yet">
          Write down the steps. Any of them can start a task.
        <//>`
    }
    ${
      !project.archived &&
      html`<form key="add" class="line" onSubmit=${submitting(add)}>
      <input
        aria-label="New todo"
        placeholder="Add a todo"
        required
        value=${text}
        onInput=${(event) => setText(event.target.value)}
      />
      <button>Add todo</button>
    </form>`
    }
    <${Problem} error=${action.error} />
  `;
}
