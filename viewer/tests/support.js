// Servers, browsers and bare clients, for the tests and the benchmark.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { unpack } from "../page/protocol.js";

export const BUILD = process.env.SCANLIGHT_BUILD_DIR ?? resolve(import.meta.dirname, "../../build");
export const SCANLIGHT = join(BUILD, "bin/scanlight");

const atExit = [];
process.on("exit", () => {
  for (const clearUp of atExit.toReversed()) clearUp();
});

/** A folder that is removed when the process ends. */
export function scratch(files) {
  const folder = mkdtempSync(join(tmpdir(), "scanlight-viewer-"));
  atExit.push(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

/** A program whose first line is a viewer's address. */
export async function start(program, words, options = {}) {
  const child = spawn(program, words, { stdio: ["pipe", "pipe", "inherit"], ...options });
  const exited = once(child, "exit");
  atExit.push(() => child.kill("SIGKILL"));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const { value } = await lines.next();
  const stop = async () => {
    child.kill("SIGINT");
    return (await exited)[0];
  };
  return { child, lines, exited, stop, url: new URL(value) };
}

export const serve = (cwd, ...words) => start(SCANLIGHT, ["view", ...words, "--no-browser", "--quiet"], { cwd });

export function findChromium() {
  const places = process.env.PATH.split(delimiter).flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  );
  const executablePath = process.env.SCANLIGHT_CHROMIUM ?? places.find(existsSync);
  if (!executablePath) throw new Error("Install Chromium, or name it in SCANLIGHT_CHROMIUM.");
  return executablePath;
}

export const launchBrowser = () =>
  chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });

/** A page whose `shown` is the picture on its screen, and whose `faults` lists what went wrong in it. */
export async function openPage(browser, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1120, height: 600 }, ...options });
  page.faults = [];
  page.on("pageerror", (error) => page.faults.push(error.message));
  page.on("request", (asked) => new URL(asked.url()).origin === url.origin || page.faults.push(asked.url()));
  await page.addInitScript(() => {
    addEventListener("shown", (event) => Object.assign(window, { shown: event.detail }), true);
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (text) {
      const { type, id } = JSON.parse(text);
      if (type === "view") window.latestView = id;
      if (type === "edit" || type === "lidar") window.earlier = window.shown;
      send.call(this, text);
    };
  });
  await page.goto(url.href);
  return page;
}

/** Does something, and gives the next finished picture's figures and camera. */
export async function after(page, action) {
  await page.evaluate(() => Object.assign(window, { earlier: window.shown }));
  await action();
  return finished(page);
}

export async function finished(page) {
  await page.waitForFunction(() => {
    const { shown, earlier, latestView } = window;
    return shown !== earlier && shown.frame.view === latestView && shown.frame.finished && shown.frame.pending === 0;
  });
  return page.evaluate(() => ({
    ...window.shown.frame,
    ...window.shown.camera.state,
    target: window.shown.camera.target,
  }));
}

/** A client without a page. */
export class Client {
  #messages = [];
  #wake = () => {};
  acknowledges = true;

  static async connect(url) {
    const client = new Client();
    client.socket = new WebSocket(`ws://${url.host}/socket${url.search}`);
    client.socket.binaryType = "arraybuffer";
    client.closed = new Promise((done) => client.socket.addEventListener("close", done));
    client.socket.onmessage = ({ data }) => client.#receive(unpack(data));
    await client.next("scene");
    return client;
  }

  #receive({ message, data }) {
    if (message.type === "frame" && this.acknowledges) this.send({ type: "shown" });
    this.#messages.push({ ...message, data });
    this.#wake();
  }

  send(message) {
    this.socket.send(JSON.stringify(message));
  }

  /** The next message of one of these types. */
  async next(...types) {
    for (;;) {
      const message = this.#messages.shift();
      if (types.includes(message?.type)) return message;
      if (!message) {
        const { promise, resolve } = Promise.withResolvers();
        this.#wake = resolve;
        await promise;
      }
    }
  }

  ask(message) {
    this.send({ id: 1, ...message });
    return this.next("reply", "error");
  }

  async look(view) {
    this.send({ type: "view", ...view });
    for (;;) {
      const frame = await this.next("frame");
      if (frame.view === view.id) return frame;
    }
  }

  close() {
    this.socket.close();
    return this.closed;
  }
}

/** The status of a plain request, or of one for a WebSocket, whose bare socket is given too. */
export function knock(url, path, headers = {}, upgrade = false) {
  const more = upgrade && {
    Connection: "Upgrade",
    Upgrade: "websocket",
    "Sec-WebSocket-Version": 13,
    "Sec-WebSocket-Key": btoa("sixteen letters!"),
  };
  return new Promise((done, failed) => {
    request({ host: url.hostname, port: url.port, path, headers: { ...more, ...headers } })
      .on("response", (response) => done({ status: response.resume().statusCode, headers: response.headers }))
      .on("upgrade", (response, socket) => done({ status: response.statusCode, socket: socket.on("error", () => {}) }))
      .on("error", failed)
      .end();
  });
}

/** A short text as a WebSocket frame, with a mask of zeros. */
export function frameOf(message) {
  const text = Buffer.from(JSON.stringify(message));
  return Buffer.concat([Buffer.from([0x81, 0x80 | 126, text.length >> 8, text.length & 255, 0, 0, 0, 0]), text]);
}

/** A client that asks for pictures, claims to have shown them, and never reads one. */
export async function stall(url, view) {
  const { socket } = await knock(url, `/socket${url.search}`, {}, true);
  socket.pause();
  const timer = setInterval(
    () =>
      socket.writableLength === 0 &&
      socket.write(Buffer.concat([frameOf({ type: "view", ...view }), frameOf({ type: "shown" })])),
    20,
  );
  return () => {
    clearInterval(timer);
    socket.resetAndDestroy();
  };
}

export const MALFORMED = [
  "",
  "{",
  "null",
  "[]",
  '"view"',
  "\u0000",
  '{"type": 7}',
  '{"type": "nothing"}',
  '{"type": "view"}',
  '{"type": "home", "id": -1}',
  `{"type": "edit", "values": ${"[".repeat(20_000)}${"]".repeat(20_000)}}`,
  '{"type": "edit", "values": {"sky": 1}}',
  '{"type": "edit", "values": {"sky": "bright"}}',
  '{"type": "edit", "values": [1]}',
  '{"type": "edit", "object": "x", "values": {}}',
  '{"type": "lidar", "name": "vlp16", "position": [1e300, 0, 0]}',
  ...[
    { size: [0, 5] },
    { size: [1e99, 1e99] },
    { size: [16_000, 16_000] },
    { size: "big" },
    { eye: [0, 0, 0] },
    { eye: [1e300, 0, 0] },
    { eye: [1] },
    { fov: 200 },
    { near: -1 },
    { mode: "x-ray" },
  ].map((fault) =>
    JSON.stringify({ type: "view", eye: [0, -9, 1], target: [0, 0, 0], size: [64, 64], fov: 60, ...fault }),
  ),
];
