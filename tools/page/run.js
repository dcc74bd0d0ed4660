// The page of `run`, and the tables that tell how a run has ended.
import { card, figure, html, link, remark, table } from "./dom.js";
import { Inspector } from "./inspector.js";
import { energyMap } from "./map.js";
import { Replay } from "./replay.js";
import { Viewer } from "./viewer.js";

/**
 * @typedef {object} Run
 * @property {string} dialect
 * @property {[names: string[], cells: string[]][]} rows Entities that fared alike may share one.
 * @property {number} rowsLeftOut
 * @property {[time: number, text: string, place: string, holds: boolean][]} expectations
 * @property {[string, boolean][]} outcomes
 * @property {[string, number | null][]} measures
 * @property {import("./replay.js").Recording} replay
 */

const MAX_EXPECTATIONS = 500;
const DAMAGE_HEADS = ["entity", "kind", "state", "health", "blast (kg)", "hits", "damage and marks"];

/** @type {(run: Run) => HTMLElement[]} */
export function notesOn({ replay: { thinned, incomplete } }) {
  return [
    ...(thinned
      ? [
          `The frames are thinned to keep the page small: a body may be shown up to ${figure(thinned)} m from where it was.`,
        ]
      : []),
    ...incomplete.map((what) => `There were too many ${what} to keep them all.`),
  ].map((text) => html("p", {}, text));
}

/**
 * A group opens into its members.
 * @type {(label: string, names: string[], choose: (name: string) => void) => HTMLElement}
 */
function membersOf(label, names, choose) {
  if (names.length === 1) return link(label, () => choose(names[0]));
  const members = html("div", { class: "members" });
  const toggle = () => members.replaceChildren(...names.map((name) => link(name, () => choose(name))));
  return html("details", { toggle }, html("summary", {}, label), members);
}

/** @type {(run: Run, choose: (name: string) => void, heads?: string[]) => HTMLElement} */
export function damageTable({ rows, rowsLeftOut }, choose, heads = DAMAGE_HEADS) {
  const cells = rows.map(([names, all]) => [
    membersOf(all[0], names, choose),
    ...heads.slice(1).map((head) => all[DAMAGE_HEADS.indexOf(head)]),
  ]);
  const more = rowsLeftOut > 0 && remark(`And ${rowsLeftOut} more rows. The search finds every entity.`);
  return html("div", {}, table(heads, cells), more);
}

/** @type {(run: Run) => HTMLElement | false} */
export function answersTable({ outcomes, measures }) {
  const answers = [
    ...outcomes.map(([label, holds]) => [label, holds ? "yes" : "no"]),
    ...measures.map(([label, value]) => [label, figure(value)]),
  ];
  return answers.length > 0 && table(["question", "answer"], answers);
}

/** @type {(run: Run, player: import("./player.js").Player) => HTMLElement | false} */
export function verdictsTable({ expectations }, player) {
  const verdicts = expectations
    .toSorted((a, b) => Number(a[3]) - Number(b[3]))
    .slice(0, MAX_EXPECTATIONS)
    .map(([time, text, place, holds]) => [
      holds ? "✓ held" : html("span", { class: "alarm" }, "✗ failed"),
      link(`${time.toFixed(2)} s`, () => player.seek(Math.round(time * player.rate))),
      html("code", {}, text),
      html("span", { class: "faint" }, place),
    ]);
  return verdicts.length > 0 && table(["verdict", "at", "expected", "place"], verdicts);
}

/** @type {(run: Run) => import("./studies.js").Page} */
export function runPage(run) {
  const replay = new Replay(run.replay);
  const viewer = new Viewer((actor, part) => {
    viewer.picture.selected = actor;
    viewer.picture.redraw();
    inspector.show(actor, part);
  });
  viewer.show(replay);
  /** @type {(actor: import("./replay.js").Actor) => void} */
  const reveal = (actor) => {
    viewer.reveal(actor);
    inspector.show(actor);
  };
  const inspector = new Inspector(viewer, reveal);
  // By then it is in the page, and has its size.
  queueMicrotask(() => viewer.frameStart());

  const damage = damageTable(run, (name) => {
    const actor = replay.named.get(name);
    if (!actor) return;
    reveal(actor);
    // The row is out of sight from now on, so the focus mustn't stay there.
    scrollTo(0, 0);
    inspector.heading.focus();
  });
  const [verdicts, answers, notes] = [verdictsTable(run, viewer.player), answersTable(run), notesOn(run)];
  const left = [
    viewer.node,
    card("Damage at the end", damage),
    verdicts && card("Expectations", verdicts),
    notes.length > 0 && card("Notes", ...notes),
  ];
  const right = [inspector.node, answers && card("Outcomes and measures", answers), energyMap(replay)];
  const held = run.expectations.filter(([, , , holds]) => holds).length;
  const tally = verdicts ? [`expectations: ${held} held, ${run.expectations.length - held} failed`] : [];
  const { start, rate, thinned } = run.replay;
  return {
    facts: [`dialect ${run.dialect}`, ...tally, ...(thinned ? ["frames thinned"] : [])],
    alarms:
      start > 0
        ? [`This run was resumed from a snapshot at ${figure(start / rate)} s, and the replay starts there.`]
        : [],
    cards: [left, right].map((column) => html("div", { class: "stack" }, ...column)),
  };
}
