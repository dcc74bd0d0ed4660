// What the resources have: `brisance list --json`, with the people and the other kinds.
import { figure } from "../dom.js";

/** @typedef {{name: string, armor: number, size: number[]}} KindEntry */
/** @typedef {{weapon: string, ammo: string | null, calibre: number, penetration: number[], explosives: number, fired: boolean}} RoundEntry */
/**
 * @typedef {object} Catalog
 * @property {KindEntry[]} vehicles
 * @property {KindEntry[]} cover
 * @property {string[]} people
 * @property {string[]} others
 * @property {string[]} unusable
 * @property {RoundEntry[]} ammunition
 */

/** @type {Catalog} */
export const NO_CATALOG = { vehicles: [], cover: [], people: [], others: [], unusable: [], ammunition: [] };

/** @type {(catalog: Catalog, choose: (kind: string) => void) => Record<string, import("../finder.js").Group>} */
export function kindGroups({ vehicles, cover, people, others }, choose) {
  /** @type {(name: string, note?: string) => import("../finder.js").Entry} */
  const entry = (name, note) => ({ name, note, choose: () => choose(name) });
  return {
    vehicles: { title: "Vehicles", entries: vehicles.map(({ name, armor }) => entry(name, `${figure(armor)} mm`)) },
    people: { title: "People", entries: people.map((name) => entry(name)) },
    cover: { title: "Cover", entries: cover.map(({ name, size }) => entry(name, `${figure(size[2])} m high`)) },
    others: { title: "Other things", entries: others.map((name) => entry(name)) },
  };
}

/** @type {(rounds: RoundEntry[]) => string[]} */
export function weaponsOf(rounds) {
  return [...new Set(rounds.map(({ weapon }) => weapon))];
}
