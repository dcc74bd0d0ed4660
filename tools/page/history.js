// What happened to one entity: its events with the lines that they ran, and the blasts that came its way.
import { figure, html, link, remark } from "./dom.js";

export class History {
  /** @type {[number, HTMLElement][]} */
  timed = [];

  /**
   * @param {import("./viewer.js").Viewer} viewer
   * @param {import("./replay.js").Actor} actor
   * @param {boolean} isUnfolded
   */
  constructor(viewer, actor, isUnfolded) {
    this.viewer = viewer;
    this.actor = actor;
    this.recording = viewer.picture.replay.recording;
    const exposures = actor.exposures.map((exposure) => this.exposure(exposure));
    // Real rules go on starting up for seconds, on timers.
    const firstHarm = actor.moments.find(([, , , isHarm]) => isHarm)?.[0] ?? 0;
    /** @type {(moment: number[]) => boolean} */
    const isOfStart = ([tick, , , isHarm]) => !isHarm && (tick === 0 || tick < firstHarm);
    const later = actor.moments.filter((moment) => !isOfStart(moment)).map((moment) => this.moment(moment, isUnfolded));
    const early = actor.moments.filter(isOfStart).map((moment) => this.moment(moment, false));
    const title = `${firstHarm ? "Before the first blow" : "At the start"}: ${early.length}`;
    const start = early.length > 0 && html("details", {}, html("summary", {}, title), ...early);
    const blasts = exposures.length
      ? [html("h3", {}, "Blasts, in kg of TNT"), html("div", { class: "scroll" }, ...exposures)]
      : [];
    const events = [
      html("h3", {}, actor.moments.length ? "Events, and the lines that they ran" : "No event ran a rule"),
      html("div", { class: "scroll events" }, ...later, start),
      ...(actor.momentsLeftOut ? [remark(`And ${actor.momentsLeftOut} more: --trace lists them all.`)] : []),
    ];
    const wasShot = actor.moments.some(([tick, , , isHarm]) => isHarm && viewer.picture.replay.wayOfHit(tick, actor));
    this.nodes = wasShot ? [...events, ...blasts] : [...blasts, ...events];
  }

  /** @param {number} tick */
  dimAfter(tick) {
    for (const [since, node] of this.timed) node.classList.toggle("later", since > tick);
  }

  /**
   * @param {number} tick
   * @returns {HTMLElement}
   */
  timeLink(tick) {
    return link(`${(tick / this.recording.rate).toFixed(2)} s`, () => this.viewer.reveal(this.actor, tick));
  }

  /**
   * @param {number[]} moment
   * @param {boolean} isUnfolded
   * @returns {HTMLElement}
   */
  moment([tick, text, path, isHarm], isUnfolded) {
    const { texts, paths, lines } = this.recording;
    const ran = paths[path].map(([line, hasFailed]) =>
      html(
        "pre",
        { class: hasFailed ? "failed" : "ran" },
        html("span", { class: "faint" }, `${lines[line][0]}${hasFailed ? ": the test failed" : ""}\n`),
        lines[line][1],
      ),
    );
    const heading = [this.timeLink(tick), " ", isHarm ? html("strong", {}, texts[text]) : texts[text]];
    const node = ran.length
      ? html("details", isUnfolded ? { open: "" } : {}, html("summary", {}, ...heading), ...ran)
      : html("div", { class: "moment" }, ...heading);
    this.timed.push([tick, node]);
    return node;
  }

  /**
   * @param {import("./replay.js").Exposure} exposure
   * @returns {HTMLElement}
   */
  exposure([wave, volume, [distance, unshielded, ducked, energy], absorbers, isBehindGround, percentExposed, detour]) {
    const { texts, waves, rate } = this.recording;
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
}
