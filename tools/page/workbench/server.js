// Calls to the server, as `src/open/calls.rs` has them, and the board on which their faults show.
import { html } from "../dom.js";

/** @typedef {{message: string, help?: string | null, place?: string | null, source?: string | null}} Fault */
/** @typedef {{call: string} & Record<string, unknown>} Call */
/** @typedef {{path: string, text: string, knobs: [string, string][]}} Sheet A scenario, with the knobs that are turned. */
/**
 * @typedef {object} News How things stand on the server.
 * @property {string} folder
 * @property {string[]} sources
 * @property {string} dialect
 * @property {string} blank The text of a new scenario.
 * @property {string | null} first A scenario that the command has named.
 * @property {[string, string][]} knobs Those of its `--set`.
 * @property {number} loads How often the rules have been loaded anew.
 * @property {Fault[]} mistakes
 */

const TOKEN_KEY = "brisance token";
const MAX_MESHES = 5000;
const RETRY_MS = 500;

/** @type {Map<string, import("../replay.js").Mesh>} */
let knownMeshes = new Map();
let token = new URLSearchParams(location.search).get("token") ?? "";

/** The server has answered with faults, or has turned the call away. */
class Refusal extends Error {
  /**
   * @param {Fault[]} faults
   * @param {number} [status]
   */
  constructor(faults, status) {
    super(faults[0]?.message);
    this.faults = faults;
    this.status = status;
  }
}

/**
 * Hands each answer to `hear`, and returns the last. A call that has `meshes` gets replays.
 * @type {(call: Call, hear?: (answer: any) => void, signal?: AbortSignal) => Promise<any>}
 */
export async function ask(call, hear = () => {}, signal) {
  if (knownMeshes.size > MAX_MESHES) knownMeshes = new Map();
  const meshes = knownMeshes;
  const body = JSON.stringify("meshes" in call ? { ...call, meshes: [...meshes.keys()] } : call);
  const headers = { "content-type": "application/json" };
  /** @type {(cause: unknown) => never} */
  const lost = () => {
    throw new Refusal([], 0);
  };
  const response = await fetch(`/?token=${token}`, { method: "POST", headers, body, signal }).catch(lost);
  if (!response.ok || !response.body) throw new Refusal([{ message: await response.text() }], response.status);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let [rest, last] = ["", undefined];
  for (let chunk; !(chunk = await reader.read().catch(lost)).done;) {
    const lines = chunk.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const answer of lines.map((line) => JSON.parse(line))) {
      if (signal?.aborted) lost(signal.reason);
      if (answer.failure) throw new Refusal(answer.failure);
      if (answer.replay) answer.replay.meshes = answer.replay.meshes.map(remembered(meshes));
      hear((last = answer));
    }
  }
  if (!last) throw new Refusal([{ message: "The server gave no answer. Its terminal may say why." }]);
  return last;
}

/** @type {(meshes: typeof knownMeshes) => (sent: [string, import("../replay.js").Mesh]) => unknown} */
function remembered(meshes) {
  return ([key, mesh]) => meshes.get(key) ?? meshes.set(key, mesh).get(key);
}

/** @type {(fault: Fault) => HTMLElement} */
export function faultNode({ message, help, place, source }) {
  const where = place && html("strong", {}, `${place}: `);
  return html("div", {}, html("p", {}, where, message, help && `; ${help}`), source && html("pre", {}, source));
}

/** What is wrong now. Each source of faults has its own place on it, until it next succeeds. */
export const board = {
  node: html("div", { id: "faults", role: "alert", tabindex: 0, hidden: "" }),
  /** @type {Map<unknown, Fault[]>} */
  faults: new Map(),
  /** @type {(source: unknown, faults: Fault[]) => void} */
  post(source, faults) {
    if (faults.length === 0 && !this.faults.delete(source)) return;
    if (faults.length > 0) this.faults.set(source, faults);
    const all = new Map([...this.faults.values()].flat().map((fault) => [`${fault.place} ${fault.message}`, fault]));
    const clear = () => [...this.faults.keys()].forEach((source) => this.post(source, []));
    this.node.replaceChildren(html("button", { click: clear }, "Dismiss"), ...[...all.values()].map(faultNode));
    this.node.hidden = all.size === 0;
  },
};

/**
 * Returns what `work` gives, or else posts its faults.
 * @template T
 * @param {unknown} source
 * @param {() => Promise<T>} work
 * @returns {Promise<T | undefined>}
 */
export async function reported(source, work) {
  try {
    const result = await work();
    board.post(source, []);
    return result;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // That the server is away is said elsewhere.
    if (error.faults.length > 0 && error.status !== 403) board.post(source, error.faults);
    return undefined;
  }
}

/** One call at a time: a new one stops the last, on the server too. */
export class Line {
  /** @type {AbortController | undefined} */
  pending;

  /** @param {HTMLElement} [node] It is marked as busy meanwhile. */
  constructor(node) {
    this.node = node;
  }

  /**
   * Returns the last answer, unless the call has failed or been stopped.
   * @param {Call} call
   * @param {(answer: any) => void} [hear]
   * @returns {Promise<any>}
   */
  async ask(call, hear) {
    this.pending?.abort();
    const own = (this.pending = new AbortController());
    this.node?.setAttribute("aria-busy", "true");
    const answer = await reported(this, () => ask(call, hear, own.signal));
    if (this.pending !== own) return undefined;
    this.pending = undefined;
    this.node?.setAttribute("aria-busy", "false");
    return answer;
  }

  /** Its faults go too. */
  stop() {
    this.pending?.abort();
    this.pending = undefined;
    this.node?.setAttribute("aria-busy", "false");
    board.post(this, []);
  }
}

/**
 * Tells of each change on the server for as long as the page lives, and finds the server again if it goes away.
 * @type {(hear: (news: News, isBack: boolean) => void, miss: (isRestarted: boolean) => void) => Promise<void>}
 */
export async function watchServer(hear, miss) {
  let stop = new AbortController();
  // A browser has only six connections to one server, so a page that isn't seen gives up its own.
  document.addEventListener("visibilitychange", () => document.hidden && stop.abort());
  localStorage.setItem(TOKEN_KEY, token);
  for (let isFirst = true; ; isFirst = false) {
    let isBack = true;
    stop = new AbortController();
    try {
      if (isFirst || !document.hidden)
        await ask({ call: "watch" }, (news) => hear(news, isBack !== (isBack = false)), stop.signal);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (!stop.signal.aborted) miss(error.status === 403);
      // A server that has started anew has a new token, which the page that it has opened leaves here.
      token = localStorage.getItem(TOKEN_KEY) ?? token;
      history.replaceState(null, "", `?token=${token}`);
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
