import assert from "node:assert/strict";
import { add, minus } from "../page/vector.js";
import { drag, near, press, testInYard } from "./in_browser.js";
import { after } from "./support.js";
import { onWall } from "./yard.js";

/** Holds a key until the camera has come so far. */
async function hold(page, key, axis, beyond) {
  await page.keyboard.down(key);
  await page.waitForFunction(([axis, beyond]) => window.shown.camera.eye[axis] > beyond, [axis, beyond]);
  await page.keyboard.up(key);
}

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
