// Refusals and notes, which the server has worded for the page.

/** @param {Refusal} problem */
export const describeProblem = ({ message, hint = "" }) => `${message} ${hint}`.trim();

/**
 * @param {string} text
 * @param {{ notes: Refusal[] }} answer
 */
export const addNotes = (text, { notes }) => [text, ...notes.map(describeProblem)].join(" ");
