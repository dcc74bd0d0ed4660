// Making elements. Text only ever goes in as text, so no name from a user's file can become markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | ((event: any) => void)>} Attributes */

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes A function is a listener.
 * @param {Child[]} children
 * @returns {T}
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, String(value));
  }
  for (const child of children) if (child) node.append(child);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export function card(title, ...children) {
  return html("section", {}, html("h2", {}, title), ...children);
}

/** @type {(node: HTMLElement) => HTMLElement} */
export function wide(node) {
  node.classList.add("wide");
  return node;
}

/** @type {(heads: string[], rows: Child[][]) => HTMLElement} */
export function table(heads, rows) {
  const body = html("tbody");
  for (const row of rows) body.append(html("tr", {}, ...row.map((cell) => html("td", {}, cell))));
  const head = html("thead", {}, html("tr", {}, ...heads.map((text) => html("th", { scope: "col" }, text))));
  return html("div", { class: "scroll", tabindex: 0 }, html("table", {}, head, body));
}

/** @type {(text: string, click: () => void) => HTMLElement} */
export function link(text, click) {
  return html("button", { class: "link", click }, text);
}

/** @type {(text: string) => HTMLElement} */
export function remark(text) {
  return html("p", { class: "faint" }, text);
}

/** @type {(text: string) => HTMLElement} */
export function alarm(text) {
  return html("p", { class: "alarm" }, text);
}

/**
 * A chance as a percentage, and any other figure with three digits that count. What is rare never reads as 0.
 * @type {(value: number | null | undefined, isChance?: boolean) => string}
 */
export function figure(value, isChance = false) {
  if (value === null || value === undefined) return "never";
  if (isChance) {
    const fromEdge = 100 * Math.min(Math.abs(value), 1 - Math.abs(value));
    const decimals = fromEdge < 1e-9 ? 1 : Math.max(1, -Math.floor(Math.log10(fromEdge)));
    return `${Number((100 * value).toFixed(decimals))}%`;
  }
  return String(Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(3)));
}

/** @type {(value: number, low: number, high: number) => number} */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/**
 * Gives a canvas as many pixels as it covers, and returns how many there are to one of CSS.
 * @type {(canvas: HTMLCanvasElement) => number}
 */
export function fitPixels(canvas) {
  const density = Math.min(devicePixelRatio, 2);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
    Math.max(1, Math.round(side * density)),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return density;
}
