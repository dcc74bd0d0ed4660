// Builds the page from the data in it.
import { armorPage, sheetsPage } from "./answers.js";
import { alarm, card, figure, html, link, remark, table } from "./dom.js";
import { Inspector } from "./inspector.js";
import { energyMap } from "./map.js";
import { Player } from "./player.js";
import { Replay } from "./replay.js";
import { benchPage, comparePage, oddsPage, tunePage } from "./studies.js";
import { Viewer } from "./viewer.js";

/**
 * @typedef {object} Run
 * @property {string} dialect
 * @property {[name: string, cells: string[]][]} rows
 * @property {number} rowsLeftOut
 * @property {[time: number, text: string, place: string, holds: boolean][]} expectations
 * @property {[string, boolean][]} outcomes
 * @property {[string, number | null][]} measures
 * @property {import("./replay.js").Recording} replay
 */

/**
 * @typedef {object} Basis What the figures rest on.
 * @property {string} options
 * @property {boolean} interrupted
 * @property {Warning[]} diagnostics
 * @property {Warning[]} left_out
 */
/** @typedef {{message: string, file: string | null, line: number | null}} Warning */

const MAX_EXPECTATIONS = 500;
/** More warnings than these start folded away. */
const FEW_WARNINGS = 5;

/** @type {(run: Run) => HTMLElement[]} */
function notesOn({ replay: { thinned, incomplete } }) {
  return [
    ...(thinned
      ? [
          `The frames are thinned to keep the page small: a body may be shown up to ${figure(thinned)} m from where it was.`,
        ]
      : []),
    ...incomplete.map((what) => `There were too many ${what} to keep them all.`),
  ].map((text) => html("p", {}, text));
}

/** @type {(run: Run) => import("./studies.js").Page} */
function runPage(run) {
  const replay = new Replay(run.replay);
  const player = new Player(replay);
  /**
   * With no part, it wasn't clicked in the picture, and may be out of sight.
   * @type {(actor: import("./replay.js").Actor, part?: import("./replay.js").Part) => void}
   */
  const choose = (actor, part) => {
    viewer.selected = actor;
    if (part === undefined) viewer.frame(actor);
    viewer.redraw();
    inspector.show(actor, part);
  };
  const [viewer, inspector] = [new Viewer(replay, player, choose), new Inspector(replay, player, choose)];
  const actors = new Map(replay.actors.map((actor) => [actor.name, actor]));
  const rows = run.rows.map(([name, [label, ...cells]]) => {
    const actor = actors.get(name);
    return [actor ? link(label, () => (choose(actor), scrollTo(0, 0))) : label, ...cells];
  });
  const failed = run.expectations.filter(([, , , holds]) => !holds);
  const verdicts = [...failed, ...run.expectations.filter(([, , , holds]) => holds)]
    .slice(0, MAX_EXPECTATIONS)
    .map(([time, text, place, holds]) => [
      holds ? "✓ held" : html("span", { class: "alarm" }, "✗ failed"),
      link(`${time.toFixed(2)} s`, () => player.seek(Math.round(time * player.rate))),
      html("code", {}, text),
      html("span", { class: "faint" }, place),
    ]);
  const answers = [
    ...run.outcomes.map(([label, holds]) => [label, holds ? "yes" : "no"]),
    ...run.measures.map(([label, value]) => [label, figure(value)]),
  ];
  const [damage, notes] = [
    table(["entity", "kind", "state", "health", "blast (kg)", "hits", "damage and marks"], rows),
    notesOn(run),
  ];
  const left = [
    viewer.node,
    card("Damage at the end", damage, run.rowsLeftOut > 0 && remark(`And ${run.rowsLeftOut} more rows.`)),
    verdicts.length > 0 && card("Expectations", table(["verdict", "at", "expected", "place"], verdicts)),
    notes.length > 0 && card("Notes", ...notes),
  ];
  const right = [
    inspector.node,
    answers.length > 0 && card("Outcomes and measures", table(["question", "answer"], answers)),
    energyMap(replay),
  ];
  const tally = run.expectations.length
    ? [`expectations: ${run.expectations.length - failed.length} held, ${failed.length} failed`]
    : [];
  return {
    facts: [`dialect ${run.dialect}`, ...tally, ...(run.replay.thinned ? ["frames thinned"] : [])],
    cards: [left, right].map((column) => html("div", { class: "stack" }, ...column)),
  };
}

/** @type {Record<string, (data: any) => import("./studies.js").Page>} */
const PAGES = {
  run: runPage,
  odds: oddsPage,
  tune: tunePage,
  compare: comparePage,
  bench: benchPage,
  armor: armorPage,
  table: sheetsPage,
  cover: sheetsPage,
  list: sheetsPage,
  test: sheetsPage,
};

/** @type {(title: string, warnings: Warning[]) => HTMLElement[]} */
function listOf(title, warnings) {
  const lines = warnings.map(({ message, file, line }) =>
    html("p", {}, file ? `${file}:${line}: ${message}` : message),
  );
  const list = html("details", {}, html("summary", {}, `${title}: ${lines.length}`), ...lines);
  list.open = lines.length <= FEW_WARNINGS;
  return lines.length > 0 ? [list] : [];
}

/**
 * What a reader has to know before any figure.
 * @type {(basis: Basis, alarms: string[]) => HTMLElement | false}
 */
function caveats({ interrupted, diagnostics, left_out }, alarms) {
  const stop = interrupted ? ["This was interrupted. The figures are of the trials that had ended by then."] : [];
  const missing = new Set(left_out.map((warning) => JSON.stringify(warning)));
  const others = diagnostics.filter((warning) => !missing.has(JSON.stringify(warning)));
  const lines = [...[...stop, ...alarms].map(alarm), ...listOf("Left out", left_out), ...listOf("Warnings", others)];
  return lines.length > 0 && html("section", { class: "wide" }, ...lines);
}

function start() {
  /** @type {{command: string, title: string, seed: string, basis: Basis, data: unknown}} */
  const { command, title, seed, basis, data } = JSON.parse(document.getElementById("data")?.textContent ?? "");
  const { facts, cards, alarms = [] } = PAGES[command](data);
  const call = `brisance ${command} ${basis.options}`.trim();
  document.title = `${title}: brisance ${command}`;
  const header = html(
    "header",
    {},
    html("h1", {}, title),
    html("span", { class: "faint" }, [call, `seed ${seed}`, ...facts].join(" · ")),
  );
  document.body.append(header, html("main", { class: command }, caveats(basis, alarms), ...cards));
}

start();
