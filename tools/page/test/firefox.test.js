import assert from "node:assert/strict";
import { test } from "node:test";

import puppeteer from "puppeteer-core";

import { answer, firefoxPath, folder, serve } from "./support.js";

test("each room of the workbench works in Firefox", async (context) => {
  const server = await serve(folder, "--port", "0");
  context.after(() => server.stop());
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: firefoxPath() });
  context.after(() => browser.close());
  const [page, faults] = [await browser.newPage(), []];
  page.on("pageerror", (error) => faults.push(error.message));
  const press = async (words) => {
    await page.locator(`::-p-xpath(//button[starts-with(., "${words}")])`).click();
    await page.waitForFunction(() => !document.querySelector("[aria-busy=true]"));
  };
  const read = async (selector, name) =>
    (await page.waitForSelector(selector)).evaluate((node, name) => node.getAttribute(name), name);

  await page.setViewport({ width: 1280, height: 720 });
  await page.goto(server.address);
  await press("Shoot at it");
  await page.waitForSelector("[data-share=pierces]");
  for (const words of ["Browse", "bunker.scn", "Open it on the stage", "Save"]) await press(words);
  assert.equal(await read("#results[data-hash]", "data-hash"), answer(folder, "run", "bunker.scn").hash);
  await press("Tune");
  assert.equal(
    JSON.parse(await read("[data-title=killed]", "data-figures"))[0],
    answer(folder, "odds", "bunker.scn").points[0].measures.killed.mean,
  );
  assert.deepEqual(faults, []);
});
