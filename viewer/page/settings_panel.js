// The scene's settings, from the server's table, and those of this page's camera.

import { SECTIONS, SLIDERS } from "./arrangement.js";
import { hourField, sunField } from "./daylight.js";
import { hint, section } from "./dom.js";
import { fieldFor, labelled, sliderControl, switchControl } from "./fields.js";
import { clamp } from "./vector.js";

/** @import { Field, Slider } from "./fields.js" */
/** @import { Greeting, Row, Scene, Values } from "./protocol.js" */
/** @import { Session } from "./session.js" */

export class SettingsPanel {
  /** @type {Field[]} */
  #fields = [];
  #session;

  /**
   * @param {HTMLElement} root
   * @param {Session} session
   * @param {Greeting} greeting
   */
  constructor(root, session, { sceneTable, notes }) {
    this.#session = session;
    const kinds = new Set(session.scene.objects.map((object) => object.kind));
    /** @type {Record<string, boolean>} */
    const open = { Points: kinds.has("points"), Splats: kinds.has("splats"), Light: true };
    const placed = new Set(Object.values(SECTIONS).flat());
    const others = sceneTable.map((row) => row.name).filter((name) => !placed.has(name));
    const sections = Object.entries({ ...SECTIONS, More: others }).map(([title, names]) => {
      const rows = names.flatMap((name) => sceneTable.filter((row) => row.name === name));
      return section(title, open[title] ?? false, ...rows.flatMap((row) => this.#elementsFor(row)));
    });
    const camera = cameraFields(session);
    this.#fields.push(...camera);
    sections.splice(-1, 0, section("Camera", false, ...camera.map((field) => field.element)));
    if (notes.length > 0) sections.push(section(`Notes on the files (${notes.length})`, false, ...notes.map(hint)));
    root.replaceChildren(...sections);
  }

  /** @param {Scene} scene */
  show({ values }) {
    for (const field of this.#fields) field.show(values);
  }

  /** @param {Row} row */
  #elementsFor(row) {
    /** @param {Values} values */
    const edit = (values) => this.#session.edit(values);
    const fields = [row.name === "sun" ? sunField(row, edit) : fieldFor(row, SLIDERS[row.name], edit)];
    if (row.name === "time") fields.unshift(hourField(edit));
    this.#fields.push(...fields);
    const elements = fields.map((field) => field.element);
    if (row.name === "lighting" && this.#session.scene.objects.some((object) => object.kind !== "mesh"))
      elements.push(hint("Captured colours hold their own light. The sun shows on them with shadows or full."));
    if (row.name !== "clock") return elements;
    const runs = switchControl("Run the clock", (text) => this.#session.runClock(text === "on"));
    return [...elements, labelled("Run the clock", runs, { help: "Plays generators and reveals." })];
  }
}

/**
 * @param {Session} session
 * @returns {Field[]}
 */
function cameraFields(session) {
  const { pilot } = session;
  /** @type {(label: string, slider: Slider, read: () => number, write: (value: number) => void) => Field} */
  const number = (label, slider, read, write) => {
    const show = () => control.show(`${read()}`);
    const control = sliderControl(label, slider, (text) => {
      if (Number(text) > 0) write(clamp(Number(text), slider.min / 10, slider.step ? slider.max : 1e4));
      show();
      session.refresh();
    });
    return { element: labelled(label, control), show };
  };
  const orthographic = switchControl("Orthographic", (text) => session.setOrthographic(text === "on"));
  return [
    number(
      "Field of view",
      { min: 10, max: 150, step: 1 },
      () => pilot.camera.state.fov,
      (fov) => session.changeLens({ fov }),
    ),
    {
      element: labelled("Orthographic", orthographic),
      show: () => orthographic.show(pilot.camera.state.setback > 0 ? "on" : "off"),
    },
    number(
      "Speed",
      { min: 0.1, max: 10 },
      () => pilot.speed,
      (speed) => Object.assign(pilot, { speed }),
    ),
    number(
      "Eye height",
      { min: 0.05, max: 20 },
      () => pilot.eyeHeight,
      (eyeHeight) => Object.assign(pilot, { eyeHeight }),
    ),
  ];
}
