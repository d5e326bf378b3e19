// What the parts of the page share: the scene as last described, the camera, and the way to the server.

import { Camera } from "./camera.js";
import { notify } from "./notices.js";
import { Pilot } from "./pilot.js";
import { between, distance, rounded } from "./vector.js";

/** @import { Lens } from "./camera.js" */
/** @import { Link } from "./link.js" */
/** @import { Mode, Scene, Values, View } from "./protocol.js" */
/** @import { Screen } from "./screen.js" */
/** @import { Point } from "./vector.js" */

export class Session {
  /** @type {Mode} */
  mode = "color";
  /** @type {Camera | undefined} The one whose culling is shown. */
  subject;
  /** Something that the panels or the overlay show has changed. */
  changed = () => {};

  /** @type {Map<number | undefined, Values>} Edits that wait for the one before them, by object. */
  #edits = new Map();
  #editing = false;
  #awake = false;
  #tickedAt = 0;
  #placed = false;
  /** @type {Camera | undefined} */
  #sent;
  /** @type {number | undefined} */
  #clockStart;

  /**
   * @param {Link} link
   * @param {Screen} screen
   * @param {Scene} scene
   * @param {Pick<Lens, "size" | "fov">} lens
   */
  constructor(link, screen, scene, lens) {
    this.link = link;
    this.screen = screen;
    this.scene = scene;
    const stance = { yaw: 0, pitch: 0, distance: 1 };
    this.pilot = new Pilot(
      new Camera({ ...stance, ...lens, eye: [0, 0, 0], level: scene.level, near: 0.01, setback: 0 }),
      screen,
    );
    this.describe(scene);
    this.#fitWalker();
  }

  /** @param {Scene} scene */
  describe(scene) {
    const turned = `${scene.level.up}` !== `${this.scene.level.up}`;
    const filled = scene.bounds && !this.scene.bounds;
    this.scene = scene;
    this.pilot.sceneSize = (scene.bounds && distance(scene.bounds.min, scene.bounds.max)) || 1;
    if (filled) this.#fitWalker();
    if (turned) this.changeLens({ level: scene.level });
    if (turned || filled) this.goHome();
    this.changed();
  }

  /** @returns {View} */
  view(camera = this.pilot.camera) {
    return {
      ...camera.view(),
      mode: this.mode,
      subject: this.subject?.view(),
      clock: this.#clockStart === undefined ? 0 : Math.round(performance.now() - this.#clockStart) / 1000,
      eyeHeight: this.pilot.gait === "walk" && !this.subject ? this.pilot.eyeHeight : 0,
    };
  }

  /** Ticks until the camera rests. */
  wake() {
    if (this.#awake) return;
    this.#awake = true;
    this.#tickedAt = performance.now() - 1000 / 60;
    // The first step of a movement does not wait for the display.
    queueMicrotask(() => this.#tick());
  }

  /** Asks for a picture even if the camera has not moved. */
  refresh() {
    this.#sent = undefined;
    this.wake();
  }

  /** @param {Partial<Lens>} changes */
  changeLens(changes) {
    this.pilot.camera = this.pilot.camera.with(changes);
    this.wake();
  }

  /**
   * Culling cannot be seen from the camera that it is for, so that one stays behind while the view steps back and up.
   * @param {Mode} mode
   */
  setMode(mode) {
    const { pilot, subject } = this;
    if (mode === this.mode) return;
    this.mode = mode;
    this.subject = mode === "culled" ? pilot.camera : undefined;
    if (subject) pilot.glideTo(subject);
    if (this.subject) {
      const { yaw, pitch, distance } = pilot.camera.state;
      const away = Math.max(2.5 * distance, pilot.sceneSize / 2);
      pilot.glideTo(
        pilot.camera
          .with({ yaw: yaw + 40, pitch: Math.min(pitch - 15, -40) })
          .orbiting(between(pilot.camera.eye, pilot.camera.target, 0.5), away),
      );
    }
    this.refresh();
  }

  /** @param {boolean} on */
  setOrthographic(on) {
    this.changeLens({ setback: on ? 2 * this.pilot.sceneSize : 0 });
    this.changed();
  }

  /** @param {boolean} on */
  runClock(on) {
    this.#clockStart = on ? performance.now() : undefined;
    this.refresh();
  }

  async goHome() {
    const view = this.pilot.camera.with({ setback: 0 }).view();
    // The bars cover the top and the bottom.
    view.size[1] = Math.ceil(view.size[1] * 0.8);
    const { eye, forward, target, near } = await this.link.ask("home", { view });
    const { bounds } = this.scene;
    const camera = this.pilot.camera.with({ eye, near }).facing(forward);
    const ahead = camera.depthOf(target ?? (bounds ? between(bounds.min, bounds.max, 0.5) : eye));
    const home = camera.with({ distance: ahead > near ? ahead : this.pilot.sceneSize });
    if (this.#placed) this.pilot.glideTo(home);
    this.pilot.camera = this.#placed ? this.pilot.camera.with({ near }) : home;
    this.#placed = true;
    this.wake();
  }

  /** After a connection is made. */
  resume() {
    if (this.#placed) this.refresh();
    else this.goHome();
  }

  /**
   * The surface under a point of the picture that is shown.
   * @param {Point} point
   */
  async pick([x, y]) {
    const camera = this.screen.shown?.camera ?? this.pilot.camera;
    const [width, height] = camera.state.size;
    return (await this.link.ask("pick", { view: this.view(camera), place: [x / width, y / height] })).hit;
  }

  /**
   * One edit is under way at a time, so a slider that outruns the renderer skips values.
   * @param {Values} values
   * @param {number} [object] Otherwise the scene's own.
   */
  async edit(values, object) {
    this.#edits.set(object, { ...this.#edits.get(object), ...values });
    if (this.#editing) return;
    this.#editing = true;
    for (const [object, values] of this.#edits) {
      this.#edits.delete(object);
      await this.link.ask("edit", { object, values }).catch((error) => notify(error.message, true));
    }
    this.#editing = false;
    this.changed();
  }

  /** Whether the scene's description may lag behind this page's edits. */
  get editing() {
    return this.#editing;
  }

  /** A model of a thing is not walked at a person's height. */
  #fitWalker() {
    this.pilot.eyeHeight = Math.min(1.7, rounded(this.pilot.sceneSize / 5, this.pilot.sceneSize / 100));
  }

  #tick() {
    const now = performance.now();
    const runs = this.#clockStart !== undefined;
    const moves = this.pilot.tick(Math.min(now - this.#tickedAt, 200) / 1000);
    const { camera } = this.pilot;
    this.#tickedAt = now;
    if (this.#placed && (camera !== this.#sent || runs)) {
      this.link.send({ ...this.view(), type: "view", id: this.screen.expect(camera) });
      this.#sent = camera;
    }
    this.#awake = moves || runs || Math.hypot(...this.pilot.thrust) > 0;
    if (this.#awake) requestAnimationFrame(() => this.#tick());
  }
}
