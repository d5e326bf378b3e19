// The live figures and the legend.

import { el, part } from "./dom.js";
import { formatBytes, formatCount } from "./format.js";

/** @import { Frame, Mode } from "./protocol.js" */

const EVERY_MS = 250;

/** @type {(value: string, unit: string) => (Node | string)[]} */
const figure = (value, unit) => [el("b", {}, value), ` ${unit}`];
/** @type {(figures: (Node | string)[][]) => (Node | string)[]} */
const joined = (figures) => figures.flatMap((each, i) => (i === 0 ? each : [" · ", ...each]));

export class Figures {
  /** @type {number[]} When the pictures of this movement came. */
  #times = [];
  #writtenAt = 0;
  device = "";

  /**
   * @param {Frame} frame
   * @param {Mode} mode
   */
  update(frame, mode) {
    const now = performance.now();
    this.#times = frame.finished ? [] : [...this.#times.filter((time) => now - time < 1000), now];
    if (!frame.finished && now - this.#writtenAt < EVERY_MS) return;
    this.#writtenAt = now;

    const rate = (1000 * (this.#times.length - 1)) / (now - (this.#times[0] ?? now));
    const drawn = Object.entries(frame.drawn).filter(([, count]) => count > 0);
    const pace = [figure(frame.ms.toFixed(frame.ms < 10 ? 1 : 0), "ms"), figure(frame.size.join("×"), "")];
    if (this.#times.length > 3) pace.push(figure(rate.toFixed(0), "fps"));
    const load = [
      ...drawn.map(([kind, count]) => figure(formatCount(count), kind)),
      figure(formatBytes(frame.memory), ""),
    ];
    if (frame.pending > 0) pace.push(["loading"]);
    const root = part("figures");
    root.hidden = false;
    root.title = `Drawn on ${this.device} at a pixel error of ${frame.pixelError.toFixed(1)}. The memory is that of the pages.`;
    root.replaceChildren(
      el("div", {}, el("i", { className: frame.finished && frame.pending === 0 ? "finished" : "" }), ...joined(pace)),
      el("div", {}, ...joined(load)),
    );
    showLegend(frame, mode);
  }
}

/**
 * @param {Frame} frame
 * @param {Mode} mode
 */
function showLegend({ legend, culled }, mode) {
  const root = part("legend");
  root.replaceChildren();
  if (legend) {
    const ramp = el("div", { className: "ramp" });
    ramp.style.background = `linear-gradient(to right, ${legend.colors.map((color) => `rgb(${color})`)})`;
    const ends = [legend.near, legend.far].map((metres) => el("b", {}, `${Number(metres.toPrecision(3))} m`));
    root.append(ramp, el("div", { className: "ends" }, ...ends));
  } else if (culled && Object.keys(culled).length === 0) {
    root.append("The camera left behind culls nothing.");
  } else if (culled) {
    /** @type {(tag: "th" | "td", cells: string[]) => HTMLElement} */
    const row = (tag, cells) => el("tr", {}, ...cells.map((cell) => el(tag, {}, cell)));
    const rows = Object.entries(culled).map(([by, { objects, pages, clusters }]) =>
      row("td", [by.replace("_", " "), ...[objects, pages, clusters].map(formatCount)]),
    );
    root.append(
      "For the camera left behind, red is hidden and grey is out of view.",
      el("table", {}, row("th", ["", "objects", "pages", "clusters"]), ...rows),
    );
  } else if (mode === "levels") root.append("White is full detail. The hue steps as the error doubles.");
  else if (mode === "labels") root.append("A colour for each label; grey is 0.");
  else if (mode === "normals") root.append("Red, green and blue are the world's x, y and z.");
  root.hidden = !root.hasChildNodes();
}
