// The kinds of plot.
import { namedAxis, numericAxis, Plot } from "./axes.js";
import { css, ramp, viridis } from "./colors.js";
import { alarm, figure, html, svg } from "./dom.js";

/**
 * @typedef {object} Estimate Its figures are null where there never was a value.
 * @property {number | null} value
 * @property {number | null} low
 * @property {number | null} high
 * @property {number} [never] The share of the trials that had no value, and that a mean leaves out.
 */
/** @typedef {{value: number, low: number, high: number}} Known */
/** @typedef {{label: string, isChance: boolean}} Quantity */
/** @typedef {import("./axes.js").Axis} Axis */

/** @type {(estimate: Estimate, isChance: boolean) => string} */
export function withInterval({ value, low, high, never }, isChance) {
  if (value === null) return "never";
  const rest = never ? `, never in ${figure(never, true)}` : "";
  return `${figure(value, isChance)} (${figure(low, isChance)} to ${figure(high, isChance)})${rest}`;
}

/**
 * To go under a plot of means that leave some trials out.
 * @type {(estimates: Estimate[]) => HTMLElement | false}
 */
export function noteOnNever(estimates) {
  const most = estimates.reduce((most, { never }) => Math.max(most, never ?? 0), 0);
  const share = `${estimates.length > 1 ? "up to " : ""}${figure(most, true)}`;
  return most > 0 && alarm(`It never came about in ${share} of the trials. A mean is of the others only.`);
}

/**
 * @template {Estimate} T
 * @param {T[]} estimates
 * @returns {(T & Known)[]}
 */
function known(estimates) {
  return /** @type {(T & Known)[]} */ (estimates.filter(({ value }) => value !== null));
}

/** @type {(quantity: Quantity, estimates: Estimate[], also?: number[]) => Axis} */
function axisOf({ label, isChance }, estimates, also = []) {
  const values = known(estimates).flatMap(({ low, high }) => [low, high]);
  return numericAxis(label, [0, ...values, ...also], isChance);
}

/**
 * A curve in the band of its intervals.
 * @type {(across: Axis, quantity: Quantity, points: (Estimate & {at: number})[], also?: number[]) => Plot}
 */
export function curve(across, quantity, points, also = []) {
  const plot = new Plot(across, axisOf(quantity, points, also));
  const shown = known(points).sort((a, b) => a.at - b.at);
  const band = [...shown.map(({ at, low }) => [at, low]), ...shown.map(({ at, high }) => [at, high]).reverse()];
  plot.add("polygon", { points: plot.points(band), fill: "var(--accent)", opacity: 0.2 });
  const line = plot.points(shown.map(({ at, value }) => [at, value]));
  plot.add("polyline", { points: line, fill: "none", stroke: "var(--accent)", "stroke-width": 2 });
  for (const point of shown) {
    const place = { cx: plot.x(point.at), cy: plot.y(point.value), r: 3, fill: "var(--accent)" };
    plot.add("circle", place, withInterval(point, quantity.isChance));
  }
  return plot;
}

/**
 * A bar for each name, with its interval.
 * @type {(quantity: Quantity, rows: (Estimate & {name: string})[]) => SVGElement}
 */
export function bars(quantity, rows) {
  const names = namedAxis("", rows.map(({ name }) => name).reverse(), rows.length);
  const longest = Math.max(...rows.map(({ name }) => name.length));
  const plot = new Plot(axisOf(quantity, rows), names, {
    height: 60 + 24 * rows.length,
    left: Math.min(270, 24 + 7 * longest),
  });
  for (const row of known(rows)) {
    const [y, zero, end] = [plot.y(rows.length - 1 - rows.indexOf(row)), plot.x(0), plot.x(row.value)];
    const bar = {
      x: Math.min(zero, end),
      y: y - 7,
      width: Math.abs(end - zero),
      height: 14,
      fill: "var(--accent)",
      opacity: 0.6,
    };
    plot.add("rect", bar, `${row.name}: ${withInterval(row, quantity.isChance)}`);
    if (row.high > row.low)
      plot.add("path", {
        d: `M${plot.x(row.low)} ${y - 4}v8m0 -4H${plot.x(row.high)}m0 -4v8`,
        stroke: "var(--ink)",
        fill: "none",
      });
  }
  return plot.node;
}

/** @type {(quantity: Quantity, estimates: Estimate[]) => {shareOf: (value: number) => number, legend: HTMLElement}} */
function colorScale({ label, isChance }, estimates) {
  const values = known(estimates).map(({ value }) => value);
  const [low, high] = isChance ? [0, 1] : [Math.min(0, ...values), Math.max(0, ...values) || 1];
  const legend = html("div", { class: "row legend" }, ...ramp(label, (share) => low + share * (high - low), isChance));
  return { shareOf: (value) => (value - low) / (high - low), legend };
}

/** @type {(share: number) => string} */
function inkOn(share) {
  return share > 0.55 ? "#000" : "#fff";
}

/**
 * `x` and `y` count along the two axes.
 * @type {(across: Axis, up: Axis, quantity: Quantity, cells: (Estimate & {x: number, y: number})[]) => Element[]}
 */
export function heatMap(across, up, quantity, cells) {
  const [plot, { shareOf, legend }] = [new Plot(across, up), colorScale(quantity, cells)];
  const [width, height] = [plot.x(1) - plot.x(0), plot.y(0) - plot.y(1)];
  for (const cell of known(cells)) {
    const [x, y, share] = [plot.x(cell.x), plot.y(cell.y), shareOf(cell.value)];
    const box = {
      x: x - width / 2,
      y: y - height / 2,
      width: width + 0.5,
      height: height + 0.5,
      fill: css(viridis(share)),
    };
    plot.add("rect", box, withInterval(cell, quantity.isChance));
    const label = { x, y: y + 4, "text-anchor": "middle", fill: inkOn(share), "pointer-events": "none" };
    if (width > 42 && height > 16) plot.add("text", label, figure(cell.value, quantity.isChance));
    if (cell.never && width > 72 && height > 40)
      plot.add("text", { ...label, y: y + 17, "font-size": 10 }, `never in ${figure(cell.never, true)}`);
  }
  return [plot.node, legend];
}

/**
 * Seen from above with the nose up: a ring for each range, and a sector for each bearing.
 * @type {(quantity: Quantity, cells: (Estimate & {bearing: number, range: number})[]) => Element[]}
 */
export function polarMap(quantity, cells) {
  const ranges = [...new Set(cells.map(({ range }) => range))].sort((a, b) => a - b);
  const [half, hub, rim] = [Math.min(179.9, 180 / new Set(cells.map(({ bearing }) => bearing)).size), 34, 170];
  const [ring, { shareOf, legend }] = [(rim - hub) / ranges.length, colorScale(quantity, cells)];
  const node = svg("svg", {
    viewBox: "-300 -205 600 410",
    role: "img",
    "aria-label": `${quantity.label} by bearing and range`,
  });
  /** @type {(bearing: number, radius: number) => number[]} */
  const at = (bearing, radius) => [
    -radius * Math.sin((bearing * Math.PI) / 180),
    -radius * Math.cos((bearing * Math.PI) / 180),
  ];
  /** @type {(place: number[], text: string, attributes?: import("./dom.js").Attributes) => void} */
  const write = ([x, y], text, attributes = {}) =>
    node.append(svg("text", { x, y: y + 4, "text-anchor": "middle", ...attributes }, text));
  for (const cell of known(cells)) {
    const [inner, share, large] = [hub + ring * ranges.indexOf(cell.range), shareOf(cell.value), Number(half > 90)];
    const [outer, from, to] = [inner + ring, cell.bearing - half, cell.bearing + half];
    const d = `M${at(from, outer)}A${outer} ${outer} 0 ${large} 0 ${at(to, outer)}L${at(to, inner)}A${inner} ${inner} 0 ${large} 1 ${at(from, inner)}Z`;
    const title = svg("title", {}, `${cell.bearing}°, ${cell.range} m: ${withInterval(cell, quantity.isChance)}`);
    node.append(svg("path", { d, fill: css(viridis(share)), stroke: "var(--card)" }, title));
    const text = quantity.isChance ? `${Math.round(100 * cell.value)}%` : figure(cell.value);
    const hasRoom = ring > 28 && ((inner + ring / 2) * half * Math.PI) / 90 > 28;
    const [x, y] = at(cell.bearing, inner + ring / 2);
    const style = { fill: inkOn(share), "font-size": 10, "pointer-events": "none" };
    if (hasRoom) write([x, y], text, style);
    if (hasRoom && cell.never) write([x, y + 10], `${figure(cell.never, true)} never`, { ...style, "font-size": 7 });
  }
  ["front, 0°", "left, 90°", "rear, 180°", "right, 270°"].forEach((text, turn) =>
    write(at(90 * turn, rim + (turn % 2 ? 42 : 16)), text),
  );
  node.append(svg("path", { d: "M-11 18V-9L0 -21L11 -9V18Z", class: "tick" }));
  legend.append(html("span", {}, `Rings, from the middle: ${ranges.join(" m, ")} m`));
  return [node, legend];
}
