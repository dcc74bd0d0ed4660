// Shoot: a gun, a target that is coloured by where its round gets in, and what one shot does.
import { armorLegend } from "../answers.js";
import { figure, html, remark } from "../dom.js";
import { Inspector } from "../inspector.js";
import { Replay } from "../replay.js";
import { damageTable } from "../run.js";
import { Viewer } from "../viewer.js";
import { weaponsOf } from "./catalog.js";
import { Odds } from "./odds.js";
import { Line } from "./server.js";
import { DEGREE, Sight, SIGHT_HELP } from "./sight.js";
import { action, Dial, fold, labelled, offerOptions, panel, refill } from "./widgets.js";

/**
 * @typedef {object} Aim As the options of `armor`.
 * @property {string} target
 * @property {string} weapon
 * @property {string | null} ammo
 * @property {number} range
 * @property {number} bearing
 * @property {number} elevation
 * @property {number | null} turret
 */
/** @typedef {import("../run.js").Run & {text: string}} Shot With the scenario that it is. */

/** In the games few guns reach past 200 m. */
const GREATEST_RANGES = { games: 300, own: 2000 };

export class Shoot {
  sight = new Sight({
    fire: () => this.fire(),
    turned: () => this.followCamera(),
    turnTurret: (by) => this.turnTurret(by),
  });
  target = html("select", { change: () => this.takeTarget() });
  weapon = html("select", { change: () => (this.offerAmmo(), this.colour()) });
  ammo = html("select", { change: () => this.colour() });
  range = new Dial("Range, m", () => this.colour());
  bearing = new Dial("Bearing, °", () => this.turnCamera());
  elevation = new Dial("Elevation, °", () => this.turnCamera());
  turret = new Dial("Turret, °", () => this.colour());
  volumes = html("input", { type: "checkbox", change: () => this.repaint() });
  shares = html("div", { id: "shares" });
  result = panel("details", html("h2", {}, "The shot"), remark("Click the target to fire at that spot."));
  viewer = new Viewer((actor, part) => this.inspector.show(actor, part));
  inspector = new Inspector(this.viewer, (actor) => this.reveal(actor.name));
  odds = new Odds(({ entity }) => entity !== "target");
  kindLine = new Line(this.target);
  mapLine = new Line(this.shares);
  shotLine = new Line(this.result);
  /** Whether a coarse map is on its way, and whether something has changed meanwhile. */
  isSketching = false;
  isMapDue = false;
  /** @type {Aim | undefined} That of the picture. */
  shown;
  hasNewRules = false;
  /** @type {import("./server.js").Call | undefined} */
  lastShot;

  /** @param {import("./app.js").App} app */
  constructor(app) {
    this.app = app;
    const { range = 50, bearing = 35, elevation = 10 } = app.desk.memory.aim ?? {};
    this.range.span([5, GREATEST_RANGES[app.news.dialect === "classic" ? "own" : "games"]], 5);
    this.bearing.span([-180, 180], 1);
    this.elevation.span([0, 90], 1);
    [this.range.value, this.bearing.value, this.elevation.value, this.turret.value] = [range, bearing, elevation, 0];
    this.turret.node.hidden = true;
    this.inspector.isUnfolded = true;
    this.viewer.node.classList.add("inset");
    const controls = [
      labelled("Target", this.target),
      labelled("Gun", this.weapon),
      labelled("Ammunition", this.ammo),
      ...[this.range, this.bearing, this.elevation, this.turret].map(({ node }) => node),
      html("label", {}, this.volumes, " Volumes in place of the mesh"),
      this.shares,
    ];
    const view = html(
      "div",
      { class: "view" },
      this.sight.picture.node,
      html("p", { class: "hint" }, SIGHT_HELP),
      armorLegend(),
      this.sight.reading,
    );
    this.node = html(
      "main",
      { class: "room shoot" },
      panel("controls", ...controls),
      panel("middle", view),
      this.result,
    );
  }

  enter() {
    this.refresh();
  }

  leave() {
    for (const line of [this.kindLine, this.mapLine, this.shotLine]) line.stop();
    this.isMapDue = false;
    this.odds.stop();
  }

  async refresh() {
    const { catalog, desk } = this.app;
    /** @type {Partial<Aim>} */
    const wanted = desk.memory.aim ?? {};
    const targets = [...catalog.vehicles.toSorted((a, b) => b.armor - a.armor), ...catalog.cover];
    const names = [catalog.vehicles, catalog.cover]
      .flatMap((all) => all.map(({ name }) => name))
      .concat(catalog.people, catalog.others);
    offerOptions(
      this.target,
      names.map((name) => [name]),
      names.find((name) => name === wanted.target) ?? targets[0]?.name,
    );
    // A solid shot that only just gets in makes the most telling first picture.
    const armor = targets.find(({ name }) => name === this.target.value)?.armor ?? 0;
    const rounds = catalog.ammunition.filter(({ fired }) => fired);
    /** @type {(round: import("./catalog.js").RoundEntry) => number} */
    const misfit = ({ penetration, explosives }) => Math.abs(penetration[1] - armor) + 100 * explosives;
    const [fit] = rounds.toSorted((a, b) => misfit(a) - misfit(b));
    const gun = rounds.some(({ weapon }) => weapon === wanted.weapon) ? wanted : fit;
    offerOptions(
      this.weapon,
      weaponsOf(rounds).map((name) => [name]),
      gun?.weapon,
    );
    this.offerAmmo(gun?.ammo ?? undefined);
    if (!this.target.value || !this.weapon.value)
      return this.shares.replaceChildren(remark("There is no gun yet, or no target."));
    this.mapLine.stop();
    this.hasNewRules = true;
    await this.takeTarget(wanted.turret ?? 0);
    if (this.lastShot) this.showShot(this.lastShot);
  }

  /** @param {string} [wanted] By default, that which goes deepest. */
  offerAmmo(wanted) {
    const rounds = this.app.catalog.ammunition.filter(({ weapon, fired }) => fired && weapon === this.weapon.value);
    const best = rounds.toSorted((a, b) => b.penetration[1] - a.penetration[1])[0];
    const options = rounds.map(({ ammo }) => [ammo ?? "", ammo ?? "its own"]);
    offerOptions(this.ammo, options, rounds.some(({ ammo }) => ammo === wanted) ? wanted : (best?.ammo ?? ""));
    this.ammo.disabled = rounds.length < 2;
  }

  /** @param {number} [angle] Of its turret. */
  async takeTarget(angle = 0) {
    /** @type {{turret: number[] | null, replay: import("../replay.js").Recording} | undefined} */
    const kind = await this.kindLine.ask({ call: "kind", name: this.target.value, meshes: true });
    if (!kind) return;
    const [least, most] = kind.turret ?? [0, 0];
    this.turret.span([Math.ceil(least), Math.floor(most)], 1);
    [this.turret.node.hidden, this.turret.value] = [!kind.turret, Math.min(Math.max(angle, least), most)];
    Object.assign(this.volumes.parentElement ?? {}, { hidden: kind.replay.volumes.every((volume) => volume[6]) });
    if (this.sight.map?.answer.target !== this.target.value) this.sight.mark = undefined;
    this.turnCamera();
  }

  /** @param {number} degrees */
  turnTurret(degrees) {
    const [{ turret }, [least, most]] = [this, [this.turret.slider.min, this.turret.slider.max].map(Number)];
    const angle = turret.value + degrees;
    turret.value = most - least >= 360 ? ((angle + 540) % 360) - 180 : Math.min(Math.max(angle, least), most);
    this.colour();
  }

  turnCamera() {
    const { picture } = this.sight;
    Object.assign(picture.camera, { yaw: this.bearing.value * DEGREE, pitch: this.elevation.value * DEGREE });
    picture.redraw();
    this.colour();
  }

  followCamera() {
    const { yaw, pitch } = this.sight.picture.camera;
    const angles = [Math.atan2(Math.sin(yaw), Math.cos(yaw)), pitch];
    [this.bearing.value, this.elevation.value] = angles.map((angle) => Math.round((10 * angle) / DEGREE) / 10);
    this.colour();
  }

  repaint() {
    this.sight.picture.painter.showsVolumes = this.volumes.checked;
    this.sight.picture.redraw();
  }

  /** @returns {Aim} */
  aim() {
    const [range, bearing, elevation] = [this.range, this.bearing, this.elevation].map(({ value }) => value);
    const gun = { weapon: this.weapon.value, ammo: this.ammo.value || null };
    return { target: this.target.value, ...gun, range, bearing, elevation, turret: this.turret.value || null };
  }

  /** A coarse map that is on its way is waited for, or none would arrive during a drag. */
  async colour() {
    this.isMapDue = this.isSketching && Boolean(this.mapLine.pending);
    if (this.isMapDue || this.kindLine.pending) return;
    const aim = this.aim();
    const needsScene = this.hasNewRules || aim.target !== this.shown?.target || aim.turret !== this.shown.turret;
    this.isSketching = true;
    /** @type {import("./sight.js").SightMap | undefined} */
    const fine = await this.mapLine.ask({ call: "armor", aim, ...(needsScene && { meshes: true }) }, (map) => {
      this.sight.show(map);
      [this.shown, this.isSketching, this.hasNewRules] = [aim, false, false];
      if (this.isMapDue) this.colour();
    });
    if (this.isMapDue && !this.mapLine.pending) return void this.colour();
    if (!fine) return;
    this.showShares(fine);
    this.app.remember("aim", aim);
  }

  /** @param {import("./sight.js").SightMap} map */
  showShares({ answer }) {
    const lines = Object.entries(answer.shares).map(([fate, share]) =>
      html("p", { class: "pair" }, fate, html("b", { "data-share": fate }, figure(share, true))),
    );
    const penetration = html("p", { class: "pair" }, "Penetration", html("b", {}, `${figure(answer.penetration)} mm`));
    this.shares.replaceChildren(penetration, html("h3", {}, `Of its ${figure(answer.area)} m² from here`), ...lines);
  }

  /** At what the picture shows, even if a newer map is on its way. */
  fire() {
    const point = this.sight.spot()?.point;
    if (!point) return;
    this.sight.mark = point;
    this.sight.picture.redraw();
    this.showShot({ call: "shoot", aim: this.shown, point, meshes: true });
  }

  /** @param {import("./server.js").Call} call */
  async showShot(call) {
    const hadOdds = call === this.lastShot && this.odds.node.isConnected;
    this.lastShot = call;
    this.odds.stop();
    /** @type {Shot | undefined} */
    const shot = await this.shotLine.ask(call);
    if (!shot) return;
    const [{ viewer, odds }, replay] = [this, new Replay(shot.replay)];
    const slot = html("div");
    const askOdds = () => {
      odds.rows.replaceChildren();
      slot.replaceChildren(odds.node);
      odds.start({ path: "shot.scn", text: shot.text, knobs: [] });
    };
    const [[, isPierced], ...others] = shot.outcomes;
    const fates = others.filter(([, holds]) => holds).map(([label]) => label);
    refill(
      this.result,
      html("h2", { id: "verdict" }, [isPierced ? "Pierced" : "Not pierced", ...fates].join(", ")),
      viewer.node,
      html(
        "div",
        { class: "row" },
        action("Odds of this shot", askOdds, { class: "primary" }),
        action("Take it to the stage", () => this.app.open("shot.scn", shot.text, null, true)),
      ),
      slot,
      fold(
        "Damage at the end",
        false,
        damageTable(shot, (name) => this.reveal(name), ["entity", "state", "damage and marks"]),
      ),
      this.inspector.node,
    );
    if (hadOdds) askOdds();
    this.showPath(replay);
  }

  /**
   * From the side and through the armour, when the round has gone as far as it does.
   * @param {Replay} replay
   */
  showPath(replay) {
    const [{ viewer }, [target]] = [this, replay.actors];
    const hits = target.moments.filter(([, , , isHarm]) => isHarm).map(([tick]) => tick);
    const first = hits[0] ?? replay.recording.marks[0]?.[0] ?? 0;
    viewer.xray.checked = true;
    viewer.picture.selected = undefined;
    viewer.show(replay);
    viewer.player.seek(Math.max(first, ...hits.filter((tick) => tick <= first + 2)));
    viewer.picture.frame(replay.bounds(target, first), 0.85);
    viewer.face(replay.wayOfHit(first, target), Math.PI / 2);
    this.inspector.load();
    this.inspector.show(target);
  }

  /** @param {string} name */
  reveal(name) {
    const actor = this.viewer.picture.replay.named.get(name);
    if (actor) this.viewer.reveal(actor);
    this.inspector.show(actor);
  }
}
