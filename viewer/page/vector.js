/** @typedef {[number, number, number]} Vector */
/** @typedef {[number, number]} Point On the screen, in CSS pixels. */
/** @typedef {0 | 1 | 2} Axis */

/** @type {Axis[]} */
export const AXES = [0, 1, 2];
export const RADIANS = Math.PI / 180;

/** @type {(component: (axis: Axis) => number) => Vector} */
export const vector = (component) => [component(0), component(1), component(2)];

/** @type {(axis: Axis) => Vector} */
export const unit = (axis) => vector((i) => (i === axis ? 1 : 0));

/** @type {(a: Vector, b: Vector, times?: number) => Vector} */
export const add = (a, b, times = 1) => vector((i) => a[i] + b[i] * times);

/** @type {(a: Vector, b: Vector) => Vector} */
export const minus = (a, b) => add(a, b, -1);

/** @type {(a: Vector, times: number) => Vector} */
export const scaled = (a, times) => vector((i) => a[i] * times);

/** @type {(a: Vector, b: Vector, share: number) => Vector} */
export const between = (a, b, share) => add(a, minus(b, a), share);

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vector, b: Vector) => number} */
export const distance = (a, b) => Math.hypot(...minus(a, b));

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(value: number, step: number) => number} To the power of ten that is at most `step`. */
export const rounded = (value, step) => Number(value.toFixed(clamp(-Math.floor(Math.log10(step)), 0, 15)));

/** @type {(from: number, to: number) => number} The shorter way round, in degrees. */
export const turnBetween = (from, to) => to - from - 360 * Math.round((to - from) / 360);

/** @type {(text: string, first?: number) => Vector} Three of a setting's numbers. */
export const parseVector = (text, first = 0) => vector((i) => Number(text.split(",")[first + i]));
