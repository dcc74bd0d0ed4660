// Scales, and the frame of a plot.
import { figure, svg } from "./dom.js";

/**
 * @typedef {object} Axis
 * @property {string} label With its unit.
 * @property {number} low
 * @property {number} high
 * @property {[number, string][]} ticks
 */

/**
 * An axis with round ticks that takes in all of `values`.
 * @type {(label: string, values: number[], isChance?: boolean) => Axis}
 */
export function numericAxis(label, values, isChance = false) {
  let [low, high] = [Math.min(...values), Math.max(...values)];
  if (!(high > low)) [low, high] = Number.isFinite(low) ? [low, low + (Math.abs(low) || 1)] : [0, 1];
  const rough = (high - low) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  const ticks = Array.from({ length: last - first + 1 }, (_, index) =>
    Number(((first + index) * step).toPrecision(12)),
  );
  return {
    label,
    low: first * step,
    high: last * step,
    ticks: ticks.map((at) => [at, isChance ? figure(at, true) : String(at)]),
  };
}

/**
 * An axis on which the names stand at 0, 1, 2 and so on. Of many, only some are written.
 * @type {(label: string, names: string[], most?: number) => Axis}
 */
export function namedAxis(label, names, most = 12) {
  /** @type {[number, string][]} */
  const ticks = names.map((name, index) => [index, name]);
  return {
    label,
    low: -0.5,
    high: names.length - 0.5,
    ticks: ticks.filter(([index]) => index % Math.ceil(names.length / most) === 0),
  };
}

/** A plot's picture, with its axes drawn. */
export class Plot {
  /**
   * @param {Axis} across
   * @param {Axis} up
   * @param {{width?: number, height?: number, left?: number}} room
   */
  constructor(across, up, { width = 600, height = 320, left = 64 } = {}) {
    const [right, top, bottom] = [width - 24, 16, height - 44];
    /** @type {(value: number) => number} */
    this.x = (value) => left + ((value - across.low) / (across.high - across.low)) * (right - left);
    /** @type {(value: number) => number} */
    this.y = (value) => bottom - ((value - up.low) / (up.high - up.low)) * (bottom - top);
    this.node = svg("svg", {
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": `${up.label} by ${across.label}`,
    });
    for (const [at, text] of across.ticks) {
      this.add("path", { class: "grid", d: `M${this.x(at)} ${top}V${bottom}` });
      this.add("text", { class: "tick", x: this.x(at), y: bottom + 16, "text-anchor": "middle" }, text);
    }
    for (const [at, text] of up.ticks) {
      const fits = Math.floor(left / 6.8);
      this.add("path", { class: "grid", d: `M${left} ${this.y(at)}H${right}` });
      this.add(
        "text",
        { class: "tick", x: left - 6, y: this.y(at) + 4, "text-anchor": "end" },
        text.length > fits ? `${text.slice(0, fits - 1)}…` : text,
      );
    }
    this.add("text", { x: (left + right) / 2, y: height - 6, "text-anchor": "middle" }, across.label);
    this.add(
      "text",
      { transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" },
      up.label,
    );
  }

  /**
   * @param {string} tag
   * @param {import("./dom.js").Attributes} attributes
   * @param {string} [text] Of a shape, what pointing at it shows.
   */
  add(tag, attributes, text) {
    this.node.append(svg(tag, attributes, tag === "text" ? text : text && svg("title", {}, text)));
  }

  /**
   * @param {number[][]} points
   * @returns {string}
   */
  points(points) {
    return points.map(([x, y]) => `${this.x(x)},${this.y(y)}`).join(" ");
  }

  /**
   * A dashed line between two points, such as a goal.
   * @param {number[][]} ends
   */
  guide(ends) {
    this.add("polyline", { points: this.points(ends), stroke: "var(--alarm)", "stroke-dasharray": "5 4" });
  }
}
