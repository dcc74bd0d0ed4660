// A camera that circles a point, with Z up.
import { clamp } from "./dom.js";

/** @typedef {import("./replay.js").Vector} Vector */

/** The cotangent of half the height of the view. */
const FOCAL_LENGTH = 2.6;

/** @type {(a: Vector, b: Vector) => number} */
export function dot(a, b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/** @type {(a: Vector, b: Vector, factor: number) => Vector} */
export function plus(a, b, factor) {
  return a.map((value, axis) => value + b[axis] * factor);
}

/**
 * Right, up and back, for one who looks down by `pitch` from the compass direction `yaw`.
 * @type {(yaw: number, pitch: number) => Vector[]}
 */
export function axesOf(yaw, pitch) {
  const [sin, cos] = [Math.sin(yaw), Math.cos(yaw)];
  const [rise, run] = [Math.sin(pitch), Math.cos(pitch)];
  return [
    [-sin, cos, 0],
    [-cos * rise, -sin * rise, run],
    [cos * run, sin * run, rise],
  ];
}

/**
 * A matrix, by rows, each of which measures along a direction from `origin`, and then adds a number.
 * @type {(origin: Vector, rows: [Vector, number, number][]) => Float32Array}
 */
export function matrixOf(origin, rows) {
  return new Float32Array(
    rows.flatMap(([way, factor, shift]) => [...way.map((part) => part * factor), shift - factor * dot(way, origin)]),
  );
}

export class Camera {
  target = [0, 0, 0];
  distance = 20;
  yaw = -2.2;
  pitch = 0.55;
  leastPitch = -0.2;
  /** Whether its lines of sight are parallel. */
  isFlat = false;
  /** Of the view, in pixels of CSS. */
  size = [1, 1];

  /** @param {Vector[]} bounds The least and the greatest corner of what is to be seen. */
  frame([low, high]) {
    const span = plus(high, low, -1);
    this.target = plus(low, span, 0.5);
    this.distance = Math.max(1.5, Math.hypot(...span) / 2) * FOCAL_LENGTH * Math.max(0.85, this.size[1] / this.size[0]);
  }

  /**
   * @param {number} right In pixels.
   * @param {number} down
   */
  orbit(right, down) {
    this.yaw -= right / 200;
    this.pitch = clamp(this.pitch + down / 200, this.leastPitch, Math.PI / 2);
  }

  /**
   * @param {number} right In pixels.
   * @param {number} down
   */
  pan(right, down) {
    const [across, up] = axesOf(this.yaw, this.pitch);
    const metres = (2 * this.distance) / FOCAL_LENGTH / this.size[1];
    this.target = plus(plus(this.target, across, -right * metres), up, down * metres);
  }

  /** @param {number} factor */
  zoom(factor) {
    this.distance = clamp(this.distance * factor, 0.3, 1e5);
  }

  /**
   * The point at a pixel that is as far away as the target.
   * @param {number} x
   * @param {number} y
   * @returns {Vector}
   */
  pointAt(x, y) {
    const [[right, up], [width, height]] = [axesOf(this.yaw, this.pitch), this.size];
    const metres = (2 * this.distance) / FOCAL_LENGTH / height;
    return plus(plus(this.target, right, (x - width / 2) * metres), up, (height / 2 - y) * metres);
  }

  /**
   * The point at a pixel that has that height, unless the pixel is near the horizon or above it.
   * @param {number} x
   * @param {number} y
   * @param {number} height
   * @returns {Vector | undefined}
   */
  levelPointAt(x, y, height) {
    const { eye } = this.view();
    const way = plus(this.pointAt(x, y), eye, -1);
    const reach = (height - eye[2]) / way[2];
    return reach > 0 && reach < 20 ? plus(eye, way, reach) : undefined;
  }

  /** @returns {{eye: Vector, near: number, matrix: Float32Array}} */
  view() {
    const [right, up, back] = axesOf(this.yaw, this.pitch);
    const [eye, near] = [plus(this.target, back, this.distance), this.distance / 40];
    if (this.isFlat) {
      const zoom = FOCAL_LENGTH / this.distance;
      const matrix = matrixOf(this.target, [
        [right, (zoom * this.size[1]) / this.size[0], 0],
        [up, zoom, 0],
        [back, -1 / (10 * this.distance + 50), 0],
        [back, 0, 1],
      ]);
      return { eye, near, matrix };
    }
    /** @type {[Vector, number, number][]} */
    const rows = [
      [right, (FOCAL_LENGTH * this.size[1]) / this.size[0], 0],
      [up, FOCAL_LENGTH, 0],
      [back, -0.99999, -2 * near],
      [back, -1, 0],
    ];
    return { eye, near, matrix: matrixOf(eye, rows) };
  }

  /**
   * Turns a point of the world into pixels right and down, pixels to the metre there, and its depth past the near plane.
   * @returns {(point: Vector) => number[]}
   */
  projector() {
    const [[right, up, back], { eye, near }, [width, height]] = [axesOf(this.yaw, this.pitch), this.view(), this.size];
    return (point) => {
      const offset = plus(point, eye, -1);
      const depth = this.isFlat ? this.distance : -dot(offset, back);
      const scale = (FOCAL_LENGTH * height) / 2 / depth;
      return [width / 2 + dot(offset, right) * scale, height / 2 - dot(offset, up) * scale, scale, depth - near];
    };
  }
}
