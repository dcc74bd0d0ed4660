// Browse: everything that there is, and what each thing is made of.
import { figure, html, link, remark, table } from "../dom.js";
import { Finder } from "../finder.js";
import { describePart } from "../inspector.js";
import { CAMERA_HELP, Picture } from "../picture.js";
import { Replay, SIDES } from "../replay.js";
import { kindGroups, NO_CATALOG, weaponsOf } from "./catalog.js";
import { faultNode, Line } from "./server.js";
import { action, fold, panel, refill } from "./widgets.js";

/** @typedef {{pattern: string, file: string, line: number, text: string, inherited?: RuleHandler[]}} RuleHandler */
/**
 * @typedef {object} KindRules As `explain --entity --json` has them.
 * @property {string[]} props
 * @property {Record<string, string>} figures
 * @property {{name: string, file: string, line: number}[]} patterns
 * @property {Record<string, {value: number, file: string, line: number}>} parameters
 * @property {Record<string, RuleHandler[]>} events
 */

const MAX_VOLUME_ROWS = 200;
const LISTED_RANGES = ["0 m", "50 m", "100 m", "500 m"];

/** @type {(at: {file: string, line: number}) => HTMLElement} */
function sourcePlace({ file, line }) {
  return html("span", { class: "faint place" }, `${file}:${line}`);
}

/** @type {(handler: RuleHandler) => HTMLElement} */
function handlerNode(handler) {
  const inherited =
    handler.inherited && fold("What its `inherited` runs", false, ...handler.inherited.map(handlerNode));
  return html(
    "div",
    {},
    html("p", {}, `"${handler.pattern}" `, sourcePlace(handler)),
    html("pre", {}, handler.text),
    inherited,
  );
}

/** @type {(rules: KindRules) => import("../dom.js").Child[]} */
function rulesNodes({ patterns, parameters, events }) {
  const lines = [
    ...patterns.map((pattern) => html("p", {}, `"${pattern.name}" `, sourcePlace(pattern))),
    ...Object.entries(parameters).map(([name, own]) => html("p", {}, `${name} ${own.value} `, sourcePlace(own))),
  ];
  const handlers = Object.entries(events).map(([event, chain]) =>
    fold(`on ${event}`, false, ...chain.map(handlerNode)),
  );
  return lines.length > 0 ? [...lines, ...handlers] : [remark("No pattern applies to it.")];
}

export class Browse {
  finder = new Finder("Search everything");
  picture = new Picture("The thing in 3D.");
  volumes = html("input", { type: "checkbox", change: () => this.repaint() });
  xray = html("input", { type: "checkbox", change: () => this.repaint() });
  legend = html("div", { class: "row legend" });
  caption = html("p", { class: "hint" }, CAMERA_HELP);
  /** What takes the picture's place, for a gun or a scenario. */
  sheet = html("div", { class: "reading", tabindex: 0, hidden: "" });
  details = panel("details");
  line = new Line(this.details);
  /** @type {(() => void) | undefined} Shows again what is shown. */
  again;

  /** @param {import("./app.js").App} app */
  constructor(app) {
    const { picture } = this;
    this.app = app;
    const switches = [
      html("label", {}, this.volumes, " Volumes and armour"),
      html("label", {}, this.xray, " X-ray, with the crew"),
    ];
    this.view = html(
      "div",
      { class: "view" },
      picture.node,
      this.caption,
      html("div", { class: "row" }, ...switches, this.legend),
    );
    this.node = html(
      "main",
      { class: "room browse" },
      panel("names", this.finder.node),
      panel("middle", this.view, this.sheet),
      this.details,
    );
    picture.tool.click = (x, y) => this.pointOut(picture.pick(x, y));
  }

  enter() {
    this.refresh();
  }

  leave() {
    this.line.stop();
  }

  refresh() {
    const { catalog, shelf } = this.app;
    const { vehicles, people, cover, others } = kindGroups(catalog, (name) => this.choose(() => this.showKind(name)));
    /** @type {(title: string, names: string[], show: (name: string) => void) => import("../finder.js").Group} */
    const group = (title, names, show) => ({
      title,
      entries: names.map((name) => ({ name, choose: () => this.choose(() => show(name)) })),
    });
    const examples = new Map(shelf.examples);
    const groups = [
      vehicles,
      group("Scenarios", shelf.files, (path) => this.showFile(path)),
      group("Examples", [...examples.keys()], (name) => this.showScenario(name, examples.get(name) ?? "", null)),
      group("Guns and rounds", weaponsOf(catalog.ammunition), (name) => this.showGun(name)),
      cover,
      people,
      others,
      group("Kinds that can't be read", catalog.unusable, (name) => this.showKind(name)),
    ];
    this.finder.offer(groups);
    if (this.again) return this.again();
    const best = catalog.vehicles.toSorted((a, b) => b.armor - a.armor)[0];
    const invitation = catalog === NO_CATALOG ? "Reading the resources…" : "Choose something on the left.";
    if (!best) return refill(this.details, remark(invitation));
    this.finder.current = `Vehicles/${best.name}`;
    this.finder.mark();
    this.choose(() => this.showKind(best.name));
  }

  /** @param {() => void} show */
  choose(show) {
    this.again = show;
    show();
  }

  /** @param {string} name */
  async showKind(name) {
    const answer = await this.line.ask({ call: "kind", name, meshes: true });
    if (!answer) return;
    const [{ picture, app }, replay] = [this, new Replay(answer.replay)];
    const isNew = picture.replay.actors[0]?.name !== name;
    [this.view.hidden, this.sheet.hidden] = [false, true];
    picture.show(replay);
    if (isNew) {
      this.volumes.checked = !replay.hasModels;
      Object.assign(picture.camera, { yaw: 0.7, pitch: 0.35 });
      picture.frameAll(false);
    }
    this.pointOut(undefined);

    /** @type {KindRules} */
    const rules = answer.rules;
    const warnings = answer.warnings.map(faultNode);
    const [own, ...crew] = replay.actors;
    const volumes = (own?.parts ?? []).filter(({ thickness }) => thickness);
    const rows = volumes
      .slice(0, MAX_VOLUME_ROWS)
      .map((part) => [
        link(part.name, () => this.pointOut(part)),
        ...(part.thickness ?? []).map((side) => figure(side)),
      ]);
    const more =
      volumes.length > rows.length && remark(`And ${volumes.length - rows.length} more: click them in the picture.`);
    const seats = crew.map((rider) =>
      html(
        "p",
        {},
        link(rider.name.slice(name.length + 1), () => this.pointOut(rider.parts[0])),
        ` ${rider.kind}`,
      ),
    );
    refill(
      this.details,
      html("h2", { id: "subject" }, name),
      remark(rules.props.join(", ")),
      html(
        "div",
        { class: "row" },
        action("Shoot at it", () => app.shootAt({ target: name }), { class: "primary" }),
        action("Put it on the stage", () => app.putDown(name)),
      ),
      fold(`Volumes, and their armour in mm: ${volumes.length}`, true, table(["", ...SIDES], rows), more),
      crew.length > 0 && fold(`Crew: ${crew.length}`, true, ...seats),
      fold("Rules", true, ...rulesNodes(rules)),
      warnings.length > 0 && fold(`Warnings: ${warnings.length}`, false, ...warnings),
      fold("Figures", false, table(["figure", "value"], Object.entries(rules.figures))),
    );
  }

  /** @param {import("../replay.js").Part | undefined} part */
  pointOut(part) {
    const { picture } = this;
    const isRider = part && part.actor !== picture.replay.actors[0];
    [picture.selected, picture.selectedPart] = isRider ? [part.actor, undefined] : [undefined, part];
    this.caption.textContent = !part
      ? CAMERA_HELP
      : isRider
        ? `${part.actor.name}: ${part.actor.kind}`
        : describePart(part);
    this.xray.checked ||= Boolean(isRider);
    this.volumes.checked ||= Boolean(part?.thickness && !isRider);
    this.repaint();
  }

  repaint() {
    const { painter, replay } = this.picture;
    Object.assign(painter, { mode: this.volumes.checked ? "thickness" : "state", isXray: this.xray.checked });
    this.legend.replaceChildren(...(this.volumes.checked ? painter.legend(replay, false) : []));
    this.picture.redraw();
  }

  /** @param {string} name */
  async showGun(name) {
    /** @type {{rounds: {ammo: string | null, place: string | null, figures: Record<string, string>}[]} | undefined} */
    const answer = await this.line.ask({ call: "gun", name });
    if (!answer) return;
    const rounds = this.app.catalog.ammunition.filter(({ weapon }) => weapon === name);
    const tables = answer.rounds.map(({ ammo, place, figures }) =>
      html(
        "div",
        {},
        html("h2", {}, ammo ?? name),
        remark(place ?? ""),
        table(["figure", "value"], Object.entries(figures)),
      ),
    );
    const rows = rounds.map(({ ammo, penetration }) => [ammo ?? name, ...penetration.map((own) => figure(own))]);
    const fire = action("Fire it", () => this.app.shootAt({ weapon: name }), { class: "primary" });
    this.showSheet(name, tables, [
      rounds.some(({ fired }) => fired) ? fire : remark("It isn't fired, but can be set off on the stage."),
      html("h3", {}, "Penetration in mm"),
      table(["", ...LISTED_RANGES], rows),
    ]);
  }

  /** @param {string} path */
  async showFile(path) {
    const file = await this.line.ask({ call: "read", path });
    if (file?.stamp) this.showScenario(path, file.text, file.stamp);
  }

  /**
   * @param {string} path
   * @param {string} text
   * @param {string | null} stamp
   */
  showScenario(path, text, stamp) {
    this.line.stop();
    const open = action("Open it on the stage", () => this.app.open(path, text, stamp), { class: "primary" });
    this.showSheet(path, [html("pre", {}, text)], [open]);
  }

  /**
   * @param {string} title
   * @param {HTMLElement[]} contents
   * @param {HTMLElement[]} details
   */
  showSheet(title, contents, details) {
    [this.view.hidden, this.sheet.hidden] = [true, false];
    this.sheet.replaceChildren(...contents);
    refill(this.details, html("h2", { id: "subject" }, title), ...details);
  }
}
