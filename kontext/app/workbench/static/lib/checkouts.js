// Short names that tell the workspace's checkouts apart.
import { baseName } from "./format.js";

/**
 * Names each checkout by the end of its path, with as many folders as make the name unique.
 * @param {Answer<"checkouts">["checkouts"]} [checkouts]
 */
export function nameCheckouts(checkouts = []) {
  const lengths = new Map();
  /** @param {string} root */
  const splitPath = (root) => root.split("/");
  for (const { root, parent, relation } of checkouts) {
    const ownLength =
      relation === "submodule" ? splitPath(root).length - splitPath(parent ?? "").length : 1;
    const isNested = relation === "submodule" && parent !== checkouts[0].root;
    lengths.set(root, ownLength + (isNested ? lengths.get(parent) : 0));
  }
  /** @param {string} root */
  const getName = (root) => splitPath(root).slice(-lengths.get(root)).join("/");
  for (let isUnique = false; !isUnique; ) {
    const clashes = [...Map.groupBy(lengths.keys(), getName).values()].filter(
      (all) => all.length > 1,
    );
    for (const root of clashes.flat()) lengths.set(root, lengths.get(root) + 1);
    isUnique = !clashes.length;
  }
  return checkouts.map((checkout) => ({ ...checkout, name: getName(checkout.root) }));
}

/**
 * A checkout outside the workspace gets its whole path, since its folder's name may be taken.
 * @param {Checkout[]} checkouts
 * @param {string} root
 */
export const findCheckoutName = (checkouts, root) =>
  checkouts.find((checkout) => checkout.root === root)?.name ??
  (checkouts.length ? root : baseName(root));
