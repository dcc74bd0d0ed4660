import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";

import { chromium } from "playwright-core";

import { answer, chromiumPath, folder, gameFolders, serve } from "./support.js";

const MARKUP = "<img src=x onerror=alert(1)>&amp;";
const KINDS = `{entity "${MARKUP}" {props "fence"} {volume "${MARKUP}" {box 0.4 6 3} {position 0 0 1.5}}}
{entity "post" {props "post"} {volume "body" {box 1 1 2} {position 0 0 1} {thickness 10}}}
{patterns
  {"fence" {blast_absorption 0.25}}
  {"post" {on pierce {set "holed"}}}}`;
const SCENE = `; A man behind a fence.
{scenario
  {library} {rules "mod/kinds.set"}
  (define "charge" 2)  ; in kg
  {duration 1} {blast_model line}
  {place "fence" "${MARKUP}" {position 2 0 0}}
  {place "man" "soldier" {position 3 0 0}}  ; he stands
  {at 0.5 {blast c4 ("charge") r0 1 r1 6 position 0 0 1 scatter 1 1}}
  {outcome "dies" "man" dead}}
`;

const browser = await chromium.launch({ executablePath: chromiumPath(), args: ["--enable-unsafe-swiftshader"] });
after(() => browser.close());

/** Opens the workbench in a new folder, and fails on any error of the page, or request to another place. */
async function withWorkbench(words, use, options = {}) {
  const cwd = mkdtempSync(join(folder, "desk-"));
  const write = (name, text) => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    // As many editors do it.
    writeFileSync(join(cwd, ".draft"), text);
    renameSync(join(cwd, ".draft"), join(cwd, name));
  };
  write("mod/kinds.set", KINDS);
  write("scene.scn", SCENE);
  const server = await serve(cwd, ...words, "--port", "0");
  const context = await browser.newContext({ viewport: { width: 1280, height: 720 }, ...options });
  const [page, faults, { origin }] = [await context.newPage(), [], new URL(server.address)];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => /INVALID|Content Security/.test(message.text()) && faults.push(message.text()));
  page.on("dialog", (dialog) => (dialog.type() === "confirm" || faults.push(dialog.message()), dialog.accept()));
  page.on("request", (request) => request.url().startsWith(origin) || faults.push(request.url()));
  const idle = () =>
    page.waitForFunction(() => document.querySelector("main") && !document.querySelector("[aria-busy=true]"));
  const press = (name) => page.getByRole("button", { name }).first().click().then(idle);
  const enter = async (label, value) => {
    await page.getByLabel(label, { exact: true }).fill(String(value));
    await page.keyboard.press("Enter");
    await idle();
  };
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  try {
    await page.goto(server.address);
    await idle();
    await use({ page, server, cwd, write, read, idle, press, enter, ask: (...call) => answer(cwd, ...call) });
    assert.deepEqual(faults, []);
    assert.equal(await page.locator("img").count(), 0);
    assert.doesNotMatch(await page.innerText("body"), /NaN|undefined|Infinity|\[object/);
    const extent = await page.locator("html").evaluate(({ scrollWidth, scrollHeight }) => [scrollWidth, scrollHeight]);
    assert.deepEqual(extent, [1280, 720]);
  } finally {
    await context.close();
    await server.stop();
  }
}

const text = (page) => page.getByLabel("The scenario's text").inputValue();
const hash = (page) => page.getAttribute("#results", "data-hash");
const odds = async (page, title) => JSON.parse(await page.getAttribute(`[data-title="${title}"]`, "data-figures"));
const interval = ({ p, low, high }) => [p, low, high];

async function picture(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  return page
    .locator(".middle canvas")
    .first()
    .evaluate((canvas) => canvas.toDataURL());
}

async function assertShares(page, { shares }) {
  for (const [fate, share] of Object.entries(shares)) {
    const shown = parseFloat(await page.textContent(`[data-share=${fate}]`));
    assert.ok(Math.abs(shown - 100 * share) <= 0.051, `${fate}: ${shown} and ${share}`);
  }
}

test("browse: a search finds a vehicle's volumes, crew and rules, a gun and a scenario", () =>
  withWorkbench(["mod/kinds.set", "--library"], async ({ page, idle, press, ask }) => {
    const find = async (words) => {
      await page.getByLabel("Search everything").fill(words);
      await page.keyboard.press("Enter");
      await idle();
    };
    await find("ANK");
    const [details, { patterns, events }] = [await page.textContent(".details"), ask("explain", "--entity", "tank")];
    for (const { file, line } of [...patterns, ...events.pierce]) assert.ok(details.includes(`${file}:${line}`));
    assert.match(details, /hull902045454020.*Crew: 4.*gunner/s);
    const closed = await picture(page);
    await press("gunner");
    assert.ok((await picture(page)) !== closed);
    await press("turret");
    assert.match(await page.textContent(".hint"), /volume "turret"; armour in mm: front 80/);

    await find("onerror");
    assert.equal(await page.textContent("#subject"), MARKUP);
    assert.match(await page.textContent(".details"), /blast_absorption 0.25 mod\/kinds.set:4/);
    await find("ap_75");
    assert.match(await page.textContent(".reading"), /calibre75 mm/);
    await find("scene");
    assert.equal(await page.textContent(".reading"), SCENE);
    await find("zeppelin");
    assert.match(await page.textContent(".found"), /Nothing matches "zeppelin"/);
  }));

test("shoot: the colouring follows the vehicle and its turret, and has the shares of `armor`", () =>
  withWorkbench([], async ({ page, idle, press, enter, ask }) => {
    await press("Shoot at it");
    await page.getByRole("combobox", { name: "Gun", exact: true }).selectOption("ap_45");
    await enter("Range, m", 100);
    const seen = new Set([await picture(page)]);
    await page.mouse.move(600, 150);
    await page.mouse.down();
    await page.mouse.move(480, 170, { steps: 4 });
    await page.mouse.up();
    for (const key of ["q", "ArrowRight"]) {
      await idle();
      seen.add(await picture(page));
      await page.keyboard.press(key);
    }
    await idle();
    assert.equal(seen.add(await picture(page)).size, 4);
    const angles = ["Bearing", "Elevation", "Turret"].map(async (name) => {
      const angle = await page.getByLabel(`${name}, °`, { exact: true }).inputValue();
      return `--${name.toLowerCase()}=${angle}`;
    });
    const options = await Promise.all(angles);
    assert.deepEqual(options, ["--bearing=78", "--elevation=15.7", "--turret=5"]);
    await assertShares(page, ask("armor", "--target", "tank", "--weapon", "ap_45", "--range", "100", ...options));
  }));

test("shoot: a shot goes where it is pointed, tells its plates and lines, and has the odds of `odds`", () =>
  withWorkbench([], async ({ page, idle, press, enter, ask }) => {
    await press("Shoot at it");
    await page.getByRole("combobox", { name: "Gun", exact: true }).selectOption("ap_45");
    for (const [label, value] of Object.entries({ "Bearing, °": 0, "Elevation, °": 0 })) await enter(label, value);
    await page.click(".aiming").then(idle);
    assert.match(await page.textContent("#spot"), /^hull, front: 90 mm.*It is stopped/s);
    assert.equal(await page.textContent("#verdict"), "Not pierced");

    await enter("Bearing, °", 90);
    await page.press(".aiming", "Enter").then(idle);
    assert.match(await page.textContent("#spot"), /^hull, left: 45 mm.*It pierces/s);
    assert.match(await page.textContent("#verdict"), /^Pierced/);
    assert.match(await page.innerText("#inspector"), /hull left: 45.0 mm.*pierce.*tank\.inc:\d+/s);
    await press("Odds of this shot");
    const shown = await odds(page, "knocked out");
    assert.ok(shown[0] > 0 && shown[0] < 1);
    await press("Take it to the stage");
    await press("Save");
    assert.deepEqual(shown, interval(ask("odds", "shot.scn").points[0].outcomes["knocked out"]));
  }));

test(
  "shoot: the real T-34 has its mesh, and the shares of `armor`",
  { skip: !gameFolders && "it needs the games' files" },
  () =>
    withWorkbench(gameFolders, async ({ page, idle, press, enter, ask }) => {
      await page.getByLabel("Search everything").fill("t34_l11");
      await page.keyboard.press("Enter").then(idle);
      await press("Shoot at it");
      await page.getByRole("combobox", { name: "Gun", exact: true }).selectOption("75mm_pak40");
      await page.getByRole("combobox", { name: "Ammunition", exact: true }).selectOption("ap");
      await enter("Turret, °", 60);
      const options = "--target t34_l11 --weapon 75mm_pak40 --ammo ap --bearing 35 --elevation 10 --turret 60";
      await assertShares(page, ask("armor", ...gameFolders, ...options.split(" ")));
      const withMesh = await picture(page);
      await page.getByLabel("Volumes in place of the mesh").check();
      assert.ok((await picture(page)) !== withMesh);
      await page.click(".aiming").then(idle);
      await press("Take it to the stage");
      await press("Save");
      assert.equal(await hash(page), ask("run", "shot.scn").hash);
    }),
);

test("stage: things and charges are put down, moved, turned and removed, with undo", () =>
  withWorkbench([], async ({ page, idle, press, enter, ask }) => {
    await press("Stage");
    const blank = await text(page);
    await press("sandbags");
    await page.click(".stage").then(idle);
    assert.match(await text(page), /\{place "sandbags" "sandbags" \{position 0 0 0\}\}/);

    const { x, y, width, height } = await page.locator(".stage").boundingBox();
    await page.mouse.move(x + width / 2, y + height / 2 - 8);
    await page.mouse.down();
    await page.mouse.move(x + width / 2 + 60, y + height / 2, { steps: 3 });
    await page.mouse.up().then(idle);
    const dragged = await text(page);
    assert.match(dragged, /\{position [1-9]\S* -[\d.]+ 0\}/);
    await page.keyboard.press("q").then(idle);
    assert.match(await text(page), /\{rotation 15 0 0\}/);
    await page.keyboard.press("Delete").then(idle);
    assert.doesNotMatch(await text(page), /sandbags/);
    for (const key of ["Control+z", "Control+z", "Control+z", "Control+y"]) await page.keyboard.press(key);
    await idle();
    assert.equal(await text(page), dragged);

    await press("soldier");
    await page.keyboard.press("Enter").then(idle);
    await enter("X, m", -3);
    const calm = await picture(page);
    await press("a charge");
    await page.keyboard.press("Enter").then(idle);
    await enter("kg of TNT", 2.5);
    assert.match(await text(page), /"soldier" \{position -3 0 0\}.*\{blast c4 2.5 r0 2 r1 8 position 0 0 0.2\}/s);
    const mapped = await picture(page);
    await page.getByLabel("Blast map").uncheck();
    assert.ok(mapped !== calm && mapped !== (await picture(page)));
    await enter("File name", "mine");
    assert.equal(await hash(page), ask("run", "mine.scn").hash);
    await press("New");
    assert.equal(await text(page), blank);
  }));

test("stage: it plays, and a man who is chosen is shown when he is hurt, with the causes of `--why`", () =>
  withWorkbench(["scene.scn"], async ({ page, press, ask }) => {
    await press("Play");
    await page.getByText("1.00 of 1 s").waitFor();
    await page.locator("#results").getByRole("button", { name: "man" }).click();
    await page.locator("#why").waitFor();
    assert.match(await page.textContent("#clock"), /^0\.5\d of/);
    const shown = await page.textContent("#why");
    const { why } = ask("run", "scene.scn", "--why", "man");
    assert.ok(why.some(({ text }) => text.includes(MARKUP)));
    for (const { text } of why) assert.ok(shown.includes(text), text);
  }));

test("tune: odds stream in, start again at a change, and end as those of `odds`", () =>
  withWorkbench(["scene.scn"], async ({ page, idle, press, enter, ask }) => {
    const expected = (...options) => interval(ask("odds", "scene.scn", ...options).points[0].outcomes.dies);
    await press("Tune");
    assert.deepEqual(await odds(page, "dies"), expected());
    await page.getByLabel("Trials").selectOption("100000");
    await page.getByText(/\d trials so far/).waitFor();
    await page.getByLabel("Trials").selectOption("1000");
    await page.getByLabel("charge, slider").press("ArrowLeft").then(idle);
    await enter("fence.blast_absorption", 0.05);
    const turned = await odds(page, "dies");
    assert.deepEqual(turned, expected("--set", "charge=1", "--set", "fence.blast_absorption=0.05"));
    assert.notDeepEqual(turned, expected());

    await press("Keep these values");
    assert.match(await page.innerText("#advice"), /1 of 2.*mod\/kinds.set:4.*\{blast_absorption 0.05\}/s);
    assert.deepEqual(await odds(page, "dies"), turned);
  }));

test("tune: solving finds the value of `tune`, and the line for the rules", () =>
  withWorkbench(["scene.scn"], async ({ page, press, ask }) => {
    await press("Tune");
    await page.getByLabel("Knob to solve for").selectOption("fence.blast_absorption");
    await page.getByLabel("Side of the goal").selectOption("at most");
    for (const [label, value] of Object.entries({ To: "2", Goal: "10" }))
      await page.getByLabel(label, { exact: true }).fill(value);
    await page.getByRole("button", { name: "Solve" }).click();
    const { value, paste } = ask("tune", "scene.scn", "--vary", "fence.blast_absorption=0..2", "--until", "dies<=0.1");
    await page.getByRole("button", { name: `Turn fence.blast_absorption to ${value}` }).waitFor({ timeout: 120_000 });
    assert.equal(await page.textContent("#solution pre"), paste.text);
    assert.match(await page.textContent("#solution"), /at mod\/kinds.set:4/);
  }));

test("keep: saving changes only what was edited, and unsaved work survives a reload", () =>
  withWorkbench(["scene.scn"], async ({ page, idle, press, enter, read, ask }) => {
    await press("man line 7");
    await enter("Y, m", 1.5);
    await press("Tune");
    await enter("charge", 3);
    await page.reload().then(idle);
    assert.equal(await page.getByLabel("charge", { exact: true }).inputValue(), "3");
    await press("Stage");
    const staged = await hash(page);
    await page.keyboard.press("Control+s").then(idle);
    assert.equal(read("scene.scn"), SCENE.replace("3 0 0", "3 1.5 0").replace('"charge" 2', '"charge" 3'));
    assert.equal(ask("run", "scene.scn").hash, staged);
    await press("New");
    await press("Browse");
    await press("scene.scn");
    await press("Open it on the stage");
    assert.equal(await hash(page), staged);
  }));

test("keep: a file that has changed on the disk is followed, or else left as it is", () =>
  withWorkbench(["scene.scn"], async ({ page, press, enter, read, write }) => {
    write("scene.scn", `${SCENE}; Hers.\n`);
    await page.waitForFunction(() => document.querySelector("textarea").value.includes("Hers"));
    await press("man line 7");
    await enter("X, m", 4);
    write("scene.scn", `${SCENE}; Hers again.\n`);
    await page.getByText("has changed on the disk, and here too").waitFor();
    await press("Save");
    assert.match(await page.textContent("#faults"), /is left as it is/);
    assert.equal(read("scene.scn"), `${SCENE}; Hers again.\n`);
    await enter("File name", "mine.scn");
    assert.equal(read("mine.scn"), `${SCENE.replace("3 0 0", "4 0 0")}; Hers.\n`);
    assert.ok(await page.isHidden("#faults"));
  }));

test("live: an edit takes effect, and a mistake shows with its line while the last good state stays", () =>
  withWorkbench(["mod/kinds.set", "--library"], async ({ page, idle, press, write }) => {
    await press("post");
    await press("Shoot at it");
    await page.getByRole("combobox", { name: "Gun", exact: true }).selectOption("ap_45").then(idle);
    await page.click(".aiming").then(idle);
    assert.match(await page.textContent("#inspector"), /holed/);
    write("mod/kinds.set", KINDS.replace("holed", "drilled"));
    await page.locator("#inspector").getByText("drilled").waitFor();

    for (const mistake of ['{sett "bored"}', '{set "bored"']) {
      write("mod/kinds.set", KINDS.replace('{set "holed"}', mistake));
      await page
        .locator("#faults")
        .getByText(mistake.endsWith("}") ? "mod/kinds.set:5" : /never closed|`\}`/)
        .first()
        .waitFor();
      await page.click(".aiming").then(idle);
      assert.match(await page.textContent("#inspector"), /drilled/);
    }
    write("mod/kinds.set", KINDS.replace("thickness 10", "thickness 500"));
    await page.getByText("Not pierced").waitFor();
    await idle();
    assert.equal(await page.textContent("[data-share=pierces]"), "0%");
    assert.ok(await page.isHidden("#faults"));
  }));

test("live: a scenario's own rules are watched too", () =>
  withWorkbench(["scene.scn"], async ({ page, write, ask }) => {
    write("mod/kinds.set", KINDS.replace("0.25", "9"));
    await page.locator(`[data-hash="${ask("run", "scene.scn").hash}"]`).waitFor();
    write("mod/kinds.set", KINDS.replace("0.25", "much"));
    await page.locator("#faults").getByText("mod/kinds.set:4").waitFor();
    assert.match(await page.textContent("#results"), /dies\s*no/);
  }));

test("live: the page says that the server has gone, and comes back with it", () =>
  withWorkbench(["scene.scn"], async ({ page, server, cwd, press, enter, idle }) => {
    await press("man line 7");
    await enter("X, m", 4);
    await server.stop();
    await page.getByText("The server has gone away").waitFor();
    const next = await serve(cwd, "--port", new URL(server.address).port);
    try {
      await page.getByText("The server has started anew").waitFor();
      // As the command does, unless it is told not to.
      const opened = await page.context().newPage();
      await opened.goto(next.address);
      await opened.waitForFunction(() => document.querySelector("textarea")?.value.includes("4 0 0"));
      await opened.close();
      await page.locator("#away").waitFor({ state: "hidden" }).then(idle);
      await enter("X, m", 5);
      assert.match(await text(page), /position 5 0 0/);
    } finally {
      await next.stop();
    }
  }));

test("the keyboard reaches every control, and the focus stays on the screen, in the dark too", () =>
  withWorkbench(
    ["scene.scn"],
    async ({ page, idle }) => {
      for (const [index, room] of ["Browse", "Shoot", "Stage", "Tune"].entries()) {
        await page.locator("nav button").first().focus();
        await page.keyboard.press(String(index + 1)).then(idle);
        assert.equal(await page.textContent(":focus"), room);
        let stops = 0;
        for (; stops < 150; stops++) {
          await page.keyboard.press("Tab");
          const box = await page.evaluate(() => {
            const { activeElement, body } = document;
            return activeElement !== body && !activeElement.closest("nav")
              ? activeElement.getBoundingClientRect().toJSON()
              : activeElement !== body;
          });
          if (!box) break;
          assert.ok(
            box === true || (box.bottom > 0 && box.top < 720 && box.right > 0 && box.left < 1280),
            `${room}: ${stops}`,
          );
        }
        assert.ok(stops > 10 && stops < 150, `${room}: ${stops}`);
      }
      const background = await page.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor);
      assert.equal(background, "rgb(20, 23, 27)");
    },
    { colorScheme: "dark" },
  ));
