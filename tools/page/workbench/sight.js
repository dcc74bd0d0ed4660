// The target as the gun sees it. The camera looks along the line of fire, so turning the one turns the other.
import { describeSpot } from "../answers.js";
import { axesOf, dot, matrixOf, plus } from "../camera.js";
import { html } from "../dom.js";
import { Picture } from "../picture.js";
import { Replay } from "../replay.js";

/** @typedef {import("../replay.js").Vector} Vector */
/**
 * @typedef {import("../answers.js").ArmorMap & {corner: Vector, depths: number[], replay?: import("../replay.js").Recording,
 *   answer: {target: string, turret: number | null, bearing: number, elevation: number}}} SightMap Its depths are in cm.
 */

export const SIGHT_HELP = "Click or Enter: fire. Drag or arrows: turn it. W, A, S, D: aim. Q, E: turret. Wheel: zoom.";
export const DEGREE = Math.PI / 180;
/** A key moves the aim by so many pixels, or with Shift by one. */
const AIM_STEP = 8;

export class Sight {
  picture = new Picture(`The target. ${SIGHT_HELP}`);
  reading = html("pre", { id: "spot", "aria-live": "polite" });
  /** @type {SightMap | undefined} */
  map;
  /** @type {number[] | undefined} In pixels. At first it is the middle of the picture. */
  cursor;
  /** @type {Vector | undefined} Where the last shot was aimed, in the target's frame. */
  mark;

  /** @param {{fire: () => void, turned: () => void, turnTurret: (degrees: number) => void}} gunner */
  constructor({ fire, turned, turnTurret }) {
    const { picture } = this;
    Object.assign(picture.camera, { isFlat: true, leastPitch: 0 });
    /** @type {(right: number, down: number) => (isFine: boolean) => void} */
    const nudge = (right, down) => (isFine) => {
      const [[x, y], step] = [this.aim(), isFine ? 1 : AIM_STEP];
      this.point(x + right * step, y + down * step);
    };
    picture.tool = {
      turned,
      hover: (x, y) => this.point(x, y),
      click: (x, y) => (this.point(x, y), fire()),
      keys: {
        w: nudge(0, -1),
        a: nudge(-1, 0),
        s: nudge(0, 1),
        d: nudge(1, 0),
        q: () => turnTurret(5),
        e: () => turnTurret(-5),
        enter: fire,
      },
      overlay: (effects) => this.drawAim(effects),
    };
    picture.node.classList.add("aiming");
    picture.listeners.push(() => this.read());
  }

  /** @returns {number[]} */
  aim() {
    return this.cursor ?? this.picture.camera.size.map((side) => side / 2);
  }

  /**
   * The target's place. The ground may have lifted it.
   * @returns {Vector}
   */
  origin() {
    return [...(this.picture.replay.actors[0]?.frame.poseAt(0).subarray(0, 3) ?? [0, 0, 0])];
  }

  /** @param {SightMap} map */
  show(map) {
    const [{ picture }, old, { answer, size, columns, spots, readings }] = [this, this.map?.answer, map];
    if (map.replay) picture.show(new Replay(map.replay));
    if (old?.target !== answer.target) {
      picture.frameAll(false);
      picture.camera.zoom(0.85);
    }
    this.map = map;
    const pixels = new Uint8Array(4 * spots.length);
    const colors = readings.map(({ color }) => [...color, 255]);
    spots.forEach((spot, index) => spot !== null && pixels.set(colors[spot], 4 * index));
    const [right, up] = axesOf(answer.bearing * DEGREE, answer.elevation * DEGREE);
    const view = matrixOf(plus(map.corner, this.origin(), 1), [
      [right, 1 / size[0], 0],
      [up, -1 / size[1], 0],
      [up, 0, 0],
      [up, 0, 1],
    ]);
    picture.node.dataset.columns = String(columns);
    picture.decal = { on: "parts", view, width: columns, pixels };
    picture.redraw();
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  point(x, y) {
    const { picture } = this;
    this.cursor = [x, y].map((at, axis) => Math.min(Math.max(at, 0), picture.camera.size[axis]));
    // The scene is as it was, so only what lies over it is drawn again.
    picture.effects.draw(picture.camera, 0, undefined);
    this.drawAim(picture.effects);
    this.read();
  }

  /**
   * The line of the map that the aim is on: its reading, and where it meets the target, in the target's frame.
   * @returns {{reading: import("../answers.js").Reading, point: Vector} | undefined}
   */
  spot() {
    if (!this.map) return undefined;
    const [{ answer, corner, size, columns, spots, depths, readings }, [x, y]] = [this.map, this.aim()];
    const [right, up, back] = axesOf(answer.bearing * DEGREE, answer.elevation * DEGREE);
    const offset = plus(plus(this.picture.camera.pointAt(x, y), this.origin(), -1), corner, -1);
    const [width, height] = [size[0] / columns, (size[1] * columns) / spots.length];
    const [column, row] = [Math.floor(dot(offset, right) / width), Math.floor(-dot(offset, up) / height)];
    const index = column >= 0 && column < columns ? row * columns + column : -1;
    const reading = readings[spots[index] ?? -1];
    const onMap = plus(plus(corner, right, (column + 0.5) * width), up, -(row + 0.5) * height);
    return reading && { reading, point: plus(onMap, back, -depths[index] / 100) };
  }

  read() {
    const spot = this.spot();
    const text =
      spot && this.map
        ? describeSpot(spot.reading, this.map.answer.penetration)
        : "Point at the target to read its armour.";
    if (this.reading.textContent !== text) this.reading.textContent = text;
  }

  /** @param {import("../effects.js").Effects} effects */
  drawAim({ pen, project }) {
    const [x, y] = this.aim();
    pen.beginPath();
    for (const [right, down] of [
      [1, 0],
      [-1, 0],
      [0, 1],
      [0, -1],
    ]) {
      pen.moveTo(x + 4 * right, y + 4 * down);
      pen.lineTo(x + 13 * right, y + 13 * down);
    }
    if (this.mark) {
      const [markX, markY] = project(plus(this.mark, this.origin(), 1));
      pen.moveTo(markX + 5, markY);
      pen.arc(markX, markY, 5, 0, 2 * Math.PI);
    }
    Object.assign(pen, { strokeStyle: "#fff", lineWidth: 4 }).stroke();
    Object.assign(pen, { strokeStyle: "#111", lineWidth: 1.6 }).stroke();
  }
}
