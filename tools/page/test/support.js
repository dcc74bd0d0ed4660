import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";

export const project = resolve(import.meta.dirname, "../../..");
export const folder = mkdtempSync(join(tmpdir(), "brisance-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export function chromiumPath() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const places = process.env.PATH.split(delimiter).flatMap((place) => names.map((name) => join(place, name)));
  return process.env.CHROMIUM ?? places.find(existsSync);
}

export function scenario(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

export function example(name) {
  return join(project, "examples", name);
}

/** Runs the binary with an option that writes a file, and returns that file's path. */
export function written(option, name, ...call) {
  const binary = process.env.BRISANCE ?? join(project, "target/debug/brisance");
  const { status, stderr, error } = spawnSync(binary, [...call, option, join(folder, name)], { maxBuffer: 1 << 26 });
  if (status !== 0) throw error ?? new Error(`status ${status}: ${stderr}`);
  return join(folder, name);
}

export const CROWD = `{scenario
  {duration 10} {debris_budget 20000}
  {patterns {"crate" {on blast {impulse up 7 4 dir 4 3 rnd_dir 2}}}}
  {entity "crate" {mass 20} {volume "body" {box 0.5 0.5 0.5} {position 0 0 0.25}}}
  {place "crate" "crate" {position -100 -100 0} {repeat 100 2 0 0} {repeat 100 0 2 0}}
  {every 3 times 3 {blast c4 4 r0 100 r1 200 position 1 1 1}}}`;
