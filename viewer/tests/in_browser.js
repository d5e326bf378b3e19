// A browser for one file of tests, and what a user does with it.

import assert from "node:assert/strict";
import { after as afterAll, before, test } from "node:test";
import { distance } from "../page/vector.js";
import { finished, launchBrowser, openPage, scratch, serve } from "./support.js";
import { YARD } from "./yard.js";

export const folder = scratch(YARD);
export let browser;
before(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

/** A test with a server and a page of its own, which starts with the first finished picture. */
export function testInYard(name, body, options = {}) {
  test(name, async (context) => {
    const server = await serve(folder, "yard.yaml");
    context.after(server.stop);
    const page = await openPage(browser, server.url, options);
    context.after(() => page.close());
    await body(page, await finished(page), server);
    assert.deepEqual(page.faults, []);
  });
}

export const near = (actual, expected, within) =>
  assert.ok(distance(actual, expected) <= within, `${actual} is not ${expected}`);
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const type = (page, name, text) =>
  page
    .getByRole("textbox", { name, exact: true })
    .fill(text)
    .then(() => page.keyboard.press("Enter"));

export async function drag(page, from, to, button = "left") {
  await page.mouse.move(...from);
  await page.mouse.down({ button });
  await page.mouse.move(...to, { steps: 3 });
  await page.mouse.up({ button });
}
