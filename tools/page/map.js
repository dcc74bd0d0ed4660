// The strongest blast at one height, from above.
import { numericAxis, Plot } from "./axes.js";
import { matrixOf } from "./camera.js";
import { ramp, viridis } from "./colors.js";
import { card, html, remark, svg } from "./dom.js";
import { boundsOf, fromBase64, IS, isThere } from "./replay.js";

/** What starts higher above the foot of its entity, in metres, is a roof, and isn't drawn. */
const HEADROOM = 1.5;
const DECAL_OPACITY = 0.7;

/**
 * The outline of points in a plane, by Andrew's monotone chain.
 * @type {(points: number[][]) => number[][]}
 */
function outlineOf(points) {
  const sorted = [...points].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [sorted, [...sorted].reverse()].flatMap((half) => {
    /** @type {number[][]} */
    const chain = [];
    for (const [x, y] of half) {
      while (chain.length > 1) {
        const [[ax, ay], [bx, by]] = chain.slice(-2);
        if ((bx - ax) * (y - ay) > (by - ay) * (x - ax)) break;
        chain.pop();
      }
      chain.push([x, y]);
    }
    return chain.slice(0, -1);
  });
}

/** @type {(levels: Uint8Array, side: number) => string} */
function pictureOf(levels, side) {
  const [canvas, image] = [html("canvas", { width: side, height: side }), new ImageData(side, side)];
  const palette = Array.from({ length: 256 }, (_, level) => [...viridis(level / 255), level ? 255 : 0]);
  levels.forEach((level, index) =>
    image.data.set(palette[level], 4 * ((side - 1 - Math.floor(index / side)) * side + (index % side))),
  );
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas.toDataURL();
}

/**
 * The same map, to be laid on the ground.
 * @type {(replay: import("./replay.js").Replay) => import("./renderer.js").Decal | undefined}
 */
export function energyDecal({ recording: { map } }) {
  if (!map) return undefined;
  const pixels = new Uint8Array(4 * map.side ** 2);
  const palette = Array.from({ length: 256 }, (_, level) =>
    [...viridis(level / 255), 255].map((part) => (level ? DECAL_OPACITY * part : 0)),
  );
  fromBase64(map.levels).forEach((level, index) => pixels.set(palette[level], 4 * index));
  const view = matrixOf(
    [...map.corner, 0],
    [
      [[1, 0, 0], 1 / map.size, 0],
      [[0, 1, 0], 1 / map.size, 0],
      [[0, 0, 0], 0, 0],
      [[0, 0, 0], 0, 1],
    ],
  );
  return { on: "ground", view, width: map.side, pixels };
}

/** @type {(replay: import("./replay.js").Replay) => HTMLElement | null} */
export function energyMap(replay) {
  const { map, mapHeight } = replay.recording;
  if (!map) return null;
  const [across, up] = ["X (m)", "Y (m)"].map((label, axis) => {
    const [low, high] = [map.corner[axis], map.corner[axis] + map.size];
    return { label, low, high, ticks: numericAxis(label, [low, high]).ticks.filter(([at]) => at >= low && at <= high) };
  });
  const plot = new Plot(across, up, { width: 400, height: 382, left: 54 });
  const [x, y] = [plot.x(across.low), plot.y(up.high)];
  const box = { x, y, width: plot.x(across.high) - x, height: plot.y(up.low) - y, preserveAspectRatio: "none" };
  plot.add("image", { ...box, href: pictureOf(fromBase64(map.levels), map.side) });
  const standing = replay.actors.filter((actor) => actor.bitsAt(0) & IS.there && !(actor.bitsAt(0) & IS.inside));
  const outlines = standing.flatMap((actor) => {
    const boxes = actor.parts.filter((part) => isThere(part, 0)).map((part) => replay.corners(part, 0));
    const floor = boxes.length ? boundsOf(boxes.flat())[0][2] : 0;
    return boxes.filter((corners) => corners.some(([, , z]) => z < floor + HEADROOM)).map(outlineOf);
  });
  const d = [...new Set(outlines.map((outline) => `M${plot.points(outline)}Z`))].join("");
  const things = svg("path", {
    d,
    fill: "var(--card)",
    "fill-opacity": 0.6,
    stroke: "var(--ink)",
    "stroke-width": 0.6,
  });
  // An inner picture cuts off what lies beyond the map.
  plot.node.append(svg("svg", { ...box, viewBox: `${x} ${y} ${box.width} ${box.height}` }, things));
  plot.node.id = "map";
  const legend = html("div", { class: "row legend" }, ...ramp("kg of TNT", (share) => share * share * map.peak));
  return card(
    `Strongest blast ${mapHeight} m above the ground`,
    plot.node,
    legend,
    remark("Things are drawn where they started. No blast came where there is no colour."),
  );
}
