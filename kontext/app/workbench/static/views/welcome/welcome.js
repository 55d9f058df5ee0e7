// What the page shows while nothing is open, with whatever is still to be set up.

import { AppContext } from "../../lib/hooks.js";
import { useTitle } from "../../lib/place.js";
import { html, useContext } from "../../vendor/htm-preact.js";
import { NoAgent, NoStore } from "./setup.js";

/** @param {{ onCreate: () => void }} props */
export function Welcome({ onCreate }) {
  const [home] = useContext(AppContext).checkouts;
  useTitle();
  return html`<main class="scroller centred" tabindex="-1">
    <div class="welcome">
      <h1>Give an agent exactly what the work needs</h1>
      <ol>
        <li>
          <strong>Gather.</strong> A project holds instructions, a plan and files from any checkout.
        </li>
        <li>
          <strong>Refer.</strong> Type <kbd>@</kbd> to hand over a todo, a skill or a pinned file.
        </li>
        <li><strong>Follow.</strong> The agent answers here, in a session that is its own.</li>
      </ol>
      <button class="primary" onClick=${onCreate}>Start a project</button>
      <${NoAgent} />
      ${home && html`<${NoStore} checkout=${home} />`}
    </div>
  </main>`;
}
