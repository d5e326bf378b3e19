// What the page says in words.

import { el, heading, part } from "./dom.js";

const PATIENCE_MS = 1000;

/** @type {(text: string) => string} The server's messages are made to follow a colon; a name keeps its case. */
const sentence = (text) =>
  text.replace(/^(a|the|that|there|this|out) /, (word) => word.charAt(0).toUpperCase() + word.slice(1));

/**
 * Says something for a few seconds.
 * @param {string} text
 */
export function notify(text, bad = false) {
  const notice = el(
    "p",
    { className: bad ? "glass bad passing" : "glass passing", role: bad ? "alert" : null },
    sentence(text),
  );
  document.querySelector("#notices .passing")?.remove();
  part("notices").append(notice);
  setTimeout(() => notice.remove(), bad ? 8000 : 3500);
}

/** The line that stays for as long as something is wrong, or slow. */
export class Status {
  #trouble = "";
  /** @type {Map<string, number>} Timers. */
  #awaited = new Map();
  /** @type {Set<string>} */
  #late = new Set();

  /** @param {string} text Empty once it is over. */
  trouble(text) {
    this.#trouble = text;
    if (text) this.expect("picture", false);
    this.#show();
  }

  /**
   * @param {"picture" | "answer"} what
   * @param {boolean} expected
   */
  expect(what, expected) {
    clearTimeout(this.#awaited.get(what));
    this.#late.delete(what);
    const becomeLate = () => {
      this.#late.add(what);
      this.#show();
    };
    if (expected) this.#awaited.set(what, setTimeout(becomeLate, PATIENCE_MS));
    this.#show();
  }

  #show() {
    const text = sentence(this.#trouble) || (this.#late.size > 0 ? "Rendering…" : "");
    const line = part("status");
    if (line.textContent !== text)
      Object.assign(line, { hidden: !text, textContent: text, className: this.#trouble ? "glass bad" : "glass" });
  }
}

/**
 * @param {string} title
 * @param {HTMLElement[]} content
 */
export function showDialog(title, ...content) {
  const dialog = /** @type {HTMLDialogElement} */ (part("dialog"));
  dialog.replaceChildren(
    heading(title, () => dialog.close()),
    ...content,
  );
  dialog.showModal();
}
