// Starts the page once the server has described its scene, and joins the parts.

import { part } from "./dom.js";
import { Figures } from "./figures.js";
import { fileName } from "./format.js";
import { listenToKeys, listenToPointers, listenToStick } from "./input.js";
import { Link } from "./link.js";
import { buildMenus } from "./menus.js";
import { notify, Status } from "./notices.js";
import { ObjectsPanel } from "./objects_panel.js";
import { Overlay } from "./overlay.js";
import { Screen } from "./screen.js";
import { Session } from "./session.js";
import { SettingsPanel } from "./settings_panel.js";
import { Toolbar } from "./toolbar.js";

/** @import { Greeting, Scene } from "./protocol.js" */
/** @import { Point } from "./vector.js" */

const canvas = /** @type {HTMLCanvasElement} */ (part("picture"));
const screen = new Screen(canvas);
const overlay = new Overlay(part("overlay"));
const figures = new Figures();
const status = new Status();
/** @type {Greeting | undefined} Until the scene that follows it has come. */
let greeting;
/** @type {ReturnType<typeof start> | undefined} */
let page;

/** @returns {Point} */
const stageSize = () => [Math.max(canvas.clientWidth, 1), Math.max(canvas.clientHeight, 1)];

/**
 * @param {Greeting} greeting
 * @param {Scene} scene
 */
function start(greeting, scene) {
  const session = new Session(link, screen, scene, { size: stageSize(), fov: greeting.fov });
  /** @type {Map<string, () => void>} */
  const shortcuts = new Map();
  const toolbar = new Toolbar(session, greeting.lidars, shortcuts);
  const objects = new ObjectsPanel(part("objects"), session, greeting);
  const settings = new SettingsPanel(part("settings"), session, greeting);
  buildMenus(session, shortcuts);

  const redraw = () => {
    overlay.start(screen.shown?.camera ?? session.pilot.camera);
    if (session.subject) overlay.frustum(session.subject);
    objects.draw(overlay);
    toolbar.draw(overlay);
  };
  session.changed = () => {
    const {
      objects: [first],
      objectCount,
    } = session.scene;
    const title = first ? fileName(first.name) + (objectCount > 1 ? ` and ${objectCount - 1} more` : "") : "scanlight";
    part("title").lastElementChild?.replaceChildren(title);
    document.title = first ? `${title} · scanlight` : title;
    if (!session.editing) {
      objects.show(session.scene);
      settings.show(session.scene);
    }
    toolbar.update();
    redraw();
  };

  /** @param {Point} point */
  const focus = async (point) => {
    const hit = toolbar.takesClicks ? undefined : await session.pick(point);
    if (hit) session.pilot.focus(hit.position);
    session.wake();
  };
  const hands = {
    pilot: session.pilot,
    overlay,
    wake: () => session.wake(),
    tap: toolbar.click.bind(toolbar),
    doubleTap: focus,
  };
  listenToPointers(canvas, hands);
  listenToKeys(hands, shortcuts);
  listenToStick(part("stick"), hands);
  new ResizeObserver(() => session.changeLens({ size: stageSize() })).observe(canvas);
  return { session, toolbar, redraw };
}

/** A hidden page asks for no more. */
function acknowledge() {
  if (document.hidden) document.addEventListener("visibilitychange", acknowledge, { once: true });
  else link.send({ type: "shown" });
}

part("panel").hidden = innerWidth < 1100;
addEventListener("unhandledrejection", (event) => notify(event.reason?.message ?? `${event.reason}`, true));
addEventListener("error", (event) => notify(`The page has a fault: ${event.message}`, true));

const link = new Link({
  greeted(message) {
    greeting = message;
    figures.device = message.device;
    status.trouble("");
    status.expect("picture", true);
  },
  described(scene) {
    if (greeting) {
      page?.toolbar.resume();
      page ??= start(greeting, scene);
      page.session.resume();
      greeting = undefined;
    }
    page?.session.describe(scene);
  },
  async drawn(frame, data) {
    const shown = await screen.show(frame, data).finally(acknowledge);
    if (!shown || !page) return;
    status.trouble("");
    status.expect("picture", !frame.finished);
    figures.update(frame, page.session.mode);
    page.redraw();
    if (frame.drop !== undefined) page.session.wake();
  },
  waiting: (waiting) => status.expect("answer", waiting),
  failed: (text) => status.trouble(text),
});
