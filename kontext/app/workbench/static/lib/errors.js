// Refusals and notes, which the server has worded for the page.

/** @param {Refusal} problem */
export const describeProblem = ({ message, hint = "" }) => `${message} ${hint}`.trim();
