// The clock of a replay, and its controls.
import { SERIES_COLORS, swatch } from "./colors.js";
import { clamp, html } from "./dom.js";
import { IS } from "./replay.js";

const LANES = ["hit", "blast", "loss"];
const SPEEDS = [0.02, 0.1, 0.25, 0.5, 1, 2, 4, 16];
/** The scrub bar has room for so many marks of one kind. */
const MARK_SLOTS = 150;

export class Player {
  tick = 0;
  rate = 60;
  start = 0;
  end = 0;
  /** @type {number[][]} The ticks of each lane's events. */
  events = [];
  marks = html("div", { class: "marks" });
  speed = 1;
  isPlaying = false;
  /** @type {(() => void)[]} */
  listeners = [];

  constructor() {
    this.button = html("button", { id: "play", title: "Space", click: () => this.toggle() }, "Play");
    this.clock = html("output", { id: "clock", "aria-live": "off" });
    const scrub = { id: "scrub", type: "range", "aria-label": "Time" };
    this.scrub = html("input", { ...scrub, input: () => this.seek(this.scrub.valueAsNumber) });
  }

  /**
   * It stays at its time, as far as the new replay goes.
   * @param {import("./replay.js").Replay} replay
   */
  load({ recording, actors }) {
    [this.rate, this.start, this.end] = [recording.rate, recording.start, recording.ticks];
    const losses = actors
      .filter(({ isPiece }) => !isPiece)
      .flatMap(({ conditions }) => conditions.find(([, bits]) => bits & IS.knockedOut)?.[0] ?? []);
    this.events = [recording.marks.map(([tick]) => tick), recording.waves.map(([tick]) => tick + 1), losses];
    this.marks.replaceChildren(...this.events.flatMap((ticks, lane) => this.lane(ticks, lane)));
    Object.assign(this.scrub, { min: this.start, max: this.end });
    this.seek(this.tick);
  }

  /**
   * The keys go from mark to mark by `skip`, so the marks are no stops for Tab.
   * @param {number[]} ticks
   * @param {number} lane
   * @returns {HTMLElement[]}
   */
  lane(ticks, lane) {
    /** @type {(tick: number) => number} */
    const share = (tick) => clamp((tick - this.start) / Math.max(this.end - this.start, 1), 0, 1);
    const slots = new Map(ticks.toSorted((a, b) => b - a).map((tick) => [Math.round(share(tick) * MARK_SLOTS), tick]));
    return [...slots.values()].reverse().map((tick) => {
      const title = `${LANES[lane]} at ${(tick / this.rate).toFixed(2)} s`;
      const style = `left: ${100 * share(tick)}%; top: ${lane * 10}px; color: ${SERIES_COLORS[lane]}`;
      return html("button", { title, "aria-label": title, style, tabindex: -1, click: () => this.seek(tick) });
    });
  }

  /** @returns {HTMLElement} */
  timeline() {
    const legend = LANES.map((name, lane) => swatch(SERIES_COLORS[lane], name));
    const bar = html("div", {}, this.marks, this.scrub);
    return html("div", { class: "timeline" }, bar, html("div", { class: "legend" }, ...legend));
  }

  /** @returns {HTMLElement[]} */
  controls() {
    /** @type {(text: string, title: string, click: () => void) => HTMLElement} */
    const button = (text, title, click) => html("button", { title, "aria-label": title, click }, text);
    const speeds = html(
      "select",
      { id: "speed", change: () => (this.speed = Number(speeds.value)) },
      ...SPEEDS.map((speed) => html("option", { value: speed }, `${speed}×`)),
    );
    speeds.value = "1";
    const buttons = [
      button("«", "Previous event ( [ )", () => this.skip(-1)),
      button("‹", "Step back ( , )", () => this.step(-1)),
      this.button,
      button("›", "Step forward ( . )", () => this.step(1)),
      button("»", "Next event ( ] )", () => this.skip(1)),
    ];
    return [html("span", { class: "buttons" }, ...buttons), this.clock, html("label", {}, "Speed ", speeds)];
  }

  /** @param {number} tick */
  seek(tick) {
    this.tick = clamp(tick, this.start, this.end);
    this.isPlaying = false;
    this.show();
  }

  /** @param {number} ticks */
  step(ticks) {
    this.seek(Math.round(this.tick) + ticks);
  }

  /** @param {number} way 1 or -1. */
  skip(way) {
    const beyond = this.events.flat().filter((tick) => (tick - this.tick) * way > 0);
    this.seek(beyond.reduce((a, b) => ((a - b) * way < 0 ? a : b), way > 0 ? this.end : this.start));
  }

  toggle() {
    if (this.isPlaying) return this.step(0);
    if (this.tick >= this.end) this.tick = this.start;
    this.isPlaying = true;
    const run = (this.run = Symbol());
    let last = performance.now();
    const advance = () => {
      if (!this.isPlaying || this.run !== run) return;
      const now = performance.now();
      this.tick = Math.min(this.end, this.tick + (Math.min(now - last, 250) / 1000) * this.speed * this.rate);
      [last, this.isPlaying] = [now, this.tick < this.end];
      this.show();
      requestAnimationFrame(advance);
    };
    advance();
  }

  show() {
    const seconds = (this.tick / this.rate).toFixed(2);
    this.button.textContent = this.isPlaying ? "Pause" : "Play";
    this.clock.textContent = `${seconds} of ${Number((this.end / this.rate).toFixed(2))} s`;
    this.scrub.valueAsNumber = Math.round(this.tick);
    this.scrub.ariaValueText = `${seconds} seconds`;
    for (const listener of this.listeners) listener();
  }
}
