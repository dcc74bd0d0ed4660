// Builds the page from the data in it.
import { armorPage, sheetsPage } from "./answers.js";
import { alarm, html } from "./dom.js";
import { runPage } from "./run.js";
import { benchPage, comparePage, oddsPage, tunePage } from "./studies.js";

/**
 * @typedef {object} Basis What the figures rest on.
 * @property {string} options
 * @property {boolean} interrupted
 * @property {Warning[]} diagnostics
 * @property {Warning[]} left_out
 */
/** @typedef {{message: string, file: string | null, line: number | null}} Warning */

/** More warnings than these start folded away. */
const FEW_WARNINGS = 5;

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
