// The bar at the top: what the picture shows, what can be taken away, help and the panel.

import { button, buttonRow, code, download, hint, iconButton, part, press, table } from "./dom.js";
import { notify, showDialog } from "./notices.js";

/** @import { Mode } from "./protocol.js" */
/** @import { Session } from "./session.js" */

/** @type {[Mode, string][]} */
const MODES = [
  ["color", "Colour"],
  ["depth", "Depth"],
  ["normals", "Normals"],
  ["labels", "Labels"],
  ["levels", "Detail"],
  ["culled", "Culled"],
];

const HELP = {
  "Drag, or one finger": "Orbit, or look around",
  "Right-drag, Shift-drag, or two fingers": "Pan",
  "Wheel, or pinch": "Zoom to the pointer",
  "Double-click, or double-tap": "Focus there; when walking, go there",
  "W A S D, or arrows": "Move; Shift is faster",
  "Q, E": "Down, up",
  "1, 2, 3": "Orbit, fly, walk",
  F: "Frame the scene",
  O: "Orthographic, or back",
  V: "The next kind of picture",
  "P, M, C, L, T": "Coordinates, measure, clip, lidar, path",
  K: "Add a keyframe",
  Escape: "Close the tool",
};

/** @param {Session} session */
async function screenshot(session) {
  download("view.png", (await session.link.ask("screenshot", { view: session.view() })).data);
  notify("Saved view.png.");
}

/** @param {Session} session */
async function saveScene(session) {
  download("scene.yaml", (await session.link.ask("sceneFile", { view: session.view() })).data);
  notify("Saved scene.yaml.");
}

/** @param {Session} session */
async function copyCommand(session) {
  const { command } = await session.link.ask("command", { view: session.view() });
  const text = command || "scanlight render scene.yaml -o view.png";
  // There is a clipboard only on this machine, or through a tunnel to it.
  const copied = await navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );
  const needs = [
    hint("Objects differ from their files, so it needs the scene as it is now."),
    buttonRow(button("Save scene.yaml", () => saveScene(session))),
  ];
  showDialog(
    "Render this view",
    code(text),
    hint(copied ? "Copied to the clipboard." : "Select it to copy it."),
    ...(command ? [] : needs),
  );
}

/**
 * @param {Session} session
 * @param {Map<string, () => void>} shortcuts
 */
export function buildMenus(session, shortcuts) {
  /** @param {Mode} mode */
  const setMode = (mode) => {
    session.setMode(mode);
    press(modes, mode);
  };
  const modes = new Map(MODES.map(([mode, name]) => [mode, button(name, () => setMode(mode))]));
  press(modes, session.mode);
  part("modes").replaceChildren(...modes.values());

  /** @param {string} chosen */
  const setTab = (chosen) => {
    for (const id of tabs.keys()) part(id).hidden = id !== chosen;
    press(tabs, chosen);
    session.changed();
  };
  const tabs = new Map(
    Object.entries({ settings: "Settings", objects: "Objects" }).map(([id, name]) => [
      id,
      button(name, () => setTab(id)),
    ]),
  );
  part("tabs").replaceChildren(...tabs.values());
  setTab("settings");

  const panel = iconButton("panel", "Objects and settings", () => {
    part("panel").hidden = !part("panel").hidden;
    panel.ariaPressed = String(!part("panel").hidden);
    session.changed();
  });
  panel.ariaPressed = String(!part("panel").hidden);
  const help = () => showDialog("Controls", table(HELP));
  part("actions").replaceChildren(
    iconButton("screenshot", "Save a screenshot", () => screenshot(session)),
    iconButton("save", "Save the scene file", () => saveScene(session)),
    iconButton("command", "Copy the render command", () => copyCommand(session)),
    iconButton("help", "Controls", help, "?"),
    panel,
  );

  shortcuts.set("?", help);
  shortcuts.set("o", () =>
    session.setOrthographic(session.pilot.gait === "orbit" && session.pilot.camera.state.setback === 0),
  );
  shortcuts.set("v", () => {
    const names = [...modes.keys()];
    setMode(names[names.indexOf(session.mode) + 1] ?? "color");
  });
}
