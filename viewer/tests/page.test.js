import assert from "node:assert/strict";
import { execFileSync, execSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { after as afterAll, before, test } from "node:test";
import { add, distance, minus } from "../page/vector.js";
import { after, BUILD, finished, launchBrowser, openPage, SCANLIGHT, scratch, serve, start } from "./support.js";
import { CRATE, onWall, YARD } from "./yard.js";

const folder = scratch(YARD);
let browser;
before(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

/** A test with a server and a page of its own, which starts with the first finished picture. */
function testInYard(name, body, options = {}) {
  test(name, async (context) => {
    const server = await serve(folder, "yard.yaml");
    context.after(server.stop);
    const page = await openPage(browser, server.url, options);
    context.after(() => page.close());
    await body(page, await finished(page), server);
    assert.deepEqual(page.faults, []);
  });
}

const near = (actual, expected, within) =>
  assert.ok(distance(actual, expected) <= within, `${actual} is not ${expected}`);
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const type = (page, name, text) =>
  page
    .getByRole("textbox", { name, exact: true })
    .fill(text)
    .then(() => page.keyboard.press("Enter"));
const run = (...words) => execFileSync(SCANLIGHT, [...words, "--quiet"], { cwd: folder });
const bytesOf = (name) => readFileSync(join(folder, name));

async function drag(page, from, to, button = "left") {
  await page.mouse.move(...from);
  await page.mouse.down({ button });
  await page.mouse.move(...to, { steps: 3 });
  await page.mouse.up({ button });
}

async function save(page, name, file) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  await download.saveAs(join(folder, file));
}

/** Holds a key until the camera has come so far. */
async function hold(page, key, axis, beyond) {
  await page.keyboard.down(key);
  await page.waitForFunction(([axis, beyond]) => window.shown.camera.eye[axis] > beyond, [axis, beyond]);
  await page.keyboard.up(key);
}

const colorAt = (page, point) =>
  page.evaluate(([x, y]) => {
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(document.querySelector("canvas"), -x, -y);
    return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  }, point);

testInYard("the mouse orbits, pans, zooms and focuses", async (page, first) => {
  assert.deepEqual(
    [first.size, first.eye],
    [
      [800, 600],
      [0, -10, 2],
    ],
  );
  const panned = await after(page, () => drag(page, onWall(0, 4), onWall(2, 4), "right"));
  near(panned.eye, [-2, -10, 2], 0.01);
  const zoomed = await after(page, () => page.mouse.wheel(0, -200));
  near(zoomed.eye, add([0, 0, 4], minus(panned.eye, [0, 0, 4]), Math.exp(-0.4)), 0.01);
  await after(page, () => press(page, "Frame the scene"));
  near((await after(page, () => page.mouse.dblclick(...onWall(-3, 4)))).target, [-3, 0, 4], 0.01);
  const turned = await after(page, () => drag(page, [400, 300], [450, 330]));
  near(turned.target, [-3, 0, 4], 0.01);
  assert.ok(turned.eye[0] < -3);
});

testInYard("keys fly, and a walker keeps to the ground", async (page) => {
  await press(page, "Fly");
  const flown = await after(page, () => hold(page, "KeyD", 0, 0.2));
  near(flown.eye.with(0, 0), [0, -10, 2], 1e-9);
  await press(page, "Frame the scene");
  await after(page, () => page.waitForFunction(() => window.shown.camera.eye[0] === 0));
  near((await after(page, () => press(page, "Walk"))).eye, [0, -10, 1.7], 0.03);
  await after(page, () => page.mouse.dblclick(400, 300 + (400 * 1.7) / 5.2));
  const { eye } = await after(page, () => hold(page, "KeyW", 1, -3.7));
  near(eye.with(1, 0), [0, 0, 2.2], 0.03);
});

testInYard(
  "a phone's fingers orbit, pinch and focus",
  async (page, first) => {
    const touch = await page.context().newCDPSession(page);
    const gesture = async (...steps) => {
      for (const [i, points] of [...steps, []].entries()) {
        const kind = i === 0 ? "touchStart" : points.length > 0 ? "touchMove" : "touchEnd";
        await touch.send("Input.dispatchTouchEvent", {
          type: kind,
          touchPoints: points.map(([x, y], id) => ({ x, y, id })),
        });
      }
    };
    const pinched = await after(page, () =>
      gesture(
        [
          [155, 320],
          [205, 320],
        ],
        [
          [130, 320],
          [230, 320],
        ],
      ),
    );
    near(pinched.eye, [0, -5, 2], 0.2);
    assert.ok((await after(page, () => gesture([[180, 320]], [[210, 320]]))).yaw > first.yaw + 10);
    for (const control of await page.locator("header button, footer button").all()) {
      const { x, width } = await control.boundingBox();
      assert.ok(x >= 0 && x + width <= 360 && width >= 32);
    }
  },
  { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true },
);

testInYard("a known distance is measured, and a point has the world's coordinates", async (page) => {
  await press(page, "Measure");
  await page.mouse.click(...onWall(1, 1.5));
  await page.mouse.click(...onWall(5, 4.5));
  assert.equal(await page.getByLabel("Length").textContent(), "5.000 m");
  assert.match(await page.locator("#card dl").textContent(), /Horizontal4\.000 mVertical3\.000 m/);
  await page.keyboard.press("p");
  await page.mouse.click(...onWall(2.5, 5));
  assert.match(await page.locator("#card dl").textContent(), /^x2\.500 my-?0\.000 mz5\.000 mLabel4$/);
});

testInYard("settings and views change the picture, and a wrong value is refused in words", async (page) => {
  const names = execFileSync("python", [
    "-c",
    "import scanlight._core as c; print(*(s.name for s in c.Settings().describe()))",
  ]);
  const labels = (await page.locator("#settings .field > span").allTextContents()).map((label) =>
    label.toLowerCase().replaceAll(" ", "_"),
  );
  assert.deepEqual(
    `${names}`
      .trim()
      .split(" ")
      .filter((name) => !labels.includes(name)),
    [],
  );

  await page.getByText("Picture", { exact: true }).click();
  await after(page, () => type(page, "Background", "1,0,0"));
  near(await colorAt(page, [400, 20]), [255, 0, 0], 4);
  const day = await colorAt(page, onWall(0, 4));
  await after(page, () => type(page, "Time of day", "23"));
  assert.ok((await colorAt(page, onWall(0, 4)))[1] < day[1] / 2);
  await after(page, () => press(page, "Normals"));
  near(await colorAt(page, onWall(0, 4)), [128, 0, 128], 4);
  assert.ok((await after(page, () => press(page, "Depth"))).legend.far > 9.9);

  await type(page, "Sky", "bright");
  assert.match(await page.getByRole("alert").textContent(), /sky cannot be "bright"/);
  await page.waitForFunction(() => document.querySelector("[aria-label=Sky]").value === "1");
});

testInYard("objects are hidden, moved and clipped, and their names stay text", async (page, first) => {
  await press(page, "Objects");
  assert.equal(await page.locator("#objects img").count(), 0);
  assert.equal((await after(page, () => press(page, `Hide ${CRATE}`))).drawn.triangles, first.drawn.triangles - 4);
  await page.getByText("wall.obj").click();
  await after(page, () => type(page, "Position y", "10"));
  await press(page, "Coordinates");
  await page.mouse.click(420, 280);
  assert.match(await page.locator("#card dl").textContent(), /y10\.000 m/);

  await press(page, "Settings");
  await press(page, "Clipping box");
  await after(page, () => page.getByLabel("y min slider").fill("0.5"));
  const top = await page.locator("circle.axis2").last().boundingBox();
  const clipped = await after(page, () => drag(page, [top.x + 7, top.y + 7], [top.x + 7, 310]));
  assert.ok(Number(await page.getByLabel("Max z").inputValue()) < 2);
  assert.equal(await page.evaluate(() => window.shown.surfaceAt([420, 280])), undefined);
  assert.ok(clipped.drawn.points > 0);
});

testInYard("a screenshot is what the copied command renders, and what the saved scene does", async (page) => {
  const copied = async () => {
    await press(page, "Copy the render command");
    const command = await page.locator("dialog[open] code").textContent();
    await page.keyboard.press("Escape");
    return command;
  };
  const expectSame = async (command) => {
    await save(page, "Save a screenshot", "screenshot.png");
    execSync(`${command} --quiet`, { cwd: folder, env: { ...process.env, PATH: dirname(SCANLIGHT) } });
    assert.ok(bytesOf("view.png").equals(bytesOf("screenshot.png")), command);
  };
  await after(page, () => drag(page, [400, 300], [440, 330]));
  await after(page, () => page.getByRole("combobox", { name: "Colorize" }).selectOption("rainbow-height"));
  const command = await copied();
  assert.match(command, /yard\.yaml .*--colorize rainbow-height/);
  await expectSame(command);

  await press(page, "Objects");
  await after(page, () => press(page, "Hide wall.obj"));
  await save(page, "Save the scene file", "scene.yaml");
  await expectSame(await copied());
});

testInYard("a lidar returns what the command does, and simulate follows a saved path", async (page, first) => {
  await press(page, "Lidar");
  await page.getByLabel("Sensor").selectOption("vlp16");
  await page.mouse.click(400, 300 + (400 * 2) / 4);
  await page.waitForFunction(() => window.shown.frame.returns > 0);
  run("lidar", "yard.yaml", "--sensor", "vlp16", "--position", "0,-6,1.7", "-o", "sweep.npy", "--stats", "sweep.json");
  const { returns } = await finished(page);
  assert.ok(Math.abs(returns / JSON.parse(bytesOf("sweep.json")).frames[0].returns - 1) < 0.01);

  await page.keyboard.press("k");
  const last = await after(page, () => drag(page, [500, 300], [560, 340]));
  await press(page, "Add keyframe");
  await type(page, "Seconds to keyframe 2", "0.1");
  await save(page, "Save path", "path.tum");
  await save(page, "Save the scene file", "scene.yaml");
  await press(page, "Close");
  run("simulate", "scene.yaml", "--trajectory", "path.tum", "-o", "drive");
  const poses = `${bytesOf("drive/camera/poses.tum")}`.match(/^\d.*/gm).map((line) => line.split(" ").map(Number));
  near(poses[0].slice(1, 4), first.eye, 1e-5);
  const [, px, py, pz, x, y, z, w] = poses.at(-1);
  const forward = [2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)];
  near(add([px, py, pz], forward, last.distance), last.target, 1e-4);
  assert.deepEqual(readdirSync(join(folder, "drive/lidar/points")), ["000000.pcd"]);
});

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
