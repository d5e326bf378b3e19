// Coordinates of a point, and distances along a line of points.

import { button, buttonRow, el, hint, table } from "./dom.js";
import { formatLength } from "./format.js";
import { notify } from "./notices.js";
import { between, distance, dot, minus } from "./vector.js";

/** @import { Overlay } from "./overlay.js" */
/** @import { Session } from "./session.js" */
/** @import { Tool } from "./toolbar.js" */
/** @import { Vector } from "./vector.js" */

/** @implements {Tool} */
export class PointTool {
  element = el("div", {}, hint("Click a surface for its coordinates."));
  /** @type {Vector | undefined} */
  #position;

  /** @type {NonNullable<Tool["take"]>} */
  take({ position, label }) {
    this.#position = position;
    const [x = "", y = "", z = ""] = position.map((metres) => metres.toFixed(3));
    const copy = async () => {
      if (!navigator.clipboard) throw new Error("This address has no clipboard. Select the numbers and copy them.");
      await navigator.clipboard.writeText(`${x},${y},${z}`);
      notify("Copied.");
    };
    this.element.replaceChildren(
      table({ x: `${x} m`, y: `${y} m`, z: `${z} m`, Label: `${label}` }),
      buttonRow(button("Copy", copy)),
    );
  }

  /** @type {Tool["draw"]} */
  draw(overlay, open) {
    if (open && this.#position) overlay.dot(this.#position);
  }
}

/** @implements {Tool} */
export class MeasureTool {
  element = el("div");
  /** @type {Vector[]} */
  #points = [];
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.#set([]);
  }

  /** @type {NonNullable<Tool["take"]>} */
  take({ position }) {
    this.#set([...this.#points, position]);
  }

  /** @param {Overlay} overlay */
  draw(overlay) {
    const legs = this.#legs();
    if (legs.length > 0) overlay.lines(legs);
    for (const point of this.#points) overlay.dot(point);
    for (const [a, b] of legs) overlay.label(between(a, b, 0.5), formatLength(distance(a, b)));
  }

  /** @returns {[Vector, Vector][]} */
  #legs() {
    return this.#points.slice(1).map((point, i) => [this.#points[i] ?? point, point]);
  }

  /** @param {Vector[]} points */
  #set(points) {
    this.#points = points;
    const legs = this.#legs();
    const [first, last] = [points[0], points.at(-1)];
    this.element.replaceChildren(
      hint(first ? "Click the next point." : "Click two or more points to measure along them."),
    );
    if (first && last && legs.length > 0) {
      const rise = dot(minus(last, first), this.#session.scene.level.up);
      const level = Math.sqrt(Math.max(distance(first, last) ** 2 - rise ** 2, 0));
      this.element.replaceChildren(
        el("output", { ariaLabel: "Length" }, formatLength(legs.reduce((sum, [a, b]) => sum + distance(a, b), 0))),
        table({
          ...(legs.length > 1 && { "End to end": formatLength(distance(first, last)) }),
          Horizontal: formatLength(level),
          Vertical: formatLength(Math.abs(rise)),
        }),
      );
    }
    if (first)
      this.element.append(
        buttonRow(
          button("Undo", () => this.#set(points.slice(0, -1))),
          button("Clear", () => this.#set([])),
        ),
      );
    this.#session.changed();
  }
}
