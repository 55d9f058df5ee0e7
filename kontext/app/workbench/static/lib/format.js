// Numbers, times and names as people read them.
/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];
export const KINDS = ["decision", "convention", "learning", "incident", "architecture"];
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto", style: "short" });

/** @param {number} value */
export const formatNumber = (value) => value.toLocaleString("en");

/**
 * @param {number} count
 * @param {string} one
 * @param {string} [many]
 */
export const formatCount = (count, one, many = `${one}s`) =>
  `${formatNumber(count)} ${count === 1 ? one : many}`;

/** @param {string} commit */
export const shortenRevision = (commit) => commit.slice(0, 7);

/** @param {string} path */
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @param {string} text */
export const truncate = (text, length = 60) =>
  (text.length > length ? `${text.slice(0, length - 1)}…` : text).replace(/\s+/g, " ");

/** @param {string} word */
export const capitalise = (word) => word.charAt(0).toUpperCase() + word.slice(1);

/** @param {string[]} words */
export const toOptions = (words) => words.map((word) => [word, capitalise(word)]);

/** @param {string} time */
export function formatAge(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  const [unit, length = 1] = UNITS.find(([, length]) => seconds >= length) ?? [];
  return unit ? relative.format(-Math.floor(seconds / length), unit) : "just now";
}

/** @param {number} seconds */
export const formatDuration = (seconds) =>
  seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;

/**
 * Removes case and accents, which searches ignore.
 * @param {string} text
 */
export const foldText = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
