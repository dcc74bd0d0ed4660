// The scenario that is being worked on. Its text is all there is to it, so undo, a reload and a save can lose nothing.
import { ask, board, reported } from "./server.js";

/** @typedef {import("./server.js").Sheet} Sheet */
/** @typedef {{paper: string, text: string, knobs: [string, string][]}} Draft */
/**
 * @typedef {object} Paper What the drafts of one scenario share.
 * @property {string} path
 * @property {string | null} stamp Of its file, as that was read or saved. There is none if it has no file yet.
 * @property {string} text As it was then.
 */

const MAX_UNDO = 100;

export class Desk {
  /** @type {Draft[]} */
  drafts = [];
  /** The index of the present one. Those after it have been undone. */
  at = -1;
  /** @type {Record<string, Paper>} */
  papers = {};
  /** @type {Record<string, any>} What the rooms want back after a reload. */
  memory = {};
  /** @type {(() => void)[]} */
  listeners = [];
  /** @type {string | undefined} Changes with the same gesture are undone together. */
  gesture;
  isStored = true;
  /** @type {Promise<unknown>} */
  queue = Promise.resolve();

  /** @param {import("./server.js").News} news */
  constructor({ folder, blank, knobs }) {
    this.key = `brisance desk ${folder}`;
    // Each tab has its own, and a new one goes on from the last.
    const own = sessionStorage.getItem(this.key);
    this.isReloaded = own !== null;
    Object.assign(this, JSON.parse(own ?? localStorage.getItem(this.key) ?? "{}"));
    // The command may now name other resources than an untouched scenario does.
    if (this.at < 0 || (!this.isReloaded && !this.isDirty && !this.paper.stamp)) this.open("untitled.scn", blank, null);
    if (!this.isReloaded && knobs.length > 0) this.change({ knobs });
    addEventListener("beforeunload", (event) => !this.isStored && this.isDirty && event.preventDefault());
  }

  /** @returns {Draft} */
  get draft() {
    return this.drafts[this.at];
  }

  /** @returns {Paper} */
  get paper() {
    return this.papers[this.draft.paper];
  }

  /** @returns {Sheet} */
  get sheet() {
    return { path: this.paper.path, text: this.draft.text, knobs: this.draft.knobs };
  }

  /** @returns {boolean} */
  get isDirty() {
    return this.draft.text !== this.paper.text || this.draft.knobs.length > 0;
  }

  /**
   * @param {string} path
   * @param {string} text
   * @param {string | null} stamp
   */
  open(path, text, stamp) {
    const paper = crypto.randomUUID();
    this.papers[paper] = { path, text, stamp };
    board.post(this, []);
    this.change({ paper, text, knobs: [] });
  }

  /**
   * @param {Partial<Draft>} changes
   * @param {string} [gesture]
   */
  change(changes, gesture) {
    const goesOn = gesture !== undefined && gesture === this.gesture;
    const draft = { ...this.draft, ...changes };
    if (JSON.stringify(draft) === JSON.stringify(this.draft)) return;
    this.drafts = [...this.drafts.slice(0, this.at + Number(!goesOn)), draft].slice(-MAX_UNDO);
    [this.at, this.gesture] = [this.drafts.length - 1, gesture];
    this.papers = Object.fromEntries(this.drafts.map(({ paper }) => [paper, this.papers[paper]]));
    this.tell();
  }

  /**
   * @param {string} name
   * @param {string | undefined} value With none, it is as the files have it again.
   */
  turn(name, value) {
    const others = this.draft.knobs.filter(([other]) => other !== name);
    this.change({ knobs: value === undefined ? others : [...others, [name, value]] }, value && `knob ${name}`);
  }

  /** @param {number} way -1 undoes, and 1 does again. */
  step(way) {
    this.inTurn(async () => {
      if (!this.drafts[this.at + way]) return;
      [this.at, this.gesture] = [this.at + way, undefined];
      this.tell();
    });
  }

  /**
   * Each piece of work starts from the text that the last has left.
   * @template T
   * @param {() => Promise<T>} work
   * @param {unknown} source Of its faults, on the board.
   * @returns {Promise<T | undefined>}
   */
  inTurn(work, source = this) {
    const done = this.queue.then(() => reported(source, work));
    this.queue = done;
    document.documentElement.ariaBusy = "true";
    done.then(() => (document.documentElement.ariaBusy = String(this.queue !== done)));
    return done;
  }

  /**
   * Returns the index of the thing that it has added, if any.
   * @param {{verb: string} & Record<string, unknown>} edit
   * @returns {Promise<number | null | undefined>}
   */
  edit(edit) {
    return this.inTurn(async () => {
      const { draft } = this;
      const { text, added } = await ask({ call: "edit", text: draft.text, edit });
      if (this.draft.text !== draft.text) return undefined;
      this.change({ text });
      return added;
    });
  }

  /**
   * Writes the knobs into the text, and returns the advice for those that it can't hold.
   * @returns {Promise<string[][]>}
   */
  async keepKnobs() {
    const { draft } = this;
    if (draft.knobs.length === 0) return [];
    const { text, knobs, advice } = await ask({ call: "keep", sheet: this.sheet });
    if (this.draft === draft) this.change({ text, knobs });
    return advice;
  }

  /**
   * @param {string} path
   * @returns {Promise<string[][] | undefined>} The same advice, if it has been saved.
   */
  save(path) {
    return this.inTurn(async () => {
      const advice = await this.keepKnobs();
      const { paper, draft } = this;
      const saved = await ask({ call: "save", from: paper.path, to: path, text: draft.text, stamp: paper.stamp });
      Object.assign(paper, saved, { path });
      this.gesture = undefined;
      if (this.draft === draft) this.change({ text: saved.text });
      board.post(paper, []);
      this.tell();
      return advice;
    });
  }

  /** Takes up what an editor has saved meanwhile, unless there are changes here too. */
  catchUp() {
    this.inTurn(async () => {
      const { paper } = this;
      const { text, stamp } = paper.stamp ? await ask({ call: "read", path: paper.path }) : paper;
      if (paper !== this.paper || !stamp || stamp === paper.stamp) return;
      if (this.draft.text === paper.text || this.draft.text === text) {
        Object.assign(paper, { text, stamp });
        this.change({ text });
        return this.tell();
      }
      const help = "save yours under another name, or open the file again under Browse";
      board.post(paper, [{ message: `${paper.path} has changed on the disk, and here too`, help }]);
    }, "disk");
  }

  tell() {
    this.store();
    for (const listener of this.listeners) listener();
  }

  /** If the browser has no room for all the drafts, it gets the present one. */
  store() {
    const { drafts, at, papers, memory } = this;
    const least = { drafts: [this.draft], at: 0, papers: { [this.draft.paper]: this.paper }, memory };
    this.isStored = [{ drafts, at, papers, memory }, least].some((state) => {
      try {
        for (const storage of [sessionStorage, localStorage]) storage.setItem(this.key, JSON.stringify(state));
        return true;
      } catch {
        return false;
      }
    });
  }
}
