// What the browser remembers. Where it refuses to store, values last until the page is closed.
const unsaved = new Map();
let scope = "";

export function recall(key) {
  try {
    return unsaved.get(key) ?? JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
}

/** One port may serve several clones in turn, and each has its own `project-1`. */
export function scopeStorage(home) {
  scope = home;
}

export const ofThisClone = (key) => `${key} in ${scope}`;
