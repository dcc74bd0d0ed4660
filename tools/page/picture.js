// A scene in 3D at one tick, and what the mouse and the keys do to its camera.
import { Camera, plus } from "./camera.js";
import { darkScheme } from "./colors.js";
import { alarm, html } from "./dom.js";
import { Effects } from "./effects.js";
import { Painter } from "./paint.js";
import { Renderer } from "./renderer.js";
import { boundsOf, gapTo, IS, Replay } from "./replay.js";

/** @typedef {import("./replay.js").Actor} Actor */
/** @typedef {import("./replay.js").Part} Part */
/** @typedef {{move: (x: number, y: number) => void, end: (hasMoved: boolean) => void}} Drag */
/**
 * @typedef {object} Tool What a page does in the picture, beside looking. Places are in pixels.
 * @property {(x: number, y: number) => Drag | undefined} [grab] Without a drag, the camera turns.
 * @property {(x: number, y: number, isShifted: boolean) => void} [click]
 * @property {(x: number, y: number) => void} [hover]
 * @property {Record<string, (isShifted: boolean) => void>} [keys]
 * @property {() => void} [turned] The camera has been turned.
 * @property {() => number[][]} [landmarks] Further points that the whole scene has.
 * @property {(effects: Effects) => void} [overlay]
 */

export const CAMERA_HELP = "Drag or arrows: orbit. With Shift: pan. Wheel, + and -: zoom.";
/** A pointer that has gone further, in pixels, has dragged and not clicked. */
const SLIP = 5;

export class Picture {
  camera = new Camera();
  painter = new Painter();
  replay = Replay.empty();
  tick = 0;
  /** @type {Actor | undefined} */
  selected;
  /** @type {Part | undefined} If there is one, it alone is outlined. */
  selectedPart;
  /** @type {Map<Actor, number[]>} How far each is shown from its place, while it is dragged. */
  shifts = new Map();
  /** @type {import("./renderer.js").Decal | undefined} */
  decal;
  /** @type {Tool} */
  tool = {};
  /** @type {(() => void)[]} They hear of each drawing. */
  listeners = [];
  isDrawDue = false;
  canvas = html("canvas");
  overlay = html("canvas");

  /** @param {string} label */
  constructor(label) {
    const gl = this.canvas.getContext("webgl2", { alpha: false, preserveDrawingBuffer: true });
    this.renderer = gl ? new Renderer(gl) : undefined;
    this.effects = new Effects(this.overlay, this.replay);
    const attributes = { class: "stage", tabindex: 0, role: "application", "aria-label": `${label} ${CAMERA_HELP}` };
    this.node = gl
      ? html("div", { ...attributes, keydown: (event) => this.obey(event) }, this.canvas, this.overlay)
      : html("div", {}, alarm("This browser has no WebGL2, so there is no picture."));
    this.followPointer();
    darkScheme.addEventListener("change", () => this.redraw());
    this.canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    this.canvas.addEventListener("webglcontextrestored", () => {
      if (gl) this.renderer = new Renderer(gl);
      this.redraw();
    });
    new ResizeObserver(() => this.redraw()).observe(this.node);
  }

  /**
   * The entity of the same name stays selected.
   * @param {Replay} replay
   */
  show(replay) {
    this.replay = replay;
    this.effects = new Effects(this.overlay, replay);
    this.selected = this.selected && replay.named.get(this.selected.name);
    this.selectedPart = undefined;
    this.shifts.clear();
    this.redraw();
  }

  /** @param {boolean} isCloseUp Whether to leave out what stands far from the first hits and blasts. */
  frameAll(isCloseUp) {
    const { actors, recording } = this.replay;
    const early = [...recording.marks, ...recording.waves].sort((a, b) => a[0] - b[0]).slice(0, 20);
    const [tick, spot] = early[0] ?? [recording.start, [0, 0, 0]];
    const spots = early.length ? early.map(([, point]) => point) : [spot];
    const placed = actors.filter(({ conditions, parts }) => conditions[0]?.[0] === recording.start && parts.length > 0);
    const boxes = placed.map((actor) =>
      boundsOf([recording.start, tick].flatMap((when) => this.replay.bounds(actor, when))),
    );
    /** @type {(box: number[][]) => number} */
    const gap = (box) => Math.min(...spots.map((point) => gapTo(box, point)));
    boxes.sort((a, b) => gap(a) - gap(b));
    const far = boxes.findIndex((box, index) => isCloseUp && index > 0 && gap(box) > 2 * gap(boxes[index - 1]) + 10);
    const corners = [...boxes.slice(0, far < 0 ? undefined : far).flat(), ...(this.tool.landmarks?.() ?? [])];
    this.frame(corners.length ? boundsOf(corners) : [plus(spot, [7, 7, 0], -1), plus(spot, [7, 7, 0], 1)]);
  }

  /**
   * @param {number[][]} box
   * @param {number} [room] How many times as far to stand back.
   */
  frame(box, room = 1) {
    this.measure();
    this.camera.frame(box);
    this.camera.zoom(room);
    this.redraw();
  }

  /**
   * @param {Actor} actor
   * @returns {number[]}
   */
  middleOf(actor) {
    const [low, high] = this.replay.bounds(actor, this.tick);
    return plus(low, plus(high, low, -1), 0.5);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Part | undefined}
   */
  pick(x, y) {
    if (this.isDrawDue) this.draw();
    return this.renderer?.pick(this.camera, x, y);
  }

  followPointer() {
    const { node, camera } = this;
    /** @type {Map<number, number[]>} */
    const pointers = new Map();
    /** @type {Drag | undefined} */
    let drag;
    let travel = 0;
    node.addEventListener("pointerdown", ({ pointerId, clientX, clientY, offsetX, offsetY, button, shiftKey }) => {
      node.setPointerCapture(pointerId);
      pointers.set(pointerId, [clientX, clientY]);
      travel = 0;
      drag?.end(false);
      drag = button === 0 && !shiftKey && pointers.size === 1 ? this.tool.grab?.(offsetX, offsetY) : undefined;
    });
    node.addEventListener("pointermove", ({ pointerId, clientX, clientY, offsetX, offsetY, shiftKey, buttons }) => {
      const last = pointers.get(pointerId);
      if (!last) return this.tool.hover?.(offsetX, offsetY);
      const [right, down] = [clientX - last[0], clientY - last[1]];
      const other = [...pointers.values()].find((at) => at !== last);
      pointers.set(pointerId, [clientX, clientY]);
      travel += Math.hypot(right, down);
      if (other) {
        const [before, now] = [last, [clientX, clientY]].map(([x, y]) => Math.hypot(x - other[0], y - other[1]));
        camera.zoom(before / (now || 1));
      }
      if (travel < SLIP) return;
      if (drag) drag.move(offsetX, offsetY);
      else this.steer(right / pointers.size, down / pointers.size, Boolean(other) || shiftKey || buttons > 1);
      this.redraw();
    });
    node.addEventListener("lostpointercapture", ({ pointerId }) => {
      pointers.delete(pointerId);
      drag?.end(travel >= SLIP);
      drag = undefined;
    });
    node.addEventListener("click", ({ offsetX, offsetY, shiftKey }) => {
      if (travel < SLIP) this.tool.click?.(offsetX, offsetY, shiftKey);
    });
    node.addEventListener("contextmenu", (event) => event.preventDefault());
    const zoom = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      camera.zoom(Math.exp(event.deltaY / (event.deltaMode ? 30 : 600)));
      this.redraw();
    };
    node.addEventListener("wheel", zoom, { passive: false });
  }

  /**
   * @param {number} right In pixels.
   * @param {number} down
   * @param {boolean} pans
   */
  steer(right, down, pans) {
    if (pans) return this.camera.pan(right, down);
    this.camera.orbit(right, down);
    this.tool.turned?.();
  }

  /** @param {KeyboardEvent} event */
  obey(event) {
    /** @type {Record<string, (isShifted: boolean) => void>} */
    const keys = {
      arrowleft: (pans) => this.steer(30, 0, pans),
      arrowright: (pans) => this.steer(-30, 0, pans),
      arrowup: (pans) => this.steer(0, 30, pans),
      arrowdown: (pans) => this.steer(0, -30, pans),
      "+": () => this.camera.zoom(0.85),
      "=": () => this.camera.zoom(0.85),
      "-": () => this.camera.zoom(1 / 0.85),
      home: () => this.frameAll(false),
      ...this.tool.keys,
    };
    if (obeyKey(event, keys)) this.redraw();
  }

  measure() {
    if (this.node.clientWidth > 0) this.camera.size = [this.node.clientWidth, this.node.clientHeight || 1];
  }

  redraw() {
    if (!this.isDrawDue) requestAnimationFrame(() => this.isDrawDue && this.draw());
    this.isDrawDue = true;
  }

  draw() {
    const { renderer, replay, camera, tick, selected, selectedPart } = this;
    this.isDrawDue = false;
    if (!renderer || !this.node.isConnected) return;
    this.measure();
    if (renderer.replay !== replay) renderer.load(replay);
    for (const actor of replay.actors.filter((actor) => actor.bitsAt(tick) & IS.there)) {
      for (const frame of [actor.frame, ...actor.bones]) {
        frame.poseAt(tick, renderer.poses, 8 * frame.number);
        this.shifts.get(actor)?.forEach((shift, axis) => (renderer.poses[8 * frame.number + axis] += shift));
      }
    }
    /** @type {(part: Part) => boolean} */
    const isSelected = (part) => (selectedPart ? part === selectedPart : part.actor === selected);
    renderer.draw(camera, this.painter.paint(renderer.paints, replay, tick, isSelected), this.decal);
    this.effects.draw(camera, tick, this.shifts.size > 0 ? undefined : selected);
    this.tool.overlay?.(this.effects);
    for (const listener of this.listeners) listener();
  }
}

/**
 * Runs the command of a key, and returns whether there is one. A letter counts by its place on the keyboard if the
 * layout has no Latin ones.
 * @type {(event: KeyboardEvent, commands: Record<string, (isShifted: boolean) => void>) => boolean}
 */
export function obeyKey(event, commands) {
  const command = commands[keyOf(event)];
  // AltGr is Ctrl and Alt together.
  if (!command || event.metaKey || event.ctrlKey !== event.altKey) return false;
  event.preventDefault();
  command(event.shiftKey);
  return true;
}

/** @type {(event: KeyboardEvent) => string} */
export function keyOf({ key, code }) {
  return (key > "\u00ff" && code.startsWith("Key") ? code.slice(3) : key).toLowerCase();
}
