// Odds as they come in, each as a bar with its interval.
import { alarm, figure, html, remark } from "../dom.js";
import { withInterval } from "../plots.js";
import { Line } from "./server.js";
import { action, offerOptions } from "./widgets.js";

/** @typedef {import("../plots.js").Estimate & {title: string, entity: string | null, isChance: boolean}} Odd */

const TRIAL_COUNTS = [100, 1000, 10000, 100000];
/** Of the entities, only so many are listed: those that are knocked out most often. */
const MAX_ENTITY_ODDS = 12;

/** @type {(odd: Odd) => HTMLElement} */
function oddRow(odd) {
  const [value, low, high] = [odd.value, odd.low, odd.high].map((own) => 100 * (own ?? 0));
  const bar = html(
    "span",
    { class: "bar" },
    html("span", { style: `width: ${value}%` }),
    html("i", { style: `left: ${low}%; width: ${high - low}%` }),
  );
  const name = odd.entity ? `${odd.entity.replace(/^target\//, "")} knocked out` : odd.title;
  const data = { "data-title": odd.title, "data-figures": JSON.stringify([odd.value, odd.low, odd.high]) };
  return html(
    "div",
    { class: "odd", ...data },
    html("span", {}, name),
    html("b", {}, withInterval(odd, odd.isChance)),
    odd.isChance && bar,
  );
}

export class Odds {
  /** @type {Odd[]} */
  answers = [];
  /** @type {import("./server.js").Sheet | undefined} */
  sheet;
  /** @type {() => void} It hears of each answer. */
  listener = () => {};
  progress = html("p", { class: "hint progress" });
  rows = html("div");
  count = html("select", { "aria-label": "Trials", change: () => this.sheet && this.start(this.sheet) });
  button = action("Stop", () => (this.line.pending || !this.sheet ? this.stop() : this.start(this.sheet)));

  /** @param {(odd: Odd) => boolean} isWanted */
  constructor(isWanted = () => true) {
    this.isWanted = isWanted;
    offerOptions(
      this.count,
      TRIAL_COUNTS.map((count) => [String(count), `${count.toLocaleString("en")} trials`]),
      "1000",
    );
    const heading = html("div", { class: "row heading" }, html("h2", {}, "Odds"), this.count, this.button);
    this.node = html("div", { class: "odds" }, heading, this.progress, this.rows);
    this.line = new Line(this.node);
  }

  /** @param {import("./server.js").Sheet} sheet */
  async start(sheet) {
    this.sheet = sheet;
    this.button.textContent = "Stop";
    this.progress.textContent = "starting";
    // The old figures stay to be compared with, but pale.
    this.rows.classList.add("stale");
    await this.line.ask({ call: "odds", sheet, trials: Number(this.count.value) }, (answer) => this.show(answer));
    if (this.line.pending) return;
    this.button.textContent = "Again";
    if (this.rows.classList.contains("stale")) this.progress.textContent = "not up to date";
  }

  stop() {
    this.line.stop();
    this.button.textContent = "Again";
  }

  /** @param {{trials: number, answers: Odd[], failed: number, command: string}} answer */
  show({ trials, answers, failed, command }) {
    this.answers = answers;
    const wanted = answers.filter(this.isWanted);
    const entities = wanted.filter(({ entity }) => entity).sort((a, b) => Number(b.value) - Number(a.value));
    const hidden = new Set(entities.slice(MAX_ENTITY_ODDS));
    const extent = trials < Number(this.count.value) ? " so far" : "";
    this.progress.textContent = `${trials.toLocaleString("en")} trials${extent}; intervals are 95%`;
    this.rows.classList.remove("stale");
    this.rows.replaceChildren(
      ...wanted.filter((odd) => !hidden.has(odd)).map(oddRow),
      hidden.size > 0 ? remark(`And ${hidden.size} more entities, none of them knocked out more often.`) : "",
      wanted.length === 0 ? remark("There is nothing to ask of yet. Put someone on the stage.") : "",
      failed > 0 ? alarm(`An expectation failed in ${figure(failed / trials, true)} of the trials.`) : "",
      html("code", { class: "faint command", title: "The same on the command line, once it is saved" }, command),
    );
    this.listener();
  }
}
