// The open project, and changing it.

import { truncate } from "../../lib/format.js";
import { AppContext, useAction } from "../../lib/hooks.js";
import { createContext, useContext } from "../../vendor/htm-preact.js";

/**
 * `adopt` takes an answer that holds the project as it is now.
 * @type {Context<{ project: Project, adopt: (answer: Answer<"project show">) => void }>}
 */
export const ProjectContext = createContext();

/**
 * An action on the open project. `canChange` is false while the project is archived.
 * @param {ActionOptions} [options]
 */
export function useProjectAction(options) {
  const { project, adopt } = useContext(ProjectContext);
  const { announce } = useContext(AppContext);
  const action = useAction(options);

  /**
   * @template {ProjectVerb} Name
   * @param {Name} name
   * @param {Omit<Values<`project ${Name}`>, "project">} [values]
   */
  async function change(name, values) {
    const all = /** @type {Values<`project ${Name}`>} */ ({ project: project.id, ...values });
    const answer = await action.run(/** @type {const} */ (`project ${name}`), all);
    if (answer && "project" in answer) adopt(/** @type {Answer<"project show">} */ (answer));
    return answer;
  }

  /**
   * @param {string} item
   * @param {string} name
   */
  async function remove(item, name) {
    if (!(await change("remove", { item }))) return;
    announce({
      text: `Removed “${truncate(name)}” from ${truncate(project.name)}.`,
      undo: ["project put-back", { project: project.id, item }],
    });
  }

  return { ...action, canChange: !project.archived, change, remove };
}
