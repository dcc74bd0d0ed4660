// One entity: its state now, its events with the lines that they ran, and the blasts that came its way.
import { html, remark } from "./dom.js";
import { Finder } from "./finder.js";
import { History } from "./history.js";
import { asOf, IS, isThere, SIDES } from "./replay.js";

/** @typedef {import("./replay.js").Actor} Actor */

/** @type {(part: import("./replay.js").Part) => string} */
export function describePart({ name, thickness }) {
  if (!thickness) return `bone "${name}"`;
  const sides = thickness.map((side, index) => `${SIDES[index]} ${side}`).join(", ");
  return `volume "${name}"${thickness.some((side) => side > 0) ? `; armour in mm: ${sides}` : ""}`;
}

export class Inspector {
  /** @type {Actor | undefined} */
  actor;
  /** @type {History | undefined} */
  history;
  /** Whether the lines that an event ran show without a click. */
  isUnfolded = false;
  heading = html("h2", { id: "selected", tabindex: -1 });
  state = html("p");
  /** For what a page adds under the state. */
  extra = html("div");
  body = html("div");
  finder = new Finder("Find an entity", { waitsForText: true });

  /**
   * @param {import("./viewer.js").Viewer} viewer
   * @param {(actor: Actor) => void} choose
   */
  constructor(viewer, choose) {
    this.viewer = viewer;
    this.choose = choose;
    this.node = html("section", { id: "inspector", "aria-label": "Entity" }, this.finder.node, this.body);
    viewer.player.listeners.push(() => this.update());
    this.load();
  }

  /** Takes up the viewer's replay, and the entity that is selected in it. */
  load() {
    const { replay, selected } = this.viewer.picture;
    const entries = replay.actors.map((actor) => ({
      name: actor.name,
      note: actor.kind,
      choose: () => this.choose(actor),
    }));
    this.finder.offer([{ title: "", entries }]);
    this.show(selected);
  }

  /**
   * @param {Actor | undefined} actor
   * @param {import("./replay.js").Part} [part] The one that was clicked.
   */
  show(actor, part) {
    const hadFocus = this.body.contains(document.activeElement);
    this.actor = actor;
    if (!actor)
      return this.body.replaceChildren(
        remark("Click an entity in the picture or in the table, or type a part of its name."),
      );
    this.history = new History(this.viewer, actor, this.isUnfolded);
    this.heading.textContent = actor.name;
    const kind = remark(`Kind: ${actor.kind}${part ? `; ${describePart(part)}` : ""}`);
    this.body.replaceChildren(this.heading, kind, this.state, this.extra, ...this.history.nodes);
    if (hadFocus) this.heading.focus();
    this.update();
  }

  update() {
    const [{ actor }, { tick }] = [this, this.viewer.player];
    if (!actor) return;
    const [, bits, health] = asOf(actor.conditions, tick) ?? [0, -1, null];
    const damaged = actor.components.flatMap(([name, states]) => {
      const [, state, hitPoints] = asOf(states, tick) ?? [0, "work", null];
      if (state !== "work") return [`${name} ${state}`];
      return hitPoints === null ? [] : [`${name} has ${hitPoints} hit points`];
    });
    const [atFirst, now] = [actor.conditions[0]?.[0] ?? 0, tick].map(
      (when) => actor.parts.filter((part) => part.thickness && isThere(part, when)).length,
    );
    const isThereNow = bits > 0 && bits & IS.there;
    const standing =
      bits & IS.dead
        ? "dead"
        : bits & IS.knockedOut
          ? "knocked out"
          : bits & IS.hurt
            ? "hurt"
            : damaged.length || now < atFirst
              ? "damaged"
              : "whole";
    const facts = [
      bits < 0 ? "not there yet" : isThereNow ? standing : "gone",
      health !== null && `health ${health}`,
      isThereNow && bits & IS.burning && "burning",
      isThereNow && bits & IS.inside && "inside",
      isThereNow && now < atFirst && `${now} of ${atFirst} volumes left`,
      ...damaged,
    ];
    this.state.textContent = `Now: ${facts.filter(Boolean).join("; ")}`;
    this.history?.dimAfter(tick);
  }
}
