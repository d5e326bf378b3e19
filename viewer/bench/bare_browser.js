// Chromium, driven over its own protocol. Playwright has every WebSocket message copied to it, which costs a fifth of
// two cores that a user's browser would not spend.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { findChromium, scratch } from "../tests/support.js";

const FLAGS =
  "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --disable-extensions";

/** Gives send(method, parameters) for one tab, evaluate(function) in it, and close(). */
export async function bareBrowser(width, height) {
  const words = [...FLAGS.split(" "), "--remote-debugging-port=0", `--user-data-dir=${scratch({})}`];
  if (process.getuid() === 0) words.push("--no-sandbox");
  const child = spawn(findChromium(), [...words, "about:blank"], { stdio: ["ignore", "ignore", "pipe"] });
  process.on("exit", () => child.kill());
  let address;
  const lines = createInterface(child.stderr)[Symbol.asyncIterator]();
  while (!address) address = (await lines.next()).value.match(/ws:\S+/)?.[0];
  const socket = new WebSocket(address);
  await once(socket, "open");

  const waiting = new Map();
  let [lastId, sessionId] = [0, undefined];
  socket.onmessage = ({ data }) => {
    const { id, result, error } = JSON.parse(data);
    if (error) throw new Error(error.message);
    waiting.get(id)?.(result);
  };
  const send = (method, params) => {
    socket.send(JSON.stringify({ id: ++lastId, sessionId, method, params }));
    return new Promise((done) => waiting.set(lastId, done));
  };
  const { targetId } = await send("Target.createTarget", { url: "about:blank" });
  ({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
  await send("Page.enable");
  await send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
  const evaluate = async (code) =>
    (await send("Runtime.evaluate", { expression: `(${code})()`, returnByValue: true })).result.value;
  const close = async () => {
    child.kill();
    await once(child, "exit");
  };
  return { send, evaluate, close };
}
