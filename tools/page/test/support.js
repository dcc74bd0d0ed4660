import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

export const project = resolve(import.meta.dirname, "../../..");
export const folder = mkdtempSync(join(tmpdir(), "brisance-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

const binary = resolve(process.env.BRISANCE ?? join(project, "target/debug/brisance"));
const games = ["as2", "as2-tanks", "t34-motion"].map((name) => join(project, "../shared/data/gem", name));

/** A game's real files can't be part of the project. As in the other tests, CI has to have them. */
export const gameFolders = (games.every(existsSync) || process.env.CI) && games;

function onPath(...names) {
  return process.env.PATH.split(delimiter)
    .flatMap((place) => names.map((name) => join(place, name)))
    .find(existsSync);
}

export function chromiumPath() {
  return process.env.CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome");
}

export function firefoxPath() {
  return process.env.FIREFOX ?? onPath("firefox", "firefox-esr");
}

function run(cwd, call) {
  const { status, stdout, stderr, error } = spawnSync(binary, call, { cwd, maxBuffer: 1 << 26 });
  if (status !== 0) throw error ?? new Error(`status ${status}: ${stderr}`);
  return stdout;
}

/** What a command prints with `--json`. */
export function answer(cwd, ...call) {
  return JSON.parse(run(cwd, [...call, "--json"]));
}

/** Starts the workbench's server. */
export async function serve(cwd, ...words) {
  const server = spawn(binary, ["open", "--no-browser", ...words], { cwd });
  const [errors, end] = [text(server.stderr), once(server, "exit")];
  for await (const address of createInterface(server.stdout)) return { address, stop: () => (server.kill(), end) };
  throw new Error(await errors);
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
  run(folder, [...call, option, join(folder, name)]);
  return join(folder, name);
}

export const CROWD = `{scenario
  {duration 10} {debris_budget 20000}
  {patterns {"crate" {on blast {impulse up 7 4 dir 4 3 rnd_dir 2}}}}
  {entity "crate" {mass 20} {volume "body" {box 0.5 0.5 0.5} {position 0 0 0.25}}}
  {place "crate" "crate" {position -100 -100 0} {repeat 100 2 0 0} {repeat 100 0 2 0}}
  {every 3 times 3 {blast c4 4 r0 100 r1 200 position 1 1 1}}}`;
