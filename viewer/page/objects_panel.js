// The list of objects, and the settings of the chosen one.

import { SLIDERS } from "./arrangement.js";
import { el, hint, iconButton, section } from "./dom.js";
import { fieldFor } from "./fields.js";
import { fileName, formatCount } from "./format.js";
import { AXES, add, between, minus, parseVector, rounded, unit, vector } from "./vector.js";

/** @import { Field } from "./fields.js" */
/** @import { Overlay } from "./overlay.js" */
/** @import { Greeting, Row, Scene, SceneObject } from "./protocol.js" */
/** @import { Session } from "./session.js" */

const PLACE = ["position", "rotation", "scale"];
const ARM_PX = 70;

/** @type {(object: SceneObject) => boolean} */
const isSeen = ({ values }) => values.visible_to?.includes("camera") ?? true;

export class ObjectsPanel {
  #session;
  #root;
  #list = el("ul", { className: "list" });
  #editor;
  /** @type {Field[]} */
  #fields;
  /** @type {number | undefined} */
  #chosenId;
  /** @type {Map<number, string>} What saw each object before it was hidden here. */
  #seenBy = new Map();
  #listed = "";

  /**
   * @param {HTMLElement} root
   * @param {Session} session
   * @param {Greeting} greeting
   */
  constructor(root, session, { objectTable }) {
    this.#root = root;
    this.#session = session;
    /** @type {(rows: Row[]) => Field[]} */
    const fieldsOf = (rows) =>
      rows.map((row) => fieldFor(row, SLIDERS[row.name], (values) => session.edit(values, this.#chosenId ?? 0)));
    const place = fieldsOf(objectTable.filter((row) => PLACE.includes(row.name)));
    const others = fieldsOf(objectTable.filter((row) => !PLACE.includes(row.name)));
    this.#fields = [...place, ...others];
    this.#editor = el(
      "div",
      {},
      section("Place", true, ...place.map((field) => field.element)),
      section("Its own settings", false, ...others.map((field) => field.element)),
    );
    root.replaceChildren(this.#list, this.#editor);
  }

  get #chosen() {
    return this.#session.scene.objects.find((object) => object.id === this.#chosenId);
  }

  /** @param {Scene} scene */
  show({ objects, objectCount }) {
    const chosen = this.#chosen;
    this.#editor.hidden = !chosen;
    if (chosen) for (const field of this.#fields) field.show(chosen.values);
    // A list that was made anew while objects move could not be clicked.
    const listed = JSON.stringify([this.#chosenId, objectCount, objects.map((object) => [object.id, isSeen(object)])]);
    if (listed === this.#listed) return;
    this.#listed = listed;
    this.#list.replaceChildren(...objects.map((object) => this.#item(object)));
    if (objectCount > objects.length) this.#list.append(el("li", {}, hint(`and ${objectCount - objects.length} more`)));
    if (objectCount === 0) this.#list.append(el("li", {}, hint("The scene is empty.")));
  }

  /** @param {Overlay} overlay */
  draw(overlay) {
    const object = this.#chosen;
    if (!object?.bounds || this.#root.offsetParent === null) return;
    overlay.box(object.bounds);
    if (object.moves) return;
    const { camera } = this.#session.pilot;
    const centre = between(object.bounds.min, object.bounds.max, 0.5);
    const pixel = Math.abs(camera.metresPerPixel(camera.depthOf(centre)));
    const position = parseVector(object.values.position ?? "0,0,0");
    for (const axis of AXES) {
      const tip = add(centre, unit(axis), ARM_PX * pixel);
      overlay.lines([[centre, tip]], "thin");
      overlay.handle(tip, axis, (moved) => {
        const step = minus(moved, tip);
        this.#session.edit(
          { position: vector((i) => (i === axis ? rounded(position[i] + step[i], pixel) : position[i])).join() },
          object.id,
        );
      });
    }
  }

  /** @param {SceneObject} object */
  #item(object) {
    const { id, name, kind, count } = object;
    const session = this.#session;
    const latest = () => session.scene.objects.find((each) => each.id === id);
    const seen = isSeen(object);
    const choose = () => {
      this.#chosenId = this.#chosenId === id ? undefined : id;
      session.changed();
    };
    const toggle = () => {
      if (seen) this.#seenBy.set(id, latest()?.values.visible_to ?? "");
      session.edit({ visible_to: seen ? "none" : (this.#seenBy.get(id) ?? "") }, id);
    };
    const frame = () => {
      const bounds = latest()?.bounds;
      if (bounds) session.pilot.frame(bounds);
      session.wake();
    };
    return el(
      "li",
      { className: seen ? "" : "unseen" },
      el(
        "button",
        { type: "button", className: "name", title: name, ariaPressed: String(id === this.#chosenId), onclick: choose },
        el("span", {}, fileName(name)),
        el("span", { className: "hint" }, `${formatCount(count)} ${kind === "mesh" ? "triangles" : kind}`),
      ),
      iconButton("home", `Frame ${fileName(name)}`, frame),
      iconButton(seen ? "seen" : "unseen", `${seen ? "Hide" : "Show"} ${fileName(name)}`, toggle),
    );
  }
}
