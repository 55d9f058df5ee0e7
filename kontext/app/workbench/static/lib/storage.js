// What the browser remembers. Where it refuses to store, values last until the page is closed.
const inMemory = new Map();
let scope = "";

/** @param {string} key */
export function readStored(key) {
  try {
    return inMemory.get(key) ?? JSON.parse(localStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {unknown} value
 */
export function writeStored(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    inMemory.delete(key);
  } catch {
    inMemory.set(key, value);
  }
}

/**
 * One port may serve several clones in turn, and each has its own `project-1`.
 * @param {string} home
 */
export function scopeStorage(home) {
  scope = home;
}

/** @param {string} key */
export const scopeKey = (key) => `${key} in ${scope}`;
