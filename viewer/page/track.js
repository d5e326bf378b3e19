// A smooth path through keyframes, and its text for `simulate`.

import { scaled, turnBetween, vector } from "./vector.js";

/** @import { Camera, Stance } from "./camera.js" */
/** @import { Vector } from "./vector.js" */

/** @typedef {Stance & { seconds: number }} Key `seconds` is the time from the key before. */

const POSES_PER_SECOND = 30;

export class Track {
  /** @type {(Stance & { time: number })[]} */
  #keys = [];

  /** @param {Key[]} keys At least two. */
  constructor(keys) {
    for (const key of keys) {
      const last = this.#keys.at(-1);
      const yaw = last ? last.yaw + turnBetween(last.yaw, key.yaw) : key.yaw;
      this.#keys.push({ ...key, yaw, time: last ? last.time + key.seconds : 0 });
    }
    this.duration = this.#keys.at(-1)?.time ?? 0;
  }

  /**
   * A cubic through each two keys, whose slopes come from their neighbours. Where a value stops or turns back at a key
   * it has no slope there, so a level stretch stays level and the camera does not swing into the ground.
   * @param {number} time
   * @returns {Stance}
   */
  at(time) {
    const keys = this.#keys;
    const next = Math.min(Math.max(keys.findLastIndex((key) => key.time <= time) + 1, 1), keys.length - 1);
    const [before, from, to, after] = [keys[next - 2], keys[next - 1], keys[next], keys[next + 1]];
    if (!from || !to) throw new Error("A path needs two keyframes.");
    const span = to.time - from.time;
    const t = (time - from.time) / span;
    /** @param {(key: Stance) => number} read */
    const value = (read) => {
      const slope = (read(to) - read(from)) / span;
      /** @type {(other: number) => number} */
      const blended = (other) => (slope * other > 0 ? (2 * slope * other) / (slope + other) : 0);
      const start = before ? blended((read(from) - read(before)) / (from.time - before.time)) : slope;
      const end = after ? blended((read(after) - read(to)) / (after.time - to.time)) : slope;
      return read(from) + span * t * (slope * t * (3 - 2 * t) + (1 - t) * (start * (1 - t) - end * t));
    };
    return {
      eye: vector((i) => value((key) => key.eye[i])),
      yaw: value((key) => key.yaw),
      pitch: value((key) => key.pitch),
      distance: value((key) => key.distance),
    };
  }

  /**
   * TUM lines for a rig, whose x is forward, y left and z up.
   * @param {Camera} camera Any in the scene.
   */
  toTum(camera) {
    const steps = Math.max(Math.round(this.duration * POSES_PER_SECOND), 1);
    const lines = Array.from({ length: steps + 1 }, (_, step) => {
      const time = (this.duration * step) / steps;
      const { eye, forward, right, down } = camera.with(this.at(time));
      const turn = quaternion(forward, scaled(right, -1), scaled(down, -1));
      return [time.toFixed(6), ...eye.map((metres) => metres.toFixed(6)), ...turn.map((part) => part.toFixed(9))].join(
        " ",
      );
    });
    return `# time x y z qx qy qz qw\n${lines.join("\n")}\n`;
  }
}

/**
 * Of the rotation with these columns, as x, y, z, w. Each row below is the quaternion times four times one of its
 * parts, so the longest is the most precise.
 * @param {Vector} x
 * @param {Vector} y
 * @param {Vector} z
 */
function quaternion(x, y, z) {
  const [longest = []] = [
    [1 + x[0] - y[1] - z[2], y[0] + x[1], z[0] + x[2], y[2] - z[1]],
    [y[0] + x[1], 1 - x[0] + y[1] - z[2], z[1] + y[2], z[0] - x[2]],
    [z[0] + x[2], z[1] + y[2], 1 - x[0] - y[1] + z[2], x[1] - y[0]],
    [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]],
  ].sort((a, b) => Math.hypot(...b) - Math.hypot(...a));
  return longest.map((part) => part / Math.hypot(...longest));
}
