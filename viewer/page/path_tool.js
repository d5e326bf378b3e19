// Keyframes of the camera, to play and to save as a trajectory.

import { button, buttonRow, code, download, el, hint, iconButton } from "./dom.js";
import { textInput } from "./fields.js";
import { notify } from "./notices.js";
import { Track } from "./track.js";
import { add } from "./vector.js";

/** @import { Session } from "./session.js" */
/** @import { Tool } from "./toolbar.js" */
/** @import { Key } from "./track.js" */
/** @import { Vector } from "./vector.js" */

const USUAL_SECONDS = 3;
const MOST_SECONDS = 600;
/** They outlive a reload of the page, but belong to one run of the viewer. */
const STORE = `keyframes${location.search}`;

/** @implements {Tool} */
export class PathTool {
  element = el("div");
  /** @type {Key[]} */
  #keys = [];
  /** @type {Vector[]} */
  #curve = [];
  /** @type {unknown} What leads the camera while the path plays. */
  #guide;
  #play = button("Play", () => this.#toggle());
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.#set(JSON.parse(sessionStorage.getItem(STORE) ?? "[]"));
  }

  addKey() {
    const { eye, yaw, pitch, distance } = this.#session.pilot.camera.state;
    this.#set([...this.#keys, { eye, yaw, pitch, distance, seconds: USUAL_SECONDS }]);
  }

  /** @type {Tool["draw"]} */
  draw(overlay, open) {
    const label = this.#playing ? "Stop" : "Play";
    if (this.#play.textContent !== label) this.#play.textContent = label;
    if (!open || this.#playing) return;
    overlay.lines(this.#curve.slice(1).map((point, i) => [this.#curve[i] ?? point, point]));
    for (const [i, key] of this.#keys.entries()) {
      const { eye, forward } = this.#session.pilot.camera.with(key);
      overlay.lines([[eye, add(eye, forward, key.distance / 10)]], "thin");
      overlay.dot(eye);
      overlay.label(eye, `${i + 1}`);
    }
  }

  get #playing() {
    return this.#guide !== undefined && this.#session.pilot.guide === this.#guide;
  }

  #toggle() {
    const { pilot } = this.#session;
    const track = new Track(this.#keys);
    let time = 0;
    /** @param {number} seconds */
    const guide = (seconds) => {
      if (time === track.duration) return undefined;
      time = Math.min(time + seconds, track.duration);
      return pilot.camera.with(track.at(time));
    };
    this.#guide = pilot.guide = this.#playing ? undefined : guide;
    this.#session.refresh();
  }

  /** @param {Key[]} keys */
  #set(keys) {
    this.#keys = keys;
    sessionStorage.setItem(STORE, JSON.stringify(keys));
    const track = keys.length > 1 ? new Track(keys) : undefined;
    const count = 16 * keys.length;
    this.#curve = track ? Array.from({ length: count + 1 }, (_, i) => track.at((track.duration * i) / count).eye) : [];
    const save = button("Save path", () => download("path.tum", track?.toTum(this.#session.pilot.camera) ?? ""));
    save.disabled = this.#play.disabled = !track;
    this.element.replaceChildren(
      keys.length > 0
        ? el("ol", { className: "list" }, ...keys.map((key, i) => this.#item(key, i)))
        : hint("Move the camera, and add a keyframe at each place that it should pass."),
      buttonRow(
        button("Add keyframe", () => this.addKey()),
        this.#play,
        save,
      ),
    );
    if (track)
      this.element.append(
        hint("Save the scene too. To record along the path:"),
        code("scanlight simulate scene.yaml --trajectory path.tum -o drive.mcap"),
      );
    this.#session.changed();
  }

  /**
   * @param {Key} key
   * @param {number} index
   */
  #item(key, index) {
    const { pilot } = this.#session;
    const name = `Keyframe ${index + 1}`;
    const go = button(name, () => {
      pilot.glideTo(pilot.camera.with(key));
      this.#session.wake();
    });
    go.className = "name";
    const seconds = textInput(`Seconds to keyframe ${index + 1}`, "", (text) => {
      const wanted = Number(text.replace(",", "."));
      if (wanted >= 0.1 && wanted <= MOST_SECONDS) key.seconds = wanted;
      else notify(`From one keyframe to the next may take 0.1 to ${MOST_SECONDS} seconds.`, true);
      setTimeout(() => this.#set(this.#keys));
    });
    seconds.value = `${key.seconds}`;
    const remove = iconButton("close", `Remove keyframe ${index + 1}`, () => this.#set(this.#keys.toSpliced(index, 1)));
    return el("li", {}, go, ...(index > 0 ? [hint("after\u00a0"), seconds, hint("\u00a0s")] : []), remove);
  }
}
