// Requests to the server. A failure of any kind is an answer with an `error`, and never thrown.
import { readStored, writeStored } from "./storage.js";

const UNREACHABLE = {
  code: "unreachable",
  message: "The workbench could not be reached.",
  hint: "Check that `kontext workbench` is running, and try again.",
};

/** Move the token from the address bar to storage, where this origin's other tabs find it too. */
export function adoptToken() {
  const address = new URL(location.href);
  const token = address.searchParams.get("token");
  if (!token) return false;
  writeStored("token", token);
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
  return true;
}

/**
 * @param {string} path
 * @param {RequestInit} options
 */
export function request(path, options) {
  const headers = {
    Authorization: `Bearer ${readStored("token")}`,
    "Content-Type": "application/json",
  };
  return fetch(`/api/${path}`, { ...options, headers });
}

/**
 * @template {Operation} Name
 * @param {Name} name
 * @param {Values<Name>} values
 * @returns {Promise<Reply<Name>>}
 */
export async function call(name, values) {
  try {
    const options = { method: "POST", body: JSON.stringify(values) };
    const response = await request(name.replace(" ", "/"), options);
    const answer = await response.json();
    return response.ok || answer.error?.message ? answer : { error: UNREACHABLE };
  } catch {
    return { error: UNREACHABLE };
  }
}
