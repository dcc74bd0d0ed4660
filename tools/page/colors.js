// Colours that can be told apart with any kind of colour blindness: Okabe and Ito's, and viridis.
import { clamp, figure, html } from "./dom.js";

/** @typedef {number[]} Color Red, green and blue, from 0 to 255. */

export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

export const STATE_COLORS = {
  whole: [176, 186, 196],
  "unhurt person": [86, 180, 233],
  "loose piece": [196, 176, 136],
  "hurt or broken": [240, 228, 66],
  "knocked out or destroyed": [213, 94, 0],
  dead: [112, 52, 104],
};

export const SERIES_COLORS = ["#0072b2", "#e69f00", "#009e73"];

const VIRIDIS = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
];

/** @type {(share: number) => Color} */
export function viridis(share) {
  const at = clamp(share || 0, 0, 1) * (VIRIDIS.length - 1);
  const index = Math.min(Math.floor(at), VIRIDIS.length - 2);
  return VIRIDIS[index].map((low, part) => Math.round(low + (VIRIDIS[index + 1][part] - low) * (at - index)));
}

/** @type {(color: Color, opacity?: number) => string} */
export function css(color, opacity = 1) {
  return `rgb(${color.join(" ")} / ${opacity})`;
}

/** @type {(color: string, text: string) => HTMLElement} */
export function swatch(color, text) {
  return html("span", {}, html("span", { class: "swatch", style: `background: ${color}` }), text);
}

/**
 * A legend of the viridis scale.
 * @type {(label: string, valueAt: (share: number) => number, isChance?: boolean) => HTMLElement[]}
 */
export function ramp(label, valueAt, isChance = false) {
  const style = `--ramp: linear-gradient(to right, ${VIRIDIS.map((color) => css(color)).join()})`;
  const steps = [0, 0.25, 0.5, 0.75, 1].map((share) => html("span", {}, figure(valueAt(share), isChance)));
  return [html("span", { class: "ramp", style }, ...steps), html("span", {}, label)];
}
