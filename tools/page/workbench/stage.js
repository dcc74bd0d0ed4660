// Stage: the scenario as a scene to be built, played and asked about.
import { figure, html, link, remark } from "../dom.js";
import { Finder } from "../finder.js";
import { Inspector } from "../inspector.js";
import { Replay } from "../replay.js";
import { answersTable, damageTable, notesOn, verdictsTable } from "../run.js";
import { Viewer } from "../viewer.js";
import { kindGroups } from "./catalog.js";
import { Handles } from "./handles.js";
import { faultNode, Line } from "./server.js";
import { action, fold, panel, refill } from "./widgets.js";

/** @typedef {import("../replay.js").Actor} Actor */
/** @typedef {import("../run.js").Run & {hash: string, warnings: import("./server.js").Fault[]}} StagedRun */
/** @typedef {{t: number, entity: string | null, text: string, fate: boolean, file: string | null, line: number | null}} Cause */

const MAX_CAUSES = 300;

export class Stage {
  viewer = new Viewer(() => {});
  inspector = new Inspector(this.viewer, (actor) => this.reveal(actor));
  palette = new Finder("Put down…");
  cast = new Finder("Find on the stage");
  editor = html("textarea", { "aria-label": "The scenario's text", spellcheck: "false", wrap: "off" });
  results = html("div", { id: "results" });
  line = new Line(this.results);
  whyLine = new Line(this.inspector.extra);
  /** @type {string | undefined} The scenario that the camera was last set up for. */
  framed;
  /** @type {string | undefined} */
  shownText;

  /** @param {import("./app.js").App} app */
  constructor(app) {
    const { desk } = app;
    this.app = app;
    this.handles = new Handles(desk, this.viewer, (actor, part) => this.choose(actor, part));
    this.viewer.showsMap.checked = true;
    this.viewer.picture.node.after(this.handles.hint);
    this.editor.addEventListener("input", () => desk.change({ text: this.editor.value }, "typing"));
    this.editor.addEventListener("blur", () => (desk.gesture = undefined));
    const scene = html("div", { class: "lists" }, this.palette.node, this.cast.node);
    const [asScene, asText] = ["Scene", "Text"].map((label) => action(label, () => showText(label === "Text")));
    /** @type {(isText: boolean) => void} */
    const showText = (isText) => {
      [scene.hidden, this.editor.hidden] = [isText, !isText];
      [asScene.ariaPressed, asText.ariaPressed] = [String(!isText), String(isText)];
      this.node.classList.toggle("as-text", isText);
    };
    this.middle = panel("middle");
    const names = panel("names", html("div", { class: "switch" }, asScene, asText), scene, this.editor);
    this.node = html(
      "main",
      { class: "room scene" },
      names,
      this.middle,
      panel("details", this.handles.node, this.inspector.node, this.results),
    );
    showText(false);
  }

  enter() {
    this.viewer.node.classList.remove("inset");
    this.middle.append(this.viewer.node);
    this.refresh();
  }

  leave() {
    this.line.stop();
    this.whyLine.stop();
    this.viewer.player.step(0);
  }

  refresh() {
    const { catalog } = this.app;
    const { people, cover, vehicles, others } = kindGroups(catalog, (kind) => this.arm(kind));
    /** @type {(label: string, note: string, round?: string, ammo?: string | null) => import("../finder.js").Entry} */
    const charge = (label, note, round, ammo) => ({
      name: label,
      note,
      choose: () => this.handles.arm({ label, edit: { verb: "charge", round, ammo } }),
    });
    const shells = catalog.ammunition
      .filter(({ explosives }) => explosives > 0)
      .map(({ weapon, ammo, explosives }) =>
        charge(`${weapon} ${ammo ?? ""}`.trim(), `${figure(explosives)} kg`, weapon, ammo),
      );
    const charges = { title: "Charges", entries: [charge("a charge", "1 kg")] };
    this.palette.offer([charges, people, cover, vehicles, { title: "Shells and mines", entries: shells }, others]);
    this.follow();
  }

  /** @param {string} kind */
  arm(kind) {
    this.handles.arm({ label: kind, edit: { verb: "place", kind } });
  }

  /** Shows the scenario as the desk has it now: at rest at once, and its run when that is there. */
  async follow() {
    const { sheet, draft } = this.app.desk;
    if (this.editor.value !== sheet.text) this.editor.value = sheet.text;
    const isNew = this.framed !== draft.paper;
    if (isNew) {
      this.viewer.player.seek(0);
      this.handles.pick(undefined);
    }
    this.whyLine.stop();
    await this.line.ask({ call: "stage", sheet, meshes: true }, (answer) => {
      if (answer.things) return this.showThings(answer.things);
      // Someone who has scrubbed to a moment is to stay there.
      if (answer.rows || this.viewer.player.tick === 0) this.showReplay(new Replay(answer.replay));
      if (this.framed !== draft.paper) this.viewer.picture.frameAll(false);
      this.framed = draft.paper;
      if (answer.rows) this.showRun(answer, isNew);
    });
  }

  /** @param {import("./handles.js").Handles["things"]} things */
  showThings(things) {
    const { handles } = this;
    // After an undo or typing, another thing may have the old index.
    const isSame =
      things.length === handles.things.length || handles.index === undefined || !this.viewer.picture.selected;
    handles.things = things;
    handles.shift = [0, 0, 0];
    handles.show(isSame ? handles.index : handles.indexOf(this.viewer.picture.selected));
    const entries = things.flatMap((thing, index) =>
      thing ? [{ name: thing.name, note: `line ${thing.line}`, choose: () => this.pickFromList(index) }] : [],
    );
    this.cast.offer([{ title: "On the stage", entries }]);
    this.cast.node.hidden = entries.length === 0;
  }

  /** @param {number} index */
  pickFromList(index) {
    this.handles.pick(index);
    this.viewer.player.seek(0);
    this.viewer.picture.node.focus();
  }

  /** @param {Replay} replay */
  showReplay(replay) {
    this.viewer.show(replay);
    this.viewer.picture.selected ??= this.handles.actors()[0];
    this.inspector.load();
  }

  /**
   * @param {StagedRun} run
   * @param {boolean} isNew
   */
  showRun(run, isNew) {
    const { viewer } = this;
    if (isNew && run.replay.marks.length > 0) viewer.frameStart();
    /** @type {(name: string) => void} */
    const choose = (name) => {
      const actor = viewer.picture.replay.named.get(name);
      if (actor) this.reveal(actor);
      this.inspector.heading.focus();
    };
    const [verdicts, failed] = [
      verdictsTable(run, viewer.player),
      run.expectations.filter(([, , , holds]) => !holds).length,
    ];
    this.results.dataset.hash = run.hash;
    refill(
      this.results,
      html("h2", {}, "At the end"),
      answersTable(run),
      run.rows.length > 0
        ? damageTable(run, choose, ["entity", "state", "blast (kg)"])
        : remark("The stage is empty. Choose something on the left, and click the ground."),
      verdicts && fold(`Expectations: ${failed > 0 ? `${failed} failed` : "all held"}`, failed > 0, verdicts),
      run.warnings.length > 0 && fold(`Warnings: ${run.warnings.length}`, false, ...run.warnings.map(faultNode)),
      ...notesOn(run),
    );
    this.explain();
  }

  /**
   * @param {Actor | undefined} actor
   * @param {import("../replay.js").Part} [part]
   */
  choose(actor, part) {
    const isOther = this.viewer.picture.selected !== actor;
    this.viewer.picture.selected = actor;
    this.viewer.picture.redraw();
    this.inspector.show(actor, part);
    if (isOther) this.explain();
  }

  /** @param {Actor} actor */
  reveal(actor) {
    this.choose(actor);
    this.viewer.reveal(actor);
    this.handles.show(this.handles.indexOf(actor));
  }

  /** Has the selected entity's chain of causes follow its state, as `run --why` gives it. */
  async explain() {
    const [{ extra }, { picture, player }] = [this.inspector, this.viewer];
    const actor = picture.selected;
    extra.replaceChildren();
    if (actor?.firstHarm() === undefined) return this.whyLine.stop();
    /** @type {{steps: Cause[]} | undefined} */
    const why = await this.whyLine.ask({ call: "why", sheet: this.app.desk.sheet, name: actor.name });
    if (!why || why.steps.length === 0) return;
    const steps = why.steps
      .slice(0, MAX_CAUSES)
      .map(({ t, entity, text, fate, file, line }, index) =>
        html(
          "p",
          { class: `cause${fate ? " fate" : ""}` },
          t !== why.steps[index - 1]?.t &&
            link(`${t.toFixed(2)} s `, () => this.viewer.reveal(actor, Math.round(t * player.rate))),
          html("span", {}, entity ? `${entity}: ${text}` : text),
          file && html("span", { class: "faint place" }, ` ${file}:${line}`),
        ),
      );
    const more = why.steps.length > steps.length && remark("There is more: `brisance run --why` gives it all.");
    extra.replaceChildren(html("div", { id: "why" }, fold("Why", true, ...steps, more)));
  }
}
