// The pages of `armor`, and of the commands whose answer is plain tables.
import { css, ramp, swatch, viridis } from "./colors.js";
import { card, figure, html, remark, table, wide } from "./dom.js";

/** @typedef {{text: string, share: number | null}} Cell */
/** @typedef {{title: string, heads: string[], rows: Cell[][]}} Sheet */
/**
 * @typedef {object} Reading The plate that decides on one line. Figures are in millimetres, degrees and percent.
 * @property {string} volume
 * @property {string} side
 * @property {string | null} place
 * @property {number} thickness
 * @property {number} angle
 * @property {number} effective
 * @property {number} needed
 * @property {boolean} isFitting
 * @property {boolean} pierces
 * @property {number} ricochets
 * @property {number[]} color
 */
/**
 * @typedef {object} ArmorMap
 * @property {{penetration: number, area: number, shares: Record<string, number>}} answer
 * @property {number[]} size
 * @property {number} columns
 * @property {(number | null)[]} spots Through `readings`, row by row from the top left.
 * @property {Reading[]} readings
 * @property {string[][]} ranges
 */

/** From this share on, viridis is so light that it needs dark letters. */
const LIGHT_SHARE = 0.55;
const HINT = "Point at a spot, or move over the picture with the arrow keys.";

/** @type {(cell: Cell) => import("./dom.js").Child} */
function shaded({ text, share }) {
  if (share === null) return text;
  const style = `background: ${css(viridis(share))}; color: ${share < LIGHT_SHARE ? "#fff" : "#000"}`;
  return html("span", { class: "heat", style }, text);
}

/** @type {(sheets: Sheet[]) => import("./studies.js").Page} */
export function sheetsPage(sheets) {
  const cards = sheets.map(({ title, heads, rows }) => {
    const isShaded = rows.some((row) => row.some(({ share }) => share !== null));
    const legend = isShaded && html("div", { class: "row legend" }, ...ramp("chance", (share) => share, true));
    const cells = rows.map((row) => row.map(shaded));
    return wide(card(title, table(heads, cells), legend));
  });
  return { facts: [], cards };
}

/** @type {(reading: Reading, penetration: number) => string} */
export function describeSpot(
  { volume, side, place, thickness, angle, effective, needed, isFitting, pierces, ricochets },
  penetration,
) {
  const fate = pierces ? "pierces" : isFitting ? "goes through, but meets neither hull nor turret" : "is stopped";
  return [
    `${volume}, ${side}: ${thickness} mm at ${angle}° stands like ${effective} mm`,
    `It takes ${needed} mm with all before it, and the round has ${figure(penetration)}.`,
    `It ${fate}${ricochets > 0 ? `, or with a chance of ${ricochets}% ricochets` : ""}.`,
    place ?? "",
  ].join("\n");
}

/** @type {() => HTMLElement} */
export function armorLegend() {
  return html(
    "div",
    { class: "row legend" },
    swatch("#005aa0", "pierces easily"),
    swatch("#a0d4f2", "only just"),
    swatch("#fad796", "only just stopped"),
    swatch("#aa3c00", "far too thick"),
    swatch("#969ca3", "fittings only"),
  );
}

/** @type {(map: ArmorMap) => HTMLCanvasElement} */
function paint({ size, columns, spots, readings }) {
  const rows = spots.length / columns;
  const style = `aspect-ratio: ${size[0] / size[1]}; width: min(100%, ${(60 * size[0]) / size[1]}vh)`;
  const canvas = html("canvas", { id: "armor", width: columns, height: rows, style, tabindex: 0, "aria-label": HINT });
  const image = new ImageData(columns, rows);
  spots.forEach((spot, index) => spot !== null && image.data.set([...readings[spot].color, 255], 4 * index));
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/** @type {(map: ArmorMap) => import("./studies.js").Page} */
export function armorPage(map) {
  const { answer, spots, readings } = map;
  const canvas = paint(map);
  const [caption, mark] = [html("pre", { id: "spot", "aria-live": "polite" }, HINT), html("div", { class: "mark" })];
  let at = [canvas.width >> 1, canvas.height >> 1];
  /** @type {(column: number, row: number) => void} */
  const point = (column, row) => {
    at = [Math.min(Math.max(column, 0), canvas.width - 1), Math.min(Math.max(row, 0), canvas.height - 1)];
    const spot = spots[at[1] * canvas.width + at[0]];
    caption.textContent = spot === null ? HINT : describeSpot(readings[spot], answer.penetration);
    mark.style.left = `${canvas.offsetLeft + ((at[0] + 0.5) / canvas.width) * canvas.clientWidth}px`;
    mark.style.top = `${canvas.offsetTop + ((at[1] + 0.5) / canvas.height) * canvas.clientHeight}px`;
    mark.style.display = "block";
  };
  canvas.addEventListener("pointermove", ({ offsetX, offsetY }) =>
    point(
      Math.floor((offsetX / canvas.clientWidth) * canvas.width),
      Math.floor((offsetY / canvas.clientHeight) * canvas.height),
    ),
  );
  canvas.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [-2, 0], ArrowRight: [2, 0], ArrowUp: [0, -2], ArrowDown: [0, 2] }[event.key];
    if (!step) return;
    event.preventDefault();
    point(at[0] + step[0], at[1] + step[1]);
  });

  const shares = Object.entries(answer.shares).map(([fate, share]) => [fate, figure(share, true)]);
  const cards = [
    wide(card("Where the round gets in", html("div", { class: "target" }, canvas, mark), armorLegend(), caption)),
    card("Of the silhouette", table(["the round", "share"], shares), remark(`It has ${figure(answer.area)} m².`)),
    card("Greatest ranges", table(["side", "pierced in places", "over half of it"], map.ranges)),
  ];
  return { facts: [`penetration ${figure(answer.penetration)} mm`], cards };
}
