// A project's pinned files, and the row that an asset and a skill share.

import { shortenRevision } from "../../lib/format.js";
import { navigate, readPlace } from "../../lib/place.js";
import { Icon, IconButton } from "../../parts/icons.js";
import { Empty } from "../../parts/messages.js";
import { PagedList } from "../../parts/paged-list.js";
import { html } from "../../vendor/htm-preact.js";
import { useProjectAction } from "./context.js";
import { AddFromLibrary } from "./library.js";

/**
 * Without `action`, the item can only be looked at.
 * @param {{
 *   id: string,
 *   name: string,
 *   hasNewer: boolean,
 *   warning: string | false,
 *   action: ProjectAction | null,
 * } & Children} props
 */
export function ItemActions({ id, name, hasNewer, warning, action, children }) {
  const update = () => action?.change("update", { item: id });
  const canUpdate = hasNewer && action;
  const remark = hasNewer ? "A newer revision exists." : warning;
  return html`${
    action &&
    html`<span class="row-actions">
      ${children}
      <${IconButton}
        icon="close"
        label="Remove ${name} from the project"
        onClick=${() => action.remove(id, name)}
      />
    </span>`
  }
    ${
      remark &&
      html`<span class="newer">
      ${remark}
      ${canUpdate && html`<button class="link" onClick=${update}>Update to latest</button>`}
    </span>`
    }`;
}

/** @param {Pin} pin */
function describeDrift({ is_gone, is_ahead }) {
  if (is_gone) return "Its checkout no longer has this file. The pinned text stays.";
  return is_ahead && "Its checkout is at an older revision than this pin.";
}

/**
 * @param {{
 *   kind: string,
 *   pin: Pin,
 *   revision?: number | null,
 *   action: ProjectAction | null,
 *   onRefer?: (chip: Chip) => void,
 * }} props
 */
export function PinRow({ kind, pin, revision, action, onRefer }) {
  const { id, name } = pin;
  const warning = describeDrift(pin);
  const open = () => navigate({ ...readPlace(), item: id, revision });
  const refer = () => onRefer?.({ kind, id, name });
  return html`<li>
    <${Icon} name=${kind} />
    <button class="plain clipped grow" title=${name} onClick=${open}>${name}</button>
    <code class="meta" title="Pinned at ${pin.revision}">${shortenRevision(pin.revision)}</code>
    <${ItemActions} hasNewer=${pin.has_newer} ...${{ id, name, warning, action }}>
      ${onRefer && html`<${IconButton} icon="at" label="Use in a task" onClick=${refer} />`}
    <//>
  </li>`;
}

/** @param {{ project: Project, onRefer: (chip: Chip) => void }} props */
export function Assets({ project, onRefer }) {
  const projectAction = useProjectAction({ announces: true });
  const action = projectAction.canChange ? projectAction : null;
  /** @param {Pin} pin */
  const row = (pin) =>
    html`<${PinRow} key=${pin.id} kind="asset" ...${{ pin, action, onRefer }} />`;

  return html`
    ${
      project.assets.length
        ? html`<${PagedList} aria-label="Assets" items=${project.assets} row=${row} />`
        : html`<${Empty} title="No assets yet">
          An asset is a file or an entry from any checkout, pinned at the commit that you chose.
        <//>`
    }
    ${action && html`<${AddFromLibrary} key="add" kind="asset" />`}
  `;
}
