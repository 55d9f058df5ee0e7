// Refusals and notes, which the server has worded for the page.
const PROJECT_OR_TASK = /(^|\s)(?:[Pp]roject |task )?`?(project|task)-\d+`?(?=[\s.,])/g;
const CANDIDATE = /(^|\s)`n[0-9a-f]{10}`/g;

/**
 * @param {string} kind
 * @param {string} before
 */
const sayThis = (kind, before) => `${before}${before ? "this" : "This"} ${kind}`;

/** @param {string} text */
export const removeIds = (text) =>
  text
    .replace(PROJECT_OR_TASK, (_, before, kind) => sayThis(kind, before))
    .replace(CANDIDATE, (_, before) => sayThis("candidate", before));

/**
 * Removes sentences about kontext's own flags, and keeps any advice that an agent gave.
 * @param {string} text
 */
export const removeFlags = (text) =>
  text.replace(/(?<=\. )(?:[^.]|\.(?!\s))*--(?:mode|model|dir)\b(?:[^.]|\.(?=\S))*\./g, "").trim();

/** @param {Refusal} problem */
export const describeProblem = ({ message, hint = "" }) =>
  removeIds(removeFlags(`${message} ${hint}`));
