// A mesh as the shaders take it.
import { dot, plus } from "./camera.js";
import { pointsOf } from "./replay.js";

/** @typedef {import("./replay.js").Mesh} Mesh */

/** Faces that differ by less than the angle of this cosine have no line between them. */
const CREASE = 0.9;

/** @type {WeakMap<Mesh, Float32Array>} */
const unfoldings = new WeakMap();

/**
 * Each mesh is unfolded once, however many replays have it.
 * @type {(mesh: Mesh) => Float32Array}
 */
export function verticesOf(mesh) {
  const vertices = unfoldings.get(mesh) ?? new Float32Array(unfolded(mesh));
  unfoldings.set(mesh, vertices);
  return vertices;
}

/**
 * For each corner of each triangle: its position, and three numbers of which one is 0 along each edge that is a crease.
 * @type {(mesh: Mesh) => number[]}
 */
function unfolded([coordinates, indices]) {
  const points = pointsOf(coordinates);
  const triangles = pointsOf(indices).map((corners) => corners.map((index) => points[index]));
  const normals = triangles.map(([a, b, c]) => {
    const [u, v] = [plus(b, a, -1), plus(c, a, -1)];
    const normal = [0, 1, 2].map(
      (axis) => u[(axis + 1) % 3] * v[(axis + 2) % 3] - u[(axis + 2) % 3] * v[(axis + 1) % 3],
    );
    return normal.map((part) => part / Math.hypot(...normal));
  });
  /** @type {Map<string, number[]>} */
  const normalBeside = new Map();
  triangles.forEach((corners, face) =>
    corners.forEach((from, side) => normalBeside.set(`${from}>${corners[(side + 1) % 3]}`, normals[face])),
  );
  return triangles.flatMap((corners, face) => {
    const isSmooth = [0, 1, 2].map((opposite) => {
      const other = normalBeside.get(`${corners[(opposite + 2) % 3]}>${corners[(opposite + 1) % 3]}`);
      return other !== undefined && dot(other, normals[face]) > CREASE;
    });
    return corners.flatMap((corner, own) => [
      ...corner,
      ...isSmooth.map((smooth, opposite) => Number(smooth || opposite === own)),
    ]);
  });
}
