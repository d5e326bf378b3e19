// A control for each form of setting.

import { el, iconButton } from "./dom.js";
import { formatName } from "./format.js";
import { AXES, parseVector } from "./vector.js";

/** @import { Row, Values } from "./protocol.js" */

/** @typedef {{ element: HTMLElement, show: (values: Values) => void }} Field */
/** @typedef {{ inputs: HTMLElement[], show: (text: string) => void }} Control */
/** @typedef {(text: string) => void} Change */
/** @typedef {{ min: number, max: number, step?: number, unset?: number }} Slider Without a step, it is logarithmic. */

/**
 * What the scene says must not undo what is being typed or dragged.
 * @param {HTMLInputElement} input
 * @param {string} text
 */
function put(input, text) {
  if (!input.matches(input.type === "text" ? "[data-typing]" : ":active")) input.value = text;
}

/** @type {(name: string, placeholder: string, change: Change) => HTMLInputElement} */
export function textInput(name, placeholder, change) {
  const input = el("input", { type: "text", ariaLabel: name, placeholder, spellcheck: false, autocomplete: "off" });
  input.oninput = () => input.toggleAttribute("data-typing", true);
  input.onblur = () => input.removeAttribute("data-typing");
  input.onchange = () => {
    input.removeAttribute("data-typing");
    change(input.value.trim());
  };
  return input;
}

/** @type {(name: string, placeholder: string, change: Change) => Control} */
export function textControl(name, placeholder, change) {
  const input = textInput(name, placeholder, change);
  return { inputs: [input], show: (text) => put(input, text) };
}

/** @type {(name: string, options: string[], change: Change) => Control} */
export function choiceControl(name, options, change) {
  const select = el("select", { ariaLabel: name }, ...options.map((value) => el("option", { value }, value || "auto")));
  select.onchange = () => {
    change(select.value);
    // Or the keys that move the camera would choose another.
    if (select.matches(":hover")) select.blur();
  };
  return { inputs: [select], show: (text) => Object.assign(select, { value: text }) };
}

/** @type {(name: string, change: Change) => Control} */
export function switchControl(name, change) {
  const input = el("input", {
    type: "checkbox",
    ariaLabel: name,
    onchange: () => change(input.checked ? "on" : "off"),
  });
  return { inputs: [input], show: (text) => Object.assign(input, { checked: text === "on" }) };
}

/** @type {(name: string, slider: Slider, change: Change) => Control} */
export function sliderControl(name, { min, max, step, unset = min }, change) {
  /** @type {(value: number) => number} */
  const place = (value) => (step ? value : Math.log(Math.max(value, min)));
  const range = el("input", {
    type: "range",
    ariaLabel: `${name} slider`,
    min: `${place(min)}`,
    max: `${place(max)}`,
    step: `${step ?? "any"}`,
  });
  const number = textInput(name, "auto", change);
  range.oninput = () => {
    number.value = step ? range.value : `${Number(Math.exp(range.valueAsNumber).toPrecision(2))}`;
    change(number.value);
  };
  /** @param {string} text */
  const show = (text) => {
    put(range, `${place(text ? Number(text) : unset)}`);
    if (!range.matches(":active")) put(number, text);
  };
  return { inputs: [range, number], show };
}

/**
 * A bare slider from 0 to 1.
 * @param {string} name
 * @param {(share: number) => void} change
 */
export function rangeControl(name, change) {
  const input = el("input", { type: "range", ariaLabel: name, min: "0", max: "1", step: "0.002" });
  input.oninput = () => change(input.valueAsNumber);
  return { input, show: (/** @type {number} */ share) => put(input, `${share}`) };
}

/** @type {(name: string, change: Change) => Control} */
export function vectorControl(name, change) {
  // A survey's coordinate is shown rounded, and must not move because its neighbour was edited.
  let parts = ["", "", ""];
  const inputs = AXES.map((axis) =>
    textInput(`${name} ${"xyz"[axis]}`, "", (text) => change(parts.with(axis, text).join())),
  );
  /** @param {string} text */
  const show = (text) => {
    parts = text.split(",");
    for (const [axis, input] of inputs.entries()) {
      put(input, `${Number(Number(parts[axis]).toFixed(4))}`);
      input.title = parts[axis] ?? "";
    }
  };
  return { inputs, show };
}

/** @type {(name: string, change: Change) => Control} */
function colorControl(name, change) {
  const text = textControl(name, "sky", change);
  const well = el("input", { type: "color", ariaLabel: `${name} colour` });
  well.oninput = () =>
    change(
      AXES.map((i) => Number((Number.parseInt(well.value.slice(1 + 2 * i, 3 + 2 * i), 16) / 255).toFixed(3))).join(),
    );
  /** @param {string} value */
  const show = (value) => {
    text.show(value);
    const bytes = parseVector(value || "0.6,0.75,0.9").map((share) =>
      Math.round(255 * share)
        .toString(16)
        .padStart(2, "0"),
    );
    if (document.activeElement !== well) well.value = `#${bytes.join("")}`;
  };
  return { inputs: [well, ...text.inputs], show };
}

/**
 * @param {string} label
 * @param {Pick<Control, "inputs">} control
 * @param {{ help?: string, reset?: () => void }} extras
 */
export function labelled(label, { inputs }, { help = "", reset } = {}) {
  const className = inputs.length === 3 ? "field wide" : "field";
  const element = el("div", { className }, el("span", { title: help }, label), el("div", {}, ...inputs));
  if (reset) element.append(iconButton("reset", `Reset ${label.toLowerCase()}`, reset));
  return element;
}

/**
 * The field for any row of a table. Only a slider's range needs knowing what the setting is.
 * @param {Row} row
 * @param {Slider | undefined} slider
 * @param {(values: Values) => void} edit
 * @returns {Field}
 */
export function fieldFor({ name, form, help, usual }, slider, edit) {
  const label = formatName(name);
  /** @type {Change} */
  const change = (text) => edit({ [name]: text });
  let control;
  if (slider) control = sliderControl(label, slider, change);
  else if (form === "on|off" && usual) control = switchControl(label, change);
  else if (/^[a-z-]+(\|[a-z-]+)+$/.test(form))
    control = choiceControl(label, [...(usual ? [] : [""]), ...form.split("|")], change);
  else if (form === "R,G,B") control = colorControl(label, change);
  else if (usual.split(",").length === 3 && /[A-Z]$/.test(form)) control = vectorControl(label, change);
  else control = textControl(label, /^\d/.test(form) ? form : form.toLowerCase(), change);

  const fixed = form === "FILE";
  if (fixed)
    for (const input of control.inputs) Object.assign(input, { disabled: true, placeholder: "set at the start" });
  const element = labelled(label, control, { help: `${name}: ${help}`, reset: fixed ? undefined : () => change("") });
  /** @param {Values} values */
  const show = (values) => {
    control.show(values[name] ?? usual);
    element.classList.toggle("changed", name in values);
  };
  return { element, show };
}
