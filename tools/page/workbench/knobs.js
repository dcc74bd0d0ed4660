// Every knob that can bear on the scenario, as a slider and a field.
import { html, remark } from "../dom.js";
import { action, Dial, offerOptions, refill } from "./widgets.js";

/** @typedef {{name: string, value: string, group: string, bounds: number[] | null}} Knob With the value that the files give. */

/** A group with more starts folded away. */
const FEW_KNOBS = 8;
const BLAST_MODELS = [["wave"], ["line"]];

/**
 * What a knob's slider spans, and its step.
 * @type {(knob: Knob) => [number[], number]}
 */
export function spanOf({ value, group, bounds }) {
  const size = 3 * Math.abs(Number(value)) || 3;
  const unit = 10 ** Math.floor(Math.log10(size));
  const end = Number((Math.ceil(size / unit) * unit).toPrecision(2));
  const range = bounds ?? [Number(value) < 0 ? -end : 0, end];
  const step = Number((10 ** Math.floor(Math.log10((range[1] - range[0]) / 40 || 1))).toPrecision(1));
  if (group !== "Macros") return [range, step];
  // A macro that is a whole number may be a count, and one above 0 may be a size, which can't be 0.
  const macroStep = /^-?\d+$/.test(value) && Math.abs(Number(value)) > 1 ? Math.max(step, 1) : step;
  return [!bounds && Number(value) > 0 ? [macroStep, end] : range, macroStep];
}

export class Knobs {
  /** @type {Knob[]} */
  all = [];
  /** @type {Map<string, (value: string | undefined) => void>} Each shows one knob's turned value, or else its own. */
  displays = new Map();
  list = html("div", { class: "knobs" });
  search = html("input", {
    type: "search",
    placeholder: "Find a knob, or type KNOB=VALUE",
    "aria-label": "Find a knob",
    input: () => this.fill(),
    keydown: (event) => event.key === "Enter" && this.takeTyped(),
  });
  node = html("div", { class: "finder" }, this.search, this.list);

  /** @param {import("./desk.js").Desk} desk */
  constructor(desk) {
    this.desk = desk;
  }

  /** @param {Knob[]} knobs */
  offer(knobs) {
    const others = this.desk.draft.knobs.filter(([name]) => knobs.every((knob) => knob.name !== name));
    const typed = others.map(
      ([name, value]) => this.all.find((knob) => knob.name === name) ?? { name, value, group: "Others", bounds: null },
    );
    const all = [...typed, ...knobs];
    // A slider that is being dragged mustn't be replaced.
    if (JSON.stringify(all) !== JSON.stringify(this.all) || !this.list.hasChildNodes()) {
      this.all = all;
      this.fill();
    }
    this.follow();
  }

  /** Any knob of `--set` can be turned, also one that isn't listed, such as a macro's argument. */
  takeTyped() {
    const [name, value] = this.search.value.split("=").map((part) => part.trim());
    if (!name || !value) return;
    this.search.value = "";
    this.desk.turn(name, value);
    this.fill();
  }

  fill() {
    const wanted = this.search.value.split("=")[0].trim().toLowerCase();
    const found = this.all.filter(({ name }) => wanted.split(/\s+/).every((word) => name.toLowerCase().includes(word)));
    const turned = new Map(this.desk.draft.knobs);
    this.displays.clear();
    const groups = [...new Set(found.map(({ group }) => group))].map((title) => {
      const knobs = found.filter(({ group }) => group === title);
      const node = html(
        "details",
        { class: "fold" },
        html("summary", {}, `${title}: ${knobs.length}`),
        ...knobs.map((knob) => this.row(knob)),
      );
      node.open = wanted !== "" || knobs.length <= FEW_KNOBS || knobs.some(({ name }) => turned.has(name));
      return node;
    });
    refill(
      this.list,
      ...groups,
      wanted &&
        found.length === 0 &&
        remark(`Nothing listed matches "${wanted}". Add "=" and a value, and press Enter.`),
    );
    this.follow();
  }

  /**
   * @param {Knob} knob
   * @returns {HTMLElement}
   */
  row(knob) {
    const { name, value: own, group } = knob;
    /** @type {(value: string | number) => void} */
    const turn = (value) => {
      const isOwn = group !== "Others" && (value === own || value === Number(own));
      this.desk.turn(name, isOwn ? undefined : String(value));
    };
    const dial = new Dial(name, turn);
    const choice = html("select", { "aria-label": name, change: () => turn(choice.value) });
    const isNumber = Number.isFinite(Number(own));
    const putBack = () => {
      (isNumber ? dial.field : choice).focus();
      this.desk.turn(name, undefined);
    };
    const reset = action("↺", putBack, { class: "link", title: `Back to ${own}`, "aria-label": `Reset ${name}` });
    if (isNumber) dial.span(...spanOf(knob));
    else {
      offerOptions(choice, name === "blast_model" ? BLAST_MODELS : [[own]]);
      dial.field.remove();
      dial.slider.replaceWith(choice);
    }
    dial.node.append(reset);
    this.displays.set(name, (value) => {
      if (isNumber && dial.value !== Number(value ?? own)) dial.value = Number(value ?? own);
      choice.value = value ?? own;
      dial.node.classList.toggle("turned", value !== undefined);
      reset.disabled = value === undefined;
    });
    return dial.node;
  }

  follow() {
    const turned = new Map(this.desk.draft.knobs);
    for (const [name, display] of this.displays) display(turned.get(name));
  }
}
