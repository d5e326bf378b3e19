// Times the viewer through a real browser, then watches its memory under rough clients. Prints lines of JSON.
//
// usage: node measure.js INPUT [OPTION...]

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, frameOf, knock, MALFORMED, serve, stall } from "../tests/support.js";
import { bareBrowser } from "./bare_browser.js";

const print = (name, figures) =>
  console.log(
    JSON.stringify({ name, ...figures }, (_, value) => (typeof value === "number" ? Number(value.toFixed(1)) : value)),
  );
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];

/** In the page: when each input came, each view left and each picture was put up. */
function record() {
  const log = { inputs: [], views: new Map(), pictures: [] };
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (text) {
    const { type, id } = JSON.parse(text);
    if (type === "view") log.views.set(id, performance.now());
    send.call(this, text);
  };
  const note = (event) => (event.buttons > 0 || event.type !== "pointermove") && log.inputs.push(event.timeStamp);
  for (const type of ["pointermove", "wheel", "keydown"]) addEventListener(type, note, true);
  const onShown = ({ detail }) => {
    window.shown = detail;
    // It reaches the display with the browser's next frame; of several before that, only the last does.
    requestAnimationFrame(() => {
      if (window.shown === detail)
        log.pictures.push({ ...detail.frame, time: performance.now(), asked: log.views.get(detail.frame.view) });
    });
  };
  addEventListener("shown", onShown, true);
  window.log = log;
}

async function finished(page) {
  const isFinished = () => {
    const last = window.log?.pictures.at(-1);
    return last?.finished && last.pending === 0 && last.view === window.log.views.size;
  };
  while (!(await page.evaluate(isFinished))) await sleep(100);
}

/** Runs a movement. An input has reached the picture once one is up whose view left after it. */
async function time(page, name, move, continuous = true) {
  const start = await page.evaluate(() => performance.now());
  await move();
  const end = await page.evaluate(() => performance.now());
  await sleep(100);
  await finished(page);
  const log = await page.evaluate(() => ({ inputs: window.log.inputs, pictures: window.log.pictures }));
  const delays = log.inputs
    .filter((at) => at > start)
    .flatMap((at) => log.pictures.find((picture) => picture.asked >= at)?.time - at || []);
  const during = log.pictures.filter((picture) => picture.time > start && picture.time <= end && !picture.finished);
  const gaps = during.slice(1).map((picture, i) => picture.time - during[i].time);
  print(name, {
    ...(continuous && {
      fps: (1000 * gaps.length) / gaps.reduce((sum, gap) => sum + gap, 0),
      longest_gap_ms: quantile(gaps, 1),
    }),
    latency_ms: quantile(delays, 0.5),
    latency_95_ms: quantile(delays, 0.95),
    latency_most_ms: quantile(delays, 1),
    width: quantile(
      during.map((picture) => picture.size[0]),
      0.5,
    ),
    finished_ms: log.pictures.at(-1).ms,
    refined_after_ms: log.pictures.at(-1).time - end,
  });
}

/** Sixty steps a second, as a mouse gives, whether or not the page has dealt with the last. */
async function steps(seconds, step) {
  const [start, sent] = [performance.now(), []];
  for (let i = 1; i <= 60 * seconds; ++i) {
    sent.push(step(i / 60));
    await sleep(Math.max(start + (1000 * i) / 60 - performance.now(), 0));
  }
  await Promise.all(sent);
}

async function throughBrowser(words) {
  const page = await bareBrowser(1920, 1080);
  await page.send("Page.addScriptToEvaluateOnNewDocument", { source: `(${record})()` });
  await sleep(2000); // A user's browser has finished starting.
  const startedAt = Date.now();
  const server = await serve(".", ...words);
  await page.send("Page.navigate", { url: server.url.href });
  await finished(page);
  const times = await page.evaluate(() => window.log.pictures.map((picture) => performance.timeOrigin + picture.time));
  print("first picture", { ms: times[0] - startedAt, finished_after_ms: times.at(-1) - startedAt });

  const mouse = (type, more) => page.send("Input.dispatchMouseEvent", { type, x: 800, y: 540, ...more });
  const key = (type, key, code) => page.send("Input.dispatchKeyEvent", { type, key, code });
  const wheel = (deltaY) => mouse("mouseWheel", { deltaX: 0, deltaY });
  const drag = async (seconds) => {
    const held = { button: "left", buttons: 1 };
    await mouse("mousePressed", held);
    await steps(seconds, (t) =>
      mouse("mouseMoved", { ...held, x: 800 + 700 * Math.sin(t), y: 540 + 30 * Math.sin(2 * t) }),
    );
    await mouse("mouseReleased", { button: "left" });
  };
  await time(page, "orbit", () => drag(4));
  await time(page, "zoom in", () => steps(3, () => wheel(-12)));
  await key("keyDown", "3", "Digit3");
  await sleep(2000);
  await time(page, "walk and look", async () => {
    await key("keyDown", "w", "KeyW");
    await drag(4);
    await key("keyUp", "w", "KeyW");
  });
  // The pauses are such that some of the nudges come while a finished picture is being drawn.
  const nudge = async () => {
    for (let i = 0; i < 20; ++i) {
      await sleep(400 + 15 * i);
      await wheel(i % 2 === 0 ? 5 : -5);
    }
  };
  await time(page, "nudges at rest", nudge, false);
  await page.close();
  return server;
}

async function underRoughClients({ url, child }) {
  const megabytes = () => readFileSync(`/proc/${child.pid}/status`, "utf8").match(/VmRSS:\s*(\d+)/)[1] / 1024;
  const clients = await Promise.all(Array.from({ length: 8 }, () => Client.connect(url)));
  const lens = { size: [640, 360], fov: 60 };
  const { eye, forward } = await clients[0].ask({ type: "home", view: { ...lens, eye: [0, 0, 0], target: [1, 0, 0] } });
  const view = (id) => ({ ...lens, id, eye, target: eye.map((metres, i) => metres + forward[i] + 0.01 * (id % 2)) });
  const endStall = await stall(url, view(0));
  const memory = [];
  for (let round = 0; round <= 150; ++round) {
    const { socket } = await knock(url, `/socket${url.search}`, {}, true);
    socket.write(frameOf({ type: "view", ...view(round) }));
    clients[round % 8].socket.send(MALFORMED[round % MALFORMED.length]);
    await Promise.all(clients.map((client) => client.look(view(round))));
    socket.resetAndDestroy();
    if (round % 25 === 0) memory.push(megabytes());
  }
  endStall();
  await Promise.all(clients.map((client) => client.close()));
  print("rough clients", { memory_mb: memory });
}

const server = await throughBrowser(process.argv.slice(2));
await underRoughClients(server);
await server.stop();
