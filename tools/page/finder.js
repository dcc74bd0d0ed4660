// A search box over a list of names. The list is one stop for Tab, and the arrows move within it.
import { html, remark } from "./dom.js";

/** @typedef {{name: string, note?: string, choose: () => void}} Entry */
/** @typedef {{title: string, entries: Entry[]}} Group */

/** A group shows so many at first, and so many more at each click. */
const PAGE_OF_NAMES = 100;

export class Finder {
  /** @type {Group[]} */
  groups = [];
  /** @type {string | undefined} The title and the name of the entry that was chosen last. */
  current;
  list = html("div", { class: "found", "aria-live": "polite" });

  /**
   * @param {string} label
   * @param {{waitsForText?: boolean}} options One that waits lists nothing until something is typed, and then takes a
   *   whole name at once.
   */
  constructor(label, { waitsForText = false } = {}) {
    this.waitsForText = waitsForText;
    this.search = html("input", { type: "search", placeholder: label, "aria-label": label, input: () => this.typed() });
    this.node = html("div", { class: "finder", keydown: (event) => this.obey(event) }, this.search, this.list);
  }

  /** @param {Group[]} groups */
  offer(groups) {
    const [hadFocus, { scrollTop }] = [this.list.contains(document.activeElement), this.list];
    this.groups = groups;
    this.fill();
    this.list.scrollTop = scrollTop;
    if (hadFocus) (this.buttons().find(({ tabIndex }) => tabIndex === 0) ?? this.search).focus();
  }

  typed() {
    const wanted = this.search.value.trim().toLowerCase();
    const entries = this.waitsForText ? this.groups.flatMap(({ entries }) => entries) : [];
    this.fill();
    entries.find(({ name }) => name.toLowerCase() === wanted)?.choose();
  }

  fill() {
    const wanted = this.search.value.trim();
    const words = wanted.toLowerCase().split(/[\s*]+/);
    /** @type {(entry: Entry) => boolean} */
    const matches = ({ name }) => words.every((word) => name.toLowerCase().includes(word));
    const nodes = (this.waitsForText && !wanted ? [] : this.groups).flatMap(({ title, entries }) => {
      const found = entries.filter(matches);
      return found.length > 0 ? [...(title ? [html("h3", {}, title)] : []), ...this.page(title, found)] : [];
    });
    this.list.replaceChildren(...(nodes.length === 0 && wanted ? [remark(`Nothing matches "${wanted}".`)] : nodes));
    this.mark();
  }

  /**
   * @param {string} title
   * @param {Entry[]} entries
   * @returns {HTMLElement[]}
   */
  page(title, entries) {
    const [shown, rest] = [entries.slice(0, PAGE_OF_NAMES), entries.slice(PAGE_OF_NAMES)];
    const buttons = shown.map(({ name, note, choose }) => {
      const key = `${title}/${name}`;
      const click = () => {
        this.current = key;
        this.mark();
        choose();
      };
      return html(
        "button",
        { "data-key": key, tabindex: -1, click },
        html("span", {}, name),
        html("span", { class: "faint" }, note),
      );
    });
    const unfold = () => {
      const further = this.page(title, rest);
      more.replaceWith(...further);
      further[0].focus();
    };
    const more = html("button", { class: "link", tabindex: -1, click: unfold }, `and ${rest.length} more`);
    return rest.length > 0 ? [...buttons, more] : buttons;
  }

  /** @returns {HTMLButtonElement[]} */
  buttons() {
    return [...this.list.querySelectorAll("button")];
  }

  mark() {
    const buttons = this.buttons();
    const current = buttons.find(({ dataset }) => dataset.key && dataset.key === this.current);
    for (const button of buttons) {
      button.setAttribute("aria-current", String(button === current));
      button.tabIndex = button === (current ?? buttons[0]) ? 0 : -1;
    }
  }

  /** @param {KeyboardEvent} event */
  obey(event) {
    const stops = [this.search, ...this.buttons()];
    const [at, step] = [stops.findIndex((stop) => stop === event.target), { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (step) stops[at + step]?.focus();
    else if (event.key === "Enter" && at === 0) stops[1]?.click();
    else return;
    event.preventDefault();
  }
}
