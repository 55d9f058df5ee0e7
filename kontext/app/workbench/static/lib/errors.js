// Refusals and notes in the page's terms. The server words them for a terminal, with ids and flags.
/** @type {Record<string, string>} */
const MESSAGES_BY_CODE = {
  already_pinned: "It was already in the project, and keeps its earlier pin.",
  illegal_transition: "The task has already ended.",
  no_store: "Its checkout has no store yet. Start one from its card under Repositories.",
  not_waiting: "That message has already been sent or withdrawn.",
  nothing_to_send: "No message is waiting to be sent.",
  project_archived: "This project is archived. Restore it first.",
  unknown_message: "The task has no such message.",
  unknown_reference: "Something that this refers to is no longer in the project.",
};
// These can only be mended in a terminal, so their hints keep their commands.
const TERMINAL_ONLY_CODES = ["unreachable", "bad_token", "foreign_request"];
const COMMAND = /`(kontext |inbox\b|prepare-commit|dir`)|\bdir: |--\w/;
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

/** @param {string} advice */
function removeCommands(advice) {
  const [first, ...others] = advice.replace(/\.$/, "").split(/, (?=or |and )/);
  if (!first || COMMAND.test(first)) return "";
  return `${[first, ...others.filter((clause) => !COMMAND.test(clause))].join(", ")}.`;
}

/** @param {Refusal} problem */
export function describeProblem({ code = "", message, hint = "" }) {
  if (TERMINAL_ONLY_CODES.includes(code)) return `${message} ${hint}`;
  return MESSAGES_BY_CODE[code] ?? removeIds(removeFlags(`${message} ${removeCommands(hint)}`));
}
