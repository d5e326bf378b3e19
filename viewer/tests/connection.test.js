import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { browser, drag, folder, type } from "./in_browser.js";
import { after, BUILD, finished, openPage, serve, start } from "./support.js";

test("the page says that its connection is lost, mends it, and says when its token is wrong", async (context) => {
  const server = await serve(folder, "yard.yaml");
  const sockets = new Set();
  let broken = false;
  const tunnel = createServer((ours) => {
    if (broken) return ours.destroy();
    const theirs = connect(server.url.port, server.url.hostname);
    for (const socket of [ours, theirs]) sockets.add(socket.on("error", () => {}));
    ours.pipe(theirs).pipe(ours);
  });
  await once(tunnel.listen(0, "127.0.0.1"), "listening");
  const page = await openPage(browser, new URL(`http://127.0.0.1:${tunnel.address().port}/${server.url.search}`));
  context.after(() => Promise.all([page.close(), server.stop(), tunnel.close()]));
  await finished(page);
  const moved = await after(page, () => drag(page, [400, 300], [450, 300]));

  broken = true;
  for (const socket of sockets) socket.destroy();
  await page.getByText("The connection to scanlight is lost").waitFor();
  const mended = await after(page, () => {
    broken = false;
  });
  assert.deepEqual(mended.eye, moved.eye);
  assert.ok(await page.getByRole("status").isHidden());

  await page.goto(`${server.url.origin}/?token=wrong`);
  await page.getByText("This address has no valid token").waitFor();
});

test("Python's changes reach the page, and the page's reach Python", async (context) => {
  const program =
    "import sys, numpy as np, scanlight as sl\nscene = sl.Scene()\nscene.view(browser=False)\nfor line in sys.stdin: print(eval(line), flush=True)";
  const python = await start("python", ["-c", program], {
    cwd: folder,
    env: { ...process.env, PYTHONPATH: join(BUILD, "python") },
  });
  const evaluate = async (code) => {
    python.child.stdin.write(`${code}\n`);
    return (await python.lines.next()).value;
  };
  const page = await openPage(browser, python.url);
  context.after(() => page.close());
  await finished(page);
  await evaluate("scene.add(sl.load('wall.obj', up='z'))");
  await page.waitForFunction(() => window.shown.frame.drawn.triangles === 2);
  await after(page, () => type(page, "Sky", "0.25"));
  assert.equal(await evaluate("scene.sky"), "0.25");

  await evaluate("(count := np.array([1], np.int32))");
  await evaluate(
    "scene.add(sl.LiveSplats(np.zeros((300, 3), 'f') + 1, np.ones((300, 3), 'f'), np.ones((300, 4), 'f'), np.ones(300, 'f'), np.ones((300, 3), 'f'), count=count))",
  );
  await page.waitForFunction(() => window.shown.frame.drawn.splats === 1);
  await evaluate("count.fill(200)");
  await page.waitForFunction(() => window.shown.frame.drawn.splats === 200);
  python.child.stdin.end();
  assert.deepEqual(await python.exited, [0, null]);
});
