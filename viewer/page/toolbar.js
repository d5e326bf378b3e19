// The ways to move, and the tools, of which one is open at a time.

import { ClipTool } from "./clip_tool.js";
import { el, heading, iconButton, part, press } from "./dom.js";
import { LidarTool } from "./lidar_tool.js";
import { MeasureTool, PointTool } from "./measure_tools.js";
import { notify } from "./notices.js";
import { PathTool } from "./path_tool.js";

/** @import { ICONS } from "./icons.js" */
/** @import { Overlay } from "./overlay.js" */
/** @import { Gait } from "./pilot.js" */
/** @import { Session } from "./session.js" */
/** @import { Point, Vector } from "./vector.js" */

/**
 * @typedef {object} Tool
 * @property {HTMLElement} element What its card holds.
 * @property {(overlay: Overlay, open: boolean) => void} draw
 * @property {(hit: { position: Vector, label: number }) => void} [take] A point that was clicked.
 * @property {() => void} [update] The scene has changed.
 * @property {() => void} [resume] There is a new connection.
 */

export class Toolbar {
  #session;
  /** @type {Map<Tool, HTMLElement>} */
  #tools = new Map();
  /** @type {Map<Gait, HTMLElement>} */
  #gaits = new Map();
  /** @type {Tool | undefined} */
  #open;

  /**
   * @param {Session} session
   * @param {string[]} lidars
   * @param {Map<string, () => void>} shortcuts
   */
  constructor(session, lidars, shortcuts) {
    this.#session = session;
    /** @type {(icon: keyof typeof ICONS, name: string, key: string, action: () => void) => HTMLElement} */
    const control = (icon, name, key, action) => {
      shortcuts.set(key.toLowerCase(), action);
      return iconButton(icon, name, action, key);
    };
    /** @type {(gait: Gait, name: string, key: string) => void} */
    const addGait = (gait, name, key) =>
      this.#gaits.set(
        gait,
        control(gait, name, key, () => this.#setGait(gait)),
      );
    /** @type {(icon: keyof typeof ICONS, name: string, key: string, tool: Tool) => void} */
    const addTool = (icon, name, key, tool) =>
      this.#tools.set(
        tool,
        control(icon, name, key, () => this.#show(this.#open === tool ? undefined : tool)),
      );

    const path = new PathTool(session);
    addGait("orbit", "Orbit", "1");
    addGait("fly", "Fly", "2");
    addGait("walk", "Walk", "3");
    addTool("point", "Coordinates", "P", new PointTool());
    addTool("measure", "Measure", "M", new MeasureTool(session));
    addTool("clip", "Clipping box", "C", new ClipTool(session));
    addTool("lidar", "Lidar", "L", new LidarTool(session, lidars));
    addTool("path", "Camera path", "T", path);
    const home = control("home", "Frame the scene", "F", () => {
      if (session.pilot.gait === "walk") this.#setGait("orbit");
      session.goHome();
    });
    shortcuts.set("escape", () => this.#show(undefined));
    shortcuts.set("k", () => {
      this.#show(path);
      path.addKey();
    });
    part("tools").replaceChildren(...this.#gaits.values(), home, el("hr"), ...this.#tools.values());
    press(this.#gaits, "orbit");
  }

  /** Whether clicks are the open tool's. */
  get takesClicks() {
    return this.#open?.take !== undefined;
  }

  /** @param {Point} point */
  async click(point) {
    const tool = this.#open;
    if (!tool?.take) return;
    const hit = await this.#session.pick(point);
    if (hit) tool.take(hit);
    else notify("There is nothing there.");
    this.#session.changed();
  }

  /** @param {Overlay} overlay */
  draw(overlay) {
    for (const tool of this.#tools.keys()) tool.draw(overlay, tool === this.#open);
  }

  update() {
    for (const tool of this.#tools.keys()) tool.update?.();
  }

  resume() {
    for (const tool of this.#tools.keys()) tool.resume?.();
  }

  /** @param {Gait} gait */
  #setGait(gait) {
    if (gait !== "orbit") this.#session.setOrthographic(false);
    this.#session.pilot.setGait(gait);
    this.#session.refresh();
    press(this.#gaits, gait);
    part("stick").hidden = gait === "orbit";
  }

  /** @param {Tool | undefined} tool */
  #show(tool) {
    this.#open = tool;
    press(this.#tools, tool);
    part("card").hidden = !tool;
    part("picture").classList.toggle("picking", this.takesClicks);
    if (tool)
      part("card").replaceChildren(
        heading(this.#tools.get(tool)?.ariaLabel ?? "", () => this.#show(undefined)),
        tool.element,
      );
    this.#session.changed();
  }
}
