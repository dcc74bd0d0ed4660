// How soon the workbench answers on the real T-34, from the event to the answer in the page, beside the same
// question on the command line.
//
//     BRISANCE=../../target/release/brisance node bench/workbench.js [--draw]
import { chromium } from "playwright-core";

import { answer, chromiumPath, folder, gameFolders, serve } from "../test/support.js";

const LAPS = 20;
/** Each lap waits so long for the last one's picture. */
const REST_MS = 300;
const COARSE = [".aiming", { attributeFilter: ["data-columns"] }];
const FINE = ["#shares", { childList: true }];
const SHOT = [".details", { childList: true }];

if (!gameFolders) throw new Error("this needs the games' files in ../shared");
const server = await serve(folder, ...gameFolders, "--port", "0");
const browser = await chromium.launch({ executablePath: chromiumPath(), args: ["--enable-unsafe-swiftshader"] });
const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
// With no graphics card, the browser would draw on the server's cores. `--draw` lets it.
if (!process.argv.includes("--draw"))
  await page.addInitScript(() => (WebGL2RenderingContext.prototype.drawArraysInstanced = () => {}));
const idle = () =>
  page.waitForFunction(() => document.querySelector("main") && !document.querySelector("[aria-busy=true]"));

/** Presses a key on the picture, and returns the milliseconds until that node has changed so. */
async function lap(key, selector, change) {
  await page.waitForTimeout(REST_MS);
  const time = ([key, selector, change]) =>
    new Promise((resolve) => {
      const start = performance.now();
      new MutationObserver(() => resolve(performance.now() - start)).observe(document.querySelector(selector), change);
      document.querySelector(".aiming").dispatchEvent(new KeyboardEvent("keydown", { key }));
    });
  const taken = await page.evaluate(time, [key, selector, change]);
  await idle();
  return taken;
}

function commandLap(...call) {
  const start = performance.now();
  answer(folder, ...call);
  return performance.now() - start;
}

async function race(name, ours, theirs) {
  const laps = [[], []];
  for (let turn = 0; turn < LAPS; turn++)
    for (const [side, run] of [ours, theirs].entries()) laps[side].push(await run());
  const [own, command] = laps.map((times) => times.sort((a, b) => a - b));
  const [median, worst, ratio] = [own[LAPS / 2], own.at(-1), command[LAPS / 2] / own[LAPS / 2]];
  console.log(
    `${name}: median ${median.toFixed(0)} ms, worst ${worst.toFixed(0)} ms; the command takes ${ratio.toFixed(1)} times as long`,
  );
}

try {
  await page.goto(server.address).then(idle);
  await page.getByLabel("Search everything").fill("t34_l11");
  await page.keyboard.press("Enter").then(idle);
  await page.getByRole("button", { name: "Shoot at it" }).click().then(idle);
  await page.getByRole("combobox", { name: "Gun", exact: true }).selectOption("75mm_pak40");
  await page.getByRole("combobox", { name: "Ammunition", exact: true }).selectOption("ap").then(idle);
  await lap("Enter", ...SHOT);
  for (const name of ["Take it to the stage", "Save", "Shoot"])
    await page.getByRole("button", { name, exact: true }).click().then(idle);

  const armor = () =>
    commandLap("armor", ...gameFolders, ..."--target t34_l11 --weapon 75mm_pak40 --ammo ap".split(" "));
  await race("turning the vehicle", () => lap("ArrowRight", ...COARSE), armor);
  await race("the same, to the fine map", () => lap("ArrowRight", ...FINE), armor);
  await race("turning the turret", () => lap("q", ...COARSE), armor);
  const shot = () => lap("ArrowRight", ...FINE).then(() => lap("Enter", ...SHOT));
  await race("a shot", shot, () => commandLap("run", "shot.scn", "--report", "shot.html"));
} finally {
  await browser.close();
  await server.stop();
}
