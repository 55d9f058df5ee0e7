// The files that a task's agent changed, with their diffs and a review against the entries.

import { formatCount } from "../../lib/format.js";
import { useAnswer } from "../../lib/hooks.js";
import { Disclosure } from "../../parts/disclosure.js";
import { Empty, MessageText, Outcome, Pending, Problem, Remark } from "../../parts/messages.js";
import { PagedList } from "../../parts/paged-list.js";
import { formatFileReference, OriginContext, Reference } from "../../parts/references.js";
import { Diff } from "../../parts/verbatim.js";
import { html } from "../../vendor/htm-preact.js";

const OPEN_AT_FIRST = 5;
const MOST_NAMED = 10;

/** @param {{ ref: string, title: string }} entry */
const renderEntryLink = ({ ref, title }) => html`<${Reference} to=${ref}>${title}<//>`;

/** @param {Answer<"task changes">["files"][number]} file */
const nameFile = ({ path, old_path }) => (old_path ? `${old_path} → ${path}` : path);

/** @param {Answer<"task changes">["files"][number]} file */
const markDoubt = ({ doubt }) => doubt && html`<span class="badge">perhaps another’s</span>`;

/** @param {Answer<"task changes">["files"][number]} file */
const explainDoubt = ({ doubt }) =>
  doubt && html`<${Remark} text="Perhaps not this task’s: ${doubt}." />`;

/** @param {Review} review */
function listSections(review) {
  /** @param {{ file: string, line: number }} finding */
  const renderLocation = ({ file, line }) =>
    html`<${Reference} to=${formatFileReference(review.repo.root, file)}>
      <code>${file}${line ? `:${line}` : ""}</code>
    <//>`;
  /** @param {Review["violations"][number]} each */
  const breach = (each) =>
    html`<p>${renderLocation(each)} breaks ${renderEntryLink(each)}</p>
      ${each.text && html`<code class="removed">${each.text}</code>`}
      ${each.reason !== each.title && html`<p class="meta">${each.reason}</p>`}`;
  /** @param {Review["knowledge"][number]} each */
  const changed = (each) =>
    html`<p>
      ${renderEntryLink(each)} was ${each.change}${each.lifts_rules && ", which lifts its rules"}
    </p>`;
  /** @param {Review["broken"][number]} each */
  const broken = (each) =>
    html`<p>${renderEntryLink(each)}: <${MessageText} text=${each.cause} /></p>`;
  /** @param {Review["problems"][number]} each */
  const problem = (each) =>
    html`<p>${renderLocation(each)} <${MessageText} text=${each.message} /></p>`;
  /** @param {Review["unchecked"][number]} each */
  const unchecked = (each) =>
    html`<p><code>${each.what}</code> <${MessageText} text=${each.reason} /></p>`;
  const reported = new Set([...review.violations, ...review.waived].map((each) => each.ref));
  /** @param {Entry[]} entries */
  const omitReported = (entries) => entries.filter((each) => !reported.has(each.ref));
  return Object.entries({
    Violations: review.violations.map(breach),
    "Could not check": review.unchecked.map(unchecked),
    Waived: review.waived.map(breach),
    "Entries that it changes": review.knowledge.map(changed),
    "Entries to mend": review.broken.map(broken),
    Problems: review.problems.map(problem),
    "Entries that govern these files": omitReported(review.governing).map(renderEntryLink),
    "Entries that they cite": omitReported(review.cited).map(renderEntryLink),
  }).filter(([, rows]) => rows.length);
}

/** @param {Review} review */
function describeOutcome({ violations, unchecked, rules }) {
  if (violations.length) return formatCount(violations.length, "violation");
  if (unchecked.length) return "Could not check";
  return rules ? "No violations" : "No rules";
}

/** @param {{ task: Task, version: string }} props */
function Review({ task, version }) {
  const { data, error } = useAnswer("task review", { id: task.id }, version);
  /** @param {[string, Child[]]} section */
  const section = ([title, rows]) =>
    html`<div>
      <h3>${title}</h3>
      <ul class="listed" aria-label=${title}>${rows.map((row) => html`<li>${row}</li>`)}</ul>
    </div>`;

  return html`<section class="card boxed stack tight review" aria-label="Review">
    <div class="line">
      <h2>Review</h2>
      <span class="meta grow">of what it wrote that is still there</span>
      ${
        data &&
        html`<span class="badge ${data.passed ? "completed" : "failed"}">
          ${describeOutcome(data)}
        </span>`
      }
    </div>
    <${Problem} error=${error} />
    <${Outcome} action=${data ?? {}} />
    <${OriginContext.Provider} value=${null}>${data && listSections(data).map(section)}<//>
  </section>`;
}

/**
 * In the whole task, or in one `turn`. `version` changes when the file may have.
 * @param {{ task: string, path: string, turn?: number, version?: string }} props
 */
export function FileDiff({ task, path, turn, version }) {
  const { data, error } = useAnswer("task changes", { id: task, paths: [path], turn }, version);
  if (!data) return html`<${Pending} error=${error} words="Loading…" />`;
  const [file] = data.files;
  if (file?.diff) return html`<${Diff} text=${file.diff} />`;
  if (!file) return html`<p class="meta">No change to it is recorded.</p>`;
  return html`<p class="meta">
    ${file.added === null ? "It is binary, large or a credentials file." : "No line differs."}
  </p>`;
}

/**
 * Whoever changed them: the agent's own edits, its commands, or a subagent that it says little of.
 * @param {{ task: string, turn: number }} props
 */
export function TurnChanges({ task, turn }) {
  const files = useAnswer("task changes", { id: task, turn }).data?.files ?? [];
  const summary = html`<span class="verb">Changed in this turn</span>
    <span class="clipped grow">${files.slice(0, MOST_NAMED).map(nameFile).join(", ")}</span>
    <span class="meta">${formatCount(files.length, "file")}</span>`;
  /**
   * @param {(typeof files)[number]} file
   * @param {number} index
   */
  const row = (file, index) =>
    html`<li key=${file.path}>
      <${Disclosure}
        summary=${html`<code>${nameFile(file)}</code>${markDoubt(file)}`}
        startsOpen=${index < OPEN_AT_FIRST}
      >
        ${explainDoubt(file)}
        <${FileDiff} path=${file.path} ...${{ task, turn }} />
      <//>
    </li>`;
  return (
    files.length > 0 &&
    html`<${Disclosure} kind="card" summary=${summary}>
      <${PagedList} class="stack tight" aria-label="Files of this turn" items=${files} row=${row} />
    <//>`
  );
}

/**
 * Once the task's worktree `isGone`, there are no files to open or to review.
 * @param {{ task: Task, changes: Query<"task changes">, version: string, isGone: boolean }} props
 */
export function Changes({ task, changes: { data, error }, version, isGone }) {
  if (!data) return html`<${Problem} error=${error} />`;
  const { files } = data;
  const count = formatCount(files.length, "file");

  /**
   * @param {(typeof files)[number]} file
   * @param {number} index
   */
  function row(file, index) {
    const name = nameFile(file);
    const summary = html`<code class="clipped grow" title=${name}>${name}</code>
      ${file.change !== "modified" && html`<span class="badge">${file.change}</span>`}
      ${markDoubt(file)}
      ${
        file.added !== null &&
        html`<code class="added">+${file.added}</code><code class="removed">−${file.removed}</code>`
      }`;
    return html`<li key=${file.path}>
      <${Disclosure} kind="card" summary=${summary} startsOpen=${index < OPEN_AT_FIRST}>
        ${explainDoubt(file)}
        <${FileDiff} task=${task.id} path=${file.path} version=${version} />
        ${
          file.change !== "deleted" &&
          !isGone &&
          html`<${Reference} class="meta" to=${formatFileReference(task.checkout, file.path)}>
            Open the file
          <//>`
        }
      <//>
    </li>`;
  }

  return html`<${Outcome} action=${data} />
    ${
      files.length
        ? html`${!isGone && html`<${Review} ...${{ task, version }} />`}
          <p class="meta">${count} changed in the checkout while this task’s turns ran.</p>
          <${PagedList} class="stack tight" aria-label="Changed files" items=${files} row=${row} />`
        : html`<${Empty} title="No changes">No file is known to have changed during its turns.<//>`
    }`;
}
