// Solving for a goal, as `brisance tune` does.
import { html } from "../dom.js";
import { tunePage } from "../studies.js";
import { spanOf } from "./knobs.js";
import { Line } from "./server.js";
import { action, numberField, offerOptions, refill } from "./widgets.js";

/** As for `tune`. */
const SOLVER_TRIALS = 4000;

export class Solver {
  /** @type {import("./knobs.js").Knob[]} */
  knobs = [];
  /** @type {import("./odds.js").Odd[]} */
  questions = [];
  knob = html("select", { "aria-label": "Knob to solve for", change: () => this.takeKnob() });
  from = numberField("From", () => {});
  to = numberField("To", () => {});
  question = html("select", { "aria-label": "Question", change: () => this.takeQuestion() });
  side = html("select", { "aria-label": "Side of the goal" });
  goal = numberField("Goal", () => {});
  unit = html("span");
  button = html("button", { class: "primary" }, "Solve");
  progress = html("span", { class: "faint" });
  answer = html("div", { id: "solution" });
  line = new Line(this.answer);

  /** @param {import("./desk.js").Desk} desk */
  constructor(desk) {
    this.desk = desk;
    offerOptions(this.side, [["at least"], ["at most"]]);
    for (const control of [this.knob, this.from, this.to, this.question, this.goal]) control.required = true;
    /** @type {(event: Event) => void} */
    const submit = (event) => {
      event.preventDefault();
      if (this.line.pending) this.stop();
      else this.solve();
    };
    const form = html(
      "form",
      { submit },
      html("div", { class: "row" }, "Find", this.knob, "from", this.from, "to", this.to),
      html("div", { class: "row" }, "so that", this.question, "is", this.side, this.goal, this.unit),
      html("div", { class: "row" }, this.button, this.progress),
    );
    this.node = html("div", { class: "solver" }, html("h2", {}, "Solve for a goal"), form, this.answer);
  }

  /** @param {import("./knobs.js").Knob[]} knobs */
  offerKnobs(knobs) {
    const old = this.knob.value;
    this.knobs = knobs.filter(({ value }) => Number.isFinite(Number(value)));
    offerOptions(
      this.knob,
      this.knobs.map(({ name }) => [name]),
    );
    if (this.knob.value !== old) this.takeKnob();
  }

  /** @param {import("./odds.js").Odd[]} questions */
  offerQuestions(questions) {
    const [old, [before, now]] = [
      this.question.value,
      [this.questions, questions].map((all) => all.map(({ title }) => title)),
    ];
    this.questions = questions;
    // A list that is open would close at each batch of trials.
    if (before.join("\n") === now.join("\n")) return;
    offerOptions(
      this.question,
      now.map((title) => [title, title.replace(/ knocked_out$/, " knocked out")]),
    );
    if (this.question.value !== old) this.takeQuestion();
  }

  takeKnob() {
    const knob = this.knobs.find(({ name }) => name === this.knob.value);
    if (knob) [this.from.valueAsNumber, this.to.valueAsNumber] = spanOf(knob)[0];
  }

  /** @returns {boolean} */
  isChance() {
    return this.questions.some(({ title, isChance }) => title === this.question.value && isChance);
  }

  takeQuestion() {
    [this.unit.textContent, this.goal.value] = this.isChance() ? ["%", "50"] : ["on average", ""];
  }

  async solve() {
    const solve = {
      knob: this.knob.value,
      range: [this.from.valueAsNumber, this.to.valueAsNumber],
      label: this.question.value,
      isAtLeast: this.side.value === "at least",
      threshold: this.goal.valueAsNumber / (this.isChance() ? 100 : 1),
      trials: SOLVER_TRIALS,
    };
    this.button.textContent = "Stop";
    this.answer.replaceChildren();
    /** @type {(answer: {done?: number}) => void} */
    const count = ({ done }) => {
      this.progress.textContent = done === undefined ? "" : `${done.toLocaleString("en")} trials`;
    };
    const solved = await this.line.ask({ call: "solve", sheet: this.desk.sheet, solve }, count);
    if (!this.line.pending) [this.button.textContent, this.progress.textContent] = ["Solve", ""];
    if (!solved?.tuned) return;
    const { value } = solved.tuned;
    const use =
      value !== null && action(`Turn ${solve.knob} to ${value}`, () => this.desk.turn(solve.knob, String(value)));
    refill(this.answer, tunePage(solved).cards[0], use);
    this.answer.scrollIntoView({ block: "nearest" });
  }

  stop() {
    this.line.stop();
    [this.button.textContent, this.progress.textContent] = ["Solve", ""];
  }
}
