import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

import { chromiumPath, CROWD, example, scenario, written } from "./support.js";

const MARKUP = "</script><img src=x onerror=alert(1)><!-- &amp; /* data */";
// In the name of an entity, a slash and a star have meanings of their own.
const WALL = MARKUP.replaceAll(/[/*]/g, "|");
// The tower stands in the middle of the picture, and the wall between the blast and the man.
const SCENE = scenario(
  "scene.scn",
  `{scenario
    (define "charge" 4) (define "luck" 0.5)
    {duration 3}
    {patterns
      {"wall" {blast_absorption 1.5}}
      {"tower" {on pierce {if rand ("luck") {die}}}}
      {"man" {on blast
        {if min_energy 1 {die} {physics_work 1} {impulse up 6}}}}}
    {entity "wall" {volume "${MARKUP}" {box 0.4 2 2} {position 0 0 1}}}
    {entity "tower" {seat "guard" {group "crew"} {entity "man"}} {volume "body" {box 3 3 3} {position 0 0 1.5}}}
    {entity "man" {props "human"} {mass 80} {frozen} {upright} {volume "body" {box 0.5 0.5 1.8} {position 0 0 0.9}}}
    {round "ap" {penetration 50}}
    {place "tower" "tower"} {place "${WALL}" "wall" {position 3 6 0}}
    {place "man" "man" {position 5 6 0}} {place "post" "wall" {position -5 -6 0}}
    {at 1 {blast c4 ("charge") r0 5 r1 9 position 1 6 1} {shoot "ap" from 20 0 1 to 0 0 1}}
    {expect "tower" exists}
    {outcome "${MARKUP}" "man" dead} {measure "falls" time "tower" dead}}`,
);

const browser = await chromium.launch({ executablePath: chromiumPath(), args: ["--enable-unsafe-swiftshader"] });
after(() => browser.close());

/** Opens a command's report, and fails on any error or request that the page makes before `use` is over. */
async function withReport(call, use, { prepare, ...options } = {}) {
  const file = written("--report", "report.html", ...call);
  const [page, faults, url] = [await browser.newPage(options), [], pathToFileURL(file).href];
  page.on(
    "console",
    (message) => (message.type() === "error" || /INVALID/.test(message.text())) && faults.push(message.text()),
  );
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  page.on(
    "request",
    (request) => request.url() === url || request.url().startsWith("data:") || faults.push(request.url()),
  );
  if (prepare) await page.addInitScript(prepare);
  await page.goto(url);
  assert.deepEqual(faults, []);
  await use(page, file);
  assert.deepEqual(faults, []);
  // A picture's base64 spells anything by chance.
  const markup = (await page.locator("main").innerHTML()).replaceAll(/data:image[^"]*/g, "");
  assert.doesNotMatch(markup, /NaN|undefined|Infinity/);
  await page.close();
}

async function picture(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  return page.locator("#picture").evaluate((canvas) => canvas.toDataURL());
}

test("scrubbing changes the picture, and scrubbing back restores it", () =>
  withReport(["run", SCENE], async (page) => {
    const [start, still] = [await picture(page), await page.fill("#scrub", "50").then(() => picture(page))];
    await page.fill("#scrub", "90");
    assert.ok(still === start && (await picture(page)) !== start);
    await page.fill("#scrub", "0");
    assert.ok((await picture(page)) === start);
  }));

test("a click shows what is under it, and the x-ray what is inside that", () =>
  withReport(["run", SCENE], async (page) => {
    await picture(page);
    await page.click(".stage");
    assert.equal(await page.textContent("#selected"), "tower");
    await page.fill("[type=search]", "tower/guard");
    for (const wanted of ["tower", "tower/guard"]) {
      await page.setChecked("#xray", wanted !== "tower");
      await picture(page);
      await page.click(".stage");
      assert.equal(await page.textContent("#selected"), wanted);
    }
  }));

test("an entity shows its state, its rule lines and what absorbed a blast, all as typed", () =>
  withReport(["run", SCENE], async (page) => {
    await page.getByRole("button", { name: "man", exact: true }).click();
    await page.fill("#scrub", "0");
    assert.match(await page.textContent("#inspector"), /Now: whole/);
    await page.fill("#scrub", "90");
    const text = await page.textContent("#inspector");
    for (const part of [
      "Now: dead",
      `${WALL} "${MARKUP}" absorbs 1.5`,
      "2.5 reaches",
      "scene.scn:8",
      "{if min_energy 1 {die}",
    ]) {
      assert.ok(text.includes(part), `${part} in ${text}`);
    }
    await page.getByRole("button", { name: WALL }).click();
    assert.equal(await page.textContent("#selected"), WALL);
    assert.equal(await page.getByRole("cell", { name: MARKUP, exact: true }).count(), 1);
    assert.equal(await page.locator("img").count(), 0);
  }));

test("a man indoors is shown through the walls, when he is hurt, and the focus goes with him", () =>
  withReport(["run", example("bunker.scn")], async (page) => {
    await page.getByRole("button", { name: "man_2" }).click();
    assert.match(await page.textContent("#inspector"), /Now: hurt/);
    assert.ok(await page.isChecked("#xray"));
    const { y } = await page.locator(":focus").boundingBox();
    assert.ok(y > 0 && y < page.viewportSize().height);
    await page.fill("#scrub", String(Number(await page.inputValue("#scrub")) - 1));
    assert.match(await page.textContent("#inspector"), /Now: whole/);
    await page.click(".stage");
    assert.equal(await page.textContent("#selected"), "man_2");
  }));

test("a hit is shown from its side, and ahead of the events at the start", async () => {
  for (const side of ["north", "south"]) {
    const shot = scenario(
      "shot.scn",
      `{scenario {duration 2} {patterns {"hut" {on spawn {delay 0.3 {set "built"}}} {on pierce {set "holed"}}}}
        {entity "hut" {volume "north" {box 3 1 3} {position 0 0.5 1.5}} {volume "south" {box 3 1 3} {position 0 -0.5 1.5}}}
        {round "ap" {penetration 50}} {place "hut" "hut"}
        {at 1 {shoot "ap" from 0 ${side === "north" ? 20 : -20} 1 to 0 0 1}}}`,
    );
    await withReport(["run", shot], async (page) => {
      await page.getByRole("button", { name: "hut" }).click();
      assert.match(await page.innerText(".events"), new RegExp(`^1\\.\\d+ s [^\\n]*${side}.*first blow: 2$`, "s"));
      await page.click(".stage");
      assert.match(await page.textContent("#inspector"), new RegExp(`volume "${side}"`));
    });
  }
});

test("a mark on the scrub bar can be clicked", () =>
  withReport(["run", SCENE], async (page) => {
    await page.getByRole("button", { name: "blast at 1.02 s" }).click();
    assert.equal(await page.inputValue("#scrub"), "61");
  }));

test("every member of a group can be reached, by its row and by a part of its name", () => {
  const crowd = scenario("men.scn", '{scenario {duration 0.1} {place "man" "soldier" {repeat 150 0 1 0}}}');
  return withReport(["run", crowd], async (page) => {
    await page.getByText("man_* (150)").click();
    await page.getByRole("button", { name: "man_137" }).click();
    assert.equal(await page.textContent("#selected"), "man_137");
    await page.fill("[type=search]", "AN_");
    await page.getByRole("button", { name: "and 50 more" }).click();
    for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
    assert.equal(await page.textContent("#selected"), "man_102");
    await page.fill("[type=search]", "woman");
    assert.match(await page.textContent("#inspector"), /Nothing matches "woman"/);
  });
});

test("a resumed run says so, and starts where it does", () => {
  const snapshot = written("--save", "half.snap", "run", SCENE, "--save-at", "0.5");
  return withReport(["run", SCENE, "--resume", snapshot], async (page) => {
    assert.match(await page.textContent("main"), /resumed from a snapshot at 0.5 s/);
    await page.press("#scrub", "Home");
    assert.match(await page.textContent("#clock"), /^0.50 of/);
  });
});

test("the map shows the shadow of the wall", () =>
  withReport(["run", SCENE], async (page) => {
    const { corner, size, side, peak, levels } = JSON.parse(await page.textContent("#data")).data.replay.map;
    const energyAt = (...point) => {
      const [x, y] = point.map((at, axis) => Math.floor(((at - corner[axis]) / size) * side));
      return Math.round(10 * peak * (Buffer.from(levels, "base64")[y * side + x] / 255) ** 2) / 10;
    };
    assert.deepEqual([energyAt(4, 6), energyAt(-2, 6), energyAt(9.9, 14.9)], [2.5, 4, 0]);
    assert.equal(await page.locator("#map image").count(), 1);
  }));

test("the keyboard does it all, in the dark too", () =>
  withReport(
    ["run", SCENE],
    async (page) => {
      await page.keyboard.press("Tab");
      const seen = new Set([await picture(page)]);
      const keys = ["ArrowLeft", "Shift+ArrowUp", "+", "x", "c"];
      for (const key of keys) seen.add(await page.keyboard.press(key).then(() => picture(page)));
      assert.equal(seen.size, keys.length + 1);
      for (const key of ["]", ".", ".", ","]) await page.keyboard.press(key);
      assert.equal(await page.inputValue("#scrub"), "62");
      await page.keyboard.press(" ");
      await page.getByText("3.00 of 3 s").waitFor();
      assert.equal(
        await page.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor),
        "rgb(20, 23, 27)",
      );
    },
    { colorScheme: "dark" },
  ));

test("layers are listed by z-order, and can be hidden", () =>
  withReport(["run", example("raid.scn")], async (page) => {
    const names = (await page.locator("#layers label").allTextContents()).map((name) => name.trim());
    assert.deepEqual(names, ["village", "orders", "wrecks", "convoy", "medics"]);
    const whole = await picture(page);
    await page.getByLabel("village").uncheck();
    assert.ok((await picture(page)) !== whole);
  }));

test("without WebGL the tables and the map still show", () => {
  const prepare = () => {
    const own = HTMLCanvasElement.prototype.getContext;
    HTMLCanvasElement.prototype.getContext = function (kind) {
      return kind === "2d" ? own.call(this, kind) : null;
    };
    delete window.WebGL2RenderingContext;
  };
  return withReport(
    ["run", SCENE],
    async (page) => {
      await page.getByRole("button", { name: "man", exact: true }).click();
      assert.match(
        await page.textContent("main"),
        /no WebGL2.*Damage at the end.*held.*absorbs.*1.2 m above the ground/s,
      );
    },
    { prepare },
  );
});

test("an empty scenario and a collapsing street both draw", async () => {
  for (const file of [scenario("empty.scn", "{scenario {ground none}}"), example("street.scn")]) {
    await withReport(["run", file], async (page) => {
      await page.press("#scrub", "End");
      assert.ok((await picture(page)).length > 1000);
    });
  }
});

test("ten seconds of ten thousand flying volumes fit in 10 MB, and the page says that it is thinned", () =>
  withReport(["run", scenario("crowd.scn", CROWD)], async (page, file) => {
    assert.ok(statSync(file).size < 10e6, `${statSync(file).size}`);
    assert.match(await page.textContent("main"), /frames are thinned/);
  }));

const STUDIES = [
  [
    ["odds", SCENE, "--trials", "50"],
    [MARKUP.slice(0, 30), "chance", "mean (s)"],
  ],
  [["odds", SCENE, "--trials", "50", "--vary", "wall.blast_absorption=0..4:5"], ["wall.blast_absorption (kg of TNT)"]],
  [
    ["odds", SCENE, "--trials", "50", "--vary", "charge=1,4", "--vary", "luck=0..1:3"],
    ["charge", "luck", "100%"],
  ],
  [
    ["odds", SCENE, "--trials", "50", "--around", "tower"],
    ["front, 0°", "left, 90°"],
  ],
  [
    ["tune", SCENE, "--trials", "50", "--vary", "luck=0..1", "--until", "tower knocked_out>=0.5"],
    ["luck", "chance"],
  ],
  [["compare", SCENE, "--trials", "50", "--b-set", "charge=2"], ["change of the chance, B less A"]],
  [
    ["bench", SCENE],
    ['"man" on blast', "tick time (ms)", "simulated time (s)"],
  ],
];

for (const [call, labels] of STUDIES) {
  test(`${[call[0], ...call.slice(4)].join(" ")} has labelled plots`, () =>
    withReport(call, async (page) => {
      const texts = await page.locator("svg text").allTextContents();
      for (const label of labels)
        assert.ok(
          texts.some((text) => text.includes(label)),
          `${label} in ${texts}`,
        );
    }));
}

// The tower survives half of the trials, and its rules draw a warning.
const DOUBTFUL = scenario(
  "doubtful.scn",
  `{scenario (define "luck" 0.5) (define "mm" 50) {duration 1}
    {patterns {"tower" {on pierce {if rand ("luck") {die}}} {on "unheard" {die}}}}
    {entity "tower" {volume "body" {box 3 3 3} {position 0 0 1.5}}} {round "ap" {penetration ("mm")}}
    {place "tower" "tower"} {at 0 {shoot "ap" from 20 0 1 to 0 0 1}}
    {expect "tower" dead} {measure "shots" hits "tower" dead}}`,
);

for (const [command, ...options] of [
  ["odds"],
  ["odds", "--vary", "luck=0.4..0.6:3"],
  ["odds", "--around", "tower", "--bearings", "2"],
  ["compare", "--b-set", "luck=0.6"],
  ["tune", "--vary", "luck=0.4..0.6", "--until", "shots<=1"],
]) {
  test(`${[command, ...options].join(" ")} shows what qualifies its figures`, () => {
    const common = ["--trials", "40", "--set", "mm=60", "--seed", "18446744073709551615"];
    return withReport([command, DOUBTFUL, ...options, ...common], async (page) => {
      assert.match(await page.textContent("header"), /--set mm=60.*seed 18446744073709551615/);
      const text = await page.innerText("main");
      for (const wanted of [/never came about in/, /\), never in \d/, /expectation failed in \d/, /doubtful.scn:2: /])
        assert.match(text, wanted);
    });
  });
}

test("a benchmark's page has what it is compared with", () => {
  const saved = written("--save", "before.json", "bench", SCENE, "--set", "charge=2");
  return withReport(["bench", SCENE, "--against", saved], async (page) => {
    assert.match(await page.innerText("body"), /--against .*before.json.*Against the saved result.*--set charge=2/s);
  });
});

test("pointing at an armour map names the plate, its slope and its line", () =>
  withReport(["armor", "--target", "tank", "--weapon", "ap_45", "--range", "100", "--bearing", "90"], async (page) => {
    await page.hover("#armor");
    assert.match(await page.textContent("#spot"), /^hull, left: \d+ mm at 0°.*It pierces.*\.\w+:\d+$/s);
    for (let step = 0; step < 20; step++) await page.press("#armor", "ArrowDown");
    // Below the hull, the line passes through both tracks.
    assert.match(await page.textContent("#spot"), /^track_right, left.*36 mm.*neither hull nor turret/s);
  }));

test("a table is a heat map", () =>
  withReport(["table", "--weapons", "ap_*", "--targets", "tank", "--bearings", "0", "--trials", "20"], async (page) => {
    const shades = await page.locator(".heat").evaluateAll((cells) => cells.map((cell) => cell.style.background));
    assert.equal(new Set(shades).size, 2);
  }));
