// A lidar that stands in the scene. The server draws its returns into the picture.

import { button, buttonRow, el, hint } from "./dom.js";
import { choiceControl, labelled, sliderControl } from "./fields.js";
import { add } from "./vector.js";

/** @import { Overlay } from "./overlay.js" */
/** @import { Session } from "./session.js" */
/** @import { Tool } from "./toolbar.js" */
/** @import { Vector } from "./vector.js" */

/** @implements {Tool} */
export class LidarTool {
  #session;
  #name;
  #height;
  /** @type {Vector | undefined} */
  #foot;
  #sending = false;
  #outdated = false;
  #report = hint("");
  #remove = button("Remove", () => this.#place(undefined));

  /**
   * @param {Session} session
   * @param {string[]} names
   */
  constructor(session, names) {
    this.#session = session;
    this.#name = names[0] ?? "";
    this.#height = session.pilot.eyeHeight;
    const sensor = choiceControl("Sensor", names, (name) => {
      this.#name = name;
      this.resume();
    });
    const height = sliderControl("Height", { min: 0.1, max: 100 }, (text) => {
      if (text && Number.isFinite(Number(text))) this.#height = Number(text);
      height.show(`${this.#height}`);
      this.resume();
    });
    height.show(`${this.#height}`);
    this.element = el(
      "div",
      {},
      this.#report,
      labelled("Sensor", sensor),
      labelled("Height", height),
      buttonRow(this.#remove),
    );
  }

  /** @type {NonNullable<Tool["take"]>} */
  take({ position }) {
    this.#place(position);
  }

  /** Tells the server where the lidar stands, one message at a time. */
  async resume() {
    this.#outdated = true;
    if (this.#sending) return;
    this.#sending = true;
    try {
      while (this.#outdated) {
        this.#outdated = false;
        await this.#session.link.ask("lidar", { name: this.#name, position: this.#head() });
      }
    } finally {
      this.#sending = false;
    }
  }

  update() {
    this.#remove.disabled = !this.#foot;
  }

  /** @param {Overlay} overlay */
  draw(overlay) {
    const [foot, head] = [this.#foot, this.#head()];
    const returns = this.#session.screen.shown?.frame.returns;
    const found =
      returns === undefined
        ? "Sweeping…"
        : `${returns.toLocaleString("en")} returns, from yellow nearby to violet far away.`;
    const text = head ? found : "Click a surface to stand a lidar on it.";
    if (this.#report.textContent !== text) this.#report.textContent = text;
    if (!foot || !head) return;
    overlay.lines([[foot, head]], "thin");
    overlay.dot(head, "", 6);
    overlay.label(head, this.#name);
  }

  #head() {
    return this.#foot && add(this.#foot, this.#session.scene.level.up, this.#height);
  }

  /** @param {Vector | undefined} foot */
  #place(foot) {
    this.#foot = foot;
    this.resume();
    this.#session.changed();
  }
}
