// Tune: knobs, the odds that follow them, and the scene beside those.
import { html } from "../dom.js";
import { Knobs } from "./knobs.js";
import { Odds } from "./odds.js";
import { Line } from "./server.js";
import { Solver } from "./solver.js";
import { action, panel } from "./widgets.js";

/** @type {(advice: string[][]) => HTMLElement[]} */
export function adviceNodes(advice) {
  return advice.flatMap(([what, text]) => [
    html("p", {}, what[0].toUpperCase() + what.slice(1)),
    html("pre", {}, text),
  ]);
}

export class Tune {
  odds = new Odds();
  scene = panel("details");
  advice = html("div", { id: "advice", "aria-live": "polite" });
  /** @type {string | undefined} The text that the knobs were listed for. */
  listed;
  /** @type {string | undefined} */
  paper;

  /** @param {import("./app.js").App} app */
  constructor(app) {
    const { desk } = app;
    this.app = app;
    this.knobs = new Knobs(desk);
    this.line = new Line(this.knobs.node);
    this.solver = new Solver(desk);
    this.odds.listener = () => this.solver.offerQuestions(this.odds.answers);
    this.keep = action("Keep these values", () => this.keepKnobs(), {
      title: "Write them into the scenario, or see which lines to change",
    });
    this.reset = action("Reset all", () => desk.change({ knobs: [] }));
    const names = panel("names", this.knobs.node, html("div", { class: "row" }, this.keep, this.reset), this.advice);
    this.node = html(
      "main",
      { class: "room tune" },
      names,
      panel("figures", this.odds.node, this.solver.node),
      this.scene,
    );
  }

  enter() {
    const { viewer } = this.app.stage;
    viewer.node.classList.add("inset");
    this.scene.append(viewer.node);
    this.refresh();
  }

  leave() {
    this.line.stop();
    this.odds.stop();
    this.solver.stop();
    this.app.stage.leave();
  }

  refresh() {
    this.listed = undefined;
    this.follow();
  }

  async follow() {
    const { sheet, draft } = this.app.desk;
    if (this.paper !== draft.paper)
      for (const node of [this.solver.answer, this.advice, this.odds.rows]) node.replaceChildren();
    this.paper = draft.paper;
    this.knobs.follow();
    this.odds.start(sheet);
    this.app.stage.follow();
    for (const button of [this.keep, this.reset]) button.ariaDisabled = String(sheet.knobs.length === 0);
    const listing =
      this.listed === sheet.text
        ? { knobs: this.knobs.all.filter(({ group }) => group !== "Others") }
        : await this.line.ask({ call: "knobs", sheet });
    if (!listing) return;
    this.listed = sheet.text;
    this.knobs.offer(listing.knobs);
    this.solver.offerKnobs(this.knobs.all);
  }

  async keepKnobs() {
    const { desk } = this.app;
    const count = desk.draft.knobs.length;
    const advice = await desk.inTurn(() => desk.keepKnobs());
    const written =
      advice && count > advice.length
        ? [html("p", {}, `Written into the scenario: ${count - advice.length} of ${count}.`)]
        : [];
    this.advice.replaceChildren(...written, ...adviceNodes(advice ?? []));
  }
}
