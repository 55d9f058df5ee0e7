// The page's start: it takes the token, asks which checkout is home, and renders the app.

import { adoptToken, call } from "./lib/api.js";
import { ignoreRepeatedPresses, keepFocus } from "./lib/controls.js";
import { resumePlace } from "./lib/place.js";
import { scopeStorage } from "./lib/storage.js";
import { Problem } from "./parts/messages.js";
import { applyTheme } from "./parts/theme.js";
import { html, render } from "./vendor/htm-preact.js";
import { App } from "./views/shell/app.js";

const isFreshStart = adoptToken();
applyTheme();
ignoreRepeatedPresses();
keepFocus();
const route = await call("route", {});
const { error } = route;
if (!error && route.home) {
  scopeStorage(route.home);
  if (isFreshStart) resumePlace();
}
render(
  error ? html`<main class="welcome"><${Problem} error=${error} /></main>` : html`<${App} />`,
  document.getElementById("page"),
);
