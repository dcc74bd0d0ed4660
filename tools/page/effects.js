// Blast fronts, rounds and fires, drawn over the picture so that they show inside a tank too.
import { plus } from "./camera.js";
import { css, darkScheme } from "./colors.js";
import { clamp, fitPixels } from "./dom.js";
import { IS } from "./replay.js";

/** @typedef {import("./replay.js").Vector} Vector */

/** By what became of the round. They differ in shape as well as in colour. */
export const HIT_MARKS = [
  { name: "pierced", sign: "●", color: "#d55e00" },
  { name: "stopped", sign: "■", color: "#0072b2" },
  { name: "ricochet", sign: "▲", color: "#009e73" },
  { name: "burst", sign: "◆", color: "#e69f00" },
];
/** The corners of each mark, and its turn. */
const MARK_SHAPES = [
  [16, 0],
  [4, Math.PI / 4],
  [3, -Math.PI / 2],
  [4, 0],
];
const BLAST_COLOR = [230, 130, 0];
/** How long a front lingers at its full size, and how long a round's path is fresh, in seconds. */
const AFTERGLOW = 0.5;
/** Of the paths and of the marks, only the latest so many are drawn. */
const MAX_TRACES = 400;
const MAX_FLAMES = 150;

export class Effects {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./replay.js").Replay} replay
   */
  constructor(canvas, replay) {
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.replay = replay;
    this.flammable = replay.actors.filter(({ conditions }) => conditions.some(([, bits]) => bits & IS.burning));
    /** @type {(point: Vector) => number[]} */
    this.project = (point) => point;
  }

  /**
   * @param {import("./camera.js").Camera} camera
   * @param {number} tick
   * @param {import("./replay.js").Actor | undefined} selected
   */
  draw(camera, tick, selected) {
    const {
      pen,
      replay: { recording },
    } = this;
    const density = fitPixels(pen.canvas);
    pen.setTransform(density, 0, 0, density, 0, 0);
    pen.clearRect(0, 0, camera.size[0], camera.size[1]);
    this.project = camera.projector();
    this.drawFires(tick);
    for (const [start, centre, figures] of recording.waves)
      this.drawFront((tick - start) / recording.rate, centre, figures);
    this.drawRounds(tick);
    if (selected && selected.bitsAt(tick) & IS.there) this.drawLabel(selected, tick);
  }

  /**
   * Adds a line to the path, without what is behind the camera.
   * @param {Vector} from
   * @param {Vector} to
   */
  line(from, to) {
    const [near, far] = [this.project(from)[3], this.project(to)[3]];
    if (near <= 0 && far <= 0) return;
    const crossing = () => plus(from, plus(to, from, -1), near / (near - far));
    const [[x0, y0], [x1, y1]] = [near > 0 ? from : crossing(), far > 0 ? to : crossing()].map(this.project);
    this.pen.moveTo(x0, y0);
    this.pen.lineTo(x1, y1);
  }

  /**
   * A glow round a point.
   * @param {Vector} centre
   * @param {number} radius In metres.
   * @param {[number, string][]} stops
   */
  glow(centre, radius, stops) {
    const [{ pen }, [x, y, scale, depth]] = [this, this.project(centre)];
    if (depth <= 0 || !(radius > 0)) return;
    const gradient = pen.createRadialGradient(x, y, 0, x, y, radius * scale);
    for (const [at, color] of stops) gradient.addColorStop(at, color);
    pen.fillStyle = gradient;
    pen.beginPath();
    pen.arc(x, y, radius * scale, 0, 2 * Math.PI);
    pen.fill();
  }

  /**
   * @param {number} age In seconds.
   * @param {Vector} centre
   * @param {number[]} figures
   */
  drawFront(age, centre, [, full, reach, speed]) {
    const opacity = 1 - clamp((age - reach / speed) / AFTERGLOW, 0, 1);
    if (age <= 0 || opacity === 0) return;
    const [{ pen }, radius] = [this, Math.min(age * speed, reach)];
    this.glow(centre, radius, [
      [0.6, css(BLAST_COLOR, 0)],
      [1, css(BLAST_COLOR, 0.07 * opacity)],
    ]);
    this.glow(centre, Math.min(radius, full), [
      [0, css([255, 240, 170], 0.9 * opacity ** 2)],
      [0.5, css([255, 170, 40], 0.5 * opacity ** 2)],
      [1, css(BLAST_COLOR, 0)],
    ]);
    /** @type {(step: number) => Vector} */
    const onRing = (step) =>
      plus(centre, [Math.cos((step * Math.PI) / 32), Math.sin((step * Math.PI) / 32), 0], radius);
    pen.beginPath();
    for (let step = 0; step < 64; step++) this.line(onRing(step), onRing(step + 1));
    Object.assign(pen, { strokeStyle: css(BLAST_COLOR, 0.8 * opacity), lineWidth: 1.5 }).stroke();
  }

  /** @param {number} tick */
  drawFires(tick) {
    const { fires, rate } = this.replay.recording;
    const spheres = fires
      .filter(([start, , [, seconds]]) => start <= tick && tick < start + seconds * rate)
      .slice(-MAX_FLAMES);
    const burning = this.flammable.filter(
      (actor) => (actor.bitsAt(tick) & (IS.there | IS.burning)) === (IS.there | IS.burning),
    );
    /** @type {[Vector, number][]} */
    const flames = spheres.map(([, centre, [radius]]) => [centre, clamp(radius / 4, 0.25, 2)]);
    for (const actor of burning.slice(-MAX_FLAMES)) {
      const [low, high] = this.replay.bounds(actor, tick);
      flames.push([
        [(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, 0.25 * low[2] + 0.75 * high[2]],
        clamp(Math.hypot(...plus(high, low, -1)) / 6, 0.25, 2),
      ]);
    }
    for (const [base, size] of flames) {
      for (let tongue = 0; tongue < 6; tongue++) {
        const phase = base[0] * 1.7 + base[1] * 2.3 + tongue * 2.4;
        const age = (((tick / rate + tongue / 6 + phase) % 1) + 1) % 1;
        const offset = [Math.sin(phase) * (1 - age) * 0.5, Math.cos(phase) * (1 - age) * 0.5, 2 * age];
        this.glow(plus(base, offset, size), size * (0.75 - 0.5 * age), [
          [0, css([255, 220 - 130 * age, 60], 0.75 * (1 - age))],
          [1, css([230, 70, 0], 0)],
        ]);
      }
    }
  }

  /** @param {number} tick */
  drawRounds(tick) {
    const [{ pen }, { stretches, marks, rate }] = [this, this.replay.recording];
    const ink = darkScheme.matches ? [255, 240, 200] : [40, 40, 60];
    for (const [[start, end], [from, to]] of stretches.filter(([[since]]) => since < tick).slice(-MAX_TRACES)) {
      const freshness = 1 - clamp((tick - end) / rate / AFTERGLOW, 0, 1);
      pen.beginPath();
      this.line(from, plus(from, plus(to, from, -1), Math.min(1, (tick - start) / (end - start))));
      Object.assign(pen, { strokeStyle: css(ink, 0.3 + 0.6 * freshness), lineWidth: 1 + freshness }).stroke();
    }
    for (const [, point, result] of marks.filter(([since]) => since <= tick).slice(-MAX_TRACES)) {
      const [[x, y, , depth], [corners, turn]] = [this.project(point), MARK_SHAPES[result]];
      if (depth <= 0) continue;
      const size = corners > 4 ? 4.5 : 6;
      pen.beginPath();
      for (let corner = 0; corner < corners; corner++) {
        const angle = turn + (2 * Math.PI * corner) / corners;
        pen.lineTo(x + size * Math.cos(angle), y + size * Math.sin(angle));
      }
      pen.closePath();
      Object.assign(pen, { fillStyle: HIT_MARKS[result].color, strokeStyle: "#fff", lineWidth: 1.2 }).fill();
      pen.stroke();
    }
  }

  /**
   * @param {import("./replay.js").Actor} actor
   * @param {number} tick
   */
  drawLabel(actor, tick) {
    const [{ pen }, [low, high]] = [this, this.replay.bounds(actor, tick)];
    const [x, y, , depth] = this.project([(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, high[2]]);
    if (depth <= 0) return;
    Object.assign(pen, { font: "600 13px system-ui, sans-serif", textAlign: "center", fillStyle: "#0059b3" });
    const width = pen.measureText(actor.name).width + 14;
    pen.beginPath();
    pen.roundRect(x - width / 2, y - 34, width, 22, 4);
    pen.fill();
    Object.assign(pen, { fillStyle: "#fff" }).fillText(actor.name, x, y - 18);
  }
}
