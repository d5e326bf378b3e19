// Sliders for the sun, over the settings `sun`, `time` and `location`.

import { el } from "./dom.js";
import { labelled, sliderControl, switchControl } from "./fields.js";

/** @import { Field } from "./fields.js" */
/** @import { Row, Values } from "./protocol.js" */

/** @type {(value: number) => string} */
const twoDigits = (value) => `${Math.floor(value)}`.padStart(2, "0");

/**
 * A time takes the place of the sun's angles, so moving those clears it.
 * @param {Row} row
 * @param {(values: Values) => void} edit
 * @returns {Field}
 */
export function sunField({ usual, help }, edit) {
  let angles = usual.split(",");
  const on = switchControl("Sun", (text) => edit({ sun: text === "on" ? angles.join() : "none" }));
  /** @type {(index: number) => (text: string) => void} */
  const change = (index) => (text) => edit({ sun: angles.with(index, text).join(), time: "" });
  const azimuth = sliderControl("Azimuth", { min: 0, max: 360, step: 1 }, change(0));
  const elevation = sliderControl("Elevation", { min: -10, max: 90, step: 1 }, change(1));
  const first = labelled("Sun", on, { help, reset: () => edit({ sun: "" }) });
  /** @param {Values} values */
  const show = ({ sun = usual }) => {
    if (sun !== "none") angles = sun.split(",");
    first.classList.toggle("changed", sun !== usual);
    on.show(sun === "none" ? "off" : "on");
    azimuth.show(angles[0] ?? "");
    elevation.show(angles[1] ?? "");
  };
  return { element: el("div", {}, first, labelled("Azimuth", azimuth), labelled("Elevation", elevation)), show };
}

/**
 * The hour of `time`. A scene without one gets an equinox, in the zone of its location, or of 45 degrees north.
 * @param {(values: Values) => void} edit
 * @returns {Field}
 */
export function hourField(edit) {
  /** @type {Values} */
  let current = {};
  const control = sliderControl("Time of day", { min: 0, max: 23.9, step: 0.1, unset: 12 }, (text) => {
    const { location = "45,0", time } = current;
    const zone = Math.round(Number(location.split(",")[1]) / 15);
    const day = time ?? `2026-03-20T12:00${zone < 0 ? "-" : "+"}${twoDigits(Math.abs(zone))}:00`;
    const [hours = 0, extra = 0] = text.split(":").map(Number);
    const minutes = Math.round(60 * hours + extra);
    const hour = `${twoDigits(minutes / 60)}:${twoDigits(minutes % 60)}`;
    edit(text ? { location, time: day.replace(/\d\d:\d\d/, hour) } : { time: "" });
  });
  const element = labelled("Time of day", control, {
    help: "Places the sun by the hour.",
    reset: () => edit({ time: "" }),
  });
  /** @param {Values} values */
  const show = (values) => {
    current = values;
    const [, hours, minutes] = values.time?.match(/(\d\d):(\d\d)/) ?? [];
    control.show(hours ? `${Number((Number(hours) + Number(minutes) / 60).toFixed(2))}` : "");
    element.classList.toggle("changed", hours !== undefined);
  };
  return { element, show };
}
