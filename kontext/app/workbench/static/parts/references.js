// References in text, such as `kx:billing/cents`, as links to the places that open them.

import { formatAddress, isPlainClick, Link, navigate, readPlace } from "../lib/place.js";
import { createContext, html, useContext, useLayoutEffect, useRef } from "../vendor/htm-preact.js";

const REFERENCE = /(?<![\w/-])((?:kx|git|inbox|file):(?!\/\/)[^\s`"<>]*[^\s`"'<>.,;:!?)\]*])/;
const WIKI_LINK = /(\[\[[\w./-]+\]\])/;
const REFERENCE_OR_WIKI_LINK = new RegExp(`${REFERENCE.source}|${WIKI_LINK.source}`);

/**
 * The checkout that the references in the enclosed text are relative to, if it is not home.
 * @type {Context<Maybe<string>>}
 */
export const OriginContext = createContext();

/**
 * An entry opens in the Knowledge view, and anything else over the present place.
 * @param {string} reference
 * @param {Maybe<string>} from
 * @returns {Destination}
 */
export function locateReference(reference, from) {
  if (!reference.startsWith("kx:")) return { ...readPlace(), open: reference, from };
  const { view, q, kind, status, checkout } = readPlace();
  const filters = view === "knowledge" ? { q, kind, status, checkout } : {};
  return { view: "knowledge", ...filters, entry: reference, of: from };
}

/**
 * @param {string} root
 * @param {string} path
 */
export const formatFileReference = (root, path) =>
  `file:${`${root}/${path}`.replace(/[% ]/g, encodeURIComponent)}`;

/**
 * Splits a text, and replaces each reference in it with `reference(text)`.
 * @template T
 * @param {string} text
 * @param {(text: string) => T} reference
 */
const splitReferences = (text, reference, pattern = REFERENCE) =>
  text
    .split(pattern)
    .filter((part) => part !== undefined)
    .map((part, index) => (index % 2 ? reference(part) : part));

/**
 * Links the references in rendered Markdown, and its paths, which are relative to `folder`.
 * @param {HTMLElement} element
 * @param {Maybe<string>} from
 * @param {Maybe<string>} folder
 */
function linkReferences(element, from, folder) {
  /**
   * @param {HTMLAnchorElement} link
   * @param {string} reference
   */
  function pointAt(link, reference) {
    link.setAttribute("href", formatAddress(locateReference(reference, from)));
    link.dataset.reference = reference;
    return link;
  }

  /** @param {string} text */
  function makeLink(text) {
    const link = Object.assign(document.createElement("a"), { textContent: text });
    return pointAt(link, text.startsWith("[[") ? `kx:${text.slice(2, -2)}` : text);
  }

  for (const link of element.querySelectorAll("a")) {
    if (link.hasAttribute("href")) continue;
    const { title } = link;
    if (title.match(REFERENCE)?.index === 0) pointAt(link, title);
    else if (/^\/[^/][^:]*$/.test(title)) pointAt(link, `file:${title}`);
    else if (folder && /^[^/#:][^:]*$/.test(title)) pointAt(link, `file:${folder}/${title}`);
  }
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  for (const text of texts.filter((it) => REFERENCE_OR_WIKI_LINK.test(it.data))) {
    const parent = text.parentElement;
    const pattern = parent?.closest("code") ? REFERENCE : REFERENCE_OR_WIKI_LINK;
    if (!parent?.closest("a")) text.replaceWith(...splitReferences(text.data, makeLink, pattern));
  }
}

/** @param {{ to: string, class?: string } & Children} props */
export function Reference({ to, children, ...attributes }) {
  const place = locateReference(to, useContext(OriginContext));
  return html`<${Link} to=${place} ...${attributes}>${children ?? to}<//>`;
}

/** @param {string} text */
export const renderReferences = (text) =>
  splitReferences(text, (reference) => html`<${Reference} to=${reference} />`);

/**
 * Only for HTML that the server made from Markdown, which has no markup of its author's.
 * @param {{ rendered: string, folder?: string }} props
 */
export function Markdown({ rendered, folder }) {
  /** @type {Ref<HTMLElement>} */
  const element = useRef();
  const from = useContext(OriginContext);
  useLayoutEffect(() => {
    element.current.innerHTML = rendered;
    linkReferences(element.current, from, folder ?? from);
  }, [rendered, from, folder]);

  /** @param {ClickEvent} event */
  function onClick(event) {
    const reference = event.target.closest("a")?.dataset.reference;
    if (!reference || !isPlainClick(event)) return;
    event.preventDefault();
    navigate(locateReference(reference, from));
  }

  return html`<div class="markdown" ref=${element} onClick=${onClick}></div>`;
}
