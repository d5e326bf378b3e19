// Mouse, touch and keys, turned into what the pilot and the tools understand.

import { add, clamp, scaled } from "./vector.js";

/** @import { Overlay } from "./overlay.js" */
/** @import { Pilot } from "./pilot.js" */
/** @import { Point, Vector } from "./vector.js" */

/**
 * @typedef {object} Hands
 * @property {Pilot} pilot
 * @property {Overlay} overlay
 * @property {() => void} wake The pilot has something to do.
 * @property {(point: Point) => void} tap
 * @property {(point: Point) => void} doubleTap
 */

/** @type {(a: Point, b: Point) => Point} */
const from = (a, b) => [b[0] - a[0], b[1] - a[1]];
/** @type {(a: Point, b: Point) => number} */
const apart = (a, b) => Math.hypot(...from(a, b));
/** @type {(a: Point, b: Point) => Point} */
const middle = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
/** @type {(event: MouseEvent) => Point} */
const pointOf = (event) => [event.offsetX, event.offsetY];

/**
 * @param {HTMLElement} surface
 * @param {Hands} hands
 */
export function listenToPointers(surface, { pilot, overlay, wake, tap, doubleTap }) {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  /** @type {((point: Point) => void) | undefined} */
  let handle;
  /** @type {Point | undefined} Where a press began, for as long as it may be a tap. */
  let pressed;
  /** @type {{ point: Point, time: number } | undefined} */
  let lastTap;

  surface.onpointerdown = (event) => {
    const point = pointOf(event);
    const [other] = pointers.values();
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, point);
    const alone = !other && event.button === 0;
    handle = alone ? overlay.grab(point, event.pointerType === "touch" ? 24 : 12) : undefined;
    pressed = alone && !handle ? point : undefined;
    pilot.grab(other ? middle(point, other) : point);
  };

  surface.onpointermove = (event) => {
    const point = pointOf(event);
    const last = pointers.get(event.pointerId);
    if (!last) surface.classList.toggle("on-handle", overlay.grab(point, 12) !== undefined);
    if (!last || (pressed && apart(pressed, point) < (event.pointerType === "touch" ? 8 : 3))) return;
    pressed = undefined;
    pointers.set(event.pointerId, point);
    const other = [...pointers.values()].find((each) => each !== point);
    if (handle) handle(point);
    else if (other) {
      pilot.pan(from(middle(last, other), middle(point, other)));
      pilot.zoom(Math.max(apart(last, other), 1) / Math.max(apart(point, other), 1));
    } else if (event.buttons > 1 || event.shiftKey || event.ctrlKey) pilot.pan(from(last, point));
    else pilot.turn(from(last, point));
    wake();
  };

  surface.onpointerup = surface.onpointercancel = (event) => {
    pointers.delete(event.pointerId);
    if (pressed && event.type === "pointerup") {
      const again = lastTap && event.timeStamp - lastTap.time < 400 && apart(lastTap.point, pressed) < 20;
      lastTap = again ? undefined : { point: pressed, time: event.timeStamp };
      (again ? doubleTap : tap)(pressed);
    }
    pressed = handle = undefined;
  };

  surface.oncontextmenu = (event) => event.preventDefault();
  surface.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      pilot.grab(pointOf(event));
      // A pinch on a touchpad comes as small steps with Ctrl.
      pilot.zoom(Math.exp(clamp(pixels * (event.ctrlKey ? 0.01 : 0.002), -0.5, 0.5)));
      wake();
    },
    { passive: false },
  );
}

/** @type {Record<string, Vector>} By place on the keyboard, whatever its layout. */
const THRUSTS = {
  KeyW: [0, 0, 1],
  ArrowUp: [0, 0, 1],
  KeyS: [0, 0, -1],
  ArrowDown: [0, 0, -1],
  KeyA: [-1, 0, 0],
  ArrowLeft: [-1, 0, 0],
  KeyD: [1, 0, 0],
  ArrowRight: [1, 0, 0],
  KeyQ: [0, -1, 0],
  KeyE: [0, 1, 0],
};

/**
 * @param {Hands} hands
 * @param {Map<string, () => void>} shortcuts By key, in lower case.
 */
export function listenToKeys({ pilot, wake }, shortcuts) {
  /** @type {Map<string, Vector>} */
  const held = new Map();
  /** @param {boolean} hurry */
  const steer = (hurry) => {
    pilot.thrust = scaled(
      [...held.values()].reduce((sum, each) => add(sum, each), [0, 0, 0]),
      hurry ? 4 : 1,
    );
    wake();
  };
  addEventListener("keydown", (event) => {
    const typing = event.target instanceof Element && event.target.closest("input[type=text], select, dialog");
    const sliding = event.target instanceof HTMLInputElement && event.code.startsWith("Arrow");
    if (typing || sliding || event.ctrlKey || event.metaKey || event.altKey) return;
    const thrust = THRUSTS[event.code];
    const shortcut = event.repeat ? undefined : shortcuts.get(event.key.toLowerCase());
    if (thrust || shortcut) event.preventDefault();
    if (thrust) held.set(event.code, thrust);
    else shortcut?.();
    steer(event.shiftKey);
  });
  addEventListener("keyup", (event) => {
    held.delete(event.code);
    steer(event.shiftKey);
  });
  addEventListener("blur", () => {
    held.clear();
    steer(false);
  });
}

/**
 * A thumb's stand-in for the keys.
 * @param {HTMLElement} stick
 * @param {Hands} hands
 */
export function listenToStick(stick, { pilot, wake }) {
  /** @param {Point} tilt */
  const lean = ([x, y]) => {
    const length = Math.max(Math.hypot(x, y), 1);
    pilot.thrust = [(1.5 * x) / length, 0, (-1.5 * y) / length];
    if (stick.firstElementChild instanceof HTMLElement)
      stick.firstElementChild.style.translate = `${(30 * x) / length}px ${(30 * y) / length}px`;
    wake();
  };
  stick.onpointerdown = stick.onpointermove = (event) => {
    if (event.buttons === 0) return;
    stick.setPointerCapture(event.pointerId);
    lean([(2 * event.offsetX) / stick.clientWidth - 1, (2 * event.offsetY) / stick.clientHeight - 1]);
  };
  stick.onlostpointercapture = () => lean([0, 0]);
}
