// The picture that is shown, and what it says of depth.

import { clamp } from "./vector.js";

/** @import { Camera } from "./camera.js" */
/** @import { Frame } from "./protocol.js" */
/** @import { Point } from "./vector.js" */

export class Shown {
  /**
   * @param {Frame} frame
   * @param {Camera} camera
   * @param {Float32Array} depths
   */
  constructor(frame, camera, depths) {
    this.frame = frame;
    this.camera = camera;
    this.depths = depths;
  }

  /**
   * Roughly the surface under a point, without asking the server.
   * @param {Point} point
   */
  surfaceAt(point) {
    const { size, setback } = this.camera.state;
    const [columns, rows] = this.frame.mapSize;
    const column = clamp(Math.floor((point[0] / size[0]) * columns), 0, columns - 1);
    const row = clamp(Math.floor((point[1] / size[1]) * rows), 0, rows - 1);
    const depth = this.depths[row * columns + column] ?? Infinity;
    return depth < Infinity ? this.camera.unproject(point, depth - setback) : undefined;
  }

  /** The depth within which a third of the surfaces in view lie. */
  nearDepth() {
    const hits = this.depths.filter((depth) => depth < Infinity).sort();
    return hits[Math.floor(hits.length / 3)];
  }
}

export class Screen {
  /** @type {Shown | undefined} */
  shown;
  /** @type {Map<number, Camera>} */
  #cameras = new Map();
  #canvas;
  #lastView = 0;
  #lastReceived = 0;
  #lastShown = 0;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
  }

  /**
   * @param {Camera} camera
   * @returns {number} The id that its frames will have.
   */
  expect(camera) {
    this.#cameras.set(++this.#lastView, camera);
    this.#cameras.delete(this.#lastView - 1000);
    return this.#lastView;
  }

  /**
   * @param {Frame} frame
   * @param {Uint8Array<ArrayBuffer>} data
   * @returns {Promise<Shown | undefined>} Nothing if a later frame has overtaken it.
   */
  async show(frame, data) {
    const number = ++this.#lastReceived;
    const camera = this.#cameras.get(frame.view);
    const depths = new Float32Array(data.buffer, data.byteOffset, frame.mapSize[0] * frame.mapSize[1]);
    const jpeg = new Blob([data.subarray(depths.byteLength)], { type: "image/jpeg" });
    const bitmap = await createImageBitmap(jpeg, { colorSpaceConversion: "none" });
    if (!camera || number < this.#lastShown) {
      bitmap.close();
      return undefined;
    }
    this.#lastShown = number;
    if (this.#canvas.width !== bitmap.width) this.#canvas.width = bitmap.width;
    if (this.#canvas.height !== bitmap.height) this.#canvas.height = bitmap.height;
    this.#canvas.getContext("bitmaprenderer", { alpha: false })?.transferFromImageBitmap(bitmap);
    this.shown = new Shown(frame, camera, depths);
    this.#canvas.dispatchEvent(new CustomEvent("shown", { detail: this.shown }));
    return this.shown;
  }
}
