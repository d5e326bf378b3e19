import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, frameOf, knock, MALFORMED, SCANLIGHT, scratch, serve, stall, start } from "./support.js";
import { YARD } from "./yard.js";

const folder = scratch({ ...YARD, "xdg-open": '#!/bin/sh\necho "$1" >opening && mv opening opened\n' });
const view = (id, size = [160, 120]) => ({ id, eye: [id / 100, -10, 2], target: [0, 0, 2], size, fov: 90 });
let server;
before(async () => {
  server = await serve(folder, "yard.yaml");
});
after(() => server.stop());

test("it listens on loopback, and a socket needs the token, its own host and its own origin", async () => {
  const { url } = server;
  assert.match(url.href, /^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{32}$/);
  const status = async (search, headers) => {
    const { status, socket } = await knock(url, `/socket${search}`, headers, true);
    socket?.destroy();
    return status;
  };
  assert.equal(await status(url.search, { Origin: url.origin }), 101);
  assert.equal(await status(""), 403);
  assert.equal(await status(`?token=${"0".repeat(32)}`), 403);
  assert.equal(await status(url.search, { Origin: "http://site.test" }), 403);
  assert.equal(await status(url.search, { Host: `site.test:${url.port}` }), 403);
  assert.equal((await knock(url, "/", { Host: "site.test" })).status, 403);
});

test("it reads no file that it was not given", async () => {
  for (const path of ["/yard.yaml", "/../yard.yaml", `/${folder}/yard.yaml`, "/%2e%2e/yard.yaml"])
    assert.equal((await knock(server.url, path)).status, 404);
  const client = await Client.connect(server.url);
  assert.match((await client.ask({ type: "edit", values: { environment: "sky.png" } })).text, /names a file/);
  assert.match((await client.ask({ type: "lidar", name: "yard.yaml", position: [0, 0, 0] })).text, /there is no lidar/);
  await client.close();
});

test("each malformed message gets an error in words, and one that is too long ends its connection", async () => {
  const client = await Client.connect(server.url);
  for (const text of MALFORMED) {
    client.socket.send(text);
    assert.match((await client.next("error", "reply", "frame")).text ?? "", /^\w+ .*\.$/, text.slice(0, 99));
  }
  assert.deepEqual((await client.look(view(1))).size, [160, 120]);
  client.socket.send(" ".repeat(65_537));
  await client.closed;
});

test("a message may come a byte at a time", async () => {
  const { socket } = await knock(server.url, `/socket${server.url.search}`, {}, true);
  let heard = "";
  socket.setNoDelay().on("data", (bytes) => {
    heard += bytes;
  });
  for (const byte of frameOf({ type: "ping" })) {
    socket.write(Buffer.from([byte]));
    await sleep(2);
  }
  while (!heard.includes("pong")) await once(socket, "data");
  socket.destroy();
});

test("a client that shows nothing is sent two pictures, and then only the latest view", async () => {
  const client = await Client.connect(server.url);
  client.acknowledges = false;
  await client.look(view(1));
  await client.look(view(2));
  for (let id = 3; id <= 50; ++id) client.send({ type: "view", ...view(id) });
  client.send({ type: "shown" });
  assert.equal((await client.next("frame")).view, 50);
  await client.close();
});

test("eight clients are served beside a stalled one, garbage and dropped connections", async () => {
  const endStall = await stall(server.url, view(1, [320, 240]));
  const clients = await Promise.all(Array.from({ length: 8 }, () => Client.connect(server.url)));
  for (let id = 1; id <= 6; ++id) {
    const { socket } = await knock(server.url, `/socket${server.url.search}`, {}, true);
    const bytes = frameOf({ type: "view", ...view(id) });
    socket.write([bytes, bytes.subarray(0, 9), Buffer.alloc(99, 0xff)][id % 3], () => socket.resetAndDestroy());
    for (const frame of await Promise.all(clients.map((client) => client.look(view(id)))))
      assert.ok(frame.drawn.points > 0);
  }
  endStall();
  await Promise.all(clients.map((client) => client.close()));
});

test("the seventeenth client is refused until one leaves, and Ctrl-C ends the server with all of them", async () => {
  const own = await serve(folder, "wall.obj");
  const clients = await Promise.all(Array.from({ length: 16 }, () => Client.connect(own.url)));
  const status = async () => (await knock(own.url, `/socket${own.url.search}`)).status;
  assert.equal(await status(), 503);
  await clients.pop().close();
  while ((await status()) !== 200) await sleep(10);
  assert.equal(await own.stop(), 0);
  await Promise.all(clients.map((client) => client.closed));
});

test("a port that is taken is an error", () => {
  const { status, stderr } = spawnSync(SCANLIGHT, ["view", "wall.obj", "--port", server.url.port, "--no-browser"], {
    cwd: folder,
  });
  assert.equal(status, 1);
  assert.match(`${stderr}`, /the port is taken/);
});

test("the browser is opened with a link that works once, and does not hold the token", async () => {
  chmodSync(join(folder, "xdg-open"), 0o755);
  const own = await start(SCANLIGHT, ["view", "wall.obj", "--quiet"], {
    cwd: folder,
    env: { PATH: `${folder}:/usr/bin:/bin`, BROWSER: "any" },
  });
  while (!existsSync(join(folder, "opened"))) await sleep(10);
  const link = new URL(readFileSync(join(folder, "opened"), "utf8"));
  assert.notEqual(link.search, own.url.search);
  assert.equal((await knock(link, link.pathname + link.search)).headers.location, `/${own.url.search}`);
  assert.equal((await knock(link, link.pathname + link.search)).status, 403);
  await own.stop();
});
