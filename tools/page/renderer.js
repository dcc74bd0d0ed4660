// Drawing a replay's volumes with WebGL2. What moves is in tables, so a frame takes a handful of calls.
import { axesOf, matrixOf } from "./camera.js";
import { darkScheme } from "./colors.js";
import { fitPixels } from "./dom.js";
import { Replay } from "./replay.js";
import {
  GROUND_FRAGMENT,
  GROUND_VERTEX,
  MAX_TERRAINS,
  PART_FRAGMENT,
  PART_VERTEX,
  PASS,
  SHADOW_FRAGMENT,
  TABLE_WIDTH,
} from "./shaders.js";
import { verticesOf } from "./unfold.js";

/** @typedef {import("./replay.js").Mesh} Mesh */
/** @typedef {import("./camera.js").Camera} Camera */
/** @typedef {{array: WebGLVertexArrayObject, buffers: WebGLBuffer[], vertices: number, instances: number}} Batch */
/**
 * @typedef {object} Decal A picture that is thrown on the scene along parallel lines.
 * @property {"parts" | "ground"} on
 * @property {Float32Array} view Takes a point of the world to its place in the picture, from 0 to 1.
 * @property {number} width
 * @property {Uint8Array} pixels Red, green and blue, each times the opacity, and the opacity.
 */

/** By their units. The last is still bound once all have been made. */
const TEXTURES = ["poses", "places", "paints", "decal", "shadows"];
const SHADOW_SIDE = 2048;
const SUN_AXES = axesOf(-1.0, 0.95);
/** A mesh that fewer volumes have is drawn together with the other rare ones. */
const MANY = 8;
/** @type {Mesh} */
const PLANE = [
  [-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0],
  [0, 1, 2, 0, 2, 3],
];

/** @type {(name: string) => number[]} */
function tintOf(name) {
  if (/water|ice|river/i.test(name)) return [0.1, 0.45, 0.85];
  return /swamp|mud/i.test(name) ? [0.2, 0.45, 0.3] : /sand/i.test(name) ? [0.9, 0.75, 0.35] : [0.35, 0.33, 0.33];
}

/** @type {(entries: number) => number} */
function tableSize(entries) {
  return 4 * TABLE_WIDTH * Math.max(1, Math.ceil(entries / TABLE_WIDTH));
}

export class Renderer {
  replay = Replay.empty();
  /** Eight numbers for each frame. */
  poses = new Float32Array();
  /** For each part: red, green, blue, and how it is shown. */
  paints = new Uint8Array();
  /** @type {Batch[]} */
  batches = [];
  /** @type {Batch[]} */
  ground = [];
  /** @type {Decal | undefined} */
  decal;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.parts = this.program(PART_VERTEX, PART_FRAGMENT);
    this.partShadows = this.program(PART_VERTEX, SHADOW_FRAGMENT);
    this.soil = this.program(GROUND_VERTEX, GROUND_FRAGMENT);
    this.soilShadows = this.program(GROUND_VERTEX, SHADOW_FRAGMENT);
    const textures = TEXTURES.map((name, unit) => {
      const [texture, filter] = [gl.createTexture(), ["decal", "shadows"].includes(name) ? gl.LINEAR : gl.NEAREST];
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, texture);
      for (const which of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
        gl.texParameteri(gl.TEXTURE_2D, which, filter);
      for (const which of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T])
        gl.texParameteri(gl.TEXTURE_2D, which, gl.CLAMP_TO_EDGE);
      return texture;
    });
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_SIDE, SHADOW_SIDE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    this.shadowBuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadowBuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, textures[4], 0);
    this.pickBuffer = this.onePixel();
    this.upload("decal", new Uint8Array(4), 1);
    gl.enable(gl.DEPTH_TEST);
    gl.polygonOffset(1, 4);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** @param {Replay} replay */
  load(replay) {
    const [{ gl }, { ground }] = [this, replay.recording];
    for (const { array, buffers } of [...this.batches, ...this.ground]) {
      gl.deleteVertexArray(array);
      buffers.forEach((buffer) => gl.deleteBuffer(buffer));
    }
    this.replay = replay;
    this.poses = new Float32Array(tableSize(2 * replay.frameCount));
    this.paints = new Uint8Array(tableSize(replay.parts.length));
    this.batches = this.batchParts();
    this.ground = ground === "none" ? [] : [this.batch(verticesOf(ground === "plane" ? PLANE : ground), [0])];
    const places = new Float32Array(tableSize(3 * replay.parts.length));
    replay.parts.forEach(({ frame, position, rotation, scale }, index) =>
      places.set([...position, frame.number, ...rotation, ...scale], 12 * index),
    );
    this.upload("places", places);
  }

  /**
   * @param {string} vertex
   * @param {string} fragment
   * @returns {WebGLProgram}
   */
  program(vertex, fragment) {
    const [{ gl }, program] = [this, this.gl.createProgram()];
    [vertex, fragment].forEach((source, stage) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(stage ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    });
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program) ?? "");
    gl.useProgram(program);
    TEXTURES.forEach((name, unit) => gl.uniform1i(gl.getUniformLocation(program, name), unit));
    return program;
  }

  /** @returns {WebGLFramebuffer} */
  onePixel() {
    const [{ gl }, buffer] = [this, this.gl.createFramebuffer()];
    gl.bindFramebuffer(gl.FRAMEBUFFER, buffer);
    for (const [format, attachment] of [
      [gl.RGBA8, gl.COLOR_ATTACHMENT0],
      [gl.DEPTH_COMPONENT24, gl.DEPTH_ATTACHMENT],
    ]) {
      const storage = gl.createRenderbuffer();
      gl.bindRenderbuffer(gl.RENDERBUFFER, storage);
      gl.renderbufferStorage(gl.RENDERBUFFER, format, 1, 1);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, attachment, gl.RENDERBUFFER, storage);
    }
    return buffer;
  }

  /** @returns {Batch[]} */
  batchParts() {
    const { parts, recording } = this.replay;
    const users = recording.meshes.map(() => /** @type {number[]} */ ([]));
    parts.forEach(({ mesh }, index) => users[mesh].push(index));
    const all = recording.meshes.map((mesh, index) => ({ vertices: verticesOf(mesh), numbers: users[index] }));
    const rare = all
      .filter(({ numbers }) => numbers.length < MANY)
      .flatMap(({ vertices, numbers }) => numbers.map((number) => ({ vertices, number })));
    const together = new Float32Array(rare.reduce((sum, { vertices }) => sum + vertices.length, 0));
    const owners = new Float32Array(together.length / 6);
    let end = 0;
    for (const { vertices, number } of rare) {
      together.set(vertices, end);
      owners.fill(number, end / 6, (end += vertices.length) / 6);
    }
    return [
      this.batch(together, owners, false),
      ...all
        .filter(({ numbers }) => numbers.length >= MANY)
        .map(({ vertices, numbers }) => this.batch(vertices, numbers)),
    ];
  }

  /**
   * @param {Float32Array} vertices
   * @param {number[] | Float32Array} parts The part of each instance, or of each vertex.
   * @param {boolean} isInstanced
   * @returns {Batch}
   */
  batch(vertices, parts, isInstanced = true) {
    const [{ gl }, array] = [this, this.gl.createVertexArray()];
    gl.bindVertexArray(array);
    const buffers = [vertices, parts].map((data) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(data), gl.STATIC_DRAW);
      if (data === parts) gl.vertexAttribPointer(2, 1, gl.FLOAT, false, 0, 0);
      else for (const index of [0, 1]) gl.vertexAttribPointer(index, 3, gl.FLOAT, false, 24, 12 * index);
      return buffer;
    });
    for (const index of [0, 1, 2]) gl.enableVertexAttribArray(index);
    gl.vertexAttribDivisor(2, Number(isInstanced));
    return { array, buffers, vertices: vertices.length / 6, instances: isInstanced ? parts.length : 1 };
  }

  /**
   * @param {string} texture
   * @param {Float32Array | Uint8Array} entries
   * @param {number} width
   */
  upload(texture, entries, width = TABLE_WIDTH) {
    const { gl } = this;
    const [format, type] = entries instanceof Float32Array ? [gl.RGBA32F, gl.FLOAT] : [gl.RGBA8, gl.UNSIGNED_BYTE];
    gl.activeTexture(gl.TEXTURE0 + TEXTURES.indexOf(texture));
    gl.texImage2D(gl.TEXTURE_2D, 0, format, width, entries.length / 4 / width, 0, gl.RGBA, type, entries);
  }

  /**
   * @param {WebGLProgram} program
   * @param {Batch[]} batches
   * @param {number} pass
   * @param {Camera} camera
   * @param {Float32Array} [view] By default, the sun's.
   */
  drawBatches(program, batches, pass, camera, view) {
    const [{ gl }, { target, distance }, { ground, terrains }] = [this, camera, this.replay.recording];
    const radius = 2 ** (Math.ceil(2 * Math.log2(0.9 * distance)) / 2);
    const [right, up, sun] = SUN_AXES;
    const sunView = matrixOf(target, [
      [right, 1 / radius, 0],
      [up, 1 / radius, 0],
      [sun, -0.25 / radius, 0],
      [sun, 0, 1],
    ]);
    const patches = terrains.slice(-MAX_TERRAINS);
    /** @type {(name: string) => WebGLUniformLocation | null} */
    const uniform = (name) => gl.getUniformLocation(program, name);
    gl.useProgram(program);
    gl.uniform1i(uniform("pass"), pass);
    gl.uniformMatrix4fv(uniform("view"), true, view ?? sunView);
    gl.uniformMatrix4fv(uniform("sunView"), true, sunView);
    gl.uniform1i(uniform("hasDecal"), Number(this.decal?.on === (program === this.soil ? "ground" : "parts")));
    gl.uniformMatrix4fv(uniform("decalView"), true, this.decal?.view ?? sunView);
    const numbers = { sunTexel: (2 * radius) / SHADOW_SIDE, reach: distance, cell: gridCell(camera) };
    for (const [name, value] of Object.entries(numbers)) gl.uniform1f(uniform(name), value);
    const vectors = {
      sun,
      eye: camera.view().eye,
      sky: skyColor(),
      soil: darkScheme.matches ? [0.27, 0.29, 0.3] : [0.9, 0.89, 0.84],
      shift: ground === "plane" ? [target[0], target[1], 0] : [0, 0, 0],
      stretch: Array(3).fill(ground === "plane" ? 9 * distance : 1),
    };
    for (const [name, value] of Object.entries(vectors)) gl.uniform3fv(uniform(name), value);
    gl.uniform1i(uniform("terrainCount"), patches.length);
    if (patches.length > 0) {
      gl.uniform4fv(
        uniform("terrains"),
        patches.flatMap(([, corners]) => corners.flat()),
      );
      gl.uniform3fv(
        uniform("tints"),
        patches.flatMap(([name]) => tintOf(name)),
      );
    }
    for (const { array, vertices, instances } of batches.filter((batch) => batch.vertices > 0)) {
      gl.bindVertexArray(array);
      gl.drawArraysInstanced(gl.TRIANGLES, 0, vertices, instances);
    }
  }

  /**
   * @param {WebGLFramebuffer | null} buffer
   * @param {number} width
   * @param {number} height
   * @param {number[]} color
   */
  begin(buffer, width, height, [red, green, blue]) {
    const { gl } = this;
    gl.bindFramebuffer(gl.FRAMEBUFFER, buffer);
    gl.viewport(0, 0, width, height);
    gl.clearColor(red, green, blue, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  }

  /**
   * Draws what `poses` and `paints` hold.
   * @param {Camera} camera
   * @param {boolean} hasGhosts
   * @param {Decal | undefined} decal
   */
  draw(camera, hasGhosts, decal) {
    const [{ gl }, { matrix }, canvas] = [this, camera.view(), /** @type {HTMLCanvasElement} */ (this.gl.canvas)];
    fitPixels(canvas);
    this.upload("poses", this.poses);
    this.upload("paints", this.paints);
    if (decal && decal !== this.decal) this.upload("decal", decal.pixels, decal.width);
    this.decal = decal;
    this.begin(this.shadowBuffer, SHADOW_SIDE, SHADOW_SIDE, [0, 0, 0]);
    if (decal?.on !== "parts") this.drawBatches(this.partShadows, this.batches, PASS.shadow, camera);
    if (this.replay.recording.ground !== "plane") this.drawBatches(this.soilShadows, this.ground, PASS.shadow, camera);
    this.begin(null, canvas.width, canvas.height, skyColor());
    this.drawBatches(this.parts, this.batches, PASS.solid, camera, matrix);
    // A road that is level with the ground is to win over it.
    gl.enable(gl.POLYGON_OFFSET_FILL);
    this.drawBatches(this.soil, this.ground, PASS.solid, camera, matrix);
    gl.disable(gl.POLYGON_OFFSET_FILL);
    if (hasGhosts) {
      gl.enable(gl.BLEND);
      gl.depthMask(false);
      this.drawBatches(this.parts, this.batches, PASS.ghost, camera, matrix);
      gl.depthMask(true);
      gl.disable(gl.BLEND);
    }
  }

  /**
   * The part that the last picture has at a pixel of CSS. What is solid comes before the ghosts round it.
   * @param {Camera} camera
   * @param {number} x
   * @param {number} y
   * @returns {import("./replay.js").Part | undefined}
   */
  pick(camera, x, y) {
    const [{ gl }, { matrix }, [width, height], pixel] = [this, camera.view(), camera.size, new Uint8Array(4)];
    // The view is magnified until that pixel fills it.
    for (let column = 0; column < 4; column++) {
      matrix[column] = width * matrix[column] - (2 * x - width) * matrix[12 + column];
      matrix[4 + column] = height * matrix[4 + column] + (2 * y - height) * matrix[12 + column];
    }
    const found = [PASS.pickSolid, PASS.pickGhost].map((pass) => {
      this.begin(this.pickBuffer, 1, 1, [0, 0, 0]);
      this.drawBatches(this.parts, this.batches, pass, camera, matrix);
      this.drawBatches(this.soil, this.ground, pass, camera, matrix);
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
      return this.replay.parts[pixel[0] + (pixel[1] << 8) + (pixel[2] << 16) - 1];
    });
    return found[0] ?? found[1];
  }
}

/** @returns {number[]} */
function skyColor() {
  return darkScheme.matches ? [0.1, 0.115, 0.14] : [0.91, 0.93, 0.95];
}

/**
 * The side of the ground's squares, in metres.
 * @type {(camera: Camera) => number}
 */
export function gridCell({ distance }) {
  return 10 ** Math.max(0, Math.floor(Math.log10(distance / 12)));
}
