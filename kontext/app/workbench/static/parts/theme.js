// Light or dark: as the system has it, unless the person chooses.

import { readStored, writeStored } from "../lib/storage.js";
import { html, useState } from "../vendor/htm-preact.js";
import { IconButton } from "./icons.js";

const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function applyTheme() {
  document.documentElement.dataset.theme = readStored("theme") ?? "system";
}

export function ThemeSwitch() {
  const [chosen, setChosen] = useState(() => readStored("theme"));

  function toggle() {
    const other = (chosen ?? systemTheme()) === "dark" ? "light" : "dark";
    const next = other === systemTheme() ? null : other;
    writeStored("theme", next);
    setChosen(next);
    applyTheme();
  }

  return html`<${IconButton} icon="theme" label="Light or dark theme" onClick=${toggle} />`;
}
