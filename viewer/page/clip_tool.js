// The scene's clip_box, with a handle on each face, and a slider for those that are out of view.

import { button, buttonRow, el, hint } from "./dom.js";
import { labelled, rangeControl, vectorControl } from "./fields.js";
import { AXES, between, distance, parseVector, rounded, vector } from "./vector.js";

/** @import { Box } from "./protocol.js" */
/** @import { Session } from "./session.js" */
/** @import { Tool } from "./toolbar.js" */
/** @import { Axis } from "./vector.js" */

const SIDES = /** @type {const} */ (["min", "max"]);

/** @implements {Tool} */
export class ClipTool {
  #session;
  #min = vectorControl("Min", (text) => this.#session.edit({ clip_box: `${text},${this.#box().max}` }));
  #max = vectorControl("Max", (text) => this.#session.edit({ clip_box: `${this.#box().min},${text}` }));
  #sliders = AXES.map((axis) => {
    const name = "xyz".charAt(axis);
    const ends = SIDES.map((side) =>
      rangeControl(`${name} ${side} slider`, (share) => {
        const { min, max } = this.#whole();
        this.#moveFace(side, axis, rounded(between(min, max, share)[axis], (max[axis] - min[axis]) / 1000));
      }),
    );
    const pair = el("div", { className: `pair axis${axis}` }, ...ends.map((end) => end.input));
    return { axis, ends, element: labelled(name, { inputs: [pair] }) };
  });
  #remove = button("Show everything", () => this.#session.edit({ clip_box: "" }));
  element = el(
    "div",
    {},
    hint("Drag a face of the box. What lies outside is cut away, for the lidar too."),
    el("div", {}, ...this.#sliders.map((slider) => slider.element)),
    labelled("Min", this.#min),
    labelled("Max", this.#max),
    buttonRow(this.#remove),
  );

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  update() {
    const [box, { min, max }] = [this.#box(), this.#whole()];
    this.#min.show(`${box.min}`);
    this.#max.show(`${box.max}`);
    for (const { axis, ends } of this.#sliders) {
      for (const [i, side] of SIDES.entries()) ends[i]?.show((box[side][axis] - min[axis]) / (max[axis] - min[axis]));
    }
    this.#remove.disabled = !this.#session.scene.values.clip_box;
  }

  /** @type {Tool["draw"]} */
  draw(overlay, open) {
    if (!open) return;
    const box = this.#box();
    const centre = between(box.min, box.max, 0.5);
    const { camera } = this.#session.pilot;
    overlay.box(box);
    for (const axis of AXES) {
      for (const side of SIDES) {
        const face = vector((i) => (i === axis ? box[side][i] : centre[i]));
        const pixel = Math.abs(camera.metresPerPixel(camera.depthOf(face)));
        overlay.handle(face, axis, (position) => this.#moveFace(side, axis, rounded(position[axis], pixel)));
      }
    }
  }

  /**
   * @param {"min" | "max"} side
   * @param {Axis} axis
   * @param {number} metres
   */
  #moveFace(side, axis, metres) {
    const { min, max } = this.#box();
    const corners =
      side === "min"
        ? [min.with(axis, Math.min(metres, max[axis])), max]
        : [min, max.with(axis, Math.max(metres, min[axis]))];
    this.#session.edit({ clip_box: `${corners}` });
  }

  /** @returns {Box} */
  #box() {
    const { clip_box } = this.#session.scene.values;
    return clip_box ? { min: parseVector(clip_box), max: parseVector(clip_box, 3) } : this.#whole();
  }

  /** @returns {Box} A little more than the scene. */
  #whole() {
    const { min, max } = this.#session.scene.bounds ?? { min: vector(() => 0), max: vector(() => 0) };
    const margin = distance(min, max) / 100 || 1;
    return {
      min: vector((i) => rounded(min[i] - margin, margin / 2)),
      max: vector((i) => rounded(max[i] + margin, margin / 2)),
    };
  }
}
