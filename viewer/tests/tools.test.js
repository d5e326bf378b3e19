import assert from "node:assert/strict";
import { execFileSync, execSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { add } from "../page/vector.js";
import { drag, folder, near, press, testInYard, type } from "./in_browser.js";
import { after, finished, SCANLIGHT } from "./support.js";
import { CRATE, onWall } from "./yard.js";

const run = (...words) => execFileSync(SCANLIGHT, [...words, "--quiet"], { cwd: folder });
const bytesOf = (name) => readFileSync(join(folder, name));

async function save(page, name, file) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  await download.saveAs(join(folder, file));
}

const colorAt = (page, point) =>
  page.evaluate(([x, y]) => {
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(document.querySelector("canvas"), -x, -y);
    return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  }, point);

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

testInYard("what is culled is shown from another place", async (page) => {
  const { culled, eye } = await after(page, () => press(page, "Culled"));
  assert.ok(eye[2] > 10 && culled.frustum.clusters > 0);
  assert.match(await page.locator("#legend").textContent(), /frustum/);
  near((await after(page, () => press(page, "Colour"))).eye, [0, -10, 2], 1e-6);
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
