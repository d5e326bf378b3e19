import { add, clamp, cross, dot, minus, RADIANS, rounded, scaled, vector } from "./vector.js";

/** @import { Level, View } from "./protocol.js" */
/** @import { Point, Vector } from "./vector.js" */

/**
 * @typedef {object} Stance
 * @property {Vector} eye
 * @property {number} yaw A compass bearing, in degrees.
 * @property {number} pitch Degrees above the horizon.
 * @property {number} distance To the point that it orbits.
 */

/**
 * @typedef {object} Lens
 * @property {Level} level
 * @property {Point} size
 * @property {number} fov Horizontal, but of a square of the same area if the picture is upright.
 * @property {number} near
 * @property {number} setback Above 0 it is orthographic, and sees from so far behind its eye.
 */

const MOST_PIXELS = 3840 * 2160;

/** An upright camera. It never changes, so a picture can keep the one that took it. */
export class Camera {
  /** @param {Stance & Lens} state */
  constructor(state) {
    this.state = { ...state, pitch: clamp(state.pitch, -89.9, 89.9) };
    const { eye, yaw, pitch, distance, level, size, fov } = this.state;
    this.eye = eye;
    this.ahead = add(scaled(level.north, Math.cos(yaw * RADIANS)), level.east, Math.sin(yaw * RADIANS));
    this.forward = add(scaled(this.ahead, Math.cos(pitch * RADIANS)), level.up, Math.sin(pitch * RADIANS));
    this.right = cross(this.ahead, level.up);
    this.down = cross(this.forward, this.right);
    this.target = add(eye, this.forward, distance);
    this.focal = Math.max(size[0], Math.sqrt(size[0] * size[1])) / 2 / Math.tan((fov * RADIANS) / 2);
  }

  /** @param {Partial<Stance & Lens>} changes */
  with(changes) {
    return new Camera({ ...this.state, ...changes });
  }

  /** @param {Vector} direction */
  facing(direction) {
    const { east, north, up } = this.state.level;
    const [x, y, z] = [dot(direction, east), dot(direction, north), dot(direction, up)];
    return this.with({ yaw: Math.atan2(x, y) / RADIANS, pitch: Math.atan2(z, Math.hypot(x, y)) / RADIANS });
  }

  /**
   * @param {Vector} target
   * @param {number} distance
   */
  orbiting(target, distance = this.state.distance) {
    return this.with({ eye: add(target, this.forward, -distance), distance });
  }

  /** @param {Vector} position */
  depthOf(position) {
    return dot(minus(position, this.eye), this.forward);
  }

  /** @param {number} depth */
  metresPerPixel(depth) {
    return (this.state.setback > 0 ? this.state.distance : depth) / this.focal;
  }

  /** The least depth that it sees. */
  get nearest() {
    return this.state.near - this.state.setback;
  }

  /**
   * @param {Vector} position
   * @returns {Point}
   */
  project(position) {
    const offset = scaled(minus(position, this.eye), 1 / this.metresPerPixel(this.depthOf(position)));
    return [this.state.size[0] / 2 + dot(offset, this.right), this.state.size[1] / 2 + dot(offset, this.down)];
  }

  /**
   * @param {Point} point
   * @param {number} depth
   */
  unproject([x, y], depth) {
    const aside = add(scaled(this.right, x - this.state.size[0] / 2), this.down, y - this.state.size[1] / 2);
    return add(add(this.eye, this.forward, depth), aside, this.metresPerPixel(depth));
  }

  /**
   * Its numbers are no longer than they need be, since they appear in commands and scene files.
   * @returns {View}
   */
  view() {
    const { size, distance, setback, near } = this.state;
    const density = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / size[0] / size[1]));
    const step = Math.min(distance / 1e5, 1e-3);
    const eye = add(this.eye, this.forward, -setback);
    return {
      eye: vector((i) => rounded(eye[i], step)),
      target: vector((i) => rounded(this.target[i], step)),
      size: [Math.max(Math.round(size[0] * density), 1), Math.max(Math.round(size[1] * density), 1)],
      fov: rounded((2 * Math.atan(size[0] / 2 / this.focal)) / RADIANS, 1e-3),
      width: setback > 0 ? rounded(size[0] * this.metresPerPixel(distance), step) : 0,
      near,
    };
  }
}
