// The workbench: four rooms round one scenario, kept up to date with the files.
import { html } from "../dom.js";
import { obeyKey } from "../picture.js";
import { Browse } from "./browse.js";
import { NO_CATALOG } from "./catalog.js";
import { Desk } from "./desk.js";
import { Saving } from "./saving.js";
import { ask, board, Line, watchServer } from "./server.js";
import { Shoot } from "./shoot.js";
import { Stage } from "./stage.js";
import { Tune } from "./tune.js";
import { action } from "./widgets.js";

/** @typedef {import("./server.js").News} News */
/**
 * @typedef {object} Room Only the one that is open is in the page, and asks the server anything.
 * @property {HTMLElement} node
 * @property {() => void} enter
 * @property {() => void} leave
 * @property {() => void} refresh The files have changed.
 * @property {() => void} [follow] The scenario has changed.
 */

const ROOMS = { Browse, Shoot, Stage, Tune };
/** Typing and sliders change the scenario faster than is worth following, so a room follows so often at most, in ms. */
const FOLLOW_MS = 80;

export class App {
  catalog = NO_CATALOG;
  /** @type {{files: string[], examples: [name: string, text: string][]}} */
  shelf = { files: [], examples: [] };
  /** @type {Map<string, Room>} Each is built when it is first needed. */
  rooms = new Map();
  /** @type {Room | undefined} */
  room;
  sources = html("span", { class: "faint sources" });
  nav = html("nav");
  catalogLine = new Line(this.sources);
  shelfLine = new Line(this.nav);
  isFollowDue = false;

  /** @param {News} news */
  constructor(news) {
    this.news = news;
    this.desk = new Desk(news);
    const names = Object.keys(ROOMS);
    this.tabs = names.map((name, index) => action(name, () => this.enter(name), { title: `Key ${index + 1}` }));
    this.nav.append(...this.tabs);
    const bar = html("header", {}, html("h1", {}, "Brisance"), this.nav, this.sources, new Saving(this).node);
    document.body.prepend(bar);
    let followed = JSON.stringify(this.desk.sheet);
    this.desk.listeners.push(() => followed !== (followed = JSON.stringify(this.desk.sheet)) && this.followSoon());
    const keys = Object.fromEntries(names.map((name, index) => [index + 1, () => this.enter(name, true)]));
    document.addEventListener("keydown", (event) => {
      if (event.target instanceof Element && !event.target.matches("input, select, textarea")) obeyKey(event, keys);
    });
    this.enter(this.desk.isReloaded ? (this.desk.memory.room ?? "Browse") : this.desk.isDirty ? "Stage" : "Browse");
    if (news.first && !this.desk.isReloaded && news.first !== this.desk.paper.path) this.openFile(news.first);
    else if (news.first && !this.desk.isReloaded) this.enter("Stage");
  }

  /**
   * @param {string} name
   * @returns {Room}
   */
  roomNamed(name) {
    const room = this.rooms.get(name) ?? new ROOMS[/** @type {keyof ROOMS} */ (name)](this);
    this.rooms.set(name, room);
    return room;
  }

  /** @returns {Stage} */
  get stage() {
    return /** @type {Stage} */ (this.roomNamed("Stage"));
  }

  /**
   * @param {string} name
   * @param {boolean} takesFocus
   */
  enter(name, takesFocus = false) {
    const losesFocus = this.room?.node.contains(document.activeElement);
    this.room?.leave();
    this.room?.node.remove();
    this.room = this.roomNamed(name);
    board.node.before(this.room.node);
    for (const tab of this.tabs) {
      tab.ariaCurrent = tab.textContent === name ? "page" : null;
      if (tab.ariaCurrent && (takesFocus || losesFocus)) tab.focus();
    }
    this.remember("room", name);
    this.room.enter();
  }

  followSoon() {
    document.body.ariaBusy = "true";
    if (this.isFollowDue) return;
    this.isFollowDue = true;
    setTimeout(() => {
      this.isFollowDue = false;
      this.room?.follow?.();
      document.body.ariaBusy = "false";
    }, FOLLOW_MS);
  }

  /**
   * @param {string} key
   * @param {unknown} value
   */
  remember(key, value) {
    this.desk.memory[key] = value;
    this.desk.store();
  }

  /**
   * @param {News} news
   * @param {boolean} isBack Whether anything may have changed since the last.
   */
  async hear(news, isBack) {
    const hasNewRules = isBack || news.loads !== this.news.loads;
    this.news = news;
    this.sources.textContent = this.sources.title = `${news.sources.join(", ") || "the library"} · ${news.dialect}`;
    const stays = { message: "The files have a mistake, so the last state of them that loaded stays." };
    board.post("files", news.mistakes.length > 0 ? [stays, ...news.mistakes] : []);
    this.desk.catchUp();
    // Listing a whole game takes a while, which what is on show needn't wait for.
    if (hasNewRules && this.catalog !== NO_CATALOG) this.room?.refresh();
    if (hasNewRules) this.catalogLine.ask({ call: "catalog" }, (catalog) => this.takeCatalog(catalog));
    this.shelfLine.ask({ call: "shelf" }, (shelf) => {
      this.shelf = shelf;
      if (this.room instanceof Browse) this.room.refresh();
    });
  }

  /** @param {import("./catalog.js").Catalog} catalog */
  takeCatalog(catalog) {
    if (JSON.stringify(catalog) === JSON.stringify(this.catalog)) return;
    this.catalog = catalog;
    this.room?.refresh();
  }

  /** @param {Partial<import("./shoot.js").Aim>} aim */
  shootAt(aim) {
    this.remember("aim", { ...this.desk.memory.aim, turret: null, ...aim });
    this.enter("Shoot");
  }

  /** @param {string} kind */
  putDown(kind) {
    this.enter("Stage");
    this.stage.arm(kind);
  }

  /**
   * @param {string} path
   * @param {string} text
   * @param {string | null} stamp
   * @param {boolean} [isWork] Whether the text is nowhere else, and so counts as not saved.
   */
  open(path, text, stamp, isWork = false) {
    const { desk } = this;
    if (desk.isDirty && !confirm(`${desk.paper.path} isn't saved. Leave it? Undo brings it back.`)) return;
    board.post(desk.paper, []);
    desk.open(path, text, stamp);
    if (isWork) desk.paper.text = "";
    desk.tell();
    this.enter("Stage");
  }

  /** @param {string} path */
  async openFile(path) {
    const file = await this.desk.inTurn(() => ask({ call: "read", path }));
    if (!file?.stamp) return;
    this.open(path, file.text, file.stamp);
    if (this.desk.paper.path === path) this.desk.change({ knobs: this.news.knobs });
  }
}

function startWorkbench() {
  /** @type {App | undefined} */
  let app;
  const away = html("div", { id: "away", role: "alert", hidden: "" });
  document.body.append(away, board.node);
  watchServer(
    (news, isBack) => {
      away.hidden = true;
      (app ??= new App(news)).hear(news, isBack);
    },
    (isRestarted) => {
      const text = isRestarted
        ? "The server has started anew. Open the address that it has printed, and this page comes back too."
        : "The server has gone away. Your work is kept here. Run `brisance open` again, and this page comes back.";
      if (away.textContent !== text) away.textContent = text;
      away.hidden = false;
    },
  );
}

startWorkbench();
