// Line icons on a 16-pixel grid. They only decorate: words or a label say the same.
import { html } from "../vendor/htm-preact.js";

/** @type {Record<string, string>} */
const PATHS = {
  add: "M8 3v10M3 8h10",
  alert: "M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.1",
  asset: "M4 1.5h5l3.5 3.5v9.5H4zM9 1.5V5h3.5",
  at: "M10.5 8a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0v1a1.75 1.75 0 0 0 3.5 0V8a6 6 0 1 0-2.5 4.9",
  book: "M8 4C6.5 2.7 4.5 2.5 2 2.5v10c2.5 0 4.5.2 6 1.5 1.5-1.3 3.5-1.5 6-1.5v-10c-2.5 0-4.5.2-6 1.5v10",
  branch:
    "M5 2v8m0 0a2 2 0 1 0 0 4 2 2 0 0 0 0-4m6.5-4a2 2 0 1 0 0-4 2 2 0 0 0 0 4c0 2.5-3 2.5-6.5 3.5",
  check: "m3 8.5 3.5 3.5L13 4.5",
  chevron: "m6 4 4 4-4 4",
  close: "m4 4 8 8m0-8-8 8",
  connector: "M6 2v3m4-3v3M4 5h8v2.5a4 4 0 0 1-8 0zm4 6.5V14",
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  edit: "m3 13 .7-3L11 2.7 13.3 5 6 12.3z",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  panel: "M2 3h12v10H2zM10 3v10",
  read: "M1.5 8C3 5 5.3 3.5 8 3.5S13 5 14.5 8C13 11 10.7 12.5 8 12.5S3 11 1.5 8M8 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9m3.2 7.7L14 14",
  send: "M8 13V3M3.5 7.5 8 3l4.5 4.5",
  shield: "M8 1.5 3 3.5V8c0 3 2 5.2 5 6.5 3-1.3 5-3.5 5-6.5V3.5z",
  skill: "M9 1.5 3.5 9H8l-1 5.5L12.5 7H8z",
  stop: "M4.5 4.5h7v7h-7z",
  theme: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M8 6h5.5M8 10h5.5",
  todo: "M2.5 2.5h11v11h-11zM5.5 8l2 2 3-4",
  tool: "m3 4.5 3.5 3.5L3 11.5M8.5 12H13",
};

/** @param {{ name: string }} props */
export const Icon = ({ name }) =>
  html`<svg class="icon ${name}" viewBox="0 0 16 16" aria-hidden="true">
    <path d=${PATHS[name] ?? PATHS.asset} />
  </svg>`;

/** @param {{ icon: string, label: string } & Attributes} props */
export const IconButton = ({ icon, label, ...attributes }) =>
  html`<button
    type="button"
    class="icon-button"
    aria-label=${label}
    title=${label}
    ...${attributes}
  >
    <${Icon} name=${icon} />
  </button>`;
