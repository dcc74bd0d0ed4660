// The picture of a run, and what the mouse and the keys do to it.
import { Camera, plus } from "./camera.js";
import { css, darkScheme, ramp, STATE_COLORS, swatch, viridis } from "./colors.js";
import { Effects, HIT_MARKS } from "./effects.js";
import { clamp, html, remark } from "./dom.js";
import { gridCell, Renderer } from "./renderer.js";
import { asOf, boundsOf, IS, isThere } from "./replay.js";
import { SHOWN } from "./shaders.js";

/** @typedef {import("./replay.js").Actor} Actor */
/** @typedef {import("./replay.js").Part} Part */

/** What the x-ray leaves solid, beside people. */
const VITALS = /engine|ammo|fuel|transmission|crew|driver|internal/i;
const MODES = { state: "state", energy: "blast energy", thickness: "armour" };
const KEY_HELP =
  "Drag or arrows: orbit. With Shift: pan. Wheel, + and -: zoom. F: frame the selection. X: x-ray. V: volumes. C: colours.";

/** @type {(part: Part, bits: number, tick: number) => import("./colors.js").Color} */
function stateColor({ actor, component }, bits, tick) {
  const state = component ? asOf(component[1], tick)?.[1] : undefined;
  if (bits & IS.dead) return STATE_COLORS.dead;
  if (state === "destroyed" || (bits & IS.knockedOut && state !== "work"))
    return STATE_COLORS["knocked out or destroyed"];
  if (state === "broken" || bits & IS.hurt) return STATE_COLORS["hurt or broken"];
  return actor.isPerson
    ? STATE_COLORS["unhurt person"]
    : actor.isPiece
      ? STATE_COLORS["loose piece"]
      : STATE_COLORS.whole;
}

export class Viewer {
  camera = new Camera();
  /** @type {Actor | undefined} */
  selected;
  isDrawDue = false;
  /** @type {Set<string | undefined>} */
  hiddenLayers = new Set();

  /**
   * @param {import("./replay.js").Replay} replay
   * @param {import("./player.js").Player} player
   * @param {(actor: Actor, part: Part) => void} choose
   */
  constructor(replay, player, choose) {
    const [picture, overlay] = [html("canvas", { id: "picture" }), html("canvas")];
    const gl = picture.getContext("webgl2", { alpha: false, preserveDrawingBuffer: true });
    this.replay = replay;
    this.player = player;
    this.renderer = gl ? new Renderer(gl, replay) : undefined;
    this.effects = new Effects(overlay, replay);
    this.isVital = replay.parts.map(({ actor, name }) => actor.isPerson || VITALS.test(name));
    this.stage = html(
      "div",
      { class: "stage", tabindex: 0, role: "application", "aria-label": `Replay. ${KEY_HELP}` },
      picture,
      overlay,
    );
    this.xray = html("input", { id: "xray", type: "checkbox", change: () => this.redraw() });
    this.volumes = html("input", { id: "volumes", type: "checkbox", change: () => this.redraw() });
    const modes = Object.entries(MODES).map(([value, label]) => html("option", { value }, label));
    this.mode = html("select", { id: "colors", change: () => this.redraw() }, ...modes);
    this.legend = html("div", { class: "row legend" });
    const switches = [
      html("label", {}, "Colour by ", this.mode),
      html("label", {}, this.xray, " X-ray"),
      ...(replay.hasModels ? [html("label", {}, this.volumes, " Volumes and armour")] : []),
      html("button", { click: () => (this.frameAll(false), this.redraw()) }, "Frame all"),
    ];
    const lack = html("p", { class: "alarm" }, "This browser has no WebGL2, so there is no picture of the run.");
    const controls = html("div", { class: "row" }, ...player.controls(), ...(this.renderer ? switches : []));
    this.node = html(
      "section",
      { "aria-label": "Replay" },
      this.renderer ? this.stage : lack,
      player.timeline(),
      controls,
    );
    if (this.renderer && replay.recording.layers.length > 0) this.node.append(this.layerList());
    if (this.renderer) this.node.append(this.legend, html("div", { class: "legend" }, remark(KEY_HELP)));

    this.followPointer(choose);
    this.node.addEventListener("keydown", (event) => this.obey(event));
    document.addEventListener("keydown", (event) => event.target === document.body && this.obey(event));
    player.listeners.push(() => this.redraw());
    darkScheme.addEventListener("change", () => this.redraw());
    picture.addEventListener("webglcontextlost", (event) => event.preventDefault());
    picture.addEventListener("webglcontextrestored", () => {
      if (this.renderer) this.renderer = new Renderer(this.renderer.gl, replay);
      this.redraw();
    });
    let isFramed = false;
    new ResizeObserver(() => {
      this.camera.size = [this.stage.clientWidth || 1, this.stage.clientHeight || 1];
      if (!isFramed) this.frameAll(true);
      isFramed = true;
      this.redraw();
    }).observe(this.stage);
  }

  /** @returns {HTMLElement} */
  layerList() {
    const boxes = this.replay.recording.layers.map(([name, zOrder]) => {
      const change = () => {
        if (!this.hiddenLayers.delete(name)) this.hiddenLayers.add(name);
        this.redraw();
      };
      return html(
        "label",
        { title: `z-order ${zOrder}` },
        html("input", { type: "checkbox", checked: "", change }),
        ` ${name}`,
      );
    });
    return html("div", { id: "layers", class: "row" }, "Layers", ...boxes);
  }

  /** @param {boolean} isCloseUp Whether to leave out what stands far from the first hits and blasts. */
  frameAll(isCloseUp) {
    const { actors, recording } = this.replay;
    const early = [...recording.marks, ...recording.waves].sort((a, b) => a[0] - b[0]).slice(0, 20);
    const [tick, spot] = early[0] ?? [0, [0, 0, 0]];
    const spots = early.length ? early.map(([, point]) => point) : [spot];
    const placed = actors.filter(({ conditions, parts }) => conditions[0]?.[0] === 0 && parts.length > 0);
    const boxes = placed.map((actor) => boundsOf([0, tick].flatMap((when) => this.replay.bounds(actor, when))));
    /** @type {(box: number[][]) => number} */
    const gap = ([low, high]) =>
      Math.min(...spots.map((point) => Math.hypot(...point.map((at, axis) => at - clamp(at, low[axis], high[axis])))));
    boxes.sort((a, b) => gap(a) - gap(b));
    const far = boxes.findIndex((box, index) => isCloseUp && index > 0 && gap(box) > 2 * gap(boxes[index - 1]) + 10);
    const corners = boxes.slice(0, far < 0 ? undefined : far).flat();
    this.camera.frame(corners.length ? boundsOf(corners) : [plus(spot, [5, 5, 0], -1), plus(spot, [5, 5, 2], 1)]);
  }

  /** @param {Actor} actor */
  frame(actor) {
    this.camera.frame(this.replay.bounds(actor, this.player.tick));
    this.camera.zoom(1.5);
    this.redraw();
  }

  /** @param {(actor: Actor, part: Part) => void} choose */
  followPointer(choose) {
    const { stage, camera } = this;
    /** @type {Map<number, number[]>} */
    const pointers = new Map();
    let travel = 0;
    stage.addEventListener("pointerdown", (event) => {
      stage.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, [event.clientX, event.clientY]);
      travel = 0;
    });
    stage.addEventListener("pointermove", ({ pointerId, clientX, clientY, shiftKey, buttons }) => {
      const last = pointers.get(pointerId);
      if (!last) return;
      const [right, down, other] = [
        clientX - last[0],
        clientY - last[1],
        [...pointers.values()].find((at) => at !== last),
      ];
      pointers.set(pointerId, [clientX, clientY]);
      travel += Math.hypot(right, down);
      if (other)
        camera.zoom(
          Math.hypot(last[0] - other[0], last[1] - other[1]) /
            (Math.hypot(clientX - other[0], clientY - other[1]) || 1),
        );
      if (other || shiftKey || buttons > 1) camera.pan(right / pointers.size, down / pointers.size);
      else camera.orbit(right, down);
      this.redraw();
    });
    stage.addEventListener("lostpointercapture", ({ pointerId }) => pointers.delete(pointerId));
    stage.addEventListener("click", ({ offsetX, offsetY }) => {
      const part = travel < 5 && this.renderer?.pick(camera, offsetX, offsetY);
      if (part) choose(part.actor, part);
    });
    stage.addEventListener("dblclick", () => this.selected && this.frame(this.selected));
    stage.addEventListener("contextmenu", (event) => event.preventDefault());
    const zoom = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      camera.zoom(Math.exp(event.deltaY / (event.deltaMode ? 30 : 600)));
      this.redraw();
    };
    stage.addEventListener("wheel", zoom, { passive: false });
  }

  /** @param {KeyboardEvent} event */
  obey(event) {
    const { camera, player } = this;
    /** @type {(right: number, down: number) => () => void} */
    const move = (right, down) => () => (event.shiftKey ? camera.pan(right, down) : camera.orbit(right, down));
    /** @type {Record<string, () => void>} */
    const anywhere = {
      ",": () => player.step(-1),
      ".": () => player.step(1),
      "[": () => player.skip(-1),
      "]": () => player.skip(1),
      "+": () => camera.zoom(0.85),
      "=": () => camera.zoom(0.85),
      "-": () => camera.zoom(1 / 0.85),
      x: () => (this.xray.checked = !this.xray.checked),
      c: () => (this.mode.selectedIndex = (this.mode.selectedIndex + 1) % this.mode.length),
      v: () => (this.volumes.checked = !this.volumes.checked),
      f: () => this.selected && this.frame(this.selected),
    };
    // The controls need the other keys themselves.
    /** @type {Record<string, () => void>} */
    const onStage = {
      arrowleft: move(30, 0),
      arrowright: move(-30, 0),
      arrowup: move(0, 30),
      arrowdown: move(0, -30),
      home: () => this.frameAll(false),
    };
    const [key, isOnControl] = [event.key.toLowerCase(), event.target !== this.stage && event.target !== document.body];
    const plays = key === " " && (!isOnControl || event.target === player.scrub);
    const command = plays ? () => player.toggle() : (anywhere[key] ?? (event.target === this.stage && onStage[key]));
    if (!command || event.metaKey || event.ctrlKey !== event.altKey) return;
    event.preventDefault();
    command();
    this.redraw();
  }

  redraw() {
    if (!this.isDrawDue) requestAnimationFrame(() => this.draw());
    this.isDrawDue = true;
  }

  draw() {
    const {
      renderer,
      replay,
      camera,
      player: { tick },
    } = this;
    this.isDrawDue = false;
    if (!renderer) return;
    const isXray = this.xray.checked;
    const showsVolumes = this.volumes.checked && replay.hasModels;
    const mode = showsVolumes && this.mode.value === "state" ? "thickness" : this.mode.value;
    // A model's meshes have neither armour nor energy to show, so they make way for its volumes.
    const isOpened = isXray || mode !== "state";
    let index = 0;
    for (const actor of replay.actors) {
      const bits = actor.bitsAt(tick);
      if (bits & IS.there)
        for (const frame of [actor.frame, ...actor.bones]) frame.poseAt(tick, renderer.poses, 8 * frame.number);
      for (const part of actor.parts) {
        const isMesh = !part.thickness;
        const isCovered = (bits & IS.inside && !isXray) || (actor.hasModel && !isMesh && !isOpened);
        const isShown = isThere(part, tick) && !isCovered && !this.hiddenLayers.has(actor.layer);
        const isGhost = actor.isField || (isMesh ? isOpened : isXray && !this.isVital[index]);
        const shown = !isShown ? SHOWN.not : isGhost ? SHOWN.ghost : SHOWN.solid;
        if (isShown) renderer.paints.set(this.colorOf(part, mode, bits, tick), 4 * index);
        renderer.paints[4 * index++ + 3] = shown | (actor === this.selected && !isMesh ? SHOWN.selected : 0);
      }
    }
    renderer.draw(camera, isXray || replay.hasFields || (isOpened && replay.hasModels));
    this.effects.draw(camera, tick, this.selected);
    this.showLegend(mode, isXray);
  }

  /**
   * @param {Part} part
   * @param {string} mode
   * @param {number} bits
   * @param {number} tick
   * @returns {import("./colors.js").Color}
   */
  colorOf(part, mode, bits, tick) {
    const { thickness, energies } = part;
    if (mode === "state") return stateColor(part, bits, tick);
    if (mode === "thickness" && thickness) return viridis(Math.max(...thickness) / this.replay.peakThickness);
    const energy = asOf(energies, tick)?.[1];
    return energy ? viridis(Math.sqrt(energy / this.replay.peakEnergy)) : STATE_COLORS.whole;
  }

  /**
   * @param {string} mode
   * @param {boolean} isXray
   */
  showLegend(mode, isXray) {
    const {
      legend,
      replay: { peakEnergy, peakThickness, recording },
    } = this;
    const [cell, key] = [gridCell(this.camera), `${mode} ${isXray} ${gridCell(this.camera)}`];
    if (legend.dataset.shows === key) return;
    legend.dataset.shows = key;
    const energies = () => [
      swatch(css(STATE_COLORS.whole), "no blast"),
      ...(peakEnergy ? ramp("kg of TNT, the strongest so far", (share) => share * share * peakEnergy) : []),
    ];
    const states = () => Object.entries(STATE_COLORS).map(([name, color]) => swatch(css(color), name));
    const thicknesses = () => ramp("mm, on a volume's thickest side", (share) => share * peakThickness);
    const hits = HIT_MARKS.map(({ name, sign, color }) =>
      html("span", {}, html("span", { style: `color: ${color}` }, `${sign} `), name),
    );
    const notes = [
      recording.ground !== "none" && `squares are ${cell} m`,
      isXray && "hidden crews have no places of their own, and are drawn in rows",
    ];
    legend.replaceChildren(
      ...(mode === "energy" ? energies() : mode === "thickness" ? thicknesses() : states()),
      ...(recording.marks.length ? hits : []),
      ...notes.map((note) => html("span", {}, note)),
    );
  }
}
