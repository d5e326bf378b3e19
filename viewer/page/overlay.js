// Lines, labels and handles over the picture. They are drawn anew for each one, through the camera that took it.

import { svg } from "./dom.js";
import { AXES, between, dot, minus, unit, vector } from "./vector.js";

/** @import { Camera } from "./camera.js" */
/** @import { Box } from "./protocol.js" */
/** @import { Axis, Point, Vector } from "./vector.js" */

export class Overlay {
  #root;
  /** @type {Camera | undefined} */
  #camera;
  /** @type {{ point: Point, position: Vector, axis: Axis, move: (position: Vector) => void }[]} */
  #handles = [];

  /** @param {Element} root */
  constructor(root) {
    this.#root = root;
  }

  /** @param {Camera} camera */
  start(camera) {
    this.#camera = camera;
    this.#handles = [];
    this.#root.replaceChildren();
  }

  /**
   * @param {[Vector, Vector][]} segments
   * @param {string} style
   */
  lines(segments, style = "") {
    const camera = this.#camera;
    if (!camera) return;
    const steps = segments.map(([a, b]) => {
      const [depthA, depthB] = [camera.depthOf(a) - camera.nearest, camera.depthOf(b) - camera.nearest];
      if (depthA < 0 && depthB < 0) return "";
      const cut = between(a, b, depthA / (depthA - depthB));
      return `M${camera.project(depthA < 0 ? cut : a)}L${camera.project(depthB < 0 ? cut : b)}`;
    });
    const d = steps.join("");
    this.#root.append(svg("path", { d, class: `${style} under` }), svg("path", { d, class: style }));
  }

  /** @param {Box} box */
  box({ min, max }) {
    /** @type {(bits: number) => Vector} */
    const corner = (bits) => vector((i) => ((bits >> i) & 1 ? max[i] : min[i]));
    /** @type {[Vector, Vector][]} */
    const edges = [];
    for (let bits = 0; bits < 8; ++bits) {
      for (const axis of AXES) if (!((bits >> axis) & 1)) edges.push([corner(bits), corner(bits | (1 << axis))]);
    }
    this.lines(edges, "thin");
  }

  /** @param {Camera} camera */
  frustum(camera) {
    const { size, distance } = camera.state;
    /** @type {(corner: number, depth: number) => Vector} */
    const at = (corner, depth) => camera.unproject([(corner + 1) & 2 ? size[0] : 0, corner & 2 ? size[1] : 0], depth);
    const depth = distance / 3;
    this.lines(
      [0, 1, 2, 3].flatMap((corner) => [
        [at(corner, 0), at(corner, depth)],
        [at(corner, depth), at(corner + 1, depth)],
      ]),
    );
    this.dot(camera.eye);
  }

  /** @param {Vector} position */
  dot(position, style = "", radius = 4.5) {
    const point = this.#pointOf(position);
    if (point) this.#root.append(svg("circle", { cx: point[0], cy: point[1], r: radius, class: style }));
  }

  /**
   * @param {Vector} position
   * @param {string} text
   */
  label(position, text) {
    const point = this.#pointOf(position);
    if (point) this.#root.append(svg("text", { x: point[0], y: point[1] - 11 }, text));
  }

  /**
   * Something to drag along one of the world's axes.
   * @param {Vector} position
   * @param {Axis} axis
   * @param {(position: Vector) => void} move
   */
  handle(position, axis, move) {
    const point = this.#pointOf(position);
    if (point) this.#handles.push({ point, position, axis, move });
    this.dot(position, `axis${axis}`, 7);
  }

  /**
   * @param {Point} start
   * @param {number} reach In pixels.
   * @returns {((point: Point) => void) | undefined} What drags the handle there, if there is one.
   */
  grab(start, reach) {
    /** @type {(handle: { point: Point }) => number} */
    const away = ({ point }) => Math.hypot(point[0] - start[0], point[1] - start[1]);
    const [handle] = this.#handles.filter((each) => away(each) < reach).sort((a, b) => away(a) - away(b));
    const camera = this.#camera;
    if (!handle || !camera) return undefined;
    /** @type {(point: Point) => number} Where along the axis a pixel's ray passes nearest. */
    const along = (point) => {
      const origin = camera.unproject(point, 0);
      const ray = minus(camera.unproject(point, 1), origin);
      const [offset, cosine] = [minus(origin, handle.position), dot(ray, unit(handle.axis))];
      const slant = Math.max(dot(ray, ray) - cosine * cosine, 0.01);
      return (offset[handle.axis] * dot(ray, ray) - dot(offset, ray) * cosine) / slant;
    };
    return (point) =>
      handle.move(vector((i) => handle.position[i] + (i === handle.axis ? along(point) - along(start) : 0)));
  }

  /** @param {Vector} position */
  #pointOf(position) {
    const camera = this.#camera;
    return camera && camera.depthOf(position) > camera.nearest ? camera.project(position) : undefined;
  }
}
