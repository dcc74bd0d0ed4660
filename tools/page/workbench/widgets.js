// Controls that several of the workbench's rooms have.
import { html } from "../dom.js";

/** @typedef {import("../dom.js").Child} Child */

/** @type {(text: string, click: () => void, attributes?: import("../dom.js").Attributes) => HTMLButtonElement} */
export function action(text, click, attributes = {}) {
  return html("button", { type: "button", click, ...attributes }, text);
}

/** @type {(label: string, ...controls: Child[]) => HTMLElement} */
export function labelled(label, ...controls) {
  return html("label", { class: "field" }, html("span", {}, label), ...controls);
}

/** @type {(name: string, ...children: Child[]) => HTMLElement} */
export function panel(name, ...children) {
  return html("div", { class: `panel ${name}` }, ...children);
}

/** @type {(title: string, isOpen: boolean, ...children: Child[]) => HTMLElement} */
export function fold(title, isOpen, ...children) {
  return html("details", { class: "fold", ...(isOpen && { open: "" }) }, html("summary", {}, title), ...children);
}

/**
 * A field that hands on only numbers, once they have been typed to their end.
 * @type {(label: string, take: (value: number) => void) => HTMLInputElement}
 */
export function numberField(label, take) {
  const change = () => Number.isFinite(field.valueAsNumber) && take(field.valueAsNumber);
  const field = html("input", { type: "number", step: "any", "aria-label": label, change });
  return field;
}

/**
 * Keeps what was chosen, if it is still there. Each option is a value and its text.
 * @type {(select: HTMLSelectElement, options: string[][], wanted?: string) => void}
 */
export function offerOptions(select, options, wanted = select.value) {
  select.replaceChildren(...options.map(([value, text = value]) => html("option", { value }, text)));
  if (options.some(([value]) => value === wanted)) select.value = wanted;
}

/**
 * Puts new children into a node. If the focus was among the old ones, it goes to their like, or else to the node.
 * @type {(node: HTMLElement, ...children: Child[]) => void}
 */
export function refill(node, ...children) {
  const stops = () => [...node.querySelectorAll("button, input, select, summary")];
  const at = stops().findIndex((stop) => stop === document.activeElement);
  const hadFocus = node.contains(document.activeElement);
  node.replaceChildren(...children.filter((child) => typeof child === "string" || child instanceof Node));
  node.tabIndex = -1;
  if (hadFocus) /** @type {HTMLElement} */ (stops()[at] ?? node).focus();
}

/** A slider and a field for one number. The field may go past the slider's end, which then follows it. */
export class Dial {
  /**
   * @param {string} label
   * @param {(value: number) => void} take
   */
  constructor(label, take) {
    /** @type {(value: number) => void} */
    const turn = (value) => {
      this.value = value;
      take(value);
    };
    this.field = numberField(label, turn);
    this.slider = html("input", {
      type: "range",
      "aria-label": `${label}, slider`,
      input: () => turn(this.slider.valueAsNumber),
    });
    this.node = html("div", { class: "dial" }, html("span", { title: label }, label), this.slider, this.field);
  }

  /**
   * @param {number[]} range
   * @param {number} step
   */
  span([min, max], step) {
    Object.assign(this.slider, { min, max, step });
  }

  /** @returns {number} */
  get value() {
    return Number(this.field.dataset.value);
  }

  /** @param {number} value */
  set value(value) {
    const { slider, field } = this;
    Object.assign(slider, { min: Math.min(Number(slider.min), value), max: Math.max(Number(slider.max), value) });
    slider.value = field.value = field.dataset.value = String(value);
  }
}
