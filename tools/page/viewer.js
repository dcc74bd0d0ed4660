// A picture that plays: its clock, its switches, and where its camera goes to show what happened to someone.
import { html, remark } from "./dom.js";
import { energyDecal } from "./map.js";
import { CAMERA_HELP, obeyKey, Picture } from "./picture.js";
import { Player } from "./player.js";
import { gridCell } from "./renderer.js";
import { IS } from "./replay.js";

/** @typedef {import("./replay.js").Actor} Actor */

const MODES = { state: "state", energy: "blast energy", thickness: "armour" };
const VIEWER_HELP = "F: frame the selection. X: x-ray. V: volumes. M: map. C: colours.";
/** A hit is looked at from so far beside the round's path, in radians, so that the path is a line and no point. */
const ASIDE = 0.6;

export class Viewer {
  picture = new Picture(`Replay. ${VIEWER_HELP}`);
  player = new Player();
  legend = html("div", { class: "row legend" });
  layers = html("div", { id: "layers", class: "row" });
  /** @type {import("./renderer.js").Decal | undefined} */
  map;
  /** Whether `reveal` has switched it on, and so may switch it off. */
  isXrayBorrowed = false;

  /** @param {(actor: Actor, part: import("./replay.js").Part) => void} choose Hears of a click on an entity. */
  constructor(choose) {
    const { picture, player } = this;
    const change = () => this.obeySwitches();
    this.xray = html("input", { id: "xray", type: "checkbox", change });
    this.volumes = html("input", { id: "volumes", type: "checkbox", change });
    this.showsMap = html("input", { id: "blast-map", type: "checkbox", change });
    const modes = Object.entries(MODES).map(([value, label]) => html("option", { value }, label));
    this.mode = html("select", { id: "colors", change }, ...modes);
    this.volumesSwitch = html("label", {}, this.volumes, " Volumes and armour");
    this.mapSwitch = html("label", {}, this.showsMap, " Blast map");
    const switches = [
      html("label", {}, "Colour by ", this.mode),
      html("label", {}, this.xray, " X-ray"),
      this.volumesSwitch,
      this.mapSwitch,
      html("button", { click: () => picture.frameAll(false) }, "Frame all"),
    ];
    const controls = html(
      "div",
      { class: "row controls" },
      ...player.controls(),
      ...(picture.renderer ? switches : []),
    );
    this.node = html("section", { class: "viewer", "aria-label": "Replay" }, picture.node, player.timeline(), controls);
    const help = html("div", { class: "legend help" }, remark(`${CAMERA_HELP} ${VIEWER_HELP}`));
    if (picture.renderer) this.node.append(this.layers, this.legend, help);

    picture.canvas.id = "picture";
    picture.tool.click = (x, y) => {
      const part = picture.pick(x, y);
      if (part) choose(part.actor, part);
    };
    picture.node.addEventListener("dblclick", () => this.frameSelected());
    picture.listeners.push(() => this.showLegend());
    player.listeners.push(() => this.followClock());
    this.node.addEventListener("keydown", (event) => this.obey(event));
    document.addEventListener(
      "keydown",
      (event) => event.target === document.body && this.node.isConnected && this.obey(event),
    );
    this.show(picture.replay);
  }

  /** @param {import("./replay.js").Replay} replay */
  show(replay) {
    this.picture.show(replay);
    this.player.load(replay);
    this.map = energyDecal(replay);
    [this.volumesSwitch.hidden, this.mapSwitch.hidden] = [!replay.hasModels, !this.map];
    this.layers.replaceChildren("Layers", ...replay.recording.layers.map((layer) => this.layerSwitch(layer)));
    this.layers.hidden = replay.recording.layers.length === 0;
    delete this.legend.dataset.shows;
    this.obeySwitches();
  }

  /** Looks at where things begin, from the side of the first hit. It has to be in the page. */
  frameStart() {
    const { replay } = this.picture;
    this.picture.frameAll(true);
    this.face(replay.wayOfHit(replay.recording.marks[0]?.[0]));
  }

  /**
   * Shows an entity at a tick, by default that in which it is hurt: from the side of the hit, and through any walls.
   * @param {Actor} actor
   * @param {number} [tick]
   */
  reveal(actor, tick = actor.firstHarm()) {
    const { picture, player } = this;
    const [born, isGone] = [actor.conditions[0]?.[0] ?? 0, tick !== undefined && !(actor.bitsAt(tick) & IS.there)];
    picture.selected = actor;
    player.seek(Math.max(born, (tick ?? player.tick) - Number(isGone)));
    this.frameSelected();
    const carrier = picture.replay.named.get(actor.name.split("/")[0]);
    if (tick !== undefined) this.face(picture.replay.wayOfHit(tick, actor) ?? picture.replay.wayOfHit(tick, carrier));
    if (this.isXrayBorrowed) this.xray.checked = false;
    this.obeySwitches();
    if (!actor.isPerson || this.xray.checked || !picture.renderer) return;
    const [x, y] = picture.camera.projector()(picture.middleOf(actor));
    const before = picture.pick(x, y);
    this.xray.checked =
      Boolean(actor.bitsAt(player.tick) & IS.inside) || (before !== undefined && before.actor !== actor);
    this.obeySwitches();
    this.isXrayBorrowed = this.xray.checked;
  }

  /**
   * @param {number[] | undefined} way That of a round.
   * @param {number} aside
   */
  face(way, aside = ASIDE) {
    if (way) Object.assign(this.picture.camera, { yaw: Math.atan2(-way[1], -way[0]) + aside, pitch: 0.35 });
  }

  frameSelected() {
    const { picture } = this;
    if (picture.selected) picture.frame(picture.replay.bounds(picture.selected, picture.tick), 1.5);
  }

  /** The camera goes after the selected entity, if time takes that out of the picture. */
  followClock() {
    const { picture, player } = this;
    const { camera, selected } = picture;
    const isInView = () => {
      const [x, y, , depth] = selected ? camera.projector()(picture.middleOf(selected)) : [];
      return depth > 0 && [x, y].every((at, axis) => Math.abs(at / camera.size[axis] - 0.5) < 0.45);
    };
    const wasInView = isInView();
    picture.tick = player.tick;
    if (selected && wasInView && !isInView()) camera.target = picture.middleOf(selected);
    picture.redraw();
  }

  /**
   * @param {[string, number]} layer
   * @returns {HTMLElement}
   */
  layerSwitch([name, zOrder]) {
    const { hiddenLayers } = this.picture.painter;
    const change = () => {
      if (!hiddenLayers.delete(name)) hiddenLayers.add(name);
      this.picture.redraw();
    };
    const box = Object.assign(html("input", { type: "checkbox", change }), { checked: !hiddenLayers.has(name) });
    return html("label", { title: `z-order ${zOrder}` }, box, ` ${name}`);
  }

  obeySwitches() {
    const { picture, xray, volumes, mode } = this;
    Object.assign(picture.painter, { isXray: xray.checked, showsVolumes: volumes.checked, mode: mode.value });
    picture.decal = this.showsMap.checked ? this.map : undefined;
    this.isXrayBorrowed &&= xray.checked;
    picture.redraw();
  }

  /** @param {KeyboardEvent} event */
  obey(event) {
    const { player } = this;
    // The controls need the space bar themselves.
    const isFree = [this.picture.node, document.body, player.scrub].some((node) => node === event.target);
    const keys = {
      ",": () => player.step(-1),
      ".": () => player.step(1),
      "[": () => player.skip(-1),
      "]": () => player.skip(1),
      x: () => (this.xray.checked = !this.xray.checked),
      v: () => (this.volumes.checked = !this.volumes.checked),
      m: () => (this.showsMap.checked = !this.showsMap.checked),
      c: () => (this.mode.selectedIndex = (this.mode.selectedIndex + 1) % this.mode.length),
      f: () => this.frameSelected(),
      ...(isFree && { " ": () => player.toggle() }),
    };
    if (obeyKey(event, keys)) this.obeySwitches();
  }

  showLegend() {
    const { painter, replay, camera, decal } = this.picture;
    const key = [painter.modeFor(replay), painter.isXray, gridCell(camera), Boolean(decal)].join();
    if (this.legend.dataset.shows === key) return;
    this.legend.dataset.shows = key;
    const squares = replay.recording.ground === "none" ? "" : `squares are ${gridCell(camera)} m`;
    this.legend.replaceChildren(...painter.legend(replay, Boolean(decal)), html("span", {}, squares));
  }
}
