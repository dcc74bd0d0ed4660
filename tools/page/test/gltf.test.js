import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import validator from "gltf-validator";

import { example, scenario, written } from "./support.js";

const documentOf = (bytes) => JSON.parse(bytes.subarray(20, 20 + bytes.readUInt32LE(12)));

const odd = {
  empty: "{scenario {ground none}}",
  hills: `{scenario {ground {heights {0 1 0} {1 3 1} {0 1 0}} {cell 9}}
    {entity "pill" {mass 1} {volume "a" {capsule 0.2 1}}} {entity "nothing"}
    {place "pill" "pill" {position 1 0 5}} {place "Ж <&>" "nothing" {position 0 0 4}}}`,
};
const files = [
  ...readdirSync(example(""))
    .filter((name) => name.endsWith(".scn"))
    .map(example),
  ...Object.entries(odd).map(([name, text]) => scenario(`${name}.scn`, text)),
];

for (const file of files) {
  test(`the Khronos validator passes ${file.split(/[\\/]/).at(-1)}`, async () => {
    const bytes = readFileSync(written("--gltf", "run.glb", "run", file));
    const { issues } = await validator.validateBytes(new Uint8Array(bytes), { maxIssues: 20 });
    assert.equal(issues.numErrors + issues.numWarnings, 0, JSON.stringify(issues.messages));
  });
}

test("a body moves as it did, and is gone when it is deleted", () => {
  const text = `{scenario {ground none} {duration 2} {entity "ball" {mass 1} {volume "skin" {sphere 0.5}}}
    {place "ball" "ball" {position 1 2 30}} {at 1 {with "ball" {delete}}}}`;
  const { nodes, accessors, animations } = documentOf(
    readFileSync(written("--gltf", "fall.glb", "run", scenario("fall.scn", text))),
  );
  const keysOf = (name, path) => {
    const { sampler } = animations[0].channels.find(
      ({ target }) => nodes[target.node].name === name && target.path === path,
    );
    return ["input", "output"].map((side) => accessors[animations[0].samplers[sampler][side]]);
  };
  const [times, positions] = keysOf("ball", "translation");
  assert.deepEqual([times.max, positions.max], [[1], [1, 2, 30]]);
  assert.ok(Math.abs(positions.min[2] - (30 - 9.81 / 2)) < 0.05);
  const [when, scales] = keysOf("skin", "scale");
  assert.deepEqual([when.max, scales.min, scales.max], [[1], [0, 0, 0], [0.5, 0.5, 0.5]]);
});
