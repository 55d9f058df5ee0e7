// Paths that were typed after an `@` and never chosen. Each is attached, or the person is asked.

import { call } from "../../lib/api.js";

const MENTION = /(?<=^|[\s([{])[@＠]([^\s@]+)/g;
const CODE = /```.*?(```|$)|`[^`\n]*`/gs;
const CLOSING = /(['’]s|:\d+(-\d+)?)?[.,;:!?)\]}"'”’]*$/;
const LIKE_A_PATH = /\/|\.\w/;
const MOST_CANDIDATES = 1000;

/** @param {string} word */
export const trimWord = (word) => word.split(/\s/)[0].replace(CLOSING, "");

/**
 * The words after an `@`, outside code, each with the place of its `@`.
 * @param {string} text
 */
function findMentions(text) {
  const prose = text.replace(CODE, (code) => "`".repeat(code.length));
  return [...prose.matchAll(MENTION)].map((it) => ({ at: it.index, word: trimWord(it[1]) }));
}

/**
 * Those with that whole name, or else, for a path, those that end in it.
 * @template {{ name: string }} File
 * @param {File[]} files
 * @param {string} word
 */
function matchFiles(files, word) {
  const exact = files.filter((file) => file.name === word);
  if (exact.length || !LIKE_A_PATH.test(word)) return exact.slice(0, 1);
  return files.filter((file) => file.name.endsWith(`/${word}`));
}

/**
 * @param {Project} project
 * @param {string} typed
 * @returns {Promise<Suggestion[] | null>}
 */
async function findFiles({ assets, skills }, typed) {
  const word = typed.replace(/^\.\//, "");
  const pinned = [
    ...assets.map(({ id, name }) => ({ kind: "asset", id, name })),
    ...skills.map(({ id, name }) => ({ kind: "skill", id, name })),
  ];
  if (pinned.some((file) => file.name === word)) return matchFiles(pinned, word);
  const found = await call("project library", { search: word, limit: MOST_CANDIDATES });
  if (found.error) return null;
  const others = found.items
    .filter((item) => pinned.every((file) => file.name !== item.name))
    .map(({ kind, name, root, path }) => ({ kind, name, path: `${root}/${path}` }));
  return matchFiles([...pinned, ...others], word);
}

/**
 * @param {string} word
 * @param {Suggestion[] | null} found
 */
function describeDoubt(word, found) {
  const holders = found?.length ? `${found.length} files have` : "no committed file has";
  const cause = found ? `${holders} that name` : "the files could not be searched";
  return `\`@${word}\` is not attached: ${cause}.`;
}

/**
 * The files that a draft's typed words name, and a sentence for each path that is in doubt.
 * @param {Project} project
 * @param {DraftFields} draft
 */
export async function resolveTypedPaths(project, { text, plain = [] }) {
  const words = new Set(findMentions(text).map((mention) => mention.word));
  /** @type {Map<string, Suggestion>} */
  const files = new Map();
  const doubts = [];
  for (const word of words) {
    if (!word || plain.includes(word)) continue;
    const found = await findFiles(project, word);
    if (found?.length === 1) files.set(word, found[0]);
    else if (LIKE_A_PATH.test(word)) doubts.push(describeDoubt(word, found));
  }
  return { files, doubts };
}

/**
 * Takes the `@` from a word, since some agents would add today's file to the pinned one.
 * @param {string} text
 * @param {string} word
 */
export const removeAt = (text, word) =>
  findMentions(text)
    .filter((mention) => mention.word === word)
    .reduceRight((rest, { at }) => rest.slice(0, at) + rest.slice(at + 1), text);
