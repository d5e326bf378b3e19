// Elements are made from nodes and text, never from markup, so a name stays text whatever it holds.

import { ICONS } from "./icons.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {string} id Of an element of index.html. */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(text: string, onclick: () => unknown) => HTMLButtonElement} */
export const button = (text, onclick) => el("button", { type: "button", onclick }, text);

/** @type {(icon: keyof typeof ICONS, name: string, onclick: () => unknown, key?: string) => HTMLButtonElement} */
export const iconButton = (icon, name, onclick, key) =>
  el(
    "button",
    { type: "button", ariaLabel: name, title: key ? `${name} (${key})` : name, onclick },
    svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d: ICONS[icon] })),
  );

/** @type {(...buttons: HTMLElement[]) => HTMLElement} */
export const buttonRow = (...buttons) => el("div", { className: "buttons" }, ...buttons);

/** @type {(text: string) => HTMLElement} */
export const hint = (text) => el("p", { className: "hint" }, text);

/** @type {(command: string) => HTMLElement} Lines break between its words, not at their hyphens. */
export const code = (command) =>
  el("code", {}, ...command.split(/( )/).map((word) => (word === " " ? word : el("span", {}, word))));

/** @type {(title: string, close: () => void) => HTMLElement} */
export const heading = (title, close) =>
  el("div", { className: "heading" }, el("h2", {}, title), iconButton("close", "Close", close));

/** @type {(title: string, open: boolean, ...content: HTMLElement[]) => HTMLDetailsElement} */
export const section = (title, open, ...content) => el("details", { open }, el("summary", {}, title), ...content);

/** @type {(rows: Record<string, string>) => HTMLElement} */
export const table = (rows) =>
  el("dl", {}, ...Object.entries(rows).flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));

/**
 * Marks one of a set of buttons as the chosen one.
 * @template Key
 * @param {Map<Key, HTMLElement>} buttons
 * @param {Key | undefined} chosen
 */
export function press(buttons, chosen) {
  for (const [key, each] of buttons) each.ariaPressed = String(key === chosen);
}

/**
 * @param {string} name
 * @param {BlobPart} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
