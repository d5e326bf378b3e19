// Moves the camera. Inputs add to what is still to be done, and each tick does a share of that, which smooths them.

import { add, between, clamp, distance, dot, minus, scaled, turnBetween } from "./vector.js";

/** @import { Camera } from "./camera.js" */
/** @import { Box } from "./protocol.js" */
/** @import { Screen } from "./screen.js" */
/** @import { Point, Vector } from "./vector.js" */

/** @typedef {"orbit" | "fly" | "walk"} Gait */

const DRAG_S = 0.035;
const ZOOM_S = 0.07;
const GLIDE_S = 0.45;
const ORBIT_DEGREES = 240; // For a drag across the shorter side.

export class Pilot {
  /** @type {Gait} */
  gait = "orbit";
  /** @type {Vector} Right, up and forward, each from -1 to 1, or more when hurrying. */
  thrust = [0, 0, 0];
  speed = 1;
  eyeHeight = 1.7;
  sceneSize = 1;
  /** @type {((seconds: number) => Camera | undefined) | undefined} Leads the camera until it gives nothing. */
  guide;

  #screen;
  #rest = { yaw: 0, pitch: 0, right: 0, down: 0, zoom: 0 };
  /** @type {Vector} */
  #velocity = [0, 0, 0];
  /** @type {Vector} The point that zooming and panning hold on to. */
  #anchor = [0, 0, 0];
  #reach = 1;

  /**
   * @param {Camera} camera
   * @param {Screen} screen
   */
  constructor(camera, screen) {
    this.camera = camera;
    this.#screen = screen;
  }

  /**
   * A gesture starts.
   * @param {Point} point
   */
  grab(point) {
    this.guide = undefined;
    const { camera } = this;
    const surface = this.#screen.shown?.surfaceAt(point);
    const depth = surface ? camera.depthOf(surface) : camera.state.distance;
    this.#anchor = camera.unproject(point, Math.max(depth, camera.nearest));
    // After much panning, the point that it orbits may have left the surface.
    const middle = this.#surfaceInMiddle();
    const ahead = middle && camera.state.setback === 0 ? camera.depthOf(middle) : 0;
    if (ahead > 0 && Math.abs(Math.log2(ahead / camera.state.distance)) > 1)
      this.camera = camera.with({ distance: ahead });
  }

  /** @param {Point} drag */
  turn([x, y]) {
    const { size } = this.camera.state;
    const degrees = this.gait === "orbit" ? ORBIT_DEGREES / Math.min(...size) : 100 / this.camera.focal;
    this.#rest.yaw += x * degrees;
    this.#rest.pitch -= y * degrees;
  }

  /** @param {Point} drag */
  pan([x, y]) {
    const metres = this.camera.metresPerPixel(this.camera.depthOf(this.#anchor));
    this.#rest.right -= x * metres;
    this.#rest.down -= y * metres;
  }

  /** @param {number} factor Of the distance to the point that was grabbed. */
  zoom(factor) {
    this.#rest.zoom += Math.log(factor);
  }

  /** @param {Camera} goal */
  glideTo(goal) {
    const from = this.camera;
    const { yaw, pitch, distance } = from.state;
    let done = 0;
    this.#rest = { yaw: 0, pitch: 0, right: 0, down: 0, zoom: 0 };
    this.guide = (seconds) => {
      if (done === 1) return undefined;
      done = matchMedia("(prefers-reduced-motion)").matches ? 1 : Math.min(done + seconds / GLIDE_S, 1);
      const share = done * done * (3 - 2 * done);
      return this.camera
        .with({
          yaw: yaw + turnBetween(yaw, goal.state.yaw) * share,
          pitch: pitch + (goal.state.pitch - pitch) * share,
        })
        .orbiting(between(from.target, goal.target, share), distance + (goal.state.distance - distance) * share);
    };
  }

  /**
   * Goes to a point of a surface: to orbit it from nearer, or to stand on it.
   * @param {Vector} position
   */
  focus(position) {
    const { camera } = this;
    if (this.gait === "walk") {
      const eye = add(position, camera.state.level.up, this.eyeHeight);
      this.glideTo(camera.with({ eye, pitch: -5, distance: 3 * this.eyeHeight }));
    } else if (camera.state.setback > 0) {
      this.glideTo(camera.orbiting(position, camera.state.distance / 2));
    } else {
      const away = Math.max(distance(position, camera.eye) / 2, 10 * camera.state.near);
      this.glideTo(camera.facing(minus(position, camera.eye)).orbiting(position, away));
    }
  }

  /** @param {Box} box */
  frame({ min, max }) {
    const { focal, state } = this.camera;
    const away = (distance(min, max) * 1.1 * focal) / Math.min(...state.size);
    this.glideTo(this.camera.orbiting(between(min, max, 0.5), Math.max(away, 10 * state.near)));
  }

  /** @param {Gait} gait */
  setGait(gait) {
    const starts = gait === "walk" && this.gait !== "walk";
    this.gait = gait;
    const ground = this.#surfaceInMiddle() ?? this.camera.target;
    const above = dot(minus(this.camera.eye, ground), this.camera.state.level.up);
    if (starts && above > 2 * this.eyeHeight) this.focus(ground);
  }

  /**
   * @param {number} seconds
   * @returns {boolean} Whether it has more to do.
   */
  tick(seconds) {
    const before = this.camera;
    if (Math.hypot(...this.thrust) > 0) this.guide = undefined;
    const guided = this.guide?.(seconds);
    if (guided) {
      this.camera = guided;
      return true;
    }
    this.guide = undefined;
    this.#turn(seconds);
    this.#slide(seconds);
    this.#drive(seconds);
    if (this.gait === "walk") this.#followGround(seconds);
    return this.camera !== before;
  }

  #surfaceInMiddle() {
    const [width, height] = this.camera.state.size;
    return this.#screen.shown?.surfaceAt([width / 2, height / 2]);
  }

  /**
   * A share of what is left of one motion, or all of it once that is under `least`.
   * @param {"yaw" | "pitch" | "right" | "down" | "zoom"} name
   * @param {number} share
   * @param {number} least
   */
  #take(name, share, least) {
    const step = this.#rest[name] * (Math.abs(this.#rest[name]) < least ? 1 : 1 - Math.exp(-share));
    this.#rest[name] -= step;
    return step;
  }

  /** @param {number} seconds */
  #turn(seconds) {
    const { state, target } = this.camera;
    const [yaw, pitch] = [this.#take("yaw", seconds / DRAG_S, 0.05), this.#take("pitch", seconds / DRAG_S, 0.05)];
    if (yaw === 0 && pitch === 0) return;
    const turned = this.camera.with({ yaw: state.yaw + yaw, pitch: state.pitch + pitch });
    this.camera = this.gait === "orbit" ? turned.orbiting(target) : turned;
  }

  /** @param {number} seconds */
  #slide(seconds) {
    const { camera } = this;
    const { near, level, setback } = camera.state;
    const pixel = camera.metresPerPixel(camera.state.distance) / 2;
    const [right, down] = [this.#take("right", seconds / DRAG_S, pixel), this.#take("down", seconds / DRAG_S, pixel)];
    const zoom = this.#take("zoom", seconds / ZOOM_S, 0.002);
    if (right === 0 && down === 0 && zoom === 0) return;
    const away = setback > 0 ? camera.state.distance : distance(camera.eye, this.#anchor);
    const factor = clamp(Math.exp(zoom), Math.min((5 * near) / away, 1), Math.max((100 * this.sceneSize) / away, 1));
    const aside = add(scaled(camera.right, right), camera.down, down);
    const step = add(aside, minus(camera.eye, this.#anchor), factor - 1);
    this.#anchor = add(this.#anchor, aside);
    this.camera = camera.with({
      eye: add(camera.eye, this.gait === "walk" ? add(step, level.up, -dot(step, level.up)) : step),
      distance: Math.max(camera.state.distance * factor, 5 * near),
    });
  }

  /** @param {number} seconds */
  #drive(seconds) {
    this.#velocity = between(this.#velocity, this.thrust, 1 - Math.exp(-seconds / 0.08));
    if (Math.hypot(...this.#velocity, ...this.thrust) < 0.02) {
      this.#velocity = [0, 0, 0];
      this.#reach = 0;
      return;
    }
    // A flight is as fast as what it sees is far, so that one speed serves a room and a city.
    const { camera } = this;
    const far = camera.state.setback > 0 ? undefined : this.#screen.shown?.nearDepth();
    const reach = Math.max(far ?? camera.state.distance, this.eyeHeight);
    this.#reach = this.#reach > 0 ? this.#reach + (reach - this.#reach) * Math.min(3 * seconds, 1) : reach;
    const walks = this.gait === "walk";
    const [right, up, forward] = scaled(
      this.#velocity,
      seconds * this.speed * (walks ? 1.5 * this.eyeHeight : 0.6 * this.#reach),
    );
    const level = add(scaled(camera.right, right), camera.state.level.up, up);
    this.camera = camera.with({
      eye: add(add(camera.eye, level), this.gait === "fly" ? camera.forward : camera.ahead, forward),
    });
  }

  /** @param {number} seconds */
  #followGround(seconds) {
    const shown = this.#screen.shown;
    if (shown?.frame.drop === undefined || this.thrust[1] !== 0) return;
    const { eye, state } = this.camera;
    const rise = dot(minus(shown.camera.eye, eye), state.level.up) + this.eyeHeight - shown.frame.drop;
    if (Math.abs(rise) < this.eyeHeight / 100) return;
    this.camera = this.camera.with({ eye: add(eye, state.level.up, rise * (1 - Math.exp(-seconds / 0.1))) });
  }
}
