// Putting down, moving, turning and removing things in the picture. Each is an edit of the scenario's text.
import { axesOf, plus } from "../camera.js";
import { figure, html, remark } from "../dom.js";
import { action, labelled, numberField, refill } from "./widgets.js";

/** @typedef {import("../replay.js").Actor} Actor */
/** @typedef {import("../replay.js").Vector} Vector */
/**
 * @typedef {object} Thing A placement, which has a kind, or a charge.
 * @property {string} name
 * @property {number} line
 * @property {Vector} position
 * @property {string} [kind]
 * @property {number} [heading]
 * @property {boolean} [isRepeated]
 * @property {number[] | null} [scatter]
 * @property {[word: string, value: number][]} [figures]
 */
/** @typedef {{label: string, edit: {verb: string} & Record<string, unknown>}} Stamp What a click puts down. */

const IDLE_HINT = "Drag a thing to move it, and the ground to look round. Space plays.";
const CHOSEN_HINT = "Drag it, or W, A, S, D: move. Q, E: turn. With Shift: finely. Delete: remove.";
/** @type {Record<string, string>} */
const FIGURE_NAMES = { c4: "kg of TNT", r0: "Full to, m", r1: "None at, m", at: "At, s", every: "Every, s" };
/** A charge's sign is so many pixels in radius. */
const SIGN = 10;
/** The picture of the whole stage has so much room round each thing, in metres. */
const ELBOW_ROOM = [3, 3, 0];

/** @type {(metres: number) => number} */
function snapped(metres) {
  return Math.round(10 * metres) / 10;
}

export class Handles {
  /** @type {(Thing | null)[]} One that is switched off, or can't be read, is null. */
  things = [];
  /** @type {number | undefined} */
  index;
  /** @type {Stamp | undefined} */
  stamp;
  /** @type {Vector} How far the chosen thing has been dragged. */
  shift = [0, 0, 0];
  hint = html("p", { class: "hint", "aria-live": "polite" }, IDLE_HINT);
  node = html("div", { id: "handles" });

  /**
   * @param {import("./desk.js").Desk} desk
   * @param {import("../viewer.js").Viewer} viewer
   * @param {(actor: Actor | undefined, part?: import("../replay.js").Part) => void} choose
   */
  constructor(desk, viewer, choose) {
    this.desk = desk;
    this.viewer = viewer;
    this.choose = choose;
    const { picture } = viewer;
    /** @type {(right: number, away: number) => (isFine: boolean) => void} */
    const slide = (right, away) => (isFine) => {
      // Along that axis of the world which is nearest to the screen's.
      const [across, , back] = axesOf((Math.round((2 * picture.camera.yaw) / Math.PI) * Math.PI) / 2, 0);
      const by = plus(plus([0, 0, 0], across, right), back, -away).map((part) => snapped(part * (isFine ? 0.1 : 0.5)));
      this.change({ verb: "move", by });
    };
    /** @type {(way: number) => (isFine: boolean) => void} */
    const turn = (way) => (isFine) => this.thing?.kind && this.change({ verb: "turn", by: way * (isFine ? 1 : 15) });
    const [remove, [w, a, s, d]] = [() => this.remove(), [slide(0, 1), slide(-1, 0), slide(0, -1), slide(1, 0)]];
    const enter = (/** @type {boolean} */ goesOn) => this.putDown(picture.camera.target, goesOn);
    const escape = () => (this.stamp ? this.arm(undefined) : this.pick(undefined));
    picture.tool = {
      grab: (x, y) => this.grab(x, y),
      click: (x, y, isShifted) => this.click(x, y, isShifted),
      keys: { w, a, s, d, q: turn(1), e: turn(-1), delete: remove, backspace: remove, enter, escape },
      landmarks: () =>
        this.things.flatMap((thing) => (thing ? [-1, 1].map((way) => plus(thing.position, ELBOW_ROOM, way)) : [])),
      overlay: (effects) => this.drawCharges(effects),
    };
  }

  /** @returns {Thing | undefined} */
  get thing() {
    return this.things[this.index ?? -1] ?? undefined;
  }

  /**
   * The thing that has placed an entity, or its carrier.
   * @param {Actor | undefined} actor
   * @returns {number | undefined}
   */
  indexOf(actor) {
    const name = actor?.name.split("/")[0] ?? "";
    const index = this.things.findIndex(
      (own) => own?.kind && own.name === (own.isRepeated ? name.replace(/_\d+$/, "") : name),
    );
    return index < 0 ? undefined : index;
  }

  /** @returns {Actor[]} Those of the chosen thing. */
  actors() {
    return this.thing?.kind
      ? this.viewer.picture.replay.actors.filter((actor) => this.indexOf(actor) === this.index)
      : [];
  }

  /** @param {number | undefined} index */
  pick(index) {
    this.index = index;
    this.choose(this.actors()[0]);
    this.show(index);
  }

  /** @param {number | undefined} index */
  show(index) {
    this.index = index;
    const { thing } = this;
    this.showHint();
    this.viewer.picture.redraw();
    if (!thing) return refill(this.node);
    /** @type {(label: string, value: number, edit: (value: number) => Stamp["edit"]) => HTMLElement} */
    const field = (label, value, edit) => {
      // The text may be behind the field by an edit, so the next difference counts from the field.
      const input = numberField(label, (typed) => this.change(edit(typed)));
      return labelled(label, Object.assign(input, { value: Number(value.toFixed(4)) }));
    };
    const position = [...thing.position];
    let heading = thing.heading ?? 0;
    const fields = [
      ...["X", "Y", "Z"].map((axis, own) =>
        field(`${axis}, m`, position[own], (to) => ({
          verb: "move",
          by: position.map((at, axis) => (axis === own ? (position[own] = to) - at : 0)),
        })),
      ),
      ...(thing.kind ? [field("Heading, °", heading, (to) => ({ verb: "turn", by: -heading + (heading = to) }))] : []),
      ...(thing.figures ?? []).map(([word, old]) =>
        field(FIGURE_NAMES[word], old, (value) => ({ verb: "set", word, value })),
      ),
    ];
    const title = html("h2", {}, thing.name, html("span", { class: "faint" }, ` line ${thing.line}`));
    refill(
      this.node,
      html(
        "div",
        { class: "row heading" },
        title,
        action("Remove", () => this.remove()),
      ),
      html("div", { class: "fields" }, ...fields),
      thing.isRepeated && remark("Its copies move with it."),
      thing.scatter && remark(`It scatters by ${thing.scatter.map((radius) => figure(radius)).join(" and ")} m.`),
    );
  }

  showHint() {
    const armed =
      this.stamp &&
      `Click the ground to put down ${this.stamp.label}, or press Enter. With Shift: several. Escape: none.`;
    this.hint.textContent = armed ?? (this.thing ? CHOSEN_HINT : IDLE_HINT);
    this.viewer.picture.node.classList.toggle("placing", Boolean(armed));
  }

  /** @param {Stamp | undefined} stamp */
  arm(stamp) {
    this.stamp = stamp;
    this.showHint();
    this.viewer.picture.node.focus();
  }

  /**
   * @param {Vector | undefined} point
   * @param {boolean} goesOn
   */
  async putDown(point, goesOn) {
    const { stamp } = this;
    if (!stamp || !point) return;
    if (!goesOn) this.arm(undefined);
    this.viewer.player.seek(0);
    this.choose(undefined);
    this.index =
      (await this.desk.edit({ ...stamp.edit, position: [snapped(point[0]), snapped(point[1]), 0] })) ?? undefined;
  }

  /** @param {Stamp["edit"]} edit Of the chosen thing. */
  async change(edit) {
    if (this.index === undefined) return;
    this.viewer.player.seek(0);
    // One that has failed mustn't seem to have been made.
    if ((await this.desk.edit({ ...edit, thing: this.index })) === undefined) this.settle();
  }

  remove() {
    this.change({ verb: "remove" });
    this.viewer.picture.node.focus();
    this.pick(undefined);
  }

  /** Ends the preview of a drag. */
  settle() {
    this.shift = [0, 0, 0];
    this.viewer.picture.shifts.clear();
    this.show(this.index);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {number | undefined}
   */
  chargeAt(x, y) {
    const project = this.viewer.picture.camera.projector();
    const index = this.things.findLastIndex((thing) => {
      const [ownX, ownY, , depth] = thing && !thing.kind ? project(thing.position) : [];
      return depth > 0 && Math.hypot(ownX - x, ownY - y) < SIGN + 3;
    });
    return index < 0 ? undefined : index;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {boolean} isShifted
   */
  click(x, y, isShifted) {
    const { picture } = this.viewer;
    if (this.stamp) return void this.putDown(picture.camera.levelPointAt(x, y, 0), isShifted);
    const charge = this.chargeAt(x, y);
    const part = charge === undefined ? picture.pick(x, y) : undefined;
    this.choose(part?.actor, part);
    this.show(charge ?? this.indexOf(part?.actor));
  }

  /**
   * Once time has run, things aren't where they were placed, so only charges can be dragged then.
   * @param {number} x
   * @param {number} y
   * @returns {import("../picture.js").Drag | undefined}
   */
  grab(x, y) {
    const { picture } = this.viewer;
    const charge = this.chargeAt(x, y);
    const actor = charge === undefined && picture.tick === 0 ? picture.pick(x, y)?.actor : undefined;
    const index = charge ?? this.indexOf(actor);
    const height = actor ? picture.middleOf(actor)[2] : (this.things[index ?? -1]?.position[2] ?? 0);
    const from = picture.camera.levelPointAt(x, y, height);
    if (this.stamp || index === undefined || !from) return undefined;
    this.choose(actor);
    this.show(index);
    const actors = this.actors();
    return {
      move: (x, y) => {
        this.shift = plus(picture.camera.levelPointAt(x, y, height) ?? from, from, -1).map(snapped);
        for (const actor of actors) picture.shifts.set(actor, this.shift);
      },
      end: (hasMoved) =>
        hasMoved && this.shift.some(Boolean) ? this.change({ verb: "move", by: this.shift }) : this.settle(),
    };
  }

  /** @param {import("../effects.js").Effects} effects */
  drawCharges({ pen, project }) {
    this.things.forEach((thing, index) => {
      if (!thing || thing.kind) return;
      const isChosen = index === this.index;
      const [x, y, , depth] = project(plus(thing.position, this.shift, Number(isChosen)));
      if (depth <= 0) return;
      pen.beginPath();
      for (let corner = 0; corner < 16; corner++) {
        const [angle, radius] = [(corner * Math.PI) / 8, corner % 2 ? SIGN / 2 : SIGN];
        pen.lineTo(x + radius * Math.cos(angle), y + radius * Math.sin(angle));
      }
      pen.closePath();
      Object.assign(pen, { strokeStyle: isChosen ? "#0059b3" : "#fff", lineWidth: isChosen ? 6 : 3 }).stroke();
      Object.assign(pen, { fillStyle: "#e2500a" }).fill();
    });
  }
}
