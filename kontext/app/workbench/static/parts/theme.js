// Light or dark: as the system has it, unless the person chooses.
import { html, useState } from "../vendor/htm-preact.js";
import { recall, remember } from "../lib/storage.js";
import { IconButton } from "./icons.js";

const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function applyTheme() {
  document.documentElement.dataset.theme = recall("theme") ?? "system";
}

export function ThemeSwitch() {
  const [chosen, setChosen] = useState(() => recall("theme"));

  function toggle() {
    const other = (chosen ?? systemTheme()) === "dark" ? "light" : "dark";
    const next = other === systemTheme() ? null : other;
    remember("theme", next);
    setChosen(next);
    applyTheme();
  }

  return html`<${IconButton} icon="theme" label="Light or dark theme" onClick=${toggle} />`;
}
