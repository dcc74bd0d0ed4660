// Which parts show at a tick, in which colours, and the legend that says so.
import { css, ramp, STATE_COLORS, swatch, viridis } from "./colors.js";
import { HIT_MARKS } from "./effects.js";
import { html } from "./dom.js";
import { asOf, IS, isThere } from "./replay.js";
import { SHOWN } from "./shaders.js";

/** @typedef {import("./replay.js").Part} Part */
/** @typedef {import("./replay.js").Replay} Replay */

/** What the x-ray leaves solid, beside people. */
const VITALS = /engine|ammo|fuel|transmission|crew|driver|internal/i;

/** @type {(part: Part, bits: number, tick: number) => import("./colors.js").Color} */
function stateColor({ actor, component }, bits, tick) {
  const state = component ? asOf(component[1], tick)?.[1] : undefined;
  if (bits & IS.dead) return STATE_COLORS.dead;
  if (state === "destroyed" || (bits & IS.knockedOut && state !== "work"))
    return STATE_COLORS["knocked out or destroyed"];
  if (state === "broken" || bits & IS.hurt) return STATE_COLORS["hurt or broken"];
  return actor.isPerson
    ? STATE_COLORS["unhurt person"]
    : actor.isPiece
      ? STATE_COLORS["loose piece"]
      : STATE_COLORS.whole;
}

export class Painter {
  /** @type {string} `state`, `energy` or `thickness`. */
  mode = "state";
  isXray = false;
  /** Whether a game's vehicle is shown as its volumes, and not as its meshes. */
  showsVolumes = false;
  /** @type {Set<string | undefined>} */
  hiddenLayers = new Set();

  /**
   * @param {Replay} replay
   * @returns {string}
   */
  modeFor({ hasModels }) {
    return this.showsVolumes && hasModels && this.mode === "state" ? "thickness" : this.mode;
  }

  /**
   * Fills the renderer's table of paints, and returns whether any part is a ghost.
   * @param {Uint8Array} paints
   * @param {Replay} replay
   * @param {number} tick
   * @param {(part: Part) => boolean} isSelected
   * @returns {boolean}
   */
  paint(paints, replay, tick, isSelected) {
    const [{ isXray }, mode] = [this, this.modeFor(replay)];
    // A model's meshes have neither armour nor energy to show, so they make way for its volumes.
    const isOpened = isXray || mode !== "state";
    let [index, hasGhosts] = [0, false];
    for (const actor of replay.actors) {
      const bits = actor.bitsAt(tick);
      for (const part of actor.parts) {
        const isMesh = !part.thickness;
        const isCovered = (bits & IS.inside && !isXray) || (actor.hasModel && !isMesh && !isOpened);
        const isShown = isThere(part, tick) && !isCovered && !this.hiddenLayers.has(actor.layer);
        const isGhost = actor.isField || (isMesh ? isOpened : isXray && !actor.isPerson && !VITALS.test(part.name));
        const shown = !isShown ? SHOWN.not : isGhost ? SHOWN.ghost : SHOWN.solid;
        if (isShown) paints.set(colorOf(replay, part, mode, bits, tick), 4 * index);
        paints[4 * index++ + 3] = shown | (!isMesh && isSelected(part) ? SHOWN.selected : 0);
        hasGhosts ||= shown === SHOWN.ghost;
      }
    }
    return hasGhosts;
  }

  /**
   * @param {Replay} replay
   * @param {boolean} showsMap
   * @returns {HTMLElement[]}
   */
  legend(replay, showsMap) {
    const [{ peakEnergy, peakThickness, recording }, mode] = [replay, this.modeFor(replay)];
    const energies = () => [
      swatch(css(STATE_COLORS.whole), "no blast"),
      ...(peakEnergy ? ramp("kg of TNT, the strongest so far", (share) => share * share * peakEnergy) : []),
    ];
    const states = () => Object.entries(STATE_COLORS).map(([name, color]) => swatch(css(color), name));
    const thicknesses = () => ramp("mm, on a volume's thickest side", (share) => share * peakThickness);
    const hits = HIT_MARKS.map(({ name, sign, color }) =>
      html("span", {}, html("span", { style: `color: ${color}` }, `${sign} `), name),
    );
    const { map, mapHeight } = recording;
    return [
      ...(mode === "energy" ? energies() : mode === "thickness" ? thicknesses() : states()),
      ...(recording.marks.length ? hits : []),
      ...(showsMap && map
        ? ramp(`kg of TNT, ${mapHeight} m above the ground`, (share) => share * share * map.peak)
        : []),
      ...(this.isXray && replay.hasCrews
        ? [html("span", {}, "hidden crews have no places of their own, and are drawn in rows")]
        : []),
    ];
  }
}

/** @type {(replay: Replay, part: Part, mode: string, bits: number, tick: number) => import("./colors.js").Color} */
function colorOf({ peakThickness, peakEnergy }, part, mode, bits, tick) {
  const { thickness, energies } = part;
  if (mode === "state") return stateColor(part, bits, tick);
  if (mode === "thickness" && thickness) return viridis(Math.max(...thickness) / peakThickness);
  const energy = asOf(energies, tick)?.[1];
  return energy ? viridis(Math.sqrt(energy / peakEnergy)) : STATE_COLORS.whole;
}
