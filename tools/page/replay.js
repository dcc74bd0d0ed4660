// A recorded run, as `src/report/replay.rs` writes it, and how things stood at any time. Times are in ticks.

/** @typedef {number[]} Vector */
/** @typedef {[number[], number[]]} Mesh Coordinates, and the corners of triangles. */
/** @typedef {[tick: number, bits: number, health: number | null]} Condition */
/**
 * @typedef {[wave: number, volume: number, figures: number[], absorbers: number[][], isBehindGround: number,
 *   percentExposed: number | null, detour: string | null]} Exposure
 */
/** @typedef {[name: string, states: [tick: number, state: string, hitPoints: number | null][]]} Component */
/** @typedef {[name: number, volume: number, from: number, until: number | null, energies: number[][]]} PackedPart */
/** @typedef {[count: number, corner: Vector, size: number]} PackedTrack */
/**
 * @typedef {[name: string, kind: number, bits: number, track: PackedTrack, conditions: Condition[],
 *   components: Component[], parts: PackedPart[], moments: number[][], momentsLeftOut: number,
 *   exposures: Exposure[], layer: number | null, bones: PackedTrack[]]} PackedActor
 */
/**
 * @typedef {object} Recording
 * @property {number} rate
 * @property {number} start Later than 0 if the run went on from a snapshot.
 * @property {number} ticks
 * @property {number} mapHeight
 * @property {PackedActor[]} actors
 * @property {Mesh[]} meshes
 * @property {[component: number | null, mesh: number, scale: Vector, position: Vector, rotation: Vector,
 *   bone: number | null, thickness: number[] | null][]} volumes
 * @property {string[]} texts
 * @property {[line: number, hasFailed: number][][]} paths Through `lines`.
 * @property {[place: string, text: string][]} lines
 * @property {string} keys
 * @property {[tick: number, centre: Vector, figures: number[]][]} waves With energy, r0, r1 and speed.
 * @property {[ticks: number[], ends: Vector[]][]} stretches
 * @property {[tick: number, point: Vector, result: number][]} marks
 * @property {[tick: number, centre: Vector, figures: number[]][]} fires With radius and seconds.
 * @property {{corner: number[], size: number, side: number, peak: number, levels: string} | null} map
 * @property {"none" | "plane" | Mesh} ground
 * @property {[name: string, corners: number[][]][]} terrains
 * @property {[name: string, zOrder: number][]} layers
 * @property {number | null} thinned
 * @property {string[]} incomplete
 */
/**
 * @typedef {object} Part
 * @property {Actor} actor
 * @property {Frame} frame What its position and its rotation count from.
 * @property {number[] | null} thickness A volume's armour, in the order of `SIDES`. A model's mesh has none.
 * @property {string} name
 * @property {Component | undefined} component
 * @property {number} mesh
 * @property {Vector} scale
 * @property {Vector} position
 * @property {Vector} rotation
 * @property {number} from
 * @property {number} until
 * @property {number[][]} energies
 */

/** The bits of a condition. */
export const IS = { there: 1, dead: 2, knockedOut: 4, hurt: 8, burning: 16, inside: 32 };

export const SIDES = ["front", "top", "left", "right", "rear", "bottom"];

const KEY_BYTES = 18;

/** @type {WeakMap<Mesh, Vector[]>} */
const meshBounds = new WeakMap();

/** @type {(text: string) => Uint8Array} */
export function fromBase64(text) {
  const binary = atob(text);
  return new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
}

/**
 * The last entry of a history that isn't later than `tick`.
 * @template {[number, ...unknown[]] | number[]} T
 * @param {T[]} history
 * @param {number} tick
 * @returns {T | undefined}
 */
export function asOf(history, tick) {
  return history.findLast(([since]) => since <= tick);
}

/** @type {(rotation: ArrayLike<number>, vector: Vector) => Vector} */
function rotated({ 0: x, 1: y, 2: z, 3: w }, [a, b, c]) {
  const [p, q, r] = [2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)];
  return [a + w * p + y * r - z * q, b + w * q + z * p - x * r, c + w * r + x * q - y * p];
}

/**
 * Takes a pose in the frame `outer` out of it.
 * @type {(outer: Float32Array, pose: Float32Array) => void}
 */
function compose(outer, pose) {
  const [[x, y, z, w], [a, b, c, d]] = [outer.subarray(4), pose.subarray(4)];
  pose.set(rotated([x, y, z, w], [pose[0], pose[1], pose[2]]).map((offset, axis) => offset + outer[axis]));
  pose.set([w * a + x * d + y * c - z * b, w * b + y * d + z * a - x * c, w * c + z * d + x * b - y * a], 4);
  pose[7] = w * d - x * a - y * b - z * c;
}

/** An entity's own frame, or that of one of its bones that moves. */
export class Frame {
  /**
   * @param {PackedTrack} track
   * @param {DataView} keys
   * @param {number} number
   * @param {Frame} [parent]
   */
  constructor(track, keys, number, parent) {
    this.track = track;
    this.keys = keys;
    this.number = number;
    this.parent = parent;
  }

  /**
   * Writes its position in the world, a spare number and its rotation into eight places of `pose`.
   * @param {number} tick
   * @param {Float32Array} pose
   * @param {number} start
   * @returns {Float32Array}
   */
  poseAt(tick, pose = new Float32Array(8), start = 0) {
    const {
      keys,
      track: [count, corner, size],
    } = this;
    let [low, high] = [0, count - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (keys.getUint32(middle * KEY_BYTES, true) <= tick) low = middle;
      else high = middle;
    }
    const [from, to] = [low * KEY_BYTES, high * KEY_BYTES];
    const [first, last] = [keys.getUint32(from, true), keys.getUint32(to, true)];
    const share = tick >= last ? 1 : Math.max(0, (tick - first) / (last - first));
    for (let axis = 0, at = 4; axis < 3; axis++, at += 2) {
      const step = keys.getUint16(from + at, true) * (1 - share) + keys.getUint16(to + at, true) * share;
      pose[start + axis] = corner[axis] + (step / 65535) * size;
    }
    let squares = 0;
    for (let index = start + 4, at = 10; at < KEY_BYTES; index++, at += 2) {
      pose[index] = keys.getInt16(from + at, true) * (1 - share) + keys.getInt16(to + at, true) * share;
      squares += pose[index] ** 2;
    }
    for (let index = start + 4; index < start + 8; index++) pose[index] /= Math.sqrt(squares);
    if (this.parent) compose(this.parent.poseAt(tick), pose.subarray(start, start + 8));
    return pose;
  }
}

export class Actor {
  /**
   * @param {PackedActor} packed
   * @param {(track: PackedTrack, parent?: Frame) => Frame} nextFrame
   * @param {Recording} recording
   */
  constructor(
    [name, kind, bits, track, conditions, components, parts, moments, momentsLeftOut, exposures, layer, bones],
    nextFrame,
    { texts, volumes },
  ) {
    this.name = name;
    this.kind = texts[kind];
    this.isPerson = (bits & 1) !== 0;
    this.isPiece = (bits & 2) !== 0;
    this.isField = (bits & 4) !== 0;
    this.layer = layer === null ? undefined : texts[layer];
    this.frame = nextFrame(track);
    this.bones = bones.map((bone) => nextFrame(bone, this.frame));
    this.conditions = conditions;
    this.components = components;
    this.moments = moments;
    this.momentsLeftOut = momentsLeftOut;
    this.exposures = exposures;
    /** @type {Part[]} */
    this.parts = parts.map(([name, volume, from, until, energies]) => {
      const [component, mesh, scale, position, rotation, bone, thickness] = volumes[volume];
      return {
        actor: this,
        frame: this.bones[bone ?? -1] ?? this.frame,
        thickness,
        name: texts[name],
        component: components[component ?? -1],
        mesh,
        scale,
        position,
        rotation,
        from,
        until: until ?? Infinity,
        energies,
      };
    });
    this.hasModel = this.parts.some(({ thickness }) => !thickness);
  }

  /**
   * @param {number} tick
   * @returns {number}
   */
  bitsAt(tick) {
    return asOf(this.conditions, tick)?.[1] ?? 0;
  }

  /**
   * The tick in which it first came to harm, or failing that in which a round or a blast first reached it.
   * @returns {number | undefined}
   */
  firstHarm() {
    /** @type {(ticks: (number | undefined)[]) => number | undefined} */
    const first = (ticks) => ticks.filter((tick) => tick !== undefined).sort((a, b) => a - b)[0];
    const [born = 0, atFirst = 0] = this.conditions[0] ?? [];
    const harmed = this.conditions.find(
      ([, bits]) => (bits ^ atFirst) & (IS.there | IS.dead | IS.knockedOut | IS.hurt),
    );
    const damaged = this.components.map(([, states]) => states.find(([tick]) => tick > born)?.[0]);
    const hit = this.moments.find(([, , , isHarm]) => isHarm)?.[0];
    return first([harmed?.[0], ...damaged]) ?? first([hit, ...this.parts.map(({ energies }) => energies[0]?.[0])]);
  }
}

export class Replay {
  /** @param {Recording} recording */
  constructor(recording) {
    const { buffer } = fromBase64(recording.keys);
    let end = 0;
    this.recording = recording;
    this.frameCount = 0;
    /** @type {(track: PackedTrack, parent?: Frame) => Frame} */
    const nextFrame = (track, parent) => {
      const length = track[0] * KEY_BYTES;
      return new Frame(track, new DataView(buffer, (end += length) - length, length), this.frameCount++, parent);
    };
    this.actors = recording.actors.map((packed) => new Actor(packed, nextFrame, recording));
    this.parts = this.actors.flatMap((actor) => actor.parts);
    this.hasFields = this.parts.some(({ actor }) => actor.isField);
    this.peakEnergy = this.parts.reduce((peak, { energies }) => Math.max(peak, energies.at(-1)?.[1] ?? 0), 0);
    this.hasCrews = this.actors.some(({ conditions }) => conditions.some(([, bits]) => bits & IS.inside));
    this.hasModels = this.actors.some(({ hasModel }) => hasModel);
    this.peakThickness = this.parts.reduce((peak, { thickness }) => Math.max(peak, ...(thickness ?? [])), 1);
    this.boxes = recording.meshes.map((mesh) => {
      const box = meshBounds.get(mesh) ?? boundsOf(pointsOf(mesh[0]));
      meshBounds.set(mesh, box);
      return box;
    });
    this.named = new Map(this.actors.toReversed().map((actor) => [actor.name, actor]));
  }

  /** @returns {Replay} */
  static empty() {
    const tables = { actors: [], meshes: [], volumes: [], texts: [], paths: [], lines: [], keys: "" };
    const effects = { waves: [], stretches: [], marks: [], fires: [], map: null, mapHeight: 0 };
    const world = { terrains: [], layers: [], thinned: null, incomplete: [] };
    return new Replay({ rate: 60, start: 0, ticks: 0, ground: "plane", ...tables, ...effects, ...world });
  }

  /**
   * The way that the round flew which met an entity in that tick, or with no entity anything.
   * @param {number} tick
   * @param {Actor} [actor]
   * @returns {Vector | undefined}
   */
  wayOfHit(tick, actor) {
    const { marks, stretches } = this.recording;
    const box = actor && this.bounds(actor, tick);
    const point = marks.find(([when, point]) => when === tick && (!box || gapTo(box, point) < 0.5))?.[1];
    if (!point) return undefined;
    const flying = stretches.filter(([[from, until]]) => from <= tick && tick <= until).map(([, ends]) => ends);
    const ends = flying.find((ends) => gapTo(boundsOf(ends), point) < 0.05);
    return ends && ends[1].map((at, axis) => at - ends[0][axis]);
  }

  /**
   * The corners of the box round a part, in the world.
   * @param {Part} part
   * @param {number} tick
   * @returns {Vector[]}
   */
  corners({ frame, mesh, scale, position, rotation }, tick) {
    const pose = frame.poseAt(tick);
    return Array.from({ length: 8 }, (_, corner) => {
      const local = scale.map((factor, axis) => factor * this.boxes[mesh][(corner >> axis) & 1][axis]);
      const inActor = rotated(rotation, local).map((offset, axis) => offset + position[axis]);
      return rotated(pose.subarray(4), inActor).map((offset, axis) => offset + pose[axis]);
    });
  }

  /**
   * The least and the greatest corner of the box round an entity. One that isn't there then is taken as it was last.
   * @param {Actor} actor
   * @param {number} tick
   * @returns {Vector[]}
   */
  bounds(actor, tick) {
    const present = actor.parts.filter((part) => isThere(part, tick));
    const corners = (present.length ? present : actor.parts).flatMap((part) => this.corners(part, tick));
    return boundsOf(corners.length ? corners : [[...actor.frame.poseAt(tick).subarray(0, 3)]]);
  }
}

/** @type {(part: Part, tick: number) => boolean} */
export function isThere({ from, until }, tick) {
  return from <= tick && tick < until;
}

/**
 * How far a point lies outside a box.
 * @type {(box: Vector[], point: Vector) => number}
 */
export function gapTo([low, high], point) {
  return Math.hypot(...point.map((at, axis) => Math.max(low[axis] - at, at - high[axis], 0)));
}

/** @type {(coordinates: number[]) => Vector[]} */
export function pointsOf(coordinates) {
  return Array.from({ length: coordinates.length / 3 }, (_, index) => coordinates.slice(3 * index, 3 * index + 3));
}

/** @type {(points: Vector[]) => Vector[]} */
export function boundsOf(points) {
  return [Math.min, Math.max].map((pick) =>
    points.reduce((most, point) => most.map((at, axis) => pick(at, point[axis]))),
  );
}
