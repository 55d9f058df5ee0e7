// The workspace's checkouts, from the answer of `status`.
import { baseName } from "./format.js";

/** Home first. Each has a `name` for people and the root of the checkout that it hangs from. */
export function checkoutsOf(status) {
  if (!status) return [];
  const { repo, has_store, entries } = status;
  const all = [{ ...repo, name: baseName(repo.root), relation: "home", has_store, entries }];
  for (const submodule of status.submodules) {
    const root = `${repo.root}/${submodule.path}`;
    const parent = all.findLast((each) => root.startsWith(`${each.root}/`)).root;
    all.push({ ...submodule, root, parent, name: submodule.path, relation: "submodule" });
  }
  for (const worktree of status.worktrees) {
    all.push({
      ...worktree,
      parent: repo.root,
      name: baseName(worktree.root),
      relation: "worktree",
    });
  }
  return all;
}

export const nameOfCheckout = (checkouts, root) =>
  checkouts.find((checkout) => checkout.root === root)?.name ?? baseName(root);
