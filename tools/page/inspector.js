// One entity: its state now, its events with the lines that they ran, and the blasts that came its way.
import { figure, html, link, remark } from "./dom.js";
import { asOf, IS, isThere, SIDES } from "./replay.js";

/** @typedef {import("./replay.js").Actor} Actor */

const MAX_SUGGESTIONS = 50;

/** @type {(part: import("./replay.js").Part) => string} */
function describePart({ name, thickness }) {
  if (!thickness) return `bone "${name}"`;
  const sides = thickness.map((side, index) => `${SIDES[index]} ${side}`).join(", ");
  return `volume "${name}"${thickness.some((side) => side > 0) ? `; armour in mm: ${sides}` : ""}`;
}

export class Inspector {
  /** @type {Actor | undefined} */
  actor;
  /** @type {[number, HTMLElement][]} */
  timed = [];
  state = html("p");
  body = html("div", {}, remark("Click an entity in the picture or in the table, or type its name."));

  /**
   * @param {import("./replay.js").Replay} replay
   * @param {import("./player.js").Player} player
   * @param {(actor: Actor) => void} choose
   */
  constructor(replay, player, choose) {
    this.replay = replay;
    this.player = player;
    const suggestions = html("datalist", { id: "names" });
    const input = () => {
      const wanted = search.value.toLowerCase();
      const matches = replay.actors.filter(({ name }) => name.toLowerCase().includes(wanted));
      suggestions.replaceChildren(
        ...matches.slice(0, MAX_SUGGESTIONS).map(({ name }) => html("option", { value: name })),
      );
      const exact = matches.find(({ name }) => name.length === wanted.length);
      if (exact) choose(exact);
    };
    const search = html("input", {
      type: "search",
      list: "names",
      placeholder: "Find an entity",
      "aria-label": "Find an entity",
      input,
    });
    this.node = html("section", { id: "inspector", "aria-label": "Entity" }, search, suggestions, this.body);
    player.listeners.push(() => this.update());
  }

  /**
   * @param {Actor} actor
   * @param {import("./replay.js").Part} [part] The one that was clicked.
   */
  show(actor, part) {
    this.actor = actor;
    this.timed = [];
    const exposures = actor.exposures.map((exposure) => this.exposure(exposure));
    this.body.replaceChildren(
      html("h2", { id: "selected" }, actor.name),
      remark(`Kind: ${actor.kind}${part ? `; ${describePart(part)}` : ""}`),
      this.state,
      ...(exposures.length
        ? [html("h3", {}, "Blasts, in kg of TNT"), html("div", { class: "scroll" }, ...exposures)]
        : []),
      html("h3", {}, actor.moments.length ? "Events, and the lines that they ran" : "No event ran a rule"),
      html("div", { class: "scroll" }, ...actor.moments.map((moment) => this.moment(moment))),
      actor.momentsLeftOut ? remark(`And ${actor.momentsLeftOut} more: --trace lists them all.`) : "",
    );
    this.update();
  }

  /**
   * @param {number} tick
   * @returns {HTMLElement}
   */
  timeLink(tick) {
    return link(`${(tick / this.player.rate).toFixed(2)} s`, () => this.player.seek(tick));
  }

  /**
   * @param {number[]} moment
   * @returns {HTMLElement}
   */
  moment([tick, text, path]) {
    const { texts, paths, lines } = this.replay.recording;
    const ran = paths[path].map(([line, hasFailed]) =>
      html(
        "pre",
        { class: hasFailed ? "failed" : "ran" },
        html("span", { class: "faint" }, `${lines[line][0]}${hasFailed ? ": the test failed" : ""}\n`),
        lines[line][1],
      ),
    );
    const heading = [this.timeLink(tick), ` ${texts[text]}`];
    const node = ran.length
      ? html("details", {}, html("summary", {}, ...heading), ...ran)
      : html("div", { class: "moment" }, ...heading);
    this.timed.push([tick, node]);
    return node;
  }

  /**
   * @param {import("./replay.js").Exposure} exposure
   * @returns {HTMLElement}
   */
  exposure([wave, volume, [distance, unshielded, ducked, energy], absorbers, isBehindGround, percentExposed, detour]) {
    const { texts, waves, rate } = this.replay.recording;
    const [start, , [charge, , , speed]] = waves[wave];
    const tick = start + Math.max(1, Math.ceil((distance / speed) * rate));
    const steps = [
      `${figure(charge)} at ${figure(distance)} m falls off to ${figure(unshielded)}`,
      ...((percentExposed ?? 100) < 100 ? [`${percentExposed}% of it is exposed; on its darkest line:`] : []),
      ...absorbers.map(([name, part, taken]) => `${texts[name]} "${texts[part]}" absorbs ${figure(taken)}`),
      ...(isBehindGround ? ["the ground blocks it"] : []),
      ...(detour ? [detour] : []),
      ...(ducked > 0 ? [`ducking spares ${figure(ducked)}`] : []),
    ];
    const verdict = html("strong", {}, energy > 0 ? ` ${figure(energy)} reaches` : " nothing reaches");
    const node = html(
      "div",
      { class: "exposure" },
      this.timeLink(tick),
      verdict,
      ` "${texts[volume]}"`,
      html("pre", {}, steps.join("\n")),
    );
    this.timed.push([tick, node]);
    return node;
  }

  update() {
    const {
      actor,
      player: { tick },
    } = this;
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
    for (const [since, node] of this.timed) node.classList.toggle("later", since > tick);
  }
}
