// The clock of a replay, and its controls.
import { SERIES_COLORS, swatch } from "./colors.js";
import { clamp, html, svg } from "./dom.js";
import { IS } from "./replay.js";

const SPEEDS = [0.02, 0.1, 0.25, 0.5, 1, 2, 4, 16];
/** The scrub bar has room for so many marks of one kind. */
const MARK_SLOTS = 600;

export class Player {
  tick = 0;
  speed = 1;
  isPlaying = false;
  /** @type {(() => void)[]} */
  listeners = [];

  /** @param {import("./replay.js").Replay} replay */
  constructor({ recording, actors }) {
    this.rate = recording.rate;
    this.end = recording.ticks;
    const losses = actors
      .filter(({ isPiece }) => !isPiece)
      .flatMap(({ conditions }) => conditions.find(([, bits]) => bits & IS.knockedOut)?.[0] ?? []);
    /** @type {[string, number[]][]} */
    this.events = [
      ["hit", recording.marks.map(([tick]) => tick)],
      ["blast", recording.waves.map(([tick]) => tick + 1)],
      ["loss", losses],
    ];
    this.button = html("button", { id: "play", title: "Space", click: () => this.toggle() }, "Play");
    this.clock = html("output", { id: "clock", "aria-live": "off" });
    const scrub = { id: "scrub", type: "range", min: 0, max: this.end, value: 0, "aria-label": "Time" };
    this.scrub = html("input", { ...scrub, input: () => this.seek(this.scrub.valueAsNumber) });
    this.show();
  }

  /** @returns {HTMLElement} */
  timeline() {
    const lanes = this.events.map(([, ticks], lane) => {
      const slots = new Set(ticks.map((tick) => Math.round((tick / Math.max(this.end, 1)) * MARK_SLOTS)));
      const d = [...slots].map((slot) => `M${slot} ${6 * lane}v5`).join("");
      return svg("path", { d, stroke: SERIES_COLORS[lane], "stroke-width": 3, "vector-effect": "non-scaling-stroke" });
    });
    const box = {
      viewBox: `0 0 ${MARK_SLOTS} 18`,
      preserveAspectRatio: "none",
      style: "max-width: none; overflow: visible",
    };
    const bar = html("div", {}, svg("svg", { class: "marks", "aria-hidden": "true", ...box }, ...lanes), this.scrub);
    const legend = this.events.map(([name], lane) => swatch(SERIES_COLORS[lane], name));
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
    this.tick = clamp(tick, 0, this.end);
    this.isPlaying = false;
    this.show();
  }

  /** @param {number} ticks */
  step(ticks) {
    this.seek(Math.round(this.tick) + ticks);
  }

  /** @param {number} way 1 or -1. */
  skip(way) {
    const beyond = this.events.flatMap(([, ticks]) => ticks).filter((tick) => (tick - this.tick) * way > 0);
    this.seek(beyond.reduce((a, b) => ((a - b) * way < 0 ? a : b), way > 0 ? this.end : 0));
  }

  toggle() {
    if (this.isPlaying) return this.step(0);
    if (this.tick >= this.end) this.tick = 0;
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
